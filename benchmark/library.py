"""What a call of the C library costs apart from its kernels, through library_driver.c."""

import os
import shlex
import statistics
from collections.abc import Callable
from functools import cache
from pathlib import Path

from . import process
from .paths import ROOT
from .program import Program
from .results import Ratio, Results

PARSE_TARGET_US = 10
CALL_TARGET_US = 20
NORMALIZE = "normalize --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225"
RANDOM_CROP = f"crop --size 24x24 --at 5,3 then resize --size 16x16 then {NORMALIZE}"


@cache
def _driver(program: Program) -> Path:
    """It uses the library that lies beside the program."""
    source, driver = Path(__file__).with_name("library_driver.c"), program.scratch / "library"
    folder = program.path.parent
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-O2", f"-I{ROOT}/lib/api"]
    libraries = [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lhalfpix", "-lm"]
    process.run([*compiler, source, "-o", driver, *libraries])
    return driver


def _times(program: Program, chain: str, rounds: int) -> tuple[float, float]:
    """Microseconds to parse the chain, and to run it on 3x32x32 samples."""
    turns = [process.run([_driver(program), chain, "32"]).stdout.split() for _ in range(rounds)]
    parsing, running = (statistics.median(map(float, times)) for times in zip(*turns, strict=True))
    return parsing, running


def _parse(name: str, program: Program, rounds: int, results: Results) -> None:
    for what, chain in [("crop, resize, normalize", RANDOM_CROP), ("a preset", "preset imagenet")]:
        time, _ = _times(program, chain, rounds)
        results.ratios.append(Ratio(name, what, time, PARSE_TARGET_US, ceiling=True, unit=" µs"))


def _call(name: str, program: Program, rounds: int, results: Results) -> None:
    """The kernels' time is counted too, so the library's own share is less than this."""
    for what, chain in [("crop, resize, normalize", RANDOM_CROP), ("fp16", "convert-fp16")]:
        _, time = _times(program, chain, rounds)
        results.ratios.append(Ratio(name, what, time, CALL_TARGET_US, ceiling=True, unit=" µs"))


CASES: dict[str, Callable[[str, Program, int, Results], None]] = {
    "library-parse": _parse,
    "library-call": _call,
}
