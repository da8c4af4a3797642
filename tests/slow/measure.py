"""The time and memory that a run of halfpix takes."""

import subprocess
from pathlib import Path


def measure(command, status=0, runs=5):
    """The least processor seconds and wall seconds of some runs, and their peak megabytes."""
    figures = []
    for _ in range(runs):
        timed = ["time", "-q", "-o", "figures", "-f", "%U %S %e %M", "halfpix", *command.split()]
        done = subprocess.run(timed, capture_output=True, check=False)
        assert done.returncode == status, done
        user, system, wall, kilobytes = map(float, Path("figures").read_text().split())
        figures.append((user + system, wall, kilobytes * 1024 / 1e6))
    processor, wall, megabytes = zip(*figures, strict=True)
    return min(processor), min(wall), max(megabytes)
