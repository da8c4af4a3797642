"""Stocks the folder given with the inputs that the examples name. Every picture is 96x64."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

folder = Path(sys.argv[1])
rng = np.random.default_rng(0)
HEIGHT, WIDTH = 64, 96


def place(name):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def picture(mode):
    return Image.frombytes(mode, (WIDTH, HEIGHT), rng.bytes(WIDTH * HEIGHT * len(mode)))


for name in ["photo.jpg", "cat.jpg", "photos/a.jpg", "photos/b.jpg", "photos/trip/c.jpg"]:
    picture("RGB").save(place(name))
for name in ["scan.png", "frame.png", "before.png", "after.png", "images/a.png", "images/b.png"]:
    picture("RGB").save(place(name))
picture("RGBA").save(place("logo.png"))
for name in ["mask.png", "masks/a.png", "masks/b.png"]:
    picture("L").quantize(5).save(place(name))

y, x = np.mgrid[:HEIGHT, :WIDTH]
pixels = np.dstack([x, y])
arrays = {
    "features.npy": rng.normal(size=(2, 8, 16, 16)),
    "volume.npy": rng.random((1, 1, 8, 16, 16)),
    "hwc.npy": rng.random((HEIGHT, WIDTH, 3)),
    "lens.npy": 0.9 * (pixels / [WIDTH / 2, HEIGHT / 2] - 1),
    "undistort.npy": pixels + 0.25,
    "flow.npy": rng.normal(size=(2, HEIGHT, WIDTH)),
}
for name, array in arrays.items():
    np.save(place(name), array.astype("f4"))
np.save(place("half.npy"), arrays["features.npy"].astype("f2"))
flow = rng.normal(size=pixels.shape).astype("<f4")
place("motion.flo").write_bytes(
    b"PIEH" + np.array([WIDTH, HEIGHT], "<i4").tobytes() + flow.tobytes()
)
