"""Whole numbers that must come out as they went in: --keep-type, and the warnings without it."""

import json

import numpy as np
from commands import TESTDATA, fails, finished, halfpix
from PIL import Image
from steps import f4, npy, photo, refuses, rng, run, same, step

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


def extremes(kind, *shape):
    """An array that uses every bit of its type."""
    if kind == "?":
        return rng.integers(0, 2, shape).astype(kind)
    if kind[0] == "f":
        return rng.standard_normal(shape).astype(kind)
    return rng.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)


def test_keep_type_moves_the_samples_of_every_type_and_changes_none():
    for kind in TYPES:
        x = extremes(kind, 2, 3, 5, 6)
        same(step("resize --scale 2 --keep-type", x), x.repeat(2, 2).repeat(2, 3))
        same(step("warp-grid --rotate 180 --keep-type", x), x[..., ::-1, ::-1])
        same(
            step("crop --size 4x2 --at 1,3 then pad --pad 1,1,1,1 --mode reflect --keep-type", x),
            np.pad(x[..., 3:, 1:5], [(0, 0), (0, 0), (1, 1), (1, 1)], "reflect"),
        )


def test_keep_type_works_in_every_layout_order_and_rank():
    for kind in ["i1", "i8", "f8"]:
        x = extremes(kind, 3, 5, 6)
        hwc, wider = x.transpose(1, 2, 0), x.repeat(2, 2)
        grow = "resize --size 12x5 --keep-type"
        same(step(f"{grow} --layout hwc", x), wider.transpose(1, 2, 0))
        same(step(f"{grow} --input-layout hwc", hwc.copy()), wider.transpose(1, 2, 0))
        same(step(f"{grow} --input-layout hwc --layout chw", hwc.copy()), wider)
        same(step(grow, np.asfortranarray(x)), wider)
        same(step(grow, x.astype(x.dtype.newbyteorder(">"))), wider)
        same(step(grow, x[0]), wider[0])
        same(step(f"{grow} --channels bgr", x), wider[::-1])
        refuses(f"{grow} --channels rgba", x, "--channels", "--keep-type")
        assert run(f"{grow} -f raw - -o -", npy(x)) == wider.tobytes()
        volume = extremes(kind, 1, 2, 3, 4, 5)
        same(step("resize --size 5x4x6 --keep-type", volume), volume.repeat(2, 2))


def test_under_keep_type_value_is_a_stored_value_to_the_last_digit():
    for kind, value in [
        ("i8", -(2**63) + 1),
        ("u8", 2**64 - 1),
        ("i4", 2**24 + 1),
        ("i1", -100),
        ("?", 1),
        ("u1", 255),
        ("f8", 0.1),
        ("f8", 1e300),
    ]:
        x = extremes(kind, 2, 2)
        want = np.full((2, 3), value, kind)
        want[:, 1:] = x
        same(step(f"pad --pad 1,0,0,0 --value {value} --keep-type", x), want)
    for kind, value in [("u1", 256), ("i1", 128), ("u4", -1), ("i4", 0.5), ("?", 2), ("i8", "nan")]:
        refuses(
            f"pad --pad 1,0,0,0 --value {value} --keep-type", extremes(kind, 2, 2), "--value", value
        )


def test_keep_type_refuses_what_would_blend_or_compute():
    for words in [
        "resize --scale 2 --mode bilinear",
        "resize --scale 2 --exact pillow",
        "warp-grid --rotate 3 --mode bicubic",
        "normalize --std 2",
        "combine --op add --with 1",
        "convert-fp16",
        "preset imagenet",
        "crop --size 1x1 --dtype fp16",
        "crop --size 1x1 --depth 8",
        "crop --size 1x1 --channels gray",
    ]:
        fails(2, "keep-type", f"{words} --keep-type in.npy -o out.npy")
    refuses("crop --size 1x1 --keep-type -f png", np.zeros((2, 2), "i8"), "PNG", "int64", ".npy")


def test_keep_type_keeps_an_images_levels_and_stacks_arrays():
    image = photo("a.png", 6, 4)
    same(step("resize --scale 1 --keep-type a.png"), np.array(image).transpose(2, 0, 1))
    items = extremes("i8", 3, 1, 4, 5)
    for i, item in enumerate(items):
        np.save(f"{i}.npy", item)
    same(step("resize --scale 1 --keep-type --stack 0.npy 1.npy 2.npy"), items)


def test_keep_type_refuses_to_write_a_jpeg_into_a_folder_since_that_is_lossy():
    photo("in.jpg", 9, 9)
    fails(1, "JPEG would change the values .*-f png", "flip --keep-type in.jpg -o out/")


def test_compare_and_digests_tell_apart_integers_that_floats_cannot_under_keep_type():
    np.save("a.npy", np.full((2, 2), 2**60))
    np.save("b.npy", np.full((2, 2), 2**60 + 1))
    halfpix("compare --keep-type a.npy a.npy")
    assert finished("compare --keep-type a.npy b.npy").returncode == 1
    a, b = map(json.loads, halfpix("info --keep-type --json a.npy b.npy").splitlines())
    assert a["digest"] != b["digest"]


def test_loading_warns_of_the_integers_that_it_changes_and_only_of_those():
    copy = "resize --scale 1"
    x = np.array([[2**24, 2**24 + 1, 2**24 + 2, -(2**24) - 1]], "i4")
    same(step(copy, x, says="changed 2 large integers; --keep-type"), x.astype("f4"))
    same(step(copy, x[:, ::2]), x[:, ::2].astype("f4"))
    step(copy, np.array([[2**64 - 1, 2**63]], "u8"), says="changed 1 large integer;")
    step(
        f"{copy} --dtype fp16",
        np.array([[2048, 2049, 2050]], "i2"),
        says="changed 1 large integer;",
    )
    run(f"{copy} --strict - -o out.npy", npy(x), "--keep-type.*--strict", 1)


def test_labels_that_are_clamped_fail_an_image_and_draw_a_warning_in_an_array():
    copy = "resize --scale 1 --mode nearest"
    x = np.array([[-100, 0, 7, 255, 256]], "i8")
    same(
        step(f"{copy} --indexed --depth 8", x, says="clamped 2 labels"), x.clip(0, 255).astype("u1")
    )
    same(step(f"{copy} --indexed --depth 8", x[:, 1:4]), x[:, 1:4].astype("u1"))
    step(f"{copy} --unscaled --depth 8", x[:, 1:].astype("u2"), says="clamped 1 label ")
    run(f"{copy} - -o o.png", npy(x[:, 1:4]), "2 of its samples are outside.*--unscaled", 1)
    few = np.append(np.ones((1, 199), "i8"), [[7]], 1)
    run(f"{copy} - -o o.png", npy(few), "1 of its samples is outside.*--unscaled", 1)
    run(f"{copy} --indexed - -o o.png", npy(x), "2 of its samples are outside.* 0 to 255", 1)
    step("resize --scale 1 --exact pillow", x[:, 1:4], says="--exact clamped 2 integers.*as uint8")
    run(f"{copy} -f png - -o -", npy(np.eye(3, dtype="?")))
    run(f"{copy} -f png - -o -", npy(f4([[-1, 2]])))


def test_an_image_output_that_cannot_hold_the_palette_of_indexed_has_the_indices_and_a_warning():
    Image.open(TESTDATA / "card.png").convert("RGB").quantize(5).save("mask.png")
    for output in "out.pgm", "out.exr", "out.pfm", "out.tif":
        fails(
            0,
            "warning: mask.png: .* holds no palette",
            f"convert-fp32 --indexed mask.png -o {output}",
        )
        halfpix(f"compare --indexed mask.png {output}")
    for rest in "kept.tif --depth 8", "kept.png", "deep.png --depth 16", "out.npy":
        halfpix(f"convert-fp32 --strict --indexed mask.png -o {rest}")
    halfpix("compare mask.png kept.tif")
