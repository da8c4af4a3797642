"""An image output looks as its input does, however the input states its colour space."""

import io
import struct

import numpy as np
import pytest
from exrfiles import attribute, exr
from imagefiles import (
    GRAY,
    PALETTE,
    RGB,
    RGBA,
    chunk,
    display_profile,
    fixed_point,
    iccp,
    noise,
    opened,
    picture,
    pixels,
    png,
    press_profile,
    refused,
    run,
    same,
    samples,
    saved,
    to_srgb,
)
from PIL import ImageCms
from rasterfiles import bmp

# Published matrices, from linear light with these primaries to that with sRGB's.
P3 = [[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]]
BT2020 = [
    [1.66049, -0.58764, -0.07285],
    [-0.12455, 1.1329, -0.00835],
    [-0.01815, -0.10058, 1.11873],
]
ACES = [[2.52169, -1.13413, -0.38756], [-0.27648, 1.37272, -0.09624], [-0.01538, -0.15298, 1.16835]]
P3_POINTS = 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000
SRGB_POINTS = 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000


def gama(value):
    return chunk(b"gAMA", struct.pack(">I", value))


def chrm(points):
    return chunk(b"cHRM", struct.pack(">8I", *points))


def cicp(primaries, transfer, full_range=1):
    return chunk(b"cICP", bytes([primaries, transfer, 0, full_range]))


def from_srgb(x):
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)


def from_pq(x):
    root = x ** (1 / 78.84375)
    ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return ratio ** (1 / 0.1593017578125) * 10000 / 203


def from_hlg(x):
    scene = np.where(x <= 0.5, x * x / 3, (np.exp((x - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return scene * (scene @ [0.2627, 0.678, 0.0593])[..., None] ** 0.2 * 1000 / 203


def mixed(light, matrix):
    return light @ np.transpose(matrix)


def shown(light, top=255):
    return to_srgb(np.clip(light, 0, 1)) * top


def seen(data):
    """The sRGB levels that a viewer shows, which goes by the profile alone."""
    image = opened(data)
    if profile := image.info.get("icc_profile"):
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
    return pixels(image.convert("RGB"))


# The chunks of each space, and the light of its samples, with sRGB's primaries.
WITH_PROFILE = {
    "gamma 1": (gama(100000), lambda x: x),
    "gamma and primaries": (gama(45455) + chrm(P3_POINTS), lambda x: mixed(x**2.2, P3)),
    "primaries": (chrm(P3_POINTS), lambda x: mixed(from_srgb(x), P3)),
    "Display P3": (gama(100000) + cicp(12, 13), lambda x: mixed(from_srgb(x), P3)),
    "linear BT.2020": (cicp(9, 8), lambda x: mixed(x, BT2020)),
}
SPACES = WITH_PROFILE | {
    "PQ": (cicp(9, 16), lambda x: mixed(from_pq(x), BT2020)),
    "HLG": (cicp(9, 18), lambda x: mixed(from_hlg(x), BT2020)),
    "narrow": (cicp(1, 13, 0), lambda x: from_srgb(np.clip((x * 255 - 16) / 219, 0, 1))),
}


@pytest.mark.parametrize("space", SPACES)
def test_a_space_is_converted_where_the_output_cannot_state_it(space):
    before, light_of = SPACES[space]
    stored = noise(9, 700, 4)
    light, data = light_of(stored[..., :3] / 255), png(stored[..., :3], before=before)
    same(pixels(run(data, "pad --pad 0 -f pnm")), shown(light), within=0.65)
    same(samples(run(data, "pad --pad 0 -f exr")), light, within=2e-5 * max(light.max(), 5))
    got = samples(png(stored, RGBA, before=before), "convert-fp32 --to-srgb")
    same(got, np.dstack([shown(light), stored[..., 3]]), within=0.65)
    same(samples(data), stored[..., :3])
    same(pixels(run(data, "pad --pad 0 -f pnm --keep-values")), stored[..., :3])
    assert before in run(data, "pad --pad 0 -f png")


@pytest.mark.parametrize("space", SPACES)
def test_a_space_becomes_a_profile_if_one_can_state_it(space):
    before, light_of = SPACES[space]
    stored = noise(9, 70, 3)
    data = png(stored, before=before)
    for options in ("-f tiff", "-f webp --lossless"):
        output = run(data, f"pad --pad 0 {options}")
        same(seen(output), shown(light_of(stored / 255)), options, within=2)
        assert np.array_equal(pixels(output), stored) == (space in WITH_PROFILE)
    jpeg = opened(run(data, "pad --pad 0 -f jpeg"))
    assert jpeg.info.get("icc_profile") == opened(output).info.get("icc_profile")


def test_a_profile_that_is_made_has_no_time_of_day_and_a_png_gets_one_beside_its_codes():
    stored = noise(9, 70, 3)
    output = run(png(stored, before=cicp(12, 13)), "pad --pad 0")
    assert opened(output).info["icc_profile"][24:36] == struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
    same(seen(output), shown(mixed(from_srgb(stored / 255), P3)), within=2)


def test_sixteen_bits_keep_their_precision_and_white_is_203_nits():
    levels = np.arange(65536).reshape(256, 256, 1)
    for before, light in [(gama(100000), levels / 65535), (cicp(9, 16), from_pq(levels / 65535))]:
        got = samples(png(levels, GRAY, 16, before=before), "convert-fp32 --to-srgb")
        same(got, shown(light, 65535), within=0.6)
    for transfer, white in [(16, 0.58069), (18, 0.75)]:
        data = png(np.full((1, 1, 3), round(white * 65535)), RGB, 16, before=cicp(9, transfer))
        same(samples(run(data, "pad --pad 0 -f exr")), np.ones((1, 1, 3)), within=1e-3)


def test_what_only_means_srgb_changes_no_sample_and_makes_no_profile():
    stored = noise(9, 70, 3)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for before in [
        gama(45455),
        gama(45000) + chrm(SRGB_POINTS),
        gama(100000) + chunk(b"sRGB", b"\0"),
        gama(1) + chrm([0] * 8),
        chrm([31270, 32900] * 4),
        cicp(1, 1),
        cicp(2, 2),
    ]:
        data = png(stored, before=before)
        same(samples(data, "convert-fp32 --to-srgb"), stored, before)
        same(pixels(run(data, "pad --pad 0 -f pnm")), stored, before)
        assert "icc_profile" not in opened(run(data, "pad --pad 0 -f jpeg")).info
    same(pixels(run(png(stored, before=iccp(srgb)), "pad --pad 0 -f pnm")), stored)


def test_codes_that_are_not_understood_are_carried_or_fail():
    stored = noise(5, 7, 3)
    data = png(stored, before=cicp(1, 99))
    assert cicp(1, 99) in run(data, "pad --pad 0")
    refused(data, "--keep-values", "pad --pad 0 -f jpeg")
    refused(data, "leave out --to-srgb", "convert-fp32 --to-srgb")
    fallback = png(stored, before=cicp(1, 99) + gama(100000))
    same(pixels(run(fallback, "pad --pad 0 -f pnm")), shown(stored / 255), within=0.51)


def test_a_profile_is_applied_where_the_output_holds_none_for_those_channels():
    for channels, options in [
        (3, "-f pnm"),
        (1, "-f pnm"),
        (1, "-f webp --lossless"),
        (1, "-f png --channels rgb"),
        (3, "-f png --channels gray"),
    ]:
        data = saved(picture(40, 30, channels), "PNG", icc_profile=display_profile(channels == 1))
        output = run(data, f"pad --pad 0 {options}")
        assert "icc_profile" not in opened(output).info
        same(pixels(output), pixels(run(data, f"pad --pad 0 --to-srgb {options}")), options)
        assert not np.array_equal(
            pixels(output), pixels(run(data, f"pad --pad 0 --keep-values {options}"))
        )
    jpeg = saved(picture(40, 30), "JPEG", icc_profile=display_profile())
    same(pixels(run(jpeg, "pad --pad 0 -f pnm")), seen(jpeg))
    gray = noise(9, 70, 1)
    data = png(gray, GRAY, before=iccp(display_profile(gray=True)))
    same(samples(run(data, "pad --pad 0 -f exr")), (gray / 255) ** (461 / 256), within=1e-4)


def test_inks_go_through_their_profile_into_an_image_and_not_into_an_array():
    inks = picture(40, 30, 4)
    for kind in ("JPEG", "TIFF"):
        data = saved(inks, kind, "CMYK", icc_profile=press_profile())
        same(pixels(run(data, "pad --pad 0 -f png")), seen(data), kind)
        same(shown(samples(run(data, "pad --pad 0 -f exr"))), seen(data), kind, within=8)
        same(samples(data), samples(saved(inks, kind, "CMYK")), kind)


def test_a_palette_is_converted_and_keeps_its_indices():
    indices, colours = noise(6, 7, 1, levels=4), noise(4, 3)
    data = png(indices, PALETTE, before=cicp(9, 16) + chunk(b"PLTE", colours.tobytes()))
    output = run(data, "flip --vertical -f tiff")
    same(pixels(output), indices[::-1])
    wanted = shown(mixed(from_pq(colours / 255), BT2020))[indices[::-1, :, 0]]
    same(seen(output), wanted, within=0.65)


def with_attribute(data, added, height=9):
    """It moves the rows of the EXR, and so changes the table of their offsets."""
    at = data.index(b"screenWindowWidth") + 33
    table = np.frombuffer(data, "<i8", height, at) + len(added)
    return data[:8] + added + data[8:at] + table.tobytes() + data[at + 8 * height :]


def test_linear_light_with_other_primaries_is_converted_from_planes_of_floats():
    light = noise(9, 600, 3) / np.float32(200)
    alpha = np.full((9, 600), 0.5, "f4")
    points = struct.pack("<8f", 0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767)
    planes = dict(zip("RGB", np.moveaxis(light, 2, 0), strict=True))
    stated = attribute("chromaticities", "chromaticities", points)
    data, wanted = with_attribute(exr(planes), stated), mixed(light, ACES)
    same(pixels(run(data, "pad --pad 0 -f png")), shown(wanted), within=0.65)
    same(samples(data), light)
    assert points in run(data, "pad --pad 0 -f exr")
    same(samples(run(data, "pad --pad 0 -f exr --to-srgb")), wanted, within=1e-4)
    weighted = {name: plane * alpha for name, plane in planes.items()} | {"A": alpha}
    got = samples(with_attribute(exr(weighted), stated), "convert-fp32 --to-srgb")
    curved = np.where(wanted < 0, 12.92 * wanted, to_srgb(abs(wanted)))
    same(got, np.dstack([curved * 0.5, alpha]), within=3e-4)


def test_linear_light_survives_a_tiff_of_floats():
    light = noise(9, 11, 3) / np.float32(150) - np.float32(0.05)
    data = exr(dict(zip("RGB", np.moveaxis(light, 2, 0), strict=True)))
    tiff = run(data, "pad --pad 0 -f tiff")
    same(samples(tiff), light)
    same(samples(run(tiff, "pad --pad 0 -f exr")), light)
    same(pixels(run(tiff, "pad --pad 0 -f png")), shown(light), within=0.51)


def test_a_bmp_states_a_gamma_and_primaries_in_its_header():
    values = np.random.default_rng(1).integers(0, 1 << 24, (5, 70))
    stored, plain = values[..., None] >> [16, 8, 0] & 255, bmp(values, 24, version=108)
    p3_as_xyz = [0.48657, 0.22897, 0, 0.26567, 0.69174, 0.04511, 0.19822, 0.07929, 1.04394]
    p3_as_shares = [0.68, 0.32, 0, 0.265, 0.69, 0.045, 0.15, 0.06, 0.79]
    srgb_as_shares = [0.64, 0.33, 0.03, 0.3, 0.6, 0.1, 0.15, 0.06, 0.79]
    for points, power, wanted in [
        (p3_as_xyz, 1.8, shown(mixed((stored / 255) ** 1.8, P3))),
        (p3_as_shares, 2.2, shown(mixed((stored / 255) ** 2.2, P3))),
        (srgb_as_shares, 2.2, stored),
        ([0] * 9, 1, stored),
    ]:
        fields = struct.pack("<I9i", 0, *(round(x * 2**30) for x in points))
        data = (
            plain[:38]
            + bytes(8)
            + plain[46:70]
            + fields
            + fixed_point(power)[::-1] * 3
            + plain[122:]
        )
        same(pixels(run(data, "pad --pad 0 -f pnm")), wanted, points, within=0.8)
