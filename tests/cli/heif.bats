#!/usr/bin/env bats
# HEIC and AVIF, in files that libheif's and libavif's tools make.
load common
load imagefiles

with_heif() {
  with_files <<EOF
def made_by(command, data):
    Path("from").with_suffix(".png").write_bytes(data)
    subprocess.run([*command.split(), "from.png", "-o", "made"], check=True, capture_output=True)
    return Path("made").read_bytes()
def avif(data, options=""):
    return made_by("avifenc --lossless --speed 10 " + options, data)
def heic(data, options=""):
    return made_by("heif-enc -q 90 -p preset=ultrafast " + options, data)
def converted(data):
    Path("peer.heic").write_bytes(data)
    subprocess.run(["heif-convert", "peer.heic", "peer.png"], check=True, capture_output=True)
    return pixels(opened(Path("peer.png").read_bytes()))
$(cat)
EOF
}

@test "both formats give their samples, with alpha, gray and 8 to 12 bits" {
  with_heif <<'EOF'
x = picture(80, 64, 4)
same(samples(avif(saved(x, "PNG")), piped=True), x)
data = heic(saved(x, "PNG"))
same(samples(data), converted(data), within=1)
for bits in 10, 12:
    data = avif(png(x[..., :3].astype("u2") * 257, depth=16), f"--depth {bits}")
    same(samples(data), x[..., :3] / 255 * (2**bits - 1), bits, 0.51)
    same(result(data, "convert-fp32 --layout hwc"), samples(data) / (2**bits - 1), bits, 1e-7)
gray = made_by("avifenc --min 0 --max 0 --yuv 400 --speed 10", saved(x[..., 0], "PNG"))
same(samples(gray), x[..., :1])
x[..., 3] = 128
same(samples(made_by("avifenc --min 0 --max 0 --cicp 1/13/0 -p -s 10", saved(x, "PNG"))), x, "", 1)
EOF
}

@test "the container's orientation is applied, and never the EXIF's" {
  with_heif <<'EOF'
x = picture(24, 16, 4)
for turns in range(4):
    for mirror, axis in ("", ()), ("--imir 0", 0), ("--imir 1", 1):
        data = avif(saved(x, "PNG"), f"--irot {turns} {mirror}")
        same(samples(data), np.flip(np.rot90(x, turns), axis), (turns, mirror))
same(samples(data, "convert-fp32 --no-orient"), x)
crop = "--crop 2,4,10,6 --irot 1"
same(samples(avif(saved(x[..., :3], "PNG"), crop)), np.rot90(x[4:10, 2:12, :3]))
done = attempt(avif(saved(x, "PNG"), crop), "pad --pad 0")  # some versions lose this alpha
assert opened(done.stdout).mode == "RGBA" or b"its alpha" in done.stderr
from PIL import Image
tag = Image.Exif()
tag[274] = 6
Path("exif").write_bytes(tag.tobytes()[6:])
turned = avif(saved(x[..., :3], "PNG"), "--exif exif --irot 3")
for data, turns in (turned, 3), (turned.replace(b"irot\3", b"irot\0"), 0):
    same(samples(data), np.rot90(x[..., :3], turns))
    assert opened(run(data, "pad --pad 0 -f jpeg --keep-metadata")).getexif()[274] == 1
EOF
}

@test "a profile is kept, and --to-srgb uses it" {
  with_heif <<'EOF'
source = saved(picture(80, 64), "PNG", icc_profile=display_profile())
data = avif(source)
assert opened(run(data, "pad --pad 0")).info["icc_profile"] == display_profile()
same(samples(data, "convert-fp32 --to-srgb"), samples(source, "convert-fp32 --to-srgb"))
hdr = avif(saved(picture(8, 8), "PNG"), "--cicp 9/16/0")
assert b"cICP\x09\x10\0\1" in run(hdr, "pad --pad 0")
samples(hdr, "convert-fp32 --to-srgb", warning="no ICC profile")
EOF
}

@test "a grid is quiet, a second picture draws a warning, and a cut file is refused" {
  with_heif <<'EOF'
x = picture(128, 64)
same(samples(avif(saved(x, "PNG"), "--grid 2x1")), x)
data = heic(saved(picture(33, 21), "PNG"))
same(samples(data), converted(data), within=2)
samples(heic(saved(x, "PNG"), "from.png"), warning="only its primary one")
for size in 20, 100, len(data) - 1:
    refused(data[:size], "truncated; copy or download it again\n", "pad --pad 0 --allow-truncated")
refused(data, "--max-pixels", "pad --pad 0 --max-pixels 100")
refused(data.replace(b"pitm", b"junk"), "corrupt")
EOF
}

@test "wrong HEVC parameters are refused before the decoder prints, or spends memory" {
  with_heif <<'EOF'
data = heic(saved(picture(80, 64), "PNG"))
start = data.index(b"\x42\1\1", data.index(b"hvcC"))
for at in range(start + 17, start + 30):
    for bit in 2, 32:
        done = attempt(data[:at] + bytes([data[at] ^ bit]) + data[at + 1 :], "pad --pad 0")
        assert done.returncode in (0, 1) and done.stderr.count(b"\n") <= 1, (at, bit, done.stderr)
        assert not done.stderr or done.stderr.startswith(b"halfpix: "), (at, bit, done.stderr)
wide = heic(saved(picture(1200, 64), "PNG"))
ispe = b"ispe\0\0\0\0\0\0"
refused(wide.replace(ispe + b"\4\xb0", ispe + b"\0\x40"), "HEVC parameters")
EOF
}

@test "an AV1 picture without data is refused before the decoder prints" {
  with_heif <<'EOF'
data = avif(saved(picture(24, 16, 4), "PNG"))
for item in 0, 1:
    length = data.index(b"iloc") + 22 + 14 * item
    refused(data[:length] + bytes(4) + data[length + 4 :], "a picture has no data")
EOF
}
