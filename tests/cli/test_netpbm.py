"""PBM, PGM, PPM, PFM and .flo."""

import subprocess
from pathlib import Path

import numpy as np
from imagefiles import (
    GRAY,
    RGB,
    RGBA,
    cjpeg,
    flo,
    noise,
    npy,
    pixels,
    png,
    refused,
    result,
    run,
    same,
    samples,
)
from rasterfiles import pbm, pfm, pnm


def test_every_kind_of_pnm_gives_its_levels_from_a_file_or_a_pipe():
    for plain in (False, True):
        for maximum, channels in [
            (1, 1),
            (100, 3),
            (255, 1),
            (255, 3),
            (256, 1),
            (1023, 3),
            (65535, 3),
        ]:
            levels = noise(7, 11, channels, levels=maximum + 1)
            data = pnm(levels, maximum, plain)
            same(samples(data, piped=True), levels)
            same(result(data), levels.transpose(2, 0, 1) / np.float32(maximum))
        for gap in (b"", b" "):
            white = noise(5, 19, 1, levels=2)
            data = pbm(white, plain, gap)
            same(result(data, "convert-fp32 --layout hwc", piped=bool(gap)), pixels(data))
    levels = noise(4, 5, 1, levels=1024)
    same(samples(run(pnm(levels, 1023), "pad --pad 0")), np.rint(levels / 1023 * 65535))
    same(result(pnm(levels, 1023), "pad --pad 0 --keep-type --layout hwc"), levels)


def test_a_header_may_have_comments_and_any_white_space_and_samples_that_look_like_them():
    levels = noise(3, 4, 1)
    levels[0, :3, 0] = list(b"\n# ")
    for gap, end in [
        (b"\r\n", b"\r\n"),
        (b"\n", b"\r"),
        (b"\r", b"\r"),
        (b" \t\v\f", b" "),
        (b"#a 1\n#\r", b"#b\n"),
        (b"\n#" + b"long " * 9000 + b"\n0", b"\n"),
    ]:
        for plain in (False, True):
            same(samples(pnm(levels, 255, plain, gap, end), piped=plain), levels, (gap[:9], plain))
    same(samples(pnm(levels, 255, False, b"\r\n", b"\r\n"), piped=True), levels)


def test_pfm_is_read_in_either_byte_order_and_flo_as_two_channels():
    for channels, scale, end in [(1, b"-1.0", b"\n"), (3, b"1", b" "), (3, b"-3.9e-03", b"\r\n")]:
        values = noise(6, 5, channels) / np.float32(7) - 9
        values[0, :2, 0] = np.inf, np.nan
        for piped in (False, True):
            same(samples(pfm(values, scale, end), piped=piped), values)
    flow = noise(6, 5, 2) - np.float32(99.5)
    same(result(flo(flow), piped=True), flow.transpose(2, 0, 1))


def test_pictures_of_seeded_sizes_are_written_byte_for_byte_and_read_back_whole_or_cropped():
    random = np.random.default_rng(15)
    # Rows that have no gaps in memory, that are longer than a buffer, and that span several bands.
    sizes = [(1, 1), (300, 640), (3, 70001), (700, 301), *random.integers(1, 90, (2, 2))]
    for height, width in sizes:
        for name, channels, kind, make in [
            ("pnm", 3, "u1", pnm),
            ("flo", 2, "f4", flo),
            ("pnm", 1, "u2", lambda x: pnm(x, 65535)),
            ("pfm", 3, "f4", pfm),
        ]:
            values = random.integers(0, 65536, (height, width, channels)).astype(kind)
            data = make(values)
            if name == "pnm":
                data = data.replace(b"%d\n%d" % (width, height), b"%d %d" % (width, height), 1)
            assert run(data, "pad --pad 0", piped=True) == data, (name, height, width)
            x, y = random.integers(0, (width, height))
            same(samples(data, f"crop --size {width - x}x1 --at {x},{y}"), values[y : y + 1, x:])
            subprocess.run(f"halfpix pad --pad 0 -j 3 input -o out.{name}".split(), check=True)
            assert Path(f"out.{name}").read_bytes() == data, (name, height, width)
    white = noise(2, 600001, 1, levels=2)
    same(samples(pbm(white), piped=True), white)


def test_pillow_reads_a_pnm_and_channels_that_a_format_lacks_are_flattened_or_refused():
    for photo in (noise(5, 7, 1), noise(5, 7, 3)):
        same(
            pixels(run(png(photo, GRAY if photo.shape[2] == 1 else RGB), "pad --pad 0 -f pnm")),
            photo,
        )
    clear = png(np.zeros((2, 2, 4), "u1"), RGBA)
    assert pixels(run(clear, "pad --pad 0 -f pnm", warning="no alpha")).min() == 255
    refused(npy(noise(2, 5, 5).astype("f4")), "does not hold 2 channels", "pad --pad 0 -f pfm")
    refused(npy(noise(3, 5, 5).astype("f4")), "does not hold 3 channels", "pad --pad 0 -f flo")


def test_a_cut_file_is_refused_or_filled_with_zeros_and_skip_existing_makes_it_again():
    levels = noise(6, 5, 3) | 128
    for data, lost, rows in [
        (pnm(levels), 30, np.s_[4:]),
        (pnm(levels, plain=True), 120, np.s_[4:]),
        (pfm(levels), 120, np.s_[:2]),
        (flo(levels[..., :2]), 80, np.s_[4:]),
    ]:
        wanted = levels[..., : 2 if data[1:2] == b"I" else 3].copy()
        wanted[rows] = 0
        for piped in (False, True):
            for size in (2, 6, len(data) - lost):
                refused(data[:size], "truncated", piped=piped)
            got = samples(
                data[:-lost], "convert-fp32 --allow-truncated", piped=piped, warning="truncated"
            )
            same(got, wanted)
        Path("in").write_bytes(data)
        out = Path("out." + {b"F": "pfm", b"I": "flo"}.get(data[1:2], "ppm"))
        for there in (data, data[:-99], data[:5], data[:4] + bytes(99)):
            out.write_bytes(there)
            subprocess.run(
                ["halfpix", "pad", "--pad", "0", "-q", "--skip-existing", "in", "-o", out],
                check=True,
            )
            assert (out.read_bytes() == there) == (there == data), (out, there)


def test_a_wrong_header_or_sample_is_refused_and_what_follows_a_picture_draws_a_warning():
    for data, cause in [
        (b"P6 0 1 255 abc", "width"),
        (b"P5 1 -1 255 a", "height"),
        (b"P5 1x1 255 a", "width"),
        (b"P5 1 1 0 a", "maximum"),
        (b"P5 1 1 65536 ab", "maximum"),
        (b"Pf 1 1 -0.0 abcd", "scale"),
        (b"Pf 1 1 nan abcd", "scale"),
        (b"P5 1 1 96 a", "over its maximum of 96"),
        (b"P5 1 1 999 ab", "over its maximum"),
        (b"P2 1 1 9 10 ", "over its maximum"),
        (b"P2 2 1 9 1.5 2 ", "not a whole number"),
        (b"P1 2 1 12 ", "not 0 or 1"),
        (b"P6 30000 30000 255 abc", "truncated"),
        (b"P3 30000 30000 255 1 ", "truncated"),
        (b"PF 30000 30000 1 abc", "truncated"),
        (b"P4 40000 40000 a", "--max-pixels"),
        (b"P4 1 " + b"9" * 30 + b" a", "limit"),
        (b"P1 is a plan", "no PNG"),
        (b"P7\nWIDTH 1", "PAM"),
    ]:
        refused(data, cause, "crop --size 1x1", piped=len(data) % 2)
    levels = noise(4, 5, 3)
    for data in (pnm(levels), pnm(levels, plain=True), pfm(levels)):
        for piped in (False, True):
            same(samples(data + data, piped=piped, warning="another picture"), levels)
            same(samples(data + b"\n\0", piped=piped), levels)
        same(samples(data + b"7", warning="more data"), levels)
    for first in png(levels), cjpeg(levels):
        run(first + pnm(levels), "pad --pad 0", warning="--frames reads them all")
        run(first + b"P1 is a plan", "pad --pad 0")
    run(flo(levels[..., :2]) + b"7", "pad --pad 0", piped=True, warning="more data")


def test_a_crop_of_a_file_reads_only_its_own_rows():
    levels = noise(9, 5, 1, levels=100)
    levels[[0, 8]] = 200
    refused(pnm(levels, 99), "over its maximum")
    same(samples(pnm(levels, 99), "crop --size 5x7"), levels[1:8])
    same(result(pnm(levels, 99), "crop --size 5x7 --layout hwc"), levels[1:8] / np.float32(99))
