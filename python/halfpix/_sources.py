"""Turns whatever a chain is called on into an input of the library."""

import ctypes
import io
import os
import sys
from typing import Any

import numpy as np

from ._arrays import as_tensor
from ._library import Error, Input, c_string

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")
_ORIENTATION_TAG = 0x0112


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
    file = io.BytesIO()
    if image.mode in ("L", "RGB") and not (exif or profile or "transparency" in image.info):
        image.save(file, "PPM")
    else:
        image.save(file, "PNG", compress_level=0, exif=exif, icc_profile=profile)
    return file.getbuffer()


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
        return None
    return view if view.ndim == 1 and view.itemsize == 1 else None


def as_input(source: object, with_profile: bool) -> Input:
    """`with_profile` says whether the chain may use an image's ICC profile."""
    if isinstance(source, str | os.PathLike):
        return Input(path=c_string(source))
    contents = _file_contents(source, with_profile)
    if contents is not None:
        array = np.ascontiguousarray(contents)
        found = Input(bytes=array.ctypes.data, size=array.size)
        found.owner = array
        return found
    tensor = as_tensor(source, written=False)
    if tensor is None:
        raise Error(
            "a source is a path, a file's bytes, an array or a Pillow image, "
            f"not {type(source).__name__}"
        )
    return Input(tensor=ctypes.pointer(tensor))
