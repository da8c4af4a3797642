#!/usr/bin/env bats
# The flip step.
load common
load steps

@test "flip is NumPy's, for every rank, type and layout" {
  check <<'EOF'
for x in noise(4, 9), noise(3, 40, 133).astype("f2"), noise(2, 3, 5, 7), noise(2, 2, 3, 5, 7):
    same(step("flip", x), np.flip(x, -1))
    same(step("flip --vertical", x), np.flip(x, -2))
x = rng.integers(-2**62, 2**62, (5, 7, 3))
same(step("flip --keep-type --input-layout hwc", x), x[:, ::-1])
same(step("flip --vertical --keep-type --input-layout hwc", x), x[::-1])
EOF
}

@test "flip keeps a palette's indices and colours" {
  check <<'EOF'
mask = Image.fromarray(levels(6, 9) % 4, "P")
mask.putpalette(levels(12).tobytes())
mask.save("mask.png")
run("flip --indexed mask.png -o out.png")
same(np.array(Image.open("out.png")), np.array(mask)[:, ::-1])
assert Image.open("out.png").getpalette() == mask.getpalette()
EOF
}

@test "a crop after flips takes the flipped window, and the manifest's transform follows" {
  check <<'EOF'
import json
x = planes(photo("in.png", 20, 10))
run("flip then flip --vertical then crop --size 5x4 --at 3,2 in.png -o out.npy --manifest m.jsonl")
same(np.load("out.npy"), x[:, ::-1, ::-1][:, 2:6, 3:8])
assert json.load(open("m.jsonl"))["transform"] == [-1, -1, 17, 8]
run("resize --scale 2 then flip in.png -o out.npy --manifest m.jsonl")
assert json.load(open("m.jsonl"))["transform"] == [-2, 2, 40, 0]
EOF
}
