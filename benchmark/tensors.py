"""Generates the kernel cases' input files."""

import math
from pathlib import Path

import numpy as np

from .arrays import Array, Shape
from .paths import cached
from .work import Warp

DTYPES = {"fp32": "float32", "fp16": "float16", "uint8": "uint8"}


def _label(shape: Shape) -> str:
    return "x".join(map(str, shape))


def _noise(shape: Shape, dtype: str) -> Array:
    samples = np.random.default_rng(0).random((1, *shape), np.float32)
    # Bytes keep to the middle of their range, since some peers clip an overshoot between passes.
    return (64 + samples * 128 if dtype == "uint8" else samples).astype(DTYPES[dtype])


def noise_file(shape: Shape, dtype: str, interleaved: bool = False) -> Path:
    """A batch of one, of uniform noise. `shape` has the channels first, however they are stored."""
    shape = (*shape[1:], shape[0]) if interleaved else shape
    name = f"uniform-{_label(shape)}-{dtype}.npy"
    return cached(name, lambda path: np.save(path, _noise(shape, dtype)))


def _grid(warp: Warp, size: Shape) -> Array:
    sides = np.array(size[::-1])
    position = np.moveaxis(np.indices(size)[::-1], 0, -1) - (sides - 1) / 2
    cos, sin = math.cos(math.radians(warp.degrees)), math.sin(math.radians(warp.degrees))
    # A volume turns in two planes, so that no axis lands on whole samples.
    for axis in range(len(size) - 1):
        position[..., axis : axis + 2] @= np.array([[cos, sin], [-sin, cos]])
    position += np.random.default_rng(1).uniform(-warp.jitter, warp.jitter, position.shape)
    grid: Array = (2 * position / sides).astype(np.float32)
    return grid[np.newaxis]


def grid_file(warp: Warp, size: Shape) -> Path:
    """The warp's grid, as `F.grid_sample` takes it, for an input and output of sides `size`."""
    name = f"grid-{_label(size)}-turn{warp.degrees}-jitter{warp.jitter}.npy"
    return cached(name, lambda path: np.save(path, _grid(warp, size)))
