#!/usr/bin/env bats
# Limits, formats that are not read, and names in messages.
load common
load imagefiles

@test "each limit refuses with its cause, from a file or a pipe" {
  with_files <<'PY'
from oversized import refusals
for _, data, cause in refusals():
    refused(data, cause)
    refused(data, cause, piped=True)
PY
}

@test "a file right at a limit is read" {
  with_files <<'PY'
from oversized import *
for kind in ("PNG", "JPEG"):
    data = with_profile(kind, PROFILE_LIMIT if kind == "JPEG" else PROFILE_LIMIT - 4096)
    assert opened(run(data, "pad --pad 0 -f jpeg")).info["icc_profile"]
assert attempt(jpeg_with_scans(500), "pad --pad 0").returncode == 0
row = noise(1, 1 << 22, 1)
same(samples(saved(row, "PNG"), "crop --size 5x1 --at 4194299,0"), row[:, -5:])
PY
}

@test "--max-pixels counts an item's pixels, of the input and of the output" {
  with_files <<'PY'
for data in (png(noise(4, 5, 3)), cjpeg(noise(4, 5, 3)), npy(noise(6, 3, 4, 5))):
    run(data, "pad --pad 0 --max-pixels 20")
    refused(data, "input", "crop --size 1x1 --max-pixels 19")
    refused(data, "output", "pad --pad 1 --max-pixels 41")
    refused(data, "--max-pixels", "resize --size 40000x40000")
run(npy(noise(4, 5)), "convert-fp16 --max-pixels 19")
PY
}

@test "a format that is not read is named, whatever the file is called" {
  with_files <<'PY'
photo, archive = picture(8, 8), io.BytesIO()
np.savez(archive, photo)
for name in ("PDF",):
    refused(saved(photo, name), f"a {name}, which halfpix does not read")
for data, cause in [
    (archive.getvalue(), ".npz"),
    (b"<!DOCTYPE html>", "HTML"),
    (b"\r\n  <html><body>", "HTML"),
    (b"version https://git-lfs", "git lfs pull"),
    (b"", "empty"),
    (bytes(500), "no PNG, JPEG or .npy"),
]:
    refused(data, cause)
Path("misnamed.JPEG").write_bytes(png(photo))
subprocess.run("halfpix pad --pad 0 misnamed.JPEG -o right.PNG".split(), check=True)
same(pixels(Path("right.PNG").read_bytes()), photo)
PY
}

@test "control characters from names and files are escaped in messages" {
  fails 1 '^halfpix: a\\n\\x1b\[2J\\xc2\\x9bé: cannot open' halfpix pad --pad 1 $'a\n\e[2J\xc2\x9bé' -o out.png
  with_files <<'PY'
refused(npy_of("{'descr': '\x1b[2J\n', 'fortran_order': False, 'shape': ()}"), r"'\x1b[2J\n'")
PY
}

@test "a side over its own limit is not answered with advice to raise --max-pixels" {
  fails 1 'side over the limit of 4194304' \
    halfpix resize --size 5000000x5000000 "$TESTDATA/card.png" -o out.npy
}
