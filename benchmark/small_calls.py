"""Times halfpix.functional and PyTorch on a small tensor. Its argument is the number of rounds.

It prints the most microseconds that any of the calls takes beyond PyTorch's.
"""

import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType

import halfpix.functional
import torch

from .timing import take_turns, turn_of

SOURCE, GRID = torch.rand(1, 3, 8, 8), torch.rand(1, 8, 8, 2) * 2 - 1
HALVES, HALF_GRID = SOURCE.half(), GRID.half()
CALLS: list[Callable[[ModuleType], object]] = [
    lambda f: f.pad(SOURCE, (1, 1, 1, 1)),
    lambda f: f.pad(HALVES, (1, 1, 1, 1), "reflect"),
    lambda f: f.interpolate(SOURCE, scale_factor=2),
    lambda f: f.interpolate(HALVES, (12, 12), mode="bilinear"),
    lambda f: f.grid_sample(SOURCE, GRID, align_corners=False),
    lambda f: f.grid_sample(HALVES, HALF_GRID, align_corners=False),
]


def _extra_microseconds(call: Callable[[ModuleType], object], rounds: int) -> float:
    ours, theirs = halfpix.functional, torch.nn.functional
    call(ours)  # parses and plans
    ms = take_turns({module: turn_of(partial(call, module)) for module in (ours, theirs)}, rounds)
    return 1000 * (ms[ours] - ms[theirs])


if __name__ == "__main__":
    print(max(_extra_microseconds(call, int(sys.argv[1])) for call in CALLS))
