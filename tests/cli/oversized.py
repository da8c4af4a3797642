"""Files that go past a limit, or claim more than they hold."""

import struct
import tempfile
import zlib

import imagefiles as make
import numpy as np

PROFILE_LIMIT = 4 << 20


def png_claiming(width, height, interlaced=False):
    pixels = make.chunk(b"IDAT", zlib.compress(bytes(1000)))
    return make.png_of(width, height, make.RGBA, 16, pixels, interlaced)


def jpeg_claiming(side, coding):
    data = make.cjpeg(make.picture(16, 16), coding)
    size = data.index(struct.pack(">BHH", 8, 16, 16)) + 1
    return data[:size] + struct.pack(">HH", side, side) + data[size + 4 :]


def jpeg_with_scans(count):
    """Its first scan gives every bit of its coefficients, so that it may be repeated."""
    with tempfile.NamedTemporaryFile("w", buffering=1) as scans:
        print("0 1 2: 0 0 0 0; 0: 1 63 0 0; 1: 1 63 0 0; 2: 1 63 0 0;", file=scans)
        data = make.cjpeg(make.picture(16, 16), "-scans", scans.name)
    first = data.index(b"\xff\xda")
    second = data.index(b"\xff\xc4", first)
    return data[:first] + data[first:second] * (count - 3) + data[second:]


def npy_claiming(shape, fortran=False):
    return make.npy_of(str({"descr": "<f4", "fortran_order": fortran, "shape": shape}), bytes(99))


def with_profile(file_format, size):
    padding = size - len(make.display_profile())
    return make.saved(make.picture(8, 8), file_format, icc_profile=make.display_profile(0, padding))


def refusals():
    """A name, a file, and part of the message that refuses it."""
    yield "PNG pixels", png_claiming(40000, 40000), "--max-pixels"
    yield "PNG side", png_claiming(2**29, 1), "4194304"
    yield "PNG data", png_claiming(30000, 30000, interlaced=True), "too little data"
    yield "PNG row", png_claiming(1 << 22, 1), "too little data"
    yield "PNG zeros", png_claiming(9, 9)[:-12] + bytes(30 << 20), "truncated"
    yield "PNG profile", with_profile("PNG", PROFILE_LIMIT + 4), "limit of 4 MiB"
    bomb = make.iccp(struct.pack(">I", 1 << 26) + make.display_profile()[4:] + bytes(1 << 26))
    yield "PNG packed profile", make.png(np.zeros((1, 1, 3)), before=bomb), "limit of 4 MiB"
    yield "JPEG pixels", jpeg_claiming(65500, "-arithmetic"), "--max-pixels"
    yield "JPEG side", jpeg_claiming(65535, "-baseline"), "65500"
    yield "JPEG data", jpeg_claiming(30000, "-baseline"), "truncated"
    yield "JPEG progressive data", jpeg_claiming(30000, "-progressive"), "truncated"
    yield "JPEG scans", jpeg_with_scans(501), "limit of 500 scans"
    yield "JPEG profile", with_profile("JPEG", PROFILE_LIMIT + 4), "limit of 4 MiB"
    yield ".npy pixels", npy_claiming((40000, 40000)), "--max-pixels"
    yield ".npy side", npy_claiming((1, 2**29)), "4194304"
    yield ".npy data", npy_claiming((30000, 30000), fortran=True), "truncated"
    yield ".npy batch", npy_claiming((2**30, 8, 8, 8)), "truncated"
    yield ".npy samples", npy_claiming((10**30, 2**40, 8, 8)), "limit of 2^40 samples"
    yield ".npy header", b"\x93NUMPY\2\0\xff\xff\xff\x7f{'de", "limit of 65535 bytes"
