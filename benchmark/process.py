"""Runs other programs."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from . import STARTING_ENVIRONMENT
from .errors import BenchError

Argv = Sequence[str | Path]


def run(argv: Argv) -> subprocess.CompletedProcess[str]:
    """Runs a program to its end, capturing its output. Raises BenchError if it fails."""
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            env=STARTING_ENVIRONMENT,
        )
    except OSError as error:
        raise BenchError(f"cannot run {argv[0]}: {error.strerror}") from error
    if done.returncode != 0:
        command = shlex.join(map(str, argv))
        raise BenchError(f"`{command}` ended with status {done.returncode}: {done.stderr.strip()}")
    return done


def peak_bytes(argv: Argv) -> int:
    """Runs a program and returns its peak resident memory."""
    # A direct child's ru_maxrss starts from this interpreter's, which is hundreds of megabytes.
    return 1024 * int(run(["time", "-f", "%M", *argv]).stderr.split()[-1])
