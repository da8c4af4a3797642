"""PyTorch on the CPU, through the operators that take an output where those exist."""

from functools import partial

import numpy as np
import torch

from ..arrays import Array, Shape, aligned, aligned_copy, output_for
from ..tensors import grid_file
from ..work import ByteResize, Convert, ExactResize, Pad, Resize, Warp, Work
from .method import SAME_LEVELS, TWO_LEVELS, Method, Run

# PyTorch rounds positions to fp32, which on noise at 4K moves a sample by several times 1e-4.
TOLERANCE = 1e-3

torch.set_num_threads(1)
torch.set_grad_enabled(False)


def _into(operator: str, source: Array, output: Array, *arguments: object) -> Run:
    function = getattr(torch.ops.aten, operator).out
    tensor, out = torch.from_numpy(source), torch.from_numpy(output)

    def call() -> Array:
        function(tensor, *arguments, out=out)
        return output

    return call


def _resize(size: Shape, mode: str, antialias: bool, source: Array) -> Run:
    operator = f"upsample_{mode}{len(size)}d"
    if antialias:
        operator = f"_{operator}_aa"
    return _into(operator, source, output_for(source, size), size, False)


def _warp(work: Warp, source: Array) -> Run:
    # The grid stays fp32, which makes PyTorch refuse an fp16 image: an fp16 grid would be another
    # warp, with positions off by up to half a pixel.
    grid = torch.from_numpy(aligned_copy(np.load(grid_file(work, source.shape[2:]))))
    tensor = torch.from_numpy(source)
    sample = torch.nn.functional.grid_sample
    return lambda: sample(tensor, grid, mode=work.mode, align_corners=False).numpy()


def _pad(work: Pad, source: Array) -> Run:
    amounts = [work.amount] * 4
    if work.mode == "constant":
        tensor = torch.from_numpy(source)
        return lambda: torch.nn.functional.pad(tensor, amounts).numpy()
    operator = {"replicate": "replication_pad2d", "reflect": "reflection_pad2d"}[work.mode]
    size = tuple(side + 2 * work.amount for side in source.shape[2:])
    return _into(operator, source, output_for(source, size), amounts)


def _convert(source: Array) -> Run:
    output = aligned(source.shape, np.float16 if source.dtype == np.float32 else np.float32)
    tensor, out = torch.from_numpy(source), torch.from_numpy(output)

    def call() -> Array:
        out.copy_(tensor)
        return output

    return call


def methods(work: Work, size: Shape) -> list[Method]:
    method = partial(Method, refusals=(RuntimeError,))
    match work:
        case Resize():
            choices = (False, True) if work.ignores_antialias(size) else (work.antialias,)
            return [method(partial(_resize, work.size, work.mode, c), TOLERANCE) for c in choices]
        case ExactResize(library="torchvision"):
            return [method(partial(_resize, work.size, work.mode, True), SAME_LEVELS)]
        case ExactResize() | ByteResize() if work.mode != "lanczos":
            return [method(partial(_resize, work.size, work.mode, True), TWO_LEVELS)]
        case Warp():
            return [method(partial(_warp, work), TOLERANCE)]
        case Pad():
            return [method(partial(_pad, work), 0)]
        case Convert():
            return [method(_convert, 0, own_layout=True)]
    return []
