"""Times the Python package and a peer.

Its arguments are the case, a folder of JPEGs, the rounds and the peer. It prints each one's
milliseconds for all the files, as JSON. It is a program of its own because forking is not safe
once the benchmark has used PyTorch's threads.
"""

import io
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import halfpix
import numpy as np
import torch
from PIL import Image

from . import imagenet
from .peers import torchvision
from .results import HALFPIX, TORCHVISION_TENSORS
from .timing import take_turns, time_once

BATCH = 50
CORES = len(os.sched_getaffinity(0))

# One pass over all the files, by halfpix and by the peer.
Contest = tuple[Callable[[], object], Callable[[], object]]
Loader = Iterable[torch.Tensor]


class Photos:
    def __init__(self, files: list[bytearray], transform: Callable[[bytearray], object]) -> None:
        self.files, self.transform = files, transform

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> object:
        return self.transform(self.files[index])


def _with_workers(files: list[bytearray], transform: Callable[[bytearray], object]) -> Loader:
    """A DataLoader with a worker for each core. They stay between passes, as in a long epoch."""
    loader: Loader = torch.utils.data.DataLoader(
        Photos(files, transform),
        BATCH,
        num_workers=CORES,
        multiprocessing_context="fork",
        persistent_workers=True,
    )
    return loader


def _against_torchvision(ours: Loader, files: list[bytearray]) -> Contest:
    theirs = _with_workers(files, torchvision.on_tensors)
    for a, b in zip(ours, theirs, strict=True):
        imagenet.check(TORCHVISION_TENSORS, a.numpy(), b.numpy(), imagenet.OTHER_WEIGHTS)
    return lambda: sum(map(len, ours)), lambda: sum(map(len, theirs))


def _in_workers(files: list[bytearray]) -> Contest:
    return _against_torchvision(_with_workers(files, halfpix.Chain("preset imagenet")), files)


def _in_collate(files: list[bytearray]) -> Contest:
    """halfpix's DataLoader has no workers, and makes each batch on the library's threads."""
    chain = halfpix.Chain("preset imagenet")
    ours = torch.utils.data.DataLoader(
        files, BATCH, collate_fn=lambda batch: torch.from_numpy(chain.batch(batch))
    )
    return _against_torchvision(ours, files)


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


CONTESTS = {
    "python-loader": _in_workers,
    "python-collate": _in_collate,
    "python-processor": _processors,
}


def main() -> None:
    case, folder, rounds, peer = sys.argv[1:]
    files = [bytearray(path.read_bytes()) for path in sorted(Path(folder).iterdir())]
    ours, theirs = CONTESTS[case](files)
    turns = {HALFPIX: partial(time_once, ours), peer: partial(time_once, theirs)}
    print(json.dumps(take_turns(turns, int(rounds))))


if __name__ == "__main__":
    main()
