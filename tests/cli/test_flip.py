"""The flip step."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from steps import levels, noise, photo, planes, rng, run, same, step


def test_flip_is_numpys_for_every_rank_type_and_layout():
    for x in noise(4, 9), noise(3, 40, 133).astype("f2"), noise(2, 3, 5, 7), noise(2, 2, 3, 5, 7):
        same(step("flip", x), np.flip(x, -1))
        same(step("flip --vertical", x), np.flip(x, -2))
    x = rng.integers(-(2**62), 2**62, (5, 7, 3))
    same(step("flip --keep-type --input-layout hwc", x), x[:, ::-1])
    same(step("flip --vertical --keep-type --input-layout hwc", x), x[::-1])


def test_flip_keeps_a_palettes_indices_and_colours():
    mask = Image.fromarray(levels(6, 9) % 4, "P")
    mask.putpalette(levels(12).tobytes())
    mask.save("mask.png")
    run("flip --indexed mask.png -o out.png")
    same(np.array(Image.open("out.png")), np.array(mask)[:, ::-1])
    assert Image.open("out.png").getpalette() == mask.getpalette()


def test_a_crop_after_flips_takes_the_flipped_window_and_the_manifest_follows():
    x = planes(photo("in.png", 20, 10))
    steps = "flip then flip --vertical then crop --size 5x4 --at 3,2"
    run(f"{steps} in.png -o out.npy --manifest m.jsonl")
    same(np.load("out.npy"), x[:, ::-1, ::-1][:, 2:6, 3:8])
    assert json.loads(Path("m.jsonl").read_text())["transform"] == [-1, -1, 17, 8]
    run("resize --scale 2 then flip in.png -o out.npy --manifest m.jsonl")
    assert json.loads(Path("m.jsonl").read_text())["transform"] == [-2, 2, 40, 0]
