"""Makes PNM, PFM and BMP files of every kind for the tests."""

import numpy as np


def pnm(samples, maximum=255, plain=False, gap=b"\n", end=b"\n"):
    """A PGM or PPM of H, W, C samples, with `gap` between the header's words."""
    height, width, channels = samples.shape
    magic = (2 if channels == 1 else 3) + (0 if plain else 3)
    header = gap.join([b"P%d" % magic, b"%d" % width, b"%d" % height, b"%d" % maximum]) + end
    if plain:
        return header + gap.join(b"%d" % level for level in samples.flat) + b"\n"
    return header + samples.astype(">u2" if maximum > 255 else "u1").tobytes()


def pbm(white, plain=False, gap=b""):
    """A PBM of H, W, 1 samples, in which 1 is white."""
    black = 1 - white[..., 0]
    header = b"P%d\n%d %d\n" % (1 if plain else 4, *black.shape[::-1])
    if plain:
        return header + gap.join(b"%d" % bit for bit in black.flat)
    return header + np.packbits(black, axis=1).tobytes()


def pfm(samples, scale=b"-1.0", end=b"\n"):
    height, width, channels = samples.shape
    lines = [b"Pf" if channels == 1 else b"PF", b"%d %d" % (width, height), scale, b""]
    return end.join(lines) + samples[::-1].astype("<f4" if scale[:1] == b"-" else ">f4").tobytes()
