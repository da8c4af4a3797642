"""Checks that a peer computes halfpix's picture: beating it at other work would mean nothing."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from .arrays import Array
from .errors import BenchError

# Some peers round their weights and their first pass to fp16 as well: two steps at 1.0.
FP16_TOLERANCE = 2 * 2.0**-10


def _unit(array: Array) -> Array:
    return array / np.float32(255) if array.dtype == np.uint8 else array


def _check_shapes(peer: str, ours: Array, theirs: Array) -> None:
    if ours.shape != theirs.shape:
        raise BenchError(f"{peer} gives shape {theirs.shape}, but halfpix {ours.shape}")


def check_tensors(peer: str, ours: Array, theirs: Array, tolerance: float, margin: int) -> None:
    """Requires every sample within `tolerance`, but for `margin` pixels at each edge."""
    _check_shapes(peer, ours, theirs)
    ours, theirs = _unit(ours), _unit(theirs)
    if ours.dtype != theirs.dtype:
        raise BenchError(f"{peer} gives {theirs.dtype}, but halfpix {ours.dtype}")
    if tolerance and ours.dtype == np.float16:
        tolerance += FP16_TOLERANCE
    inner = slice(margin, -margin or None)
    error = np.abs(np.subtract(ours, theirs, dtype=np.float32)[..., inner, inner])
    # Written so that a NaN fails.
    if not error.max() <= tolerance:
        *outer, y, x = map(int, np.unravel_index(error.argmax(), error.shape))
        raise BenchError(
            f"{peer} and halfpix compute different pictures: off by {error.max():.3g} at "
            f"{[*outer, y + margin, x + margin]}, where {tolerance:.3g} is allowed"
        )


def _pixels(path: Path) -> Array:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), np.float32)


def psnr_of(peer: str, ours: Path, theirs: Path) -> float:
    """In decibels; infinite for equal pixels."""
    our_pixels, their_pixels = _pixels(ours), _pixels(theirs)
    _check_shapes(peer, our_pixels, their_pixels)
    error = float(np.mean(np.square(our_pixels - their_pixels)))
    return 10 * math.log10(255**2 / error) if error else math.inf


def check_images(peer: str, ours: Path, theirs: Path, least_psnr: float) -> None:
    psnr = psnr_of(peer, ours, theirs)
    if psnr < least_psnr:
        raise BenchError(
            f"{peer} and halfpix compute different pictures: a PSNR of {psnr:.1f} dB, "
            f"where {least_psnr:g} is required"
        )
