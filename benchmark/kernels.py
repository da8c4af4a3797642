"""Measures a kernel case: memory to memory, on one thread."""

from collections.abc import Iterator
from statistics import geometric_mean

import numpy as np

from . import memory, tensors
from .agreement import check_tensors
from .arrays import Array
from .kernel_cases import MEAN_TARGETS, TWO_THREAD_SPEEDUP, KernelCase
from .peers import fast_image_resize, opencv, pillow, pytorch, zimg
from .peers.fastest import fastest
from .process import Argv
from .program import Program, step
from .results import (
    COPY,
    FAST_IMAGE_RESIZE,
    HALFPIX,
    MEMORY,
    OPENCV,
    PILLOW,
    PYTORCH,
    TWO_THREADS,
    ZIMG,
    KernelRow,
    Ratio,
    Results,
)
from .timing import Turn, take_turns, turn_of
from .work import Convert, Pad, Warp

PEERS = {
    PYTORCH: pytorch.methods,
    OPENCV: opencv.methods,
    ZIMG: zimg.methods,
    PILLOW: pillow.methods,
    FAST_IMAGE_RESIZE: fast_image_resize.methods,
}


def options(case: KernelCase, dtype: str) -> list[str]:
    """halfpix's command line, but for its input and output."""
    words = list(map(str, step(case.work, case.shape[1:], dtype)))
    if dtype == "uint8":
        words += ["--depth", "8"]
    if case.interleaved:
        words += ["--input-layout", "hwc"]
    return words


def peer_turns(case: KernelCase, source: Array, ours: Array) -> Iterator[tuple[str, Turn]]:
    """Each peer that can do the case, once its result is found to agree with ours."""
    for peer, list_methods in PEERS.items():
        if methods := list_methods(case.work, case.shape[1:]):
            method, run = fastest(methods, source)
            check_tensors(f"{peer} on {source.dtype}", ours, run(), method.tolerance, method.margin)
            yield peer, turn_of(run)


def _contenders(case: KernelCase, dtype: str, program: Program) -> Iterator[tuple[str, Turn]]:
    size = case.shape[1:]
    path = tensors.noise_file(case.shape, dtype, case.interleaved)
    arguments: Argv = [*options(case, dtype), path]
    ours, turn = program.prepare(arguments)
    yield HALFPIX, turn
    if dtype in case.threaded:
        yield TWO_THREADS, program.prepare(arguments, threads=2)[1]

    source = np.load(path)
    if case.interleaved:
        source, ours = np.moveaxis(source, -1, 1), np.moveaxis(ours, -1, 1)
    yield from peer_turns(case, source, ours)

    read, written = source.nbytes, ours.nbytes
    if isinstance(case.work, Warp):
        read += tensors.grid_file(case.work, size).stat().st_size
    if isinstance(case.work, Pad):
        yield COPY, turn_of(memory.plain_copy(read, written))
    yield MEMORY, turn_of(memory.floor(read, written))


def _ratios(case: KernelCase, ms: dict[str, dict[str, float]]) -> Iterator[Ratio]:
    for dtype in case.dtypes:
        for target in case.targets:
            peer_dtype = target.dtype or dtype
            times = ms[peer_dtype]
            peer = min((peer for peer in target.peers if peer in times), key=times.__getitem__)
            rival = f"{peer} {peer_dtype}"
            if len(target.peers) > 1:
                rival = f"{rival}, the fastest peer"
            speedup = times[peer] / ms[dtype][HALFPIX]
            yield Ratio(f"{case.name} {dtype}", f"speed against {rival}", speedup, target.speedup)
        ours = ms[dtype][HALFPIX]
        if dtype == "fp16" and not isinstance(case.work, Convert):
            yield Ratio(
                f"{case.name} fp16", "speed against our fp32", ms["fp32"][HALFPIX] / ours, 1
            )
        if dtype in case.threaded:
            speedup = ours / ms[dtype][TWO_THREADS]
            yield Ratio(f"{case.name} {dtype}", "speed of 2 threads", speedup, TWO_THREAD_SPEEDUP)


def measure(case: KernelCase, program: Program, rounds: int, results: Results) -> None:
    # The types share their rounds, because some targets compare across them.
    turns = {
        (dtype, name): turn
        for dtype in case.dtypes
        for name, turn in _contenders(case, dtype, program)
    }
    ms: dict[str, dict[str, float]] = {dtype: {} for dtype in case.dtypes}
    for (dtype, name), median in take_turns(turns, rounds).items():
        ms[dtype][name] = median
    results.kernels += [KernelRow(case.name, dtype, times) for dtype, times in ms.items()]
    results.ratios += _ratios(case, ms)


def means(results: Results) -> Iterator[tuple[str, Ratio]]:
    """The peers that have a target for their geometric mean, each with that mean."""
    for peer, target in MEAN_TARGETS.items():
        speedups = [row.ms[peer] / row.ms[HALFPIX] for row in results.kernels if peer in row.ms]
        if speedups:
            what = f"speed against {peer}, geometric mean"
            yield peer, Ratio(f"{len(speedups)} resizes", what, geometric_mean(speedups), target)
