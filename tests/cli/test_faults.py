"""Fails each allocation, read and write in turn. Under ASan, a leak fails these too."""

import itertools
import os
import zlib
from pathlib import Path

from commands import HALFPIX, finished, halfpix
from each_fault import fail_each
from imagefiles import (
    PALETTE,
    RGBA,
    chunk,
    cjpeg,
    display_profile,
    exif,
    flo,
    iccp,
    noise,
    npy,
    picture,
    png,
    saved,
)


def test_each_allocation_from_a_sideways_progressive_jpeg_with_a_profile_to_a_png():
    notes = {"exif": b"Exif\0\0" + exif(6), "icc_profile": display_profile()}
    data = saved(picture(90, 70), "JPEG", progressive=True, **notes)
    fail_each(
        "ALLOCATION", data, "resize --size 9x --fast-decode --compression small -j 1", "out.png"
    )


def test_each_allocation_from_an_interlaced_png_with_alpha_through_a_pipe_to_a_jpeg():
    data = png(picture(30, 20, 4), RGBA, interlaced=True, before=iccp(display_profile()))
    fail_each(
        "ALLOCATION", data, "warp-grid --rotate 9 then pad --pad 2 -j 1", "out.jpg", piped=True
    )


def test_each_allocation_with_a_palette_and_with_to_srgb():
    palette = chunk(b"PLTE", bytes(6)) + chunk(b"tRNS", b"\0")
    data = png(noise(9, 9, 1, levels=2), PALETTE, before=palette)
    fail_each("ALLOCATION", data, "resize --scale 2 --indexed", "out.png")
    data = png(picture(9, 9), before=iccp(display_profile()))
    fail_each("ALLOCATION", data, "pad --pad 1 --to-srgb", "out.npy")


def test_each_allocation_with_keep_metadata_and_from_a_cut_file():
    xmp = chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b"<x:xmpmeta/>"))
    data = png(picture(30, 20), interlaced=True, before=xmp + chunk(b"eXIf", exif(6)))[:-99]
    fail_each("ALLOCATION", data, "pad --pad 1 --keep-metadata --allow-truncated -j 1", "out.jpg")


def test_each_allocation_on_arrays_with_a_side_input_and_threads():
    Path("flow.flo").write_bytes(flo(noise(300, 300, 2) / 50))
    data = npy(noise(2, 300, 300).astype("f8", order="F"))
    fail_each("ALLOCATION", data, "warp-grid --flow flow.flo then convert-fp16 -j 3", "out.npy")


def test_each_allocation_while_info_names_a_profile():
    Path("in.png").write_bytes(png(picture(9, 9), before=iccp(display_profile())))
    right = halfpix("info in.png")
    for call in itertools.count(1):
        faulty = {
            "executable": f"{HALFPIX}-faulty",
            "env": os.environ | {"FAIL_ALLOCATION": str(call)},
        }
        done = finished("info in.png", **faulty)
        if done.returncode:
            assert done.returncode == 1 and "memory" in done.stderr
        else:
            assert done.stdout == right
        if not done.stderr:
            break
    assert call > 2


def test_each_write_of_every_format():
    data = saved(noise(330, 300, 3), "PNG", icc_profile=display_profile())
    for output in ("out.png", "out.jpg", "out.npy", "out.bin"):
        fail_each("WRITE", data, "pad --pad 1 --depth 8 -j 2", output)


def test_each_read_of_every_format_from_a_file_and_a_pipe():
    stored = noise(200, 150, 3)
    notes = {"exif": b"Exif\0\0" + exif(6), "progressive": True}
    for data in (saved(stored, "PNG", **notes), saved(stored, "JPEG", **notes), cjpeg(stored)):
        for piped in (False, True):
            fail_each("READ", data, "pad --pad 1", "out.npy", piped)
    fail_each("READ", npy(stored.T.copy()), "pad --pad 1", "out.npy")
