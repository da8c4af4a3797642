"""convert-bf16, and bf16 as a type of inputs and results."""

import json
from pathlib import Path

import numpy as np
from commands import TESTDATA, fails, finished, halfpix
from imagefiles import noise, npy, png, refused, result, run, same
from tensorfiles import BF16, only_tensor, safetensors, to_bf16, widened


def test_every_bf16_widens_exactly_ties_go_to_even_and_nan_stays(monkeypatch):
    every = np.arange(65536, dtype="u2").view(BF16)
    finite = (np.arange(0x7F7F, dtype="u4") << 16)[:, None] + np.uint32(
        [0, 1, 0x7FFF, 0x8000, 0x8001]
    )
    x = np.concatenate([finite, finite | 1 << 31]).view("f4")
    nans = np.uint32([0x7F800001, 0xFF800001, 0x7FFFFFFF, 0xFFFFFFFF, 0x7FC00000]).view("f4")
    for isa in "scalar", "":
        monkeypatch.setenv("HALFPIX_ISA", isa)
        assert result(safetensors(x=every)).tobytes() == widened(every).tobytes()
        assert run(npy(x), "convert-bf16 -f raw") == to_bf16(x).tobytes()
        assert np.isnan(result(npy(nans), "convert-bf16 then convert-fp32")).all()


def test_overflow_draws_a_warning_with_the_count_whatever_a_later_crop_leaves():
    x = np.uint32([[0x7F7F7FFF, 0x7F7F8000, 0xFF7FFFFF, 0x7F800000]]).view("f4")
    says = "2 finite values overflowed bf16"
    assert (
        run(npy(x), "convert-bf16 -f raw", warning=says)
        == np.uint16([0x7F7F, 0x7F80, 0xFF80, 0x7F80]).tobytes()
    )
    run(npy(x), "convert-bf16 then crop --size 1x1", warning=says)
    run(npy(x), "normalize --clamp -3e38,3e38 then convert-bf16 -f raw")


def test_it_takes_any_type_and_layout_and_later_steps_and_images_see_fp32():
    photo = noise(9, 37, 3)
    unit = photo / np.float32(255)
    deep = noise(9, 37, 3, levels=65536)
    for data, command, wanted in [
        (png(photo), "convert-bf16", unit.transpose(2, 0, 1)),
        (png(photo), "convert-bf16 --layout hwc", unit),
        (png(photo), "convert-bf16 --layout hwc --dtype fp16", unit.astype("f2")),
        (png(deep, depth=16), "convert-bf16 --layout hwc", deep / np.float32(65535)),
        (npy(unit.astype("f2")), "convert-bf16 then convert-bf16", unit.astype("f2")),
    ]:
        got = only_tensor(run(data, command + " -f safetensors"))
        assert got.dtype == BF16
        same(widened(got), widened(to_bf16(wanted)), command)
    rounded = widened(to_bf16(unit.transpose(2, 0, 1)))
    for later in (
        "resize --size 5x4",
        "pad --pad 1 --value 0.1",
        "convert-fp16",
        "normalize --std 3",
    ):
        wanted = run(npy(rounded), later)
        assert run(png(photo), "convert-bf16 then " + later) == wanted, later
        assert run(safetensors(x=to_bf16(rounded)), later + " -f npy") == wanted, later
    for output in "-f png", "-f jpeg", "--depth 16":
        assert run(png(photo), "convert-bf16 " + output) == run(
            npy(rounded), "convert-fp32 " + output
        )
    kept = run(safetensors(x=to_bf16(rounded)), "pad --pad 1 --value -0.5 --keep-type")
    same(
        widened(only_tensor(kept)), np.pad(rounded, ((0, 0), (1, 1), (1, 1)), constant_values=-0.5)
    )
    refused(kept, "write safetensors or raw", "pad --pad 1 --keep-type -f npy")


def test_npy_output_is_a_usage_error_that_names_safetensors_and_raw():
    for output in "out.npy", "out/", "-":
        fails(
            2, "no bf16; write safetensors or raw", f"convert-bf16 {TESTDATA}/card.png -o {output}"
        )
    assert not any(Path().iterdir())
    halfpix(f"convert-bf16 {TESTDATA}/card.png --bench 1")


def test_manifests_check_stack_info_and_compare_know_it():
    x = np.float32([[0.1, np.nan, 3, 4, 5]] * 5)
    np.save("a.npy", x)
    x.view("u4")[:, 1] = 0xFFFF0000
    np.save("b.npy", x)
    halfpix("convert-bf16 a.npy b.npy -f safetensors -o out/ --manifest made.jsonl")
    halfpix("convert-bf16 a.npy b.npy --check made.jsonl")
    fails(1, "was bf16; end the chain with convert-bf16", "convert-fp32 a.npy --check made.jsonl")
    halfpix("convert-bf16 a.npy b.npy --stack -o all.safetensors")
    lines = map(json.loads, Path("made.jsonl").read_text().splitlines())
    a, b = [line for line in lines if "digest" in line]
    info = halfpix("info --json out/a.safetensors all.safetensors")
    one, stack = map(json.loads, info.splitlines())
    assert a["dtype"] == one["dtype"] == stack["dtype"] == "bf16"
    assert a["digest"] == b["digest"] == one["digest"]
    assert (stack["shape"], stack["nan"], np.float32(stack["min"])) == (
        [2, 1, 5, 5],
        10,
        205 / 2048,
    )
    halfpix("compare a.npy out/a.safetensors --atol 0.0001")
    assert finished("compare out/a.safetensors a.npy --atol 0.00009").returncode == 1
