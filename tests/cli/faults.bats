#!/usr/bin/env bats
# Fails each allocation, read and write in turn. Under ASan, a leak fails these too.
load common
load imagefiles
PYTHONPATH+=:$ROOT/tests/faults

@test "each allocation, from a sideways progressive JPEG with a profile to a PNG" {
  with_files <<'PY'
from each_fault import fail_each
notes = {"exif": b"Exif\0\0" + exif(6), "icc_profile": display_profile()}
data = saved(picture(90, 70), "JPEG", progressive=True, **notes)
fail_each("ALLOCATION", data, "resize --size 9x --fast-decode --compression small -j 1", "out.png")
PY
}

@test "each allocation, from an interlaced PNG with alpha through a pipe to a JPEG" {
  with_files <<'PY'
from each_fault import fail_each
data = png(picture(30, 20, 4), RGBA, interlaced=True, before=iccp(display_profile()))
fail_each("ALLOCATION", data, "warp-grid --rotate 9 then pad --pad 2 -j 1", "out.jpg", piped=True)
PY
}

@test "each allocation, with a palette and with --to-srgb" {
  with_files <<'PY'
from each_fault import fail_each
palette = chunk(b"PLTE", bytes(6)) + chunk(b"tRNS", b"\0")
data = png(noise(9, 9, 1, levels=2), PALETTE, before=palette)
fail_each("ALLOCATION", data, "resize --scale 2 --indexed", "out.png")
data = png(picture(9, 9), before=iccp(display_profile()))
fail_each("ALLOCATION", data, "pad --pad 1 --to-srgb", "out.npy")
PY
}

@test "each allocation, with --keep-metadata and from a cut file" {
  with_files <<'PY'
from each_fault import fail_each
xmp = chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b"<x:xmpmeta/>"))
data = png(picture(30, 20), interlaced=True, before=xmp + chunk(b"eXIf", exif(6)))[:-99]
fail_each("ALLOCATION", data, "pad --pad 1 --keep-metadata --allow-truncated -j 1", "out.jpg")
PY
}

@test "each allocation, on arrays with a side input and threads" {
  with_files <<'PY'
from each_fault import fail_each
Path("flow.flo").write_bytes(flo(noise(300, 300, 2) / 50))
data = npy(noise(2, 300, 300).astype("f8", order="F"))
fail_each("ALLOCATION", data, "warp-grid --flow flow.flo then convert-fp16 -j 3", "out.npy")
PY
}

@test "each allocation, while info names a profile" {
  with_files <<'PY'
Path("in.png").write_bytes(png(picture(9, 9), before=iccp(display_profile())))
PY
  right=$(halfpix info in.png)
  for ((call = 1; ; call++)); do
    run --separate-stderr env FAIL_ALLOCATION=$call "$HALFPIX-faulty" info in.png
    [[ $status == 0 && $output == "$right" || $status == 1 && $stderr == *memory* ]]
    [[ $stderr ]] || break
  done
  ((call > 2))
}

@test "each write, of every format" {
  with_files <<'PY'
from each_fault import fail_each
data = saved(noise(330, 300, 3), "PNG", icc_profile=display_profile())
for output in ("out.png", "out.jpg", "out.npy", "out.bin"):
    fail_each("WRITE", data, "pad --pad 1 --depth 8 -j 2", output)
PY
}

@test "each read, of every format, from a file and a pipe" {
  with_files <<'PY'
from each_fault import fail_each
stored = noise(200, 150, 3)
notes = {"exif": b"Exif\0\0" + exif(6), "progressive": True}
for data in (saved(stored, "PNG", **notes), saved(stored, "JPEG", **notes), cjpeg(stored)):
    for piped in (False, True):
        fail_each("READ", data, "pad --pad 1", "out.npy", piped)
fail_each("READ", npy(stored.T.copy()), "pad --pad 1", "out.npy")
PY
}
