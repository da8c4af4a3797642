"""Every kind of PNG and JPEG that halfpix writes, read back by others."""

import zlib

import numpy as np
from imagefiles import (
    GRAY,
    chunks,
    noise,
    npy,
    opened,
    picture,
    pixels,
    png,
    refused,
    run,
    same,
    samples,
    saved,
)


def test_8_bit_png_of_each_channel_count_reads_back_in_pillow_one_strip_many_flat_and_noise():
    for channels in (1, 2, 3, 4):
        tall = np.concatenate(
            [picture(517, 300, channels), noise(300, 517, channels)] * (4 // channels)
        )
        tall[-200:] = 0
        for stored in (noise(1, 1, channels), tall):
            for effort in ("fast", "small"):
                data = run(
                    npy(stored), f"pad --pad 0 --input-layout hwc -f png --compression {effort}"
                )
                same(pixels(data), stored, (channels, effort))
                assert len(zlib.decompress(chunks(data)[b"IDAT"])) == stored.size + len(stored)


def test_16_bit_png_reads_back_in_libpng_and_in_pillow_as_far_as_it_keeps_the_bits():
    for channels in (1, 2, 3, 4):
        stored = noise(700 // channels, 801, channels, levels=65536)
        stored[:90] >>= 6
        for effort in ("fast", "small"):
            data = run(npy(stored), f"pad --pad 0 --input-layout hwc -f png --compression {effort}")
            same(samples(data), stored, (channels, effort))
            kept = stored if channels == 1 else stored >> 8
            if channels == 2:  # Pillow makes it RGBA
                kept = kept[..., [0, 0, 0, 1]]
            same(pixels(data), kept, (channels, effort))


def test_a_row_longer_than_a_strip_and_a_column_read_back():
    for stored in (noise(3, 1100000, 1), noise(300000, 1, 1)):
        for effort in ("fast", "small"):
            same(
                pixels(run(npy(stored[..., 0]), f"pad --pad 0 -f png --compression {effort}")),
                stored,
            )


def test_the_bytes_of_an_image_file_depend_on_neither_the_threads_nor_the_clock():
    data = saved(picture(700, 900), "PNG")
    for options in ("-f png", "-f png --compression small", "-f jpeg"):
        assert run(data, f"pad --pad 1 {options} -j 1") == run(data, f"pad --pad 1 {options} -j 5")
    assert list(chunks(run(data, "pad --pad 1"))) == [b"IHDR", b"IDAT", b"IEND"]


def test_png_keeps_its_inputs_depth_unless_depth_says_otherwise_and_rounds_to_even():
    deep = noise(9, 9, 1, levels=65536)
    same(pixels(run(png(deep, GRAY, 16), "pad --pad 0")), deep)
    same(pixels(run(png(deep, GRAY, 16), "pad --pad 0 --depth 8")), np.rint(deep / 257))
    same(pixels(run(png(deep >> 8, GRAY), "pad --pad 0 --depth 16")), (deep >> 8) * 257)
    floats = np.zeros((100, 8), "f4")  # so few are out of range that it is no mistake
    floats[0] = np.nan, -1, -np.inf, 0.5, 1.5, 2.5, 300, np.inf
    got = pixels(run(npy(floats), "pad --pad 0 -f png --unscaled"))
    assert got[0, :, 0].tolist() == [0, 0, 0, 0, 2, 2, 255, 255]


def test_jpeg_decodes_to_what_pillows_own_encoding_does():
    for stored in (picture(333, 517), noise(517, 333, 3), picture(50, 41, 1), noise(1, 1, 3)):
        for options, quality, subsampling in [
            ("", 90, 2),
            ("--quality 100 --chroma 444", 100, 0),
            ("--quality 1 --chroma 420", 1, 2),
        ]:
            data = run(saved(stored, "PNG"), f"pad --pad 0 -f jpeg {options}")
            same(
                pixels(data),
                pixels(saved(stored, "JPEG", quality=quality, subsampling=subsampling)),
            )


def test_what_an_image_file_cannot_hold_is_refused():
    refused(npy(noise(5, 9, 9)), "write .npy instead", "pad --pad 0 -f png")
    refused(npy(noise(2, 3, 9, 9)), "write .npy instead", "pad --pad 0 -f png")
    refused(npy(noise(1, 65501)), "JPEG's limit of 65500", "pad --pad 0 -f jpeg")
    assert opened(run(npy(noise(1, 65500)), "pad --pad 0 -f jpeg")).size == (65500, 1)


def test_a_png_has_the_same_bytes_in_every_run_wherever_its_memory_lies():
    # ISA-L, started with no history, compresses this row otherwise at about 4% of addresses.
    data = png(noise(1, 31, 1, levels=2), GRAY)
    assert len({run(data, "pad --pad 0") for _ in range(150)}) == 1
