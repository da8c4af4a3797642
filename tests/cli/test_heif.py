"""HEIC, held to libheif's tools."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from heiffiles import ALPHA, DEPTH, GAIN_MAP, Item, box, coded, crop, grid, heic, heif, role, size
from imagefiles import (
    attempt,
    camera_exif,
    display_profile,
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


def converted(data):
    Path("peer.heic").write_bytes(data)
    subprocess.run(["heif-convert", "peer.heic", "peer.png"], check=True, capture_output=True)
    return pixels(opened(Path("peer.png").read_bytes()))


def tiles(count, channels=3):
    """Files of 64x64, and their samples."""
    x = picture(64 * count, 64, channels)
    files = [heic(x[:, 64 * i : 64 * i + 64]) for i in range(count)]
    return files, [samples(file) for file in files]


@pytest.mark.parametrize(
    "options",
    ["", "-p chroma=444", "--matrix_coefficients 1", "--matrix_coefficients 9 --full_range_flag 0"],
)
def test_samples_are_libheifs(options):
    for x in picture(80, 64, 4), picture(33, 21):
        data = heic(x, options)
        same(samples(data, piped=True), converted(data), within=2)


def test_gray_and_deep_pictures_keep_their_channels_and_levels():
    x = picture(80, 64, grain=32)
    same(samples(heic(x[..., :1], "-L")), x[..., :1])
    for bits in 10, 12:
        data = heic(png(x.astype("u2") * 257, depth=16), f"-b {bits} -p chroma=444")
        same(samples(data) / (2**bits - 1), x / 255, bits, 0.02)


def test_gray_of_video_range_is_expanded():
    x = np.tile(np.uint8([16, 126, 235, 235]), (64, 16))[..., None]
    item = coded(heic(x, "-L"))
    item.properties[2:] = [box(b"colr", b"nclx" + struct.pack(">3HB", 1, 13, 6, 0))]
    assert list(samples(heif(item))[0, :3, 0]) == [0, 129, 255]


def test_a_grid_is_its_tiles_on_any_threads_and_a_crop_decodes_only_its_own():
    files, x = tiles(6)
    items = [grid(2, 3, 120, 150, 2), *map(coded, files)]
    whole = np.vstack([np.hstack(x[i : i + 2]) for i in (0, 2, 4)])[:150, :120]
    for threads in 1, 3:
        same(samples(heif(*items), f"convert-fp32 --threads {threads}"), whole)
    items[0].properties.append(crop(100, 110, 4, -6))
    same(samples(heif(*items)), whole[14:124, 14:114])
    items[0].properties.pop()
    items[6].data = bytes(40)
    refused(heif(*items), "damaged")
    same(samples(heif(*items), "crop --at 0,0 --size 120x128"), whole[:128])
    whole[128:, 64:] = 0
    same(samples(heif(*items), "convert-fp32 --allow-truncated", warning="damaged"), whole)
    refused(heif(grid(2, 3, 129, 150, 2), *items[1:]), "do not fill")


def test_crops_turns_and_mirrors_apply_in_their_order():
    (file,), (x,) = tiles(1)
    for turns in range(4):
        for axis in 0, 1:
            turn, mirror = box(b"irot", bytes([turns])), box(b"imir", bytes([axis]))
            wanted = np.flip(np.rot90(x[10:40, 15:55], turns), axis)
            same(samples(heif(coded(file, crop(40, 30, 3, -7), turn, mirror))), wanted)
            wanted = np.rot90(np.flip(x, axis), turns)[10:40, 15:55]
            same(samples(heif(coded(file, mirror, turn, crop(40, 30, 3, -7)))), wanted)
    same(samples(heif(coded(file, turn)), "convert-fp32 --no-orient"), x)


def test_an_overlay_and_a_view_of_another_picture_are_drawn():
    files, x = tiles(2)
    data = struct.pack(">2x4H2H4h", 65535, 257 * 9, 0, 65535, 100, 80, -4, 2, 30, 20)
    overlay = Item(b"iovl", data, [size(100, 80)], {"dimg": [2, 3]})
    wanted = np.tile(np.float32([255, 9, 0]), (80, 100, 1))
    wanted[2:66, :60], wanted[20:, 30:94] = x[0][:, 4:], x[1][:60]
    same(samples(heif(overlay, *map(coded, files))), wanted)
    view = Item(b"iden", b"", [size(64, 64), box(b"irot", b"\1")], {"dimg": [2]})
    same(samples(heif(view, coded(files[0]))), np.rot90(x[0]))
    view.references["dimg"], view.properties = [1], [size(64, 64)]
    refused(heif(view), "nested")


def test_alpha_may_be_premultiplied_or_belong_to_one_tile():
    files, x = tiles(2)
    alpha = coded(heic(np.full((64, 64, 1), 128, "u1"), "-L"), role(ALPHA), auxl=[1])
    got = samples(heif(coded(files[0], prem=[2]), alpha))
    same(got, np.dstack([np.minimum(x[0] * 255 / 128, 255), np.full((64, 64), 128)]), within=0.5)
    alpha.references["auxl"] = [3]
    got = samples(heif(grid(2, 1, 128, 64, 2), *map(coded, files), alpha))
    same(got, np.dstack([np.hstack(x), np.tile(np.repeat([255, 128], 64), (64, 1))]))


def test_a_gain_map_that_belongs_to_two_items_is_only_an_extra():
    """That is how iPhones lay out a photo since iOS 18."""
    files, x = tiles(2)
    tone_map = Item(b"tmap", bytes(62), [size(64, 64)], {"dimg": [1, 2]})
    for name, phrase in (GAIN_MAP, b"a gain map"), (DEPTH, b"a depth map"):
        others = [tone_map] * (name == GAIN_MAP)
        data = heif(coded(files[0]), coded(files[1], role(name), auxl=[1, 3]), *others)
        same(samples(data), x[0])
        command = ["halfpix", "flip", "input", "-f", "png", "-o", "input", "--force"]
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode == 1 and phrase in done.stderr


def test_a_profile_colour_codes_and_exif_are_kept():
    source = saved(picture(64, 64), "PNG", icc_profile=display_profile())
    assert opened(run(heic(source), "pad --pad 0")).info["icc_profile"] == display_profile()
    item = coded(heic(picture(64, 64)))
    item.properties[2:] = [box(b"colr", b"nclx" + struct.pack(">3HB", 9, 16, 9, 128))]
    assert b"cICP\x09\x10\0\1" in run(heif(item), "pad --pad 0")
    exif = Item(b"Exif", b"\0\0\0\6Exif\0\0" + camera_exif(6), [], {"cdsc": [1]})
    kept = opened(run(heif(item, exif), "pad --pad 0 --keep-metadata")).getexif()
    assert (kept[0x8298], kept[274]) == ("Someone", 1)


def test_what_is_not_read_is_named():
    files, _ = tiles(2)
    samples(heif(*map(coded, files)), warning="only its primary one")
    samples(heif(coded(files[0]), coded(files[1], thmb=[1])))
    refused(heif(Item(b"jpeg", b"data", [size(8, 8)])), "not coded as HEVC")
    small = coded(heic(picture(80, 64, 1)), role(ALPHA), auxl=[1])
    refused(heif(coded(files[0]), small), "alpha of another size")
    frames = box(b"ftyp", b"hevc\0\0\0\0msf1") + box(b"moov", b"") + box(b"mdat", b"data")
    refused(frames, "a sequence of frames")


def test_a_cut_or_oversized_file_is_refused():
    data = heic(picture(64, 192))
    for length in 20, 100:
        refused(data[:length], "truncated; copy or download it again\n", "flip --allow-truncated")
    refused(data[:-1], "truncated")
    got = samples(data[:-40], "convert-fp32 --allow-truncated", warning="truncated")
    same(got[:32], samples(data)[:32])
    refused(data, "--max-pixels", "pad --pad 0 --max-pixels 100")
    refused(heif(Item(b"hvc1", b"", [size(20000, 20000)])), "--max-pixels")
    refused(data.replace(b"pitm", b"junk"), "corrupt")


def test_a_picture_whose_slices_leave_out_blocks_is_damaged():
    """The slices of a short picture end without any error of the decoder's."""
    short, tall = coded(heic(picture(64, 64))), coded(heic(picture(64, 96)))
    wide = coded(heic(picture(128, 64)))
    for other in tall, wide:
        other.data = short.data
        refused(heif(other), "damaged")
    refused(heif(wide), "ends early")


def test_wrong_hevc_parameters_are_refused_before_the_decoder_prints_or_spends_memory():
    data = heic(picture(80, 64))
    start = data.index(b"\x42\1\1", data.index(b"hvcC"))
    for at in range(start + 17, start + 30):
        for bit in 2, 32:
            done = attempt(data[:at] + bytes([data[at] ^ bit]) + data[at + 1 :], "pad --pad 0")
            assert done.returncode in (0, 1) and done.stderr.count(b"\n") <= 1, (at, bit, done)
            assert not done.stderr or done.stderr.startswith(b"halfpix: "), (at, bit, done.stderr)
    wide = coded(heic(picture(1200, 64)))
    wide.properties[1] = size(64, 64)
    refused(heif(wide), "HEVC parameters")
