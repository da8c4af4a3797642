"""Aligned N,C,[D,]H,W arrays, stored planar or interleaved."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

ALIGNMENT = 64


def aligned(shape: Shape, dtype: DTypeLike, interleaved: bool = False) -> Array:
    """An uninitialised array. It is indexed channels-first however it is stored."""
    if interleaved:
        return np.moveaxis(aligned((shape[0], *shape[2:], shape[1]), dtype), -1, 1)
    size = math.prod(shape) * np.dtype(dtype).itemsize
    block = np.empty(size + ALIGNMENT, np.uint8)
    start = -block.ctypes.data % ALIGNMENT
    return block[start : start + size].view(dtype).reshape(shape)


def aligned_copy(array: Array, interleaved: bool = False) -> Array:
    copy = aligned(array.shape, array.dtype, interleaved)
    copy[...] = array
    return copy


def is_interleaved(array: Array) -> bool:
    return not array.flags.c_contiguous


def output_for(source: Array, size: Shape) -> Array:
    """An array of the source's type, channels and storage order, with sides `size`."""
    return aligned((*source.shape[:2], *size), source.dtype, is_interleaved(source))
