"""Makes TIFF files for the tests: through tifffile, through libtiff's tiffcp, or tag by tag."""

import io
import struct
import subprocess
from pathlib import Path

import numpy as np
import tifffile


def tiff(array, **options):
    """What tifffile writes for H, W, C samples, or for pages of them."""
    file = io.BytesIO()
    channels = array.shape[-1]
    options.setdefault("photometric", "rgb" if channels in (3, 4) else "minisblack")
    if channels == 1:
        array = array[..., 0]
    elif options.setdefault("planarconfig", "contig") == "separate":
        array = np.moveaxis(array, -1, -3)
    tifffile.imwrite(file, array, metadata=None, **options)
    return file.getvalue()


def tiffcp(data, options):
    Path("from.tif").write_bytes(data)
    subprocess.run(["tiffcp", *options.split(), "from.tif", "to.tif"], check=True)
    return Path("to.tif").read_bytes()


def by_tags(width, height, bits, data, tags=None, order="<"):
    """One strip of `data`, after a directory whose `tags` are single numbers."""
    given = {256: width, 257: height, 258: bits, 262: 1, 273: 512, 279: len(data)} | (tags or {})
    entries = [struct.pack(order + "HHII", tag, 4, 1, given[tag]) for tag in sorted(given)]
    head = (b"II" if order == "<" else b"MM") + struct.pack(order + "HIH", 42, 8, len(entries))
    return (head + b"".join(entries)).ljust(512, b"\0") + data


def packed(levels, bits):
    """H, W, C levels as rows of `bits` each, with the high bit first unless they are 16."""
    if bits == 16:
        return levels.astype("<u2").tobytes()
    wide = np.unpackbits(levels.astype(">u2")[..., None].view(np.uint8), axis=-1)
    return np.packbits(wide[..., 16 - bits :].reshape(len(levels), -1), axis=1).tobytes()


def pages(data):
    return tifffile.TiffFile(io.BytesIO(data)).pages


def peer(data):
    """Pages of H, W, C samples, as tifffile reads them."""
    return np.stack([np.atleast_3d(page.asarray()) for page in pages(data)])
