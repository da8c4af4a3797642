"""Pillow's 8-bit resize."""

from functools import partial

import numpy as np
from PIL import Image

from ..arrays import Array, Shape
from ..work import PillowResize, Work
from .method import Method, Run, with_output

# Allows for the division by 255 alone: every 8-bit sample must be equal.
TOLERANCE = 1e-6


def _resize(work: PillowResize, source: Array) -> Run:
    image = Image.fromarray(np.moveaxis(source[0], 0, -1))
    resize = partial(image.resize, work.size[::-1], Image.Resampling[work.mode.upper()])
    return with_output(resize, np.asarray(resize()))


def methods(work: Work, _size: Shape) -> list[Method]:
    if isinstance(work, PillowResize):
        return [Method(partial(_resize, work), TOLERANCE, own_layout=True)]
    return []
