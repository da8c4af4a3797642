"""TIFFs of many pages, and the stacks of ImageJ and OME, as tifffile reads them."""

import io
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from steps import levels, rng, run, same, step

KINDS = [("imagej", "TZCYX"), ("imagej", "TYX"), ("imagej", "CYX"), ("imagej", "ZYXS")]
KINDS += [("ome", axes) for axes in ("TZCYX", "CZTYX", "ZTCYX", "TCYXS")]
SIZES = {"T": 2, "Z": 4, "C": 3, "Y": 10, "X": 14, "S": 3}


def stack(kind, axes, metadata=None, **options):
    x = levels(*[SIZES[axis] for axis in axes]).astype("u1" if "S" in axes else "u2")
    model = "rgb" if "S" in axes else "minisblack"
    metadata = {"axes": axes} | (metadata or {})
    tifffile.imwrite("in.tif", x, photometric=model, metadata=metadata, **{kind: True}, **options)
    return x


def in_order(x, axes, wanted="TCSZYX"):
    for axis in set(wanted) - set(axes):
        x, axes = x[None], axis + axes
    return x.transpose([axes.index(axis) for axis in wanted])


def series(file):
    with tifffile.TiffFile(file) as opened:
        (only,) = opened.series
        return only.asarray(), only.axes, only.kind.lower()


@pytest.mark.parametrize("kind, axes", KINDS)
def test_a_volume_has_time_channels_and_depth_and_is_written_with_them(kind, axes):
    x = in_order(stack(kind, axes, compression="zlib", rowsperstrip=3), axes)
    wanted = x.reshape(len(x), -1, *x.shape[3:])
    same(step("convert-fp32 --volume --unscaled in.tif"), wanted.astype("f4"))
    same(step("crop --size 5x4 --at 2,3 --volume --keep-type in.tif"), wanted[..., 3:7, 2:7])
    for how in "fast", "small":
        written = run(f"flip --volume --compression {how} -j 1 in.tif -o -")
        got, its_axes, its_kind = series(io.BytesIO(written))
        assert its_kind == kind
        same(in_order(got, its_axes), x[..., ::-1])
        run(f"flip --volume --compression {how} -j 3 in.tif -o {how}.tif")
        assert Path(f"{how}.tif").read_bytes() == written


def test_pages_of_several_strips_are_written_for_every_time():
    x = rng.integers(0, 9, (2, 2, 2, 300, 500), "u2")
    tifffile.imwrite("in.tif", x, imagej=True, metadata={"axes": "TZCYX"})
    for options in "--volume", "--volume --compression small", "", "--compression small":
        same(series(io.BytesIO(run(f"flip {options} in.tif -o -")))[0], x[..., ::-1])


@pytest.mark.parametrize("kind, axes", KINDS)
def test_a_stack_that_is_copied_page_by_page_keeps_its_axes(kind, axes):
    x = stack(kind, axes)
    for how in "fast", "small":
        run(f"flip --strict --compression {how} in.tif -o {how}.tif")
        got, *facts = series(f"{how}.tif")
        assert facts == [axes, kind]
        same(got, np.flip(x, axes.index("X")))
        assert run(f"flip --compression {how} in.tif -o -") == Path(f"{how}.tif").read_bytes()
    if kind == "imagej":  # which reads on from the first page's pixels
        assert tifffile.TiffFile("fast.tif").series[0].dataoffset


@pytest.mark.parametrize("order", "<>")
def test_an_imagej_stack_with_one_directory_gives_every_page(order):
    x = stack("imagej", "ZCYX", truncate=True, byteorder=order)
    assert len(tifffile.TiffFile("in.tif").pages) == 1
    same(step("flip --volume --keep-type in.tif")[0], x[..., ::-1].swapaxes(0, 1))
    run("flip in.tif -o out.tif")
    same(series("out.tif")[0], x[..., ::-1])
    run("flip --frames in.tif -o frames/")
    got = np.stack([tifffile.imread(name) for name in sorted(Path("frames").iterdir())])
    same(got, x[..., ::-1].reshape(got.shape))
    for lost in 5, 2 * x[0, 0].nbytes:
        Path("cut.tif").write_bytes(Path("in.tif").read_bytes()[:-lost])
        for options in "", "--volume":
            run(f"flip {options} cut.tif -o no.tif", says="truncated", status=1)


def test_imagejs_calibration_is_scaled():
    facts = {"unit": "um", "spacing": 3, "finterval": 0.5, "min": 1, "max": 200}
    stack("imagej", "TZYX", facts, resolution=(4, 4))
    for steps, across, down, spacing in [
        ("resize --size 7x10", 2, 4, 3),
        ("resize --size 7x5 --keep-metadata", 2, 2, 3),
        ("resize --scale 0.5 --volume", 2, 2, 6),
    ]:
        with tifffile.TiffFile(io.BytesIO(run(f"{steps} in.tif -o -"))) as file:
            assert file.imagej_metadata.items() >= (facts | {"spacing": spacing}).items()
            for page in file.pages:
                assert [np.divide(*page.tags[tag].value) for tag in (282, 283)] == [across, down]
    assert (
        "max"
        not in tifffile.TiffFile(
            io.BytesIO(run("convert-fp32 in.tif -f tiff -o -"))
        ).imagej_metadata
    )
    run("resize --scale 0.5 --frames in.tif -o frames/")
    with tifffile.TiffFile(max(Path("frames").iterdir())) as last:
        assert (last.imagej_metadata["unit"], last.pages[0].tags[282].value) == ("um", (2, 1))


def test_omes_calibration_is_scaled_and_its_channels_keep_their_names():
    facts = {
        "PhysicalSizeX": 0.25,
        "PhysicalSizeY": 0.25,
        "PhysicalSizeZ": 2,
        "PhysicalSizeXUnit": "nm",
    }
    stack("ome", "CZYX", facts | {"Channel": {"Name": ["DAPI", "a&b", "Cy5"]}, "Name": "Patient"})
    for options, depth in ("", 2), ("--volume", 4):
        written = run(f"resize --scale 0.5 {options} in.tif -o -")
        found = tifffile.xml2dict(tifffile.TiffFile(io.BytesIO(written)).ome_metadata)
        pixels = found["OME"]["Image"]["Pixels"]
        assert [pixels[key] for key in facts] == [0.5, 0.5, depth, "nm"]
        assert [channel["Name"] for channel in pixels["Channel"]] == ["DAPI", "a&b", "Cy5"]
        assert b"Patient" not in written
    assert b"Patient" in run("flip --keep-metadata in.tif -o -")


def with_planes(x, sizes, planes):
    """An OME-TIFF whose pages are placed one by one, at (z, c) of this file or of another."""
    placed = "".join(
        f'<TiffData IFD="{page}" FirstZ="{z}" FirstC="{c}"><UUID>urn:{file}</UUID></TiffData>'
        for file, page, z, c in planes
    )
    pixels = f'<Pixels DimensionOrder="XYZCT" {sizes}>{placed}</Pixels>'
    xml = f'<?xml version="1.0"?><OME UUID="urn:this"><Image>{pixels}</Image></OME>'
    tifffile.imwrite("in.tif", x, description=xml, metadata=None, photometric="minisblack")


def test_omes_own_placing_of_pages_counts_and_a_data_set_may_span_files():
    x, command = levels(6, 5, 7), "pad --pad 0 --volume --keep-type in.tif"
    with_planes(x, 'SizeZ="3" SizeC="2"', [("this", i, i // 2, i % 2) for i in range(6)])
    same(step(command)[0], x.reshape(3, 2, 5, 7).swapaxes(0, 1))
    planes = [(file, z, z, c) for c, file in enumerate(["other", "this"]) for z in range(6)]
    with_planes(x, 'SizeZ="6" SizeC="2"', planes)
    same(step(command), x[None, None])
    with_planes(x, 'SizeZ="3" SizeC="2"', [("this", i, i // 2, 0) for i in range(6)])
    run(command + " -o no.npy", says="axes are unknown", status=1)


def test_pages_that_are_not_one_stack_are_never_blended():
    with tifffile.TiffWriter("in.tif", ome=True) as writer:
        for _ in range(2):
            writer.write(levels(2, 5, 7), metadata={"axes": "CYX"})
    run("flip --volume in.tif -o no.npy", says="not of one stack of its 4 pages", status=1)
    run("flip in.tif -o out.tif", says="axes are left out")
    assert len(tifffile.TiffFile("out.tif").pages) == 4
    run("flip --force in.tif -o in.tif", says="--drop-extras", status=1)


def test_pages_may_differ_in_size_and_type():
    pages = [
        levels(5, 7),
        rng.random((9, 3)),
        levels(301, 333, 3),
        levels(4, 4) > 99,
        levels(3, 3).astype("i4"),
    ]
    with tifffile.TiffWriter("in.tif") as writer:
        for i, x in enumerate(pages):
            writer.write(
                x,
                metadata=None,
                description=f"Page {i}",
                photometric="rgb" if x.ndim == 3 else "minisblack",
            )
    for how in "fast", "small":
        command = f"flip --keep-metadata --compression {how} in.tif -o "
        run(f"{command} {how}.tif")
        assert run(command + "-") == Path(f"{how}.tif").read_bytes()
        assert not subprocess.run(
            ["tiffinfo", "-D", f"{how}.tif"], capture_output=True, check=True
        ).stderr
        with tifffile.TiffFile(f"{how}.tif") as file:
            assert [page.description for page in file.pages] == [f"Page {i}" for i in range(5)]
            for page, x in zip(file.pages, pages, strict=False):
                same(page.asarray(), x[:, ::-1])


def start_of_output(command):
    with subprocess.Popen(
        ["halfpix", *command.split()], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        return process.stdout.read(4)


def test_pages_that_will_pass_4_gib_make_a_bigtiff():
    for first, count, header in (64, 30, b"II*\0"), (64, 70, b"II+\0"), (1, 70, b"II+\0"):
        with tifffile.TiffWriter("in.tif") as writer:
            for side in [first] + count * [64]:
                writer.write(levels(side, side), metadata=None)
        assert start_of_output("resize --scale 128 --mode nearest in.tif -o -") == header


def test_a_sequence_is_as_valid_in_a_bigtiff():
    small, large = levels(1, 1), levels(256, 256)
    with tifffile.TiffWriter("in.tif") as writer:
        for x in small, large, large.T:
            writer.write(x, metadata=None)
    for how in "fast", "small":
        written = run(f"resize --size 256x256 --mode nearest --compression {how} in.tif -o -")
        with tifffile.TiffFile(io.BytesIO(written)) as file:
            assert file.is_bigtiff
            same(file.asarray(), np.stack([np.broadcast_to(small, large.shape), large, large.T]))


def test_many_pages_take_no_more_memory_than_a_few():
    def peak(count):
        tifffile.imwrite("in.tif", levels(count, 8, 8), metadata=None, photometric="minisblack")
        command = ["halfpix", "resize", "--scale", "64", "-j", "1", "in.tif", "-o", "-"]
        environment = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss

    assert peak(1000) < peak(5) + 32_000  # KiB, of the 256,000 that are written


def test_a_list_of_pages_that_is_cut_or_leads_in_a_circle_fails():
    with tifffile.TiffWriter("in.tif") as writer:
        for _ in range(3):
            writer.write(levels(5, 7), metadata=None)
    data = bytearray(Path("in.tif").read_bytes())
    _, second, last = tifffile.TiffFile("in.tif").pages
    run("flip - -o no.tif", data[: last.offset + 9], says="truncated", status=1)
    kept = run("flip --allow-truncated - -o -", data[: last.offset + 9], says="truncated")
    assert len(tifffile.TiffFile(io.BytesIO(kept)).pages) == 2
    struct.pack_into("<I", data, last.offset + 2 + 12 * len(last.tags), second.offset)
    for options in "", "--volume":
        run(f"flip {options} - -o no.tif", data, says="circle", status=1)
