"""Reading and writing WebP, against Pillow. test_pages.py has animations."""

import os
import struct
from pathlib import Path

import numpy as np
from commands import TESTDATA, fails, halfpix
from imagefiles import (
    GRAY,
    display_profile,
    exif,
    iccp,
    noise,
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
from PIL import Image

CARD = TESTDATA / "card.png"


def test_lossy_and_lossless_pictures_are_pillows_with_and_without_alpha():
    for width, height in (1, 1), (33, 17), (400, 700):
        for channels in 3, 4:
            for lossless in False, True:
                photo = noise(height, width, channels)
                data = saved(photo, "WebP", lossless=lossless, quality=60, method=0)
                same(samples(data, piped=lossless), pixels(data), (width, channels, lossless))


def test_an_animation_gives_its_first_frame_on_its_canvas_and_a_second_file_draws_a_warning():
    first = np.zeros((30, 40, 4), "u1")
    first[8:21, 12:31] = picture(19, 13, 4) | 1
    for lossless in False, True:
        later = [Image.fromarray(picture(40, 30, 4))]
        data = saved(first, "WebP", save_all=True, append_images=later, lossless=lossless)
        assert data[data.index(b"ANMF") + 8] == 6, "the frame starts at x = 12"
        same(samples(data, warning="only its first frame"), pixels(data))
    still = saved(picture(9, 9), "WebP")
    same(samples(still + still, warning="another picture", piped=True), pixels(still))
    same(samples(still + b"trailer"), pixels(still))


def test_lossless_keeps_every_sample_also_under_an_alpha_of_0_and_quality_is_libwebps():
    for channels, as_read in (1, [0, 0, 0]), (2, [0, 0, 0, 1]), (3, [0, 1, 2]), (4, [0, 1, 2, 3]):
        photo = noise(21, 34, channels)
        photo[:9, :, -1] = 0
        data = run(saved(photo, "PNG"), "pad --pad 0 -f webp --lossless")
        same(pixels(data), photo[..., as_read], channels)
    photo = picture(90, 70)
    for option, quality in ("", 90), ("--quality 20", 20):
        data = run(png(photo), f"pad --pad 0 -f webp {option}")
        same(pixels(data), pixels(saved(photo, "WebP", quality=quality)), quality)
    refused(png(photo), "limit of 16383", "resize --size 16384x1 -f webp")
    fails(2, "blur the labels", "pad --pad 0 --indexed input -o out.webp")


def test_orientation_profiles_and_metadata_work_as_in_a_jpeg():
    photo, profile, xmp = picture(24, 16), display_profile(), b"<x:xmpmeta>note</x:xmpmeta>"
    data = saved(photo, "WebP", lossless=True, icc_profile=profile, exif=exif(6), xmp=xmp)
    same(samples(data), np.rot90(photo, -1))
    converting = "convert-fp32 --to-srgb --no-orient"
    same(samples(data, converting), samples(png(photo, before=iccp(profile)), converting))
    plain = opened(run(data, "pad --pad 0 -f webp"))
    assert plain.info["icc_profile"] == profile and not {"exif", "xmp"} & set(plain.info)
    kept = opened(run(data, "pad --pad 0 -f webp --keep-metadata"))
    assert (kept.size, kept.getexif()[0x112], kept.info["xmp"]) == ((16, 24), 1, xmp)
    gray = png(photo[..., :1], GRAY, before=iccp(display_profile(gray=True)))
    converted = opened(run(gray, "pad --pad 0 -f webp --lossless"))
    assert "icc_profile" not in converted.info
    same(pixels(converted)[..., :1], pixels(run(gray, "pad --pad 0 --to-srgb")))
    run(
        saved(photo, "WebP", icc_profile=profile[:200]), "pad --pad 0", warning="profile is damaged"
    )


def test_a_resolution_is_stored_in_exif():
    def resolution(dpi, words):
        data = run(saved(picture(24, 16), "JPEG", dpi=dpi), words + " -f webp")
        return [opened(data).getexif().get(tag) for tag in (0x11A, 0x11B, 0x128)]

    assert resolution((300, 300), "flip") == [None] * 3
    assert resolution((300, 300), "flip --keep-metadata") == [300, 300, 2]
    assert resolution((300, 100), "resize --size 12x16") == [150, 100, 2]


def test_fast_decode_comes_close_on_a_lossy_picture_and_leaves_other_kinds_alone():
    for width, channels, lossless in (
        (240, 3, False),
        (239, 3, False),
        (240, 4, False),
        (240, 3, True),
    ):
        photo = picture(width, 180, channels, grain=60)
        data = saved(photo, "WebP", lossless=lossless, method=0, exif=exif(6))
        exact, fast = (
            samples(data, "resize --size 21x28" + more) for more in ("", " --fast-decode")
        )
        reduces = (width, channels, lossless) == (240, 3, False)
        assert np.array_equal(fast, exact) != reduces
        assert abs(fast - exact).mean() < 1


def test_a_cut_file_is_refused_or_read_as_far_as_it_goes_and_a_corrupt_or_huge_one_is_refused():
    for channels, lossless in (3, False), (4, False), (4, True):
        data = saved(noise(200, 64, channels), "WebP", lossless=lossless)
        for end in 6, 15, 25, len(data) // 2, -1:
            refused(data[:end], "truncated", piped=lossless)
        cut = data[: len(data) * 7 // 8]
        got = samples(cut, "convert-fp32 --allow-truncated", warning="truncated")
        same(got[:64], pixels(data)[:64])
        assert not got[-1].any()
    data = saved(noise(64, 64, 3), "WebP")
    short = data[:4] + struct.pack("<I", 992) + data[8:16] + struct.pack("<I", 980) + data[20:1000]
    refused(short, "corrupt")
    refused(data[:23] + b"bad" + data[26:], "corrupt")
    refused(
        data[:26] + b"\xff\x3f\xff\x3f" + data[30:],
        "--max-pixels",
        "pad --pad 1 --max-pixels 99999",
    )
    refused(b"RIFF\x24\0\0\0WAVEfmt ", "no PNG")


def test_a_lossless_webp_stays_lossless_unless_quality_is_given():
    photo = noise(21, 34, 3)
    exact, lossy = saved(photo, "WebP", lossless=True), saved(photo, "WebP")
    same(pixels(run(exact, "pad --pad 0 -f webp")), photo)
    same(
        pixels(run(exact, "pad --pad 0 -f webp --quality 90")),
        pixels(saved(photo, "WebP", quality=90)),
    )
    same(
        pixels(run(lossy, "pad --pad 0 -f webp")), pixels(saved(pixels(lossy), "WebP", quality=90))
    )
    halfpix(f"flip {CARD} --lossless -o a.webp")
    halfpix(f"flip {CARD} -o b.webp")
    fails(1, "^halfpix: b.webp: lossy WebP.*1 done", "flip --keep-type -j 1 a.webp b.webp -o out/")
    halfpix(f"compare out/a.webp {CARD}")


def test_a_tiny_file_cannot_claim_more_than_the_lower_limit():
    data = saved(noise(2, 2, 3), "WebP", save_all=True, append_images=[Image.new("RGB", (2, 2))])
    refused(data[:24] + 2 * (16384).to_bytes(3, "little") + data[30:], "--max-pixels")


def test_damage_in_the_pixels_is_read_only_under_allow_truncated():
    for lossless in False, True:
        data = saved(noise(400, 64, 3), "WebP", lossless=lossless)
        size = len(data) * 3 // 8 * 2
        sizes = struct.pack("<I", size - 8), struct.pack("<I", size - 20)
        short = data[:4] + sizes[0] + data[8:16] + sizes[1] + data[20:size]
        refused(short, "--allow-truncated")
        got = samples(short, "convert-fp32 --allow-truncated", warning="damaged")
        same(got[:64], pixels(data)[:64])
        assert not got[-1].any()


def test_a_directory_keeps_webp_as_webp_and_a_cut_output_is_made_again():
    halfpix(f"resize --size 90x {CARD} -o in.webp")
    halfpix("pad --pad 1 in.webp -o want/ --manifest made.jsonl")
    halfpix("pad --pad 1 in.webp --check made.jsonl")
    wanted, output = Path("want/in.webp").read_bytes(), Path("out/in.webp")
    output.parent.mkdir()
    for size in 2, 10, 100:
        for length in size, len(wanted):
            output.write_bytes(wanted[:size])
            os.truncate(output, length)
            halfpix("pad --pad 1 in.webp --skip-existing -o out/")
            assert output.read_bytes() == wanted
    halfpix("flip then pad --pad 1 in.webp --skip-existing -o out/")
    assert output.read_bytes() == wanted


def test_advice_on_formats_names_what_will_work():
    halfpix(f"flip {CARD} -o in.webp")
    fails(1, "add --lossless", "flip --keep-type in.webp -o out/")
    fails(2, "no format that can be written", "flip in.webp -o out.gif")
    fails(1, "is an image.*convert-fp32", "warp-grid --flow in.webp in.webp -o out.png")


def test_moved_samples_are_coded_as_finely_as_their_input():
    flat = np.full((32, 32, 4), 99, "u1")
    photo, later = picture(96, 64, grain=2), [Image.new("RGB", (96, 64))]
    for quality, least, most in (60, 90, 90), (95, 95, 98), (100, 99, 99):
        files = [saved(x, "WebP", quality=quality) for x in (photo, flat)]
        files.append(saved(photo, "WebP", quality=quality, save_all=True, append_images=later))
        for data in files:
            asked = [run(data, f"flip -f webp --quality {q}") for q in range(least, most + 1)]
            assert run(data, "flip -f webp") in asked, quality
    Path("a.webp").write_bytes(fine := files[0])
    halfpix("resize --scale 0.5 --force a.webp -o a.webp")
    assert Path("a.webp").read_bytes() == run(fine, "resize --scale 0.5 -f webp --quality 99")
    usual = run(fine, "resize --scale 0.5 -f webp --quality 90")
    assert run(fine, "resize --scale 0.5 -f webp") == usual


def test_oblong_pixels_are_stated_in_exif_that_had_no_resolution():
    source = saved(noise(8, 8, 3), "PNG", dpi=(254, 127), exif=b"Exif\0\0" + exif(1))
    tags = opened(run(source, "flip -f webp --keep-metadata")).getexif()
    assert (tags[0x11A], tags[0x11B], tags[0x128]) == (254, 127, 2)
