#!/usr/bin/env bats
# Whole numbers that must come out as they went in: --keep-type, and the warnings without it.
load common
load steps

# Like check, with `extremes(type, *shape)`: an array that uses every bit of its type.
check_types() {
  {
    cat <<'EOF'
TYPES = "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split()
def extremes(kind, *shape):
    if kind == "?":
        return rng.integers(0, 2, shape).astype(kind)
    if kind[0] == "f":
        return rng.standard_normal(shape).astype(kind)
    return rng.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)
EOF
    cat
  } | check
}

@test "--keep-type moves the samples of every type and changes none" {
  check_types <<'EOF'
for kind in TYPES:
    x = extremes(kind, 2, 3, 5, 6)
    same(step("resize --scale 2 --keep-type", x), x.repeat(2, 2).repeat(2, 3))
    same(step("warp-grid --rotate 180 --keep-type", x), x[..., ::-1, ::-1])
    same(step("crop --size 4x2 --at 1,3 then pad --pad 1,1,1,1 --mode reflect --keep-type", x),
         np.pad(x[..., 3:, 1:5], [(0, 0), (0, 0), (1, 1), (1, 1)], "reflect"))
EOF
}

@test "--keep-type works in every layout, order and rank" {
  check_types <<'EOF'
for kind in ["i1", "i8", "f8"]:
    x = extremes(kind, 3, 5, 6)
    hwc, wider = x.transpose(1, 2, 0), x.repeat(2, 2)
    grow = "resize --size 12x5 --keep-type"
    same(step(f"{grow} --layout hwc", x), wider.transpose(1, 2, 0))
    same(step(f"{grow} --input-layout hwc", hwc.copy()), wider.transpose(1, 2, 0))
    same(step(f"{grow} --input-layout hwc --layout chw", hwc.copy()), wider)
    same(step(grow, np.asfortranarray(x)), wider)
    same(step(grow, x.astype(x.dtype.newbyteorder(">"))), wider)
    same(step(grow, x[0]), wider[0])
    refuses(f"{grow} --channels bgr", x, "--channels", "--keep-type")
    assert run(f"{grow} -f raw - -o -", npy(x)) == wider.tobytes()
    volume = extremes(kind, 1, 2, 3, 4, 5)
    same(step("resize --size 5x4x6 --keep-type", volume), volume.repeat(2, 2))
EOF
}

@test "under --keep-type, --value is a stored value, to the last digit" {
  check_types <<'EOF'
for kind, value in [("i8", -(2**63) + 1), ("u8", 2**64 - 1), ("i4", 2**24 + 1), ("i1", -100),
                    ("?", 1), ("u1", 255), ("f8", 0.1), ("f8", 1e300)]:
    x = extremes(kind, 2, 2)
    want = np.full((2, 3), value, kind)
    want[:, 1:] = x
    same(step(f"pad --pad 1,0,0,0 --value {value} --keep-type", x), want)
for kind, value in [("u1", 256), ("i1", 128), ("u4", -1), ("i4", 0.5), ("?", 2), ("i8", "nan")]:
    refuses(f"pad --pad 1,0,0,0 --value {value} --keep-type", extremes(kind, 2, 2), "--value", value)
EOF
}

@test "--keep-type refuses what would blend or compute" {
  local words
  for words in 'resize --scale 2 --mode bilinear' 'resize --scale 2 --exact pillow' \
    'warp-grid --rotate 3 --mode bicubic' 'normalize --std 2' 'combine --op add --with 1' \
    convert-fp16 'preset imagenet' 'crop --size 1x1 '{--dtype\ fp16,--depth\ 8,--channels\ gray}; do
    # shellcheck disable=SC2086
    fails 2 keep-type halfpix $words --keep-type in.npy -o out.npy
  done
  check <<'EOF'
refuses("crop --size 1x1 --keep-type -f png", np.zeros((2, 2), "i8"), "PNG", "int64", ".npy")
EOF
}

@test "--keep-type keeps an image's levels, and stacks arrays" {
  check_types <<'EOF'
image = photo("a.png", 6, 4)
same(step("resize --scale 1 --keep-type a.png"), np.array(image).transpose(2, 0, 1))
items = extremes("i8", 3, 1, 4, 5)
for i, item in enumerate(items):
    np.save(f"{i}.npy", item)
same(step("resize --scale 1 --keep-type --stack 0.npy 1.npy 2.npy"), items)
EOF
}

@test "--keep-type refuses to write a JPEG into a folder, since that is lossy" {
  fails 1 'JPEG would change the values .*-f png' halfpix flip --keep-type "$TESTDATA"/checked/*.jpg -o out/
}

@test "compare and digests tell apart integers that floats cannot, under --keep-type" {
  py 'np.save("a.npy", np.full((2, 2), 2**60)); np.save("b.npy", np.full((2, 2), 2**60 + 1))'
  halfpix compare --keep-type a.npy a.npy
  run -1 halfpix compare --keep-type a.npy b.npy
  [[ $(halfpix info --keep-type --json a.npy b.npy | jq -r .digest | sort -u | wc -l) == 2 ]]
}

@test "loading warns of the integers that it changes, and only of those" {
  check <<'EOF'
copy = "resize --scale 1 --mode nearest"
x = np.array([[2**24, 2**24 + 1, 2**24 + 2, -(2**24) - 1]], "i4")
same(step(copy, x, says="changed 2 large integers; --keep-type"), x.astype("f4"))
same(step(copy, x[:, ::2]), x[:, ::2].astype("f4"))
step(copy, np.array([[2**64 - 1, 2**63]], "u8"), says="changed 1 large integer;")
step(f"{copy} --dtype fp16", np.array([[2048, 2049, 2050]], "i2"), says="changed 1 large integer;")
run(f"{copy} --strict - -o out.npy", npy(x), "--keep-type.*--strict", 1)
EOF
}

@test "integer output warns of the labels that it clamps" {
  check <<'EOF'
copy = "resize --scale 1 --mode nearest"
x = np.array([[-100, 0, 7, 255, 256]], "i8")
same(step(f"{copy} --indexed --depth 8", x, says="clamped 2 labels"), x.clip(0, 255).astype("u1"))
same(step(f"{copy} --indexed --depth 8", x[:, 1:4]), x[:, 1:4].astype("u1"))
step(f"{copy} --unscaled --depth 8", x[:, 1:].astype("u2"), says="clamped 1 label ")
run(f"{copy} -f png - -o -", npy(x[:, 1:4]), says="clamped 2 labels.*--indexed")
step("resize --scale 1 --exact pillow", x[:, 1:4], says="--exact clamped 2 integers.*as uint8")
run(f"{copy} -f png - -o -", npy(np.eye(3, dtype="?")))
run(f"{copy} -f png - -o -", npy(f4([[-1, 2]])))
EOF
}

@test "an image output that cannot hold the palette of --indexed has the indices, and a warning" {
  py 'from PIL import Image
Image.open("'"$TESTDATA"'/card.png").convert("RGB").quantize(5).save("mask.png")'
  for output in out.pgm out.exr out.pfm out.tif; do
    fails 0 'warning: mask.png: .* holds no palette' halfpix convert-fp32 --indexed mask.png -o $output
    halfpix compare --indexed mask.png $output
  done
  for rest in '-o kept.tif --depth 8' '-o kept.png' '-o deep.png --depth 16' '-o out.npy'; do
    # shellcheck disable=SC2086
    halfpix convert-fp32 --strict --indexed mask.png $rest
  done
  halfpix compare mask.png kept.tif
}
