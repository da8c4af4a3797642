"""The contexts for calls on a GPU, which work on PyTorch's current stream."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from . import _library
from ._arrays import is_on_gpu
from ._library import Context, Error

# By GPU and threads. A context holds buffers on its GPU and is slow to make, so chains share them.
_idle: dict[tuple[int, int], list[Context]] = {}


def gpu_of(values: Iterable[Any]) -> Any:
    """The torch.device of the first that is a tensor on a GPU, or None."""
    for value in values:
        if is_on_gpu(value):
            return value.device
    return None


@contextmanager
def gpu_context(device: Any, threads: int) -> Iterator[Context]:
    """Lends a context whose calls go to the current stream of that torch.device."""
    idle = _idle.setdefault((device.index, threads), [])
    try:
        context = idle.pop()
    except IndexError:
        context = Context(threads)
    stream = sys.modules["torch"].cuda.current_stream(device).cuda_stream
    context.report(_library.context_set_stream(context, device.index, stream))
    # Any other exception may have cancelled the context.
    try:
        yield context
    except Error:
        idle.append(context)
        raise
    idle.append(context)
