"""Drives halfpix's own timer, `--bench`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import process, tensors
from .arrays import Array, Shape
from .errors import BenchError
from .process import Argv
from .timing import Turn, runs_per_turn
from .work import (
    ByteResize,
    Convert,
    ExactResize,
    Homography,
    OpenCVResize,
    Pad,
    Resize,
    Rotate,
    Warp,
    Work,
    sides,
)

# The first run of a process faults its output in; the median of this many does not feel it.
MIN_RUNS = 5


def step(work: Work, size: Shape, dtype: str) -> Argv:
    """The step and options that do `work` on an input of sides `size`."""
    match work:
        case Resize():
            antialias = "--antialias" if work.antialias else "--no-antialias"
            return ["resize", "--size", sides(work.size), "--mode", work.mode, antialias]
        case ByteResize():
            return ["resize", "--size", sides(work.size), "--mode", work.mode]
        case ExactResize():
            exact = ["--exact", work.library]
            return ["resize", "--size", sides(work.size), "--mode", work.mode, *exact]
        case OpenCVResize():
            return ["resize", "--size", sides(work.size), "--exact", "opencv"]
        case Warp():
            return ["warp-grid", "--grid", tensors.grid_file(work, size), "--mode", work.mode]
        case Rotate():
            return ["warp-grid", "--rotate", str(work.degrees)]
        case Homography():
            return ["warp-grid", "--homography", ",".join(map(str, work.matrix))]
        case Pad():
            return ["pad", "--pad", str(work.amount), "--mode", work.mode]
        case Convert():
            return ["convert-fp16" if dtype == "fp32" else "convert-fp32"]


@dataclass(frozen=True)
class Program:
    path: Path
    scratch: Path

    def _bench(self, arguments: Argv, runs: int, threads: int = 1) -> tuple[float, str]:
        text = process.run([self.path, *arguments, "--bench", str(runs), "-j", str(threads)]).stdout
        try:
            report = json.loads(text)
            return float(report["median_ms"]), str(report["isa"])
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"{self.path} --bench printed {text!r}, not its report") from error

    def isa(self) -> str:
        return self._bench(["convert-fp16", tensors.noise_file((1, 8, 8), "fp32")], 1)[1]

    def python_folder(self) -> Path:
        """Where `make python` has laid out the package."""
        folder = self.path.with_name("python")
        if not folder.exists():
            raise BenchError(f"{folder} is missing; run make python")
        return folder

    def result(self, arguments: Argv) -> Array:
        """The result of a command line that lacks only its output."""
        output = self.scratch / "result.npy"
        process.run([self.path, *arguments, "-o", output])
        return np.asarray(np.load(output))

    def prepare(self, arguments: Argv, threads: int = 1) -> tuple[Array, Turn]:
        """The result of a command line that lacks only its output, and a turn that times it."""
        output = self.scratch / "result.npy"
        estimate, _ = self._bench([*arguments, "-o", output], 3)
        result = np.load(output)
        # Otherwise the kernel would write it back to disk while someone is being timed.
        output.unlink()
        runs = runs_per_turn(estimate, MIN_RUNS)
        return result, lambda: self._bench(arguments, runs, threads)[0]
