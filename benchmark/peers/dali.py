"""DALI's CPU operators, from JPEG files to ImageNet tensors of fp16."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from nvidia.dali import Pipeline, fn, types

from ..arrays import Array
from ..imagenet import CROP, MEAN, SHORT, STD
from ..photos import size_of

BATCH = 20


def _window(path: Path) -> tuple[Array, ...]:
    """The corner and sides of the part to decode, and where in it the crop starts and ends."""
    sides = np.array(size_of(path)[::-1])
    resized = sides * SHORT // sides.min()
    scale = sides / resized
    start = np.round((resized - CROP) / 2) * scale
    end = start + CROP * scale
    # The filter reaches beyond the crop, and the decoder's upsampling of colour a little further.
    reach = np.ceil(scale) + 2
    first, last = np.maximum(np.floor(start) - reach, 0), np.minimum(np.ceil(end) + reach, sides)
    inside = (pair.astype(np.float32) for pair in (start - first, end - first))
    return first.astype(np.int32), (last - first).astype(np.int32), *inside


def prepare(paths: list[Path], threads: int) -> Callable[[], Iterator[Array]]:
    """A call that makes one pass over the files, whose number must be a multiple of BATCH.

    DALI's own way to resize and crop rounds the sizes differently. So it is told each file's
    window beforehand, which also lets it decode and resize only what the crop keeps.
    """
    windows = [_window(path) for path in paths]
    batches = [
        [np.stack(part) for part in zip(*windows[first : first + BATCH], strict=True)]
        for first in range(0, len(paths), BATCH)
    ]
    with Pipeline(BATCH, threads, device_id=None) as pipeline:
        files, _ = fn.readers.file(files=list(map(str, paths)))
        corner, sides, start, end = fn.external_source(batches, num_outputs=4, cycle="raise")
        images = fn.decoders.image_slice(files, start=corner, shape=sides, axes=(0, 1))
        images = fn.resize(
            images,
            size=(CROP, CROP),
            roi_start=start,
            roi_end=end,
            interp_type=types.INTERP_LINEAR,
            antialias=True,
        )
        mean, std = ([255 * value for value in values] for values in (MEAN, STD))
        pipeline.set_outputs(fn.crop_mirror_normalize(images, mean=mean, std=std))
    pipeline.build()

    def one_pass() -> Iterator[Array]:
        # The source stops at the end of a pass, so nothing is fetched ahead for the next.
        while True:
            try:
                (batch,) = pipeline.run()
            except StopIteration:
                pipeline.reset()
                return
            # PyTorch rounds to fp16 faster than DALI does on the CPU.
            yield from (torch.from_numpy(np.asarray(each)).half().numpy() for each in batch)

    return one_pass
