"""The `dataset` case in torchvision. Arguments: a folder of JPEGs, and one for the tensors.

Prints the milliseconds that two processes took, without the imports. It is a program of its own
because forking is not safe once the benchmark has used PyTorch's threads.
"""

import multiprocessing
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchvision import transforms

from .timing import time_once

PROCESSES = 2
IMAGENET = transforms.Compose(
    [
        transforms.Resize(256),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)


def _convert(source: Path, target: Path) -> None:
    with Image.open(source) as image:
        np.save(target, IMAGENET(image.convert("RGB")).half().numpy())


def main() -> None:
    folder, out = map(Path, sys.argv[1:])
    out.mkdir()
    pairs = [(path, out / f"{path.stem}.npy") for path in sorted(folder.iterdir())]
    torch.set_num_threads(1)
    with multiprocessing.get_context("fork").Pool(PROCESSES) as pool:
        print(time_once(lambda: pool.starmap(_convert, pairs, chunksize=10)))


if __name__ == "__main__":
    main()
