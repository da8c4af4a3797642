"""OpenEXR, held to the library's own tools."""

import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from exrfiles import attribute, exr, table_of, tiled
from imagefiles import noise, npy, opened, picture, pixels, refused, result, run, same, saved


def colours(kind, names="RGBA"):
    x = (picture(70, 45, len(names)) / 255).astype(kind).transpose(2, 0, 1)
    return x, dict(zip(names, x, strict=True))


def loaded(data, options="", **more):
    return result(data, "pad --pad 0 " + options, **more)


def numbered(names):
    """A file whose channels hold their places in `names`."""
    return exr({name: np.full((2, 3), i, "f2") for i, name in enumerate(names)})


def header(data):
    """What exrheader says, with single spaces."""
    Path("shown.exr").write_bytes(data)
    return " ".join(subprocess.check_output(["exrheader", "shown.exr"], text=True).split())


def test_every_compression_gives_what_the_library_decodes():
    for kind in "f2", "f4":
        x, channels = colours(kind)
        for compression in "none", "rle", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab":
            data = tiled(exr(channels, -3, 9), compression)
            got = loaded(data, piped=kind == "f2")
            assert got.dtype == kind
            same(got, loaded(tiled(data, "none")), compression)
            same(got, x, compression, 0 if compression in "none rle zip piz" else 0.2)
            same(result(data, "crop --at 33,17 --size 30x20"), got[:, 17:37, 33:63], compression)
    same(loaded(tiled(exr(channels), "zip", "-m")), x)


def test_channels_come_as_rgba_or_else_by_name_and_integers_by_value():
    for names in "Y", "YA", "RG", "RGB", "XYZ", "ABC", "RGBADZ":
        assert list(loaded(numbered(names))[:, 0, 0]) == list(range(len(names))), names
    ids = np.array([[7, 2**24 + 1]], "u4")
    same(result(exr({"id": ids}), warning="changed 1 large integer"), np.float32([[[7, 2**24]]]))
    same(loaded(exr({"id": ids})), ids[None])
    halved = loaded(
        exr({"id": np.uint32([[2048, 2049]])}), "--dtype fp16", warning="changed 1 large"
    )
    same(halved, np.float16([[[2048, 2048]]]))
    kept = run(exr({"id": ids}), "pad --pad 0 --keep-type")
    same(loaded(kept, "--keep-type"), ids[None])
    mixed = {"U": np.float16([[0.5]]), "V": np.uint32([[9]]), "W": np.float32([[0.1]])}
    same(loaded(exr(mixed)).ravel(), np.float32([0.5, 9, 0.1]))


def test_the_library_reads_what_is_written_which_is_the_same_for_any_threads_and_on_a_pipe():
    for count, kind in (1, "f2"), (2, "f4"), (3, "f2"), (4, "f4"), (11, "f2"):
        x = (noise(count, 40, 33) / 7).astype(kind)
        x[:, :16] = 0.25  # the other chunks need not shrink
        data = run(npy(x), "pad --pad 0 -f exr --threads 3")
        subprocess.run("halfpix pad --pad 0 --threads 1 input -o o.exr", shell=True, check=True)
        assert Path("o.exr").read_bytes() == data
        for file in data, tiled(data, "piz"):
            assert loaded(file).dtype == kind
            same(loaded(file), x)
    same(loaded(run(npy(np.float16([[3]])), "pad --pad 0 -f exr")), np.float16([[[3]]]))


def test_colours_are_premultiplied_in_an_exr_and_straight_in_a_png():
    straight = np.uint8([[[255, 102, 0, 51], [10, 20, 30, 255]]])
    data = run(saved(straight, "PNG"), "pad --pad 0 -f exr --keep-values")
    weighted = np.array([[0.2, 0.08, 0, 0.2], straight[0, 1] / 255]).T[:, None]
    same(loaded(data), weighted, within=1e-7)
    same(pixels(opened(run(data, "pad --pad 0 -f png --keep-values"))), straight)
    for source, name in (saved(straight, "PNG"), "exr"), (data, "png"):
        want = run(source, f"flip -f {name}")
        subprocess.run(f"halfpix flip --bench 2 input -o timed.{name}".split(), check=True)
        assert Path(f"timed.{name}").read_bytes() == want
    same(
        result(data, "resize --size 1x1 --mode area"), weighted.mean(2, keepdims=True), within=1e-7
    )
    same(loaded(data, "--background 1"), weighted[:3] + 1 - weighted[3], within=1e-6)


def test_a_cut_or_damaged_file_is_refused_and_a_crop_decodes_only_its_own_tiles():
    x, channels = colours("f2", "RGB")
    for data in exr(channels), tiled(exr(channels), "zip"), tiled(exr(channels), "piz"):
        refused(data[:100], "truncated", "pad --pad 0 --allow-truncated")
        refused(data[:-9], "--allow-truncated", "crop --at 0,0 --size 4x4", piped=True)
        got = loaded(data[: len(data) // 2], "--allow-truncated", warning="truncated")
        same(got[:, :16], x[:, :16])
        assert not got[:, 32:].any()
    damaged = tiled(exr(channels), "zip")[:-4] + b"oops"
    refused(damaged, "damaged")
    same(result(damaged, "crop --at 0,0 --size 60x45"), x[:, :, :60])
    no_tiles = damaged.replace(struct.pack("<2i", 32, 16), bytes(8), 1)
    refused(no_tiles.replace(b"tiledimage", b"otherimage"), "neither scan lines nor tiles")
    hidden = attribute("a", "other", b"")[:-4] + b"\0\0\0\x7f"
    refused(exr(channels, pixelAspectRatio=bytes(4) + hidden), "an attribute has the wrong size")
    window = struct.pack("<4i", 0, 0, 69, 44)
    refused(exr(channels).replace(window, struct.pack("<4i", 0, 0, 70, 44)), "wrong size")
    refused(exr(channels).replace(window, struct.pack("<4i", 0, 0, 99999, 99999)), "--max-pixels")
    refused(damaged.replace(struct.pack("<2i", 32, 16), struct.pack("<2i", 9999, 9999), 1), "tiles")


def test_a_further_part_draws_a_warning_and_skip_existing_redoes_a_cut_output():
    x, channels = colours("f2")
    Path("a.exr").write_bytes(exr(channels))
    combine = "exrmultipart -combine -i a.exr::one a.exr::two -o both.exr"
    subprocess.run(combine.split(), check=True, capture_output=True)
    same(loaded(Path("both.exr").read_bytes(), warning="another picture"), x)
    whole = run(exr(channels), "pad --pad 20")
    other = run(exr(channels), "pad --pad 20 --value 1")
    for there, wanted in (whole[:-1], whole), (whole[:-9] + bytes(9), whole), (other, other):
        Path("o.exr").write_bytes(there)
        subprocess.run(
            "halfpix pad --pad 20 a.exr -o o.exr --skip-existing", shell=True, check=True
        )
        assert Path("o.exr").read_bytes() == wanted


@pytest.mark.parametrize("compression", ["zip", "rle", "piz", "dwaa"])
def test_offsets_that_were_never_written_are_found_again(compression):
    _, channels = colours("f2")
    for options in (), ("-m",), ("-r", "-u"):
        data = tiled(exr(channels), compression, *options)
        first, end = table_of(data)
        for start in first, first + 16:
            same(loaded(data[:start] + bytes(end - start) + data[end:]), loaded(data), options)
        refused((data[:first] + bytes(end - first) + data[end:])[:-3], "truncated")
    lines = exr(channels, top=-7)
    first, end = table_of(lines)
    same(loaded(lines[:first] + bytes(end - first) + lines[end:]), loaded(lines))


@pytest.mark.parametrize("compression", ["rle", "zip", "piz", "pxr24", "b44", "dwaa"])
def test_an_empty_or_short_chunk_is_damage_and_becomes_zeros(compression):
    _, channels = colours("f2", "RGBAZ")
    data = tiled(exr({name: np.round(plane * 4) for name, plane in channels.items()}), compression)
    at = table_of(data)[1] + 16  # the size of the first tile
    wanted = loaded(data)
    wanted[:, :16, :32] = 0
    for size in 0, 2:
        damaged = data[:at] + struct.pack("<i", size) + data[at + 4 :]
        refused(damaged, "damaged")
        same(loaded(damaged, "--allow-truncated", warning="damaged"), wanted, size)


def test_dwa_whose_rules_leave_a_channel_without_data_is_damaged():
    data = tiled(exr(colours("f2")[1]), "dwaa")
    at = data.index(b"R\0", table_of(data)[1] + 20 + 88)
    refused(data[:at] + b"Q" + data[at + 1 :], "damaged")


def test_a_layers_colours_load_in_order_and_the_pictures_own_come_first():
    for names in (
        "view.R view.G view.B view.A",
        "view.Y view.A",
        "R G B Z diffuse.R diffuse.G diffuse.B",
        "L.Combined.R L.Combined.G L.Combined.B L.Combined.A L.AO.R L.AO.G L.AO.B L.Depth.Z",
        "light.R light.G light.B N.X N.Y N.Z",
    ):
        data = numbered(names.split())
        assert list(loaded(data)[:, 0, 0]) == list(range(len(names.split()))), names
        written = run(data, "resize --scale 2")
        assert re.findall(r"(\S+), 16-bit", header(written)) == sorted(names.split())
        same(loaded(written)[:, 0, 0], loaded(data)[:, 0, 0])


def test_linear_light_has_no_curve_to_undo_and_one_colour_alone_gets_one():
    data = exr(colours("f4", "RGB")[1])
    same(result(data, "resize --scale 0.5 --linear"), result(data, "resize --scale 0.5"))
    for name, want in ("G", 118), ("Y", 118), ("Z", 46):
        data = exr({name: np.full((2, 3), 0.18, "f4")})
        assert opened(run(data, "flip -f png")).getpixel((0, 0)) == want


def test_a_background_shows_through_a_layers_alpha():
    channels = colours("f4")[1]
    options = "--channels rgb --background 0.5"
    same(loaded(exr(channels | {"Z": channels["R"]}), options), loaded(exr(channels), options))


def test_depth_is_never_alpha():
    refused(numbered("RGBZ"), "--channels", "flip -f png")
    refused(numbered("YZ"), "--channels", "flip -f png")
    assert opened(run(numbered(["v.R", "v.G", "v.B", "v.A"]), "flip -f png")).mode == "RGBA"


def test_windows_and_the_shape_of_pixels_follow_the_steps():
    box = struct.pack("<4i", 0, 0, 23, 15)
    ratio = struct.pack("<f", 2)
    data = exr({"Y": np.ones((32, 40), "f4")}, -8, -4, displayWindow=box, pixelAspectRatio=ratio)
    said = header(run(data, "resize --size 20x8"))
    assert "dataWindow (type box2i): (-4 -1) - (15 6)" in said
    assert "displayWindow (type box2i): (0 0) - (11 3)" in said
    assert "pixelAspectRatio (type float): 1 " in said
    cropped = run(data, "crop --at 10,6 --size 5x20")
    assert "dataWindow (type box2i): (2 2) - (6 21)" in header(cropped)
    assert "displayWindow (type box2i): (0 0) - (23 15)" in header(cropped)
    assert "pixelAspectRatio (type float): 2 " in header(cropped)
    same(loaded(tiled(cropped, "piz")), np.ones((1, 20, 5)))


def test_attributes_are_kept_but_no_preview_and_nothing_that_became_untrue():
    long_name = "a name of more than thirty-one letters"
    primaries = struct.pack("<8f", 0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329)
    more = attribute("owner", "string", b"someone") + attribute(long_name, "int", b"\7\0\0\0")
    more += attribute("chromaticities", "chromaticities", primaries)
    more += attribute("thumbnail", "preview", struct.pack("<2I", 1, 1) + b"RGBA")
    data = exr(colours("f2", "RGB")[1], more=more, screenWindowWidth=struct.pack("<f", 3))
    said = header(run(tiled(data, "dwaa", "-m"), "flip"))
    for kept in '"someone"', f"{long_name} (type int): 7", "red (0.708 0.292)", "(type float): 3":
        assert said.count(kept) == 1, kept
    assert not re.search("preview|tiles|dwa", said)


def test_each_channel_keeps_its_type_where_samples_are_only_moved():
    mixed = {"U": np.float16([[0.1, 2]]), "V": np.uint32([[9, 70000]]), "W": np.float32([[0.1, 3]])}
    flipped = run(exr(mixed), "flip")
    assert re.search("U, 16-bit floating.*V, 32-bit unsigned.*W, 32-bit floating", header(flipped))
    same(loaded(flipped), loaded(exr(mixed))[..., ::-1])
    assert header(run(exr(mixed), "resize --scale 2")).count("32-bit floating") == 3
    refused(exr(mixed | {"V": np.uint32([[9, 2**24 + 1]])}), "large integers", "flip")


def test_a_file_with_further_parts_or_levels_is_not_replaced():
    Path("a.exr").write_bytes(exr(colours("f2")[1]))
    Path("levels.exr").write_bytes(tiled(Path("a.exr").read_bytes(), "zip", "-m"))
    combine = "exrmultipart -combine -i a.exr::one a.exr::two -o parts.exr"
    subprocess.run(combine.split(), check=True, capture_output=True)
    for name in "levels.exr", "parts.exr":
        before = Path(name).read_bytes()
        command = ["halfpix", "flip", name, "-o", name, "--force"]
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode == 1 and b"--drop-extras" in done.stderr
        assert Path(name).read_bytes() == before


def test_a_tiny_file_may_not_claim_a_huge_picture():
    window = struct.pack("<4i", 0, 0, 19999, 19999)
    data = exr({"Y": np.ones((1, 1), "f2")}, dataWindow=window, compression=b"\x09")
    refused(data + bytes(1000), "--max-pixels", "flip --allow-truncated")


def test_data_that_is_no_colour_does_not_pass_for_one():
    refused(numbered(["Y", "Z", "ZBack"]), "--channels", "flip -f png")
    refused(exr({"Z": np.full((4, 4), 90, "f4")}), "normalize", "flip -f png")
    assert pixels(run(exr({"Y": np.full((4, 4), 90, "f4")}), "flip -f png")).min() == 255
    gray, depth = np.full((4, 4), 0.18, "f4"), np.full((4, 4), 90, "f4")
    for channels in "gray", "rgb":
        got = run(
            exr({"Y": gray, "Z": depth, "ZBack": depth}), f"flip --channels {channels} -f png"
        )
        assert (pixels(got) == 118).all()
