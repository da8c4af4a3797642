"""These tests use the helpers and fixtures of tests/cli."""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS), str(TESTS / "cli")]

from cli.conftest import _empty_folder, _same_noise  # noqa: E402, F401
