"""The Processor class."""

import ctypes
import importlib
import json
import operator
import os
import sys
from collections.abc import Iterable, Mapping
from ctypes import POINTER, byref, c_size_t
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np

from . import _library
from ._arrays import is_torch, numpy_dtype, on_cpu, view_of
from ._chain import Chain
from ._contexts import interruptibly, lend, thread_count
from ._library import AS_LIST, AS_TEXT, BFLOAT, EntriesHandle, Entry, Error, Input, of_item
from ._sources import as_input


class ShapeAndType(NamedTuple):
    """Stands in a description for a tensor that grows with the pixels."""

    shape: tuple[int, ...]
    dtype: Any


def _is_list(value: Any) -> bool:
    """An array is one if it is a batch, or a column of names or bytes as pandas and Ray have."""
    if hasattr(value, "ndim"):
        kind = getattr(getattr(value, "dtype", None), "kind", "")
        return bool(value.ndim == 4 or (value.ndim and kind in ("O", "U")))
    is_source = isinstance(value, str | bytes | bytearray | Mapping) or hasattr(value, "read")
    return isinstance(value, Iterable) and not is_source


def _as_picture(source: Any) -> Input:
    """Reads an array's layout, and lays a Pillow image on white, as transformers does."""
    pillow: Any = sys.modules.get("PIL.Image")
    if pillow and isinstance(source, pillow.Image):
        if "A" in source.getbands() or source.info.get("transparency") is not None:
            white = pillow.new("RGBA", source.size, "white")
            source = pillow.alpha_composite(white, source.convert("RGBA"))
        source = np.asarray(source if source.mode == "RGB" else source.convert("RGB"))
        source = source.transpose(2, 0, 1)
    elif isinstance(source, np.ndarray) or is_torch(source):
        source = on_cpu(source)
        if source.ndim == 3 and source.shape[0] not in (1, 3, 4):
            source = source.swapaxes(0, 2).swapaxes(1, 2)
    return as_input(source, with_profile=False)


def _flatten(sources: Any) -> tuple[list[Input], list[int] | None]:
    """The pictures, and the lengths of the inner lists if there are such."""
    sources, groups = list(sources) if _is_list(sources) else [sources], None
    if all(map(_is_list, sources)):
        inner = [list(group) for group in sources]
        sources, groups = [source for group in inner for source in group], list(map(len, inner))
    pictures = []
    for index, source in enumerate(sources):
        try:
            pictures.append(_as_picture(source))
        except (Error, OSError, SyntaxError, ValueError) as error:
            raise of_item(index, error) from error
    return pictures, groups


def _value(entries: EntriesHandle, entry: Entry, groups: list[int] | None, to_torch: bool) -> Any:
    tensor = entry.tensor
    if not tensor.data:
        return ShapeAndType(tuple(tensor.shape[: tensor.ndim]), numpy_dtype(tensor))
    if tensor.code == BFLOAT and not to_torch:
        raise Error('this model takes bf16, which NumPy lacks; pass return_tensors="pt"')
    array = view_of(tensor, entries, to_torch and entry.form not in (AS_LIST, AS_TEXT))
    if entry.form == AS_TEXT:
        return [array.tobytes().decode()]
    if entry.form == AS_LIST:
        rows = array.tolist()
        return [row[:n] for row, n in zip(rows, groups or (), strict=False)] or rows
    return array


class Processor:
    """A model's image processor, from its folder or config file, as `preset --from` reads it.

    `exact` is "pillow" for the PIL back end of transformers. Other keywords overrule the config.
    Any number of threads may use a processor at once.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, exact: str | None = None, **settings: object
    ) -> None:
        words: list[str | os.PathLike[str]] = ["preset", "--from", path]
        words += ["--exact", exact] if exact else []
        for key, value in settings.items():
            try:
                text = json.dumps(value, default=operator.methodcaller("tolist"))
            except (AttributeError, TypeError, ValueError):
                raise Error(f"{key}={value!r} is no value that a config can hold") from None
            words += ["--set", f"{key}={text}"]
        self._chain = Chain(words)

    def __call__(
        self, images: object, return_tensors: str = "np", *, threads: int | None = None
    ) -> dict[str, Any]:
        """The dict that transformers makes of one source, a list of them, or a list of lists.

        Its tensors are NumPy's for "np", and PyTorch's for "pt". `threads` is by default one for
        each core.
        """
        if return_tensors not in ("np", "pt"):
            raise Error(f'`return_tensors` is "np" or "pt", not {return_tensors!r}')
        if return_tensors == "pt":
            importlib.import_module("torch")
        return self._run(_library.process, images, threads, to_torch=return_tensors == "pt")

    def describe(self, images: object) -> dict[str, Any]:
        """The same from the headers alone. The pixels, and their masks and positions, have only a
        `shape` and a `dtype`. The small tensors, such as image_grid_thw, are whole."""
        return self._run(_library.process_describe, images, 1, to_torch=False)

    def _run(
        self, function: Any, images: object, threads: int | None, to_torch: bool
    ) -> dict[str, Any]:
        pictures, groups = _flatten(images)
        entries = EntriesHandle()
        with lend(None, thread_count(threads)) as context:
            # This holds all that the library uses, in case a second Ctrl-C leaves it running.
            def call() -> int:
                inputs = (Input * len(pictures))(*pictures), len(pictures)
                lengths = ((c_size_t * len(groups))(*groups), len(groups)) if groups else (None, 0)
                return int(
                    function(context, self._chain._handle, *inputs, *lengths, byref(entries))
                )

            context.report(interruptibly(context, call, len(pictures)), in_batch=True)
        array = ctypes.cast(entries.value or 0, POINTER(Entry))
        listed = takewhile(lambda entry: entry.name, (array[i] for i in count()))
        return {entry.name.decode(): _value(entries, entry, groups, to_torch) for entry in listed}

    def __repr__(self) -> str:
        return f"<halfpix.Processor of {self._chain!r}>"
