"""As pinned.py, for a table that may also have the lines of testdata/pinned-formats.txt.

Usage: pinned_formats.py TABLE PROGRAM [OPTION]...

Nothing below that decides a sample may change.
"""

import io
import zlib
from pathlib import Path

import exrfiles
import imagefiles
import pinned
import rasterfiles
import tensorfiles
import tifffiles
from PIL import Image

HEIGHT, WIDTH = 19, 37


def levels(channels, dtype="u1"):
    """H, W, C."""
    return pinned.levels(f"{channels} of {dtype}", (HEIGHT, WIDTH, channels), dtype)


def unit(channels, dtype):
    return (levels(channels, "<u2") / 65535).astype(dtype)


def gif(indices, palette):
    image, file = Image.fromarray(indices, "P"), io.BytesIO()
    image.putpalette(palette.tobytes())
    image.save(file, "GIF", optimize=False, transparency=7)
    return file.getvalue()


def own_formats(palette):
    byte, word = levels(1)[..., 0], levels(1, "<u4")[..., 0]
    runs = b"\5\1\0\3\7\10\11\0\0\0" + b"\0\2\2\1\4\377\0\1"
    ten_bits = [0x3FF << 20, 0x3FF << 10, 0x3FF, 3 << 30]
    return {
        "palette.bmp": rasterfiles.bmp(byte % 16, 4, palette=palette[:16]),
        "runs.bmp": rasterfiles.bmp_of(8, 3, 8, runs, kind=1, palette=palette),
        "565.bmp": rasterfiles.bmp(word, 16, kind=3, masks=[0xF800, 0x7E0, 0x1F]),
        "24.bmp": rasterfiles.bmp(word, 24, top_down=True),
        "10-bit-alpha.bmp": rasterfiles.bmp(word, 32, kind=3, masks=ten_bits, version=124),
        "bits.pbm": rasterfiles.pbm(levels(1) % 2),
        "plain.pgm": rasterfiles.pnm(levels(1) % 101, 100, plain=True),
        "10-bit.ppm": rasterfiles.pnm(levels(3, "<u2") % 1024, 1023),
        "big-endian.pfm": rasterfiles.pfm(unit(3, "f4"), b"2.5"),
        "two.safetensors": tensorfiles.safetensors(
            brain=tensorfiles.to_bf16(unit(1, "f4")[..., 0]), bytes=byte
        ),
        "int64.npy": imagefiles.npy(levels(2, "<i8").transpose(2, 0, 1)),
        "bool.npy": imagefiles.npy(byte > 127),
    }


def module_formats(palette):
    alpha = unit(1, "f8")
    weighted = unit(4, "f8") * alpha
    weighted[..., 3:] = alpha
    half, single = weighted.astype("<f2").transpose(2, 0, 1), unit(3, "<f4").transpose(2, 0, 1)
    twelve_bits = tifffiles.packed(levels(1, "<u2") % 4096, 12)
    colour_map = palette.T.astype("u2") * 257
    return {
        "lossless.webp": imagefiles.saved(levels(4) | 1, "WEBP", lossless=True),
        "transparent.gif": gif(levels(1)[..., 0], palette),
        "12-bit.tif": tifffiles.by_tags(WIDTH, HEIGHT, 12, twelve_bits),
        "min-is-white.tif": tifffiles.tiff(levels(1), photometric="miniswhite"),
        "associated.tif": tifffiles.tiff((weighted * 255).astype("u1"), extrasamples=[1]),
        "cmyk.tif": tifffiles.tiff(levels(4), photometric="separated"),
        "palette.tif": tifffiles.tiff(levels(1), photometric="palette", colormap=colour_map),
        "signed.tif": tifffiles.tiff(levels(1, "<i2")),
        "bands.tif": tifffiles.tiff(unit(5, "f2"), planarconfig="separate", tile=(16, 16)),
        "pages.tif": tifffiles.tiff(levels(5, "<u2").transpose(2, 0, 1)[..., None]),
        "rgba.exr": exrfiles.exr(dict(zip("RGBA", half, strict=True))),
        "named.exr": exrfiles.exr(dict(zip("ZXY", single, strict=True))),
    }


def cut_files():
    rows = b"".join(b"\0" + row.tobytes() for row in levels(3))
    stored = imagefiles.chunk(b"IDAT", zlib.compress(rows, 0))
    whole = {
        "cut.png": imagefiles.png_of(WIDTH, HEIGHT, imagefiles.RGB, 8, stored),
        "cut.jpg": Path("checked/baseline.jpg").read_bytes(),
        "cut.ppm": rasterfiles.pnm(levels(3)),
        "cut.npy": imagefiles.npy(unit(1, "<f4")[..., 0]),
    }
    return {name: data[:1500] for name, data in whole.items()}


if __name__ == "__main__":
    colours = pinned.levels("palette", (256, 3), "u1")
    for name, data in (own_formats(colours) | module_formats(colours) | cut_files()).items():
        Path(name).write_bytes(data)
    pinned.main()
