"""One way for a peer to do a case's work."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array

# Does the work once and returns the result, indexed channels-first.
Run = Callable[[], Array]

# Tolerances for 8-bit results. A library that rounds between its two passes can be two levels off.
SAME_LEVELS, ONE_LEVEL, TWO_LEVELS = 0.5 / 255, 1.5 / 255, 2.5 / 255


@dataclass(frozen=True)
class Method:
    # Does everything that need not be timed for a given source.
    prepare: Callable[[Array], Run]
    # The greatest difference from halfpix on noise in [0, 1], before any rounding to fp16.
    tolerance: float
    # Output pixels at each edge that a different border rule reaches.
    margin: int = 0
    # Whether `prepare` copies the source into the library's own layout. If not, the method is
    # tried on planar and interleaved data, and for fp16 through fp32 as well.
    own_layout: bool = False
    # What the library raises for a type that it does not take.
    refusals: tuple[type[Exception], ...] = ()


def with_output(work: Callable[[], object], pixels: Array) -> Run:
    """For a library whose result must be copied to be seen, which is no part of the work.

    `pixels` is such a copy, of shape H, W, C, from an earlier call of `work`.
    """
    output = np.moveaxis(pixels, -1, 0)[np.newaxis]

    def call() -> Array:
        work()
        return output

    return call
