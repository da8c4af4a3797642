"""Finds a peer's fastest way of doing a case."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..arrays import Array, aligned, aligned_copy, is_interleaved
from ..timing import TURN_MS, time_once
from .method import Method, Run


def _through_fp32(method: Method, source: Array) -> Run:
    # PyTorch converts for every peer, since NumPy's conversion is several times slower.
    wide = aligned(source.shape, np.float32, is_interleaved(source))
    narrow_input, wide_input = torch.from_numpy(source), torch.from_numpy(wide)
    wide_input.copy_(narrow_input)
    run = method.prepare(wide)
    sample = run()
    output = aligned(sample.shape, np.float16, is_interleaved(sample))
    narrow_output = torch.from_numpy(output)

    def call() -> Array:
        wide_input.copy_(narrow_input)
        narrow_output.copy_(torch.from_numpy(run()))
        return output

    return call


def _candidates(method: Method, source: Array) -> Iterator[Run]:
    """The method on each layout and type that it takes, already warmed up."""
    free = not method.own_layout
    for interleaved in (False, True) if free and source.shape[1] > 1 else (False,):
        data = aligned_copy(source, interleaved)
        if free and source.dtype == np.float16:
            yield _through_fp32(method, data)
        try:
            run = method.prepare(data)
            run()
        except method.refusals:
            if source.dtype != np.float16:
                raise
        else:
            yield run


def _estimate(run: Run) -> float:
    times = [time_once(run)]
    while len(times) < 5 and sum(times) < TURN_MS:
        times.append(time_once(run))
    return min(times)


def fastest(methods: Sequence[Method], source: Array) -> tuple[Method, Run]:
    """The winner of a short trial. Changing the layout beforehand is not charged to it."""
    candidates = ((method, run) for method in methods for run in _candidates(method, source))
    return min(candidates, key=lambda candidate: _estimate(candidate[1]))
