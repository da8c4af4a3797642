"""The sizes of many files, from their headers alone."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from . import photos, process
from .batches import FEW
from .errors import BenchError
from .program import Program
from .results import HALFPIX, PILLOW, CommandRow, Ratio, Results
from .timing import take_turns, time_once


def _headers(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    """Both get one thread. Pillow's import is not counted, but halfpix's start is."""
    folder = photos.small_files(photo, FEW)
    command: process.Argv = [program.path, "info", "--header", "--json", "-j", "1", folder]

    def by_pillow() -> list[tuple[int, int]]:
        sizes = []
        for path in sorted(folder.iterdir()):
            with Image.open(path) as image:
                sizes.append(image.size)
        return sizes

    shapes = [json.loads(line)["shape"] for line in process.run(command).stdout.splitlines()]
    if [(width, height) for _, height, width in shapes] != by_pillow():
        raise BenchError("halfpix and Pillow find different sizes")
    turns = {
        HALFPIX: partial(time_once, partial(process.run, command)),
        PILLOW: partial(time_once, by_pillow),
    }
    ms = take_turns(turns, rounds)
    results.commands += [CommandRow(case, name, time) for name, time in ms.items()]
    results.ratios.append(Ratio(case, f"speed against {PILLOW}", ms[PILLOW] / ms[HALFPIX], 1))


HEADER_CASES: dict[str, Callable[[str, Path, Program, int, Results], None]] = {"headers": _headers}
