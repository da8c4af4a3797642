"""Each test runs in an empty folder of its own, with the program under test (HALFPIX, by default
build/halfpix) on the PATH as `halfpix`. The results are also printed as TAP."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HALFPIX = Path(os.environ.get("HALFPIX", ROOT / "build/halfpix")).resolve()


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    for name in "bin", "work":
        (tmp_path / name).mkdir()
    (tmp_path / "bin/halfpix").symlink_to(HALFPIX)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("HALFPIX", str(HALFPIX))
    monkeypatch.chdir(tmp_path / "work")


def pytest_terminal_summary(terminalreporter):
    lines = {"passed": "ok {}", "skipped": "ok {} # skip", "failed": "not ok {}"}
    for outcome, line in lines.items():
        for report in terminalreporter.stats.get(outcome, []):
            terminalreporter.write_line(line.format(report.nodeid))
