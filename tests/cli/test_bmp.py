"""Reading BMP."""

import numpy as np
from each_fault import fail_each
from imagefiles import (
    display_profile,
    noise,
    opened,
    pixels,
    refused,
    result,
    run,
    same,
    samples,
    saved,
)
from rasterfiles import bmp, bmp_of, run_length_bmp


def test_every_depth_and_version_of_bmp_gives_its_colours_either_way_up_from_a_file_or_a_pipe():
    random = np.random.default_rng(15)
    for bits, version in [
        (1, 12),
        (1, 40),
        (2, 16),
        (4, 64),
        (8, 12),
        (8, 108),
        (24, 12),
        (24, 52),
        (32, 124),
    ]:
        for top_down in {False, version > 12}:
            values = random.integers(0, 1 << bits, random.integers(1, 40, 2))
            palette = noise(1 << bits, 3) if bits <= 8 else ()
            wanted = palette[values] if bits <= 8 else values[..., None] >> [16, 8, 0] & 255
            data = bmp(values, bits, top_down, palette=palette, version=version)
            same(samples(data, piped=top_down or bits == 8), wanted, (bits, version))
            if version not in (16, 52):
                same(pixels(opened(data).convert("RGB")), wanted, (bits, version))
    values = random.integers(0, 1 << 24, (9, 22001))
    for top_down in (False, True):
        wanted = values[..., None] >> [16, 8, 0] & 255
        same(samples(bmp(values, 24, top_down)[:-1], piped=True), wanted)
        same(
            samples(bmp(values, 24, top_down), "crop --size 9x3 --at 21990,1"),
            wanted[1:4, 21990:21999],
        )


def test_bit_fields_are_read_as_pillow_reads_them_and_wide_ones_keep_their_levels():
    values = np.random.default_rng(15).integers(0, 1 << 32, (9, 21))
    for bits, masks, version in [
        (16, (), 40),
        (16, (0xF800, 0x7E0, 0x1F), 40),
        (32, (0xFF << 24, 0xFF0000, 0xFF00), 108),
        (32, (0xFF, 0xFF00, 0xFF0000, 0xFF << 24), 124),
    ]:
        data = bmp(values, bits, kind=3 * bool(masks), masks=masks, version=version)
        same(samples(data), pixels(data), masks)
    data = bmp(values, 16, kind=6, masks=(0xF00, 0xF0, 0xF, 0xF000))
    same(samples(data), (values[..., None] >> [8, 4, 0, 12] & 15) * 17)
    tens, masks = values[..., None] >> [20, 10, 0] & 1023, (0x3FF00000, 0xFFC00, 0x3FF)
    data = bmp(values, 32, kind=3, masks=masks)
    same(result(data, "convert-fp32 --layout hwc"), tens.astype("f4") / np.float32(1023))
    data = bmp(values, 32, kind=3, masks=(*masks, 3 << 30), version=56)
    same(samples(data), np.rint(np.dstack([tens / 1023, (values >> 30) / 3]) * 65535))


def test_runs_of_every_kind_paint_their_pixels_in_any_band_or_crop():
    for bits, height, width in [(4, 30, 41), (8, 500, 601), (24, 30, 41)]:
        palette = noise(1 << bits, 3) if bits <= 8 else ()
        data, values = run_length_bmp(height, width, bits, palette=palette)
        wanted = palette[values] if bits <= 8 else values[..., None] >> [16, 8, 0] & 255
        same(samples(data, "convert-fp32 -j 3", piped=bits == 8), wanted, bits)
        same(samples(data, "crop --size 20x7 --at 3,11"), wanted[11:18, 3:23], bits)
        refused(data[: len(data) // 2], "truncated", piped=bits == 4)
    gray = [[level] * 3 for level in range(9)]
    for body, wanted, warning in [
        (b"\4\5\0\0\3\6", [6, 6, 6, 5, 5, 5], ""),
        (b"\1\5\0\1", [0, 0, 0, 5, 0, 0], ""),
        (b"\3\5\3\6\0\1", [0, 0, 0, 5, 5, 5], "past the end of a row"),
        (b"\3\5\0\0\1\6\1", [6, 0, 0, 5, 5, 5], "truncated"),
    ]:
        got = samples(
            bmp_of(3, 2, 8, body, 1, gray), "convert-fp32 --allow-truncated", warning=warning
        )
        assert got.ravel().tolist() == wanted, (body, got)


def test_a_run_past_the_end_of_its_row_is_damage():
    refused(bmp_of(3, 2, 8, b"\3\5\3\6\0\1", 1, noise(9, 3)), "--allow-truncated")


def test_a_bmp_keeps_its_gray_alpha_palette_profile_and_resolution():
    gray, palette = noise(5, 7, 1), noise(11, 3)
    same(samples(saved(gray, "BMP")), gray)
    same(samples(bmp(gray[..., 0] & 1, 1, palette=[[0] * 3, [255] * 3])), (gray & 1) * 255)
    out = opened(run(bmp(gray[..., 0] % 11, 4, palette=palette), "pad --pad 0 --indexed"))
    same(pixels(out), gray % 11)
    assert out.getpalette()[:33] == palette.ravel().tolist()
    clear = bmp(gray[..., 0], 32, kind=6, masks=(0xFF0000, 0xFF00, 0xFF, 0xFF << 24))
    same(samples(clear, "convert-fp32 --background 7"), np.full((5, 7, 3), 7))
    profile = display_profile()
    data = bmp(gray[..., 0].astype(int) * 999, 24, True, version=124, profile=profile)
    kept = run(data, "pad --pad 0 --keep-metadata", piped=True)
    assert opened(kept).info["icc_profile"] == profile
    assert np.rint(opened(kept).info["dpi"]).tolist() == [300, 150]
    same(samples(data, "convert-fp32 --to-srgb"), samples(kept, "convert-fp32 --to-srgb"))
    run(data[:-9], "pad --pad 0", warning="ICC profile is damaged")


def test_a_cut_corrupt_or_unsupported_bmp_is_refused_with_its_cause():
    values = noise(6, 4)
    for top_down in (False, True):
        data, wanted = bmp(values, 24, top_down), values[..., None] >> [16, 8, 0]
        wanted[np.s_[4:] if top_down else np.s_[:2]] = 0
        for piped in (False, True):
            for size in (2, 30, len(data) - 1):
                refused(data[:size], "truncated", piped=piped)
            got = samples(
                data[:-24], "convert-fp32 --allow-truncated", piped=piped, warning="truncated"
            )
            same(got, wanted)
    for data, cause in [
        (bmp_of(0, 1, 24, bytes(4)), "size is 0x1"),
        (bmp_of(1, 1, 7, bytes(4)), "7 bits"),
        (bmp_of(1, 1, 24, bytes(4), 1), "compression 1"),
        (bmp_of(1, 1, 64, bytes(8)), "64 bits"),
        (bmp_of(1, 1, 1, bytes(4), 3, version=64), "Huffman"),
        (bmp_of(1, 1, 0, b"", 5), "tail -c +55"),
        (bmp_of(1, 1, 16, bytes(4), 3, masks=(5, 2, 8)), "mask 0x5"),
        (bmp_of(1, 1, 16, bytes(4), 3, masks=(1 << 16, 2, 8)), "mask 0x10000"),
        (bmp_of(30000, 30000, 24, bytes(4)), "truncated"),
        (bmp_of(1, -(1 << 31), 24, b""), "limit"),
        (bmp_of(40000, 40000, 8, b"\0\1", 1, [[1, 2, 3]]), "--max-pixels"),
        (b"BMW and other makes of car", "no PNG"),
    ]:
        refused(data, cause, "crop --size 1x1")


def test_each_allocation_and_read_from_a_run_length_bmp_with_a_profile_through_a_pipe_to_a_pfm():
    data = bmp_of(3, 1, 8, b"\3\1\0\1", 1, noise(2, 3), version=124, profile=display_profile())
    for kind in ("ALLOCATION", "READ"):
        fail_each(kind, data, "resize --scale 1,2 -j 1", "out.pfm", piped=True)
