#!/usr/bin/env bats
# info and compare.
load common
load batch_common

@test "info states an array as it is stored, whatever its shape" {
  py 'array = np.full((9, 7000, 3), 2, ">f8")
array[0, 0] = np.nan, np.inf, -np.inf
array[8, 6999] = 1, 3, 2
np.save("odd\nname", array)
np.save("none", np.full(3, np.nan, "f2"))'
  halfpix info --json $'odd\nname.npy' none.npy | jq -c 'del(.digest)' >got
  diff - got <<'END'
{"file":"odd\nname.npy","format":"npy","shape":[9,7000,3],"dtype":"fp64","min":1,"max":3,"mean":2,"nan":1,"inf":2,"orientation":1,"profile":null}
{"file":"none.npy","format":"npy","shape":[3],"dtype":"fp16","min":null,"max":null,"mean":null,"nan":3,"inf":0,"orientation":1,"profile":null}
END
}

@test "info states an image upright, with its profile" {
  py 'from PIL import Image, ImageCms
image = Image.fromarray(np.tile(np.uint8([51, 102, 255]), (4, 6, 1)))
exif = Image.Exif()
exif[0x0112] = 6
profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
image.save("a.png", exif=exif, icc_profile=profile)'
  run -0 halfpix info - <a.png
  [[ $output == *"shape        (3, 6, 4), 4x6 pixels"*"uint8"*"min          0.2"*"max          1"* ]]
  [[ $output == *"mean         0.5333333"*"orientation  6"*"profile      sRGB"* ]]
  [[ $(halfpix info --json --no-orient --unscaled a.png | jq -c '[.shape, .min, .mean]') == "[[3,4,6],51,136]" ]]
}

@test "info names a bad file and goes on" {
  pictures a.png
  head -c 100 a.png >cut.png
  run -1 halfpix info --json cut.png a.png
  [[ ${lines[0]} == "halfpix: cut.png: "* && ${lines[1]} == '{"file":"a.png"'* ]]
  fails 2 'needs a file' halfpix info
}

@test "compare agrees with NumPy, across types, layouts and formats" {
  py 'from PIL import Image
rng = np.random.default_rng(0)
a = rng.integers(0, 256, (3, 301, 407), np.uint8)
b = np.where(rng.random(a.shape) < 0.1, a ^ rng.integers(0, 8, a.shape, np.uint8), a)
b[1, 250, 7], b[2, 3, 400] = a[1, 250, 7] ^ 128, a[2, 3, 400] ^ 64
for name, array in ("a", a), ("b", b):
    Image.fromarray(array.transpose(1, 2, 0)).save(name + ".png")
    np.save(name, array / np.float32(255))
    np.save(name + "-hwc", array.transpose(1, 2, 0) * np.uint16(257))'
  for pair in "a.png b.png" "a.npy b.npy" "a.png b.npy" "a.npy b.png" "a.png b-hwc.npy --input-layout hwc" \
    "a-hwc.npy b-hwc.npy" "a-hwc.npy b.png --input-layout hwc"; do
    read -ra words <<<"$pair"
    run -1 halfpix compare --json "${words[@]}"
    py 'import json, sys
got, d = json.loads(sys.argv[1]), abs(np.load("a.npy").astype("f8") - np.load("b.npy"))
assert got["max_at"] == ([250, 7, 1] if "hwc" in sys.argv[2] else [1, 250, 7]), got
assert got["equal"] is False and got["differing"] == np.count_nonzero(d), got
want = d.max(), d.mean(), -10 * np.log10((d**2).mean())
assert np.allclose([got["max_abs"], got["mean_abs"], got["psnr"]], want, rtol=1e-5, atol=0), got' "$output" "${words[0]}"
  done
  run -0 halfpix compare --json - <(cat a.png) <a.npy
  [[ $output == '{"equal":true,"max_abs":0.0,"max_at":null,"mean_abs":0.0,"psnr":null,"differing":0}' ]]
}

@test "a tolerance of 1/255 is one level, and the heat map shows it" {
  py 'from PIL import Image
a = np.tile(np.arange(255, dtype="u1"), (4, 1))
b = a.copy()
b[1] += 1
Image.fromarray(a).save("a.png")
Image.fromarray(b).save("b.png")
b[3, 0] = 255
Image.fromarray(b).save("c.png")'
  run -0 halfpix compare a.png b.png --atol 1/255
  [[ $output == "equal      yes"*"max_at     (0, 1, 0)"*"differing  0 of 1020" ]]
  run -1 halfpix compare a.png b.png --atol 0.0039
  run -1 halfpix compare a.png c.png --diff map.png
  py 'from PIL import Image
want = np.zeros((4, 255, 3))
want[1], want[3, 0] = (255, 0, 0), (255, 255, 0)
assert np.array_equal(Image.open("map.png"), want)'
}

@test "in compare, NaN equals only NaN" {
  py 'np.save("a", np.float32([np.nan, np.inf, 0.0, 1]))
np.save("b", np.float16([-np.nan, np.inf, -0.0, 1]))
np.save("c", np.float32([np.nan, np.inf, 0.0, np.nan]))'
  halfpix compare a.npy b.npy
  run -1 halfpix compare a.npy c.npy --atol 1e30 --json
  [[ $output == '{"equal":false,"max_abs":null,"max_at":[3],"mean_abs":null,"psnr":null,"differing":1}' ]]
}

@test "compare exits 1 on another shape, and 2 on trouble" {
  pictures a.png
  py 'np.save("wide", np.zeros((2, 6), "f4")); np.save("tall", np.zeros((6, 2), "f4"))'
  head -c 200 a.png >cut.png
  fails 1 'wide.npy: .*\(2, 6\).*tall.npy is \(6, 2\)' halfpix compare wide.npy tall.npy
  fails 2 'absent.png: cannot open' halfpix compare a.png absent.png
  fails 2 'halfpix: cut.png: ' halfpix compare a.png cut.png
  fails 2 'halfpix: cut.png: ' halfpix compare cut.png a.png
  fails 2 'two files' halfpix compare a.png
  fails 2 'replace an input' halfpix compare a.png a.png --diff a.png
  fails 2 'negative' halfpix compare a.png a.png --atol -1
  fails 2 'standard output' bash -c 'halfpix compare a.png a.png >/dev/full'
}
