"""Turns whatever a chain is called on into an input of the library."""

import ctypes
import io
import os
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import as_tensor
from ._library import Error, Input, c_string

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")
_ORIENTATION_TAG = 0x0112


def _colour_chunks(image: Any) -> Any:
    """A PNG's gAMA and cHRM, which Pillow reads but does not write by itself. An sRGB chunk
    overrules them."""
    found = {b"gAMA": [image.info.get("gamma")], b"cHRM": image.info.get("chromaticity", [None])}
    found = {name: numbers for name, numbers in found.items() if numbers[0] is not None}
    if not found or "srgb" in image.info:
        return None
    from PIL.PngImagePlugin import PngInfo

    chunks = PngInfo()
    for name, numbers in found.items():
        chunks.add(name, b"".join(round(number * 1e5).to_bytes(4, "big") for number in numbers))
    return chunks


def _as_file(image: Any, with_profile: bool) -> memoryview:
    """A Pillow image as an uncompressed file, which unlike an array can tell the library of alpha,
    a palette, an orientation and a profile. PPM has none of those, and is much quicker to write."""
    image.load()
    # Before 10.3, Pillow opens a 16-bit PNG in mode I.
    if image.mode not in _PNG_MODES and (image.mode, image.format) != ("I", "PNG"):
        raise Error(
            f"a Pillow image in mode {image.mode} is not taken; give its file, "
            'image.convert("RGB"), or for its values numpy.asarray(image)'
        )
    turned = "exif" in image.info and image.getexif().get(_ORIENTATION_TAG, 1) != 1
    exif = image.info["exif"] if turned else None
    profile = image.info.get("icc_profile") if with_profile else None
    chunks = _colour_chunks(image) if with_profile else None
    file = io.BytesIO()
    if image.mode in ("L", "RGB") and not (
        exif or profile or chunks or "transparency" in image.info
    ):
        image.save(file, "PPM")
    else:
        image.save(file, "PNG", compress_level=0, exif=exif, icc_profile=profile, pnginfo=chunks)
    return file.getbuffer()


def _place_of(file: Any) -> int | None:
    """Where a file object stands, or None if it cannot go back there."""
    try:
        return file.tell() if file.seekable() else None
    except AttributeError:  # which a member of a streamed tar archive raises too
        return None


def _read(file: Any) -> bytes:
    """The rest of a file object. It is left where it was if it can be, so that it serves again."""
    try:
        start = _place_of(file)
        contents = None if isinstance(file, io.TextIOBase) else file.read()
        if start is not None:
            file.seek(start)
    except (OSError, ValueError) as error:
        raise Error(f"the file object cannot be read: {error}") from error
    if not isinstance(contents, bytes | bytearray):
        raise Error('the file object gives no bytes; open it in the mode "rb"')
    if start and not contents:
        raise Error("the file object is at its end; rewind it with seek(0)")
    return bytes(contents)


def _from_row(row: Mapping[str, Any]) -> object:
    """A row of a Hugging Face data set names the file that its bytes came from, if it has any."""
    for key in "bytes", "path":
        if row.get(key) is not None:
            return row[key]
    raise Error('the row has neither "bytes" nor a "path"; give the column that holds the image')


def _file_contents(source: Any, with_profile: bool) -> memoryview | None:
    if isinstance(source, getattr(sys.modules.get("PIL.Image"), "Image", ())):
        try:
            return _as_file(source, with_profile)
        except (OSError, SyntaxError, ValueError) as error:
            raise Error(f"Pillow cannot give the image's pixels: {error}") from error
    if hasattr(source, "__dlpack__"):
        return None
    try:
        view = memoryview(source)
    except (BufferError, TypeError, ValueError):
        return memoryview(_read(source)) if hasattr(source, "read") else None
    return view if view.ndim == 1 and view.itemsize == 1 else None


def as_input(source: object, with_profile: bool) -> Input:
    """`with_profile` says whether the chain may use an image's colour space."""
    if isinstance(source, Mapping):
        source = _from_row(source)
    if isinstance(source, str | os.PathLike):
        return Input(path=c_string(source))
    if isinstance(source, bytes):  # the usual case, at a tenth of the cost
        found = Input(bytes=ctypes.cast(ctypes.c_char_p(source), ctypes.c_void_p), size=len(source))
        found.owner = source
        return found
    contents = _file_contents(source, with_profile)
    if contents is not None:
        array = np.ascontiguousarray(contents)
        found = Input(bytes=array.ctypes.data, size=array.size)
        found.owner = array
        return found
    tensor = as_tensor(source, written=False)
    if tensor is None:
        raise Error(
            "a source is a path, a file's bytes, a file object, an array or a Pillow image, "
            f"not {type(source).__name__}"
        )
    return Input(tensor=ctypes.pointer(tensor))
