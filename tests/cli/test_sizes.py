"""The rules for sizes and places that models' processors need."""

import json
import re
from pathlib import Path

import numpy as np
from steps import noise, photo, run, same, step


def test_crop_round_decides_a_tie():
    x = noise(2, 9, 10)
    for size, even, down in (
        ("7x8", (2, 0), (1, 0)),
        ("9x2", (0, 4), (0, 3)),
        ("4x5", (3, 2), (3, 2)),
    ):
        w, h = map(int, size.split("x"))
        for option, (left, top) in ("", even), ("--round even", even), ("--round down", down):
            same(step(f"crop --size {size} {option}", x), x[:, top : top + h, left : left + w])
    run("crop --size 2x2 --at 0,0 --round down - -o -", says="--round .* with --at", status=2)


def test_pad_at_least_leaves_a_longer_side_alone_and_round_places_the_odd_pixel():
    x = noise(2, 9, 4)
    for options, left in ("", 1), ("--round down", 1), ("--round up", 2), ("--anchor top-left", 0):
        same(
            step(f"pad --at-least 7x5 {options}", x), np.pad(x, [(0, 0), (0, 0), (left, 3 - left)])
        )
    same(step("pad --to 5x12 --round up", x), np.pad(x, [(0, 0), (2, 1), (1, 0)]))
    run("pad --pad 1 --round up - -o -", says="--round .* with --pad", status=2)
    run("pad --to 9x9 --anchor top-left --round up - -o -", says="--round .* unless", status=2)


def test_each_size_rule_gives_the_sides_that_its_models_code_gives():
    for rule, sizes in {
        "--short 80 --max-long 133": ("64x48>106x80 30x100>40x133 40x134>40x134 134x40>134x40"),
        "--short 80 --max-long 111 --multiple 16 --round yolos": (
            "64x48>96x80 32x112>32x96 112x32>112x32"
        ),
        "--short 74 --max-long 111 --multiple 32 --round up": "64x48>128x96 100x9>128x32",
        "--short 48 --max-long 79 --multiple 8 --round vilt": (
            "64x48>64x48 30x100>24x72 57x49>56x48"
        ),
        "--fit 10x10": "20x5>10x2 20x7>10x4",
        "--fit 10x10 --round half-up": "20x5>10x3 20x7>10x4",
        "--fit 10x10 --round down": "20x7>10x3 100x1>10x1",
        "--fit 10x10 --round up": "30x7>10x3",
        "--size 10x --round up": "30x7>10x3",
        "--fit 60x60 --no-enlarge --multiple 8 --round pixtral": (
            "17x8>24x8 120x33>64x16 120x34>64x24"
        ),
        "--fit-or-cover 42x42 --multiple 14": "100x60>70x42 20x30>28x42 36x60>42x70 50x3>42x14",
        "--area 400,2000 --multiple 8": "33x27>32x24 100x60>56x32 10x3>40x16 300x5>344x8",
        "--area 0,100": "7x9>7x9 40x10>20x5",
        "--scale 1 --multiple 32 --round down": "95x64>64x64 5x33>32x32",
    }.items():
        for w, h, *want in (map(int, re.split("[x>]", pair)) for pair in sizes.split()):
            x = noise(1, h, w)
            got = step(f"resize {rule}", x)
            assert [got.shape[2], got.shape[1]] == want, (rule, w, h, got.shape)
            same(got, step("resize --size {}x{}".format(*want), x))


def test_buckets_covers_the_nearest_shape_by_logarithm_and_crops_its_centre():
    # 1.45 is nearer to 1 than to 2, except by logarithm. 2 is as far from 1 as from 4.
    for buckets, w, h, want in (
        ("8x8,16x8,6x9", 145, 100, "16x8"),
        ("8x8, 16x8", 140, 100, "8x8"),
        ("8x8,16x8,6x9", 5, 70, "6x9"),
        ("8x8,16x4", 40, 20, "8x8"),
        ("16x4,8x8", 40, 20, "16x4"),
    ):
        x = noise(2, h, w)
        same(
            step(f"resize --buckets '{buckets}'", x),
            step(f"resize --cover {want} then crop --size {want}", x),
        )
    photo("in.png", 40, 20)
    run("resize --buckets 8x8 in.png -o out.npy --manifest one.jsonl")
    run("resize --cover 8x8 then crop --size 8x8 in.png -o out.npy --manifest two.jsonl")
    one, two = (
        json.loads(Path(f"{name}.jsonl").read_text().splitlines()[-1])["transform"]
        for name in ("one", "two")
    )
    assert one == two


def test_size_options_that_are_wrong_or_have_no_effect_are_usage_errors():
    for options, says in {
        "--buckets 8x8,": "--buckets '': expected a size",
        "--buckets 8x8,9": "--buckets '9': give both sides",
        "--buckets 8x8 --no-enlarge": "--no-enlarge does not go with --buckets",
        "--buckets 8x8 --multiple 2": "--multiple does not go with --buckets",
        "--area 9": "MIN,MAX",
        "--area 9,8": "the lower first",
        "--area 0,0": "MIN,MAX",
        "--area 1,9 --round up": "--round up does not go with --area",
        "--fit 9x9 --max-long 9": "without --short",
        "--fit 9x9 --round yolos": "--round yolos does not go with --fit",
        "--short 9 --round up": "without --multiple",
        "--short 9 --multiple 0": "from 1",
    }.items():
        run(f"resize {options} - -o -", says=says, status=2)
