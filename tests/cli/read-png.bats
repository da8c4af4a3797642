#!/usr/bin/env bats
# Reading PNG: every kind, and every way to be broken.
load common
load imagefiles

@test "every colour type and depth reads right, interlaced or not, from a file or a pipe" {
  with_files <<'PY'
colours = noise(256, 3)
for kind, depths in PNG_DEPTHS.items():
    for depth in depths:
        stored = noise(11, 13, PNG_CHANNELS[kind], levels=1 << depth)
        wanted, before = stored * (255 // (2**depth - 1) or 1), b""
        if kind == PALETTE:
            wanted, before = colours[stored[..., 0]], chunk(b"PLTE", colours[: 1 << depth].tobytes())
        for interlaced in (False, True):
            data = png(stored, kind, depth, interlaced, before)
            same(samples(data, piped=interlaced == (depth < 8)), wanted, (kind, depth, interlaced))
PY
}

@test "interlacing holds where some passes are empty, and over many bands" {
  with_files <<'PY'
for height, width in [(1, 1), (1, 9), (9, 1), (2, 3), (5, 4), (300, 700)]:
    stored = noise(height, width, 3)
    same(samples(png(stored, interlaced=True)), stored)
PY
}

@test "a sample is its level over 255 or 65535, whatever gAMA says" {
  with_files <<'PY'
for depth in (8, 16):
    levels = np.arange(1 << depth).reshape(-1, 256, 1)
    got = result(png(levels, GRAY, depth, before=chunk(b"gAMA", struct.pack(">I", 100000))))
    same(got[0], levels[..., 0].astype("f4") / np.float32(2**depth - 1))
PY
}

@test "tRNS becomes alpha" {
  with_files <<'PY'
for kind, depth in [(GRAY, 2), (GRAY, 8), (GRAY, 16), (RGB, 8), (RGB, 16)]:
    stored = noise(9, 9, PNG_CHANNELS[kind], levels=1 << depth)
    key, opaque = stored[4, 4], 65535 if depth == 16 else 255
    got = samples(png(stored, kind, depth, before=chunk(b"tRNS", key.astype(">u2").tobytes())))
    same(got[..., :-1], stored * (opaque // (2**depth - 1)))
    same(got[..., -1], (stored != key).any(axis=-1) * opaque)
before = chunk(b"PLTE", noise(12).tobytes()) + chunk(b"tRNS", b"\0\x80")
data = png(noise(9, 9, 1, levels=4), PALETTE, 2, before=before)
same(samples(data), pixels(opened(data).convert("RGBA")))
PY
}

@test "an animation gives its default image and a warning" {
  with_files <<'PY'
first = picture(20, 10)
data = saved(first, "PNG", save_all=True, append_images=[Image.fromarray(255 - first)])
same(samples(data, warning="animated"), first)
refused(data, "animated", "pad --pad 1 --strict")
PY
}

@test "chunks that the pixels do not need do no harm" {
  with_files <<'PY'
stored = noise(5, 6, 3)
for before in [
    chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + b"x" * 9000000),
    chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + b"x" * 5000000),
    chunk(b"zTXt", b"Comment\0\0" + zlib.compress(bytes(50000000))),
    chunk(b"prIv", bytes(5000000)) + chunk(b"tEXt", b"a\0b") * 2000,
    chunk(b"pHYs", b"short") + chunk(b"gAMA", bytes(4)) + chunk(b"eXIf", b"MM") + chunk(b"eXIf"),
    chunk(b"IDAT"),
]:
    same(samples(png(stored, before=before)), stored)
same(samples(png(stored) + b"appended by some tool"), stored)
damaged = chunk(b"tEXt", b"a\0b")[:-1] + b"?"
same(samples(png(stored, before=damaged), warning="damaged chunk"), stored)
PY
}

@test "a file cut anywhere is refused" {
  with_files <<'PY'
data = png(noise(5, 6, 3), after=chunk(b"tEXt", b"a\0b"))
for length in [*range(1, len(data), 9), len(data) - 4, len(data) - 1]:
    refused(data[:length], "truncated", piped=length % 2)
refused(data[:60] + bytes(5000), "truncated or corrupt")
PY
}

@test "damage that would change the picture is refused" {
  with_files <<'PY'
rows = b"".join(b"\0" + row.tobytes() for row in noise(5, 6))
stream = zlib.compress(rows, 0)
good = chunk(b"IDAT", stream)
for body in [
    good[:20] + b"?" + good[21:],  # the chunk's checksum fails
    chunk(b"IDAT", stream[:10] + b"?" + stream[11:]),  # only zlib's does
    chunk(b"IDAT", zlib.compress(rows[:-7])),
    chunk(b"IDAT", zlib.compress(b"\5" + rows[1:])),  # there is no filter 5
    chunk(b"tRNS", b"\0\1")[:-1] + b"?" + good,
    chunk(b"CgBI", bytes(4)) + good,
    b"",
]:
    refused(png_of(6, 5, GRAY, 8, body), "corrupt")
for kind, depth in [(1, 8), (RGB, 4), (PALETTE, 8)]:
    refused(png_of(6, 5, kind, depth, good), "corrupt")
refused(png_of(0, 5, GRAY, 8, good), "corrupt")
refused(png_of(6, 5, GRAY, 8, good).replace(b"\r\n", b"\n"), "sent as text")
PY
}

@test "a wrong checksum that comes after the last row is refused, and surplus data is not" {
  with_files <<'PY'
stored = noise(5, 6, 1)
rows = b"".join(b"\0" + row.tobytes() for row in stored)
stream = zlib.compress(rows, 0)
wrong = stream[:10] + b"?" + stream[11:]
def in_chunks(stream, cuts, width=6, depth=8):
    parts = [stream[start:end] for start, end in zip([0, *cuts], [*cuts, None])]
    return png_of(width, 5, GRAY, depth, b"".join(chunk(b"IDAT", part) for part in parts))
for cuts in [-4], [-4, -2], [-3, -2, -1]:
    same(samples(in_chunks(stream, cuts)), stored)
    refused(in_chunks(wrong, cuts), "corrupt")
    refused(in_chunks(wrong, cuts, width=48, depth=1), "corrupt")
for surplus in (zlib.compress(rows * 2), stream + b"more"):
    same(samples(png_of(6, 5, GRAY, 8, chunk(b"IDAT", surplus))), stored)
PY
}

@test "Apple's CgBI variant is named" {
  with_files <<'PY'
data = png(noise(5, 6, 4), RGBA)
refused(data[:8] + chunk(b"CgBI", b"\x50\0\x20\6") + data[8:], "Apple's CgBI")
PY
}
