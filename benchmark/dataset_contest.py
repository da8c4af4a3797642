"""Times the `dataset` case. Arguments: halfpix, a folder of JPEGs, one for results, the rounds.

Prints each contender's milliseconds as JSON. The peers' imports and set-up are not counted. It is a
program of its own because forking is not safe once the benchmark has used PyTorch's threads.
"""

import json
import multiprocessing
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from . import imagenet, memory, process
from .batches import empty
from .peers import dali, torchvision
from .results import DALI, HALFPIX, TORCHVISION_PILLOW, TORCHVISION_TENSORS
from .timing import take_turns, time_once

CORES = 2


def _convert(transform: Callable[[bytearray], torch.Tensor], out: Path, source: Path) -> None:
    np.save(out / source.stem, transform(bytearray(source.read_bytes())).half().numpy())


def _check(name: str, sources: list[Path], out: Path) -> None:
    levels = 0 if name == TORCHVISION_PILLOW else imagenet.OTHER_WEIGHTS
    for source in sources:
        ours, theirs = (np.load(out / each / f"{source.stem}.npy") for each in (HALFPIX, name))
        imagenet.check(name, ours, theirs, levels)


def main() -> None:
    program, folder, out = map(Path, sys.argv[1:4])
    sources = sorted(folder.iterdir())
    memory.keep_heap_warm()
    torch.set_num_threads(1)
    with multiprocessing.get_context("fork").Pool(CORES) as pool:
        dali_pass = dali.prepare(sources, CORES)

        def by_halfpix(target: Path) -> None:
            process.run([program, *imagenet.CHAIN, folder, "-o", target, "-j", str(CORES)])

        def by_pool(transform: Callable[[bytearray], torch.Tensor], target: Path) -> None:
            pool.map(partial(_convert, transform, target), sources, chunksize=10)

        def by_dali(target: Path) -> None:
            for source, tensor in zip(sources, dali_pass(), strict=True):
                np.save(target / source.stem, tensor)

        def turn(run: Callable[[Path], None], target: Path) -> float:
            empty(target)
            return time_once(partial(run, target))

        contenders: dict[str, Callable[[Path], None]] = {
            HALFPIX: by_halfpix,
            TORCHVISION_PILLOW: partial(by_pool, torchvision.with_pillow),
            TORCHVISION_TENSORS: partial(by_pool, torchvision.on_tensors),
            DALI: by_dali,
        }
        turns = {name: partial(turn, run, out / name) for name, run in contenders.items()}
        take_turns(turns, 1)  # warms them up, and leaves their results
        for name in list(turns)[1:]:
            _check(name, sources, out)
        print(json.dumps(take_turns(turns, int(sys.argv[4]))))


if __name__ == "__main__":
    main()
