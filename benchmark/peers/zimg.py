"""zimg, through zimg_driver.c. Its weights are made before the clock starts."""

import ctypes
import hashlib
import math
import os
import shlex
import weakref
from ctypes import c_bool, c_double, c_size_t, c_ssize_t, c_uint, c_void_p
from functools import cache, partial
from pathlib import Path

import numpy as np

from .. import process
from ..arrays import ALIGNMENT, Array, Shape, aligned
from ..errors import BenchError
from ..paths import cached
from ..work import Resize, Work
from .method import Method, Run

TOLERANCE = 1e-5


@cache
def _driver() -> ctypes.CDLL:
    source = Path(__file__).with_name("zimg_driver.c")
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", "-O2", "-shared", "-fPIC"]
    path = cached(
        f"zimg-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}.so",
        lambda path: process.run([*compiler, source, "-o", path, "-lzimg"]),
    )
    driver = ctypes.CDLL(str(path))
    driver.resizer_new.argtypes = [c_uint, c_uint, c_uint, c_uint, c_bool, c_bool, c_double]
    driver.resizer_new.restype = c_void_p
    buffer = (c_void_p, c_ssize_t, c_ssize_t)
    driver.resizer_run.argtypes = [c_void_p, c_size_t, *buffer, *buffer]
    driver.resizer_run.restype = c_bool
    driver.resizer_free.argtypes = [c_void_p]
    driver.resizer_free.restype = None
    return driver


def version() -> str:
    parts = [c_uint() for _ in range(3)]
    _driver().zimg_get_version_info(*map(ctypes.byref, parts))
    return ".".join(str(part.value) for part in parts)


def _with_aligned_rows(like: Array, size: Shape) -> Array:
    step = ALIGNMENT // like.itemsize
    block = aligned((*like.shape[:2], size[0], math.ceil(size[1] / step) * step), like.dtype)
    # zimg reads the padding, where stray subnormals would slow it down.
    block.fill(0)
    return block[..., : size[1]]


def _resize(work: Resize, source: Array) -> Run:
    driver = _driver()
    size = source.shape[2:]
    planes, output = _with_aligned_rows(source, size), _with_aligned_rows(source, work.size)
    planes[...] = source
    half, cubic = source.dtype == np.float16, work.mode == "bicubic"
    keys_a = -0.5 if work.antialias else -0.75
    resizer = driver.resizer_new(*size[::-1], *work.size[::-1], half, cubic, keys_a)
    if not resizer:
        raise BenchError("zimg cannot plan this resize")

    def call() -> Array:
        buffers = [n for a in (planes, output) for n in (a.ctypes.data, *a.strides[1:3])]
        if not driver.resizer_run(resizer, planes.shape[1], *buffers):
            raise BenchError("zimg failed")
        return output

    weakref.finalize(call, driver.resizer_free, resizer)
    return call


def _margin(work: Resize, size: Shape) -> int:
    """zimg mirrors the taps that fall outside the image, where halfpix drops or clamps them."""
    if work.ignores_antialias(size):
        return 0
    growth = max(new / old for new, old in zip(work.size, size, strict=True))
    return math.ceil((2 if work.mode == "bicubic" else 1) * max(growth, 1))


def methods(work: Work, size: Shape) -> list[Method]:
    # zimg always antialiases when it shrinks.
    if isinstance(work, Resize) and len(size) == 2 and (work.antialias or work.grows(size)):
        return [Method(partial(_resize, work), TOLERANCE, _margin(work, size), own_layout=True)]
    return []
