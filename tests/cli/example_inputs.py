"""Stocks a folder with the inputs that the examples name. Most pictures are 96x64."""

import struct
import subprocess
import sys
import tarfile
import zlib
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

folder = Path(sys.argv[1])
rng = np.random.default_rng(0)
HEIGHT, WIDTH = 64, 96
SHIFT = np.array([4, 2])  # x and y, from before.png to after.png


def place(name):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def picture(mode):
    return Image.frombytes(mode, (WIDTH, HEIGHT), rng.bytes(WIDTH * HEIGHT * len(mode)))


for name in ["photo.jpg", "cat.jpg", "photos/a.jpg", "photos/b.jpg", "photos/trip/c.jpg"]:
    picture("RGB").save(place(name))
picture("L").save(place("photos/trip/gray.jpg"))
for name in ["tests/photos/a.jpg", "tests/photos/b.png"]:
    picture("RGB").save(place(name))
for name in ["scan.png", "frame.png", "images/a.png", "images/b.png"]:
    picture("RGB").save(place(name))
before = picture("RGB")
before.save(place("before.png"))
Image.fromarray(np.roll(before, SHIFT, axis=(1, 0))).save(place("after.png"))
for name in ["mask.png", "masks/a.png", "masks/b.png"]:
    picture("L").quantize(5).save(place(name))

place("model/preprocessor_config.json").write_text('{"image_processor_type": "CLIPImageProcessor"}')

# KITTI's files, with holes: a depth of 10 m, and a flow of SHIFT. Pillow writes no 16-bit RGB.
known = rng.random((HEIGHT, WIDTH)) < 0.3
Image.fromarray((known * 2560).astype("u2")).save(place("depth.png"))
rows = (known[..., None] * [*(SHIFT * 64 + 2**15), 1]).astype(">u2")
chunks = [
    b"IHDR" + struct.pack(">IIBBBBB", WIDTH, HEIGHT, 16, 2, 0, 0, 0),
    b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)),
    b"IEND",
]
framed = [struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks]
place("flow.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))

place("camera.mjpeg").write_bytes(place("photo.jpg").read_bytes() + place("cat.jpg").read_bytes())
for shard in "000", "001":
    with tarfile.open(place(f"shards/{shard}.tar"), "w") as archive:
        for sample in "photo", "cat":
            archive.add(place(f"{sample}.jpg"), f"{shard}{sample}.jpg")
            archive.addfile(tarfile.TarInfo(f"{shard}{sample}.txt"))

# A phone's folder.
for name, orientation in [("IMG_1.JPG", 1), ("100APPLE/IMG_2.JPG", 6), ("-Zoë's (2).jpeg", 8)]:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    picture("RGB").resize((1920, 1280)).save(place(f"DCIM/{name}"), exif=exif)
picture("RGBA").save(place("DCIM/Screenshot at 10.00.PNG"))
encode = ["heif-enc", place("scan.png"), "-o", place("DCIM/IMG_3.HEIC")]
subprocess.run(encode, check=True, capture_output=True)
place("DCIM/IMG_3.MOV").write_bytes(b"\0\0\0\x14ftypqt  \0\0\0\0qt  ")

picture("RGBA").save(place("scraped/a.webp"))
place("scraped/a.txt").write_text("a caption")
picture("L").save(place("scraped/b.jpg"), "GIF")
picture("RGB").resize((16, 16)).save(place("scraped/icon.png"))

# A plateau with a hole. The tags are a pixel's size, the corner's place and the nodata value.
heights = np.full((HEIGHT, WIDTH), 500, "f4")
heights[5, 7] = -9999
tags = {33550: (2.0, 2.0, 0.0), 33922: (0.0, 0.0, 0.0, 1000.0, 5000.0, 0.0), 42113: "-9999"}
Image.fromarray(heights).save(place("terrain.tif"), tiffinfo=tags)

for name, kind in ("stack.tif", "u2"), ("cells.tif", "i4"):
    first, *rest = map(Image.fromarray, rng.integers(0, 2**16, (4, 8, 8), kind))
    first.save(place(name), save_all=True, append_images=rest)

y, x = np.mgrid[:HEIGHT, :WIDTH]
pixels = np.dstack([x, y])
arrays = {
    "features.npy": rng.normal(size=(2, 8, 16, 16)),
    "hwc.npy": rng.random((HEIGHT, WIDTH, 3)),
    "lens.npy": 0.9 * (pixels / [WIDTH / 2, HEIGHT / 2] - 1),
    "scores.npy": rng.random((12, 1, 32, 32)),  # for tiles of a picture that overlap by 8
    "coarse.npy": np.tile(SHIFT[:, None, None] / 8, (HEIGHT // 8, WIDTH // 8)),
}
for name, array in arrays.items():
    np.save(place(name), array.astype("f4"))
np.save(place("input.npy"), np.array(Image.open(place("photo.jpg")).resize((32, 32))))
np.save(place("half.npy"), arrays["features.npy"].astype("f2"))
flow = np.tile(SHIFT, (HEIGHT, WIDTH, 1)).astype("<f4")
place("motion.flo").write_bytes(
    b"PIEH" + np.array([WIDTH, HEIGHT], "<i4").tobytes() + flow.tobytes()
)
