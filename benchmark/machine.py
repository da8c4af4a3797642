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
from .paths import SYSTEM_VIPS, VIPS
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


def describe(program: Program) -> dict[str, str]:
    peers = {
        "PyTorch": torch.__version__,
        "torchvision": version("torchvision"),
        "OpenCV": cv2.__version__,
        "zimg": zimg.version(),
        "Pillow": PIL.__version__,
        "fast_image_resize from cykooz-resizer": version("cykooz-resizer"),
        "simplejpeg": version("simplejpeg"),
        "DALI": version("nvidia-dali-cuda130"),
        "transformers": version("transformers"),
        "libvips": _version([VIPS, "--version"]),
        "the system's libvips": _version([SYSTEM_VIPS, "--version"]),
        "ImageMagick": _version(["convert", "-version"]),
        "FFmpeg": _version(["ffmpeg", "-version"]),
        "djpeg": _version(["djpeg", "-version"]),
    }
    return {
        "CPU": f"{_cpu()}, {len(os.sched_getaffinity(0))} cores",
        "halfpix": f"{_version([program.path, '--version'])}, with its {program.isa()} kernels",
        "File system of the outputs": process.run(
            ["stat", "-fc%T", program.scratch]
        ).stdout.strip(),
        "Peers": ", ".join(f"{name} {release}" for name, release in peers.items()),
    }
