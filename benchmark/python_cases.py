"""The Python package against torchvision and transformers, and the time that importing it takes."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from . import photos, process
from .paths import ROOT
from .program import Program
from .results import HALFPIX, TORCHVISION_TENSORS, CommandRow, Ratio, Results

IMPORT_TARGET_MS = 20
TIME_IMPORT = (
    "import numpy, time; t = time.perf_counter(); import halfpix; print(time.perf_counter() - t)"
)


def _python(program: Program, *arguments: str | Path) -> str:
    """Runs Python with the package that lies beside the program."""
    path = f"PYTHONPATH={program.python_folder()}:{ROOT}"
    return process.run(["env", path, sys.executable, "-s", *arguments]).stdout


def _contest(peer: str, target: float) -> Callable[[str, Path, Program, int, Results], None]:
    def measure(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
        folder = photos.snapshots(photo, (500, 375), 40)
        module = f"{__package__}.python_contests"
        ms = json.loads(_python(program, "-m", module, case, peer, folder, str(rounds)))
        results.commands += [CommandRow(case, name, time) for name, time in ms.items()]
        results.ratios.append(Ratio(case, f"speed against {peer}", ms[peer] / ms[HALFPIX], target))

    return measure


def _import(case: str, _photo: Path, program: Program, rounds: int, results: Results) -> None:
    _python(program, "-m", "compileall", "-q", program.python_folder())  # as pip does
    ms = 1000 * median(float(_python(program, "-c", TIME_IMPORT)) for _ in range(rounds))
    results.ratios.append(Ratio(case, "after NumPy", ms, IMPORT_TARGET_MS, True, " ms"))


# As BATCH_CASES.
PYTHON_CASES = {
    "python-loader": _contest(TORCHVISION_TENSORS, 2.5),
    "python-collate": _contest(TORCHVISION_TENSORS, 2.5),
    "python-processor": _contest("transformers", 3),
    "python-import": _import,
}
