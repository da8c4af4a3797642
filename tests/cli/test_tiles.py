"""The tile and stitch steps."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from steps import f4, levels, noise, photo, planes, refuses, run, same, step


def test_tiles_come_in_reading_order_and_the_last_of_a_row_or_column_ends_at_the_edge():
    x = f4(np.arange(15).reshape(3, 5))
    corners = [(0, 0), (0, 2), (0, 3), (1, 0), (1, 2), (1, 3)]
    same(step("tile --size 2x2", x), np.stack([x[None, i : i + 2, j : j + 2] for i, j in corners]))
    same(step("tile --size 5x3", x), x[None, None])
    for x in noise(2, 3, 9, 20), noise(2, 1, 2, 9, 20).astype("f2"):
        want = [
            item[..., i : i + 5, j : j + 8] for item in x for i in (0, 4) for j in (0, 5, 10, 12)
        ]
        same(step("tile --size 8x5 --overlap 3,1", x), np.stack(want))
    x = levels(6, 8, 3)
    same(step("tile --size 4x6 --keep-type --input-layout hwc", x), np.stack([x[:, :4], x[:, 4:]]))


def test_an_overlap_is_the_mean_of_its_tiles_with_equal_or_linear_weights():
    x = f4([[0] * 4, [12] * 4]).reshape(2, 1, 1, 4)
    same(step("stitch --size 6x1 --overlap 2,0", x).ravel(), [0, 0, 6, 6, 12, 12])
    same(step("stitch --size 6x1 --overlap 2,0 --blend linear", x).ravel(), [0, 0, 4, 8, 12, 12])
    same(step("stitch --size 5x1", x).ravel(), [0, 6, 6, 6, 12])
    inf, nan = np.inf, np.nan
    x = f4([[0, inf, 1, inf, nan, 3e38], [1, -inf, -inf, 1, -3e38, 0]]).reshape(2, 1, 6, 1)
    same(step("stitch --size 1x7", x).ravel(), [0, inf, -inf, nan, nan, 0, 0])


def test_tile_then_stitch_gives_back_the_picture_exactly():
    cut, join = "tile --size 16x12 --overlap 9,7", "stitch --size 45x31 --overlap 9,7"
    floats = noise(2, 5, 31, 45)
    floats[0, 0, 20, 18:22] = np.inf, -np.inf, -0.0, 1e-40
    for x in floats, floats.astype("f2"):
        assert step(join, step(cut, x)).tobytes() == x.tobytes()
        assert step(f"{cut} then {join} --blend linear", x).tobytes() == x.tobytes()
    image = photo("in.png", 45, 31, "RGBA")
    run(f"{cut} then {join} in.png -o out.png")
    same(np.array(Image.open("out.png")), np.array(image))
    twice = f"{cut} then tile --size 5x5 then stitch --size 16x12 then {join}"
    same(step(f"{twice} in.png"), planes(image)[None])


def test_labels_come_from_the_tile_with_the_nearest_centre_and_are_never_blended():
    x = np.array([[2**60 + 1] * 5, [-7] * 5]).reshape(2, 1, 1, 5)
    same(step("stitch --size 7x1 --keep-type", x).ravel(), np.array([2**60 + 1] * 4 + [-7] * 3))
    photo("in.png", 45, 31).quantize(5).save("in.png")
    chain = "tile --size 16x12 --overlap 3 then stitch --size 45x31 --overlap 3"
    run(f"{chain} --indexed in.png -o out.png")
    mask, back = Image.open("in.png"), Image.open("out.png")
    assert (back.tobytes(), back.getpalette()) == (mask.tobytes(), mask.getpalette())
    run(
        "stitch --size 7x1 --blend mean --indexed a.npy -o b.npy", says="blend the labels", status=2
    )


def test_a_manifest_has_a_transform_only_if_one_describes_the_whole_result():
    photo("in.png", 12, 8)
    cut = "pad --pad 1 then tile --size 6x6 --overlap 2"
    for chain, want in {
        cut: None,
        f"{cut} then resize --scale 2 then stitch --size 28x20 --overlap 4": [2, 2, 2, 2],
        f"{cut} then stitch --size 18x12": None,
        f"{cut} then flip then stitch --size 14x10 --overlap 2": None,
    }.items():
        run(f"{chain} in.png -o out.npy --manifest m.jsonl -q")
        assert json.loads(Path("m.jsonl").read_text().splitlines()[-1])["transform"] == want, chain


def test_sizes_that_do_not_fit_are_refused_with_the_remedy():
    refuses("tile --size 8x4", noise(3, 6, 7), "7x6", "8x4", "pad --at-least 8x4")
    x = noise(5, 1, 4, 4)
    refuses("stitch --size 12x8", x, "takes 6 tiles", "3 across and 2 down", "has 5", "--overlap")
    refuses("stitch --size 12x8", x[0], "takes 6 tiles", "N,C,H,W", "--stack")
    refuses("stitch --size 3x20", x, "4x4", "whole picture")
    refuses("stitch --size 20x4 --overlap 4", x, "smaller --overlap")
    refuses("stitch --size 20x4 --max-pixels 79", x, "--max-pixels")
    refuses("stitch --size 99999999999x4", x, "over the limit")
    for command, says in {
        "tile": "needs --size",
        "stitch": "needs --size",
        "tile --size 8x4 --overlap 4": "less than the size",
        "tile --size 8x4 --overlap=-1": "--overlap '-1'",
        "stitch --size 8x4 --overlap 1,2,3": "--overlap '1,2,3'",
    }.items():
        run(f"{command} in.npy -o out.npy", says=says, status=2)
