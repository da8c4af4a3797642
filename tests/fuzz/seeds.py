"""Writes the starting inputs of each fuzz target into a folder of its name under argv[1]."""

import contextlib
import io
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import exrfiles
import imagefiles as make
import numpy as np
import rasterfiles
import tensorfiles
import tifffile
import tifffiles

COMMANDS = [
    "resize --size 8x --mode lanczos --linear then crop --size 4x4 --at 1,0",
    "resize --scale 1/2,1.5 --recompute-scale --no-antialias --no-enlarge --dtype fp16",
    "resize --short 5 --exact pillow then resize --fit 9x9 --exact opencv",
    "resize --cover 20x9 --align-corners then convert-fp16 --clip --max-pixels 1000",
    "pad --pad 1,-2,3,4 --mode reflect then pad --to 20x20 --anchor top-left --value 114/255",
    "pad --multiple 8 --mode circular --channels rgba --depth 16 --layout hwc",
    "warp-grid --affine 1,0,0.5,0,-1,1e-3 --size 5x6 --padding reflection --mode bicubic",
    "warp-grid --homography 1,0,2,0,1,3,0,0.01,1 --value nan,inf,0 then warp-grid --rotate -30",
    "normalize --matrix 1,0,0;0,1,1 --mean 0.5,0.25 --std 2 --clamp -1,1",
    "halfpix preset imagenet --squeeze then convert-fp32 --batch-axis --strict",
    "warp-grid --grid a.npy --mode=nearest then warp-grid --flow 'a.npy'",
    'pad --pad "1, 2, 3, 4" \\\n --value 7 --keep-type --input-layout hwc --background 1',
    "combine --op divide --with a.npy --channels gray --fast-decode --indexed",
    "combine --op minimum --with -1.5e3 --unscaled",
]


def arrays():
    for descr in ["<f2", ">f4", "<f8", "|u1", ">u2", "<i4", ">i8", "?"]:
        for shape, version in [
            ((), 1),
            ((7,), 2),
            ((3, 5), 3),
            ((2, 3, 4), 1),
            ((1, 2, 2, 3, 2), 1),
        ]:
            array = np.asarray(make.noise(*shape)).astype(descr, order="F" if version < 3 else "C")
            yield make.npy(array, (version, 0))
    yield make.npy_of("{u'shape': (2L, 2L), 'fortran_order': False, 'descr': '<u2'}", bytes(8))


def tensors():
    for dtype in tensorfiles.DTYPES.values():
        for shape in (), (0, 2), (3, 5), (2, 3, 4):
            array = np.ones(shape, dtype)
            yield tensorfiles.safetensors(a=array)
            yield tensorfiles.safetensors(a=array, b=array, c=make.noise(3))


def flows():
    for size in [(1, 1), (3, 5), (4, 19)]:
        flow = make.noise(*size, 2) / np.float32(50) - 2
        yield from [make.flo(flow), make.npy(flow), make.npy(flow[None].astype("f2"))]


def images():
    profile, photo = make.display_profile(), make.picture(40, 35)
    notes = make.iccp(profile) + make.chunk(b"gAMA", bytes([0, 0, 177, 143]))
    palette = make.chunk(b"PLTE", make.noise(48).tobytes()) + make.chunk(b"tRNS", b"\0\x80")
    for kind, depths in make.PNG_DEPTHS.items():
        for depth in depths:
            samples = make.noise(6, 9, make.PNG_CHANNELS[kind], levels=min(1 << depth, 16))
            before = notes + (palette if kind == make.PALETTE else b"")
            after = make.chunk(b"eXIf", make.exif(depth % 9))
            yield from (make.png(samples, kind, depth, laced, before, after) for laced in (0, 1))
    for sampling in make.SAMPLINGS:
        for coding in [[], ["-progressive"], ["-arithmetic"], ["-restart", "1"]]:
            yield make.cjpeg(photo, "-quality", "30", "-sample", sampling, *coding)
    yield make.saved(photo, "JPEG", icc_profile=profile, exif=b"Exif\0\0" + make.exif(6))
    xmp = b'<d xmlns:t="http://ns.adobe.com/tiff/1.0/" t:ImageWidth="9"><t:ImageLength/></d>'
    tagged = make.segment(0xE1, b"Exif\0\0" + make.camera_exif(6))
    tagged += make.segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + xmp)
    iptc = b"8BIM\4\4\0\0\0\0\0\6\x1c\2\5\0\1a"
    tagged += make.segment(0xED, b"Photoshop 3.0\0" + iptc) + make.segment(0xFE, b"a note")
    tagged += make.segment(0xE2, b"MPF\0" + make.exif(1))
    text = make.chunk(b"tEXt", b"Raw profile type iptc\0\niptc\n18\n" + iptc.hex().encode())
    text += make.chunk(b"tIME", bytes(7)) + make.chunk(b"cICP", b"\x09\x12\0\1")
    for padding in range(5):  # the size picks the options
        yield make.png(make.noise(4, 5, 3), before=text) + bytes(padding)
        yield make.with_segments(make.saved(photo, "JPEG"), tagged) + bytes(padding)
    yield make.saved(make.picture(9, 9, 4), "JPEG", "CMYK", icc_profile=make.press_profile())
    for path in sorted((Path(__file__).parents[2] / "testdata").rglob("*")):
        if path.suffix in (".png", ".jpg") and path.stat().st_size < 8192:
            yield path.read_bytes()


def pngs():
    yield from (image for image in images() if image.startswith(b"\x89PNG"))
    palette = make.chunk(b"PLTE", make.noise(48).tobytes()) + make.chunk(b"tRNS", b"\0\x80")
    for kind, depths in make.PNG_DEPTHS.items():
        for depth in depths[-2:]:
            # Each row's first byte is its filter, so there are five levels.
            rows = make.noise(18, 1 + make.PNG_CHANNELS[kind] * depth // 2, levels=5).tobytes()
            before = palette if kind == make.PALETTE else b""
            for stream in zlib.compress(rows, 0), zlib.compress(rows):
                for parts in [stream], [stream[:-6], b"", stream[-6:]]:
                    body = before + b"".join(make.chunk(b"IDAT", part) for part in parts)
                    yield make.png_of(4, 18, kind, depth, body)


def pnms():
    for plain in (False, True):
        yield rasterfiles.pbm(make.noise(3, 11, 1, levels=2), plain)
        for maximum, gap in [(255, b"\n"), (9, b"\r\n"), (1023, b" #c\n"), (65535, b"\t")]:
            for channels in (1, 3):
                levels = make.noise(3, 4, channels, levels=maximum + 1)
                yield rasterfiles.pnm(levels, maximum, plain, gap, gap)


def pfms():
    for scale, end in [(b"-1.0", b"\n"), (b"1", b" "), (b"-3.9e-03", b"\r\n")]:
        yield from (rasterfiles.pfm(make.noise(3, 4, channels), scale, end) for channels in (1, 3))


def bmps():
    for bits, version in [(1, 12), (2, 16), (4, 64), (8, 108), (16, 40), (24, 12), (32, 124)]:
        palette = make.noise(1 << min(bits, 4), 3) if bits <= 8 else ()
        for top_down in (False, version > 12):
            yield rasterfiles.bmp(
                make.noise(3, 5), bits, top_down, palette=palette, version=version
            )
        if bits in (4, 8, 24):
            yield rasterfiles.run_length_bmp(6, 9, bits, palette=palette)[0]
    for bits, masks in [(16, (0xF800, 0x7E0, 0x1F)), (32, (0x3FF00000, 0xFFC00, 0x3FF, 3 << 30))]:
        for version in (40, 56):
            yield rasterfiles.bmp(make.noise(3, 5), bits, kind=3, masks=masks, version=version)
    yield rasterfiles.bmp(make.noise(2, 2), 24, version=124, profile=make.display_profile())


def streams():
    levels = make.noise(3, 4, 3)
    files = [make.png(levels), make.cjpeg(levels, "-restart", "1"), make.npy(levels)]
    files += [rasterfiles.pnm(levels), rasterfiles.pnm(levels, plain=True), rasterfiles.pfm(levels)]
    yield from (first + gap + first for first in files for gap in (b"", b"\0\n"))
    yield b"".join(files)
    yield from (tifffiles.tiff(make.noise(3, 2, 4, 1), bigtiff=big) for big in (False, True))
    yield exrfiles.exr({"Y": levels[..., 0].astype("f2")})
    yield from [make.saved(levels, "WebP"), make.flo(levels[..., :2])]


def heifs():
    commands = ["heif-enc -p preset=ultrafast", "avifenc --irot 1 --imir 0", "avifenc --grid 2x1"]
    with tempfile.TemporaryDirectory() as folder:
        source, made = Path(folder, "source.png"), Path(folder, "made")
        source.write_bytes(make.saved(make.picture(128, 64, 4, grain=64), "PNG"))
        for command in commands:
            subprocess.run([*command.split(), source, "-o", made], check=True, capture_output=True)
            yield made.read_bytes()


def coded_pictures():
    yield from (data.partition(b"mdat")[2] for data in heifs() if b"av01" in data)
    yield from (make.saved(make.picture(40, 35, channels), "WebP")[12:] for channels in (3, 4))


def tiffs():
    place = [(33550, "d", 3, (30, 30, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
    place += [(34735, "H", 8, (1, 1, 0, 1, 1025, 0, 1, 2)), (50844, "d", 92, [1] * 92)]
    place += [(42112, "s", 0, '<GDALMetadata><Item name="a" sample="0">b</Item></GDALMetadata>')]
    for kind, channels in ("u1", 3), ("u2", 4), ("i2", 1), ("f4", 2), ("f8", 1):
        pages = make.noise(2, 5, 6, channels).astype(kind)
        yield tifffiles.tiff(pages, bigtiff=True, byteorder=">", planarconfig="separate")
        yield tifffiles.tiff(pages[0], tile=(16, 16), compression="zlib")
        yield tifffiles.tiff(pages[0], extratags=[*place, (42113, "s", 0, "9")])
    yield from (make.saved(make.noise(5, 6, 3), "TIFF", mode) for mode in ("YCbCr", "LAB"))
    yield tifffiles.tiff(
        make.noise(5, 6, 1), photometric="palette", colormap=np.ones((3, 256), "u2")
    )
    for kind in {"imagej": True}, {"imagej": True, "truncate": True}, {"ome": True}:
        notes = {"axes": "ZCYX", "unit": "um", "spacing": 2, "PhysicalSizeX": 3}
        tifffile.imwrite(file := io.BytesIO(), make.noise(3, 2, 5, 6), metadata=notes, **kind)
        yield file.getvalue()


def exrs():
    kinds = {"a.R": "f2", "a.G": "f2", "a.B": "f2", "a.A": "f4", "id": "u4"}
    primaries = exrfiles.attribute("chromaticities", "chromaticities", bytes([62]) * 32)
    for channels in kinds, {"Y": "f2"}, dict.fromkeys("RGB", "f4"):
        planes = {name: make.noise(9, 12, levels=3).astype(kind) for name, kind in channels.items()}
        yield (data := exrfiles.exr(planes, -2, 3, primaries))
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            made = [exrfiles.tiled(data, packing) for packing in ("rle", "zip", "piz", "dwaa")]
        yield from made


def metadata():
    yield make.camera_exif(6)
    yield b'<d xmlns:t="http://ns.adobe.com/tiff/1.0/" t:ImageWidth="9"><t:ImageLength/>&#10;</d>'
    yield b"\x1c\2\5\0\1a\x1c\2\x78\x80\1\1b"
    yield from tiffs()


def main():
    commands = (command.encode() for command in COMMANDS)
    targets = {"npy": arrays(), "flo": flows(), "chain": commands, "resize": images()}
    targets |= {"safetensors": tensors(), "frames": streams(), "heif": heifs()}
    targets |= {"pnm": pnms(), "pfm": pfms(), "bmp": bmps(), "png": pngs()}
    targets["quantiser"] = coded_pictures()
    for name, seeds in {"tiff": tiffs(), "exr": exrs(), "metadata": metadata()}.items():
        targets[name] = [seed + bytes(padding) for seed in seeds for padding in (0, 1, 4, 10)]
    for name, seeds in targets.items():
        folder = Path(sys.argv[1], name)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / f"seed-{number}").write_bytes(seed)


main()
