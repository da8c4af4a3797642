#!/usr/bin/env bats
# Steps joined by `then`, and the promises about halves and about the same bits.
load common
load steps

# Every step, in most of its ways.
STEPS='steps = [
    "pad --pad 3,-1,2,4 --mode reflect", "pad --multiple 16 --value 0.3", "pad --pad 2 --mode circular",
    "resize --scale 0.8", "resize --scale 1.3,0.9 --mode lanczos", "resize --size 33x --mode area",
    "resize --short 29 --mode nearest-exact", "resize --size 40x27 --mode bilinear --align-corners",
    "resize --scale 1.1 --linear", "resize --size 31x35 --exact pillow", "resize --size 37x30 --exact opencv",
    "warp-grid --rotate 20 --value 0.1", "warp-grid --affine 1,0.2,0,0,0.9,0.1 --mode bicubic --padding reflection",
    "warp-grid --rotate 5 --mode nearest", "crop --size 21x19", "normalize --mean 0.4 --std 0.7",
    "normalize --matrix 0,1,0.1;0.3,0.3,0.3;1,0,0 --clamp 0,1", "combine --op multiply --with 0.7",
]'

# chain_equals_pipe INPUT OPTIONS
chain_equals_pipe() {
  check <<EOF
$STEPS
steps += ["convert-fp16", "convert-fp16 --clip", "convert-fp32"]
photo("in.png", 53, 47)
np.save("in.npy", noise(2, 3, 47, 53))
for first in steps:
    start = step(f"{first} $1 $2")
    # A crop is moved back through the steps before it, so it ends every chain.
    chain = [first, *rng.choice([s for s in steps if "crop" not in s], 2), "crop --size 7x5 --at 3,2"]
    piped = start
    for link in chain[1:]:
        piped = step(link, piped)
    print(chain)
    same(step(" then ".join(chain) + " $1 $2"), piped)
EOF
}

@test "a chain equals its pipe: an image in fp32" {
  chain_equals_pipe in.png ''
}

@test "a chain equals its pipe: an image in fp16" {
  chain_equals_pipe in.png '--dtype fp16'
}

@test "a chain equals its pipe: an array in fp32" {
  chain_equals_pipe in.npy ''
}

@test "a chain equals its pipe: an array in fp16" {
  chain_equals_pipe in.npy '--dtype fp16'
}

@test "every step on halves widens, computes and rounds once" {
  check <<EOF
$STEPS
x = rng.random((3, 47, 53)).astype("f2")
for command in steps:
    print(command)
    same(step(command, x), step(command, f4(x)).astype("f2"))
EOF
}

@test "every instruction set and thread count gives the same bits" {
  check <<EOF
import os
$STEPS
x, chain = noise(3, 300, 401), " then ".join(steps[:5] + steps[11:13])
want = step(f"{chain} -j 1", x)
for isa in re.search(r"instruction sets: (.*) \(", run("devices").decode())[1].split():
    os.environ["HALFPIX_ISA"] = isa
    same(step(f"{chain} -j 3", x), want)
EOF
}

@test "each step has its own options, and a later step's failure writes nothing" {
  check <<'EOF'
x = f4([[1, 2]])
same(step("pad --pad 1,0 --value 7 then pad --pad 1,0", x), [[0, 7, 1, 2, 7, 0]])
refuses("pad --pad 1 then crop --size 5x3", x, "5x3", "4x3")
EOF
}
