"""libhalfpix through ctypes, which releases the GIL for each call. It mirrors lib/api/halfpix.h."""

import ctypes
import os
import sys
import warnings
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint8, c_void_p
from typing import Any

CPU, CUDA = 1, 2
INT, UINT, FLOAT, BFLOAT, BOOL = 0, 1, 2, 4, 6
AS_LIST, AS_TEXT = 1, 2


class Error(Exception):
    """Any failure of a chain. The message gives the cause and the remedy."""

    index: int | None = None  # of the item at fault, in a batch


def of_item(index: int, error: Exception) -> Error:
    """The error, as that of an item of a batch."""
    named = Error(f"input {index}: {error}")
    named.index, named.__cause__ = index, error.__cause__
    return named


class Tensor(ctypes.Structure):
    """halfpix_tensor, which is also DLPack's DLTensor."""

    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )
    owner: object  # keeps the samples alive


class Input(ctypes.Structure):
    """halfpix_input."""

    _fields_ = (
        ("path", c_char_p),
        ("bytes", c_void_p),
        ("size", c_size_t),
        ("tensor", POINTER(Tensor)),
    )
    owner: object  # keeps `bytes` alive


class Binding(ctypes.Structure):
    """halfpix_binding."""

    _fields_ = (("name", c_char_p), ("input", Input))


class Geometry(ctypes.Structure):
    """halfpix_geometry."""

    _fields_ = (("matrix", ctypes.c_double * 3 * 3), ("grid", c_int64 * 2))


class Entry(ctypes.Structure):
    """halfpix_entry."""

    _fields_ = (("name", c_char_p), ("tensor", Tensor), ("form", c_int32))


_library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "_native", "libhalfpix.so.1"))


def _function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((f"halfpix_{name}", _library))


_version = _function("version", c_char_p)
_message = _function("message", c_char_p, c_void_p)
_warning = _function("warning", c_char_p, c_void_p, c_size_t)
_failed_input = _function("failed_input", ctypes.c_ssize_t, c_void_p)
_input_message = _function("input_message", c_char_p, c_void_p, c_size_t)
_context_new = _function("context_new", c_void_p, c_int)
context_cancel = _function("context_cancel", None, c_void_p)
context_set_stream = _function("context_set_stream", c_int, c_void_p, c_int, c_void_p)
chain_parse = _function("chain_parse", c_int, c_void_p, c_char_p, c_void_p)
chain_parse_words = _function("chain_parse_words", c_int, c_void_p, c_void_p, c_size_t, c_void_p)
chain_bind = _function("chain_bind", c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p)
size = _function("size", c_int, *[c_void_p] * 4)
describe_geometry = _function("describe_geometry", c_int, *[c_void_p] * 5)
run = _function("run", c_int, *[c_void_p] * 4)
run_into = _function("run_into", c_int, *[c_void_p] * 4)
encode = _function("encode", c_int, c_void_p, c_void_p, c_void_p, c_char_p, c_void_p)
each_describe, each_run, each_run_into = (
    _function(name, c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p)
    for name in ("each_describe", "each_run", "each_run_into")
)
process, process_describe = (
    _function(name, c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p, c_size_t, c_void_p)
    for name in ("process", "process_describe")
)


def version() -> str:
    return os.fsdecode(_version())


def c_string(text: str | bytes | os.PathLike[Any]) -> bytes:
    """A word or a path as the library takes it."""
    try:
        encoded = os.fsencode(text)
    except (TypeError, UnicodeError) as error:
        raise Error(f"{text!r} cannot be a word or a path: {error}") from None
    if b"\0" in encoded:
        raise Error(f"{text!r} cannot be a word or a path: it holds a null character")
    return encoded


class Handle(c_void_p):
    """A pointer that frees what it points at. So nothing is freed while a call, on whatever thread,
    still has it as an argument."""

    _free: Any

    def __del__(self) -> None:
        self._free(self)


class ChainHandle(Handle):
    _free = _function("chain_free", None, c_void_p)
    owner: object  # keeps alive what a bound chain refers to


class ResultHandle(Handle):
    _free = _function("tensor_free", None, c_void_p)


class EntriesHandle(Handle):
    _free = _function("entries_free", None, c_void_p)


class Context(Handle):
    """Serves one call at a time."""

    _free = _function("context_free", None, c_void_p)

    def __init__(self, threads: int) -> None:
        self.value = _context_new(threads)
        if not self.value:
            raise Error("out of memory")

    def check(self, status: int, in_batch: bool = False) -> None:
        """Raises the call's failure."""
        if status != 0:
            error = Error(os.fsdecode(_message(self)))
            if in_batch and (index := _failed_input(self)) >= 0:
                error.index = index
            raise error

    def report(self, status: int, in_batch: bool = False) -> None:
        """The same, and gives the call's warnings to the code that called this package."""
        self.check(status, in_batch)
        index = 0
        while text := _warning(self, index):
            warnings.warn(os.fsdecode(text), stacklevel=_depth_of_caller())
            index += 1

    def why_left_out(self, index: int) -> Error:
        error = Error(os.fsdecode(_input_message(self, index)))
        error.index = index
        return error


def _depth_of_caller() -> int:
    """The stacklevel, for whoever calls this, of the first frame outside the package."""
    depth, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        depth, frame = depth + 1, frame.f_back
    return depth
