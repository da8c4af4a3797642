"""The named presets, against Pillow."""

import re
from pathlib import Path

import numpy as np
from PIL import Image
from steps import f4, photo, planes, run, same, step


def test_imagenet_and_clip_give_the_bits_of_pillow_and_numpy():
    imagenet = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    clip = [0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711]
    for file, w, h, mode in (
        ("wide.jpg", 403, 301, "RGB"),
        ("tall.jpg", 90, 133, "L"),
        ("clear.png", 50, 50, "RGBA"),
    ):
        image = photo(file, w, h, mode).convert("RGB")
        for name, short, resample, numbers in (
            ("imagenet", 256, "BILINEAR", imagenet),
            ("imagenet-v2", 232, "BILINEAR", imagenet),
            ("clip", 224, "BICUBIC", clip),
        ):
            size = [short * side // min(w, h) for side in (w, h)]
            left, top = (round((side - 224) / 2) for side in size)
            window = image.resize(size, Image.Resampling[resample]).crop(
                (left, top, left + 224, top + 224)
            )
            mean, std = f4(numbers)[..., None, None]
            same(step(f"preset {name} {file}"), (planes(window) - mean) / std)


def test_yolo_letterboxes_on_gray():
    image = photo("in.png", 640, 101)
    want = np.pad(planes(image), [(0, 0), (269, 270), (0, 0)], constant_values=114 / 255)
    same(step("preset yolo in.png"), want)


def test_what_list_prints_can_be_pasted():
    photo("in.jpg", 70, 50, "L")
    listed = re.findall("# (.*)\nhalfpix (.*)\n", run("preset --list").decode())
    assert [name for name, _ in listed] == ["imagenet", "imagenet-v2", "clip", "yolo"]
    for name, chain in listed:
        same(step(f"{chain} in.jpg"), step(f"preset {name} in.jpg"))


def test_the_users_options_override_a_presets():
    image, exif = photo("plain.png", 60, 40), Image.Exif()
    exif[0x0112] = 6
    image.save("tagged.png", exif=exif)
    image.transpose(Image.Transpose.ROTATE_270).save("turned.png")
    same(step("preset clip tagged.png"), step("preset clip plain.png"))
    same(step("preset --orient clip tagged.png"), step("preset clip turned.png"))
    same(step("preset yolo tagged.png"), step("preset yolo turned.png"))
    same(step("preset yolo --no-orient tagged.png"), step("preset yolo plain.png"))
    same(step("preset yolo --channels bgr plain.png"), step("preset yolo plain.png")[::-1])


def test_a_preset_is_a_link_of_a_chain_and_makes_a_tensor():
    photo("in.jpg", 70, 50)
    want = step("preset imagenet in.jpg")
    same(step("pad --pad 0 then preset imagenet then convert-fp16 in.jpg"), want.astype("f2"))
    assert run("preset imagenet in.jpg -o - -f raw") == want.tobytes()
    run("preset yolo in.jpg -o out/")
    assert np.load("out/in.npy").shape == (3, 640, 640)


def test_a_tiff_alone_is_turned_upright_as_pillow_opens_it():
    image, exif = photo("plain.png", 60, 40), Image.Exif()
    exif[0x0112] = 6
    image.save("tagged.tif", exif=exif)
    image.transpose(Image.Transpose.ROTATE_270).save("turned.png")
    same(step("preset clip tagged.tif"), step("preset clip turned.png"))
    same(step("preset clip --no-orient tagged.tif"), step("preset clip plain.png"))
    printed = run("preset clip --print").decode().removeprefix("halfpix")
    same(step(f"{printed} tagged.tif"), step("preset clip turned.png"))


def test_a_nodata_tag_changes_no_number():
    image = photo("plain.png", 60, 40)
    image.save("holes.tif", tiffinfo={42113: "7"})
    for name in "imagenet", "yolo":
        same(step(f"preset {name} holes.tif"), step(f"preset {name} plain.png"))


def test_wrong_uses_are_usage_errors():
    Path("vit").mkdir()
    for words, says in {
        "resnet in.jpg -o out.npy": "imagenet, imagenet-v2, clip or yolo",
        "model/ in.jpg -o out.npy": "put --from before a model's folder",
        "vit in.jpg -o out.npy": "put --from before a model's folder",
        "-o out.npy": "needs a name",
        "imagenet --short 300 in.jpg -o out.npy": "no option --short",
        "imagenet --set size=3 in.jpg -o out.npy": "--set has no effect without --from",
        "--list imagenet": "stands alone",
        "--list -o list.txt": "stands alone",
    }.items():
        run(f"preset {words}", says=says, status=2)
