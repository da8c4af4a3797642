"""Replacing an input loses nothing but what the steps take."""

import base64
import json
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from imagefiles import GRAY, chunk, png
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from steps import levels, noise, photo, rng, run, same, step
from tifffiles import by_tags, packed


def replace(command, name, **expected):
    run(f"{command} --force {name} -o {name}", **expected)


def write_tensors(tensors, notes):
    header, at = {"__metadata__": notes}, 0
    for name, x in tensors.items():
        header[name] = {"dtype": "F32", "shape": x.shape, "data_offsets": [at, at := at + x.nbytes]}
    text = json.dumps(header).encode()
    data = struct.pack("<Q", len(text)) + text + b"".join(x.tobytes() for x in tensors.values())
    Path("t.safetensors").write_bytes(data)
    return data


def header_of(name):
    data = Path(name).read_bytes()
    return json.loads(data[8 : 8 + struct.unpack_from("<Q", data)[0]])


@pytest.mark.parametrize("kind", ["u1", "u2", "i2", "i8", "f2", "f8"])
def test_an_array_keeps_its_type(kind):
    np.save("x.npy", x := rng.integers(0, 250, (6, 8)).astype(kind))
    replace("flip", "x.npy")
    same(np.load("x.npy"), x[:, ::-1])
    replace("resize --size 4x6 --mode area", "x.npy")
    got = np.load("x.npy")
    assert got.dtype == kind
    means = x[:, ::-1].astype("f8").reshape(6, 4, 2).mean(2)
    np.testing.assert_allclose(got, means, rtol=0, atol=0 if got.dtype.kind == "f" else 0.5)
    replace("convert-fp32", "x.npy")
    assert np.load("x.npy").dtype == "f4"


def test_a_border_that_the_type_cannot_hold_fails():
    np.save("x.npy", x := np.ones((6, 8), "i2"))
    for command in "pad --pad 1 --value 1e6", "warp-grid --rotate 9 --value nan":
        replace(command, "x.npy", says="no value of its type, int16.*convert-fp32", status=1)
    same(np.load("x.npy"), x)


def test_an_overshoot_is_clamped_to_the_type():
    np.save("x.npy", x := np.array([[-128] * 4 + [127] * 4], "i1"))
    want = np.rint(step("resize --size 24x1", x)).clip(-128, 127).astype("i1")
    replace("resize --size 24x1", "x.npy")
    same(np.load("x.npy"), want)


def test_a_tensor_keeps_its_name_and_the_notes_of_its_file():
    write_tensors({"depth": (x := noise(3, 4))}, notes := {"unit": "m\u00e8tre"})
    replace("flip", "t.safetensors")
    header = header_of("t.safetensors")
    assert header.pop("__metadata__") == notes and list(header) == ["depth"]
    same(step("convert-fp32 t.safetensors"), x[:, ::-1])


def test_a_file_that_holds_more_than_the_result_fails_unless_that_may_go():
    before = write_tensors({"a": noise(3, 4), "b": noise(3, 4)}, {})
    replace("flip --tensor a", "t.safetensors", says="other tensors.*--drop-extras", status=1)
    assert Path("t.safetensors").read_bytes() == before
    replace("flip --tensor a --drop-extras", "t.safetensors")
    assert "b" not in header_of("t.safetensors")

    Image.frombytes("CMYK", (8, 8), levels(256).tobytes()).save("ink.tif")
    replace("flip", "ink.tif", says="CMYK.*--drop-extras", status=1)
    assert Image.open("ink.tif").mode == "CMYK"

    Image.new("RGBA", (8, 8)).save("misnamed.jpg", "PNG")
    replace("flip", "misnamed.jpg", says="alpha.*--drop-extras", status=1)


def test_a_chain_that_changes_nothing_leaves_the_file_untouched():
    photo("a.jpg", 40, 30)
    before = Path("a.jpg").stat()
    unchanging = ["resize --fit 99x99 --no-enlarge", "pad --multiple 10", "crop --size 40x30"]
    for command in [*unchanging, "flip then flip", "warp-grid --rotate 360"]:
        replace(command, "a.jpg")
        after = Path("a.jpg").stat()
        assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns), command
    for command in "flip", "flip then warp-grid --rotate 0", "warp-grid --rotate 0 --size 20x10":
        data = Path("a.jpg").read_bytes()
        replace(command, "a.jpg")
        assert Path("a.jpg").read_bytes() != data, command
    replace("pad --pad 0 --quality 20", "a.jpg")
    assert Path("a.jpg").stat().st_size < before.st_size
    replace("pad --pad 0 --channels gray", "a.jpg")
    assert Image.open("a.jpg").mode == "L"


def test_pages_are_left_untouched_unless_the_steps_change_one():
    first = Image.new("L", (8, 8))
    first.save("a.tif", save_all=True, append_images=[Image.new("L", (12, 8))])
    before = Path("a.tif").read_bytes()
    replace("pad --multiple 4", "a.tif")
    assert Path("a.tif").read_bytes() == before
    replace("pad --multiple 8", "a.tif")
    (pages := Image.open("a.tif")).seek(1)
    assert pages.size == (16, 8)


def test_data_after_a_webp_or_inside_any_formats_metadata_is_not_lost():
    picture, notes = photo("a.webp", 8, 8), PngInfo()
    Path("a.webp").write_bytes(Path("a.webp").read_bytes() + b"a video")
    replace("flip", "a.webp", says="data after.*--drop-extras", status=1)
    picture.save("a.webp", xmp=b'<x xmlns:d="http://ns.google.com/photos/1.0/depthmap/"/>')
    replace("flip", "a.webp", says="depth map.*--drop-extras", status=1)
    notes.add_text("scene", base64.b64encode(rng.bytes(300)).decode())
    picture.save("a.png", pnginfo=notes)
    replace("flip", "a.png", says="encoded data.*--drop-extras", status=1)


def test_an_option_that_changes_nothing_leaves_the_file_untouched_too():
    photo("a.jpg", 40, 30)
    before = Path("a.jpg").read_bytes()
    for options in "--channels rgb", "--depth 8", "--allow-truncated":
        replace("resize --fit 99x99 --no-enlarge " + options, "a.jpg")
        assert Path("a.jpg").read_bytes() == before, options
    Path("a.jpg").write_bytes(before[:-200])
    replace("pad --pad 0 --allow-truncated", "a.jpg", says="truncated")
    assert step("flip a.jpg").shape == (3, 30, 40)
    for mode, options, result in ("P", "--channels rgb", "RGB"), ("1", "--depth 8", "L"):
        Image.new(mode, (8, 8)).save("a.png")
        replace("pad --pad 0 " + options, "a.png")
        assert Image.open("a.png").mode == result


@pytest.mark.parametrize("bits", [1, 2, 4, 10, 12])
def test_levels_of_an_odd_depth_keep_it_and_their_numbers(bits):
    top = 2**bits - 1
    x = rng.integers(0, top + 1, (5, 11), "u2" if bits > 8 else "u1")
    wanted = np.pad(x[:, ::-1], 1, constant_values=top)

    def files(x):
        height, width = x.shape
        made = {"a.tif": by_tags(width, height, bits, packed(x, bits))}
        made["a.pgm"] = b"P5\n%d %d\n%d\n" % (width, height, top)
        made["a.pgm"] += x.astype(x.dtype.newbyteorder(">")).tobytes()
        if bits == 1:
            made["a.pgm"] = b"P4\n%d %d\n" % (width, height) + packed(1 - x, 1)
        return made | ({"a.png": png(x[..., None], GRAY, bits)} if bits < 8 else {})

    for name, data in files(x).items():
        Path(name).write_bytes(data)
        Path("wanted").write_bytes(files(wanted)[name])
        replace("flip then pad --pad 1 --value 1", name)
        same(step(f"convert-fp32 --unscaled {name}"), step("convert-fp32 --unscaled wanted"))
        assert bits > 1 or Image.open(name).mode == "1"
        assert name != "a.png" or Path(name).read_bytes()[24] == bits
        replace("resize --scale 2 --mode bilinear", name)
        assert step(f"convert-fp32 --unscaled {name}").max() == max(top, 255)


def test_a_palette_is_not_lost_where_it_cannot_be_kept():
    picture = Image.fromarray(np.arange(256, dtype="u1").reshape(16, 16))
    picture.putpalette(bytes(range(256)) * 3)
    picture.save("a.png")
    replace("pad --pad 1 --value 1,0,0", "a.png", says="palette.*--drop-extras", status=1)
    replace("resize --scale 2", "a.png")
    assert Image.open("a.png").mode == "RGB"


def test_the_axes_that_tifffile_gave_the_pages_are_not_lost():
    for shape, kind in ((5, 6, 7), "minisblack"), ((5, 6, 7, 3), "rgb"):
        tifffile.imwrite("a.tif", x := levels(*shape), photometric=kind)
        replace("flip", "a.tif")
        same(tifffile.imread("a.tif"), x[:, :, ::-1])
    tifffile.imwrite("a.tif", levels(2, 5, 6, 7), photometric="minisblack")
    replace("flip", "a.tif", says="description of its pages.*--drop-extras", status=1)


def test_a_pnms_comments_stay_and_a_pngs_calibration_is_not_lost():
    Path("a.pgm").write_bytes(b"P5 # Scale 0.003\r2 #\n1\n255\n#\2")
    replace("flip", "a.pgm")
    assert Path("a.pgm").read_bytes() == b"P5\n# Scale 0.003\n#\n2 1\n255\n\2#"
    Path("a.png").write_bytes(png(levels(2, 2, 3), before=chunk(b"sCAL", b"\0011\0001")))
    replace("flip", "a.png", says="calibration.*--drop-extras", status=1)


def test_a_pfms_scale_is_not_lost():
    values = np.array([1, 2], "<f4")
    for scale in b"-1", b"-1.000000", b"-1.0e+00":
        Path("a.pfm").write_bytes(b"Pf\n2 1\n%s\n" % scale + values.tobytes())
        replace("flip", "a.pfm")
        assert Path("a.pfm").read_bytes().endswith(values[::-1].tobytes())
    for scale in b"-0.003922", b"-10", b"-1.5", b"-1e2":
        Path("a.pfm").write_bytes(b"Pf\n2 1\n%s\n" % scale + values.tobytes())
        replace("flip", "a.pfm", says="its scale.*--drop-extras", status=1)
