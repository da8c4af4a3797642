"""The first promise, where PyTorch's own float64 result is off (docs/matching.md)."""

import runpy
from types import SimpleNamespace

import numpy as np
from commands import ROOT
from steps import close, f4, rng, same, step

exact = SimpleNamespace(**runpy.run_path(str(ROOT / "matching/exact.py")))


def test_a_position_just_short_of_a_whole_number_is_not_rounded_up():
    # Output 4501 of 6001 lies 1/12002 before input 3000 of 4000.
    x = np.zeros((1, 4000), "f4")
    x[0, 2999] = 1
    close(step("resize --size 6001x1 --mode bilinear --no-antialias", x)[0, 4501], 1 / 12002, 1)


def test_every_filter_gives_the_exact_value_along_a_long_side():
    options = {
        "--no-antialias": (False, False),
        "--antialias": (True, False),
        "--align-corners": (False, True),
    }
    cases = [(mode, option) for mode in ("bilinear", "bicubic") for option in options]
    for before, after in (4000, 6001), (100003, 70001):
        row = rng.choice(f4([-1, 1]), before)
        for mode, option in [*cases, ("area", "--no-antialias")]:
            want = exact.resize(row, after, mode, *options[option])
            close(step(f"resize --size {after}x1 --mode {mode} {option}", row[None])[0], want, 1)
            close(
                step(f"resize --size 1x{after} --mode {mode} {option}", row[:, None])[:, 0], want, 1
            )


def test_the_longest_side_gives_the_exact_value():
    row = rng.choice(f4([-1, 1]), 2**22)
    want = exact.resize(row, 50021, "bicubic")
    close(step("resize --size 50021x1 --no-antialias", row[None])[0], want, 1)


def test_an_antialiased_result_one_pixel_wide_has_rows_of_its_own():
    x = rng.choice(f4([-1, 1]), (40, 30))
    for mode in "bilinear", "bicubic":
        column = np.concatenate([exact.resize(row, 1, mode, True) for row in x])
        close(
            step(f"resize --size 1x7 --mode {mode}", x)[:, 0],
            exact.resize(column, 7, mode, True),
            1,
        )


def test_the_nearest_modes_pick_the_input_that_float32_does():
    before, after = 100003, 150001
    x, outputs = np.arange(before, dtype="f4")[None], np.arange(after)
    for mode, shift in ("nearest", 0), ("nearest-exact", 0.5):
        want = np.floor(f4(outputs + shift) * (f4(before) / f4(after)))
        same(step(f"resize --size {after}x1 --mode {mode}", x)[0], want)
        assert (want != (outputs + shift) * before // after).sum() == 638
