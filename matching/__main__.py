"""Checks the rows, the presets and the models of docs/matching.md against the libraries."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import PIL
import timm
import torch
import torchvision
import transformers

from . import departures, explain, models, presets, rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/check-matching", description=__doc__)
    parser.add_argument("--jpegs", type=int, default=500, help="how many to make (default 500)")
    parser.add_argument("--sizes", type=int, default=200, help="for each model (default 200)")
    parser.add_argument("--models", nargs="*", metavar="CLASS", help="check only models, or these")
    parser.add_argument("--seed", type=int, default=0, help="of the models' images and configs")
    parser.add_argument("--record", action="store_true", help="only write testdata/models.jsonl")
    parser.add_argument("photos", type=Path, nargs="*", help="more JPEGs for the presets")
    arguments = parser.parse_args()
    photos = [photo.resolve() for photo in arguments.photos]

    libraries = torch, torchvision, PIL, cv2, np, onnxruntime, transformers, timm
    print(", ".join(f"{library.__name__} {library.__version__}" for library in libraries))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if arguments.record:
            models.record()
            return 0
        verdicts = models.check(arguments.sizes, arguments.models or [], arguments.seed)
        if arguments.models is None:
            verdicts += rows.check() + departures.check() + presets.check(arguments.jpegs, photos)
            verdicts += explain.check(100, photos)
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


sys.exit(main())
