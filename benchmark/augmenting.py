"""Times ImageNet's random resized crop and flip, from JPEG bytes to batches of tensors.

It is run as python_contests is. The peers work in a DataLoader's workers, one for each core.
halfpix has a chain for each item, and makes each batch on as many threads.
"""

import json
import math
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import halfpix
import numpy as np
import torch
from torchvision.io import ImageReadMode, decode_jpeg
from torchvision.transforms import v2

from . import imagenet
from .imagenet import CROP, MEAN, STD
from .python_contests import BATCH, Loader, _with_workers
from .results import HALFPIX, TORCHVISION_TENSORS
from .timing import take_turns, time_once

Box = tuple[int, int, int, int]  # x, y, width and height

NORMALIZE = f"normalize --mean {','.join(map(str, MEAN))} --std {','.join(map(str, STD))}"


def _random_box(width: int, height: int) -> Box:
    """From 8% to all of the area, at a ratio from 3:4 to 4:3, as in the peers."""
    for _ in range(10):
        area, ratio = width * height * random.uniform(0.08, 1), (4 / 3) ** random.uniform(-1, 1)
        w, h = round(math.sqrt(area * ratio)), round(math.sqrt(area / ratio))
        if w <= width and h <= height:
            return random.randint(0, width - w), random.randint(0, height - h), w, h
    return 0, 0, width, height


def _chain(box: Box, flip: bool) -> str:
    x, y, w, h = box
    return (
        f"crop --size {w}x{h} --at {x},{y} --channels rgb {'then flip' if flip else ''} "
        f"then resize --size {CROP}x{CROP} --mode bilinear --exact torchvision then {NORMALIZE}"
    )


def _collate(files: list[bytearray]) -> torch.Tensor:
    chains = [_chain(_random_box(*halfpix.size(file)), random.random() < 0.5) for file in files]
    return torch.from_numpy(halfpix.batch(chains, files))


def _decoded(file: bytearray) -> torch.Tensor:
    return decode_jpeg(torch.frombuffer(file, dtype=torch.uint8), ImageReadMode.RGB)


def _torchvision(file: bytearray) -> Callable[[bytearray], torch.Tensor]:
    scale = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]
    cut = v2.functional.resized_crop(_decoded(file), 20, 30, 250, 280, [CROP, CROP]).flip(-1)
    ours = halfpix.Chain(_chain((30, 20, 280, 250), True))(file)
    imagenet.check("torchvision", ours, v2.Compose(scale)(cut).numpy(), imagenet.OTHER_WEIGHTS)
    steps = v2.Compose([v2.RandomResizedCrop(CROP), v2.RandomHorizontalFlip(), *scale])
    return lambda file: steps(_decoded(file))


def _albumentations() -> Callable[[bytearray], torch.Tensor]:
    """Its resize does not antialias, so its tensors are not compared."""
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
    import albumentations as a
    import cv2

    cv2.setNumThreads(0)
    steps = a.Compose(
        [
            a.RandomResizedCrop((CROP, CROP)),
            a.HorizontalFlip(),
            a.Normalize(MEAN, STD),
            a.ToTensorV2(),
        ]
    )

    def transform(file: bytearray) -> torch.Tensor:
        pixels = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB)
        return steps(image=pixels)["image"]

    return transform


def _whole_pass(loader: Loader) -> int:
    return sum(map(len, loader))


def main() -> None:
    _case, folder, rounds, *peers = sys.argv[1:]
    files = [bytearray(path.read_bytes()) for path in sorted(Path(folder).iterdir())]
    torch.set_num_threads(1)
    transforms = {TORCHVISION_TENSORS: _torchvision(files[0]), "albumentations": _albumentations()}
    loaders = {HALFPIX: torch.utils.data.DataLoader(files, BATCH, collate_fn=_collate)}
    loaders |= {peer: _with_workers(files, transforms[peer]) for peer in peers}
    turns = {name: partial(time_once, partial(_whole_pass, it)) for name, it in loaders.items()}
    take_turns(turns, 1)  # starts the workers
    print(json.dumps(take_turns(turns, int(rounds))))


if __name__ == "__main__":
    main()
