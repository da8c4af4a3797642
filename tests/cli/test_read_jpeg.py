"""Reading JPEG: Pillow's very pixels from every kind, and refusals."""

from pathlib import Path

import numpy as np
from imagefiles import (
    SAMPLINGS,
    cjpeg,
    exif,
    opened,
    picture,
    pixels,
    refused,
    same,
    samples,
    saved,
    segment,
    with_segments,
)
from PIL import Image


def test_every_sampling_and_coding_gives_pillows_pixels_from_a_file_or_a_pipe():
    photo = picture(75, 53)
    for number, sampling in enumerate(SAMPLINGS):
        wanted = pixels(cjpeg(photo, "-sample", sampling))
        for coding in ["-restart 1", "-progressive", "-arithmetic", "-arithmetic -progressive"]:
            data = cjpeg(photo, "-sample", sampling, *coding.split())
            same(samples(data, piped=number % 2), wanted, (sampling, coding))


def test_gray_rgb_a_scan_per_channel_coarse_tables_and_tiny_sizes():
    Path("scans").write_text("0; 1; 2;")
    for options in ["-grayscale", "-grayscale -sample 2x2", "-rgb", "-scans scans", "-quality 1"]:
        for size in [(1, 1), (3, 2), (40, 33)]:
            data = cjpeg(picture(*size), *options.split())
            same(samples(data), pixels(data), (options, size))


def test_cmyk_and_ycck_become_rgb():
    cmyk = saved(picture(40, 30, 4), "JPEG", "CMYK")
    transform = cmyk.index(b"Adobe") + 11
    ycck = cmyk[:transform] + b"\2" + cmyk[transform + 1 :]
    assert (pixels(cmyk) != pixels(ycck)).any()
    for data in (cmyk, ycck):
        light = 255.0 - pixels(data)
        same(samples(data), np.rint(light[..., :3] * light[..., 3:] / 255))


def test_an_mpo_gives_its_first_picture_and_a_thumbnail_is_not_taken_for_the_picture():
    photo = picture(40, 30)
    for progressive in (False, True):
        other = Image.fromarray(255 - photo)
        data = saved(photo, "MPO", save_all=True, append_images=[other], progressive=progressive)
        assert opened(data).n_frames == 2
        same(samples(data), pixels(data))
        thumbnail = segment(0xE1, b"Exif\0\0" + exif(1) + cjpeg(picture(8, 8)))
        same(samples(with_segments(data, thumbnail)), pixels(data))


def test_stray_bytes_between_segments_and_unknown_segments_do_no_harm():
    for options in ([], ["-progressive"]):
        data = cjpeg(picture(40, 30), *options)
        for marker in (b"\xff\xdb", b"\xff\xda", b"\xff\xd9"):
            for stray in (b"\0\0\0" if marker == b"\xff\xd9" else b"\0\1\2", b"\xff\xff"):
                at = data.rindex(marker)
                same(samples(data[:at] + stray + data[at:]), pixels(data))
        late = segment(0xE1, b"Exif\0\0" + exif(6)) + segment(0xFE, b"\xff\xda" * 600)
        for changed in [
            data + b"appended by some tool",
            data[:-2] + late + data[-2:],
            with_segments(data, (segment(0xE1, b"") + segment(0xE2, b"x")) * 200000),
            with_segments(data, segment(0xE1, b"\xff\xd9" * 32766) * 5 + b"\xff\xe1\0\0"),
        ]:
            same(samples(changed), pixels(data))
            same(samples(changed, piped=True), pixels(data))


def test_a_file_cut_anywhere_is_refused():
    for coding in ("-baseline", "-progressive", "-arithmetic"):
        data = with_segments(cjpeg(picture(64, 64), coding), segment(0xE1, b"Exif\0\0" + exif(3)))
        for length in [2, 5, 20, *range(100, len(data), 150), len(data) - 3]:
            refused(data[:length], "truncated", piped=length % 2)
        refused(data[: len(data) // 2] + bytes(5000), "truncated")


def test_damage_that_would_change_the_picture_is_refused():
    data = cjpeg(picture(64, 64), "-restart", "1")
    refused(data[:-300] + b"\xff\xd9", "truncated or corrupt")
    refused(data.replace(b"\xff\xd1", b"\xff\xd5"), "corrupt")
    refused(data.replace(b"\xff\xdb", b"\xff\xfe"), "corrupt")
    refused(b"\xff\xd8\xff\xd9", "corrupt")


def test_kinds_that_libjpeg_cannot_read_are_named():
    data = cjpeg(picture(16, 16))
    frame = data.index(b"\xff\xc0")
    refused(data[: frame + 4] + b"\14" + data[frame + 5 :], "12-bit")
    refused(data.replace(b"\xff\xc0", b"\xff\xc5"), "this kind of JPEG")
    for lossless in (b"\xff\xc3", b"\xff\xcb"):
        refused(data.replace(b"\xff\xc0", lossless), "this kind of JPEG is not read (lossless)")
