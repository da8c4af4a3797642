"""Lends out contexts. One on a GPU works on PyTorch's current stream."""

import operator
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from . import _library
from ._arrays import is_on_gpu
from ._library import Context, Error

_FEW_ITEMS = 8

# For calls that leave no plan worth keeping.
shared: list[Context] = []

# By GPU and threads. A context holds buffers on its GPU and is slow to make, so chains share them.
_on_gpus: dict[tuple[int, int], list[Context]] = {}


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


def take(idle: list[Context], threads: int = 1) -> Context:
    try:
        return idle.pop()
    except IndexError:  # other threads have them all
        return Context(threads)


@contextmanager
def lend(gpu: Any, idle: list[Context], threads: int = 1) -> Iterator[Context]:
    """A context for that torch.device, or if it is None, one of the `idle` ones for the CPU."""
    if gpu is not None:
        idle = _on_gpus.setdefault((gpu.index, threads), [])
    context = take(idle, threads)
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
