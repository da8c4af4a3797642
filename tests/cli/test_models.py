"""halfpix preset --from. scripts/check-matching holds it against the libraries themselves."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
from commands import ROOT, TESTDATA
from models import chain, folder, model, refused, tensors
from PIL import Image
from steps import close, f4, photo, planes, run, same, step

CLASSES = re.findall(r'^    \{"(\w+)"', (ROOT / "lib/models/classes.c").read_text(), re.M)


def test_each_class_gives_the_recorded_bits_of_its_library_in_every_key():
    cases = [json.loads(line) for line in (TESTDATA / "models.jsonl").read_text().splitlines()]
    assert {case["class"] for case in cases} == {*CLASSES, "timm", "open_clip"}
    for case in cases:
        name, files = case["class"], {"timm": "config", "open_clip": "open_clip_config"}
        if name in files:
            folder(**{files[name]: case["config"]})
        else:
            model(name, **case["config"])
        for number, (w, h) in enumerate(case["images"]):
            samples = hashlib.shake_128().digest(3 * w * h)
            Path(f"{number}.ppm").write_bytes(b"P6 %d %d 255\n" % (w, h) + samples)
        inputs = " ".join(f"{number}.ppm" for number in range(len(case["images"])))
        bounded = name in ("DINOv3ViT", "Phi4Multimodal", "RfDetr")  # see the tests of floats
        for backend, want in case["digests"].items():
            hashed = hashlib.sha256()
            for key, array in sorted(tensors(f"--exact {backend} --stack {inputs}").items()):
                hashed.update(f"{key} {array.itemsize} {list(array.shape)}".encode())
                hashed.update(b"" if bounded and "pixel_values" in key else array.tobytes())
            assert hashed.hexdigest()[:16] == want, (case, backend)


def test_the_manual_lists_the_classes_of_the_table():
    page = (ROOT / "man/halfpix-preset.1").read_text()
    assert re.findall(r"\w+", re.search(r"ragged.*\n([^.]*)", page)[1]) == CLASSES


def test_each_back_end_scales_with_its_own_roundings():
    x = np.tile(np.arange(256, dtype="u1"), (3, 1, 1))
    Image.fromarray(x.transpose(1, 2, 0)).save("in.png")
    numbers = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
    mean, std = f4(list(numbers.values()))[..., None, None]
    for factor in 1 / 255, 1 / 127.5, 0.0078:
        model("ViT", do_resize=False, rescale_factor=factor, **numbers)
        unit = f4(1 / factor)
        same(step("preset --from m in.png"), (f4(x) - mean * unit) / (std * unit))
        same(step("preset --from m --exact pillow in.png"), (f4(x * factor) - mean) / std)
        model("ViT", do_resize=False, rescale_factor=factor, do_normalize=False)
        same(step("preset --from m in.png"), f4(x) * f4(factor))
    model("ViT", do_resize=False, do_rescale=False, do_normalize=False)
    same(step("preset --from m in.png"), x)


def test_dinov3_resizes_floats():
    image = photo("in.png", 50, 31)
    model("DINOv3ViT", size={"height": 12, "width": 20}, image_mean=0.5, image_std=0.25)
    want = [
        np.array(Image.fromarray(plane).resize((20, 12), Image.BILINEAR)) for plane in planes(image)
    ]
    close(step("preset --from m in.png"), (np.array(want) - 0.5) / 0.25, 4)
    refused("DINOv3ViT has no PIL back end", "--from m --exact pillow")


def test_settings_and_their_class_are_found_as_transformers_finds_them():
    model("CLIP", size=30)
    want = chain()
    assert "--short 30 " in want
    clip, other = (
        json.loads(Path("m/preprocessor_config.json").read_text()),
        {"image_processor_type": "ViTImageProcessor"},
    )
    for files in (
        {"preprocessor_config": {"size": 30, "feature_extractor_type": "CLIPFeatureExtractor"}},
        {"preprocessor_config": {"size": 30, "image_processor_type": "CLIPImageProcessorFast"}},
        {"preprocessor_config": clip | {"feature_extractor_type": "ViTFeatureExtractor"}},
        {"preprocessor_config": {"size": 30}, "config": {"model_type": "kosmos-2"}},
        {
            "preprocessor_config": clip,
            "config": {"model_type": "vit"},
            "processor_config": {"patch_size": 9},
        },
        {"processor_config": {"image_processor": clip}},
    ):
        folder(**files)
        for path in "m", "m/", *(f"m/{name}.json" for name in files):
            assert chain(f"--from {path}") == want, (files, path)
    folder(processor_config={"image_processor": clip}, preprocessor_config=other)
    assert chain() == want and "--size 224x224" in chain("--from m/preprocessor_config.json")
    timm = {"input_size": [3, 20, 20], "crop_pct": 0.5, "test_input_size": [3, 9, 9]}
    for config in {"pretrained_cfg": timm}, {"architecture": "resnet18"} | timm:
        folder(config=config, preprocessor_config=other)
        assert "--short 40 --mode bicubic --exact pillow then crop --size 20x20 " in chain()
    refused("timm resizes with Pillow", "--from m --exact torchvision")


def test_old_spellings_and_nulls_mean_what_they_do_in_transformers():
    for name, old, new in (
        ("ViT", {"size": [20, 30]}, {"size": {"height": 20, "width": 30}}),
        ("ViT", {"size": 20, "default_to_square": False}, {"size": {"shortest_edge": 20}}),
        ("Detr", {"size": 40, "max_size": 70}, {"size": {"shortest_edge": 40, "longest_edge": 70}}),
        ("Detr", {"size": 40}, {"size": {"shortest_edge": 40, "longest_edge": 1333}}),
        ("Detr", {"pad_and_return_pixel_mask": False, "pad_size": 9}, {"do_pad": False}),
        ("Mask2Former", {"max_size": 900}, {"size": {"shortest_edge": 800, "longest_edge": 900}}),
        (
            "Qwen2VL",
            {"min_pixels": 9, "max_pixels": 900},
            {"size": {"shortest_edge": 9, "longest_edge": 900}},
        ),
        (
            "Qwen2VL",
            {"size": {"shortest_edge": 9, "longest_edge": 900, "min_pixels": 1, "max_pixels": 2}},
            {"min_pixels": 9, "max_pixels": 900},
        ),
        ("VideoLlava", {"size": {"shortest_edge": 40, "longest_edge": 70}}, {"size": 40}),
        ("VideoLlava", {"size": 40, "default_to_square": True}, {"size": {"shortest_edge": 40}}),
        ("OwlViT", {"rescale": False}, {"do_rescale": False}),
        ("ViT", {"do_resize": None, "do_rescale": None}, {"do_resize": False, "do_rescale": False}),
        ("Sam", {"pad_size": None}, {"do_pad": False}),
        ("Idefics", {"image_size": 20}, {"size": 20}),
    ):
        model(name, **old)
        got = chain()
        model(name, **new)
        assert got == chain(), (name, old)


def test_a_config_is_read_as_editors_and_python_save_it():
    model("ViT", size=20)
    want = chain()
    text = """{
      "image_processor_type": "ViTImageProcessor", "resample": 2.0, "do_resize": 1,
      "size": {"height": 20.0, "width": 2e1, "shortest_edge": null}, "crop_size": null,
      "best": NaN, "bounds": [-Infinity, Infinity], "seed": 123456789012345678901234567890,
      "note": "a \\" NaN \\u0000 %s", "do_new_thing": false, "_max_size": 9, "do_center_crop": null
    }""" % ("[" * 99)
    folder(preprocessor_config=b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert chain() == want
    assert run("preset --from /dev/stdin --print", text.encode()).decode() == want


def test_a_file_that_is_no_config_is_a_usage_error_that_says_why():
    for data, says in (
        (b"", "not valid JSON, at line 1"),
        (b'{\n"size": 2,\n}', "not valid JSON, at line 3"),
        (b'{"size": "\\', "not valid JSON"),
        (b"\x89PNG\r\n\0", "not valid JSON"),
        (b"[1]", "holds a list"),
        ("{}".encode("utf-16"), "UTF-16"),
        (b"version https://git-lfs.example/spec/v1\n", "Git LFS"),
        (b'{"a":' * 100000, "limit of 64 levels"),
        (b" " * (8 << 20) + b"{}", "limit of 8 MiB"),
        (b"{}", "names no class"),
    ):
        folder(preprocessor_config=data)
        refused(f"^halfpix: m/preprocessor_config.json: .*{says}")
    refused("limit of 8 MiB", "--from /dev/zero")
    refused("google/vit: No such file.* on disk", "--from google/vit")
    refused("expected PATH", "--from ''")
    folder(config={"model_type": "vit"})
    refused("m/: has no preprocessor_config.json")
    folder(processor_config={"image_processor": 3})
    refused('"image_processor": 3 should be an object')


def test_what_is_not_reproduced_is_refused_by_name():
    nan = float("nan")
    for name, settings, says in (
        ("LlavaNext", {"image_grid_pinpoints": [[1]]}, "should list 1 to 1024 pairs"),
        ("Aria", {"split_image": True}, '"split_image": true may change the result'),
        ("Mllama", {"max_image_tiles": 10**9}, "over the limit of 1024 tiles"),
        ("Siglip2", {"do_resize": False}, '"do_resize": false is a setting of Siglip2'),
        ("Donut", {"resample": None}, '"resample": null is a setting of Donut'),
        ("Phi4Multimodal", {"do_rescale": False}, '"do_rescale": false is a setting'),
        ("Owlv2", {}, '"Owlv2ImageProcessor" is not a class that'),
        ("*", {}, "is not a class that"),
        ("ViT", {"auto_map": {"AutoImageProcessor": "a.B"}}, "code of the model's own"),
        ("Gemma3", {"do_pan_and_scan": True}, '"do_pan_and_scan" needs a number'),
        ("ViT", {"crop_pct": 0.9}, '"crop_pct": 0.9 may change the result.* for ViT'),
        ("Llava", {"do_pad": True}, '"do_pad": true is a setting of Llava'),
        ("Segformer", {"do_center_crop": True}, '"do_center_crop": true is a setting'),
        ("Beit", {"do_pad": True, "pad_size": 300}, '"pad_size": 300 is a setting'),
        ("MobileViT", {"do_normalize": True}, '"do_normalize": true is a setting'),
        ("ViT", {"data_format": "channels_last"}, '"data_format"'),
        ("ViT", {"resample": 5}, '"resample": 5 is a setting'),
        ("ViT", {"size": {"longest_edge": 9}}, '"size": {"longest_edge": 9} is a setting'),
        ("DPT", {"size": 42, "ensure_multiple_of": 28}, '"ensure_multiple_of": 28 is a setting'),
        ("Pixtral", {"patch_size": [8, 16]}, '"patch_size"'),
        ("ViT", {"do_center_crop": True}, 'needs a "crop_size"'),
        ("ViT", {"size": 22.5}, '"size": 22.5 should be a size in whole numbers'),
        ("ViT", {"size": {"height": 0, "width": 9}}, "should be a size"),
        ("ViT", {"size": {"height": 9, "width": 9, "depth": 9}}, "should be a size"),
        ("ViT", {"do_resize": "false"}, "should be true or false"),
        ("ViT", {"image_mean": [0.5, nan, 0.5]}, '"image_mean": .*NaN.* finite'),
        ("ViT", {"image_mean": [0.5] * 99}, r"\.\.\. should be one finite number, or three"),
        ("ViT", {"image_std": [1, 0, 1]}, "would divide by 0"),
        ("ViT", {"rescale_factor": 0}, '"rescale_factor": 0 should be'),
        ("ConvNext", {"size": 9, "crop_pct": 10}, "leaves no pixel"),
        ("HunYuanVL", {"min_pixels": 99, "max_pixels": 9}, "largest area under the least"),
    ):
        model(name, **settings)
        refused(f"^halfpix: m/preprocessor_config.json: .*{says}")
    folder(preprocessor_config={}, config={"model_type": "bert"})
    refused('m/config.json: "model_type": "bert" has no image processor')
    for settings, says in (
        ({"crop_mode": "rrc"}, "crop_mode"),
        ({"interpolation": "box"}, "box"),
        ({"input_size": [1, 9, 9]}, "setting of timm"),
        ({"input_size": 9}, "should be like"),
        ({"crop_border_pixels": 2}, "crop_border_pixels"),
    ):
        folder(config={"pretrained_cfg": settings})
        refused(says)
    folder(config={"pretrained_cfg": {}, "model_args": {"img_size": 384}})
    refused('"img_size": 384 is a setting of timm')


def test_with_from_every_bare_word_is_an_input():
    model("ViT", size=4)
    for name in "a.png", "b.png", "c.png":
        photo(name, 6, 5)
    want = np.stack([step(f"preset --from m {name}") for name in ("a.png", "b.png", "c.png")])
    for command in (
        "preset a.png b.png --from m c.png",
        "pad --pad 0 a.png then preset --from m b.png c.png",
    ):
        run(f"{command} --stack -o all.npy")
        same(np.load("all.npy"), want)
    same(step("preset --from m", planes(Image.open("a.png"))), want[0])
    refused("a name or --from, not both", "clip --from m")
    refused("--exact has no effect without --from", "clip --exact pillow")
    refused("--unscaled does not go with", "--from m --unscaled")
    run("preset --list --from m", says="stands alone", status=2)


def test_settings_for_sound_are_passed_over_and_own_code_can_be_declined():
    model("Siglip")
    want = chain()
    model("Siglip", feature_size=128, padding_value=0.0)
    refused("feature_size")
    model("Siglip", feature_size=128, padding_value=0.0, sampling_rate=16000)
    assert chain() == want
    model("Siglip", auto_map={"AutoImageProcessor": "own.SiglipImageProcessor"})
    refused("set auto_map=None")
    assert chain("--from m --set auto_map=None") == want


def test_print_gives_the_whole_command_quoted_for_a_shell():
    assert chain("yolo") == run("preset --list").decode().partition("# yolo\n")[2]
    model("ViT", size=4, do_normalize=False)
    steps = "then normalize --matrix '1,0,0;0,1,1' then combine --op add --with 'it'\\''s'"
    assert run(f"preset --from m --exact pillow --print --no-orient --orient {steps}").decode() == (
        f"halfpix resize --size 4x4 --mode bilinear --exact pillow {steps} "
        "--channels rgb --no-orient --orient --keep-values\n"
    )
    refused("one input at most; leave out 'b.png'", "--from m a.png b.png")
    refused("runs nothing; leave out --output", "clip -o out.npy")


def test_steps_after_a_model_that_takes_bytes_get_their_values():
    photo("in.png", 9, 7)
    model("LayoutLMv2", size=4)
    x = step("preset --from m in.png")
    assert x.dtype == "u1"
    same(step("preset --from m then convert-fp16 in.png"), x.astype("f2"))
    rest = "then normalize --mean 100 --std 50"
    printed = run(f"preset --from m --print {rest}").decode().removeprefix("halfpix")
    for command in f"preset --from m {rest}", printed:
        same(step(f"{command} in.png"), (f4(x) - 100) / 50)


def test_an_image_that_pillow_would_cut_or_clip_fails():
    Image.fromarray(np.full((5, 6), 40000, "u2")).save("deep.png")
    Image.fromarray(np.full((5, 6), 0.5, "f4")).save("floats.tif")
    for name in "ViT", "Qwen2VL", "SmolVLM":
        model(name)
        for file in "deep.png", "floats.tif":
            run(f"preset --from m {file} -o x.npy", says="not of 8 bits.*--depth 8", status=1)
    assert not Path("x.npy").exists()
    run("preset clip --strict deep.png -o x.npy")


def test_set_overrules_the_config_and_a_later_one_an_earlier():
    model("ViT", size=[20, 30], do_normalize=False, resample=3)
    want = chain()
    model("ViT", size=9)
    sets = "--set size=1 --set do_normalize=False --set 'size=[20, 30]' --set resample=3"
    assert chain(f"--from m {sets}") == want
    refused("expected KEY=VALUE", "--from m --set size")
    refused('"sise" is not a setting', "--from m --set sise=3")
    refused('"size": "big" should be a size', "--from m --set size=big")


def test_a_processor_class_that_changes_the_settings_is_followed():
    photo("in.png", 60, 20)
    config = {"image_processor_type": "GotOcr2ImageProcessor", "size": 10, "crop_to_patches": False}
    named = {"processor_class": "InternVLProcessor"}
    for files in (
        {"preprocessor_config": config | named},
        {"preprocessor_config": config, "processor_config": named},
        {"processor_config": named | {"image_processor": config}},
        {"preprocessor_config": config, "config": {"model_type": "internvl"}},
    ):
        folder(**files)
        assert step("preset --from m in.png").shape == (6 * 2 + 1, 3, 10, 10)
    assert step("preset --from m --set crop_to_patches=false in.png").shape == (3, 10, 10)


def test_options_for_labels_are_refused_in_the_users_own_words():
    model("ViT")
    for option in "--indexed", "--keep-type":
        for preset in "--from m", "clip":
            refused(f"preset blends colours, and {option} is for labels", f"{preset} {option}")
