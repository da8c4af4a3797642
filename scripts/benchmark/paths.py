"""Where the benchmark finds things, and its cache of generated files."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / "build" / "bench"
VIPS = Path(sys.base_prefix) / "bin" / "vips"


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The cache's file `name`, made by `write` if absent. The name must determine the content."""
    path = CACHE / name
    if not path.exists():
        # An interrupted run must not leave half a file for the next one to trust.
        partial = path.with_name(f"partial-{os.getpid()}-{name}")
        try:
            write(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return path
