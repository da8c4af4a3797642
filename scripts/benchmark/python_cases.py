"""The Python package against torchvision and transformers, and the time that importing it takes."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from . import process
from .batches import snapshots
from .errors import BenchError
from .paths import ROOT
from .program import Program
from .results import HALFPIX, Ratio, Results

IMPORT_TARGET_MS = 20
TIME_IMPORT = (
    "import numpy, time; t = time.perf_counter(); import halfpix; print(time.perf_counter() - t)"
)


def _python(program: Program, *arguments: str | Path) -> str:
    """Runs Python with the package that `make python` has laid out beside the program."""
    folder = program.path.with_name("python")
    if not folder.exists():
        raise BenchError(f"{folder} is missing; run make python")
    path = f"PYTHONPATH={folder}:{ROOT / 'scripts'}"
    return process.run(["env", path, sys.executable, "-s", *arguments]).stdout


def _contest(peer: str, target: float) -> Callable[[str, Path, Program, int, Results], None]:
    def measure(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
        folder = program.scratch / "python-photos"
        if not folder.exists():
            snapshots(photo, folder, (500, 375), 40)
        module = f"{__package__}.python_contests"
        ms = json.loads(_python(program, "-m", module, peer, folder, str(rounds)))
        what = f"speed against {peer} ({ms[HALFPIX]:.2f} and {ms[peer]:.2f} ms an image)"
        results.ratios.append(Ratio(case, what, ms[peer] / ms[HALFPIX], target))

    return measure


def _import(case: str, _photo: Path, program: Program, rounds: int, results: Results) -> None:
    _python(program, "-m", "compileall", "-q", program.path.with_name("python"))  # as pip does
    ms = 1000 * median(float(_python(program, "-c", TIME_IMPORT)) for _ in range(rounds))
    results.ratios.append(Ratio(case, "after NumPy", ms, IMPORT_TARGET_MS, True, " ms"))


# As BATCH_CASES.
PYTHON_CASES = {
    "python-loader": _contest("torchvision", 2.5),
    "python-processor": _contest("transformers", 3),
    "python-import": _import,
}
