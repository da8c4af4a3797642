"""Many files at once: how time and memory grow, what a second thread gives, and a data set."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from . import photos, process
from .process import Argv
from .program import Program
from .results import HALFPIX, TORCHVISION_PILLOW, CommandRow, Ratio, Results
from .timing import take_turns, time_once

FEW, MANY = 10_000, 100_000
MOST_BYTES = 100e6
SMALL_STEP = ("resize", "--size", "32x32")


def empty(out: Path) -> None:
    """Leaves no output to replace, and no writing back to disk that would fall into a turn."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    os.sync()


def measure_in_turns(
    case: str, commands: Mapping[str, Argv], out: Path, rounds: int, results: Results
) -> list[CommandRow]:
    """For commands that write into `out`, and take too long to run again for their memory."""
    peaks: dict[str, int] = {}

    def turn(name: str) -> float:
        def run() -> None:
            peaks[name] = max(process.peak_bytes(commands[name]), peaks.get(name, 0))

        empty(out)
        return time_once(run)

    ms = take_turns({name: partial(turn, name) for name in commands}, rounds)
    empty(out)
    rows = [CommandRow(case, name, ms[name], peaks[name]) for name in commands]
    results.commands += rows
    return rows


def _growth(
    case: str, photo: Path, program: Program, rounds: int, results: Results, stack: bool = False
) -> None:
    out = program.scratch / "batch-out"
    output: Argv = ["--stack", "-o", out / "all.npy"] if stack else ["-o", out]
    commands: dict[str, Argv] = {}
    for count in FEW, MANY:
        folder = photos.small_files(photo, count)
        commands[f"{HALFPIX}, {count:,} files"] = [program.path, *SMALL_STEP, folder, *output]
    few, many = measure_in_turns(case, commands, out, rounds, results)
    assert many.peak_bytes
    results.ratios += [
        Ratio(case, f"time of {MANY:,} files against {FEW:,}", many.ms / few.ms, 11, True),
        Ratio(case, "peak memory against 100 MB", many.peak_bytes / MOST_BYTES, 1, True),
    ]


def _threads(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    out, folder = program.scratch / "batch-out", photos.small_files(photo, FEW)
    commands: dict[str, Argv] = {
        f"{HALFPIX} -j {threads}": [program.path, *SMALL_STEP, folder, "-o", out, "-j", threads]
        for threads in "12"
    }
    one, two = measure_in_turns(case, commands, out, rounds, results)
    results.ratios.append(Ratio(case, "speed of 2 threads against 1", one.ms / two.ms, 1.8))


def _dataset(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    folder, out = photos.snapshots(photo, (500, 375), 40), program.scratch / "dataset-out"
    contest = [sys.executable, "-s", "-m", f"{__package__}.dataset_contest"]
    ms = json.loads(process.run([*contest, program.path, folder, out, str(rounds)]).stdout)
    empty(out)
    results.commands += [CommandRow(case, name, time) for name, time in ms.items()]
    speed = ms[TORCHVISION_PILLOW] / ms[HALFPIX]
    results.ratios.append(Ratio(case, f"speed against {TORCHVISION_PILLOW}", speed, 4))


# Each takes its own name, the large photograph, the program, the rounds, and the results to add to.
BATCH_CASES: dict[str, Callable[[str, Path, Program, int, Results], None]] = {
    "dataset": _dataset,
    "batch-files": _growth,
    "batch-stack": partial(_growth, stack=True),
    "batch-threads": _threads,
}
