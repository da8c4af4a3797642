#!/usr/bin/env bats
# Every kind of PNG and JPEG that halfpix writes, read back by others.
load common
load imagefiles

@test "8-bit PNG of each channel count reads back in Pillow: one strip, many, flat and noise" {
  with_files <<'PY'
for channels in (1, 2, 3, 4):
    tall = np.concatenate([picture(517, 300, channels), noise(300, 517, channels)] * (4 // channels))
    tall[-200:] = 0
    for stored in (noise(1, 1, channels), tall):
        for effort in ("fast", "small"):
            data = run(npy(stored), f"pad --pad 0 --input-layout hwc -f png --compression {effort}")
            same(pixels(data), stored, (channels, effort))
            assert len(zlib.decompress(chunks(data)[b"IDAT"])) == stored.size + len(stored)
PY
}

@test "16-bit PNG reads back in libpng, and in Pillow as far as it keeps the bits" {
  with_files <<'PY'
for channels in (1, 2, 3, 4):
    stored = noise(700 // channels, 801, channels, levels=65536)
    stored[:90] >>= 6
    for effort in ("fast", "small"):
        data = run(npy(stored), f"pad --pad 0 --input-layout hwc -f png --compression {effort}")
        same(samples(data), stored, (channels, effort))
        kept = stored if channels == 1 else stored >> 8
        if channels == 2:  # Pillow makes it RGBA
            kept = kept[..., [0, 0, 0, 1]]
        same(pixels(data), kept, (channels, effort))
PY
}

@test "a row longer than a strip, and a column, read back" {
  with_files <<'PY'
for stored in (noise(3, 1100000, 1), noise(300000, 1, 1)):
    for effort in ("fast", "small"):
        same(pixels(run(npy(stored[..., 0]), f"pad --pad 0 -f png --compression {effort}")), stored)
PY
}

@test "the bytes of an image file depend on neither the threads nor the clock" {
  with_files <<'PY'
data = saved(picture(700, 900), "PNG")
for options in ("-f png", "-f png --compression small", "-f jpeg"):
    assert run(data, f"pad --pad 1 {options} -j 1") == run(data, f"pad --pad 1 {options} -j 5")
assert list(chunks(run(data, "pad --pad 1"))) == [b"IHDR", b"IDAT", b"IEND"]
PY
}

@test "PNG keeps its input's depth unless --depth says otherwise, and rounds to even" {
  with_files <<'PY'
deep = noise(9, 9, 1, levels=65536)
same(pixels(run(png(deep, GRAY, 16), "pad --pad 0")), deep)
same(pixels(run(png(deep, GRAY, 16), "pad --pad 0 --depth 8")), np.rint(deep / 257))
same(pixels(run(png(deep >> 8, GRAY), "pad --pad 0 --depth 16")), (deep >> 8) * 257)
floats = np.array([[np.nan, -1, -np.inf, 0.5, 1.5, 2.5, 300, np.inf]], "f4")
assert pixels(run(npy(floats), "pad --pad 0 -f png --unscaled")).ravel().tolist() == [0, 0, 0, 0, 2, 2, 255, 255]
PY
}

@test "JPEG decodes to what Pillow's own encoding does" {
  with_files <<'PY'
for stored in (picture(333, 517), noise(517, 333, 3), picture(50, 41, 1), noise(1, 1, 3)):
    for options, quality, subsampling in [
        ("", 90, 2),
        ("--quality 100 --chroma 444", 100, 0),
        ("--quality 1 --chroma 420", 1, 2),
    ]:
        data = run(saved(stored, "PNG"), f"pad --pad 0 -f jpeg {options}")
        same(pixels(data), pixels(saved(stored, "JPEG", quality=quality, subsampling=subsampling)))
PY
}

@test "what an image file cannot hold is refused" {
  with_files <<'PY'
refused(npy(noise(5, 9, 9)), "write .npy instead", "pad --pad 0 -f png")
refused(npy(noise(2, 3, 9, 9)), "write .npy instead", "pad --pad 0 -f png")
refused(npy(noise(1, 65501)), "JPEG's limit of 65500", "pad --pad 0 -f jpeg")
assert opened(run(npy(noise(1, 65500)), "pad --pad 0 -f jpeg")).size == (65500, 1)
PY
}

@test "a PNG has the same bytes in every run, wherever its memory lies" {
  # ISA-L, started with no history, compresses this row otherwise at about 4% of addresses.
  with_files <<'PY'
data = png(noise(1, 31, 1, levels=2), GRAY)
assert len({run(data, "pad --pad 0") for _ in range(150)}) == 1
PY
}
