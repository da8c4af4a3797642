"""Has make build the package, for Hatchling to pack. pyproject.toml names this file."""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = os.environ.get("HALFPIX_BUILD", "build/pip")
        jobs = len(os.sched_getaffinity(0))
        make = ["make", "-s", f"-j{jobs}", f"BUILD={build}", "python"]
        subprocess.run(make, cwd=self.root, check=True)
        package = Path(self.root, build, "python", "halfpix")
        build_data["force_include"][str(package)] = "halfpix"
        # The package uses the library through ctypes, so it suits any version of Python.
        platform = sysconfig.get_platform().replace("-", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
