"""Describes what a run's figures depend on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import cv2
import PIL
import torch

from . import process
from .paths import VIPS
from .peers import zimg
from .process import Argv
from .program import Program


def _cpu() -> str:
    text = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", text, re.MULTILINE))
    name = str(fields.get("model name", platform.machine()))
    # A virtual machine's name often leaves out the generation.
    if "cpu family" in fields:
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    return name


def _version(argv: Argv) -> str:
    done = process.run(argv)
    found = re.search(r"\d+(\.\d+)+", done.stdout + done.stderr)
    return found.group() if found else "unknown"


def describe(program: Program) -> list[str]:
    peers = {
        "PyTorch": torch.__version__,
        "OpenCV": cv2.__version__,
        "zimg": zimg.version(),
        "Pillow": PIL.__version__,
        "fast_image_resize as cykooz-resizer": version("cykooz-resizer"),
        "libvips": _version([VIPS, "--version"]),
        "ImageMagick": _version(["convert", "-version"]),
        "djpeg": _version(["djpeg", "-version"]),
    }
    return [
        f"CPU: {_cpu()}, {len(os.sched_getaffinity(0))} cores",
        f"halfpix: {_version([program.path, '--version'])}, isa {program.isa()}",
        "Peers: " + ", ".join(f"{name} {version}" for name, version in peers.items()),
    ]
