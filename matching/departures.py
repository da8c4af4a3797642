"""Measures halfpix, and PyTorch in float64, against the exact value of PyTorch's formulas."""

import numpy as np
import torch

from benchmark.arrays import Array

from . import exact
from .program import halfpix

WIDTHS = [(640, 481), (4000, 6001), (100003, 150001), (1000003, 700001)]


def compare(x: Array, size: tuple[int, int], mode: str, antialias: bool) -> bool:
    """Prints both errors for an H,W array, and tells whether halfpix keeps its promise."""
    height, width = size
    want = np.array([exact.resize(row, width, mode, antialias) for row in x])
    if height != len(x):
        want = np.array([exact.resize(column, height, mode, antialias) for column in want.T]).T
    batch = torch.tensor(x, dtype=torch.float64)[None, None]
    theirs = torch.nn.functional.interpolate(batch, size, mode=mode, antialias=antialias).numpy()
    np.save("exact.npy", x.astype(np.float32))
    option = "--antialias" if antialias else "--no-antialias"
    ours = halfpix("resize", "--size", f"{width}x{height}", "--mode", mode, option, "exact.npy")
    error = float(abs(ours - want).max())
    print(
        f"{'ok' if error <= 2e-6 else 'FAILED':6} {error:<8.2g} {x.shape} to {size}, {mode} "
        f"{option}, where PyTorch is off by {abs(theirs - want).max():.2g}"
    )
    return error <= 2e-6


def compare_nearest(before: int, after: int, mode: str) -> bool:
    """Counts the outputs that pick another input, and tells whether float32 has none."""
    x = np.arange(before, dtype=np.float32)[None]
    np.save("exact.npy", x)
    ours = halfpix("resize", "--size", f"{after}x1", "--mode", mode, "exact.npy")
    single, double = (
        torch.nn.functional.interpolate(batch[None, None], (1, after), mode=mode).numpy()
        for batch in (torch.tensor(x), torch.tensor(x).double())
    )
    want = (2 * np.arange(after) + (mode == "nearest-exact")) * before // (2 * after)
    misses = int((ours != single).sum())
    print(
        f"{'FAILED' if misses else 'ok':6} {misses:<8} {before} to {after}, {mode}, where "
        f"{(ours != double).sum()} differ in float64 and {(ours != want).sum()} are not exact"
    )
    return not misses


def check() -> list[bool]:
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (40, 30))
    verdicts = [compare(signs, (7, 1), "bilinear", True)]
    for before, after in WIDTHS:
        stripes = np.resize([1.0, -1.0], (1, before))  # show any error in a position
        for mode in "bilinear", "bicubic":
            verdicts += [compare(stripes, (1, after), mode, each) for each in (False, True)]
        verdicts += [compare_nearest(before, after, mode) for mode in ("nearest", "nearest-exact")]
    return verdicts
