"""TIFF, against tifffile, Pillow and libtiff's own tools."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
import steps
import tifffile
from imagefiles import (
    attempt,
    camera_exif,
    chunk,
    display_profile,
    iccp,
    noise,
    opened,
    picture,
    pixels,
    png,
    refused,
    result,
    run,
    same,
    samples,
    saved,
)
from tifffiles import by_tags, packed, pages, peer, tiff, tiffcp


def test_every_type_is_read_in_every_layout_and_kept():
    layouts = [
        {"rowsperstrip": 5, "byteorder": ">"},
        {"tile": (16, 32), "bigtiff": True},
        {"planarconfig": "separate", "rowsperstrip": 7, "compression": "zlib", "byteorder": ">"},
        {"planarconfig": "separate", "tile": (16, 16), "compression": "zlib"},
    ]
    for i, kind in enumerate(["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]):
        for j, layout in enumerate(layouts):
            x = (noise(37, 41, 1 + (i + j) % 6).astype(int) - 128 * (kind[0] != "u")).astype(kind)
            data = tiff(x, **layout)
            got = samples(data, "pad --pad 0", piped=j == 2)
            assert got.dtype == ("f4" if kind in ("u1", "u2") else kind)
            same(got, x, (kind, layout))
            same(samples(data), x, (kind, layout))
            kept = peer(run(data, "pad --pad 0" + j % 2 * " --compression small"))
            assert kept.dtype == kind and np.array_equal(kept[0], x), (kind, layout)
    samples(tiff(np.full((2, 2, 1), 2**24 + 1, "i4")), warning="changed 4 large integers")


def test_levels_of_1_to_16_bits_are_divided_by_their_maximum_and_may_be_signed_or_min_is_white():
    for bits in range(1, 17):
        x, top = noise(5, 7, 1, levels=2**bits).astype(int), 2**bits - 1

        def file(tags, bits=bits, x=x):
            return by_tags(7, 5, bits, packed(x, bits), tags)

        same(result(file({}), "convert-fp32 --layout hwc"), x / top, bits, 1e-7)
        same(samples(file({262: 0})), top - x, bits)
        same(samples(file({339: 2})), np.where(x > top // 2, x - top - 1, x), bits)


def test_libtiffs_compressions_ycbcr_cmyk_and_palettes_are_read_as_pillow_reads_them():
    x = picture(50, 40)
    for options in "lzw:2", "packbits -t -w 16 -l 16", "zstd -p separate", "none -f lsb2msb":
        same(samples(tiffcp(tiff(x), "-c " + options)), x, options)
    deep = noise(9, 11, 3).astype("f4") / 7
    same(samples(tiffcp(tiff(deep), "-c zip:3")), deep)
    for data in [
        tiffcp(tiff(x), "-c jpeg -r 16"),
        tiffcp(tiff(x), "-c jpeg -t -w 32 -l 16"),
        saved(x, "TIFF", "YCbCr", compression="tiff_lzw"),
        saved(noise(9, 8, 4), "TIFF", "CMYK"),
        saved(x[..., :1] > 128, "TIFF", compression="group4"),
    ]:
        same(
            samples(data, "convert-fp32 --channels rgb") * (255 if opened(data).mode == "1" else 1),
            pixels(opened(data).convert("RGB")),
            within=1,
        )
    inks = noise(6, 5, 4, levels=65536)
    light = 65535.0 - inks
    same(
        samples(tiff(inks, photometric="separated")),
        light[..., :3] * light[..., 3:] / 65535,
        within=0.5,
    )

    indices, colours = noise(9, 8, 1), noise(3, 256).astype("u2")
    for table, wanted in (colours * 257, colours), (colours * 256, colours), (colours * 255,) * 2:
        data = tiff(indices, photometric="palette", colormap=table)
        same(samples(data), wanted.T[indices[..., 0]])
        written = run(data, "pad --pad 0 --indexed")
        same(peer(written)[0], indices)
        same(pages(written)[0].colormap, table)


def test_associated_alpha_is_undone_and_alpha_is_written_as_such():
    for kind, top in ("u1", 255), ("u2", 65535), ("f4", 1):
        x = (np.sort(noise(9, 8, 4) | 1) / 255 * top).astype(kind)
        wanted = np.dstack([x[..., :3] / x[..., 3:] * top, x[..., 3:]])
        for planes in "contig", "separate":
            data = tiff(x, extrasamples=["assocalpha"], planarconfig=planes)
            same(samples(data), wanted, kind, 0.5001 if top > 1 else 1e-7)
    for channels in 2, 4:
        x = noise(9, 8, channels)
        written = run(saved(x, "PNG"), "pad --pad 0 -f tiff")
        assert pages(written)[0].extrasamples == (2,)
        same(pixels(written), x)


def test_pages_draw_a_warning_or_are_a_volume_and_a_volume_is_written_as_pages():
    x = noise(4, 300, 310, 3)
    for options in {}, {"compression": "zlib", "rowsperstrip": 64, "planarconfig": "separate"}:
        data = tiff(x, **options)
        same(samples(data, warning="--volume"), x[0])
        same(result(data, "convert-fp32 --volume --unscaled"), np.moveaxis(x, -1, 0)[None])
    for how in "fast", "small":
        command = f"pad --pad 0 --volume --compression {how}"
        written = run(data, command + " -j 1")
        same(peer(written), x)
        subprocess.run(f"halfpix {command} -j 5 input -o {how}.tif".split(), check=True)
        assert Path(f"{how}.tif").read_bytes() == written

    def two(**second):
        file = io.BytesIO()
        with tifffile.TiffWriter(file) as writer:
            writer.write(x[0])
            writer.write(x[0, ::2, ::2], **second)
        return file.getvalue()

    same(samples(two(subfiletype=1)), x[0])
    refused(two(), "page 2 differs", "pad --pad 0 --volume")
    refused(data, "add --volume", "resize --size 9x9x9")
    refused(data, "write .npy instead, or a TIFF", "pad --pad 0 --volume -f png")


def test_a_crop_decodes_only_its_tiles_and_one_huge_strip_goes_by_rows():
    x = noise(48, 48, 3)
    data = bytearray(tiff(x, tile=(16, 16), compression="zlib"))
    for i, at in enumerate(pages(data)[0].dataoffsets):
        if i != 4:
            data[at : at + 8] = bytes(8)
    same(samples(data, "crop --size 14x14"), x[17:31, 17:31])
    refused(data, "corrupt")
    x = np.tile(noise(50, 60, 2, levels=65536), (43, 34, 1))
    data = tiff(x, compression="zlib", rowsperstrip=len(x), planarconfig="separate")
    same(samples(data, "crop --size 20x30"), x[1060:1090, 1010:1030])


def test_orientation_profiles_and_metadata_are_read_and_written():
    x, profile = picture(20, 10), display_profile()
    data = tiff(
        x, planarconfig="separate", extratags=[(274, 3, 1, 6), (34675, 7, len(profile), profile)]
    )
    same(samples(data), np.rot90(x, -1))
    assert opened(run(data, "pad --pad 0")).info["icc_profile"] == profile
    command = "convert-fp32 --to-srgb --no-orient"
    same(samples(data, command), samples(png(x, before=iccp(profile)), command))

    photo = png(x, before=chunk(b"eXIf", camera_exif(6)))
    written = run(photo, "pad --pad 0 --keep-metadata -f tiff")
    assert pages(written)[0].tags["XResolution"].value == (150, 1)
    for file in written, run(written, "pad --pad 0 --keep-metadata -f jpeg"):
        tags = opened(file).getexif()
        assert (tags[0x8298], tags[0x112], tags.get_ifd(0x8769)[0xA002]) == ("Someone", 1, 10)


def test_a_cut_oversized_or_unsupported_file_is_refused_and_what_there_is_of_a_cut_one_can_be_r():
    x = noise(40, 50, 3)
    for options in {}, {"compression": "zlib", "predictor": True}:
        data = tiff(x, rowsperstrip=40, **options)
        refused(data[:-3000], "--allow-truncated")
        refused(data[:40], "truncated")
        got = samples(data[:-3000], "convert-fp32 --allow-truncated", warning="truncated")
        same(got[:19], x[:19])
        assert not got[21:].any()
    for tags in {}, {259: 8}, {259: 8, 278: 1}, {259: 8, 279: 2**30}:
        refused(
            by_tags(30000, 30000, 8, bytes(9), tags), "too little", "pad --pad 0 --allow-truncated"
        )
    refused(by_tags(40000, 40000, 8, bytes(9)), "--max-pixels")
    refused(by_tags(9, 9, 8, bytes(9), {259: 8, 322: 32768, 323: 32768}), "far larger")
    refused(by_tags(1, 1, 8, bytes(9), {259: 34712}), "compression 34712")
    refused(tiff(x, photometric="cielab"), "Lab")
    refused(tiff(x.astype("c8")), "complex")
    refused(tiff(x, extratags=[(50706, 1, 4, (1, 4, 0, 0))]), "raw file")


def test_skip_existing_makes_a_cut_tiff_again_and_leaves_a_whole_one():
    Path("in.png").write_bytes(png(picture(20, 10)))
    steps.run("pad --pad 1 in.png -o whole.tif")
    whole = Path("whole.tif").read_bytes()
    Path("cut.tif").write_bytes(whole[:-30])
    for pad in "1", "0,2,0,2":
        subprocess.run(
            f"halfpix pad --pad {pad} --skip-existing in.png -o cut.tif".split(), check=True
        )
        assert Path("cut.tif").read_bytes() == whole


def packbits(rows):
    """Each row as literal runs."""
    pieces = [row[at : at + 128] for row in rows for at in range(0, len(row), 128)]
    return b"".join(bytes([len(piece) - 1]) + piece for piece in pieces)


@pytest.mark.parametrize("order", "<>")
def test_packbits_with_a_predictor(order):
    def file(rows, kind, predictor):
        tags = {259: 32773, 262: 2, 277: 3, 317: predictor, 339: "uif".index(kind[0]) + 1}
        data = packbits([row.tobytes() for row in rows])
        return by_tags(50, 7, 8 * int(kind[1]), data, tags, order)

    for kind in "u1", "u2", "i2", "i4", "u8":
        x = steps.rng.integers(0, np.iinfo(kind).max, (7, 50, 3), kind)
        differences = np.diff(x, axis=1, prepend=np.zeros((7, 1, 3), kind)).astype(order + kind)
        steps.same(peer(run(file(differences, kind, 2), "pad --pad 0 --keep-type"))[0], x)
    for kind in "f2", "f4", "f8":
        x = steps.noise(7, 50, 3).astype(kind)
        planes = x.astype(">" + kind).view("u1").reshape(7, 150, -1).transpose(0, 2, 1)
        differences = np.diff(planes.reshape(7, -1, 3), axis=1, prepend=np.zeros((7, 1, 3), "u1"))
        steps.same(peer(run(file(differences, kind, 3), "pad --pad 0 --keep-type"))[0], x)


@pytest.mark.parametrize("compression", ["jpeg -r 16", "g4", "lzw", "zip", "packbits"])
def test_damage_fails_unless_it_is_allowed_and_then_gives_the_same_samples(compression):
    x = picture(64, 64)
    whole = saved(x[..., :1] > 128, "TIFF") if compression == "g4" else tiff(x)
    whole = tiffcp(whole, "-r 16 -c " + compression)
    data, page = bytearray(whole), pages(whole)[0]
    end = page.dataoffsets[1] + page.databytecounts[1]
    half = page.databytecounts[1] // 2
    data[end - half : end] = {"j": b"\xff\xd9", "g": b"\0", "p": b"\x80"}.get(
        compression[0], b"\xff"
    ).ljust(half, b"\x80" if compression == "packbits" else b"\0")
    refused(data, "add --allow-truncated")
    command, results = "convert-fp32 --allow-truncated", []
    for filling in "1", "200":
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MALLOC_PERTURB_", filling)
            results.append(samples(data, command, warning="some pixels are wrong"))
    same(*results)
    same(results[0][32:], samples(whole)[32:])


def sparse(shape, kind, *options):
    command = (
        f"gdal_create -q -outsize {shape} -ot {kind} -co SPARSE_OK=YES -co TILED=YES sparse.tif"
    )
    subprocess.run([*command.split(), *options], check=True)
    return Path("sparse.tif").read_bytes()


def test_tiles_that_are_left_out_are_holes_and_may_be_all_there_is():
    for kind, nodata, more in [
        ("Int16", "-9999", ""),
        ("Float32", "nan", "-co COMPRESS=LZW -bands 2"),
        ("Float64", "1e300", "-co ENDIANNESS=BIG"),
        ("Byte", "5", "-co NBITS=3"),
    ]:
        data = sparse("300 270", kind, "-a_nodata", nodata, *more.split())
        assert not any(pages(data)[0].dataoffsets)
        got = result(data, "pad --pad 0 --keep-type")
        steps.same(got, np.full((1 + ("bands" in more), 270, 300), float(nodata), got.dtype))
    same(samples(sparse("300 270", "Byte"), warning="load as 0"), np.zeros((270, 300, 1)))
    refused(sparse("20000 20000", "Byte", "-a_nodata", "1"), "--max-pixels")
    refused(sparse("4000 4000", "Byte", "-bands", "500", "-a_nodata", "1"), "--max-pixels")


def test_a_valid_file_that_is_not_read_is_named_and_not_called_corrupt():
    for tags, name in [
        ({262: 32803}, "raw file"),
        ({254: 1, 330: 8}, "raw file"),
        ({262: 32845}, "LogLuv"),
        ({262: 9}, "Lab"),
        ({258: 24}, "24-bit integers"),
        ({259: 8, 317: 34892}, "predictor 34892"),
    ]:
        said = attempt(by_tags(2, 2, 8, bytes(64), tags), "flip").stderr.decode()
        assert name in said and "corrupt" not in said, said


def test_bools_are_single_bits_and_stay_so_while_they_only_move():
    x = steps.rng.random((9, 21)) < 0.5
    np.save("mask.npy", x)
    steps.run("flip mask.npy -o mask.tif")
    steps.same(tifffile.imread("mask.tif"), x[:, ::-1])
    for model, light in ("minisblack", x), ("miniswhite", ~x):
        data = tiff(x[..., None], photometric=model)
        steps.same(
            peer(run(data, "pad --pad 1 --value 1"))[0, ..., 0], np.pad(light, 1, constant_values=1)
        )
        same(pixels(run(data, "flip -f png"))[..., 0], light[:, ::-1] * 255)
        steps.same(result(data, "flip")[0], light[:, ::-1].astype("f4"))


def test_a_palette_stays_with_all_of_its_sixteen_bits():
    indices, colours = noise(9, 8, 1), noise(3, 256).astype("u2")
    for factor in 257, 256, 255:
        data = tiff(indices, photometric="palette", colormap=colours * factor)
        (page,) = pages(run(data, "flip"))
        same(page.asarray(), indices[:, ::-1, 0])
        same(page.colormap, colours * factor)
        same(np.array(opened(run(data, "flip -f png"))), indices[:, ::-1, 0])


def test_a_fourth_sample_that_is_not_described_is_alpha_as_opencv_means_it():
    x = noise(5, 6, 4)
    data = by_tags(6, 5, 8, x.tobytes(), {262: 2, 277: 4})
    same(np.array(opened(run(data, "pad --pad 0 -f png"))), x)


def test_channels_and_background_find_alpha_among_bands():
    x = noise(8, 6, 6)
    for extra in (2, 0, 0), (0, 2, 0):
        data = tiff(x, photometric="rgb", extrasamples=extra)
        rgba = x[..., [0, 1, 2, 3 + extra.index(2)]]
        same(peer(run(data, "pad --pad 0 --channels rgba"))[0], rgba)
        command = "pad --pad 0 --channels rgb --background 1"
        same(result(data, command), result(saved(rgba, "PNG"), command))


def test_a_compressed_file_is_replaced_by_a_compressed_one():
    x = noise(2, 8, 6, 3)
    for packing, options, want in ("zlib", "", 8), (None, "", 1), ("zlib", "--compression fast", 1):
        Path("x.tif").write_bytes(tiff(x, compression=packing))
        steps.run(f"flip {options} --force x.tif -o x.tif")
        data = Path("x.tif").read_bytes()
        assert [page.compression for page in pages(data)] == [want] * 2
        same(peer(data), x[:, :, ::-1])


def test_extra_bands_keep_their_roles_and_only_declared_alpha_is_alpha():
    for model, extra in [
        ("rgb", (0,)),
        ("rgb", (0, 0)),
        ("rgb", (2, 0)),
        ("rgb", (0, 2)),
        ("minisblack", (0,)),
        ("minisblack", (0, 0)),
        ("minisblack", (0, 0, 0)),
    ]:
        x = noise(8, 6, len(extra) + (3 if model == "rgb" else 1))
        data = tiff(x, photometric=model, extrasamples=extra)
        (page,) = pages(run(data, "flip"))
        assert (page.photometric.name.lower(), page.extrasamples) == (model, extra)
        same(page.asarray(), x[:, ::-1])
        if x.shape[2] != 3:
            refused(data, "--channels", "flip -f png")


def test_a_file_that_holds_more_than_its_result_is_not_replaced():
    x = noise(8, 8, 1)[..., 0]

    def file(first, second=None):
        with tifffile.TiffWriter("a.tif") as writer:
            writer.write(x, **{"metadata": None} | first)
            if second:
                writer.write(second.pop("data", x[::2, ::2]), metadata=None, **second)
        return Path("a.tif").read_bytes()

    for first, second, named in [
        ({}, {"data": x > 9, "subfiletype": 4, "photometric": 4}, "transparency mask"),
        ({"subifds": 1}, {"subfiletype": 0}, "further picture"),
        ({"extratags": [(37724, 7, 6, b"layers")]}, None, "layers"),
        ({"extratags": [(34682, "s", 0, "[Scan] PixelWidth=1e-9")]}, None, "private tags"),
        ({"metadata": {"dose": 3}}, None, "description"),
    ]:
        before = file(first, second)
        steps.run("flip --force a.tif -o a.tif", says=named + ".*--drop-extras", status=1)
        assert Path("a.tif").read_bytes() == before
        steps.run("flip --force --drop-extras a.tif -o a.tif")
    for first, second in (
        ({}, {"subfiletype": 1}),
        ({"subifds": 1}, {"subfiletype": 1}),
        ({"metadata": {}}, None),
    ):
        file(first, second)
        steps.run("flip --force a.tif -o a.tif")
        steps.same(tifffile.imread("a.tif"), x[:, ::-1])


def test_a_palette_for_indices_of_sixteen_bits_stays_in_a_tiff():
    indices, colours = noise(9, 8, 1, levels=65536), noise(3, 65536, levels=65536)
    data = tiff(indices, photometric="palette", colormap=colours)
    for command in "flip", "flip --indexed", "flip --compression small":
        (page,) = pages(run(data, command))
        same(page.asarray(), indices[:, ::-1, 0])
        same(page.colormap, colours)
    for command in "flip -f png", "flip then pad --pad 0 --value 1":
        same(samples(run(data, command)), colours.T[indices[:, ::-1, 0]])


def test_bands_keep_their_roles_through_arithmetic_and_never_pass_for_colours():
    data = tiff(noise(5, 6, 4), photometric="minisblack", extrasamples=[0, 2, 0])
    (page,) = pages(run(data, "normalize --std 2 -f tiff"))
    assert (page.photometric, page.extrasamples) == (1, (0, 2, 0))
    data = tiff(noise(5, 6, 3), photometric="minisblack", extrasamples=[2, 0])
    refused(data, "--channels", "flip -f png")
    gray = tifffile.imread(io.BytesIO(data))[:, ::-1, :1]
    same(samples(run(data, "flip --channels gray -f png")), gray)
    same(samples(run(data, "flip --channels rgb -f png")), gray.repeat(3, 2))
