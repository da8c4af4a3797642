"""halfpix.Processor. tests/cli/test_models.py holds each class against recorded results."""

import gc
import json
import pickle

import halfpix
import numpy as np
import pytest
from PIL import Image
from support import PHOTO, from_program, noise, same

TILES = {"size": {"longest_edge": 32}, "max_image_size": {"longest_edge": 16}}


@pytest.fixture
def model(tmp_path):
    def save(name):
        config = {"image_processor_type": f"{name}ImageProcessor"}
        (tmp_path / "preprocessor_config.json").write_text(json.dumps(config))
        return tmp_path

    return save


def test_every_kind_of_source_gives_the_programs_pixels(model):
    folder = model("Qwen2VL")
    processor = pickle.loads(pickle.dumps(halfpix.Processor(folder, max_pixels=np.int64(6272))))
    want = from_program(f"preset --from {folder} --set max_pixels=6272", PHOTO)
    image = Image.open(PHOTO)
    array = np.array(image)
    sources = [PHOTO, PHOTO.read_bytes(), image, array, array.transpose(2, 0, 1)]
    for source in sources:
        same(processor(source)["pixel_values"], want)
    for column in np.array([PHOTO.read_bytes()], object), np.array([str(PHOTO)]):
        same(processor(column)["pixel_values"], want)
    got = processor(sources, threads=3)
    pixels = got.pop("pixel_values")
    assert got.pop("image_grid_thw").prod(1).tolist() == [len(want)] * 5 and not got
    gc.collect()
    same(pixels, np.concatenate([want] * 5))


def test_a_list_of_lists_is_filled_up_with_items_of_zeros(model):
    processor = halfpix.Processor(model("SmolVLM"), return_row_col_info=True, **TILES)
    square, wide = noise(20, 20, 3), noise(10, 20, 3)
    flat, nested = processor([square, wide, wide]), processor([[square, wide], [], [wide]])
    assert (flat["rows"], flat["cols"]) == ([[2, 1, 1]], [[2, 2, 2]])
    assert (nested["rows"], nested["cols"]) == ([[2, 1], [], [1]], [[2, 2], [], [2]])
    want = np.zeros((3, 8, 3, 16, 16), "f4")
    want[0], want[2, :3] = flat["pixel_values"][0, :8], flat["pixel_values"][0, 8:]
    same(nested["pixel_values"], want)
    same(
        nested["pixel_attention_mask"],
        np.ones((16, 16), "i8") * want.any((2, 3, 4))[..., None, None],
    )


def test_describe_gives_shapes_and_grids_from_the_header_alone(model):
    processor = halfpix.Processor(model("Siglip2"))
    data = PHOTO.read_bytes()
    header = data[: data.index(b"\xff\xda") + 20]
    want, got = processor([data]), processor.describe([header])
    assert {key: (value.shape, value.dtype) for key, value in got.items()} == {
        key: (value.shape, value.dtype) for key, value in want.items()
    }
    same(got["spatial_shapes"], want["spatial_shapes"])
    with pytest.raises(halfpix.Error, match="truncated"):
        processor([header])


def test_a_failure_names_its_input(model):
    processor = halfpix.Processor(model("GLPN"))
    good = noise(64, 64, 3)
    for bad, says in (
        ("missing.jpg", "No such file"),
        (noise(64, 96, 3), "does not pad a list"),
        (noise(64, 64, 3, dtype="f4"), "uint8, not fp32"),
        (noise(64, 64, 4), "gray or RGB"),
        (3, "a source is"),
    ):
        with pytest.raises(halfpix.Error, match=says) as caught:
            processor([good, bad, good])
        assert caught.value.index == 1
    with pytest.raises(halfpix.Error, match="from 1 to"):
        processor([])


def test_what_is_not_reproduced_is_refused(model):
    with pytest.raises(halfpix.Error, match='"max_pixel" is not a setting'):
        halfpix.Processor(model("Qwen2VL"), max_pixel=9)
    with pytest.raises(halfpix.Error, match="inner list of several"):
        halfpix.Processor(model("LlavaOnevision"))([[PHOTO, PHOTO]])
    with pytest.raises(halfpix.Error, match="bf16"):
        halfpix.Processor(model("Llama4"), size=8)(PHOTO)
    with pytest.raises(halfpix.Error, match=r"--all-tensors.*halfpix\.Processor"):
        halfpix.Chain(f"preset --from {model('Detr')} --all-tensors")


def test_a_pillow_image_is_laid_on_white(model):
    processor = halfpix.Processor(model("ViT"), do_resize=False, do_normalize=False)
    clear = Image.fromarray(np.array([[[0, 51, 255, 0], [0, 51, 255, 204]]], "u1"))
    want = np.array([[[[255, 51]], [[255, 92]], [[255, 255]]]], "f4")
    same((processor(clear)["pixel_values"] * 255).round(), want)
    keyed = Image.new("P", (1, 1))
    keyed.info["transparency"] = 0
    assert (processor(keyed)["pixel_values"] == 1).all()
