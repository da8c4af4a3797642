"""Evaluates both sides of each row of docs/matching.md. The page says what the names stand for."""

import re
import shlex
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
import torchvision
from PIL import Image, ImageOps

from benchmark.arrays import Array

from .operators import operator
from .pictures import picture
from .program import ROOT, halfpix

SIZES = [(640, 480), (333, 517), (301, 257), (67, 45)]
ROW = re.compile(
    r"\| `(.+)` \| `(.+)` \| (?:identical( but for ties)?|within (\S+?)(?: levels?)?) \|"
)


class Row(NamedTuple):
    call: str
    command: str
    but_for_ties: bool
    bound: float  # in levels for a picture, and otherwise relative to the largest input


def read_rows() -> list[Row]:
    rows = []
    for line in (ROOT / "docs" / "matching.md").read_text().splitlines():
        if line.startswith("| `"):
            match = ROW.fullmatch(line)
            if not match:
                raise SystemExit(f"docs/matching.md: cannot read the row {line}")
            rows.append(Row(match[1], match[2], bool(match[3]), float(match[4] or 0)))
    return rows


def write_inputs(width: int, height: int) -> dict[str, Any]:
    """Writes the files that the commands name, and returns the same data for the calls."""
    rng = np.random.default_rng(width)
    places = np.dstack(np.meshgrid(np.arange(width), np.arange(height)))
    made = {
        "x": rng.uniform(-1, 1, (2, 3, height, width)),
        "v": rng.uniform(-1, 1, (1, 2, 11, height // 8, width // 8)),
        "grid": rng.uniform(-1.3, 1.3, (2, 40, 50, 2)),
        "grid3": rng.uniform(-1.3, 1.3, (1, 6, 7, 8, 3)),
        "xy": places + rng.uniform(-5, 5, places.shape),
    }
    arrays = {name: array.astype(np.float32) for name, array in made.items()}
    for name, array in arrays.items():
        np.save(name, array)
    sideways = Image.Exif()
    sideways[0x0112] = 6
    picture(rng, width, height).save("im.jpg", quality=95)
    picture(rng, width, height).save("turned.jpg", exif=sideways)
    return arrays


def evaluate(row: Row, arrays: dict[str, Any]) -> Array:
    names = {name: operator(name) for name in ("Cast", "GridSample", "Pad", "Resize")} | arrays
    names |= {"np": np, "cv2": cv2, "Image": Image, "ImageOps": ImageOps, "torch": torch}
    names |= {"F": torch.nn.functional, "T": torchvision.transforms.functional}
    names |= {"im": Image.open("im.jpg"), "bgr": cv2.imread("im.jpg")}
    if re.search(r"\b(F|T|torch)\.", row.call):
        dtype = torch.float64 if row.bound else torch.float32
        names |= {name: torch.tensor(array, dtype=dtype) for name, array in arrays.items()}
    return np.asarray(eval(row.call, names))


def untied(inputs: int, outputs: int, centred: bool) -> Array:
    """Which outputs of a nearest resize read inside an input pixel, and not on its edge."""
    return np.asarray((2 * np.arange(outputs) + centred) * inputs % (2 * outputs) != 0)


def difference(row: Row, arrays: dict[str, Any]) -> float:
    """Infinite if the shapes differ, or the types of results that should be identical."""
    want = evaluate(row, arrays)
    words = shlex.split(row.command)
    if want.dtype == np.uint8:
        words += ["--depth", "8", "--layout", "hwc", "--squeeze"]
        words += ["--channels", "bgr"] if "cv2." in row.call else []
    got = halfpix(*words)
    if got.shape != want.shape or (not row.bound and got.dtype != want.dtype):
        return np.inf
    errors = np.nan_to_num(abs(got.astype(np.float64) - want), nan=np.inf)
    if row.but_for_ties:
        axes = (0, 1) if want.dtype == np.uint8 else (2, 3)
        for axis, inputs in zip(axes, arrays["x"].shape[2:], strict=True):
            kept = untied(inputs, errors.shape[axis], "nearest-exact" in words)
            errors = errors.compress(kept, axis)
    return float(errors.max(initial=0))


def check() -> list[bool]:
    rows = read_rows()
    worst = dict.fromkeys(rows, 0.0)
    for size in SIZES:
        arrays = write_inputs(*size)
        for row in rows:
            worst[row] = max(worst[row], difference(row, arrays))
    for row in rows:
        print(f"{'ok' if worst[row] <= row.bound else 'FAILED':6} {worst[row]:<8.2g} {row.call}")
    return [worst[row] <= row.bound for row in rows]
