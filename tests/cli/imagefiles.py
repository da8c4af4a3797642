"""Makes image files of every kind for the tests, and runs halfpix on them."""

import io
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

GRAY, RGB, PALETTE, GRAY_ALPHA, RGBA = 0, 2, 3, 4, 6
PNG_CHANNELS = {GRAY: 1, RGB: 3, PALETTE: 1, GRAY_ALPHA: 2, RGBA: 4}
PNG_DEPTHS = {
    GRAY: (1, 2, 4, 8, 16),
    RGB: (8, 16),
    PALETTE: (1, 2, 4, 8),
    GRAY_ALPHA: (8, 16),
    RGBA: (8, 16),
}
# Where each pass of an interlaced PNG starts, and its steps: x, y, dx, dy.
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
ADAM7 += [(0, 1, 1, 2)]
SAMPLINGS = ["1x1", "2x1", "1x2", "2x2", "4x1", "4x2", "3x1", "1x4", "2x2,2x1,1x2", "1x1,2x2,2x2"]


def noise(*shape, levels=256):
    values = np.random.default_rng(shape).integers(0, levels, shape)
    return values.astype(np.uint16 if levels > 256 else np.uint8)


def picture(width, height, channels=3, grain=8):
    """Smooth colour, with detail of about `grain` pixels. H, W, C."""
    coarse = noise(channels, height // grain + 2, width // grain + 2)
    planes = [Image.fromarray(plane).resize((width, height), Image.BICUBIC) for plane in coarse]
    return np.stack(planes, axis=-1)


def chunk(name, data=b""):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png_of(width, height, kind, depth, body, interlaced=False):
    header = struct.pack(">IIBBBBB", width, height, depth, kind, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + body + chunk(b"IEND")


def png(samples, kind=RGB, depth=8, interlaced=False, before=b"", after=b""):
    """A PNG of H, W, C samples, with other chunks before and after its pixels."""
    rows = b""
    for x, y, dx, dy in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        part = samples[y::dy, x::dx]
        for row in part if part.size else []:
            bits = np.unpackbits(row.astype(">u2").reshape(-1, 1).view(np.uint8), axis=1)
            rows += b"\0" + np.packbits(bits[:, 16 - depth :]).tobytes()
    body = before + chunk(b"IDAT", zlib.compress(rows)) + after
    return png_of(samples.shape[1], samples.shape[0], kind, depth, body, interlaced)


def chunks(data):
    """A PNG's chunks by name, those of one name joined."""
    found, at = {}, 8
    while at < len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        found[name] = found.get(name, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    return found


def saved(samples, file_format, mode=None, **options):
    """What Pillow writes for H, W, C samples."""
    file = io.BytesIO()
    flat = samples[..., 0] if samples.shape[-1] == 1 else samples
    Image.fromarray(flat, mode).save(file, file_format, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def pixels(image):
    """H, W, C samples of a Pillow image, or of a file's bytes as Pillow reads them."""
    return np.atleast_3d(opened(image) if isinstance(image, bytes) else image)


def cjpeg(samples, *options):
    command = ["cjpeg", *options]
    return subprocess.check_output(command, input=saved(samples, "PPM"), stderr=subprocess.DEVNULL)


def segment(marker, data):
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def with_segments(jpeg, segments):
    return jpeg[:2] + segments + jpeg[2:]


def exif(orientation, order=">"):
    """EXIF data as a PNG holds it; a JPEG puts b"Exif\\0\\0" first."""
    mark = b"MM" if order == ">" else b"II"
    return mark + struct.pack(order + "HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)


def camera_exif(orientation, order=">"):
    """EXIF data of a 20x10 photo at 300x150 DPI, with a copyright, maker's note and thumbnail."""

    def directory(entries, following=0):
        packed = struct.pack(order + "H", len(entries))
        for tag, kind, count, value in entries:
            packed += struct.pack(
                order + ("HHIHxx" if kind == 3 else "HHII"), tag, kind, count, value
            )
        return packed + struct.pack(order + "I", following)

    inner_at, second_at, values_at = 98, 140, 170
    first = [(0x100, 3, 1, 20), (0x101, 4, 1, 10), (0x112, 3, 1, orientation)]
    first += [(0x11A, 5, 1, values_at), (0x11B, 5, 1, values_at + 8)]
    first += [(0x8298, 2, 8, values_at + 16), (0x8769, 4, 1, inner_at)]
    inner = [(0x927C, 7, 12, values_at + 24), (0xA002, 4, 1, 20), (0xA003, 3, 1, 10)]
    second = [(0x201, 4, 1, values_at + 36), (0x202, 4, 1, 9)]
    directories = directory(first, second_at) + directory(inner) + directory(second)
    values = struct.pack(order + "4I", 300, 1, 300, 2) + b"Someone\0maker's notethumbnail"
    return exif(1, order)[:8] + directories + values


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_of(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def flo(flow):
    return b"PIEH" + struct.pack("<ii", *flow.shape[1::-1]) + flow.astype("<f4").tobytes()


def fixed_point(*values):
    return b"".join(struct.pack(">i", round(value * 65536)) for value in values)


def profile_of(device, space, connection, tags):
    table, data, at = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, tag in tags.items():
        table += name + struct.pack(">II", at + len(data), len(tag))
        data += tag + bytes(-len(tag) % 4)
    header = struct.pack(">III", at + len(data), 0, 0x02100000) + device + space + connection
    header += bytes(12) + b"acsp" + bytes(28) + fixed_point(0.9642, 1, 0.8249)
    return header.ljust(128, b"\0") + table + data


def display_profile(gray=False, padding=0):
    """An ICC profile with a gamma of 1.8: gray, or RGB of a gamut wider than sRGB."""
    curve = b"curv" + struct.pack(">IIH", 0, 1, 461)
    points = {b"wtpt": (0.9642, 1, 0.8249)}
    if not gray:
        points[b"rXYZ"] = (0.6734, 0.2790, -0.0019)
        points[b"gXYZ"] = (0.1656, 0.6753, 0.0300)
        points[b"bXYZ"] = (0.1251, 0.0456, 0.7969)
    tags = {name: b"XYZ " + bytes(4) + fixed_point(*point) for name, point in points.items()}
    tags |= dict.fromkeys([b"kTRC"] if gray else [b"rTRC", b"gTRC", b"bTRC"], curve)
    tags[b"fill"] = b"data" + noise(padding + 64).tobytes()
    return profile_of(b"mntr", b"GRAY" if gray else b"RGB ", b"XYZ ", tags)


def press_profile():
    """An ICC profile for CMYK: a table of Lab values for each mixture of full inks."""
    inks = np.indices((2,) * 4).reshape(4, -1).T
    lab = [255, 128, 128] + inks @ [[-70, -30, -40], [-80, 60, -5], [-15, -5, 70], [-90, 0, 0]]
    ramp = bytes(range(256))
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + fixed_point(*np.eye(3).flat)
    table += 4 * ramp + lab.astype(np.uint8).tobytes() + 3 * ramp
    return profile_of(b"scnr", b"CMYK", b"Lab ", {b"A2B0": table})


def to_srgb(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def iccp(profile):
    return chunk(b"iCCP", b"name\0\0" + zlib.compress(profile))


def attempt(data, command, piped=False):
    """Runs halfpix on `data`, with its output on standard output."""
    if not piped:
        Path("input").write_bytes(data)
    words = ["halfpix", *command.split(), "-" if piped else "input", "-o", "-"]
    return subprocess.run(words, input=data if piped else b"", capture_output=True, check=False)


def run(data, command, piped=False, warning=""):
    """The output of a command that succeeds, silently unless `warning` is part of what it says."""
    done = attempt(data, command, piped)
    said = done.stderr.decode()
    assert done.returncode == 0, (command, said)
    assert said.startswith("halfpix: warning: ") and warning in said if warning else not said, said
    return done.stdout


def result(data, command="convert-fp32", **options):
    return np.load(io.BytesIO(run(data, command + " -f npy", **options)))


def samples(data, command="convert-fp32", **options):
    """A result as H, W, C, with integer samples at their own values."""
    return result(data, command + " --unscaled --layout hwc", **options)


def refused(data, cause, command="pad --pad 1", piped=False):
    done = attempt(data, command, piped)
    said = done.stderr.decode()
    assert done.returncode == 1 and cause in said and said.count("\n") == 1, (cause, done)


def same(got, wanted, note="", within=0):
    assert got.shape == wanted.shape, (note, got.shape, wanted.shape)
    np.testing.assert_allclose(got.astype(float), wanted, 0, within, err_msg=str(note))
