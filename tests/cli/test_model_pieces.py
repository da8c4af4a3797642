"""Models whose steps depend on a picture's size, and --all-tensors."""

import json
from pathlib import Path

import numpy as np
from models import model, read_tensors, refused, tensors
from PIL import Image
from steps import close, f4, photo, planes, run, same, step

PLAIN = "preset --from m --exact pillow"


def tiles(image, across, down, side):
    resized = planes(image.resize((across * side, down * side), Image.BICUBIC))
    return (
        resized.reshape(3, down, side, across, side)
        .transpose(1, 3, 0, 2, 4)
        .reshape(-1, 3, side, side)
    )


def internvl():
    """Returns the items that the model makes of in.png."""
    model("GotOcr2", size=10, crop_to_patches=True, max_patches=6, do_normalize=False)
    image = photo("in.png", 61, 40)
    return np.concatenate([tiles(image, 3, 2, 10), tiles(image, 1, 1, 10)])


def test_tiles_and_the_thumbnail_are_items_for_the_steps_and_outputs_that_follow():
    want = internvl()
    same(step(f"{PLAIN} in.png"), want)
    same(step(f"{PLAIN} -j 3 then flip then convert-fp16 in.png"), want[..., ::-1].astype("f2"))
    same(step(f"flip then flip then {PLAIN}", planes(Image.open("in.png"))), want)
    Path("again.png").write_bytes(Path("in.png").read_bytes())
    run(f"{PLAIN} in.png again.png -j 1 --stack -o all.npy -q")
    same(np.load("all.npy"), np.concatenate([want, want]))
    run(f"{PLAIN} in.png --split -o out/ -q")
    same(np.stack([np.load(path) for path in sorted(Path("out").iterdir())]), want)


def test_tiles_that_do_not_fill_the_canvas_evenly_may_be_many():
    image = photo("in.png", 41, 37)
    model(
        "LlavaOnevision",
        size=[4, 4],
        crop_size=4,
        image_grid_pinpoints=[[37, 41]],
        do_normalize=False,
    )
    crops = [
        (x, y, min(x + 4, 41), min(y + 4, 37)) for y in range(0, 37, 4) for x in range(0, 41, 4)
    ]
    parts = [image, *map(image.crop, crops)]
    same(step(f"{PLAIN} in.png"), np.concatenate([tiles(part, 1, 1, 4) for part in parts]))
    many = "--set 'image_grid_pinpoints=[[200, 201]]'"
    run(f"{PLAIN} {many} in.png -o x.npy", says="over 1024 tiles", status=1)


def test_nearest_follows_pytorchs_kernel_for_large_results():
    Image.fromarray(np.array([[0, 255]], "u1")).save("in.png")
    model("ViT", size=[82, 47], resample=0, do_rescale=False, do_normalize=False)
    assert step("preset --from m in.png")[0, 0].tolist() == [0] * 23 + [255] * 24


def test_a_picture_of_which_the_model_takes_an_empty_crop_fails():
    photo("in.png", 1, 6)
    scan = {"min_crop_size": 1, "max_num_crops": 4, "min_ratio_to_activate": 1}
    scan = {f"pan_and_scan_{key}": value for key, value in scan.items()}
    for name, settings in (
        ("Gemma3", scan | {"do_pan_and_scan": True}),
        ("Idefics2", {"do_image_splitting": True}),
        ("Perceiver", {}),
    ):
        model(name, **settings)
        run("preset --from m in.png -o x.npy", says="in.png: .*empty crop", status=1)


def test_qwen_takes_a_largest_area_that_is_under_the_least():
    model("Qwen2VL", min_pixels=65536, max_pixels=50176)
    photo("large.png", 300, 200), photo("small.png", 60, 40)
    grids = tensors("--stack large.png small.png")["image_grid_thw"]
    assert grids.tolist() == [[1, 12, 18], [1, 16, 24]]


def test_print_takes_an_input_and_gives_a_command_for_each_piece():
    want = internvl()
    lines = run(f"{PLAIN} --print in.png").decode().replace("halfpix ", "").splitlines()
    made = [step(f"{line} --batch-axis in.png") for line in lines]
    same(np.concatenate(made), want)
    refused("depend on the picture's size; give --print one input")
    run(f"{PLAIN} --print missing.png", says="missing.png: .*No such file", status=1)


def test_a_changed_config_makes_an_output_again():
    want = internvl()
    command = f"{PLAIN} in.png -o out/ --manifest m.jsonl --skip-existing -q"
    run(command)
    run(f"{command} --set resample=2")
    assert np.load("out/in.npy").shape == want.shape
    assert not np.array_equal(np.load("out/in.npy"), want)


def test_all_tensors_are_skipped_while_their_pixels_have_the_planned_shape():
    model("SmolVLM", size={"longest_edge": 16}, max_image_size={"longest_edge": 8})
    photo("in.png", 20, 20)
    command = "preset --from m --all-tensors in.png -o out/ --skip-existing -v"
    run(command, says="in.png -> out/in.safetensors")
    run(command, says="skipped")
    run(f"{command} --set do_image_splitting=false", says="in.png -> out/in.safetensors")
    made = read_tensors(Path("out/in.safetensors").read_bytes())
    assert made["pixel_values"].shape == (1, 1, 3, 8, 8)


def test_rf_detr_rounds_its_positions_as_pytorch_does_in_float32():
    Image.fromarray(np.tile(np.arange(4001) % 2 * 255, (2, 1)).astype("u1")).save("in.png")
    model("RfDetr", size={"height": 2, "width": 1333}, do_normalize=False)
    want = f4([0.00537109375, 0.996337890625, 0.002197265625, 0.999267578125])
    same(tensors("in.png")["pixel_values"][0, 0, 0, -4:], want)


def test_a_list_is_padded_at_the_right_and_the_bottom_and_the_mask_says_where():
    model("Detr", do_resize=False, do_normalize=False)
    wide, tall = planes(photo("wide.png", 5, 2)), planes(photo("tall.png", 3, 4))
    got = tensors("--exact pillow --stack wide.png tall.png")
    want = np.stack(
        [np.pad(wide, [(0, 0), (0, 2), (0, 0)]), np.pad(tall, [(0, 0), (0, 0), (0, 2)])]
    )
    mask = np.zeros((2, 4, 5), "i8")
    mask[0, :2] = mask[1, :, :3] = 1
    assert got.keys() == {"pixel_values", "pixel_mask"}
    same(got["pixel_values"], want)
    same(got["pixel_mask"], mask)
    halves = tensors("--exact pillow then convert-fp16 --stack wide.png tall.png")
    same(halves["pixel_values"], want.astype("f2"))
    words = "preset --from m --set do_pad=false --all-tensors --stack wide.png tall.png"
    run(f"{words} -o x.safetensors", says="tall.png: .*does not pad a list", status=1)
    assert not Path("x.safetensors").exists()


def test_without_stack_each_input_gets_a_file_of_its_own():
    model("Qwen2VL")
    photo("a.png", 56, 84), photo("b.png", 112, 56)
    run("preset --from m --all-tensors a.png b.png -o out/ -q --manifest m.jsonl")
    for name, grid in ("a", [1, 6, 4]), ("b", [1, 4, 8]):
        got = read_tensors(Path(f"out/{name}.safetensors").read_bytes())
        assert got["image_grid_thw"].tolist() == [grid]
        same(got["pixel_values"], step(f"preset --from m {name}.png"))
    assert json.loads(Path("m.jsonl").read_text().splitlines()[0])["shape"] == [24, 1176]


def test_all_tensors_refuses_what_would_not_be_the_librarys_dict():
    model("Detr")
    for words, says in {
        "-o x.npy": "safetensors",
        "then flip -o x.safetensors": "no further step",
        "--layout hwc -o x.safetensors": "leave out --layout",
        "--split -o out/": "--split has no effect with --all-tensors",
    }.items():
        run(f"preset --from m --all-tensors in.png {words}", says=says, status=2)


def test_the_classes_that_resize_floats_without_antialiasing():
    x = planes(photo("in.png", 24, 12))
    halved = (x[..., ::2] + x[..., 1::2]) / 2
    numbers = {"image_mean": 0.5, "image_std": 0.25}
    model("RfDetr", size={"height": 12, "width": 12}, **numbers)
    close(step("preset --from m in.png"), (halved - 0.5) / 0.25, 4)
    model("Phi4Multimodal", size=12, patch_size=2, resample=2, **numbers)
    want = f4([halved, x[..., :12], x[..., 12:]])
    close(step("preset --from m in.png"), (want - 0.5) / 0.25, 4)
