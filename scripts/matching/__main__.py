"""Checks each row of docs/matching.md, and the presets on many JPEGs, against the libraries."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import PIL
import torch
import torchvision

from . import departures, presets, rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/check-matching", description=__doc__)
    parser.add_argument("--jpegs", type=int, default=500, help="how many to make (default 500)")
    parser.add_argument("photos", type=Path, nargs="*", help="more JPEGs for the presets")
    arguments = parser.parse_args()
    photos = [photo.resolve() for photo in arguments.photos]

    libraries = torch, torchvision, PIL, cv2, np, onnxruntime
    print(", ".join(f"{library.__name__} {library.__version__}" for library in libraries))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        verdicts = rows.check() + departures.check() + presets.check(arguments.jpegs, photos)
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


sys.exit(main())
