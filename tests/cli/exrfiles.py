"""Makes OpenEXR files for the tests. The library's own tools recompress and decode them."""

import struct
import subprocess
from pathlib import Path

import numpy as np

TYPES = ["<u4", "<f2", "<f4"]


def attribute(name, kind, value):
    return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value


def exr(channels, left=0, top=0, more=b"", **replaced):
    """An uncompressed file of scan lines, from a dict of H,W arrays. It has `more` attributes, and
    those that every file has may be `replaced`."""
    names = sorted(channels)
    height, width = channels[names[0]].shape
    window = struct.pack("<4i", left, top, left + width - 1, top + height - 1)
    listed = b"".join(
        name.encode() + struct.pack("<x4i", TYPES.index(channels[name].dtype.str), 0, 1, 1)
        for name in names
    )
    head = b"v/1\1\2" + (b"\4" if more else b"\0") + b"\0\0"  # that allows long names
    for name, kind, value in (
        ("channels", "chlist", listed + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ):
        head += attribute(name, kind, replaced.get(name, value))
    head += more + b"\0"
    rows = [b"".join(channels[name][y].tobytes() for name in names) for y in range(height)]
    size = len(rows[0])
    table = len(head) + 8 * height + (8 + size) * np.arange(height, dtype="<i8")
    chunks = [struct.pack("<2i", top + y, size) + row for y, row in enumerate(rows)]
    return head + table.tobytes() + b"".join(chunks)


def tiled(data, compression, *options):
    """The same picture in tiles of 32x16, as the library writes it."""
    Path("from.exr").write_bytes(data)
    command = ["exrmaketiled", "-t", "32", "16", "-z", compression, *options, "from.exr", "to.exr"]
    subprocess.run(command, check=True)
    return Path("to.exr").read_bytes()


def table_of(data):
    """Where the table of offsets starts and ends, in a file of one part."""
    at = 8
    while data[at]:
        at = data.index(0, data.index(0, at) + 1) + 1
        at += 4 + struct.unpack_from("<i", data, at)[0]
    return at + 1, struct.unpack_from("<q", data, at + 1)[0]
