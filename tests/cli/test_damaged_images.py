"""PNGs and JPEGs that are cut, damaged, unfinished or followed by more."""

import re
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
from imagefiles import (
    GRAY,
    PNG_CHANNELS,
    RGB,
    RGBA,
    attempt,
    chunk,
    cjpeg,
    exif,
    noise,
    picture,
    pixels,
    png,
    png_of,
    refused,
    same,
    samples,
    segment,
    with_segments,
)
from rasterfiles import bmp_of


def test_a_picture_that_follows_the_first_draws_a_warning_from_a_file_or_a_pipe():
    photo = picture(40, 30)
    files = [png(photo), cjpeg(photo), cjpeg(photo, "-progressive")]
    for first in files:
        for second in files:
            for piped in (False, True):
                same(samples(first + second, piped=piped, warning="another picture"), pixels(first))
        refused(first * 2, "another picture", "crop --size 2x2 --at 0,0 --strict")
    jpeg = files[1]
    for joined in (jpeg + bytes(7) + jpeg, jpeg[:-2] + jpeg):
        same(samples(joined, warning="another picture"), pixels(jpeg))
    # The second starts on either side of the end of a 64 KiB buffer.
    for gap in range(-1, 4):
        first = with_segments(jpeg, segment(0xFE, bytes(65536 - 4 - len(jpeg) + gap)))
        samples(first + jpeg, piped=True, warning="another picture")


def test_an_mpo_a_gain_map_a_depth_map_and_a_motion_photo_draw_none():
    jpeg = cjpeg(picture(40, 30))

    def xmp(namespace):
        return segment(
            0xE1, b'http://ns.adobe.com/xap/1.0/\0<r xmlns:a="http://ns.%s"/>' % namespace
        )

    for header, trailer in [
        (segment(0xE2, b"MPF\0" + exif(1)), jpeg),
        (segment(0xE2, b"urn:iso:std:iso:ts:21496:-1\0\0\0\0\0"), jpeg),
        (xmp(b"adobe.com/hdr-gain-map/1.0/"), jpeg),
        (xmp(b"google.com/photos/1.0/container/"), jpeg),
        (xmp(b"google.com/photos/dd/1.0/device"), jpeg),
        (b"", b"\0\0\0\x18ftypmp42" + noise(3000).tobytes() + jpeg),
    ]:
        same(samples(with_segments(jpeg, header) + trailer), pixels(jpeg), header)
    samples(with_segments(jpeg, xmp(b"adobe.com/tiff/1.0/")) + jpeg, warning="another picture")


def test_stray_bytes_after_a_scan_are_damage_and_padding_is_not():
    for options, ends in [
        ("-baseline", b"\xd9"),
        ("-progressive", b"\xc4\xd9"),
        ("-restart 1", b"\xd0-\xd9"),
    ]:
        data = cjpeg(picture(64, 64), *options.split())
        scan = data.index(b"\xff\xda")
        places = [
            found.start() for found in re.finditer(b"\xff[%s]" % ends, data) if found.start() > scan
        ]
        for at in (places[0], places[-1]):
            stray = data[:at] + b"stray bytes" * 2 + bytes(30) + data[at:]
            refused(stray, "stray bytes")
            got = samples(stray, "convert-fp32 --allow-truncated", warning="stray bytes")
            same(got, pixels(data), options)
        for padding in (bytes(1), bytes(5), bytes(70000), b"\xff" * 30, bytes(30) + b"\xff" * 3):
            padded = data
            for at in places[::-2]:
                padded = padded[:at] + padding + padded[at:]
            same(samples(padded, piped=True), pixels(data), (options, len(padding)))


def test_the_flipped_bits_of_a_scan_that_djpeg_warns_of_are_refused():
    random, warned = np.random.default_rng(1), 0
    for options in ("-baseline", "-optimize", "-progressive", "-restart 1"):
        data = cjpeg(picture(96, 64, grain=3), *options.split())
        for bit in random.integers(8 * data.index(b"\xff\xda") + 112, 8 * len(data) - 16, 40):
            flipped = bytearray(data)
            flipped[bit // 8] ^= 1 << bit % 8
            if subprocess.run("djpeg", input=flipped, capture_output=True).returncode:
                warned += 1
                assert attempt(flipped, "pad --pad 0").returncode == 1, (options, bit)
    assert warned > 30, warned


def test_strict_finds_an_invalid_huffman_code_far_from_the_end_and_changes_no_pixel():
    for options in ("-progressive", "-restart 1", "-baseline"):
        data = cjpeg(picture(700, 500, grain=2), *options.split())
        for piped in (False, True):
            same(samples(data, "convert-fp32 --strict", piped=piped), pixels(data), options)
    for at in range(5000, 9000, 500):
        refused(
            data[:at] + b"\xff\0" * 5 + data[at + 10 :], "bad Huffman code", "pad --pad 0 --strict"
        )


def test_a_jpeg_with_all_its_pixels_needs_no_end_marker_whatever_follows():
    Path("scans").write_text("0; 1; 2;")
    video = b"\0\0\0\x18ftypmp42" + noise(70000).tobytes()
    for options in (
        "-baseline",
        "-progressive",
        "-restart 1",
        "-progressive -restart 3B",
        "-scans scans",
    ):
        data = cjpeg(picture(75, 53), *options.split())
        trailers = [
            b"",
            b"\xff",
            bytes(500),
            b"some text" * 9,
            video,
            video[:30] + b"\xff\xda" + video,
        ]
        for number, trailer in enumerate(trailers):
            same(samples(data[:-2] + trailer, piped=number % 2), pixels(data), (options, number))
        same(samples(data[:-2], "crop --size 9x9 --at 0,0"), pixels(data)[:9, :9], options)


def test_without_an_end_marker_a_jpeg_that_may_lack_pixels_is_refused():
    photo = picture(75, 53)
    Path("scans").write_text("0; 1; 2;")
    refused(cjpeg(photo, "-arithmetic")[:-2], "--allow-truncated")
    for options in ("-progressive", "-scans scans"):
        data = cjpeg(photo, *options.split())
        last = data.rindex(b"\xff\xda")
        for length in (data.rindex(b"\xff\xc4"), last - 3, last, last + 1, last + 3, last + 6):
            refused(data[:length], "--allow-truncated")
    data = cjpeg(photo)
    for filling in (bytes(5000), noise(5000).tobytes(), data):
        refused(data[:900] + filling, "--allow-truncated")


def test_allow_truncated_keeps_the_rows_that_a_jpeg_has_and_makes_the_rest_gray():
    command = "convert-fp32 --allow-truncated"
    for options in ([], ["-restart", "1"]):
        data = cjpeg(picture(64, 160, grain=3), *options)
        same(samples(data, command), pixels(data))
        half = data[: len(data) * 6 // 10]
        for piped, cut in enumerate([half, half + b"\xff\xd9"]):
            got = samples(cut, command, piped=piped, warning="truncated")
            same(got[:60], pixels(data)[:60], options)
            assert (got[120:] == 128).all(), options
            refused(cut, "--allow-truncated")
        same(
            samples(half, "crop --size 9x9 --at 0,0 --allow-truncated", warning="truncated"),
            got[:9, :9],
        )
        refused(half, "truncated", command + " --strict")
        refused(data[:300], "truncated", command)


def test_allow_truncated_gives_a_progressive_jpegs_scans_so_far_wherever_it_is_cut():
    data = cjpeg(picture(64, 64), "-progressive")
    last = data.rindex(b"\xff\xc4")

    def distance(length):
        got = samples(data[:length], "convert-fp32 --allow-truncated", warning="truncated")
        return got, abs(got - pixels(data)).mean()

    for length in (last, last + 1, last + 3, last + 9):
        same(distance(length)[0], pixels(data[:last] + b"\xff\xd9"), length)
    errors = [distance(length)[1] for length in range(data.index(b"\xff\xda") + 14, last, 61)]
    assert errors[0] > errors[len(errors) // 2] > errors[-1], errors


def test_allow_truncated_keeps_the_rows_that_a_png_has_and_makes_the_rest_zero():
    command = "convert-fp32 --allow-truncated"
    for kind, depth in [(RGB, 8), (RGBA, 16)]:
        stored = noise(300, 200, PNG_CHANNELS[kind], levels=1 << depth)
        data = png(stored, kind, depth)
        same(samples(data, command), stored)
        for length in (2000, len(data) // 2, len(data) - 12, len(data) - 1):
            inflated = zlib.decompressobj().decompress(data[41:length])
            wanted = stored.copy()
            wanted[len(inflated) // (stored[0].nbytes + 1) :] = 0
            for piped, filling in enumerate(
                [b"", bytes(len(data))][: 1 + (length < len(data) - 1)]
            ):
                cut = data[:length] + filling
                same(samples(cut, command, piped=piped, warning="truncated"), wanted, length)
                refused(cut, "--allow-truncated")
    refused(data[:36], "truncated", command)
    assert not samples(data[:41] + b"damaged" + data[48:2000], command, warning="corrupt").any()


def test_allow_truncated_spreads_the_passes_that_an_interlaced_png_has():
    stored = noise(64, 64, 3)
    data = png(stored, interlaced=True)
    # Five of the seven passes are a quarter of the data, and hold every other row and column.
    got = samples(
        data[: len(data) // 4 + 110], "convert-fp32 --allow-truncated", warning="truncated"
    )
    same(got[8:], stored[8::2, ::2].repeat(2, 0).repeat(2, 1))


def test_allow_truncated_reads_a_damaged_jpeg_as_djpeg_does_on_any_threads():
    data = cjpeg(picture(1000, 900, grain=5), "-restart", "1")
    middle = data.index(b"\xff\xd3", len(data) // 2)
    for damaged in (
        data[: middle - 20] + data[middle:],
        data[:middle] + b"\xff\xd5" + data[middle + 2 :],
    ):
        refused(damaged, "--allow-truncated")
        wanted = pixels(subprocess.run("djpeg", input=damaged, capture_output=True).stdout)
        for threads in (1, 3):
            command = f"convert-fp32 --allow-truncated -j {threads}"
            same(samples(damaged, command, warning="damaged"), wanted, threads)


def test_allow_truncated_reads_a_damaged_png_as_far_as_it_decodes():
    stored, command = noise(40, 30, 1), "convert-fp32 --allow-truncated"
    rows = b"".join(b"\0" + row.tobytes() for row in stored)
    stream = bytearray(zlib.compress(rows, 0))
    stream[7 + 31 * 9 + 1] ^= 1
    changed = stored.copy()
    changed[9, 0] ^= 1
    stopped = stored * (np.arange(40) < 20).reshape(-1, 1, 1)
    for body, wanted in [
        (chunk(b"IDAT", bytes(stream)), changed),
        (chunk(b"IDAT", bytes(stream))[:-4] + bytes(4), changed),
        (chunk(b"IDAT", zlib.compress(rows[: 31 * 20] + b"\5" + rows[31 * 20 + 1 :])), stopped),
        (chunk(b"IDAT", zlib.compress(rows[: 31 * 20])), stopped),
    ]:
        data = png_of(30, 40, GRAY, 8, body)
        refused(data, "--allow-truncated")
        # libpng may find the wrong checksum before it has given the last row.
        same(samples(data, command, warning="damaged")[:-1], wanted[:-1])


def test_a_tiny_file_cannot_claim_a_huge_picture_unless_the_limit_is_raised():
    side = 17000

    def enlarged(jpeg, frame):
        at = jpeg.index(frame) + 5
        return jpeg[:at] + struct.pack(">HH", side, side) + jpeg[at + 4 :]

    runs = bmp_of(side, side, 8, b"\0\1", 1, [[1, 2, 3]])
    for data in [
        runs,
        enlarged(cjpeg(picture(8, 8), "-arithmetic"), b"\xff\xc9"),
        enlarged(cjpeg(picture(8, 8)), b"\xff\xc0"),
        png_of(side, side, GRAY, 8, chunk(b"IDAT", zlib.compress(noise(99).tobytes())))[:-30],
        bmp_of(side, side, 24, bytes(9)),
        b"P5 %d %d 255 a" % (side, side),
        b"P2 %d %d 255 1 " % (side, side),
    ]:
        done = attempt(data, "crop --size 1x1 --allow-truncated")
        assert done.returncode == 1 and b"--max-pixels" in done.stderr, data[:20]
    assert samples(runs, f"crop --size 1x1 --max-pixels {side * side}").tolist() == [[[1, 2, 3]]]
