"""Many files at once: how time and memory grow, what a second thread gives, and a data set."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from . import process
from .errors import BenchError
from .process import Argv
from .program import Program
from .results import HALFPIX, CommandRow, Ratio, Results
from .timing import take_turns, time_once

FEW, MANY = 10_000, 100_000
DISTINCT = 500
MOST_BYTES = 100e6
SMALL_STEP = ("resize", "--size", "32x32")


def snapshots(photo: Path, folder: Path, size: tuple[int, int], jitter: int) -> list[Path]:
    """JPEGs of different parts of the photograph, of about that size; every fourth is upright."""
    rng = np.random.default_rng(0)
    folder.mkdir()
    paths = [folder / f"{number:03}.jpg" for number in range(DISTINCT)]
    with Image.open(photo) as image:
        whole = image.resize((3 * size[0], 3 * size[0]))
    whole.info.clear()
    for number, path in enumerate(paths):
        sides = np.array(size) + rng.integers(-jitter, jitter + 1, 2)
        sides = sides if number % 4 else sides[::-1]
        corner = rng.integers(0, whole.width - sides)
        whole.crop((*corner, *(corner + sides))).save(path, quality=90)
    return paths


def _small_files(photo: Path, scratch: Path, count: int) -> Path:
    """A folder of so many JPEGs of 128x96, each a file of its own on disk."""
    originals, folder = scratch / "small", scratch / f"small-{count}"
    if not originals.exists():
        snapshots(photo, originals, (128, 96), 0)
    if not folder.exists():
        folder.mkdir()
        contents = [path.read_bytes() for path in sorted(originals.iterdir())]
        for number in range(count):
            (folder / f"{number:06}.jpg").write_bytes(contents[number % DISTINCT])
    return folder


def _clear(out: Path) -> None:
    """Leaves no output to replace, and no writing back to disk that would fall into a turn."""
    shutil.rmtree(out, ignore_errors=True)
    os.sync()


def measure_in_turns(
    case: str, commands: Mapping[str, Argv], out: Path, rounds: int, results: Results
) -> list[CommandRow]:
    def afresh(run: Callable[[Argv], float], argv: Argv) -> float:
        _clear(out)
        out.mkdir()
        return run(argv)

    def timed(argv: Argv) -> float:
        return time_once(partial(process.run, argv))

    peaks = {name: int(afresh(process.peak_bytes, argv)) for name, argv in commands.items()}
    ms = take_turns({name: partial(afresh, timed, argv) for name, argv in commands.items()}, rounds)
    _clear(out)
    rows = [CommandRow(case, name, ms[name], peaks[name], None) for name in commands]
    results.commands += rows
    return rows


def _growth(
    case: str, photo: Path, program: Program, rounds: int, results: Results, stack: bool = False
) -> None:
    out = program.scratch / "batch-out"
    output: Argv = ["--stack", "-o", out / "all.npy"] if stack else ["-o", out]
    commands: dict[str, Argv] = {}
    for count in FEW, MANY:
        folder = _small_files(photo, program.scratch, count)
        commands[f"{HALFPIX}, {count:,} files"] = [program.path, *SMALL_STEP, folder, *output]
    few, many = measure_in_turns(case, commands, out, rounds, results)
    results.ratios += [
        Ratio(case, f"time of {MANY:,} files against {FEW:,}", many.ms / few.ms, 11, True),
        Ratio(case, "peak memory against 100 MB", many.peak_bytes / MOST_BYTES, 1, True),
    ]


def _threads(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    out, folder = program.scratch / "batch-out", _small_files(photo, program.scratch, FEW)
    commands: dict[str, Argv] = {
        f"{HALFPIX} -j {threads}": [program.path, *SMALL_STEP, folder, "-o", out, "-j", threads]
        for threads in "12"
    }
    one, two = measure_in_turns(case, commands, out, rounds, results)
    results.ratios.append(Ratio(case, "speed of 2 threads against 1", one.ms / two.ms, 1.8))


def _dataset(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    folder, ours, theirs = (program.scratch / name for name in ("dataset", "ours", "theirs"))
    sources = snapshots(photo, folder, (500, 375), 40)
    chain = ("preset", "imagenet", "then", "convert-fp16")
    halfpix: Argv = [program.path, *chain, folder, "-o", f"{ours}/", "-j", "2"]
    peer: Argv = [sys.executable, "-s", "-m", f"{__package__}.dataset_peer", folder, theirs]

    peaks = process.peak_bytes(halfpix), process.peak_bytes(peer)
    for source in sources:
        a, b = (np.load(out / f"{source.stem}.npy") for out in (ours, theirs))
        if a.dtype != b.dtype or not np.array_equal(a, b):
            raise BenchError(f"halfpix and torchvision make different tensors of {source.name}")

    def our_turn() -> float:
        _clear(ours)
        return time_once(partial(process.run, halfpix))

    def their_turn() -> float:
        _clear(theirs)
        return float(process.run(peer).stdout)

    ms = take_turns({HALFPIX: our_turn, "torchvision": their_turn}, rounds)
    for name, peak in zip(ms, peaks, strict=True):
        results.commands.append(CommandRow(case, name, ms[name], peak, None))
    speed = ms["torchvision"] / ms[HALFPIX]
    results.ratios.append(Ratio(case, "speed against torchvision", speed, 4))


# Each takes its own name, the large photograph, the program, the rounds, and the results to add to.
BATCH_CASES: dict[str, Callable[[str, Path, Program, int, Results], None]] = {
    "dataset": _dataset,
    "batch-files": _growth,
    "batch-stack": partial(_growth, stack=True),
    "batch-threads": _threads,
}
