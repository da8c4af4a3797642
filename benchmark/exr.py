"""Writes OpenEXR, which none of the peers does."""

import struct
import zlib

import numpy as np

from .arrays import Array

ZIP, ZIP_ROWS, HALF = 3, 16, 1


def _header(width: int, height: int) -> bytes:
    channel = struct.pack("<xi4xii", HALF, 1, 1)
    window, one = struct.pack("<4i", 0, 0, width - 1, height - 1), struct.pack("<f", 1)
    attributes = [
        ("channels", "chlist", b"B" + channel + b"G" + channel + b"R" + channel + b"\0"),
        ("compression", "compression", bytes([ZIP])),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", one),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", one),
    ]
    header = b"v/1\1\2\0\0\0"
    for name, kind, value in attributes:
        header += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    return header + b"\0"


def _chunk(rows: Array, y: int) -> bytes:
    plain = rows[..., ::-1].transpose(0, 2, 1).astype("<f2").tobytes()
    split = np.frombuffer(plain, np.uint8).reshape(-1, 2).T.ravel()
    differences = np.diff(split, prepend=np.uint8(128)) + np.uint8(128)
    data = min(plain, zlib.compress(differences.tobytes()), key=len)
    return struct.pack("<ii", y, len(data)) + data


def encode(rgb: Array) -> bytes:
    """A file of H, W, 3 floats, in half precision with ZIP compression."""
    header = _header(rgb.shape[1], rgb.shape[0])
    chunks = [_chunk(rgb[y : y + ZIP_ROWS], y) for y in range(0, len(rgb), ZIP_ROWS)]
    offsets = np.cumsum([len(header) + 8 * len(chunks), *map(len, chunks[:-1])])
    return header + offsets.astype("<u8").tobytes() + b"".join(chunks)
