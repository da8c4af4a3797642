"""OpenCV, on one interleaved image or on each plane in turn."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from ..arrays import Array, Shape, aligned_copy, is_interleaved, output_for
from ..tensors import grid_file
from ..work import ByteResize, Homography, OpenCVResize, Pad, Resize, Rotate, Warp, Work
from .method import ONE_LEVEL, Method, Run

# OpenCV rounds positions to fp32, and in a warp of many channels to 1/32 pixel.
TOLERANCE = 1e-3
REMAP_TOLERANCE = 0.05

MODES = {"bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}
BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT_101,
}

cv2.setNumThreads(1)
cv2.ocl.setUseOpenCL(False)


def _images(array: Array) -> list[Array]:
    return [np.moveaxis(array[0], 0, -1)] if is_interleaved(array) else list(array[0])


def _each(source: Array, size: Shape, function: Callable[[Array, Array], object]) -> Run:
    output = output_for(source, size)
    pairs = list(zip(_images(source), _images(output), strict=True))

    def call() -> Array:
        for image, out in pairs:
            function(image, out)
        return output

    return call


def _resize(size: Shape, mode: str, source: Array) -> Run:
    resize = partial(cv2.resize, dsize=size[::-1], interpolation=MODES[mode])
    return _each(source, size, lambda image, out: resize(image, dst=out))


def _warp(work: Warp, source: Array) -> Run:
    size = source.shape[2:]
    grid = np.load(grid_file(work, size))[0].astype(np.float64)
    pixels = aligned_copy((((grid + 1) * size[::-1] - 1) / 2).astype(np.float32))
    mode = MODES[work.mode]
    return _each(source, size, lambda image, out: cv2.remap(image, pixels, None, mode, out))


def _rotate(work: Rotate, source: Array) -> Run:
    height, width = size = source.shape[2:]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), work.degrees, 1)
    return _each(source, size, lambda image, out: cv2.warpAffine(image, matrix, size[::-1], out))


def _homography(work: Homography, source: Array) -> Run:
    size, matrix = source.shape[2:], np.reshape(work.matrix, (3, 3))
    warp = partial(cv2.warpPerspective, M=matrix, dsize=size[::-1])
    return _each(source, size, lambda image, out: warp(image, dst=out))


def _pad(work: Pad, source: Array) -> Run:
    size = tuple(side + 2 * work.amount for side in source.shape[2:])
    border = (*[work.amount] * 4, BORDERS[work.mode])
    return _each(source, size, lambda image, out: cv2.copyMakeBorder(image, *border, out))


def methods(work: Work, size: Shape) -> list[Method]:
    if len(size) != 2:
        return []
    method = partial(Method, refusals=(cv2.error,))
    match work:
        case Resize() if not work.antialias or work.ignores_antialias(size):
            return [method(partial(_resize, work.size, work.mode), TOLERANCE)]
        case ByteResize() if Resize(work.size, work.mode).ignores_antialias(size):
            return [method(partial(_resize, work.size, work.mode), ONE_LEVEL)]
        case OpenCVResize():
            return [method(partial(_resize, work.size, "bilinear"), 0)]
        case Warp():
            return [method(partial(_warp, work), REMAP_TOLERANCE)]
        case Rotate():
            return [method(partial(_rotate, work), ONE_LEVEL)]
        case Homography():
            return [method(partial(_homography, work), ONE_LEVEL)]
        case Pad():
            return [method(partial(_pad, work), 0)]
    return []
