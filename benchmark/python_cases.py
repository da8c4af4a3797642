"""The Python package against its peers, and the time that importing it takes."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from . import photos, process
from .paths import ROOT
from .program import Program
from .results import HALFPIX, PYTORCH, TORCHVISION_TENSORS, CommandRow, Ratio, Results

IMPORT_TARGET_MS = 20
SMALL_CALL_TARGET_US = 30
TIME_IMPORT = (
    "import numpy, time; t = time.perf_counter(); import halfpix; print(time.perf_counter() - t)"
)


def _python(program: Program, *arguments: str | Path) -> str:
    """Runs Python with the package that lies beside the program."""
    path = f"PYTHONPATH={program.python_folder()}:{ROOT}"
    return process.run(["env", path, sys.executable, "-s", *arguments]).stdout


def _contest(
    module: str, targets: dict[str, float]
) -> Callable[[str, Path, Program, int, Results], None]:
    """The module times halfpix and the peers on a folder of JPEGs, and prints JSON."""

    def measure(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
        folder = photos.snapshots(photo, (500, 375), 40)
        ms = json.loads(
            _python(program, "-m", f"{__package__}.{module}", case, folder, str(rounds), *targets)
        )
        results.commands += [CommandRow(case, name, time) for name, time in ms.items()]
        for peer, target in targets.items():
            results.ratios.append(
                Ratio(case, f"speed against {peer}", ms[peer] / ms[HALFPIX], target)
            )

    return measure


def _small_calls(case: str, _photo: Path, program: Program, rounds: int, results: Results) -> None:
    extra = float(_python(program, "-m", f"{__package__}.small_calls", str(rounds)))
    results.ratios.append(
        Ratio(case, f"beyond {PYTORCH}", extra, SMALL_CALL_TARGET_US, True, " µs")
    )


def _import(case: str, _photo: Path, program: Program, rounds: int, results: Results) -> None:
    _python(program, "-m", "compileall", "-q", program.python_folder())  # as pip does
    ms = 1000 * median(float(_python(program, "-c", TIME_IMPORT)) for _ in range(rounds))
    results.ratios.append(Ratio(case, "after NumPy", ms, IMPORT_TARGET_MS, True, " ms"))


# As BATCH_CASES.
PYTHON_CASES = {
    "python-loader": _contest("python_contests", {TORCHVISION_TENSORS: 2.5}),
    "python-collate": _contest("python_contests", {TORCHVISION_TENSORS: 2.5}),
    "python-processor": _contest("python_contests", {"transformers": 3}),
    "python-random-crop": _contest("augmenting", {TORCHVISION_TENSORS: 2, "albumentations": 1.5}),
    "model-qwen2-vl": _contest("model_contests", {"transformers": 4}),
    "model-smolvlm": _contest("model_contests", {"transformers": 4}),
    "model-siglip2": _contest("model_contests", {"transformers": 4}),
    "python-small-call": _small_calls,
    "python-import": _import,
}
