"""Makes tensors by random pipelines of the real libraries, and has `halfpix explain` find them."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageOps
from torchvision.transforms import InterpolationMode, v2

from benchmark.arrays import Array

from .pictures import picture
from .program import PROGRAM, halfpix

FILTERS = {
    "Pillow": ["bilinear", "bicubic", "lanczos", "nearest"],
    "OpenCV": ["bilinear"],
    "torchvision": ["bilinear", "bicubic"],
    "PyTorch": ["bilinear", "bicubic", "bilinear antialiased", "bicubic antialiased", "area"],
}
FILTERS["PyTorch"] += ["nearest", "nearest-exact"]
SCALINGS = [  # of bytes
    ([0], [255]),
    ([0], [1]),
    ([127.5], [127.5]),
    ([123.675, 116.28, 103.53], [58.395, 57.12, 57.375]),
    ([103.939, 116.779, 123.68], [1]),
]


@dataclass
class Pipeline:
    library: str
    filter: str
    framing: str
    side: int
    upright: bool
    bgr: bool
    dtype: str


def draw(rng: np.random.Generator) -> Pipeline:
    library = str(rng.choice(list(FILTERS)))
    return Pipeline(
        library,
        str(rng.choice(FILTERS[library])),
        str(rng.choice(["squash", "crop", "crop down", "letterbox", "letterbox top left"])),
        int(rng.choice([96, 224, 224, 256, 299, 384, 518, 640])),
        upright=rng.random() < 0.5,
        bgr=rng.random() < 0.3,
        dtype=str(rng.choice(["f4", "f4", "f2"] + ["u1"] * (library != "PyTorch"))),
    )


def resize(x: Array, width: int, height: int, pipeline: Pipeline) -> Array:
    """H, W, C to the same, from 0 to 255."""
    mode = pipeline.filter.split()[0]
    if pipeline.library == "Pillow":
        return np.array(Image.fromarray(x).resize((width, height), Image.Resampling[mode.upper()]))
    if pipeline.library == "OpenCV":
        return np.asarray(cv2.resize(x, (width, height)))
    planes = torch.from_numpy(x).permute(2, 0, 1)
    if pipeline.library == "torchvision":
        planes = v2.functional.resize(planes, [height, width], InterpolationMode(mode))
    else:
        planes = torch.nn.functional.interpolate(
            planes[None].float(), (height, width), mode=mode, antialias=mode != pipeline.filter
        )[0]
    return np.asarray(planes.permute(1, 2, 0))


def frame(x: Array, pipeline: Pipeline, rng: np.random.Generator) -> Array:
    height, width, side = *x.shape[:2], pipeline.side
    if pipeline.framing == "squash":
        return resize(x, side, side, pipeline)
    if pipeline.framing.startswith("crop"):
        short = int(side / rng.choice([1, 0.95, 0.9, 0.875, rng.uniform(0.75, 1)]))
        width, height = (short * length // min(width, height) for length in (width, height))
        half = int if pipeline.framing == "crop down" else round
        top, left = half((height - side) / 2), half((width - side) / 2)
        return resize(x, width, height, pipeline)[top : top + side, left : left + side]
    width, height = (round(length * side / max(width, height)) for length in (width, height))
    x = resize(x, width, height, pipeline)
    centred = pipeline.framing == "letterbox"
    top, left = (side - height) // 2 * centred, (side - width) // 2 * centred
    canvas = np.full((side, side, 3), rng.choice([0, 114, 128]), x.dtype)
    canvas[top : top + height, left : left + width] = x
    return canvas


def prepare(path: Path, pipeline: Pipeline, rng: np.random.Generator) -> Array:
    image = Image.open(path)
    x = np.array((ImageOps.exif_transpose(image) if pipeline.upright else image).convert("RGB"))
    x = frame(x[..., ::-1].copy() if pipeline.bgr else x, pipeline, rng)
    if pipeline.dtype != "u1":
        scalings = [*SCALINGS, (rng.uniform(50, 200, 3).tolist(), rng.uniform(30, 90, 3).tolist())]
        mean, std = (np.array(numbers, "f4") for numbers in scalings[rng.integers(len(scalings))])
        x = ((x - mean) / std).astype(pipeline.dtype)
    x = x.transpose(2, 0, 1) if rng.random() < 0.7 else x
    return x[None] if rng.random() < 0.5 else x


def write_photo(rng: np.random.Generator) -> Path:
    """Of up to 1.2 megapixels; one in three is stored turned or mirrored."""
    exif = Image.Exif()
    exif[0x0112] = int(rng.integers(2, 9)) if rng.random() < 1 / 3 else 1
    width, height = (int(side) for side in rng.integers(200, 1100, 2))
    path = Path("explained.jpg")
    picture(rng, width, height).save(path, quality=int(rng.integers(50, 96)), exif=exif)
    return path


def recovers(seed: int, photos: list[Path]) -> tuple[bool, float]:
    """Whether the printed command gives the tensor, and the seconds that finding it took."""
    rng = np.random.default_rng(seed)
    path = photos[seed] if seed < len(photos) else write_photo(rng)
    pipeline = draw(rng)
    want = prepare(path, pipeline, rng)
    np.save("explained.npy", want)
    start = time.perf_counter()
    command = [str(PROGRAM), "explain", str(path), "explained.npy", "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    found = json.loads(done.stdout)
    got = halfpix(*found["command"], path)
    # A tenth of a level tells the libraries apart, and fp16 rounds by up to an eighth.
    tolerance = np.ptp(want.astype("f8")) / 255 / (3 if pipeline.dtype == "f2" else 10)
    right = (
        done.returncode == 0
        and (got.dtype, got.shape) == (want.dtype, want.shape)
        and abs(got.astype("f8") - want).max() <= tolerance
    )
    if not right:
        print(f"missed seed {seed}, {pipeline}: {found}")
    return bool(right), seconds


def check(count: int, photos: list[Path]) -> list[bool]:
    results = [recovers(seed, photos) for seed in range(count)]
    found, seconds = sum(right for right, _ in results), [seconds for _, seconds in results]
    passed = found >= 0.95 * count
    times = f"median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s"
    print(f"{'ok' if passed else 'FAILED':6} explain: {found} of {count} pipelines found; {times}")
    return [passed]
