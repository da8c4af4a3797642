"""What a file says about its samples travels with them: types, palettes, holes and vectors."""

import json
import random
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from steps import levels, noise, npy, rng, run, same, step

NODATA = -9999
MOVES = {
    "flip": lambda x: x[..., ::-1],
    "crop --size 3x2 --at 1,2": lambda x: x[..., 2:4, 1:4],
    "pad --pad 1 --value 1": lambda x: np.pad(x, 1, constant_values=1),
    "resize --scale 2 --mode nearest": lambda x: x.repeat(2, 0).repeat(2, 1),
    "warp-grid --rotate 180 --mode nearest": lambda x: x[::-1, ::-1],
}


def write_flow(name, flow):
    Path(name).write_bytes(
        b"PIEH" + struct.pack("<2i", *flow.shape[1::-1]) + flow.astype("<f4").tobytes()
    )


def write_terrain(name, heights, nodata=NODATA, tags=()):
    tags = [(42113, "s", 0, str(nodata)), *tags]
    tifffile.imwrite(name, heights, metadata=None, extratags=tags)


def nodata_of(name):
    tag = tifffile.TiffFile(name).pages[0].tags.get(42113)
    return tag and float(tag.value)


def terrain(kind="i2"):
    heights = rng.integers(500, 625, (24, 32)).astype(kind)
    heights[:, :11] = NODATA
    write_terrain("dem.tif", heights)
    return heights


def mask(entries=4, **options):
    image = Image.fromarray(indices := (levels(6, 9) % np.uint16(entries)).astype("u1"), "P")
    image.putpalette(bytes(v for i in range(entries) for v in (i, 7, 255 - i)))
    image.save("mask.png", **options)
    return indices


@pytest.mark.parametrize("kind", ["?", "i1", "i2", "i4", "i8", "u4", "u8", "f8"])
def test_steps_that_only_move_samples_keep_their_type_and_every_value(kind):
    x = np.frombuffer(rng.bytes(8 * 30), kind, 30).reshape(5, 6)
    x = levels(5, 6) > 127 if kind == "?" else 1e9 + rng.random((5, 6)) if kind == "f8" else x
    for command, moved in MOVES.items():
        same(step(command, x), moved(x))


def test_a_border_or_an_output_that_the_type_does_not_suit_gives_floats():
    x = np.array([[1, 0], [0, 1]], "i2")
    for value in 0.5, 40000, np.nan:
        same(
            step(f"pad --pad 1 --value {value}", x),
            np.pad(x.astype("f4"), 1, constant_values=value),
        )
    same(step("flip then convert-fp32", x), x[:, ::-1].astype("f4"))
    run("flip - -o o.png", npy(x))
    same(np.array(Image.open("o.png")), x[:, ::-1].astype("u1") * 255)


def test_an_array_keeps_the_values_of_a_tiff_of_doubles():
    tifffile.imwrite("x.tif", x := 1e9 + rng.random((5, 6)))
    same(step("flip x.tif"), x[None, :, ::-1])


@pytest.mark.parametrize("output", ["o.png", "o.tif"])
def test_steps_that_only_move_samples_keep_a_palette(output):
    indices = mask()
    for command in "flip", "crop --size 3x2 --at 1,2", "resize --scale 2 --mode nearest":
        run(f"{command} mask.png -o {output}")
        same(np.array(Image.open(output)), MOVES[command](indices))
        assert Image.open(output).getpalette()[:12] == Image.open("mask.png").getpalette()[:12]
    run(f"resize --scale 2 mask.png -o {output}")
    assert Image.open(output).mode == "RGB"


def test_a_border_takes_the_first_entry_of_its_colour_or_adds_one():
    indices = mask()
    run("pad --pad 1 --value 2/255,7/255,253/255 mask.png -o o.png")
    same(np.array(Image.open("o.png")), np.pad(indices, 1, constant_values=2))
    run("pad --pad 1 --value 1 mask.png -o o.png")
    same(np.array(Image.open("o.png")), np.pad(indices, 1, constant_values=4))
    assert Image.open("o.png").getpalette()[12:15] == [255, 255, 255]


@pytest.mark.parametrize("entries", [4, 256])
@pytest.mark.parametrize("options", [{}, {"transparency": b"\xff\x80"}])
@pytest.mark.parametrize("output", ["o.png", "o.tif"])
def test_a_padded_palette_shows_the_colours_that_an_array_gets(entries, options, output):
    mask(entries, **options)
    run(f"pad --pad 2 mask.png -o {output}")
    shown = np.array(Image.open(output).convert("RGBA" if options else "RGB"))
    same(shown, step("pad --pad 2 --depth 8 --layout hwc mask.png"))


def test_nodata_is_left_out_of_a_resize_as_under_ignore():
    heights = terrain()
    want = step(f"resize --scale 0.5 --ignore {NODATA}", heights.astype("f4"))
    run("resize --scale 0.5 dem.tif -o o.tif")
    same(tifffile.imread("o.tif"), want)
    assert nodata_of("o.tif") == NODATA
    same(step("resize --scale 0.5 --keep-values dem.tif")[0], step("resize --scale 0.5", heights))


def test_nodata_is_left_out_of_a_warp_and_is_the_default_border():
    heights = terrain()
    got = step("warp-grid --rotate 30 dem.tif")[0]
    assert got[0, 0] == got[0, -1] == NODATA
    assert got[got != NODATA].min() > 499.99 and got.max() < 624.01
    assert step("warp-grid --rotate 30 --value 550 dem.tif")[0, 0, -1] == 550
    same(step("pad --pad 2 dem.tif")[0], np.pad(heights, 2, constant_values=NODATA))
    same(step("pad --pad 2 --value 0 dem.tif")[0], np.pad(heights, 2))


@pytest.mark.parametrize(
    ("kind", "nodata"), [("u1", 7), ("u2", 65535), ("f4", np.nan), ("f2", -10000)]
)
def test_nodata_of_any_type_stays_a_hole(kind, nodata):
    x = np.full((8, 16), 100, kind)
    x[:, :7] = nodata
    write_terrain("x.tif", x, nodata)
    run("resize --scale 0.5 then pad --pad 1 x.tif -o o.tif")
    want = np.full((6, 10), nodata, kind)
    want[1:-1, 4:-1] = 100
    np.testing.assert_allclose(tifffile.imread("o.tif"), want, rtol=1e-6)
    np.testing.assert_equal(nodata_of("o.tif"), nodata)


@pytest.mark.parametrize("kind", ["u4", "i4", "u8", "i8"])
def test_the_largest_integer_stays_nodata_in_a_file_that_is_replaced(kind):
    x = np.full((8, 16), 100, kind)
    x[:, :8] = most = np.iinfo(kind).max
    write_terrain("x.tif", x, most)
    run("pad --pad 2 --force x.tif -o x.tif")
    same(tifffile.imread("x.tif"), x := np.pad(x, 2, constant_values=x[0, 0]))
    run("resize --scale 0.5 --mode area --force x.tif -o x.tif")
    same(tifffile.imread("x.tif"), x[::2, ::2])
    assert tifffile.TiffFile("x.tif").pages[0].tags[42113].value == str(most)


def test_a_nodata_index_is_the_border_of_a_full_palette_and_is_never_blended():
    x, colours = levels(6, 8), np.full((3, 256), 257, "u2")
    tifffile.imwrite("x.tif", x, colormap=colours, extratags=[(42113, "s", 0, "9")])
    run("pad --pad 1 x.tif -o o.tif")
    same(tifffile.imread("o.tif"), np.pad(x, 1, constant_values=9))
    assert nodata_of("o.tif") == 9
    for command in "resize --scale 0.5", "pad --pad 1 --value 1":
        run(f"{command} x.tif -o new.tif", says="palette.*holes.*--keep-values", status=1)
    run("resize --scale 0.5 --keep-values x.tif -o new.tif")


def test_stitch_keeps_the_type_unless_it_blends():
    for x in rng.integers(-(2**62), 2**62, (1, 2, 6, 8)), 1e9 + rng.random((1, 2, 6, 8)):
        same(step("stitch --size 8x6 then flip", step("tile --size 4x3", x)), x[..., ::-1])
    tiles = np.array([[[[1, 2]]], [[[5, 6]]]], "i2")
    for options in "", "--overlap 1,0":
        same(step(f"stitch --size 3x1 {options}", tiles), [[[[1, 3.5, 6]]]])


def test_a_mode_that_cannot_leave_holes_out_fails():
    terrain()
    for option in "--mode bicubic", "--mode lanczos", "--linear", "--exact pillow --mode bilinear":
        run(f"resize --scale 0.5 {option} dem.tif -o o.tif", says="nodata.*--keep-values", status=1)
    run("warp-grid --rotate 3 --mode bicubic dem.tif -o o.tif", says="nodata", status=1)
    run("resize --scale 0.5 --ignore 0 dem.tif -o o.tif", says="own nodata value", status=1)
    assert not Path("o.tif").exists()


def test_arithmetic_moves_the_value_of_a_hole_or_fails_where_that_is_needed():
    heights = terrain()
    run("normalize --mean 1 --std 2 then resize --scale 0.5 dem.tif -o o.tif")
    got = tifffile.imread("o.tif")
    assert nodata_of("o.tif") == got[0, 0] == -5000 and got[got != -5000].min() > 249
    run("normalize --clamp 0,1000 dem.tif -o o.tif")
    assert nodata_of("o.tif") is None
    np.save("other.npy", other := noise(24, 32))
    same(step("combine --op add --with other.npy dem.tif")[0], heights.astype("f4") + other)
    for rest in "-o o.tif", "then resize --scale 2 -o o.npy":
        run(
            f"combine --op add --with other.npy dem.tif {rest}",
            says="holes.*--keep-values",
            status=1,
        )


def test_unknown_flow_stays_unknown_and_out_of_its_neighbours():
    flow = np.full((40, 40, 2), (4.0, 1.0))
    flow[8:32, 8:32] = 1e10
    flow[0, 0, 1] = 1e10
    write_flow("f.flo", flow)
    root = 0.5**0.5
    for command, want in {
        "resize --scale 0.5": (2, 0.5),
        "resize --size 2x40 --mode nearest": (0.2, 1),
        "warp-grid --rotate 45 --padding border": (5 * root, -3 * root),
        "flip": (-4, 1),
        "flip then resize --scale 0.5 --keep-type": (-2, 0.5),
    }.items():
        got = step(f"{command} --layout hwc f.flo").reshape(-1, 2)
        unknown = (np.abs(got) > 1e9).any(1)
        assert 0.1 < unknown.mean() < 0.5, command
        np.testing.assert_allclose(got[~unknown] - want, 0, atol=1e-4, err_msg=command)
    run("resize --scale 0.5 --mode bicubic f.flo -o o.flo", says="unknown vectors", status=1)


def test_known_flow_takes_every_filter_and_other_warps_only_sample_it():
    write_flow("f.flo", flow := noise(12, 16, 2))
    planes = flow.transpose(2, 0, 1)
    same(step("resize --scale 2 f.flo"), step("resize --scale 2 --vectors", planes))
    same(step("flip --keep-values f.flo"), planes[..., ::-1])
    tilt = "warp-grid --homography 1,0,0,0,2,0,0.01,0,1"
    same(step(f"{tilt} f.flo"), step(tilt, planes))
    run("flip f.flo -o o.png", says="2 channels.*--channels", status=1)


def random_steps(draw):
    def size():
        return f"{draw.randint(60, 120)}x{draw.randint(60, 120)}"

    choices = [
        lambda: f"resize --size {size()} --mode bilinear",
        lambda: f"resize --scale {draw.uniform(0.9, 1.4):.3f} --mode bilinear",
        lambda: f"resize --size {size()} --mode bilinear --align-corners",
        lambda: draw.choice(["flip", "flip --vertical"]),
        lambda: (
            "pad --mode replicate --pad " + ",".join(str(draw.randint(-4, 6)) for _ in range(4))
        ),
        lambda: f"warp-grid --padding border --rotate {draw.uniform(-180, 180):.1f}",
        lambda: (
            f"warp-grid --padding border --affine 0.9,{draw.uniform(-0.3, 0.3):.2f},0.05,0.1,1.1,0"
        ),
        lambda: (
            f"warp-grid --padding border --homography 1,0.1,{draw.randint(-9, 0)},0,0.9,3,0,0,1"
        ),
    ]
    return " then ".join(draw.choice(choices)() for _ in range(draw.randint(1, 3)))


def to_map(name):
    tags = tifffile.TiffFile(name).pages[0].tags
    if 34264 in tags:
        return np.reshape(tags[34264].value, (4, 4))[np.ix_([0, 1, 3], [0, 1, 3])]
    (width, height, _), (i, j, _, x, y, _) = tags[33550].value, tags[33922].value
    return np.array([[width, 0, x - i * width], [0, -height, y + j * height], [0, 0, 1]])


@pytest.mark.parametrize("seed", range(25))
def test_a_point_a_map_position_and_a_vector_land_where_the_matrix_says(seed):
    steps = random_steps(random.Random(seed))
    point = np.array([43.3, 38.6, 1])
    y, x = np.mgrid[:80, :90] + 0.5
    spot = np.exp(-((x - point[0]) ** 2 + (y - point[1]) ** 2) / 12).astype("f4")
    tags = [
        (33550, "d", 3, (30, 20, 0)),
        (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)),
        (34735, "H", 12, (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32633)),
    ]
    tifffile.imwrite("spot.tif", spot, metadata=None, extratags=tags)
    run(f"{steps} spot.tif -o o.tif --manifest m.jsonl")
    matrix = np.reshape(json.loads(Path("m.jsonl").read_text())["matrix"], (3, 3))

    got = tifffile.imread("o.tif")
    y, x = np.indices(got.shape) + 0.5
    centre = [(got * x).sum() / got.sum(), (got * y).sum() / got.sum(), 1]
    np.testing.assert_allclose(centre, matrix @ point, atol=0.05, err_msg=steps)
    np.testing.assert_allclose(
        to_map("o.tif") @ matrix @ point, to_map("spot.tif") @ point, rtol=0, atol=1e-5
    )

    write_flow("f.flo", np.full((80, 90, 2), (4, 1)))
    vectors = step(f"{steps} --layout hwc f.flo")
    np.testing.assert_allclose(vectors - matrix[:2, :2] @ (4, 1), 0, atol=1e-4, err_msg=steps)


def test_oblong_pixels_keep_their_shape_and_square_ones_say_nothing():
    Image.new("L", (40, 20)).save("fax.tif", dpi=(204, 98))
    for command, want in {
        "resize --scale 0.5": (102, 49),
        "resize --scale 1,2": (204, 196),
        "warp-grid --rotate 90": (98, 204),
    }.items():
        run(f"{command} fax.tif -o o.png")
        np.testing.assert_allclose(Image.open("o.png").info["dpi"], want, atol=0.1)
    run("flip fax.tif -o o.pgm", says="oblong.*resize --scale 1,2.08", status=1)
    run("resize --scale 1,2.08 fax.tif -o square.pgm")
    run("flip --keep-values fax.tif -o o.pgm")
    Image.new("L", (40, 20)).save("scan.tif", dpi=(300, 300))
    run("flip scan.tif -o o.png")
    assert "dpi" not in Image.open("o.png").info


def test_a_band_is_never_taken_for_alpha():
    x = levels(7, 6, 5)
    for count in 4, 5:
        extra = ["unspecified"] * (count - 3)
        tifffile.imwrite(
            "n.tif", x[..., :count], photometric="rgb", extrasamples=extra, metadata=None
        )
        run("flip n.tif -o o.png", says=f"{count} channels.*--channels", status=1)
        run("pad --pad 0 --channels rgba n.tif -o o.png")
        same(np.array(Image.open("o.png")), np.dstack([x[..., :3], np.full((7, 6), 255, "u1")]))


def test_floats_that_an_image_would_clip_away_fail():
    x = np.full((20, 20), 0.5, "f4")
    x[0, :4] = 255
    run("flip - -o o.png", npy(x))
    x[1, 0] = -1.5
    for command in "flip", "resize --scale 1 --exact pillow":
        run(f"{command} - -o new.png", npy(x), "outside the range from 0 to 1.*--unscaled", 1)
    assert not Path("new.png").exists()
    for command in "flip --unscaled", "normalize --clamp 0,1", "combine --op add --with 0":
        run(f"{command} - -o o.png", npy(x))
    same(step("flip", x), x[:, ::-1])
    for command in "resize --scale 2 --exact pillow", "preset imagenet":
        run(f"{command} - -o o.npy", npy(x))
        run(f"{command} - -o o.npy", npy(x * 255), "of its samples are outside.*--unscaled", 1)


def test_fp64_is_rounded_once_to_sixteen_bits():
    halves = np.arange(0x7BFF, dtype="u2").view("f2").astype("f8")
    middles = (halves[1:] + halves[:-1]) / 2
    x = np.concatenate([middles * (1 + 1e-12), middles * (1e-12 - 1), middles, [65519.999]])[None]
    same(step("convert-fp16", x), x.astype("f2"))
    same(step("flip then convert-fp16", x), x[:, ::-1].astype("f2"))
    same(step("flip --dtype fp16", x), x[:, ::-1].astype("f2"))
    same(step("convert-fp32", x), x.astype("f4"))
    past_a_tie = np.array([1 + 2**-8 + 1e-12, 1 + 3 * 2**-8 - 1e-12])
    assert run("convert-bf16 -f raw - -o -", npy(past_a_tie)) == b"\x81\x3f" * 2


@pytest.mark.parametrize(
    "command",
    [
        "resize --scale 2.5",
        "resize --size 33x30 --mode lanczos",
        "resize --size 80x2",
        "warp-grid --rotate 3 --mode bicubic",
    ],
)
def test_a_filter_that_overflows_fp16_is_counted(command, monkeypatch):
    x = np.zeros((2, 90, 40), "f2")
    x[:, :, 20:] = 65504
    x[0, :, 0] = np.inf
    wide = step(command, x.astype("f4"))
    count = (np.isfinite(wide) & (np.abs(wide) >= 65520)).sum()
    assert count
    step(f"{command} -j 3", x, says=f" {count} finite values? overflowed fp16")
    monkeypatch.setenv("HALFPIX_ISA", "scalar")
    step(command, x, says=f" {count} finite values? overflowed fp16")
