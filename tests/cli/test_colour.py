"""Profiles and PNG's colour chunks, --to-srgb and --linear."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from imagefiles import (
    GRAY,
    GRAY_ALPHA,
    PALETTE,
    PNG_CHANNELS,
    RGB,
    RGBA,
    chunk,
    chunks,
    cjpeg,
    display_profile,
    iccp,
    noise,
    opened,
    picture,
    pixels,
    png,
    press_profile,
    refused,
    result,
    run,
    same,
    samples,
    saved,
    segment,
    to_srgb,
    with_segments,
)
from PIL import ImageCms


def test_a_profile_is_carried_between_png_and_jpeg_untouched_and_so_are_the_samples():
    for channels, padding in [(3, 0), (1, 0), (3, 200000)]:
        profile = display_profile(channels == 1, padding)
        for source in ("PNG", "JPEG"):
            data = saved(picture(20, 10, channels), source, icc_profile=profile)
            same(samples(data), pixels(data))
            for target in ("png", "jpeg"):
                output = opened(run(data, f"resize --size 9x then pad --pad 1 -f {target}"))
                assert output.info["icc_profile"] == profile, (channels, source, target)
    padded = saved(picture(20, 10), "JPEG", icc_profile=display_profile() + bytes(3))
    assert opened(run(padded, "pad --pad 1 -f png")).info["icc_profile"] == display_profile()


def test_a_profile_is_dropped_once_it_no_longer_describes_the_samples():
    colour = saved(picture(20, 10, 4), "PNG", icc_profile=display_profile())
    gray = saved(picture(20, 10, 1), "PNG", icc_profile=display_profile(gray=True))
    cmyk = saved(picture(20, 10, 4), "JPEG", "CMYK", icc_profile=press_profile())
    for data, command, kept in [
        (colour, "pad --pad 1 --channels rgb", True),
        (colour, "warp-grid --rotate 5 then convert-fp16", True),
        (colour, "pad --pad 1 --channels gray", False),
        (colour, "pad --pad 1 --channels bgr", False),
        (colour, "pad --pad 1 --to-srgb", False),
        (colour, "normalize --mean 0.5", False),
        (colour, "combine --op maximum --with 0.5", True),
        (colour, "combine --op less --with 0.5", False),
        (gray, "pad --pad 1 --channels gray", True),
        (gray, "pad --pad 1 --channels rgb", False),
        (cmyk, "pad --pad 1", False),
    ]:
        assert (b"iCCP" in chunks(run(data, command + " -f png"))) == kept, command


def test_a_profile_that_libpng_finds_fault_with_is_carried_all_the_same():
    plain = display_profile()
    odd_length = struct.pack(">IIB", len(plain) + 2, 0, 4) + plain[9:] + bytes(2)
    odd_intent = plain[:64] + b"\xff" * 4 + plain[68:]
    for profile in (odd_length, odd_intent):
        for source in ("PNG", "JPEG"):
            data = saved(picture(20, 10), source, icc_profile=profile)
            for target in ("png", "jpeg"):
                assert opened(run(data, f"pad --pad 1 -f {target}")).info["icc_profile"] == profile


def test_an_image_output_that_loses_an_unusable_profile_says_so_and_an_array_has_none_to_lose():
    stored, profile = picture(20, 10), display_profile()
    for data in [
        png(stored, before=iccp(display_profile(gray=True))),
        png(stored, before=iccp(profile[:-9])),
        png(stored, before=chunk(b"iCCP", b"name\0\0" + zlib.compress(profile)[:-9])),
        png(stored, before=chunk(b"iCCP", b"name")),
        png(stored, after=iccp(profile)),
        saved(stored, "JPEG", icc_profile=display_profile(gray=True)),
        saved(stored, "JPEG", icc_profile=profile[:-9]),
    ]:
        assert b"iCCP" not in chunks(run(data, "pad --pad 1 -f png", warning="ICC profile"))
        refused(data, "ICC profile", "pad --pad 1 -f png --strict")
        result(data, "pad --pad 1 --strict")


def test_gama_chrm_srgb_and_cicp_are_carried_while_they_describe_the_samples():
    notes = {
        b"gAMA": struct.pack(">I", 45455),
        b"cHRM": struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000),
        b"sRGB": b"\1",
        b"cICP": b"\1\15\0\1",
    }
    before = b"".join(chunk(*note) for note in notes.items())
    data = png(noise(6, 6, 3), before=before)
    assert before in run(data, "resize --scale 2")
    assert not notes.keys() & chunks(run(data, "normalize --std 2 -f png"))
    mask = png(noise(6, 6, 1, levels=2), PALETTE, before=before + chunk(b"PLTE", bytes(6)))
    assert before + chunk(b"PLTE", bytes(6)) in run(mask, "resize --scale 2 --indexed")


def test_colour_chunks_that_are_damaged_repeated_or_out_of_place_are_not_passed_on():
    stored, gamma, profile = noise(6, 6, 3), chunk(b"gAMA", b"\0\1\0\0"), display_profile()

    def carried(warning="", **others):
        output = run(png(stored, **others), "pad --pad 0", warning=warning)
        return output.count(b"gAMA"), output.count(b"sRGB"), opened(output).info.get("icc_profile")

    assert carried(before=gamma * 5) == (1, 0, None)
    assert carried(after=gamma) == (0, 0, None)
    assert carried(before=chunk(b"gAMA", b"\1")) == (0, 0, None)
    assert carried("damaged chunk", before=gamma[:-1] + b"?") == (0, 0, None)
    assert carried(before=chunk(b"sRGB", b"\0") + iccp(profile)) == (0, 0, profile)
    assert carried(before=chunk(b"gAMA", bytes(4)) + iccp(profile))[2] == profile


def test_to_srgb_agrees_with_pillows_imagecms_for_rgb_alpha_and_cmyk():
    for kind, mode, profile in [
        ("JPEG", "RGB", display_profile()),
        ("PNG", "RGBA", display_profile()),
        ("JPEG", "CMYK", press_profile()),
    ]:
        data = saved(picture(500, 400, len(mode)), kind, mode, icc_profile=profile)
        target = ImageCms.createProfile("sRGB")
        wanted = ImageCms.profileToProfile(
            opened(data), io.BytesIO(profile), target, outputMode=mode.replace("CMYK", "RGB")
        )
        got = samples(data, "convert-fp32 --to-srgb -j 3")
        same(got, pixels(wanted), mode)
        assert abs(got - samples(data)).max() > 20, mode


def test_to_srgb_takes_gray_through_its_curve_and_keeps_the_precision_of_16_bits():
    for kind, depth, within in [(GRAY, 8, 1), (GRAY_ALPHA, 16, 8), (RGB, 16, 16)]:
        top = 2**depth - 1
        levels = np.linspace(0, top, 256).astype(int).reshape(16, 16, 1)
        stored = levels.repeat(PNG_CHANNELS[kind], 2)
        data = png(stored, kind, depth, before=iccp(display_profile(gray=kind != RGB)))
        wanted = to_srgb((stored / top) ** (461 / 256)) * top
        if kind == GRAY_ALPHA:
            wanted[..., 1] = stored[..., 1]
        same(samples(data, "convert-fp32 --to-srgb"), wanted, kind, within)


def test_to_srgb_leaves_a_file_without_a_profile_alone_and_tells_of_one_that_it_cannot_use():
    stored, profile, command = picture(20, 10), display_profile(), "convert-fp32 --to-srgb"
    same(samples(png(stored), command), stored)
    for kind in ("PNG", "JPEG"):
        for unfit in (display_profile(gray=True), b"no profile"):
            data = saved(stored, kind, icc_profile=unfit)
            same(samples(data, command, warning="ICC profile"), pixels(data))
        refused(saved(stored, kind, icc_profile=profile.replace(b"rXYZ", b"none")), "ICC", command)
    half = with_segments(cjpeg(stored), segment(0xE2, b"ICC_PROFILE\0\1\2" + profile))
    same(samples(half, command, warning="damaged"), pixels(cjpeg(stored)))


def test_linear_blends_light_and_leaves_alpha_as_it_is():
    stored = noise(8, 12, 4)

    def halved(planes):
        return planes.reshape(4, 2, 6, 2, -1).mean(axis=(1, 3))

    level, alpha = stored[..., :3] / 255, stored[..., 3:] / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    command = "resize --scale 1/2 --mode area --linear --layout hwc"
    same(result(png(stored[..., :3]), command), to_srgb(halved(light)), within=2e-6)
    wanted = np.dstack([to_srgb(halved(light * alpha) / halved(alpha)), halved(alpha)])
    same(result(png(stored, RGBA), command), wanted, within=2e-6)


def test_an_image_operand_is_converted_as_the_input_is_but_a_gray_one_stays_a_mask():
    photo = png(noise(9, 11, 4), RGBA, before=iccp(display_profile()))
    Path("same.png").write_bytes(photo)
    for options in ["--channels bgr", "--channels gray", "--channels rgb", "--to-srgb"]:
        assert not result(photo, f"combine --op subtract --with same.png {options}").any(), options
    mask = noise(9, 11, 1, levels=2)
    Path("mask.png").write_bytes(png(mask, GRAY))
    same(
        samples(photo, "combine --op multiply --with mask.png --channels rgba"),
        noise(9, 11, 4) * mask,
    )
