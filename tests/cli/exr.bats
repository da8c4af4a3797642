#!/usr/bin/env bats
# OpenEXR, held to the library's own tools.
load common
load imagefiles

with_exr() {
  with_files <<EOF
from exrfiles import *
def colours(kind, names="RGBA"):
    x = (picture(70, 45, len(names)) / 255).astype(kind).transpose(2, 0, 1)
    return x, dict(zip(names, x))
def loaded(data, options="", **more):
    return result(data, "pad --pad 0 " + options, **more)
$(cat)
EOF
}

@test "every compression gives what the library decodes" {
  with_exr <<'EOF'
for kind in "f2", "f4":
    x, channels = colours(kind)
    for compression in "none rle zip piz pxr24 b44 b44a dwaa dwab".split():
        data = tiled(exr(channels, -3, 9), compression)
        got = loaded(data, piped=kind == "f2")
        assert got.dtype == kind
        same(got, loaded(tiled(data, "none")), compression)
        same(got, x, compression, 0 if compression in "none rle zip piz" else 0.2)
        same(result(data, "crop --at 33,17 --size 30x20"), got[:, 17:37, 33:63], compression)
same(loaded(tiled(exr(channels), "zip", "-m")), x)
EOF
}

@test "channels come as R, G, B, A, or else by name, and integers by value" {
  with_exr <<'EOF'
for names in "Y", "YA", "RG", "RGB", "XYZ", "ABC", "RGBADZ":
    channels = {name: np.full((2, 3), i, "f2") for i, name in enumerate(names)}
    assert list(loaded(exr(channels))[:, 0, 0]) == list(range(len(names))), names
ids = np.array([[7, 2**24 + 1]], "u4")
same(loaded(exr({"id": ids}), warning="changed 1 large integer"), [[[7, 2**24]]] * np.ones(1))
halved = loaded(exr({"id": np.uint32([[2048, 2049]])}), "--dtype fp16", warning="changed 1 large")
same(halved, np.float16([[[2048, 2048]]]))
kept = run(exr({"id": ids}), "pad --pad 0 --keep-type")
same(loaded(kept, "--keep-type"), ids[None])
mixed = {"U": np.float16([[0.5]]), "V": np.uint32([[9]]), "W": np.float32([[0.1]])}
same(loaded(exr(mixed)).ravel(), np.float32([0.5, 9, 0.1]))
EOF
}

@test "the library reads what is written, which is the same for any threads and on a pipe" {
  with_exr <<'EOF'
for count, kind in (1, "f2"), (2, "f4"), (3, "f2"), (4, "f4"), (11, "f2"):
    x = (noise(count, 40, 33) / 7).astype(kind)
    x[:, :16] = 0.25  # the other chunks need not shrink
    data = run(npy(x), "pad --pad 0 -f exr --threads 3")
    subprocess.run("halfpix pad --pad 0 --threads 1 input -o o.exr".split(), check=True)
    assert Path("o.exr").read_bytes() == data
    for file in data, tiled(data, "piz"):
        assert loaded(file).dtype == kind
        same(loaded(file), x)
same(loaded(run(npy(np.float16([[3]])), "pad --pad 0 -f exr")), np.float16([[[3]]]))
EOF
}

@test "colours are premultiplied in an EXR and straight in a PNG" {
  with_exr <<'EOF'
straight = np.uint8([[[255, 102, 0, 51], [10, 20, 30, 255]]])
data = run(saved(straight, "PNG"), "pad --pad 0 -f exr")
weighted = np.array([[0.2, 0.08, 0, 0.2], straight[0, 1] / 255]).T[:, None]
same(loaded(data), weighted, within=1e-7)
same(pixels(opened(run(data, "pad --pad 0 -f png"))), straight)
for source, name in (saved(straight, "PNG"), "exr"), (data, "png"):
    want = run(source, f"flip -f {name}")
    subprocess.run(f"halfpix flip --bench 2 input -o timed.{name}".split(), check=True)
    assert Path(f"timed.{name}").read_bytes() == want
same(result(data, "resize --size 1x1 --mode area"), weighted.mean(2, keepdims=True), within=1e-7)
same(loaded(data, "--background 1"), weighted[:3] + 1 - weighted[3], within=1e-6)
EOF
}

@test "a cut or damaged file is refused, and a crop decodes only its own tiles" {
  with_exr <<'EOF'
x, channels = colours("f2", "RGB")
for data in exr(channels), tiled(exr(channels), "zip"), tiled(exr(channels), "piz"):
    refused(data[:100], "truncated", "pad --pad 0 --allow-truncated")
    refused(data[:-9], "--allow-truncated", "crop --at 0,0 --size 4x4", piped=True)
    got = loaded(data[: len(data) // 2], "--allow-truncated", warning="truncated")
    same(got[:, :16], x[:, :16])
    assert not got[:, 32:].any()
damaged = tiled(exr(channels), "zip")[:-4] + b"oops"
refused(damaged, "corrupt")
same(result(damaged, "crop --at 0,0 --size 60x45"), x[:, :, :60])
window = struct.pack("<4i", 0, 0, 69, 44)
refused(exr(channels).replace(window, struct.pack("<4i", 0, 0, 70, 44)), "wrong size")
refused(exr(channels).replace(window, struct.pack("<4i", 0, 0, 99999, 99999)), "--max-pixels")
refused(damaged.replace(struct.pack("<2i", 32, 16), struct.pack("<2i", 9999, 9999), 1), "tiles")
EOF
}

@test "a further part draws a warning, and --skip-existing redoes a cut output" {
  with_exr <<'EOF'
x, channels = colours("f2")
Path("a.exr").write_bytes(exr(channels))
combine = "exrmultipart -combine -i a.exr::one a.exr::two -o both.exr"
subprocess.run(combine.split(), check=True, capture_output=True)
same(loaded(Path("both.exr").read_bytes(), warning="another picture"), x)
whole = run(exr(channels), "pad --pad 20")
other = run(exr(channels), "pad --pad 1")
for there, wanted in (whole[:-1], whole), (whole[:-9] + bytes(9), whole), (other, other):
    Path("o.exr").write_bytes(there)
    subprocess.run("halfpix pad --pad 20 a.exr -o o.exr --skip-existing".split(), check=True)
    assert Path("o.exr").read_bytes() == wanted
EOF
}
