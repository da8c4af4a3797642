"""The Rust crate fast_image_resize, through its Python package, on interleaved RGB."""

from functools import partial

import numpy as np
from cykooz_resizer import FilterType, ImageData, PixelType, ResizeAlg, ResizeOptions, Resizer

from ..arrays import Array, Shape
from ..work import ByteResize, Work
from .method import TWO_LEVELS, Method, Run, with_output

FILTERS = {
    "bilinear": FilterType.bilinear,
    "bicubic": FilterType.catmull_rom,
    "lanczos": FilterType.lanczos3,
}


def _resize(work: ByteResize, source: Array) -> Run:
    pixels = np.moveaxis(source[0], 0, -1)
    image = ImageData(*pixels.shape[1::-1], PixelType.U8x3, pixels.tobytes())
    result = ImageData(*work.size[::-1], PixelType.U8x3)
    # Without a thread pool it uses one thread. A resizer keeps its buffers from call to call.
    options = ResizeOptions(ResizeAlg.convolution(FILTERS[work.mode]))
    resize = partial(Resizer().resize, image, result, options)
    resize()
    return with_output(resize, np.frombuffer(result.get_buffer(), np.uint8).reshape(*work.size, 3))


def methods(work: Work, _size: Shape) -> list[Method]:
    if isinstance(work, ByteResize):
        return [Method(partial(_resize, work), TWO_LEVELS, own_layout=True)]
    return []
