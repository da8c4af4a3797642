"""libhalfpix through ctypes, which releases the GIL for each call. It mirrors lib/api/halfpix.h."""

import ctypes
import os
import warnings
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint8, c_void_p
from typing import Any

CPU = 1
INT, UINT, FLOAT, BFLOAT, BOOL = 0, 1, 2, 4, 6


class Error(Exception):
    """Any failure of a chain. The message gives the cause and the remedy."""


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


_library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "_native", "libhalfpix.so.1"))


def _function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((f"halfpix_{name}", _library))


_version = _function("version", c_char_p)
_message = _function("message", c_char_p, c_void_p)
_warning = _function("warning", c_char_p, c_void_p, c_size_t)
_context_new = _function("context_new", c_void_p, c_int)
context_cancel = _function("context_cancel", None, c_void_p)
context_set_stream = _function("context_set_stream", c_int, c_void_p, c_int, c_void_p)
chain_parse = _function("chain_parse", c_int, c_void_p, c_char_p, c_void_p)
chain_parse_words = _function("chain_parse_words", c_int, c_void_p, c_void_p, c_size_t, c_void_p)
describe = _function("describe", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
run = _function("run", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
run_into = _function("run_into", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
batch_describe = _function(
    "batch_describe", c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p
)
batch_run = _function("batch_run", c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p)
batch_run_into = _function(
    "batch_run_into", c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p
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


class ResultHandle(Handle):
    _free = _function("tensor_free", None, c_void_p)


class Context(Handle):
    """Serves one call at a time. On the CPU, none with workers is kept for a fork to find."""

    _free = _function("context_free", None, c_void_p)

    def __init__(self, threads: int) -> None:
        self.value = _context_new(threads)
        if not self.value:
            raise Error("out of memory")

    def report(self, status: int) -> None:
        """Raises the call's failure, or gives its warnings to the caller of a Chain's method."""
        if status != 0:
            raise Error(os.fsdecode(_message(self)))
        index = 0
        while text := _warning(self, index):
            warnings.warn(os.fsdecode(text), stacklevel=3)
            index += 1
