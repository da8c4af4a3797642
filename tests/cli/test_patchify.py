"""The patchify step."""

import json
from pathlib import Path

import numpy as np
from steps import f4, levels, noise, photo, planes, refuses, rng, run, same, step


def patches(x, p, m=1, t=1):
    c, h, w = x.shape
    blocks = np.stack([x] * t).reshape(t, c, h // p // m, m, p, w // p // m, m, p)
    return blocks.transpose(2, 5, 3, 6, 1, 0, 4, 7).reshape(-1, c * t * p * p)


def test_channels_may_come_last_and_rows_of_zeros_may_follow():
    for x in noise(3, 8, 12), rng.integers(-(2**62), 2**62, (2, 8, 12)):
        rows = patches(x, 2, 2, 3)
        want = rows.reshape(24, -1, 4).transpose(0, 2, 1).reshape(24, -1)
        command = "patchify --size 2 --merge 2 --repeat 3 --keep-type"
        same(step(f"{command} --channels-last --rows 5", x), want)
        same(step(f"{command} --rows 27", x), np.pad(rows, [(0, 3), (0, 0)]))
    x = noise(2, 3, 2, 2)
    want = np.pad(x.transpose(0, 2, 3, 1).reshape(2, 1, 12), [(0, 0), (0, 1), (0, 0)])
    same(step("patchify --size 2 --channels-last --rows 2", x), want)


def test_a_row_is_a_patch_in_reading_order_or_in_merged_blocks():
    x = f4(np.arange(8).reshape(2, 4))
    same(step("patchify --size 2", x), [[0, 1, 4, 5], [2, 3, 6, 7]])
    same(
        step("patchify --size 1 --merge 2 --repeat 2", x),
        [[i, i] for i in (0, 1, 4, 5, 2, 3, 6, 7)],
    )
    for x in noise(3, 56, 84), noise(2, 28, 56).astype("f2"):
        same(step("patchify --size 14", x), patches(x, 14))
        same(step("patchify --size 14 --merge 2 --repeat 3", x), patches(x, 14, 2, 3))
    x = planes(photo("in.png", 600, 420, "RGBA"))
    same(step("patchify --size 5 --merge 3 in.png"), patches(x, 5, 3))
    same(step("patchify --size 5 then convert-fp16 in.png"), patches(x, 5).astype("f2"))
    same(step("patchify --size 5 --max-pixels 252000 in.png"), patches(x, 5))


def test_the_layout_does_not_matter_and_any_type_is_kept():
    for x in noise(3, 4, 6), levels(3, 4, 6), rng.integers(-(2**62), 2**62, (3, 4, 6)):
        same(step("patchify --size 2 --repeat 2 --keep-type", x), patches(x, 2, 1, 2))
        last = x.transpose(1, 2, 0)
        same(step("patchify --size 2 --keep-type --input-layout hwc", last), patches(x, 2))


def test_batches_put_n_before_the_patches():
    x = noise(3, 2, 4, 6)
    want = np.stack([patches(item, 2) for item in x])
    same(step("patchify --size 2", x), want)
    same(step("patchify --size 2 --batch-axis", x), want)
    same(step("patchify --size 2 --batch-axis", x[0]), want[:1])
    np.save("a.npy", x[:2]), np.save("b.npy", x[2])
    run("patchify --size 2 a.npy b.npy --stack -o all.npy --manifest m.jsonl -q")
    same(np.load("all.npy"), want)
    assert [json.loads(line)["index"] for line in Path("m.jsonl").read_text().splitlines()] == [
        0,
        2,
    ]


def test_the_manifest_has_the_grid_and_the_transform():
    photo("in.png", 6, 4)
    run("resize --scale 2 then patchify --size 2 --merge 2 in.png -o out/ --manifest m.jsonl -q")
    line = json.loads(Path("m.jsonl").read_text())
    assert (line["output"], line["shape"]) == ("out/in.npy", [24, 12])
    assert (line["grid"], line["transform"]) == ([4, 6], [2, 2, 0, 0])


def test_what_cannot_be_cut_and_steps_that_need_a_picture_are_refused():
    refuses("patchify --size 4", noise(3, 8, 10), "multiples of 4", "10x8", "pad --multiple 4")
    refuses("patchify --size 2 --merge 2", noise(3, 6, 8), "multiples of 4")
    refuses("patchify --size 2", noise(1, 1, 2, 4, 4), "volume")
    refuses("patchify --size 2 --repeat 4194304", noise(4, 4), "over the limit")
    for options, says in {
        "": "needs --size",
        "--size 0": "--size '0'",
        "--size 2 --layout hwc": "--layout hwc .*patchify",
        "--size 2 then normalize --mean 1": "normalize .*before patchify",
        "--size 2 then convert-fp16 then flip": "flip .*before patchify",
    }.items():
        run(f"patchify {options} in.npy -o out.npy", says=says, status=2)
