"""Stands in for the part of PyTorch that halfpix and check_torch.py use, on tests/gpu/shim.

A tensor is a NumPy array, which for a GPU lies in the shim's device memory. Work on a stream runs
only when something waits for it, as .cpu() does.
"""

import ctypes
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import halfpix
import numpy as np
from halfpix._arrays import _capsule_pointer
from halfpix._library import BFLOAT, BOOL
from halfpix._library import Tensor as DLTensor

(_module,) = Path(halfpix.__file__).parent.glob("_native/*/halfpix-cuda.so")
_shim = ctypes.CDLL(str(_module))
_shim.cudaSetDevice(0)

uint8, int8, int16, int32, int64 = map(np.dtype, ("u1", "i1", "i2", "i4", "i8"))
float16, float32, float64, bool = map(np.dtype, ("f2", "f4", "f8", "?"))
bfloat16 = np.dtype("V2")
strided = "strided"


class _Counts(ctypes.Structure):
    _fields_ = tuple(
        (name, c_size_t)
        for name in ("launches", "copies", "copied_bytes", "allocations", "waits", "device_bytes")
    )


def shim_count():
    _shim.shim_count.restype = _Counts
    counts = _shim.shim_count()
    return {name: getattr(counts, name) for name, _ in counts._fields_}


class Device(NamedTuple):
    type: str
    index: int | None = None


@contextmanager
def _on(device):
    before = _shim.shim_current_device()
    _shim.cudaSetDevice(device.index)
    yield
    _shim.cudaSetDevice(max(before, 0))


class Stream:
    def __init__(self):
        handle = c_void_p()
        _shim.cudaStreamCreateWithFlags(byref(handle), 1)
        self.cuda_stream = handle.value

    def query(self):
        return _shim.cudaStreamQuery(c_void_p(self.cuda_stream)) == 0


_streams = [SimpleNamespace(cuda_stream=0)]


@contextmanager
def _use_stream(stream):
    _streams.append(stream)
    yield
    _streams.pop()


class Tensor:
    requires_grad, layout = False, strided

    def __init__(self, array, device):
        self._array, self.device, self.is_cuda = array, device, device.type == "cuda"
        self.is_cpu, self.shape, self.dtype = not self.is_cuda, array.shape, array.dtype
        self.ndim = array.ndim

    def is_neg(self):
        return False

    def detach(self):
        return self

    resolve_neg = detach

    def data_ptr(self):
        return self._array.ctypes.data

    def stride(self):
        return tuple(step // self._array.itemsize for step in self._array.strides)

    def is_contiguous(self):
        return self._array.flags.c_contiguous

    def is_floating_point(self):
        return self.dtype.kind == "f"

    def new_empty(self, shape):
        return empty(shape, self.dtype, self.device)

    def float(self):
        same = self.dtype == float32
        return self if same else from_numpy(self._array.astype(float32)).cuda(self.device.index)

    def contiguous(self):
        return self if self.is_contiguous() else self.cuda(self.device.index)

    def __getitem__(self, index):
        return Tensor(self._array[index], self.device)

    def permute(self, *axes):
        return Tensor(self._array.transpose(axes), self.device)

    def view(self, dtype):
        return Tensor(self._array.view(dtype), self.device)

    def numpy(self):
        assert not self.is_cuda
        return self._array

    def cuda(self, index=0):
        made = empty(self._array.shape, self._array.dtype, Device("cuda", index))
        made._array[...] = self._array
        return made

    def cpu(self):
        if self.is_cuda:
            with _on(self.device):
                _shim.cudaStreamSynchronize(c_void_p(_streams[-1].cuda_stream))
        return from_numpy(self._array.copy())

    def __dlpack_device__(self):
        return (2, self.device.index) if self.is_cuda else (1, 0)

    def __dlpack__(self):
        # NumPy exports neither of these two types.
        code = {"V": BFLOAT, "b": BOOL}.get(self._array.dtype.kind)
        capsule = (
            self._array.view(f"u{self._array.itemsize}") if code else self._array
        ).__dlpack__()
        tensor = DLTensor.from_address(_capsule_pointer(capsule, b"dltensor"))
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        tensor.code = code or tensor.code
        return capsule


def from_numpy(array):
    return Tensor(array, Device("cpu"))


def empty(shape, dtype, device):
    """Only on a GPU. The memory is never freed."""
    device = Device("cuda", 0) if device == "cuda" else device
    data, size = c_void_p(), int(np.prod(shape)) * np.dtype(dtype).itemsize
    with _on(device):
        assert _shim.cudaMalloc(byref(data), c_size_t(size)) == 0
    return Tensor(np.ndarray(shape, dtype, (ctypes.c_char * size).from_address(data.value)), device)


def _device_count():
    count = ctypes.c_int()
    _shim.cudaGetDeviceCount(byref(count))
    return count.value


cuda = SimpleNamespace(
    Stream=Stream,
    stream=_use_stream,
    current_stream=lambda device: _streams[-1],
    current_device=_shim.shim_current_device,
    device_count=_device_count,
    _sleep=lambda cycles: None,
)
jit = SimpleNamespace(is_tracing=lambda: False)
utils = SimpleNamespace(dlpack=SimpleNamespace(to_dlpack=Tensor.__dlpack__))
