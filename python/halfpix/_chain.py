"""The Chain class."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from ctypes import byref, c_char_p
from typing import Any

from . import _library
from ._arrays import as_out, empty_torch, from_result, is_torch
from ._gpu import gpu_context, gpu_of
from ._library import ChainHandle, Context, Error, Input, ResultHandle, Tensor, c_string
from ._sources import as_input


def _interruptibly(context: Context, call: Callable[[], int]) -> int:
    """Python handles signals only on its main thread, and only outside C. So that thread just waits
    for the call, and cancels it if a handler raises an exception."""
    if threading.current_thread() is not threading.main_thread():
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


class Chain:
    """Steps with their options, written as for the halfpix program but without inputs and output.

    `steps` is that text, or a list of its words. Files that it names are read now, and again when
    the chain is unpickled. Any number of threads may use a chain at once.
    """

    def __init__(self, steps: str | Iterable[str | os.PathLike[str]]) -> None:
        context, self._handle = Context(1), ChainHandle()
        self._steps: str | list[str]
        if isinstance(steps, str):
            self._steps = steps
            status = _library.chain_parse(context, c_string(steps), byref(self._handle))
        elif isinstance(steps, Iterable):
            words = [c_string(word) for word in steps]
            self._steps = [os.fsdecode(word) for word in words]
            array = (c_char_p * len(words))(*words)
            status = _library.chain_parse_words(context, array, len(words), byref(self._handle))
        else:
            raise Error(f"a chain is a string or a list of words, not {type(steps).__name__}")
        context.report(status)
        self._uses_profiles = "--to-srgb" in str(self._steps)  # a false match only costs time
        self._idle = [context]  # a context keeps its plans, which serve later sources of that size

    def __call__(self, source: object, *, out: Any = None) -> Any:
        """Runs the chain on a path, a file's bytes, an array or a Pillow image, on this thread.

        A PyTorch tensor gives a PyTorch tensor on the same device, and anything else a NumPy array.
        With `out`, which must have the result's shape and type, the samples go there and it is
        returned. Work for a result on a GPU is queued on PyTorch's current stream.
        """
        result = ResultHandle()
        run = _library.run if out is None else _library.run_into
        place = result if out is None else as_out(out)
        given = as_input(source, self._uses_profiles)
        if (gpu := gpu_of((out, source))) is not None:
            with gpu_context(gpu, 1) as context:
                call = context, self._handle, byref(given)
                if out is None:
                    context.report(_library.describe(*call, byref(like := Tensor())))
                    place = as_out(out := empty_torch(like, gpu))
                context.report(_library.run_into(*call, byref(place)))
            return out
        try:
            context = self._idle.pop()
        except IndexError:  # other threads have them all
            context = Context(1)
        context.report(run(context, self._handle, byref(given), byref(place)))
        self._idle.append(context)
        return from_result(result, is_torch(source)) if out is None else out

    def batch(self, sources: Iterable[object], *, out: Any = None) -> Any:
        """Runs the chain on all cores, and gives the results as the items of one N,C,H,W array.

        That is a PyTorch tensor if any source is one, and on a GPU if any is. `out` is as for a
        single source.
        """
        if isinstance(sources, str | bytes | bytearray) or not isinstance(sources, Iterable):
            raise Error(f"a batch takes a list of sources, not {type(sources).__name__}")
        result = ResultHandle()
        place = result if out is None else as_out(out)
        inputs, tensors = [], []
        for index, source in enumerate(sources):
            try:
                inputs.append(as_input(source, self._uses_profiles))
            except Error as error:
                raise Error(f"input {index}: {error}") from error.__cause__
            if is_torch(source):
                tensors.append(source)

        gpu = gpu_of((out, *tensors))
        with nullcontext(Context(0)) if gpu is None else gpu_context(gpu, 0) as context:
            # This holds all that the library uses, in case a second Ctrl-C leaves it running.
            def call(function: Callable[..., int], tensor: Tensor | ResultHandle) -> int:
                array = (Input * len(inputs))(*inputs)
                return function(context, self._handle, array, len(inputs), byref(tensor))

            if gpu is not None and out is None:
                context.report(call(_library.batch_describe, like := Tensor()))
                place = as_out(out := empty_torch(like, gpu))
            run = _library.batch_run if out is None else _library.batch_run_into
            context.report(_interruptibly(context, lambda: call(run, place)))
        return from_result(result, bool(tensors)) if out is None else out

    def __reduce__(self) -> tuple[type["Chain"], tuple[str | list[str]]]:
        return type(self), (self._steps,)

    def __repr__(self) -> str:
        return f"halfpix.Chain({self._steps!r})"
