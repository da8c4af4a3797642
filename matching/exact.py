"""The exact value of PyTorch's resize along one axis.

Every position is a fraction of integers, so no error grows with the size of the image. Floats
enter only with the distance from a position to an input, in units of the filter's width.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def triangle(x: Floats) -> Floats:
    return np.maximum(1 - x, 0)


def keys(x: Floats, a: float) -> Floats:
    near, far = ((a + 2) * x - (a + 3)) * x * x + 1, (((x - 5) * x + 8) * x - 4) * a
    return np.where(x < 1, near, np.where(x < 2, far, 0))


def area(row: Floats, size: int) -> Floats:
    edges = np.arange(size + 1) * len(row)
    first, end = edges[:-1] // size, -(-edges[1:] // size)
    sums = np.concatenate([[0], np.cumsum(row, dtype=np.longdouble)])
    return np.asarray((sums[end] - sums[first]) / (end - first), np.float64)


def resize(
    row: Floats, size: int, mode: str, antialias: bool = False, align_corners: bool = False
) -> Floats:
    """F.interpolate of a one-dimensional array to that size."""
    if mode == "area":
        return area(row, size)
    count, outputs = len(row), np.arange(size)[:, None]
    # Output i lies at positions[i] / unit, and the filter is widened by width / unit.
    if align_corners:
        positions, unit = outputs * (count - 1), max(size - 1, 1)
    else:
        positions, unit = (2 * outputs + 1) * count - size, 2 * size
    width = max(2 * count, unit) if antialias else unit
    reach = -(-2 * width // unit)
    inputs = positions // unit + np.arange(1 - reach, reach + 1)
    distances = abs(inputs * unit - positions) / width
    cubic = keys(distances, -0.5 if antialias else -0.75)
    weights = cubic if mode == "bicubic" else triangle(distances)
    if antialias:
        weights = weights * ((inputs >= 0) & (inputs < count))
    return np.asarray((weights * row[inputs.clip(0, count - 1)]).sum(1) / weights.sum(1))
