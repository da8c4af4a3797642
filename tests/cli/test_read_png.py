"""Reading PNG: every kind, and every way to be broken."""

import struct
import zlib

import numpy as np
from imagefiles import (
    GRAY,
    PALETTE,
    PNG_CHANNELS,
    PNG_DEPTHS,
    RGB,
    RGBA,
    attempt,
    chunk,
    noise,
    opened,
    picture,
    pixels,
    png,
    png_of,
    refused,
    result,
    same,
    samples,
    saved,
)
from PIL import Image


def test_every_colour_type_and_depth_reads_right_interlaced_or_not_from_a_file_or_a_pipe():
    colours = noise(256, 3)
    for kind, depths in PNG_DEPTHS.items():
        for depth in depths:
            stored = noise(11, 13, PNG_CHANNELS[kind], levels=1 << depth)
            wanted, before = stored * (255 // (2**depth - 1) or 1), b""
            if kind == PALETTE:
                wanted, before = (
                    colours[stored[..., 0]],
                    chunk(b"PLTE", colours[: 1 << depth].tobytes()),
                )
            for interlaced in (False, True):
                data = png(stored, kind, depth, interlaced, before)
                same(
                    samples(data, piped=interlaced == (depth < 8)),
                    wanted,
                    (kind, depth, interlaced),
                )


def test_interlacing_holds_where_some_passes_are_empty_and_over_many_bands():
    for height, width in [(1, 1), (1, 9), (9, 1), (2, 3), (5, 4), (300, 700)]:
        stored = noise(height, width, 3)
        same(samples(png(stored, interlaced=True)), stored)


def test_a_sample_is_its_level_over_255_or_65535_whatever_gama_says():
    for depth in (8, 16):
        levels = np.arange(1 << depth).reshape(-1, 256, 1)
        got = result(png(levels, GRAY, depth, before=chunk(b"gAMA", struct.pack(">I", 100000))))
        same(got[0], levels[..., 0].astype("f4") / np.float32(2**depth - 1))


def test_trns_becomes_alpha():
    for kind, depth in [(GRAY, 2), (GRAY, 8), (GRAY, 16), (RGB, 8), (RGB, 16)]:
        stored = noise(9, 9, PNG_CHANNELS[kind], levels=1 << depth)
        key, opaque = stored[4, 4], 65535 if depth == 16 else 255
        got = samples(png(stored, kind, depth, before=chunk(b"tRNS", key.astype(">u2").tobytes())))
        same(got[..., :-1], stored * (opaque // (2**depth - 1)))
        same(got[..., -1], (stored != key).any(axis=-1) * opaque)
    before = chunk(b"PLTE", noise(12).tobytes()) + chunk(b"tRNS", b"\0\x80")
    data = png(noise(9, 9, 1, levels=4), PALETTE, 2, before=before)
    same(samples(data), pixels(opened(data).convert("RGBA")))


def test_an_animation_gives_its_default_image_and_a_warning():
    first = picture(20, 10)
    data = saved(first, "PNG", save_all=True, append_images=[Image.fromarray(255 - first)])
    same(samples(data, warning="animated"), first)
    refused(data, "animated", "pad --pad 1 --strict")
    done = attempt(data, "pad --pad 1 --frames")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"cannot read the frames of its animation" in done.stderr


def test_chunks_that_the_pixels_do_not_need_do_no_harm():
    stored = noise(5, 6, 3)
    for before in [
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + b"x" * 9000000),
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + b"x" * 5000000),
        chunk(b"zTXt", b"Comment\0\0" + zlib.compress(bytes(50000000))),
        chunk(b"prIv", bytes(5000000)) + chunk(b"tEXt", b"a\0b") * 2000,
        chunk(b"pHYs", b"short")
        + chunk(b"gAMA", bytes(4))
        + chunk(b"eXIf", b"MM")
        + chunk(b"eXIf"),
        chunk(b"IDAT"),
    ]:
        same(samples(png(stored, before=before)), stored)
    same(samples(png(stored) + b"appended by some tool"), stored)
    damaged = chunk(b"tEXt", b"a\0b")[:-1] + b"?"
    same(samples(png(stored, before=damaged), warning="damaged chunk"), stored)


def test_a_file_cut_anywhere_is_refused():
    data = png(noise(5, 6, 3), after=chunk(b"tEXt", b"a\0b"))
    for length in [*range(1, len(data), 9), len(data) - 4, len(data) - 1]:
        refused(data[:length], "truncated", piped=length % 2)
    refused(data[:60] + bytes(5000), "truncated or corrupt")


def test_damage_that_would_change_the_picture_is_refused():
    rows = b"".join(b"\0" + row.tobytes() for row in noise(5, 6))
    stream = zlib.compress(rows, 0)
    good = chunk(b"IDAT", stream)
    for body in [
        good[:20] + b"?" + good[21:],  # the chunk's checksum fails
        chunk(b"IDAT", stream[:10] + b"?" + stream[11:]),  # only zlib's does
        chunk(b"IDAT", zlib.compress(rows[:-7])),
        chunk(b"IDAT", zlib.compress(b"\5" + rows[1:])),  # there is no filter 5
        chunk(b"tRNS", b"\0\1")[:-1] + b"?" + good,
        chunk(b"CgBI", bytes(4)) + good,
        b"",
    ]:
        refused(png_of(6, 5, GRAY, 8, body), "corrupt")
    for kind, depth in [(1, 8), (RGB, 4), (PALETTE, 8)]:
        refused(png_of(6, 5, kind, depth, good), "corrupt")
    refused(png_of(0, 5, GRAY, 8, good), "corrupt")
    refused(png_of(6, 5, GRAY, 8, good).replace(b"\r\n", b"\n"), "sent as text")


def test_a_wrong_checksum_that_comes_after_the_last_row_is_refused_and_surplus_data_is_not():
    stored = noise(5, 6, 1)
    rows = b"".join(b"\0" + row.tobytes() for row in stored)
    stream = zlib.compress(rows, 0)
    wrong = stream[:10] + b"?" + stream[11:]

    def in_chunks(stream, cuts, width=6, depth=8):
        parts = [stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        return png_of(width, 5, GRAY, depth, b"".join(chunk(b"IDAT", part) for part in parts))

    for cuts in [-4], [-4, -2], [-3, -2, -1]:
        same(samples(in_chunks(stream, cuts)), stored)
        refused(in_chunks(wrong, cuts), "corrupt")
        refused(in_chunks(wrong, cuts, width=48, depth=1), "corrupt")
    for surplus in (zlib.compress(rows * 2), stream + b"more"):
        same(samples(png_of(6, 5, GRAY, 8, chunk(b"IDAT", surplus))), stored)


def test_apples_cgbi_variant_is_named():
    data = png(noise(5, 6, 4), RGBA)
    refused(data[:8] + chunk(b"CgBI", b"\x50\0\x20\6") + data[8:], "Apple's CgBI")
