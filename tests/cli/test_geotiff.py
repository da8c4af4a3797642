"""A GeoTIFF's place on the map, its holes and its bands, as GDAL reads them."""

import json
import subprocess

import numpy as np
import pytest
import tifffile
from steps import levels, run, same

WIDTH, HEIGHT = 40, 24
CORNERS = {"upperLeft": (0, 0), "upperRight": (1, 0), "lowerLeft": (0, 1), "lowerRight": (1, 1)}

TURN = "warp-grid --rotate 90"

# Each chain, with the input's position of a position in its output.
MOVES = {
    "resize --scale 0.5": lambda x, y: (2 * x, 2 * y),
    "resize --size 10x48": lambda x, y: (4 * x, y / 2),
    "flip": lambda x, y: (WIDTH - x, y),
    "flip --vertical": lambda x, y: (x, HEIGHT - y),
    "pad --pad 3 then crop --size 9x9 --at 1,5": lambda x, y: (x - 2, y + 2),
    TURN: lambda x, y: (WIDTH / 2 + HEIGHT / 2 - y, HEIGHT / 2 - WIDTH / 2 + x),
}


def gdal(command):
    return subprocess.run(command.split(), capture_output=True, check=True).stdout


def info(name):
    done = subprocess.run(["gdalinfo", "-json", name], capture_output=True, check=True)
    assert not done.stderr, done.stderr
    return json.loads(done.stdout)


def make(options, array=None):
    array = levels(HEIGHT, WIDTH) if array is None else array
    tifffile.imwrite("plain.tif", array, metadata=None, photometric="minisblack")
    gdal(f"gdal_translate -q {options} plain.tif in.tif")


def on_the_map(kind="Area", more=""):
    make(f"-a_srs EPSG:32633 -a_ullr 5e5 4e6 501200 3999520 -mo AREA_OR_POINT={kind} {more}")


def check_corners(name, source_of, kind):
    found = info(name)
    assert found["coordinateSystem"] == info("in.tif")["coordinateSystem"]
    assert found["metadata"][""]["AREA_OR_POINT"] == kind
    for corner, (right, down) in CORNERS.items():
        x, y = source_of(right * found["size"][0], down * found["size"][1])
        assert found["cornerCoordinates"][corner] == pytest.approx(
            [5e5 + 30 * x, 4e6 - 20 * y], abs=2e-3
        )


@pytest.mark.parametrize("kind", ["Area", "Point"])
def test_the_corners_follow_the_chain(kind):
    on_the_map(kind)
    for steps, source_of in MOVES.items():
        run(f"{steps} --force in.tif -o out.tif")
        check_corners("out.tif", source_of, kind)
        north_up = not steps.startswith(("flip", TURN))
        tags = tifffile.TiffFile("out.tif").pages[0].tags
        assert (33550 in tags, 33922 in tags, 34264 in tags) == (north_up, north_up, not north_up)
    run("warp-grid --rotate -90 out.tif -o back.tif")
    check_corners("back.tif", lambda x, y: (x, y), kind)
    run("tile --size 20x12 --split in.tif -o tiles/")
    for i in 1, 2:
        check_corners(
            f"tiles/in-00000{i}.tif", lambda x, y, i=i: (x + i % 2 * 20, y + i // 2 * 12), kind
        )


def test_a_marked_pixel_stays_at_its_place_after_any_turn():
    marked = np.zeros((HEIGHT, WIDTH), "u1")
    marked[8:11, 24:27] = 255
    make("-a_srs EPSG:32633 -a_ullr 5e5 4e6 501200 3999520", marked)
    run("warp-grid --rotate 33 in.tif -o out.tif")
    assert (
        gdal(f"gdallocationinfo -valonly -geoloc out.tif {5e5 + 30 * 25.5} {4e6 - 20 * 9.5}")
        == b"255\n"
    )


def test_a_warp_that_is_not_affine_drops_the_place():
    on_the_map()
    np.save("flow.npy", np.ones((HEIGHT, WIDTH, 2), "f4"))
    run("warp-grid --flow flow.npy in.tif -o out.tif", says="place on the map is dropped")
    assert not {"geoTransform", "coordinateSystem"} & set(info("out.tif"))


@pytest.mark.parametrize("kind", ["Area", "Point"])
def test_control_points_follow_the_chain(kind):
    points = [(0, 0, 15, 50), (40, 2, 16, 50.5), (7.5, 24, 15.2, 49)]
    options = " ".join("-gcp {} {} {} {}".format(*point) for point in points)
    make(f"-a_srs EPSG:4326 -mo AREA_OR_POINT={kind} {options}")
    for steps in "resize --size 10x48", TURN:
        run(f"{steps} --force in.tif -o out.tif")
        found = info("out.tif")
        assert "geoTransform" not in found and "4326" in found["gcps"]["coordinateSystem"]["wkt"]
        got = [
            (*MOVES[steps](p["pixel"], p["line"]), p["x"], p["y"]) for p in found["gcps"]["gcpList"]
        ]
        np.testing.assert_allclose(got, points, atol=1e-9)


def test_a_satellites_camera_model_follows_a_resize_and_a_flip():
    model = np.zeros(92)
    model[2:12] = 12, 20, 50, 15, 0, 12, 20, 1, 1, 100
    model[[14, 32, 53, 72]] = -1, 1, 1, 1  # a row follows the latitude, and a column the longitude
    tifffile.imwrite(
        "in.tif", levels(HEIGHT, WIDTH), metadata=None, extratags=[(50844, "d", 92, model)]
    )

    def position(name):
        command = ["gdaltransform", "-i", "-rpc", "-output_xy", name]
        done = subprocess.run(command, input=b"15.25 50.5\n", capture_output=True, check=True)
        return np.array(done.stdout.split(), float)

    for steps in "resize --size 10x48", "flip":
        run(f"{steps} --force in.tif -o out.tif")
        np.testing.assert_allclose(MOVES[steps](*position("out.tif")), position("in.tif"))
    run(f"{TURN} in.tif -o turned.tif", says="RPC coefficients are dropped")


@pytest.mark.parametrize(
    "kind, hole",
    [
        ("u1", "0"),
        ("u2", "65535"),
        ("i2", "-9999"),
        ("u4", "4294967295"),
        ("f4", "nan"),
        ("f4", "-3.4028235e+38"),
        ("f4", "-0.1"),
        ("f8", "-1.7976931348623157e+308"),
    ],
)
def test_holes_take_no_part_in_a_blend_and_stay_declared(kind, hole):
    x = np.full((HEIGHT, WIDTH), 100, kind)
    x[:, :11] = float(hole)
    tifffile.imwrite("in.tif", x, metadata=None, extratags=[(42113, "s", 0, hole)])
    for steps in "resize --scale 0.5", "pad --pad 2":
        run(f"{steps} --force in.tif -o out.tif")
        gdal("gdal_translate -q -b mask out.tif mask.tif")
        valid, got = tifffile.imread("mask.tif") > 0, tifffile.imread("out.tif")
        assert not valid[:, :5].any() and valid[2:-2, 14:-2].all()
        np.testing.assert_allclose(got[valid], 100, rtol=1e-6)


def test_a_nodata_value_that_no_sample_can_have_is_no_hole():
    x = levels(HEIGHT, WIDTH)
    tifffile.imwrite("in.tif", x, metadata=None, extratags=[(42113, "s", 0, "-9999")])
    run("pad --pad 1 in.tif -o out.tif")
    same(tifffile.imread("out.tif"), np.pad(x, 1))
    assert "noDataValue" not in info("out.tif")["bands"][0]


def test_a_bands_scale_and_name_stay_while_they_are_true_and_its_statistics_never():
    items = [
        'name="SCALE" sample="0" role="scale">0.5',
        'name="OFFSET" sample="0" role="offset">-3',
        'name="DESCRIPTION" sample="0" role="description">heat',
        'name="STATISTICS_MEAN" sample="0">7',
        'name="OWNER">Me',
    ]
    xml = "<GDALMetadata>" + "".join(f"<Item {item}</Item>" for item in items) + "</GDALMetadata>"
    tifffile.imwrite(
        "in.tif",
        levels(HEIGHT, WIDTH).astype("u2"),
        metadata=None,
        extratags=[(42112, "s", 0, xml)],
    )

    def result(steps):
        run(f"{steps} --force in.tif -o out.tif")
        found = info("out.tif")
        assert "STATISTICS" not in str(found)
        facts = [found["bands"][0].get(key) for key in ("scale", "offset", "description")]
        return *facts, found["metadata"].get("", {}).get("OWNER")

    assert result("resize --scale 0.5") == (0.5, -3, "heat", None)
    assert result("flip --keep-metadata") == (0.5, -3, "heat", "Me")
    for steps in "convert-fp32", "normalize --mean 0.5 --std 2", "flip --depth 8":
        assert result(steps)[:2] == (None, None)
