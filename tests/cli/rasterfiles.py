"""Makes PNM, PFM and BMP files of every kind for the tests."""

import struct

import numpy as np


def pnm(samples, maximum=255, plain=False, gap=b"\n", end=b"\n"):
    """A PGM or PPM of H, W, C samples, with `gap` between the header's words."""
    height, width, channels = samples.shape
    magic = (2 if channels == 1 else 3) + (0 if plain else 3)
    header = gap.join([b"P%d" % magic, b"%d" % width, b"%d" % height, b"%d" % maximum]) + end
    if plain:
        return header + gap.join(b"%d" % level for level in samples.flat) + b"\n"
    return header + samples.astype(">u2" if maximum > 255 else "u1").tobytes()


def pbm(white, plain=False, gap=b""):
    """A PBM of H, W, 1 samples, in which 1 is white."""
    black = 1 - white[..., 0]
    header = b"P%d\n%d %d\n" % (1 if plain else 4, *black.shape[::-1])
    if plain:
        return header + gap.join(b"%d" % bit for bit in black.flat)
    return header + np.packbits(black, axis=1).tobytes()


def pfm(samples, scale=b"-1.0", end=b"\n"):
    height, width, channels = samples.shape
    lines = [b"Pf" if channels == 1 else b"PF", b"%d %d" % (width, height), scale, b""]
    return end.join(lines) + samples[::-1].astype("<f4" if scale[:1] == b"-" else ">f4").tobytes()


def bmp_of(width, height, bits, body, kind=0, palette=(), masks=(), version=40, profile=b""):
    """A BMP with the pixel data `body`. `version` is the length of its second header."""
    fields = struct.pack(f"<{len(masks)}I", *masks)
    table = b"".join(bytes(rgb)[::-1] + bytes(version > 12) for rgb in map(list, palette))
    table = (fields if version == 40 else b"") + table
    start = 14 + version + len(table)
    if version == 12:
        info = struct.pack("<I4H", version, width, height, 1, bits)
    else:
        info = struct.pack("<IiiHHI", version, width, height, 1, bits, kind)
        info += struct.pack("<5I", len(body), 11811, 5906, len(palette), 0) + fields.ljust(
            16, b"\0"
        )
        info += (b"DEBM" if profile else b"BGRs") + bytes(52)
        info += struct.pack("<3I", start + len(body) - 14, len(profile), 0)
    size = start + len(body) + len(profile)
    return b"BM" + struct.pack("<3I", size, 0, start) + info[:version] + table + body + profile


def packed(values, bits):
    """A row of whole numbers as a BMP's pixels, without padding."""
    four = values.astype("<u4").view("u1").reshape(-1, 4)
    if bits >= 8:
        return four[:, : bits // 8].tobytes()
    return np.packbits(np.unpackbits(four[:, :1], axis=1)[:, 8 - bits :]).tobytes()


def bmp(values, bits, top_down=False, **options):
    """An uncompressed BMP of H, W whole numbers, each a pixel."""
    height, width = values.shape
    rows = (packed(row, bits) for row in (values if top_down else values[::-1]))
    body = b"".join(row + bytes(-len(row) % 4) for row in rows)
    return bmp_of(width, -height if top_down else height, bits, body, **options)


def run_length_bmp(height, width, bits, **options):
    """A BMP of seeded codes of every kind, and the H, W whole numbers that they paint."""
    random = np.random.default_rng([height, width, bits])
    values, body, x, y = np.zeros((height, width), int), b"", 0, 0
    while y < height:
        count, choice = int(random.integers(1, min(width - x, 255) + 1)), random.random()
        run = random.integers(0, 1 << bits, max(count, 2))
        if choice < 0.1:
            down = int(random.integers(0, 3))
            body += bytes([0, 2, count - 1, down])
            x, y = x + count - 1, y + down
            continue
        if choice < 0.5 and count > 2:
            data = packed(run, bits)
            body += bytes([0, count]) + data + bytes(len(data) % 2)
        else:
            run = run[: 2 if bits == 4 else 1]
            body += bytes([count]) + packed(run, bits)
        values[y, x : x + count] = np.resize(run, count)
        x += count
        if x == width:
            body, x, y = body + b"\0\0", 0, y + 1
    kind, version = {4: (2, 40), 8: (1, 40), 24: (4, 64)}[bits]
    return bmp_of(width, height, bits, body + b"\0\1", kind, version=version, **options), values[
        ::-1
    ]
