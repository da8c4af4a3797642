"""Lends out contexts. One on a GPU works on PyTorch's current stream."""

import operator
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from . import _library
from ._arrays import is_on_gpu
from ._library import Context, Error

_FEW_ITEMS = 8

# By GPU and threads. A context holds buffers on its GPU and is slow to make, so chains share them.
_on_gpus: dict[tuple[int, int], deque[Context]] = {}


@lru_cache(4)
def _on_cpu(threads: int) -> deque[Context]:
    """Keeps one context, since a new thread can take milliseconds to get a core of its own."""
    return deque(maxlen=1)


# That ends their threads, of which Python would warn.
os.register_at_fork(before=_on_cpu.cache_clear)


def gpu_of(values: Iterable[Any]) -> Any:
    """The torch.device of the first that is a tensor on a GPU, or None."""
    for value in values:
        if is_on_gpu(value):
            return value.device
    return None


def thread_count(threads: int | None) -> int:
    """As a context takes it, where 0 stands for all cores."""
    if operator.index(threads or 0) < 0:
        raise Error(f"`threads` must be at least 1, or None for all cores, not {threads}")
    return min(operator.index(threads or 0), 1 << 16)


@contextmanager
def lend(
    gpu: Any = None, threads: int = 1, idle: deque[Context] | None = None
) -> Iterator[Context]:
    """A context for that torch.device, or if it is None for the CPU. That is one of `idle`, if the
    caller keeps its own."""
    if gpu is not None:
        idle = _on_gpus.setdefault((gpu.index, threads), deque())
    elif idle is None:
        idle = _on_cpu(threads)
    try:
        context = idle.pop()
    except IndexError:  # other threads have them all
        context = Context(threads)
    if gpu is not None:
        stream = sys.modules["torch"].cuda.current_stream(gpu).cuda_stream
        context.check(_library.context_set_stream(context, gpu.index, stream))
    # Any other exception may have cancelled the context.
    try:
        yield context
    except Error:
        idle.append(context)
        raise
    idle.append(context)


def interruptibly(context: Context, call: Callable[[], int], items: int) -> int:
    """Python handles signals only on its main thread, and only outside C. So that thread just waits
    for the call, and cancels it if a handler raises an exception. A few items end soon enough
    without that."""
    if items <= _FEW_ITEMS or threading.current_thread() is not threading.main_thread():
        return call()
    statuses: list[int] = []
    done = threading.Event()

    def work() -> None:
        try:
            statuses.append(call())
        finally:
            done.set()

    thread = threading.Thread(target=work, name="halfpix")
    try:
        thread.start()
        while not done.wait(0.1):  # a signal that goes to another thread does not end the wait
            pass
    except BaseException:
        _library.context_cancel(context)
        raise
    finally:
        if thread.is_alive():
            thread.join()
    return statuses[0]
