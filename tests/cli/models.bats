#!/usr/bin/env bats
# halfpix preset --from. scripts/check-matching holds it against the libraries themselves.
load common
load steps

with_models() {
  check < <(echo 'from models import *' && cat)
}

@test "each class gives the bits that transformers or timm gave, and so does its printed chain" {
  with_models <<'EOF'
import hashlib, os
root = Path(os.environ["ROOT"])
cases = [json.loads(line) for line in (root / "testdata/models.jsonl").read_text().splitlines()]
rows = re.findall(r'^    \{"(\w+)"', (root / "lib/models/classes.c").read_text(), re.M)
assert {case["class"] for case in cases} == {*rows, "timm"} - {"DINOv3ViT"}
for number, case in enumerate(cases):
    folder(**{"config" if case["class"] == "timm" else "preprocessor_config": case["config"]})
    w, h = case["image"]
    Image.frombytes("RGB", (w, h), hashlib.shake_128().digest(3 * w * h)).save("in.png")
    for backend, want in case["results"].items():
        command = f"preset --from m --exact {backend}"
        got = step(f"{command} in.png")
        assert [*got.shape, hashlib.sha256(got.tobytes()).hexdigest()[:16]] == want, (case, backend)
        if number % 8 == 0:
            same(step(run(f"{command} --print").decode().removeprefix("halfpix") + " in.png"), got)
EOF
}

@test "the manual and the docs list the classes of the table" {
  with_models <<'EOF'
import os
def read(path):
    return Path(os.environ["ROOT"], path).read_text()
rows = re.findall(r'^    \{"(\w+)"', read("lib/models/classes.c"), re.M)
assert re.findall(r"\w+", re.search(r"ragged.*\n([^.]*)", read("man/halfpix-preset.1"))[1]) == rows
table = read("docs/matching.md").partition("| Classes |")[2].partition("\n\n")[0].splitlines()[2:]
assert sorted(re.findall(r"\w+", " ".join(row.split("|")[1] for row in table))) == sorted(rows)
EOF
}

@test "each back end scales with its own roundings, at every level" {
  with_models <<'EOF'
x = np.tile(np.arange(256, dtype="u1"), (3, 1, 1))
Image.fromarray(x.transpose(1, 2, 0)).save("in.png")
numbers = dict(image_mean=[0.485, 0.456, 0.406], image_std=[0.229, 0.224, 0.225])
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
EOF
}

@test "DINOv3ViT resizes floats" {
  with_models <<'EOF'
image = photo("in.png", 50, 31)
model("DINOv3ViT", size={"height": 12, "width": 20}, image_mean=0.5, image_std=0.25)
want = [np.array(Image.fromarray(plane).resize((20, 12), Image.BILINEAR)) for plane in planes(image)]
close(step("preset --from m in.png"), (np.array(want) - 0.5) / 0.25, 4)
refused("DINOv3ViT has no PIL back end", "--from m --exact pillow")
EOF
}

@test "the settings and their class are found as transformers finds them" {
  with_models <<'EOF'
model("CLIP", size=30)
want = chain()
assert "--short 30 " in want
clip, other = json.loads(Path("m/preprocessor_config.json").read_text()), {"image_processor_type": "ViTImageProcessor"}
for files in (
    dict(preprocessor_config={"size": 30, "feature_extractor_type": "CLIPFeatureExtractor"}),
    dict(preprocessor_config={"size": 30, "image_processor_type": "CLIPImageProcessorFast"}),
    dict(preprocessor_config=clip | {"feature_extractor_type": "ViTFeatureExtractor"}),
    dict(preprocessor_config={"size": 30}, config={"model_type": "kosmos-2"}),
    dict(preprocessor_config=clip, config={"model_type": "vit"}, processor_config={"patch_size": 9}),
    dict(processor_config={"image_processor": clip}),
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
EOF
}

@test "old spellings of keys, and nulls, mean what they do in transformers" {
  with_models <<'EOF'
for name, old, new in (
    ("ViT", dict(size=[20, 30]), dict(size={"height": 20, "width": 30})),
    ("ViT", dict(size=20, default_to_square=False), dict(size={"shortest_edge": 20})),
    ("Detr", dict(size=40, max_size=70), dict(size={"shortest_edge": 40, "longest_edge": 70})),
    ("Detr", dict(size=40), dict(size={"shortest_edge": 40, "longest_edge": 1333})),
    ("Detr", dict(pad_and_return_pixel_mask=False, pad_size=9), dict(do_pad=False)),
    ("Mask2Former", dict(max_size=900), dict(size={"shortest_edge": 800, "longest_edge": 900})),
    ("Qwen2VL", dict(min_pixels=9, max_pixels=900), dict(size={"shortest_edge": 9, "longest_edge": 900})),
    ("OwlViT", dict(rescale=False), dict(do_rescale=False)),
    ("ViT", dict(do_resize=None, do_rescale=None), dict(do_resize=False, do_rescale=False)),
    ("Sam", dict(pad_size=None), dict(do_pad=False)),
    ("Idefics", dict(image_size=20), dict(size=20)),
):
    model(name, **old)
    got = chain()
    model(name, **new)
    assert got == chain(), (name, old)
EOF
}

@test "a config is read as editors and Python save it" {
  with_models <<'EOF'
model("ViT", size=20)
want = chain()
text = """{
  "image_processor_type": "ViTImageProcessor", "resample": 2.0, "do_resize": 1, "do_center_crop": null,
  "size": {"height": 20.0, "width": 2e1, "shortest_edge": null}, "crop_size": null,
  "best": NaN, "bounds": [-Infinity, Infinity], "seed": 123456789012345678901234567890,
  "note": "a \\" NaN \\u0000 %s", "do_new_thing": false, "_max_size": 9
}""" % ("[" * 99)
folder(preprocessor_config=b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
assert chain() == want
assert run("preset --from /dev/stdin --print", text.encode()).decode() == want
EOF
}

@test "a file that is no config is a usage error that says why" {
  with_models <<'EOF'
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
EOF
}

@test "a class or a setting that is not reproduced is refused by name" {
  with_models <<'EOF'
nan = float("nan")
for name, settings, says in (
    ("LlavaNext", {}, '"LlavaNextImageProcessor" cuts an image into as many tiles'),
    ("Owlv2", {}, '"Owlv2ImageProcessor" is not a class that'),
    ("*", {}, "is not a class that"),
    ("ViT", dict(auto_map={"AutoImageProcessor": "a.B"}), "code of the model's own"),
    ("Gemma3", dict(do_pan_and_scan=True), '"do_pan_and_scan": true may change the result'),
    ("ViT", dict(crop_pct=0.9), '"crop_pct": 0.9 may change the result.* for ViT'),
    ("Llava", dict(do_pad=True), '"do_pad": true is a setting of Llava'),
    ("Segformer", dict(do_center_crop=True), '"do_center_crop": true is a setting'),
    ("Beit", dict(do_pad=True, pad_size=300), '"pad_size": 300 is a setting'),
    ("MobileViT", dict(do_normalize=True), '"do_normalize": true is a setting'),
    ("ViT", dict(data_format="channels_last"), '"data_format"'),
    ("ViT", dict(resample=5), '"resample": 5 is a setting'),
    ("Chameleon", {}, '"resample": its default is Lanczos.*--exact pillow'),
    ("ViT", dict(size={"longest_edge": 9}), '"size": {"longest_edge": 9} is a setting'),
    ("DPT", dict(size=42, ensure_multiple_of=28), '"ensure_multiple_of": 28 is a setting'),
    ("Pixtral", dict(patch_size=[8, 16]), '"patch_size"'),
    ("ViT", dict(do_center_crop=True), 'needs a "crop_size"'),
    ("ViT", dict(size=22.5), '"size": 22.5 should be a size in whole numbers'),
    ("ViT", dict(size={"height": 0, "width": 9}), "should be a size"),
    ("ViT", dict(size={"height": 9, "width": 9, "depth": 9}), "should be a size"),
    ("ViT", dict(do_resize="false"), "should be true or false"),
    ("ViT", dict(image_mean=[0.5, nan, 0.5]), '"image_mean": .*NaN.* finite'),
    ("ViT", dict(image_mean=[0.5] * 99), r"\.\.\. should be one finite number, or three"),
    ("ViT", dict(image_std=[1, 0, 1]), "would divide by 0"),
    ("ViT", dict(rescale_factor=0), '"rescale_factor": 0 should be'),
    ("ConvNext", dict(size=9, crop_pct=10), "leaves no pixel"),
    ("Qwen2VL", dict(min_pixels=99, max_pixels=9), "largest area under the least"),
):
    model(name, **settings)
    refused(f"^halfpix: m/preprocessor_config.json: .*{says}")
folder(preprocessor_config={}, config={"model_type": "bert"})
refused('m/config.json: "model_type": "bert" has no image processor')
for settings, says in ((dict(crop_mode="rrc"), "crop_mode"), (dict(interpolation="box"), "box"),
                       (dict(input_size=[1, 9, 9]), "setting of timm"), (dict(input_size=9), "should be like"),
                       (dict(crop_border_pixels=2), "crop_border_pixels")):
    folder(config={"pretrained_cfg": settings})
    refused(says)
folder(config={"pretrained_cfg": {}, "model_args": {"img_size": 384}})
refused('"img_size": 384 is a setting of timm')
EOF
}

@test "with --from every bare word is an input, in its order" {
  with_models <<'EOF'
model("ViT", size=4)
for name in "a.png", "b.png", "c.png":
    photo(name, 6, 5)
want = np.stack([step(f"preset --from m {name}") for name in ("a.png", "b.png", "c.png")])
for command in "preset a.png b.png --from m c.png", "pad --pad 0 a.png then preset --from m b.png c.png":
    run(f"{command} --stack -o all.npy")
    same(np.load("all.npy"), want)
same(step("preset --from m", planes(Image.open("a.png"))), want[0])
refused("a name or --from, not both", "clip --from m")
refused("--exact has no effect without --from", "clip --exact pillow")
refused("--unscaled does not go with", "--from m --unscaled")
run("preset --list --from m", says="stands alone", status=2)
EOF
}

@test "--print gives the whole command, quoted for a shell, and runs nothing" {
  with_models <<'EOF'
assert chain("yolo") == run("preset --list").decode().partition("# yolo\n")[2]
model("ViT", size=4, do_normalize=False)
printed = run("""preset --from m --exact pillow --print --no-orient --orient then normalize --matrix '1,0,0;0,1,1'
                 then combine --op add --with "it's" """).decode()
assert printed == ("halfpix resize --size 4x4 --mode bilinear --exact pillow then normalize --matrix '1,0,0;0,1,1' "
                   "then combine --op add --with 'it'\\''s' --channels rgb --no-orient --orient\n"), printed
refused("reads no input; leave out 'in.png'", "--from m in.png")
refused("runs nothing; leave out --output", "clip -o out.npy")
EOF
}

@test "steps after a model that takes bytes get the bytes' values" {
  with_models <<'EOF'
photo("in.png", 9, 7)
model("LayoutLMv2", size=4)
x = step("preset --from m in.png")
assert x.dtype == "u1"
same(step("preset --from m then convert-fp16 in.png"), x.astype("f2"))
rest = "then normalize --mean 100 --std 50"
printed = run(f"preset --from m --print {rest}").decode().removeprefix("halfpix")
for command in f"preset --from m {rest}", printed:
    same(step(f"{command} in.png"), (f4(x) - 100) / 50)
EOF
}

@test "an image of 16 bits, which Pillow reads differently, draws a warning" {
  with_models <<'EOF'
Image.fromarray(np.full((5, 6), 40000, "u2")).save("deep.png")
photo("in.png", 6, 5)
for name in "ViT", "Qwen2VL":
    model(name)
    run("preset --from m --strict deep.png -o x.npy", says="over 8 bits", status=1)
    run("preset --from m --strict in.png -o x.npy")
run("preset clip --strict deep.png -o x.npy")
EOF
}

@test "options for labels are refused in the user's own words" {
  with_models <<'EOF'
model("ViT")
for option in "--indexed", "--keep-type":
    for preset in "--from m", "clip":
        refused(f"preset blends colours, and {option} is for labels", f"{preset} {option}")
EOF
}
