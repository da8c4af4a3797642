"""Runs the commands of a table like testdata/pinned.txt, and prints it with the digests they give.

Usage: pinned.py TABLE PROGRAM [OPTION]...

An input named KIND-SHAPE.npy or .png is made here, from SHAKE-128 of its name: unlike NumPy's
generators, that can never change. Nor may anything else below that decides a sample.
"""

import hashlib
import json
import math
import re
import subprocess
import sys
from pathlib import Path

import imagefiles
import numpy as np

RARE = [np.nan, np.inf, -np.inf, -0.0, 1e-40, -3e-7, 65519, 65520, -3e38, 6e6, -2e9, 0.5]


def levels(name, shape, dtype):
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.frombuffer(hashlib.shake_128(name.encode()).digest(size), dtype).reshape(shape)


def noise(name, shape):
    """In [-1, 1)."""
    return levels(name, shape, "<i4") / 2**31


def with_rare_values(name, shape):
    values = noise(name, shape).ravel()
    values[5::211] = np.resize(RARE, values[5::211].shape)
    return values.reshape(shape)


def smooth_grid(name, shape):
    """A slanted view that stays inside the input, as [..., H, W, 2 or 3]."""
    sides = shape[-1 - shape[-1] : -1]
    steps = zip(np.indices(sides), sides, strict=True)
    along = np.stack([(2 * index + 1) / side - 1 for index, side in steps][::-1], axis=-1)
    return 0.6 * along + 0.1 * np.roll(along, 1, axis=-1) + 0.01 * noise(name, shape)


KINDS = {
    "f32": lambda *both: noise(*both).astype("<f4"),
    "f16": lambda *both: noise(*both).astype("<f2"),
    "f64": lambda *both: noise(*both).astype(">f8", order="F"),
    "unit": lambda *both: (noise(*both) * 0.6 + 0.5).astype("<f4"),
    "rare32": lambda *both: with_rare_values(*both).astype("<f4"),
    "rare16": lambda *both: with_rare_values(*both).astype("<f2"),
    "u8": lambda *both: levels(*both, "u1"),
    "u16": lambda *both: levels(*both, "<u2"),
    "i32": lambda *both: levels(*both, "<i4"),
    "smooth": lambda *both: smooth_grid(*both).astype("<f4"),
    "scattered": lambda *both: (noise(*both) * 3.5).astype("<f4"),
    "pixels": lambda *both: (noise(*both) * 40 + 25).astype("<f4"),
    "halves": lambda *both: (levels(*both, "u1") / 2 - 30).astype("<f4"),
    "palette": lambda *both: levels(*both, "u1"),
    **{f"turned{way}": lambda *both: levels(*both, "u1") for way in range(2, 9)},
}


def as_png(kind, samples):
    colour = [imagefiles.GRAY, imagefiles.GRAY_ALPHA, imagefiles.RGB, imagefiles.RGBA]
    colour, before = colour[len(samples) - 1], b""
    if kind == "palette":
        colour = imagefiles.PALETTE
        before = imagefiles.chunk(b"PLTE", levels(kind, (256, 3), "u1").tobytes())
    elif kind.startswith("turned"):
        before = imagefiles.chunk(b"eXIf", imagefiles.exif(int(kind[-1])))
    return imagefiles.png(samples.transpose(1, 2, 0), colour, 8 * samples.itemsize, before=before)


def make_inputs(table):
    for name, kind, sides, suffix in set(re.findall(r"((\w+)-([\dx]+)\.(npy|png|flo))", table)):
        with np.errstate(over="ignore"):
            samples = KINDS[kind](name, tuple(map(int, sides.split("x"))))
        encode = {"npy": imagefiles.npy, "flo": imagefiles.flo}.get(suffix)
        Path(name).write_bytes(encode(samples) if encode else as_png(kind, samples))


def reading_option(words):
    """What `halfpix info` needs in order to see all of that command's output."""
    return "--keep-type" if "--keep-type" in words else "--volume" if "tiff" in words else ""


def print_table(table, program, options):
    lines = table.splitlines()
    commands = {str(at): line.split()[1:] for at, line in enumerate(lines) if line[:1].isalnum()}
    for output, words in commands.items():
        lossless = [] if "-f" in words else ["-f", "npy"]
        subprocess.check_output([program, *words, *lossless, *options, "-q", "-o", output])
    for option in sorted(set(map(reading_option, commands.values()))):
        outputs = [output for output, words in commands.items() if reading_option(words) == option]
        info = subprocess.check_output([program, "info", "--json", *option.split(), *outputs])
        for found in map(json.loads, info.splitlines()):
            lines[int(found["file"])] = " ".join([found["digest"], *commands[found["file"]]])
    print(*lines, sep="\n")


def main():
    table = Path(sys.argv[1]).read_text()
    make_inputs(table)
    print_table(table, sys.argv[2], sys.argv[3:])


if __name__ == "__main__":
    main()
