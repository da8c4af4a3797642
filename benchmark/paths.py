"""Where the benchmark finds things, and its cache of generated files."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / "build" / "bench"
VIPS = Path(sys.base_prefix) / "bin" / "vips"
# The distribution's libvips reads EXR, and the one among the other peers does not.
SYSTEM_VIPS = Path("/usr/bin/vips")


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The cache's file or folder `name`, made by `write` if absent. The name fixes the content."""
    path = CACHE / name
    if not path.exists():
        # An interrupted run must not leave half a file for the next one to trust.
        with tempfile.TemporaryDirectory(prefix="partial-", dir=CACHE) as folder:
            write(Path(folder, name))
            Path(folder, name).replace(path)
    return path
