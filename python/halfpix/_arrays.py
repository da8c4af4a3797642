"""Between arrays of NumPy, PyTorch or DLPack and the library's tensors, without copying."""

import ctypes
import sys
from typing import Any

import numpy as np

from ._library import BFLOAT, BOOL, CPU, FLOAT, INT, UINT, Error, ResultHandle, Tensor

# The library's code and bits, by the name that a type has in both NumPy and PyTorch.
TYPES = {
    "bool": (BOOL, 8),
    "bfloat16": (BFLOAT, 16),
    **{f"float{bits}": (FLOAT, bits) for bits in (16, 32, 64)},
    **{f"int{bits}": (INT, bits) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (UINT, bits) for bits in (8, 16, 32, 64)},
}
_NAMES = {code_and_bits: name for name, code_and_bits in TYPES.items()}
_IN_HOST_MEMORY = (CPU, 3)  # the second is CUDA's pinned memory

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def is_torch(value: object) -> bool:
    """Whoever has a tensor has imported PyTorch already."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_on_gpu(value: Any) -> bool:
    return is_torch(value) and bool(value.is_cuda)


def on_cpu(value: Any) -> Any:
    return value.cpu() if is_on_gpu(value) else value


def check_untracked(tensor: Any) -> None:
    """PyTorch cannot see what the library does, so its record of the call would be wrong."""
    torch = sys.modules["torch"]
    if torch.jit.is_tracing():
        raise Error("torch.jit.trace cannot record halfpix; call it outside the traced code")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise Error(
            "the tensor requires a gradient, which halfpix does not compute; "
            "call it under torch.no_grad(), or give it tensor.detach()"
        )


def type_name(dtype: Any) -> str:
    """Of a type of NumPy or PyTorch."""
    name = dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")
    if name not in TYPES:
        raise Error(
            f"an array of {dtype} is not taken; give integers, bool or floats of 16 to 64 bits"
        )
    return name


def from_numpy(array: np.ndarray[Any, Any], written: bool) -> Tensor:
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise Error("a masked array would lose its mask; give it array.filled(value)")
    dtype, size = array.dtype, array.itemsize
    code, bits = TYPES[type_name(dtype)]
    if written and not array.flags.writeable:
        raise Error("`out` is read-only; give memory that can be written")
    if not dtype.isnative or any(stride % size for stride in array.strides):
        if written:
            raise Error("`out` is byte-swapped, or a field of records; give a plain array")
        return from_numpy(array.astype(dtype.newbyteorder("=")), written)
    axes = ctypes.c_int64 * array.ndim
    shape, strides = axes(*array.shape), axes(*(stride // size for stride in array.strides))
    tensor = Tensor(array.ctypes.data, CPU, 0, array.ndim, code, bits, 1, shape, strides)
    tensor.owner = array
    return tensor


def _from_dlpack(array: Any) -> Tensor:
    try:
        if is_on_gpu(array):
            # Unlike the method, this takes a tensor of any GPU, and leaves the streams alone.
            capsule = sys.modules["torch"].utils.dlpack.to_dlpack(array)
        else:
            on_host = array.__dlpack_device__()[0] in _IN_HOST_MEMORY
            capsule = array.__dlpack__() if on_host else None
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise Error(f"the {type(array).__name__} cannot share its memory: {error}") from error
    if capsule is None:
        raise Error(
            f"the {type(array).__name__} is not on the CPU; move it there, as .cpu() does, "
            "or for a CUDA GPU give a PyTorch tensor, as torch.from_dlpack() makes"
        )
    # The capsule is left unconsumed, so that freeing it releases the samples.
    tensor = Tensor.from_address(_capsule_pointer(capsule, b"dltensor"))
    tensor.owner = capsule
    return tensor


def as_tensor(array: Any, written: bool) -> Tensor | None:
    """Describes the array's own memory. None if it is no array."""
    if isinstance(array, np.ndarray):
        return from_numpy(array, written)
    if is_torch(array):
        if written and (array.requires_grad or array.is_neg()):
            raise Error("`out` requires gradients, or is a negated view; give a plain tensor")
        check_untracked(array)
        return _from_dlpack(array.detach().resolve_neg())
    # A buffer comes first because it says whether it may be written.
    try:
        shared = np.asarray(memoryview(array))
    except (BufferError, TypeError, ValueError):
        return _from_dlpack(array) if hasattr(array, "__dlpack__") else None
    return from_numpy(shared, written)


def as_out(out: object) -> Tensor:
    tensor = as_tensor(out, written=True)
    if tensor is None:
        raise Error(f"`out` must be an array or a tensor, not {type(out).__name__}")
    return tensor


class _Samples:
    """The base of a result's array, which frees the samples when its last view goes."""

    def __init__(self, owner: object, tensor: Tensor) -> None:
        self._owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data, False),
            "shape": tuple(tensor.shape[: tensor.ndim]),
            "typestr": "=i2" if tensor.code == BFLOAT else np.dtype(numpy_dtype(tensor)).str,
        }


def torch_dtype(like: Tensor) -> Any:
    torch = sys.modules["torch"]
    name = _NAMES[like.code, like.bits]
    if not hasattr(torch, name):
        raise Error(f"this PyTorch has no {name}; install a newer one, or choose another type")
    return getattr(torch, name)


def numpy_dtype(like: Tensor) -> np.dtype[Any] | str:
    """NumPy has no bf16, so for that this is its name."""
    return "bfloat16" if like.code == BFLOAT else np.dtype(_NAMES[like.code, like.bits])


def empty_torch(like: Tensor, device: Any) -> Any:
    """A new PyTorch tensor of that shape and type."""
    torch = sys.modules["torch"]
    return torch.empty(like.shape[: like.ndim], dtype=torch_dtype(like), device=device)


def view_of(tensor: Tensor, owner: object, to_torch: bool) -> Any:
    """An array of the library's own samples, which keeps their `owner` alive."""
    array = np.asarray(_Samples(owner, tensor))
    if not to_torch:
        return array
    torch = sys.modules["torch"]
    shared = torch.from_numpy(array)
    return shared.view(torch.bfloat16) if tensor.code == BFLOAT else shared


def from_result(result: ResultHandle, to_torch: bool) -> Any:
    tensor = ctypes.cast(result.value or 0, ctypes.POINTER(Tensor)).contents
    array = view_of(tensor, result, to_torch)
    if tensor.code == BFLOAT and not to_torch:
        raise Error(
            f"NumPy has no bf16; pass out=torch.empty({array.shape}, dtype=torch.bfloat16), "
            "or give a PyTorch tensor as the source"
        )
    return array
