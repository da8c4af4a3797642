"""Each test runs in an empty folder of its own, with the program under test (HALFPIX, by default
build/halfpix) on the PATH as `halfpix`. The results are also printed as TAP."""

import os
import sys

import numpy as np
import pytest
import steps
from commands import HALFPIX, ROOT

sys.path.append(str(ROOT / "tests/faults"))


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    for name in "bin", "work":
        (tmp_path / name).mkdir()
    (tmp_path / "bin/halfpix").symlink_to(HALFPIX)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("HALFPIX", str(HALFPIX))
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture(autouse=True)
def _same_noise():
    """A test gets the same random numbers whichever tests ran before it."""
    steps.rng.bit_generator.state = np.random.default_rng(0).bit_generator.state


def pytest_terminal_summary(terminalreporter):
    not_ok = dict.fromkeys(["failed", "error"], "not ok {}")
    for outcome, line in ({"passed": "ok {}", "skipped": "ok {} # skip"} | not_ok).items():
        for report in terminalreporter.stats.get(outcome, []):
            terminalreporter.write_line(line.format(report.nodeid))
