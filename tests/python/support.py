"""What the tests of the Python package share."""

import io
import shlex
import subprocess
from pathlib import Path

import halfpix
import numpy as np

ROOT = Path(__file__).parents[2]
PROGRAM = Path(halfpix.__file__).with_name("_native") / "halfpix"
PHOTO = ROOT / "testdata/checked/baseline.jpg"
PALETTE = ROOT / "testdata/checked/palette.png"
CARD = ROOT / "testdata/card.png"
SHRINK = "resize --size 21x13 --channels rgb"


def noise(*shape, dtype="u1"):
    return np.random.default_rng(0).integers(0, 256, shape).astype(dtype)


def from_program(text, path):
    words = [PROGRAM, *shlex.split(text), path, "-f", "npy", "-o", "-"]
    return np.load(io.BytesIO(subprocess.check_output(words)))


def same(got, want):
    assert (type(got), got.dtype, got.shape) == (np.ndarray, want.dtype, want.shape)
    assert got.tobytes() == want.tobytes()
