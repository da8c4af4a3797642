"""The program against results recorded from PyTorch, Pillow and OpenCV by scripts/make-goldens."""

import json

import numpy as np
import pytest
from commands import TESTDATA
from steps import step


@pytest.mark.parametrize("group", ["pads", "resizes", "warps", "lenses", "halves", "exact_resizes"])
def test_results_are_within_the_recorded_tolerance(group):
    arrays = np.load(TESTDATA / "goldens.npz")
    for name in arrays:
        if "/" not in name:
            np.save(name, arrays[name])
    cases = json.loads((TESTDATA / "goldens.json").read_text())["cases"]
    cases = [case for case in cases if case[0].startswith(group + "/")]
    assert cases
    for name, tolerance, arguments in cases:
        got, want = step(f"{arguments} -q"), arrays[name]
        assert (got.dtype, got.shape) == (want.dtype, want.shape), (arguments, got.dtype, got.shape)
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, err_msg=arguments)
