"""Pillow's 8-bit resize."""

from functools import partial

import numpy as np
from PIL import Image

from ..arrays import Array, Shape
from ..work import ExactResize, Work
from .method import SAME_LEVELS, Method, Run, with_output


def _resize(work: ExactResize, source: Array) -> Run:
    image = Image.fromarray(np.moveaxis(source[0], 0, -1))
    resize = partial(image.resize, work.size[::-1], Image.Resampling[work.mode.upper()])
    return with_output(resize, np.asarray(resize()))


def methods(work: Work, _size: Shape) -> list[Method]:
    if isinstance(work, ExactResize) and work.library == "pillow":
        return [Method(partial(_resize, work), SAME_LEVELS, own_layout=True)]
    return []
