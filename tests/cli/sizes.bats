#!/usr/bin/env bats
# The rules for sizes and places that models' processors need.
load common
load steps

@test "crop --round decides a tie" {
  check <<'EOF'
x = noise(2, 9, 10)
for size, even, down in ("7x8", (2, 0), (1, 0)), ("9x2", (0, 4), (0, 3)), ("4x5", (3, 2), (3, 2)):
    w, h = map(int, size.split("x"))
    for option, (left, top) in ("", even), ("--round even", even), ("--round down", down):
        same(step(f"crop --size {size} {option}", x), x[:, top : top + h, left : left + w])
run("crop --size 2x2 --at 0,0 --round down - -o -", says="--round .* with --at", status=2)
EOF
}
