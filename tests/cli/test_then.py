"""Steps joined by `then`, and the promises about halves and about the same bits."""

import re

import numpy as np
import pytest
from steps import f4, noise, photo, refuses, rng, run, same, step

# Every step, in most of its ways.
STEPS = [
    "pad --pad 3,-1,2,4 --mode reflect",
    "pad --multiple 16 --value 0.3",
    "pad --pad 2 --mode circular",
    "resize --scale 0.8",
    "resize --scale 1.3,0.9 --mode lanczos",
    "resize --size 33x --mode area",
    "resize --short 29 --mode nearest-exact",
    "resize --size 40x27 --mode bilinear --align-corners",
    "resize --scale 1.1 --linear",
    "resize --size 31x35 --exact pillow",
    "resize --size 37x30 --exact opencv",
    "warp-grid --rotate 20 --value 0.1",
    "warp-grid --affine 1,0.2,0,0,0.9,0.1 --mode bicubic --padding reflection",
    "warp-grid --rotate 5 --mode nearest",
    "crop --size 21x19",
    "normalize --mean 0.4 --std 0.7",
    "normalize --matrix 0,1,0.1;0.3,0.3,0.3;1,0,0 --clamp 0,1",
    "combine --op multiply --with 0.7",
]


@pytest.mark.parametrize("source", ["in.png", "in.npy"])
@pytest.mark.parametrize("options", ["", "--dtype fp16"])
def test_a_chain_equals_its_pipe(source, options):
    steps = [*STEPS, "convert-fp16", "convert-fp16 --clip", "convert-fp32"]
    photo("in.png", 53, 47)
    np.save("in.npy", noise(2, 3, 47, 53))
    for first in steps:
        piped = step(f"{first} {source} {options}")
        # A crop is moved back through the steps before it, so it ends every chain.
        chain = [
            first,
            *rng.choice([s for s in steps if "crop" not in s], 2),
            "crop --size 7x5 --at 3,2",
        ]
        for link in chain[1:]:
            piped = step(link, piped)
        print(chain)
        same(step(f"{' then '.join(chain)} {source} {options}"), piped)


def test_every_step_on_halves_widens_computes_and_rounds_once():
    x = rng.random((3, 47, 53)).astype("f2")
    for command in STEPS:
        print(command)
        same(step(command, x), step(command, f4(x)).astype("f2"))


def test_every_instruction_set_and_thread_count_gives_the_same_bits(monkeypatch):
    x, chain = noise(3, 300, 401), " then ".join(STEPS[:5] + STEPS[11:13])
    want = step(f"{chain} -j 1", x)
    for isa in re.search(r"instruction sets: (.*) \(", run("devices").decode())[1].split():
        monkeypatch.setenv("HALFPIX_ISA", isa)
        same(step(f"{chain} -j 3", x), want)


def test_each_step_has_its_own_options_and_a_later_steps_failure_writes_nothing():
    x = f4([[1, 2]])
    same(step("pad --pad 1,0 --value 7 then pad --pad 1,0", x), [[0, 7, 1, 2, 7, 0]])
    refuses("pad --pad 1 then crop --size 5x3", x, "5x3", "4x3")
