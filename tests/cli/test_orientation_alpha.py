"""EXIF orientation, alpha, --channels and --indexed."""

import numpy as np
from commands import fails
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
    exif,
    noise,
    npy,
    opened,
    picture,
    pixels,
    png,
    result,
    run,
    same,
    samples,
    saved,
    segment,
    with_segments,
)
from PIL import ImageOps


def test_all_eight_orientations_turn_as_in_pillow_in_jpeg_and_in_png_before_or_after_the_pixels():
    photo = picture(301, 170)
    for orientation in range(1, 9):
        notes = exif(orientation, "<>"[orientation % 2])
        jpeg = with_segments(cjpeg(photo), segment(0xE1, b"Exif\0\0" + notes))
        upright = pixels(ImageOps.exif_transpose(opened(jpeg)))
        same(samples(jpeg), upright, orientation)
        same(samples(jpeg, "crop --size 50x40 --at 90,100"), upright[100:140, 90:140], orientation)
        same(samples(png(pixels(jpeg), before=chunk(b"eXIf", notes))), upright, orientation)
        deep = png(pixels(jpeg), RGB, 16, after=chunk(b"eXIf", b"Exif\0\0" + notes))
        same(samples(deep, piped=True), upright, orientation)


def test_sizes_are_those_of_the_upright_picture_and_the_output_carries_no_orientation():
    xmp = segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0<x/>")
    data = with_segments(cjpeg(picture(60, 40)), xmp + segment(0xE1, b"Exif\0\0" + exif(6)))
    for options, size in [
        ("", (20, 30)),
        ("--no-orient", (20, 13)),
        ("--no-orient --orient", (20, 30)),
    ]:
        for kind in ("png", "jpeg"):
            output = opened(run(data, f"resize --size 20x -f {kind} {options}"))
            assert output.size == size and not output.getexif(), (options, output.size)


def test_an_orientation_that_is_out_of_range_or_damaged_is_ignored():
    data = cjpeg(picture(30, 20))
    for notes in (exif(0), exif(9), exif(6)[:12], b"", b"MM\0*\xff\xff\xff\xff"):
        same(samples(with_segments(data, segment(0xE1, b"Exif\0\0" + notes))), pixels(data))
    damaged = chunk(b"eXIf", exif(6))[:-1] + b"?"
    same(samples(png(pixels(data), before=damaged), warning="damaged chunk"), pixels(data))


def test_colour_under_transparency_makes_no_halo_wherever_pixels_are_blended():
    logo = np.zeros((24, 24, 4), np.uint8) + np.uint8([0, 255, 0, 0])
    logo[7:16, 7:16] = 200, 40, 10, 255
    for stored in (logo, logo[..., [0, 3]]):
        data, colour = saved(stored, "PNG"), stored[8, 8, :-1] / 255
        for command in [
            "resize --size 10x10 --mode bilinear",
            "resize --size 10x10 --mode area --linear",
            "resize --size 50x50 --mode lanczos",
            "warp-grid --rotate 20",
            "warp-grid --rotate 20 --mode bicubic --padding border",
        ]:
            got = result(data, command + " --layout hwc")
            alpha = got[..., -1]
            assert ((alpha > 0.01) & (alpha < 0.99)).any(), command
            assert abs(got[alpha > 0.01][:, :-1] - colour).max() < 1e-4, command
            assert not got[alpha <= 0][:, :-1].any(), command


def test_straight_alpha_blends_each_channel_alone_as_for_a_npy():
    stored = noise(9, 11, 4)
    for command in ("resize --size 5x20", "warp-grid --rotate 20"):
        apart = result(npy(stored.transpose(2, 0, 1)), command)
        same(result(png(stored, RGBA), command + " --straight-alpha"), apart)


def test_steps_that_only_move_pixels_leave_colour_under_transparency_alone():
    stored = noise(8, 8, 4)
    stored[::2, :, 3] = 0
    for command, wanted in [
        ("pad --pad 2 --mode reflect", np.pad(stored, [(2, 2), (2, 2), (0, 0)], "reflect")),
        ("crop --size 4x4", stored[2:6, 2:6]),
        ("resize --size 8x8", stored),
        ("resize --scale 2 --mode nearest", stored.repeat(2, 0).repeat(2, 1)),
        ("warp-grid --rotate 90 --mode nearest", np.rot90(stored)),
    ]:
        same(pixels(run(png(stored, RGBA), command)), wanted, command)


def test_alpha_written_to_jpeg_is_flattened_onto_white_with_a_warning():
    for kind, depth in [(RGBA, 8), (GRAY_ALPHA, 8), (RGBA, 16)]:
        stored = picture(32, 32, PNG_CHANNELS[kind], grain=16)
        alpha = stored[..., -1:] / 255
        data = png(stored.astype(int) * (257 if depth == 16 else 1), kind, depth)
        flat = run(data, "pad --pad 0 -f jpeg --quality 100 --chroma 444", warning="onto white")
        same(pixels(flat), stored[..., :-1] * alpha + 255 * (1 - alpha), kind, within=4)


def test_channels_converts_as_pillow_does():
    for channels in (1, 2, 3, 4):
        data = saved(noise(40, 50, channels), "PNG")
        for name, mode in [("gray", "L"), ("rgb", "RGB"), ("bgr", "RGB"), ("rgba", "RGBA")]:
            wanted = pixels(opened(data).convert(mode))[..., :: -1 if name == "bgr" else 1]
            same(samples(data, f"convert-fp32 --channels {name}"), wanted, (channels, name))
    deep = noise(9, 9, 3, levels=65536)
    gray = result(png(deep, RGB, 16), "convert-fp32 --channels gray")
    same(gray[0], deep @ [0.299, 0.587, 0.114] / 65535, within=2e-7)
    assert (result(png(deep, RGB, 16), "convert-fp32 --channels rgba")[3] == 1).all()


def test_indexed_keeps_the_labels_the_palette_and_its_transparency():
    for depth, effort in [(2, "small"), (8, "fast")]:
        labels, colours = noise(400, 500, 1, levels=4), noise(4, 3).tobytes()
        data = png(
            labels, PALETTE, depth, before=chunk(b"PLTE", colours) + chunk(b"tRNS", b"\0\x80")
        )
        same(result(data, "pad --pad 0 --indexed")[0], labels[..., 0])
        for command, wanted in [
            ("resize --scale 2", labels.repeat(2, 0).repeat(2, 1)),
            ("resize --scale 1/2", labels[1::2, 1::2]),
            ("warp-grid --rotate 180", labels[::-1, ::-1]),
        ]:
            output = run(data, f"{command} --indexed --compression {effort}")
            same(pixels(output), wanted, command)
            assert chunks(output)[b"PLTE"] == colours and chunks(output)[b"tRNS"] == b"\0\x80"
    output = run(data, "pad --pad 1 --value 255 --indexed")
    assert pixels(output)[0, 0] == 255 and chunks(output)[b"PLTE"] == colours.ljust(768, b"\0")
    fails(
        2, "would blend the labels", "resize --scale 2 --mode bilinear --indexed input -o out.png"
    )


def test_indexed_keeps_a_label_that_the_palette_has_no_colour_for():
    labels = np.array([[[0], [1], [255]]])
    output = run(
        png(labels, PALETTE, before=chunk(b"PLTE", bytes(6))), "resize --scale 2 --indexed"
    )
    same(pixels(output), labels.repeat(2, 0).repeat(2, 1))
    assert chunks(output)[b"PLTE"] == bytes(6)


def test_indexed_leaves_the_levels_of_a_gray_mask_as_they_are():
    for depth in (8, 16):
        labels = noise(6, 6, 1, levels=1 << depth)
        output = run(png(labels, GRAY, depth), "resize --scale 2 --indexed")
        same(pixels(output), labels.repeat(2, 0).repeat(2, 1))


def test_16_bit_samples_loaded_as_fp16_draw_a_warning():
    deep = noise(6, 6, 1, levels=65536)
    for data in (png(deep, GRAY, 16), npy(deep.transpose(2, 0, 1))):
        got = result(data, "pad --pad 0 --dtype fp16", warning="11 bits")
        same(got[0], (deep[..., 0] / np.float32(65535)).astype("f2"))
    run(png(deep >> 8, GRAY), "pad --pad 0 --dtype fp16")
