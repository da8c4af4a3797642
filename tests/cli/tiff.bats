#!/usr/bin/env bats
# TIFF, against tifffile, Pillow and libtiff's own tools.
load common
load imagefiles

with_tiffs() {
  with_files <<<"from tifffiles import *
$(cat)"
}

@test "every type is read in every layout, and kept" {
  with_tiffs <<'PY'
layouts = [dict(rowsperstrip=5, byteorder=">"), dict(tile=(16, 32), bigtiff=True),
           dict(planarconfig="separate", rowsperstrip=7, compression="zlib", byteorder=">"),
           dict(planarconfig="separate", tile=(16, 16), compression="zlib")]
for i, kind in enumerate("u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split()):
    for j, layout in enumerate(layouts):
        x = (noise(37, 41, 1 + (i + j) % 6).astype(int) - 128 * (kind[0] != "u")).astype(kind)
        data = tiff(x, **layout)
        got = samples(data, "pad --pad 0", piped=j == 2)
        assert got.dtype == ("f2" if kind == "f2" else "f4")
        same(got, x, (kind, layout))
        kept = peer(run(data, "pad --pad 0 --keep-type" + j % 2 * " --compression small"))
        assert kept.dtype == kind and np.array_equal(kept[0], x), (kind, layout)
samples(tiff(np.full((2, 2, 1), 2**24 + 1, "i4")), warning="changed 4 large integers")
PY
}

@test "levels of 1 to 16 bits are divided by their maximum, and may be signed or min-is-white" {
  with_tiffs <<'PY'
for bits in range(1, 17):
    x, top = noise(5, 7, 1, levels=2**bits).astype(int), 2**bits - 1
    def file(tags):
        return by_tags(7, 5, bits, packed(x, bits), tags)
    same(result(file({}), "convert-fp32 --layout hwc"), x / top, bits, 1e-7)
    same(samples(file({262: 0})), top - x, bits)
    same(samples(file({339: 2})), np.where(x > top // 2, x - top - 1, x), bits)
PY
}

@test "libtiff's compressions, YCbCr, CMYK and palettes are read as Pillow reads them" {
  with_tiffs <<'PY'
x = picture(50, 40)
for options in "lzw:2", "packbits -t -w 16 -l 16", "zstd -p separate", "none -f lsb2msb":
    same(samples(tiffcp(tiff(x), "-c " + options)), x, options)
deep = noise(9, 11, 3).astype("f4") / 7
same(samples(tiffcp(tiff(deep), "-c zip:3")), deep)
for data in [tiffcp(tiff(x), "-c jpeg -r 16"), tiffcp(tiff(x), "-c jpeg -t -w 32 -l 16"),
             saved(x, "TIFF", "YCbCr", compression="tiff_lzw"), saved(noise(9, 8, 4), "TIFF", "CMYK"),
             saved(x[..., :1] > 128, "TIFF", compression="group4")]:
    same(samples(data, "convert-fp32 --channels rgb") * (255 if opened(data).mode == "1" else 1),
         pixels(opened(data).convert("RGB")), within=1)
inks = noise(6, 5, 4, levels=65536)
light = 65535.0 - inks
same(samples(tiff(inks, photometric="separated")), light[..., :3] * light[..., 3:] / 65535, within=0.5)

indices, colours = noise(9, 8, 1), noise(3, 256).astype("u2")
for table, wanted in (colours * 257, colours), (colours * 256, colours), (colours * 255,) * 2:
    data = tiff(indices, photometric="palette", colormap=table)
    same(samples(data), wanted.T[indices[..., 0]])
    written = run(data, "pad --pad 0 --indexed")
    same(peer(written)[0], indices)
    same(pages(written)[0].colormap, (table >> 8) * 257)
PY
}

@test "associated alpha is undone, and alpha is written as such" {
  with_tiffs <<'PY'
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
PY
}

@test "pages draw a warning or are a volume, and a volume is written as pages" {
  with_tiffs <<'PY'
x = noise(4, 300, 310, 3)
for options in {}, dict(compression="zlib", rowsperstrip=64, planarconfig="separate"):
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
PY
}

@test "a crop decodes only its tiles, and one huge strip goes by rows" {
  with_tiffs <<'PY'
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
PY
}

@test "orientation, profiles and metadata are read and written" {
  with_tiffs <<'PY'
x, profile = picture(20, 10), display_profile()
data = tiff(x, planarconfig="separate", extratags=[(274, 3, 1, 6), (34675, 7, len(profile), profile)])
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
PY
}

@test "a cut, oversized or unsupported file is refused, and what there is of a cut one can be read" {
  with_tiffs <<'PY'
x = noise(40, 50, 3)
for options in {}, dict(compression="zlib", predictor=True):
    data = tiff(x, rowsperstrip=40, **options)
    refused(data[:-3000], "--allow-truncated")
    refused(data[:40], "truncated")
    got = samples(data[:-3000], "convert-fp32 --allow-truncated", warning="truncated")
    same(got[:19], x[:19])
    assert not got[21:].any()
for tags in {}, {259: 8}, {259: 8, 278: 1}, {259: 8, 279: 2**30}:
    refused(by_tags(30000, 30000, 8, bytes(9), tags), "too little", "pad --pad 0 --allow-truncated")
refused(by_tags(40000, 40000, 8, bytes(9)), "--max-pixels")
refused(by_tags(9, 9, 8, bytes(9), {259: 8, 322: 32768, 323: 32768}), "far larger")
refused(by_tags(1, 1, 8, bytes(9), {259: 34712}), "compression 34712")
refused(tiff(x, photometric="cielab"), "Lab")
refused(tiff(x.astype("c8")), "complex")
refused(tiff(x, extratags=[(50706, 1, 4, (1, 4, 0, 0))]), "raw file")
PY
}

@test "--skip-existing makes a cut TIFF again, and leaves a whole one" {
  halfpix pad --pad 1 "$TESTDATA/card.png" -o whole.tif
  head -c -30 whole.tif >cut.tif
  halfpix pad --pad 1 --skip-existing "$TESTDATA/card.png" -o cut.tif
  cmp whole.tif cut.tif
  halfpix pad --pad 2 --skip-existing "$TESTDATA/card.png" -o cut.tif
  cmp whole.tif cut.tif
}
