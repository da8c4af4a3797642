#!/usr/bin/env bats
# The patchify step.
load common
load steps

# As check, with NumPy's patches of an array of C, H, W.
check_patches() {
  check <<EOF
import json
def patches(x, p, m=1, t=1):
    c, h, w = x.shape
    blocks = np.stack([x] * t).reshape(t, c, h // p // m, m, p, w // p // m, m, p)
    return blocks.transpose(2, 5, 3, 6, 1, 0, 4, 7).reshape(-1, c * t * p * p)
$(cat)
EOF
}

@test "a row is a patch, in reading order or in Qwen2-VL's" {
  check_patches <<'EOF'
x = f4(np.arange(8).reshape(2, 4))
same(step("patchify --size 2", x), [[0, 1, 4, 5], [2, 3, 6, 7]])
same(step("patchify --size 1 --merge 2 --repeat 2", x), [[i, i] for i in (0, 1, 4, 5, 2, 3, 6, 7)])
for x in noise(3, 56, 84), noise(2, 28, 56).astype("f2"):
    same(step("patchify --size 14", x), patches(x, 14))
    same(step("patchify --size 14 --merge 2 --repeat 3", x), patches(x, 14, 2, 3))
x = planes(photo("in.png", 600, 420, "RGBA"))
same(step("patchify --size 5 --merge 3 in.png"), patches(x, 5, 3))
same(step("patchify --size 5 then convert-fp16 in.png"), patches(x, 5).astype("f2"))
same(step("patchify --size 5 --max-pixels 252000 in.png"), patches(x, 5))
EOF
}

@test "the input's layout does not matter, and --keep-type keeps any type" {
  check_patches <<'EOF'
for x in noise(3, 4, 6), levels(3, 4, 6), rng.integers(-2**62, 2**62, (3, 4, 6)):
    same(step("patchify --size 2 --repeat 2 --keep-type", x), patches(x, 2, 1, 2))
    last = x.transpose(1, 2, 0)
    same(step("patchify --size 2 --keep-type --input-layout hwc", last), patches(x, 2))
EOF
}

@test "batches, --batch-axis and --stack put N before the patches" {
  check_patches <<'EOF'
x = noise(3, 2, 4, 6)
want = np.stack([patches(item, 2) for item in x])
same(step("patchify --size 2", x), want)
same(step("patchify --size 2 --batch-axis", x), want)
same(step("patchify --size 2 --batch-axis", x[0]), want[:1])
np.save("a.npy", x[:2]), np.save("b.npy", x[2])
run("patchify --size 2 a.npy b.npy --stack -o all.npy --manifest m.jsonl -q")
same(np.load("all.npy"), want)
assert [json.loads(line)["index"] for line in open("m.jsonl")] == [0, 2]
EOF
}

@test "the manifest has the grid, and the transform of the picture that was cut" {
  check_patches <<'EOF'
photo("in.png", 6, 4)
run("resize --scale 2 then patchify --size 2 --merge 2 in.png -o out/ --manifest m.jsonl -q")
line = json.load(open("m.jsonl"))
assert (line["output"], line["shape"]) == ("out/in.npy", [24, 12])
assert (line["grid"], line["transform"]) == ([4, 6], [2, 2, 0, 0])
EOF
}

@test "patchify refuses what it cannot cut, and steps that would take its rows for a picture" {
  check <<'EOF'
refuses("patchify --size 4", noise(3, 8, 10), "multiples of 4", "10x8", "pad --multiple 4")
refuses("patchify --size 2 --merge 2", noise(3, 6, 8), "multiples of 4")
refuses("patchify --size 2", noise(1, 1, 2, 4, 4), "volume")
refuses("patchify --size 2 --repeat 4194304", noise(4, 4), "over the limit")
for options, says in {
    "": "needs --size",
    "--size 0": "--size '0'",
    "--size 2 --layout hwc": "--layout hwc .*patchify",
    "--size 2 then normalize --mean 1": "normalize .*before patchify",
    "--size 2 then convert-fp16 then flip": "flip .*before patchify",
}.items():
    run(f"patchify {options} in.npy -o out.npy", says=says, status=2)
EOF
}
