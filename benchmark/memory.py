"""What memory alone costs, and a heap that spares the peers page faults."""

import ctypes
from collections.abc import Callable

import numpy as np

from .arrays import Array, aligned

LIBC = ctypes.CDLL(None)
M_TRIM_THRESHOLD = -1
M_MMAP_MAX = -4


def keep_heap_warm() -> None:
    """Makes glibc keep freed blocks, so a peer that must allocate gets pages already mapped."""
    if hasattr(LIBC, "mallopt"):
        LIBC.mallopt(M_MMAP_MAX, 0)
        LIBC.mallopt(M_TRIM_THRESHOLD, -1)


def _touched(size: int) -> Array:
    # Unwritten pages all map to one page of zeros, which reads at the speed of the cache.
    block = aligned((size,), np.uint8)
    block.fill(1)
    return block


def floor(read: int, written: int) -> Callable[[], None]:
    """A call that reads and writes so many bytes once, through libc's vector loops."""
    source, target = _touched(read), _touched(written)
    # Reads and writes that overlap in time are faster than the one after the other.
    both = min(read, written)

    def call() -> None:
        ctypes.memmove(target.ctypes.data, source.ctypes.data, both)
        LIBC.memchr(ctypes.c_void_p(source.ctypes.data + both), 0, ctypes.c_size_t(read - both))
        ctypes.memset(target.ctypes.data + both, 1, written - both)

    return call


def plain_copy(read: int, written: int) -> Callable[[], None]:
    """A memcpy that moves as many bytes in all, reads and writes together."""
    size = (read + written) // 2
    source, target = _touched(size), _touched(size)
    return lambda: np.copyto(target, source)
