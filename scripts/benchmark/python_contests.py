"""Times the Python package and a peer. Arguments: the peer, a folder of JPEGs, and the rounds.

Prints each one's milliseconds per image, as JSON. It is a program of its own because forking is not
safe once the benchmark has used PyTorch's threads.
"""

import io
import json
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import halfpix
import numpy as np
import torch
from PIL import Image
from torchvision.io import ImageReadMode, decode_jpeg
from torchvision.transforms import v2

from .results import HALFPIX
from .timing import take_turns, time_once

BATCH = 50
CORES = len(os.sched_getaffinity(0))
STD = [0.229, 0.224, 0.225]
IMAGENET = v2.Compose(
    [
        v2.Resize(256),
        v2.CenterCrop(224),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.485, 0.456, 0.406], STD),
    ]
)

# One pass over all the files, by halfpix and by the peer.
Contest = tuple[Callable[[], object], Callable[[], object]]


class Photos:
    def __init__(self, files: list[bytearray], transform: Callable[[bytearray], object]) -> None:
        self.files, self.transform = files, transform

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> object:
        return self.transform(self.files[index])


def _by_torchvision(file: bytearray) -> torch.Tensor:
    return IMAGENET(decode_jpeg(torch.frombuffer(file, dtype=torch.uint8), ImageReadMode.RGB))


def _loaders(files: list[bytearray]) -> Contest:
    """A DataLoader with a worker for each core. They stay between passes, as in a long epoch."""
    ours, theirs = (
        torch.utils.data.DataLoader(
            Photos(files, transform),
            BATCH,
            num_workers=CORES,
            multiprocessing_context="fork",
            persistent_workers=True,
        )
        for transform in (halfpix.Chain("preset imagenet"), _by_torchvision)
    )
    # The preset has Pillow's weights, from which torchvision's differ by a level in each pass.
    for a, b in zip(ours, theirs, strict=True):
        if np.abs(a.numpy() - b.numpy()).max() > 2.01 / 255 / min(STD):
            sys.exit("halfpix and torchvision make different tensors")
    return lambda: sum(map(len, ours)), lambda: sum(map(len, theirs))


def _processors(files: list[bytearray]) -> Contest:
    """CLIP's processor on batches, in one process that has all the cores."""
    from transformers import CLIPImageProcessor  # slow to import

    processor = CLIPImageProcessor()
    with tempfile.TemporaryDirectory() as folder:
        processor.save_pretrained(folder)
        chain = halfpix.Chain(["preset", "--from", folder])

    def process(batch: list[bytearray]) -> torch.Tensor:
        images = [Image.open(io.BytesIO(file)).convert("RGB") for file in batch]
        return processor(images, return_tensors="pt")["pixel_values"]

    batches = [files[first : first + BATCH] for first in range(0, len(files), BATCH)]
    if not all(np.array_equal(chain.batch(batch), process(batch)) for batch in batches):
        sys.exit("halfpix and transformers make different tensors")

    def whole_pass(run: Callable[[list[bytearray]], torch.Tensor]) -> int:
        return sum(len(run(batch)) for batch in batches)

    return partial(whole_pass, chain.batch), partial(whole_pass, process)


def main() -> None:
    peer, folder, rounds = sys.argv[1:]
    files = [bytearray(path.read_bytes()) for path in sorted(Path(folder).iterdir())]
    ours, theirs = {"torchvision": _loaders, "transformers": _processors}[peer](files)
    turns = {HALFPIX: partial(time_once, ours), peer: partial(time_once, theirs)}
    print(
        json.dumps({name: ms / len(files) for name, ms in take_turns(turns, int(rounds)).items()})
    )


if __name__ == "__main__":
    main()
