"""Runs the chains of halfpix.functional. These know their shapes and types beforehand, so a call on
a small tensor can skip most of what a Chain does."""

import math
import sys
from ctypes import byref, c_int64, pointer
from typing import Any

import numpy as np

from . import _library
from ._arrays import TYPES, check_untracked, from_numpy, is_torch, type_name
from ._chain import Chain
from ._contexts import lend
from ._library import CPU, CUDA, Binding, ChainHandle, Context, Error, Input, Tensor

Shape = tuple[int, ...]

_WORTH_THREADS = 1 << 19  # samples, for which waking threads takes a small part of the time
_LONG_SIDES = 1 << 14  # whose plans have tables too large to keep for hundreds of shapes


def checked(array: Any) -> Any:
    """The array, or a copy of it, with plain samples at whole strides."""
    if isinstance(array, np.ndarray):
        plain = type(array) is np.ndarray and array.dtype.isnative and array.flags.c_contiguous
        return array if plain else np.asarray(from_numpy(array, written=False).owner)
    if not is_torch(array):
        raise Error(f"give a PyTorch tensor or a NumPy array, not {type(array).__name__}")
    check_untracked(array)
    if not (array.is_cpu or array.is_cuda) or array.layout is not sys.modules["torch"].strided:
        raise Error(
            f"give a dense tensor on the CPU or a CUDA GPU, not {array.layout} on {array.device}"
        )
    return array.resolve_neg() if array.is_neg() else array


def empty(like: Any, shape: Shape) -> Any:
    return np.empty(shape, like.dtype) if isinstance(like, np.ndarray) else like.new_empty(shape)


class Layout:
    """How the library is to see arrays of one shape and type: with axes of size 1 put in at
    `place`, to make `rank` of them."""

    def __init__(self, shape: Shape, dtype: Any, rank: int = 0, place: int = 0) -> None:
        self.shape, self._place = shape, place
        self._ones = (1,) * max(rank - len(shape), 0)
        self._axes = c_int64 * (len(shape) + len(self._ones))
        self._fields = self._axes._length_, *TYPES[type_name(dtype)], 1, self._widen(shape)

    def _widen(self, numbers: Shape) -> Any:
        return self._axes(*numbers[: self._place], *self._ones, *numbers[self._place :])

    def blank(self) -> Tensor:
        return Tensor(None, CPU, 0, *self._fields)

    def point(self, tensor: Tensor, array: Any) -> None:
        """Makes a blank tensor, or one from an earlier call on that device, describe the array."""
        if isinstance(array, np.ndarray):
            tensor.data = array.__array_interface__["data"][0]
            packed = array.flags.c_contiguous
            strides = () if packed else tuple(s // array.itemsize for s in array.strides)
        else:
            try:
                tensor.data = array.data_ptr()
            except RuntimeError as error:
                raise Error(f"the tensor cannot share its memory: {error}") from error
            if array.is_cuda:
                tensor.device_type, tensor.device_id = CUDA, array.device.index
            strides = () if array.is_contiguous() else array.stride()
        tensor.strides = self._widen(strides) if strides else None


class _Arguments:
    """Those of the library's calls. They take longer to make than a small call takes to run."""

    def __init__(self, source: Layout, result: Layout, grid: Layout | None) -> None:
        self.source, self.result = source.blank(), result.blank()
        self.input, self.place = byref(Input(tensor=pointer(self.source))), byref(self.result)
        if grid:
            self.grid = grid.blank()
            self.binding = byref(Binding(b"grid", Input(tensor=pointer(self.grid))))


class Operation:
    """Steps that take arrays of one layout to another, and may read @grid."""

    def __init__(
        self, steps: str, source: Layout, result: Layout, grid: Layout | None = None
    ) -> None:
        self._source, self._result, self._grid = source, result, grid
        self._samples = math.prod(result.shape)
        self._large = max(self._samples, math.prod(source.shape)) >= _WORTH_THREADS
        self._large |= sum(source.shape + result.shape) >= _LONG_SIDES
        self._idle: list[tuple[Context, _Arguments]] = []
        if self._samples:
            self._chain = Chain(f"{steps} --input-layout chw --max-pixels {1 << 40}")._handle

    def __call__(self, array: Any, grid: Any = None) -> Any:
        result = empty(array, self._result.shape)
        if not self._samples:
            return result
        on_torch = not isinstance(array, np.ndarray)
        if on_torch and array.is_cuda:
            with lend(array.device) as context:
                self._run(context, self._arguments(), array, grid, result)
        elif self._large:
            with lend(None, sys.modules["torch"].get_num_threads() if on_torch else 0) as context:
                self._run(context, self._arguments(), array, grid, result)
        else:
            try:
                context, arguments = self._idle.pop()
            except IndexError:  # other threads have them all
                context, arguments = Context(1), self._arguments()
            self._run(context, arguments, array, grid, result)
            self._idle.append((context, arguments))
        return result

    def _arguments(self) -> _Arguments:
        return _Arguments(self._source, self._result, self._grid)

    def _run(self, context: Context, given: _Arguments, array: Any, grid: Any, result: Any) -> None:
        """PyTorch has none of the library's warnings, so they are not passed on."""
        chain = self._chain
        if self._grid:
            self._grid.point(given.grid, grid)
            chain = ChainHandle()
            context.check(_library.chain_bind(context, self._chain, given.binding, 1, byref(chain)))
        self._source.point(given.source, array)
        self._result.point(given.result, result)
        context.check(_library.run_into(context, chain, given.input, given.place))
