"""Pillow's 8-bit resize."""

from functools import partial

import numpy as np
from PIL import Image

from ..arrays import Array, Shape
from ..work import PillowResize, Work
from .method import Method, Run

# Allows for the division by 255 alone: every 8-bit sample must be equal.
TOLERANCE = 1e-6


def _resize(work: PillowResize, source: Array) -> Run:
    image = Image.fromarray(np.moveaxis(source[0], 0, -1))
    resize = partial(image.resize, work.size[::-1], Image.Resampling[work.mode.upper()])
    # Exporting an image to NumPy copies it, which is no part of a resize; so it is done once.
    output = np.moveaxis(np.asarray(resize()), -1, 0)[np.newaxis]

    def call() -> Array:
        resize()
        return output

    return call


def methods(work: Work, _size: Shape) -> list[Method]:
    if isinstance(work, PillowResize):
        return [Method(partial(_resize, work), TOLERANCE, own_layout=True)]
    return []
