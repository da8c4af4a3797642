"""Where the JPEG reader does less than a full decode: under a crop, with --fast-decode, and on
each thread of several."""

from pathlib import Path

import numpy as np
import pytest
from commands import fails
from imagefiles import (
    SAMPLINGS,
    cjpeg,
    exif,
    picture,
    pixels,
    png,
    refused,
    result,
    same,
    samples,
    saved,
    segment,
    with_segments,
)


@pytest.mark.parametrize("coding", ["-baseline", "-progressive", "-arithmetic -restart 3B"])
def test_a_crop_has_the_pixels_of_a_full_decode(coding):
    """Windows at the corners, on and off the blocks' edges, for every sampling."""
    photo, random = picture(203, 230, grain=2), np.random.default_rng(len(coding))
    for sampling in SAMPLINGS:
        data = cjpeg(photo, "-sample", sampling, *coding.split())
        whole = samples(data)
        for x, y in [(0, 0), (202, 229), (96, 128), *random.integers(0, 200, (3, 2))]:
            w, h = np.minimum(random.integers(1, 65, 2), [203 - x, 230 - y])
            got = samples(data, f"crop --size {w}x{h} --at {x},{y}")
            same(got, whole[y : y + h, x : x + w], (sampling, x, y, w, h))


def test_a_crop_of_a_tall_file_of_an_unfinished_progressive_one_and_of_cmyk():
    photo = picture(900, 1000, grain=3)
    Path("scans").write_text("0 1 2: 0 0 0 0; 0: 1 2 0 1;")
    unfinished = cjpeg(photo, "-scans", "scans")
    for data in [cjpeg(photo), unfinished, saved(picture(900, 1000, 4), "JPEG", "CMYK")]:
        whole = samples(data)
        for y, h in [(0, 3), (333, 400), (950, 20), (990, 10)]:
            same(samples(data, f"crop --size 99x{h} --at 401,{y}"), whole[y : y + h, 401:500], y)


def test_a_cut_in_the_part_that_a_crop_skips_is_still_reported():
    for coding in ("-baseline", "-progressive", "-arithmetic"):
        data = cjpeg(picture(600, 1000), coding)
        for length in (len(data) // 2, len(data) - 30):
            for y in (0, 990):
                refused(data[:length], "truncated", f"crop --size 9x9 --at 0,{y}")
                if coding != "-arithmetic":  # which may end anywhere
                    refused(data[:length] + b"\xff\xd9", "truncated", f"crop --size 9x9 --at 0,{y}")


def test_threads_share_a_file_with_restart_markers_with_the_pixels_and_the_messages_of_one():
    photo = picture(1000, 900, grain=5)
    for options in ("-restart 1", "-restart 50B -sample 2x1", "-restart 2 -grayscale"):
        data = cjpeg(photo, *options.split())
        wanted, middle = pixels(data), data.index(b"\xff\xd3", len(data) // 2)
        same(samples(data, "convert-fp32 -j 3"), wanted, options)
        same(
            samples(data, "crop --size 301x500 --at 333,271 -j 3"),
            wanted[271:771, 333:634],
            options,
        )
        corner = "crop --size 9x9 --at 0,0 -j 3"
        stray = data[:middle] + b"x" + data[middle:]
        same(
            samples(stray, "convert-fp32 -j 3 --allow-truncated", warning="stray bytes"),
            wanted,
            options,
        )
        refused(stray, "stray bytes", corner)
        refused(data[: middle - 20] + data[middle:], "corrupt", corner)
        refused(data[:-20] + data[-2:], "truncated", corner)
        samples(data + data, corner, warning="another picture")
        samples(with_segments(data, segment(0xE2, b"MPF\0" + exif(1))) + data, corner)


def test_fast_decode_stays_within_45_db_at_every_factor_orientation_and_partial_block():
    # A shift by one pixel of the full picture would fail.
    plain = cjpeg(picture(409, 297, grain=12), "-quality", "95", "-sample", "1x1")
    for orientation in range(1, 9):
        data = with_segments(plain, segment(0xE1, b"Exif\0\0" + exif(orientation)))
        for size in ["--short 70", "--scale 0.11 --mode lanczos", "--size 17x15 --mode bilinear"]:
            exact, fast = (
                result(data, f"resize {size}"),
                result(data, f"resize {size} --fast-decode"),
            )
            assert fast.shape == exact.shape
            assert 0 < np.mean((fast - exact) ** 2) < 10**-4.5, (orientation, size)


def test_fast_decode_serves_every_sampling_and_a_crop_after_the_resize():
    photo = picture(803, 601, grain=90)
    for number, sampling in enumerate(SAMPLINGS):
        data = cjpeg(photo, "-quality", "95", "-sample", sampling)
        mode = ["--mode area", "--exact pillow", "--mode bicubic"][number % 3]
        for scale in ("1/4", "1/16"):
            resize = f"resize --scale {scale} {mode}"
            exact, fast = result(data, resize), result(data, resize + " --fast-decode")
            assert np.mean((fast - exact) ** 2) < 10**-4.5, (sampling, scale)
            assert scale == "1/4" or (fast != exact).any(), sampling
            cropped = result(data, resize + " --fast-decode then crop --size 9x7 --at 30,20")
            same(cropped, fast[:, 20:27, 30:39], (sampling, scale))


def test_fast_decode_changes_nothing_short_of_four_times_the_target_or_in_other_formats():
    photo = picture(200, 160)
    for data, size in [(cjpeg(photo), "51x9"), (cjpeg(photo), "9x41"), (png(photo), "9x9")]:
        same(
            result(data, f"resize --size {size} --fast-decode"),
            result(data, f"resize --size {size}"),
        )
    refused(cjpeg(photo)[:-50], "truncated", "resize --size 9x9 --fast-decode")


def test_fast_decode_is_a_usage_error_where_it_could_have_no_effect():
    for steps in [
        "pad --pad 1 then resize --size 9x",
        "resize --size 9x --mode nearest",
        "resize --size 9x --no-antialias",
        "resize --size 9x --linear",
        "preset yolo",
    ]:
        fails(2, "fast-decode has no effect", f"{steps} --fast-decode in.jpg -o out.png")
