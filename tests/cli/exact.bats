#!/usr/bin/env bats
# The first promise, where PyTorch's own float64 result is off (docs/matching.md).
load common
load steps

# check, with the module `exact` of scripts/matching.
check_exact() {
  { echo 'import os, sys; sys.path.append(os.environ["ROOT"] + "/scripts"); from matching import exact' &&
    cat; } | check
}

@test "a position just short of a whole number is not rounded up to it" {
  check <<'EOF'
# Output 4501 of 6001 lies 1/12002 before input 3000 of 4000.
x = np.zeros((1, 4000), "f4")
x[0, 2999] = 1
close(step("resize --size 6001x1 --mode bilinear --no-antialias", x)[0, 4501], 1 / 12002, 1)
EOF
}

@test "every filter gives the exact value, along a long row or column" {
  check_exact <<'EOF'
options = {"--no-antialias": (False, False), "--antialias": (True, False), "--align-corners": (False, True)}
cases = [(mode, option) for mode in ("bilinear", "bicubic") for option in options]
for before, after in (4000, 6001), (100003, 70001):
    row = rng.choice(f4([-1, 1]), before)
    for mode, option in [*cases, ("area", "--no-antialias")]:
        want = exact.resize(row, after, mode, *options[option])
        close(step(f"resize --size {after}x1 --mode {mode} {option}", row[None])[0], want, 1)
        close(step(f"resize --size 1x{after} --mode {mode} {option}", row[:, None])[:, 0], want, 1)
EOF
}

@test "the longest side gives the exact value" {
  check_exact <<'EOF'
row = rng.choice(f4([-1, 1]), 2**22)
want = exact.resize(row, 50021, "bicubic")
close(step("resize --size 50021x1 --no-antialias", row[None])[0], want, 1)
EOF
}

@test "an antialiased result one pixel wide has rows of its own" {
  check_exact <<'EOF'
x = rng.choice(f4([-1, 1]), (40, 30))
for mode in "bilinear", "bicubic":
    column = np.concatenate([exact.resize(row, 1, mode, True) for row in x])
    close(step(f"resize --size 1x7 --mode {mode}", x)[:, 0], exact.resize(column, 7, mode, True), 1)
EOF
}

@test "the nearest modes pick the input that float32 does, which is not always the exact one" {
  check <<'EOF'
before, after = 100003, 150001
x, outputs = np.arange(before, dtype="f4")[None], np.arange(after)
for mode, shift in ("nearest", 0), ("nearest-exact", 0.5):
    want = np.floor(f4(outputs + shift) * (f4(before) / f4(after)))
    same(step(f"resize --size {after}x1 --mode {mode}", x)[0], want)
    assert (want != (outputs + shift) * before // after).sum() == 638
EOF
}
