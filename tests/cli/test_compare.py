"""The compare command."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from commands import fails, halfpix
from PIL import Image
from steps import levels, photo, rng, run


def figures(words, status=1):
    return json.loads(run(f"compare --json {words}", status=status))


def save_all(name, arrays, **options):
    first, *later = map(Image.fromarray, arrays)
    first.save(name, save_all=True, append_images=later, **options)


def test_compare_agrees_with_numpy_across_types_layouts_and_formats():
    a = levels(3, 301, 407)
    b = np.where(rng.random(a.shape) < 0.1, a ^ rng.integers(0, 8, a.shape, np.uint8), a)
    b[1, 250, 7], b[2, 3, 400] = a[1, 250, 7] ^ 128, a[2, 3, 400] ^ 64
    for name, array in ("a", a), ("b", b):
        Image.fromarray(array.transpose(1, 2, 0)).save(name + ".png")
        np.save(name, array / np.float32(255))
        np.save(name + "-hwc", array.transpose(1, 2, 0) * np.uint16(257))
    d = abs(np.load("a.npy").astype("f8") - np.load("b.npy"))
    pairs = ["a.png b.png", "a.npy b.npy", "a.png b.npy", "a.npy b.png", "a-hwc.npy b-hwc.npy"]
    pairs += ["a.png b-hwc.npy --input-layout hwc", "a-hwc.npy b.png --input-layout hwc"]
    for pair in pairs:
        got = figures(pair)
        assert got["max_at"] == ([250, 7, 1] if pair.startswith("a-hwc") else [1, 250, 7]), pair
        assert got["equal"] is False and got["differing"] == np.count_nonzero(d), pair
        want = d.max(), d.mean(), -10 * np.log10((d**2).mean())
        assert np.allclose([got["max_abs"], got["mean_abs"], got["psnr"]], want, 1e-5, 0), pair
    assert run("compare --json a.npy -", Path("a.png").read_bytes()) == (
        b'{"equal":true,"max_abs":0.0,"max_at":null,"mean_abs":0.0,"psnr":null,"differing":0}\n'
    )


def test_a_tolerance_of_one_in_255_is_one_level_and_the_heat_map_shows_it():
    a = np.tile(np.arange(255, dtype="u1"), (4, 1))
    b = a.copy()
    b[1] += 1
    Image.fromarray(a).save("a.png")
    Image.fromarray(b).save("b.png")
    b[3, 0] = 255
    Image.fromarray(b).save("c.png")
    text = halfpix("compare a.png b.png --atol 1/255")
    assert re.fullmatch(
        r"equal      yes.*max_at     \(0, 1, 0\).*differing  0 of 1020\n", text, re.S
    )
    run("compare a.png b.png --atol 0.0039", status=1)
    run("compare a.png c.png --diff map.png", status=1)
    want = np.zeros((4, 255, 3))
    want[1], want[3, 0] = (255, 0, 0), (255, 255, 0)
    assert np.array_equal(Image.open("map.png"), want)


def test_nan_equals_only_nan():
    np.save("a", np.float32([np.nan, np.inf, 0.0, 1]))
    np.save("b", np.float16([-np.nan, np.inf, -0.0, 1]))
    np.save("c", np.float32([np.nan, np.inf, 0.0, np.nan]))
    halfpix("compare a.npy b.npy")
    assert run("compare a.npy c.npy --atol 1e30 --json", status=1) == (
        b'{"equal":false,"max_abs":null,"max_at":[3],"mean_abs":null,"psnr":null,"differing":1}\n'
    )


def test_compare_exits_1_on_another_shape_and_2_on_trouble():
    photo("a.png", 16, 12)
    np.save("wide", np.zeros((2, 6), "f4"))
    np.save("tall", np.zeros((6, 2), "f4"))
    Path("cut.png").write_bytes(Path("a.png").read_bytes()[:200])
    fails(1, r"wide.npy: .*\(2, 6\).*tall.npy is \(6, 2\)", "compare wide.npy tall.npy")
    fails(2, "absent.png: cannot open", "compare a.png absent.png")
    fails(2, "halfpix: cut.png: ", "compare a.png cut.png")
    fails(2, "halfpix: cut.png: ", "compare cut.png a.png")
    fails(2, "two files", "compare a.png")
    fails(2, "replace an input", "compare a.png a.png --diff a.png")
    fails(2, "negative", "compare a.png a.png --atol -1")
    with Path("/dev/full").open("w") as full:
        fails(2, "standard output", "compare a.png a.png", stdout=full)


@pytest.mark.parametrize(
    ("dtype", "value", "step"),
    [("f8", 1e9, 0.375), ("i8", -(2**60), 1), ("u8", 2**63, 3), ("i4", 2**30, 1), ("u4", 2**31, 1)],
)
def test_wide_types_are_compared_by_their_stored_values(dtype, value, step):
    a = np.full((3, 5), value, dtype)
    b = a.copy()
    b[2, 1] += np.array(step, dtype)
    for name, array in ("a", a), ("b", b):
        np.save(name, array)
        tifffile.imwrite(name + ".tif", array)
    for pair in "a.npy b.npy", "a.tif b.tif", "a.npy b.tif", "a.tif b.npy":
        got = figures(pair)
        assert (got["max_abs"], got["max_at"][-2:], got["differing"]) == (step, [2, 1], 1), pair
        assert got["mean_abs"] == pytest.approx(step / 15)
    run(f"compare a.npy b.npy --atol {step}")
    run("compare a.npy a.tif")


def test_fp64_is_equal_to_the_image_that_it_was_made_from():
    gray = np.array(photo("a.png", 30, 20, "L"))
    for quotients in gray / 255, (gray / np.float32(255)).astype("f8"):
        np.save("a", quotients)
        run("compare a.png a.npy")
        run("compare a.npy a.png")
        np.save("a", quotients + 1e-12)
        assert figures("a.png a.npy")["differing"] == gray.size


@pytest.mark.parametrize("name", ["tif", "webp", "gif"])
def test_the_figures_cover_every_page_and_frame(name):
    a = levels(4, 9, 11) // 2
    b = a.copy()
    b[1, 2, 3] += 5
    b[3, 8, 10] += 51
    for stem, arrays in ("a", a), ("b", b), ("short", a[:3]):
        save_all(f"{stem}.{name}", arrays, lossless=True)
    channels = 1 if name == "tif" else 3
    got = figures(f"a.{name} b.{name} --strict --diff map.png")
    assert (got["max_at"], got["differing"]) == ([3, 0, 8, 10], 2 * channels)
    assert (got["max_abs"], got["mean_abs"]) == pytest.approx((0.2, 56 / 255 / a.size))
    assert np.argwhere(np.array(Image.open("map.png"))[..., 0]).tolist() == [[2, 3], [8, 10]]
    run(f"compare a.{name} -", Path(f"a.{name}").read_bytes())
    fails(
        1,
        f"number of pictures is 4, but that of short.{name} is 3",
        f"compare a.{name} short.{name}",
    )


def test_pages_may_differ_in_size_from_one_another_but_not_between_the_files():
    small, large = levels(4, 5), levels(8, 9)
    save_all("a.tif", [small, large])
    save_all("b.tif", [small, large.T])
    fails(1, r"its picture 2 is \(1, 8, 9\), but .* \(1, 9, 8\)", "compare a.tif b.tif")
    changed = [small.copy(), large.copy()]
    changed[0][1, 1] ^= 1
    changed[1][7, 8] ^= 1
    save_all("b.tif", changed)
    run("compare a.tif b.tif --diff map.png", status=1)
    assert np.argwhere(np.array(Image.open("map.png"))[..., 0]).tolist() == [[1, 1], [7, 8]]


def test_pictures_that_cannot_be_read_are_never_taken_for_equal():
    first = levels(6, 7)
    for name in "a.png", "b.png":
        save_all(name, [first, levels(6, 7)])
    save_all("other.png", [first ^ 1, first])
    Image.fromarray(first).save("still.png")
    shutil.copy("a.png", "copy.png")
    fails(2, "a.png: the first pictures are equal, but its further ones", "compare a.png b.png")
    fails(1, "is 1, but that of a.png is over 1", "compare still.png a.png")
    fails(1, "", "compare a.png other.png")
    halfpix("compare a.png copy.png")
