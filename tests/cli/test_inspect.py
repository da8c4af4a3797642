"""The info command."""

import json
import re
from pathlib import Path

import numpy as np
from commands import fails, finished, halfpix
from PIL import Image, ImageCms
from steps import photo


def test_info_states_an_array_as_it_is_stored_whatever_its_shape():
    array = np.full((9, 7000, 3), 2, ">f8")
    array[0, 0] = np.nan, np.inf, -np.inf
    array[8, 6999] = 1, 3, 2
    np.save("odd\nname", array)
    np.save("none", np.full(3, np.nan, "f2"))
    lines = [
        json.loads(line) for line in halfpix("info --json 'odd\nname.npy' none.npy").splitlines()
    ]
    keys = ["file", "format", "shape", "dtype", "min", "max", "mean", "nan", "inf"]
    keys += ["orientation", "profile"]
    assert [[line[key] for key in keys] for line in lines] == [
        ["odd\nname.npy", "npy", [9, 7000, 3], "fp64", 1, 3, 2, 1, 2, 1, None],
        ["none.npy", "npy", [3], "fp16", None, None, None, 3, 0, 1, None],
    ]
    assert [key for key in lines[0] if key in keys] == keys


def test_info_states_an_image_upright_with_its_profile():
    image = Image.fromarray(np.tile(np.uint8([51, 102, 255]), (4, 6, 1)))
    exif = Image.Exif()
    exif[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.save("a.png", exif=exif, icc_profile=profile)
    with Path("a.png").open() as file:
        text = halfpix("info -", stdin=file)
    parts = ["shape        (3, 6, 4), 4x6 pixels", "uint8", "min          0.2", "max          1"]
    parts += ["mean         0.5333333", "orientation  6", "profile      sRGB"]
    assert re.search(".*".join(map(re.escape, parts)), text, re.S), text
    line = json.loads(halfpix("info --json --no-orient --unscaled a.png"))
    assert (line["shape"], line["min"], line["mean"]) == ([3, 4, 6], 51, 136)


def test_info_names_a_bad_file_and_goes_on():
    photo("a.png", 16, 12)
    Path("cut.png").write_bytes(Path("a.png").read_bytes()[:100])
    done = finished("info --json cut.png a.png")
    assert done.returncode == 1 and done.stderr.startswith("halfpix: cut.png: ")
    assert done.stdout.startswith('{"file":"a.png"')
    fails(2, "needs a file", "info")
