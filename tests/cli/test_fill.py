"""halfpix fill."""

from pathlib import Path

import numpy as np
from commands import fails
from PIL import Image
from steps import f4, run, same, step


def test_value_fills_any_shape_in_either_type():
    same(step("fill --shape 2,3,4 --value 1/3"), np.full((2, 3, 4), 1 / 3, "f4"))
    same(step("fill --shape 7 --value -inf --dtype fp16"), np.full(7, -np.inf, "f2"))
    same(step("fill --shape 1,2,1,2,1,2 --value nan"), np.full((1, 2) * 3, np.nan, "f4"))
    same(step("fill --shape 3,0 --value 1"), np.ones((3, 0), "f4"))
    same(
        step("fill --shape 2 --value 1e6 --dtype fp16", says="warning: .*overflows fp16"),
        np.full(2, np.inf, "f2"),
    )
    assert run("fill --shape 2 --value 1 -o -").startswith(b"\x93NUMPY")


def test_it_writes_images_and_channels_last_tensors():
    run("fill --shape 3,4,5 --uniform 0,1 -o out.png")
    x = step("fill --shape 3,4,5 --uniform 0,1")
    same(np.array(Image.open("out.png")), np.rint(x * 255).astype("u1").transpose(1, 2, 0))
    same(step("fill --shape 3,4,5 --uniform 0,1 --layout hwc"), x.transpose(1, 2, 0))


def test_uniform_samples_spread_evenly_from_min_and_never_reach_max():
    for dtype in "fp32", "fp16":
        x = step(f"fill --shape 100000 --uniform -2,3 --dtype {dtype}")
        assert -2 <= x.min() < -1.99 and 2.99 < x.max() < 3
        assert abs(np.histogram(f4(x), 10, (-2, 3))[0] - 10000).max() < 500
    assert set(step("fill --shape 999 --uniform 2047,2050 --dtype fp16")) == {2047, 2048}
    wide = step("fill --shape 999 --uniform -3e38,3e38")
    assert np.isfinite(wide).all() and wide.min() < -2e38 and wide.max() > 2e38


def test_uniform_samples_depend_on_the_seed_and_the_index_alone():
    x = step("fill --shape 600000 --uniform 0,1 -j 1")
    same(step("fill --shape 3,400,500 --uniform 0,1 --seed 0 -j 5").ravel(), x)
    same(step("fill --shape 7,3 --uniform 0,1").ravel(), x[:21])
    for seed in 1, 2**32, 2**64 - 1:
        assert (step(f"fill --shape 99 --uniform 0,1 --seed {seed}") != x[:99]).all()
    assert x[0] == 0x6B2001 / 2**24  # the top of Threefry-2x32-20's known answer for zeros


def test_a_shape_over_the_limits_fails():
    fails(1, "max-pixels", "fill --shape 3,100,100 --value 0 --max-pixels 9999 -o out.npy")
    fails(1, "^halfpix: ", "fill --shape 999999999999,999999999999 --value 0 -o out.npy")
    fails(1, "^halfpix: ", "fill --shape 5,4,4 --value 0 -o out.png")
    assert not any(Path().iterdir())


def test_wrong_options_of_fill_are_usage_errors():
    for options, pattern in {
        "--value 1": "needs --shape",
        "--shape 2": "needs --value or --uniform",
        "--shape 2 --value 1 --uniform 0,1": "not both",
        "--shape 2x2 --value 1": "--shape '2x2'",
        "--shape -1 --value 1": "--shape '-1'",
        "--shape 2 --value 1 --seed 1": "--seed has no effect",
        "--shape 2 --uniform 0,1 --seed -1": "--seed '-1'",
        "--shape 2 --uniform 0,1 --seed 18446744073709551616": "--seed '18446744073709551616'",
        "--shape 2 --uniform 1,1": "MIN must be under MAX",
        "--shape 2 --uniform 0,1e5 --dtype fp16": "fp16 reaches only",
        "--shape 2 --uniform 2048.5,2049.5 --dtype fp16": "no value in that range",
        "--shape 2 --value 1 in.npy": "takes no input",
        "--shape 2 --value 1 then convert-fp16": "no further step",
        "--shape 2,2 --value 1 then pad --pad 1": "pipe",
        "--shape 2 --value 1 --channels rgb": "no option --channels",
    }.items():
        fails(2, pattern, f"fill {options} -o out.npy")
    assert not any(Path().iterdir())
