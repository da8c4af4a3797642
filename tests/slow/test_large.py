"""Too slow, large or dependent on the machine for scripts/test. Run `pytest -s tests/slow` on a
plain build, with GNU time, 8 GB of memory and 5 GB free under TMPDIR."""

import json
import zlib
from pathlib import Path

import numpy as np
import tifffile
from commands import halfpix
from imagefiles import RGB, chunk, noise, picture, pixels, png_of, same, saved
from measure import measure
from oversized import refusals
from PIL import Image

FIGURES = "{:.2f} s of processor, {:.2f} s, {:.1f} MB"


def test_each_refusal_takes_under_0_1_s_and_20_mb():
    for name, data, _ in refusals():
        Path("input").write_bytes(data)
        _, seconds, megabytes = measure("resize --size 100x input -o out.png", status=1)
        print(f"# {name}: {seconds:.2f} s, {megabytes:.1f} MB")
        assert seconds < 0.1 and megabytes < 20


def test_ten_times_the_pixels_take_at_most_12_times_the_time_and_4_times_the_memory(monkeypatch):
    tile, figures = picture(512, 512, grain=6), []
    for width, height in [(5477, 3652), (17320, 11548)]:
        photo = np.tile(tile, (height // 512 + 1, width // 512 + 1, 1))[:height, :width]
        Path("in.jpg").write_bytes(saved(photo, "JPEG", quality=85))
        figures.append(measure("resize --size 1024x in.jpg -o out.png -j 2"))
        print(f"# {width}x{height}:", FIGURES.format(*figures[-1]))
        monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
        wanted = Image.open("in.jpg").resize((1024, 683), Image.BICUBIC)
        # Pillow rounds and clamps between its passes.
        assert abs(pixels(Image.open("out.png")) - pixels(wanted).astype(int)).mean() < 0.3
    processor, _, memory = np.divide(figures[1], figures[0])
    assert processor <= 12 and memory <= 4


def test_a_npy_of_over_two_billion_elements_pads_resizes_and_warps():
    # Both the last plane's start and the place in a plane count towards an index past 2^31.
    channels, side = 3, 27000
    array = np.lib.format.open_memmap("in.npy", "w+", "u1", (channels, side, side))
    assert array.size > 2**31
    line = noise(side + channels * side)
    for c in range(channels):
        for y in range(side):
            array[c, y] = line[c * side + y :][:side]
    array.flush()

    def output(command):
        halfpix(f"{command} --depth 8 in.npy -o out.npy")
        got = np.load("out.npy", mmap_mode="r")
        Path("out.npy").unlink()
        return got

    def equal(got, wanted):
        assert got.shape == wanted.shape
        assert all(
            np.array_equal(a, b)
            for c in range(channels)
            for a, b in zip(got[c], wanted[c], strict=True)
        )

    got = output("pad --pad 2,0,0,3 --mode reflect")
    equal(got[:, :side, 2:], array)
    equal(got[:, :side, :2], array[:, :, 2:0:-1])
    equal(got[:, side:, 2:], array[:, -2:-5:-1])
    del got

    got = output("resize --scale 1/3 --mode area")
    for y in range(0, side, 300):
        means = array[:, y : y + 300].reshape(channels, 100, 3, -1).sum(2, dtype="u2")
        means = (means[..., 0::3] + means[..., 1::3] + means[..., 2::3]) / 9
        assert np.array_equal(got[:, y // 3 : y // 3 + 100], np.rint(means)), y
    del got

    equal(output("warp-grid --rotate 180"), array[:, ::-1, ::-1])


def test_a_gigapixel_png_or_tiff_is_cut_into_tiles_and_stitched_again_in_under_500_mb():
    side, packer = 32768, zlib.compressobj(1)
    line = np.tile(noise(3 * 509), 66).tobytes()
    rows = (packer.compress(b"\0" + line[3 * (y % 509) :][: 3 * side]) for y in range(side))
    body = chunk(b"IDAT", b"".join(rows) + packer.flush())
    Path("in.png").write_bytes(png_of(side, side, RGB, 8, body))

    cut, join = "tile --size 512x512 --overlap 32", f"stitch --size {side}x{side} --overlap 32"
    for command in [
        f"{cut} --depth 8 in.png -o tiles.npy",
        f"{join} --blend linear tiles.npy -o bytes.tif",
        f"{cut} then combine --op multiply --with 1 then {join} bytes.tif -o floats.png",
    ]:
        _, seconds, megabytes = measure(f"{command} -j 2", runs=1)
        print(f"# {command}: {seconds:.0f} s, {megabytes:.0f} MB")
        assert megabytes < 500
    said = halfpix("info --json in.png bytes.tif floats.png")
    assert len({json.loads(line)["digest"] for line in said.splitlines()}) == 1


def test_a_tiled_tiff_of_900_megapixels_shrinks_in_under_200_mb():
    tile, side = picture(256, 256, grain=64), 30000
    differences = zlib.compress(np.diff(tile, axis=1, prepend=np.uint8(0)).tobytes())
    tifffile.imwrite(
        "in.tif",
        iter([differences] * 118**2),
        shape=(side, side, 3),
        dtype="u1",
        tile=(256, 256),
        compression="zlib",
        predictor=True,
    )
    figures = measure("resize --scale 1/16 --mode area in.tif -o out.png -j 32", runs=1)
    print("#", FIGURES.format(*figures))
    assert figures[2] < 200
    means = tile.reshape(16, 16, 16, 16, 3).mean((1, 3))
    same(pixels(Image.open("out.png")), np.tile(means, (118, 118, 1))[:1875, :1875], within=0.501)


def test_a_tiff_of_over_4_gib_is_a_bigtiff():
    x = noise(8, 8, 3)
    Path("in.png").write_bytes(saved(x, "PNG"))
    halfpix("pad --pad 9500 then convert-fp32 --unscaled in.png -o out.tif")
    assert Path("out.tif").stat().st_size > 2**32 and tifffile.TiffFile("out.tif").is_bigtiff
    same(tifffile.memmap("out.tif", mode="r")[9500:-9500, 9500:-9500], x)
