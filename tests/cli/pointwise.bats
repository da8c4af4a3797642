#!/usr/bin/env bats
# halfpix crop, normalize and combine, against NumPy.
load common
load steps

@test "crop centres its window, rounding half to even, or puts it --at a corner" {
  check <<'EOF'
x = noise(2, 1, 3, 9, 7)
same(step("crop --size 4x4", x), x[..., 2:6, 2:6])
same(step("crop --size 6x2", x), x[..., 4:6, 0:6])
same(step("crop --size 7x9", x), x)
same(step("crop --size 2x3 --at 5,6", x.astype("f2")), x[..., 6:, 5:].astype("f2"))
refuses("crop --size 8x9", x, "8x9", "7x9")
refuses("crop --size 2x3 --at 6,6", x, "2x3", "6,6", "7x9")
EOF
}

@test "normalize subtracts, divides and clamps, in that order however they are given" {
  check <<'EOF'
x = noise(2, 3, 4, 5)
mean, std = f4([0.1, 0.2, 0.3])[:, None, None], f4([0.7, 3, -0.9])[:, None, None]
command = "normalize --clamp -1,1/2 --std 0.7,3,-0.9 --mean 0.1,0.2,0.3"
same(step(command, x), ((x - mean) / std).clip(-1, 0.5))
same(step("normalize --std 255", x), x / np.float32(255))
same(step("normalize --mean 0.1", x), x - np.float32(0.1))
same(step("normalize --clamp 0,inf", f4([[-1, np.nan, 5]])), [[0, np.nan, 5]])
refuses("normalize --mean 1,2", x, "--mean", "2 values", x.shape)
refuses("normalize --std 1,2,3,4", x, "--std", "4 values", x.shape)
EOF
}

@test "the matrix comes first, has a row per new channel, and sums halves in fp32" {
  check <<'EOF'
x = f4([1, 10, 100])[:, None, None]
same(step("normalize --mean 1,2 --matrix '1,2,3;0,0,-1'", x).ravel(), [320, -102])
same(step("normalize --matrix '1;2'", f4([[3]])), [[[3]], [[6]]])
same(step("normalize --matrix 1,1,1", np.array([2048, 1, 1], "f2")[:, None, None]), np.full((1, 1, 1), 2050, "f2"))
refuses("normalize --matrix '1,2;3,4'", x, (2, 2), x.shape)
EOF
}

@test "each operation of combine is NumPy's, with NaN and infinities" {
  check <<'EOF'
values = f4([-np.inf, -1.5, 0, 0.3, 7, np.inf, np.nan])
x, y = np.meshgrid(values, values)
np.save("y.npy", y)
np.seterr(all="ignore")
for op in "add subtract multiply divide minimum maximum less greater equal".split():
    same(step(f"combine --op {op} --with y.npy", x), f4(getattr(np, op)(x, y)))
    same(step(f"combine --op {op} --with -3/2", x), f4(getattr(np, op)(x, f4(-1.5))))
EOF
}

@test "the operand broadcasts to the input's shape, and never the other way" {
  check <<'EOF'
x = noise(2, 3, 4, 5)
for shape in (), (5,), (4, 1), (3, 1, 1), (2, 1, 1, 1), (1, 3, 4, 5), (2, 1, 4, 1):
    y = np.asarray(noise(*shape))
    np.save("y.npy", y)
    same(step("combine --op subtract --with y.npy", x), x - y)
for shape in (3,), (3, 3, 4, 5), (2, 2, 3, 4, 5), (0,):
    np.save("y.npy", noise(*shape))
    refuses("combine --op add --with y.npy", x, "y.npy", shape, x.shape)
np.save("y.npy", f4([1, 2, 3]))
last = noise(6, 7, 3)
same(step("combine --op add --with y.npy --input-layout hwc", last), last + f4([1, 2, 3]))
EOF
}

@test "the operand may be an image, and is not rounded to a half" {
  check <<'EOF'
image, mask = photo("in.png", 6, 5), photo("mask.png", 6, 5, "L")
same(step("combine --op multiply --with mask.png in.png"), planes(image) * planes(mask))
x = noise(20, 20).astype("f2")
same(step("combine --op multiply --with 0.1", x), (f4(x) * np.float32(0.1)).astype("f2"))
EOF
}

@test "wrong options of crop, normalize and combine are usage errors" {
  while IFS='|' read -r pattern options; do
    read -ra words <<<"$options"
    fails 2 "$pattern" halfpix "${words[@]}" in.npy -o out.npy
  done <<'EOF'
crop needs --size|crop --at 1,1
expected X,Y|crop --size 2x2 --at 1
--at '-1,0'|crop --size 2x2 --at -1,0
expected a size|crop --size 2x
needs --matrix, --mean, --std or --clamp|normalize
divide by 0|normalize --std 1,0,1
the lower first|normalize --clamp 1,0
expected 2 numbers|normalize --clamp 1
rows differ in length|normalize --matrix 1,2;3
combine needs --with|combine --op add
combine needs --op|combine --with 1
out of range|combine --op add --with 1e999
neither a file nor one number|combine --op add --with 12abc
neither a file nor one number|combine --op add --with -1,2,3
expected FILE|combine --op add --with=
EOF
  fails 1 '^halfpix: 0001.png: ' halfpix combine --op add --with 0001.png in.npy -o out.npy
}
