"""The form of an output, and --bench."""

import io
import json
import os
from pathlib import Path

import numpy as np
from datasets import listing
from PIL import Image
from steps import f4, noise, npy, photo, planes, refuses, rng, run, same, step


def test_the_extension_in_any_case_picks_the_format_and_f_overrides_it():
    photo("in.png", 8, 8)
    png_start, jpeg_start, npy_start = b"\x89PNG", b"\xff\xd8", b"\x93NUMPY"
    for output, magic in {
        "a.PNG": png_start,
        "a.jpg": jpeg_start,
        "a.JPEG": jpeg_start,
        "a.Npy": npy_start,
        "b.png -f npy": npy_start,
        "plain --format jpeg": jpeg_start,
    }.items():
        run(f"pad --pad 1 in.png -o {output}")
        assert Path(output.split()[0]).read_bytes().startswith(magic), output
    run("pad --pad 1 in.png -o out.gif", says="out.gif: .*-f FORMAT", status=2)
    run("pad --pad 1 in.png", says="no output", status=2)
    run("pad --pad 1 -o out.png", says="no input", status=2)


def test_a_pipe_or_a_directory_gets_npy_from_tensor_work_and_otherwise_the_inputs_format():
    photo("in.jpg", 8, 8)
    jpeg = Path("in.jpg").read_bytes()
    for command in (
        "convert-fp32",
        "normalize --mean 1",
        "combine --op add --with 1 then pad --pad 1",
        "pad --pad 1 --dtype fp32",
    ):
        assert run(f"{command} - -o -", jpeg).startswith(b"\x93NUMPY"), command
    png = run("pad --pad 0 - -o -", jpeg)
    assert png.startswith(b"\x89PNG")
    same(
        np.array(Image.open(io.BytesIO(run("pad --pad 0 - -o -", png)))),
        np.array(Image.open("in.jpg")),
    )
    assert run("pad --pad 0 - -o - -f jpeg", png).startswith(b"\xff\xd8")
    run("pad --pad 1 in.jpg -o out/")
    run("convert-fp16 in.jpg -o out")
    run("pad --pad 1 in.jpg -o out -f raw")
    assert listing("out") == ["in.bin", "in.jpg", "in.npy"]


def test_a_side_input_may_come_from_standard_input_which_is_read_only_once():
    np.save("in.npy", np.full((2, 2), 2, "f4"))
    run("combine --op multiply --with - in.npy -o out.npy", npy(f4([3, 3])))
    same(np.load("out.npy"), [[6, 6], [6, 6]])
    run("combine --op add --with - - -o out.npy", says="standard input", status=2)
    run("pad --pad 1 - -o out.npy", says="^halfpix: standard input: ", status=1)


def test_raw_output_is_the_bare_little_endian_samples():
    x = rng.random((2, 3, 4, 5), "f4")
    for options, want in {
        "": x,
        "--dtype fp16": x.astype("<f2"),
        "--layout hwc": x.transpose(0, 2, 3, 1),
        "--depth 8": np.rint(x * 255).astype("u1"),
        "--depth 16": np.rint(x * 65535).astype("<u2"),
    }.items():
        assert run(f"pad --pad 0 {options} - -o - -f raw", npy(x)) == want.tobytes(), options
        run(f"pad --pad 0 {options} - -o out.bin", npy(x))
        assert Path("out.bin").read_bytes() == want.tobytes(), options


def test_integers_are_clamped_and_rounded_to_even_with_nan_as_0():
    same(
        step("pad --pad 0 --depth 8", f4([[-1, np.nan, 0.5, 2, np.inf]])),
        np.array([[0, 0, 128, 255, 255]], "u1"),
    )
    same(
        step("pad --pad 0 --depth 8 --unscaled", f4([[0.5, 1.5, 2.5, 300]])),
        np.array([[0, 2, 2, 255]], "u1"),
    )
    same(step("pad --pad 0 --depth 16", np.array([[1, 255]], "u1")), np.array([[257, 65535]], "u2"))


def test_a_result_keeps_its_inputs_rank_and_layout_unless_told_otherwise():
    x = noise(6, 7, 3)
    refuses("pad --pad 1", x, x.shape, "--input-layout")
    same(step("pad --pad 1,0 --input-layout hwc", x), np.pad(x, [(0, 0), (1, 1), (0, 0)]))
    same(step("pad --pad 1,0 --input-layout chw", x), np.pad(x, [(0, 0), (0, 0), (1, 1)]))
    same(step("pad --pad 0 --input-layout hwc --layout chw", x), x.transpose(2, 0, 1))
    same(step("convert-fp16 --input-layout hwc --layout chw", x), x.transpose(2, 0, 1).astype("f2"))
    volume = noise(2, 3, 4, 5, 6)
    same(step("pad --pad 0 --layout hwc", volume), volume.transpose(0, 2, 3, 4, 1))
    for shape, options, want in (
        ((5, 6), "--layout hwc", (5, 6)),
        ((3, 5, 6), "--batch-axis", (1, 3, 5, 6)),
        ((3, 5, 6), "--batch-axis --layout hwc", (1, 5, 6, 3)),
        ((2, 3, 5, 6), "--batch-axis", (2, 3, 5, 6)),
        ((1, 3, 1, 6), "--squeeze", (3, 6)),
        ((1, 1), "--squeeze", ()),
    ):
        assert step(f"pad --pad 0 {options}", noise(*shape)).shape == want, options


def test_channels_converts_as_pillow_does():
    for mode in "L", "LA", "RGB", "RGBA":
        image = photo("in.png", 20, 20, mode)
        for ours, theirs in ("gray", "L"), ("rgb", "RGB"), ("rgba", "RGBA"):
            same(step(f"convert-fp32 --channels {ours} in.png"), planes(image.convert(theirs)))
        same(step("convert-fp32 --channels bgr in.png"), planes(image.convert("RGB"))[::-1])


def test_bench_prints_one_line_of_json_and_o_gets_the_result():
    photo("in.png", 40, 30)
    os.environ["HALFPIX_ISA"] = "scalar"
    for output in "", "-o out.npy":
        (line,) = run(
            f"resize --scale 2 then convert-fp16 --bench 3 -j 2 in.png {output}"
        ).splitlines()
        figures = json.loads(line)
        assert 0 < figures.pop("min_ms") <= figures.pop("median_ms")
        assert figures == {"device": "cpu", "isa": "scalar", "threads": 2}
    same(np.load("out.npy"), step("resize --scale 2 then convert-fp16 in.png"))
    run("resize --scale 2 --bench 0 in.png", says="--bench '0'", status=2)
    run("resize --scale 2 --bench 1 in.png -o -", says="standard output", status=2)
