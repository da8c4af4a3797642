"""Runs the program that this tree builds."""

import io
import subprocess
from pathlib import Path

import numpy as np

from benchmark.arrays import Array

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "halfpix"


def halfpix(*arguments: str | Path) -> Array:
    """The command's result."""
    command = [PROGRAM, *arguments, "-f", "npy", "-o", "-"]
    result: Array = np.load(io.BytesIO(subprocess.check_output(command)))
    return result
