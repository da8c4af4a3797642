"""What PNG, JPEG, BMP and PNM keep besides their samples, and what stops them being replaced."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from commands import fails, halfpix
from each_fault import fail_each
from imagefiles import (
    PALETTE,
    chunk,
    chunks,
    cjpeg,
    exif,
    noise,
    opened,
    picture,
    pixels,
    png,
    run,
    same,
    saved,
    segment,
    with_segments,
)
from PIL import Image, JpegImagePlugin
from rasterfiles import bmp, pnm

CAPTION = b"\x1c\2\x78\0\5Lakes"


def resource(number, data, name=b""):
    name = bytes([len(name)]) + name + bytes(1 - len(name) % 2)
    return (
        b"8BIM"
        + struct.pack(">H", number)
        + name
        + struct.pack(">I", len(data))
        + data
        + bytes(len(data) % 2)
    )


def photoshop(resources):
    pieces = (resources[at : at + 60000] for at in range(0, len(resources), 60000))
    return b"".join(segment(0xED, b"Photoshop 3.0\0" + piece) for piece in pieces)


def named_file(data):
    path = Path({0xFF: "a.jpg", 0x89: "a.png"}.get(data[0], "a.ppm"))
    path.write_bytes(data)
    return path


def replaced(data, options=""):
    path = named_file(data)
    halfpix(f"flip {options} --force {path} -o {path}")
    return path.read_bytes()


def test_a_moved_or_replaced_jpeg_is_no_coarser_than_its_input():
    photo = picture(48, 32)
    usual = opened(run(png(photo), "flip -f jpeg"))
    for quality, sampling in [(98, 0), (95, 1), (100, 2), (60, 0), (60, 2)]:
        data = saved(photo, "JPEG", quality=quality, subsampling=sampling)
        tables = opened(data).quantization if quality > 90 else usual.quantization
        for output in (
            opened(run(data, "flip -f jpeg")),
            opened(replaced(data, "then resize --scale 2")),
        ):
            assert output.quantization == tables
            assert JpegImagePlugin.get_sampling(output) == sampling
        resized = opened(run(data, "resize --scale 2 -f jpeg"))
        assert (resized.quantization, resized.layer) == (usual.quantization, usual.layer)
    data = saved(photo, "JPEG", quality=98, subsampling=0)
    output = opened(run(data, "flip --quality 90 -f jpeg"))
    assert (output.quantization, output.layer) == (usual.quantization, opened(data).layer)
    output = opened(run(data, "flip --chroma 420 -f jpeg"))
    assert (output.quantization, output.layer) == (opened(data).quantization, usual.layer)


def test_a_jpeg_that_is_turned_or_of_rgb_is_as_fine_on_every_axis_and_channel():
    data = saved(picture(48, 32), "JPEG", quality=95, subsampling=1)
    output = opened(run(with_segments(data, segment(0xE1, b"Exif\0\0" + exif(6))), "flip -f jpeg"))
    steps = np.reshape(opened(data).quantization[0], (8, 8))
    same(np.reshape(output.quantization[0], (8, 8)), np.minimum(steps, steps.T))
    assert JpegImagePlugin.get_sampling(output) == 0
    data = cjpeg(picture(48, 32), "-rgb", "-quality", "95")
    output = opened(run(data, "flip -f jpeg"))
    assert (np.array(output.quantization[1]) <= opened(data).quantization[0]).all()
    assert JpegImagePlugin.get_sampling(output) == 0


def test_iptc_goes_through_jpeg_and_png_without_photoshops_thumbnail():
    jpeg, many = cjpeg(picture(20, 10)), b"\x1c\2\x19\0\6a word" * 7000
    for records in CAPTION + b"\x1c\2\5\0\2ab", many:
        resources = resource(0x40C, bytes(28) + jpeg + b"?", b"ab") + resource(0x404, records)
        data = with_segments(jpeg, photoshop(resources))
        assert b"Photoshop" not in run(data, "flip -f jpeg")
        for source in data, run(data, "flip --keep-metadata -f png"):
            output = run(source, "flip --keep-metadata -f jpeg")
            pieces = [body[14:] for name, body in opened(output).applist if name == "APP13"]
            assert b"".join(pieces) == resource(0x404, records)
            assert output.count(b"\xff\xd8\xff") == 1


def test_comments_keep_their_bytes_in_either_encoding():
    texts = [b"plain", "Zürich".encode("latin-1"), "東京".encode()]
    data = with_segments(cjpeg(picture(20, 10)), b"".join(segment(0xFE, text) for text in texts))
    assert b"plain" not in run(data, "flip -f jpeg")
    as_png = run(data, "flip --keep-metadata -f png")
    assert chunk(b"tEXt", b"Comment\0" + texts[1]) in as_png
    assert opened(as_png).text["Comment"] == "東京"
    for output in replaced(data), run(as_png, "flip --keep-metadata -f jpeg"):
        assert [body for name, body in opened(output).applist if name == "COM"] == texts


def test_a_pngs_text_and_time_are_kept_but_no_picture_in_them():
    time, long = chunk(b"tIME", struct.pack(">H5B", 2020, 1, 2, 3, 4, 5)), "word " * 20000
    before = chunk(b"tEXt", b"Author\0Someone") + chunk(b"tEXt", b"Empty\0")
    before += chunk(b"zTXt", b"Description\0\0" + zlib.compress(long.encode()))
    before += chunk(b"tEXt", b"Preview\0data:image/png;base64,iVBORw0KGgo")
    after = chunk(b"iTXt", b"Title\0\1\0ja\0\0" + zlib.compress("東京".encode())) + time
    data = png(noise(5, 6, 3), before=before, after=after)
    assert list(chunks(run(data, "flip"))) == [b"IHDR", b"IDAT", b"IEND"]
    for output in replaced(data), run(data, "flip --keep-metadata"):
        wanted = {"Author": "Someone", "Empty": "", "Description": long, "Title": "東京"}
        assert opened(output).text == wanted
        assert time in output
    assert segment(0xFE, b"Author: Someone") in run(data, "flip --keep-metadata -f jpeg")


def test_a_file_that_holds_more_than_its_picture_is_not_replaced():
    photo = picture(40, 30)
    jpeg, still, other = cjpeg(photo), png(photo), Image.fromarray(255 - photo)
    video = b"\0\0\0\x18ftypmp42" + noise(3000).tobytes()
    gain_map = segment(0xE2, b"urn:iso:std:iso:ts:21496:-1\0\0\0\0\0")
    bomb = chunk(b"zTXt", b"Comment\0\0" + zlib.compress(b"a" * (17 << 20)))
    for data, lost in [
        (saved(photo, "MPO", save_all=True, append_images=[other]), "MPO"),
        (with_segments(jpeg, gain_map) + jpeg, "gain map"),
        (jpeg + bytes(70000) + video, "video"),
        (cjpeg(photo, "-progressive") + video, "video"),
        (jpeg + jpeg, "another picture"),
        (jpeg[:-2] + jpeg, "another picture"),
        (with_segments(jpeg, segment(0xE1, b"http://ns.adobe.com/xmp/extension/\0?")), "XMP"),
        (with_segments(jpeg, segment(0xE3, bytes(60000)) * 2), "header"),
        (saved(photo, "PNG", save_all=True, append_images=[other]), "frames"),
        (png(photo, after=chunk(b"gdAT", still)), "gain map"),
        (png(photo, after=chunk(b"mkBT", bytes(70000))), "chunks of its own"),
        (png(photo, after=bomb), "over the limit"),
        (still + b"a note", "data after"),
        (pnm(photo) * 2, "another picture"),
        (pnm(photo, plain=True) + b"7", "data after"),
    ]:
        path = named_file(data)
        fails(1, f"would lose .*{lost}.*--drop-extras", f"flip --force {path} -o {path}")
        assert path.read_bytes() == data
        same(pixels(replaced(data, "--drop-extras")), photo[:, ::-1], lost, within=60)
    for data in [
        jpeg + bytes(5000) + b"\xff\r\n",
        with_segments(jpeg, gain_map + segment(0xE2, b"MPF\0" + exif(1)) + segment(0xE5, b"note")),
        with_segments(jpeg, segment(0xE1, b"Exif\0\0" + exif(1) + jpeg)),
        still + b"\n",
        pnm(photo) + b"\n",
    ]:
        same(pixels(replaced(data)), photo[:, ::-1], within=60)


def test_an_index_past_the_palette_stays_black_beside_a_colour_that_is_added():
    indices, colours = noise(300, 1000, 1, levels=3), noise(3, 3)
    indices[-1, -1] = 3
    wanted = np.vstack([colours, [0, 0, 0]])[indices[..., 0]]
    wanted = np.pad(wanted, [(1, 1), (1, 1), (0, 0)], constant_values=255)
    for data in [
        png(indices, PALETTE, before=chunk(b"PLTE", colours.tobytes())),
        bmp(indices[..., 0], 4, top_down=True, palette=colours),
    ]:
        for piped in False, True:
            output = opened(run(data, "pad --pad 1 --value 1 -f png", piped=piped))
            same(pixels(output), np.pad(indices, [(1, 1), (1, 1), (0, 0)], constant_values=4))
            same(pixels(output.convert("RGB")), wanted)
    assert opened(run(saved(noise(5, 7, 1), "BMP"), "flip -f png")).mode == "L"


def test_oblong_pixels_keep_their_ratio_without_keep_metadata():
    data = png(noise(40, 40, 3), before=chunk(b"pHYs", struct.pack(">IIB", 1, 2, 0)))
    for source in data, run(data, "flip -f jpeg"):
        x, y = opened(run(source, "resize --size 30x40 -f png")).info["aspect"]
        assert x / y == pytest.approx(0.375, rel=0.01)
        x, y = opened(run(source, "resize --size 30x40 -f jpeg")).info["jfif_density"]
        assert x / y == pytest.approx(0.375, rel=0.01)


def test_compare_knows_of_further_views_and_frames_but_not_of_a_gain_map():
    photo = picture(400, 300)
    other, small = Image.fromarray(255 - photo), Image.fromarray(photo[:99, :99, 0])
    for data, status in [
        (saved(photo, "MPO", save_all=True, append_images=[other]), 1),
        (saved(photo, "PNG", save_all=True, append_images=[other]), 1),
        (pnm(photo) * 2, 2),  # found only at its end, too late to count
        (saved(photo, "MPO", save_all=True, append_images=[small]), 0),
    ]:
        Path("first.png").write_bytes(png(pixels(data)))
        fails(status, "", f"compare {named_file(data)} first.png")


def test_each_allocation_may_fail_while_colours_captions_and_a_palette_are_kept():
    before = chunk(b"gAMA", struct.pack(">I", 100000)) + chunk(b"tEXt", b"Author\0Someone")
    mask = png(noise(3, 4, 1, levels=2), PALETTE, before=before + chunk(b"PLTE", bytes(6)))
    jpeg = with_segments(cjpeg(picture(8, 8)), photoshop(resource(0x404, CAPTION)))
    for data, output in (mask, "o.png"), (mask, "o.jpg"), (mask, "o.ppm"), (jpeg, "o.png"):
        options = "" if output == "o.ppm" else "--keep-metadata"
        fail_each("ALLOCATION", data, f"flip -j 1 {options}", output)
