"""Some 8-bit kernel cases again, with the changes of layout that `--bench` leaves out.

They go through the Python package, from one interleaved array to another, on one thread.
"""

import importlib
import sys
from functools import partial
from pathlib import Path

import numpy as np

from . import kernels, tensors
from .kernel_cases import KERNEL_CASES
from .program import Program
from .results import HALFPIX, CommandRow, Results
from .timing import take_turns, turn_of

# Each one's kernel case.
WORK = {
    name: next(case for case in KERNEL_CASES if case.name == kernel_case)
    for name, kernel_case in {
        "interleaved-shrink": "bytes-12mp-bicubic",
        "interleaved-grow": "bytes-grow-bicubic",
        "interleaved-rotate": "bytes-rotate-3ch",
        "interleaved-opencv": "opencv-1080p",
    }.items()
}


def _measure(name: str, _photo: Path, program: Program, rounds: int, results: Results) -> None:
    sys.path.insert(0, str(program.python_folder()))
    case = WORK[name]
    chain = importlib.import_module("halfpix").Chain(kernels.options(case, "uint8"))
    source = np.load(tensors.noise_file(case.shape, "uint8", interleaved=True))
    ours = chain(source)
    turns = {HALFPIX: turn_of(partial(chain, source, out=ours))}
    turns |= kernels.peer_turns(case, np.moveaxis(source, -1, 1), np.moveaxis(ours, -1, 1))
    results.commands += [CommandRow(name, *each) for each in take_turns(turns, rounds).items()]


# They take what those of batches.py take.
INTERLEAVED_CASES = dict.fromkeys(WORK, _measure)
