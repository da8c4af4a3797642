"""The whole commands' input files, all made from one large photograph."""

import hashlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from . import exr, process
from .arrays import Array
from .errors import BenchError
from .paths import VIPS, cached

WIDTH, HEIGHT = 4416, 2944
ORIENTATION_TAG = 0x0112


def _clouds(rng: np.random.Generator, finest: int) -> Array:
    """Noise at every scale down to `finest` pixels, stronger at the coarse ones, as in nature."""
    field = np.zeros((1, 1), np.float32)
    cell = 512
    while cell >= finest:
        size = (WIDTH // cell, HEIGHT // cell)
        field = np.asarray(Image.fromarray(field).resize(size, Image.Resampling.BICUBIC))
        field = field + rng.standard_normal(field.shape, np.float32) * (cell / 512) ** 0.6
        cell //= 2
    return np.asarray(Image.fromarray(field).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))


def _objects(rng: np.random.Generator) -> Array:
    """Overlapping discs of many sizes, for edges."""
    image = Image.new("RGB", (WIDTH, HEIGHT), "gray")
    draw = ImageDraw.Draw(image)
    for radius in np.geomspace(900, 8, 400):
        x, y = rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT)
        colour = rng.integers(60, 196) + rng.integers(-25, 26, 3)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), tuple(map(int, colour)))
    return np.asarray(image.filter(ImageFilter.BoxBlur(1)), np.float32)


def _write_synthetic(path: Path) -> None:
    # Codecs' speeds depend on content. So there are smooth and textured regions, and a sensor's
    # grain that brings the JPEG to a camera's 2 bits per pixel.
    rng = np.random.default_rng(0)
    texture = 30 * _clouds(rng, 2) * _clouds(rng, 256).clip(0, 1)
    grain = 2.3 * rng.standard_normal((HEIGHT, WIDTH), np.float32)
    pixels = _objects(rng) + (texture + grain)[..., np.newaxis]
    for channel in range(3):
        pixels[..., channel] += 2 * _clouds(rng, 256)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=95)


def synthetic() -> Path:
    """A 13-megapixel JPEG that compresses like a photograph."""
    return cached("synthetic-13mp.jpg", _write_synthetic)


def _baseline_pixels(path: Path) -> int:
    """The area of a baseline colour JPEG, or 0 for any other file."""
    try:
        with Image.open(path, formats=["JPEG"]) as image:
            baseline = image.mode == "RGB" and not image.info.get("progressive")
            return int(image.width * image.height) if baseline else 0
    except (OSError, Image.DecompressionBombError):
        return 0


def choose(folder: Path) -> Path:
    """The folder's baseline JPEG that is nearest 13 megapixels."""
    areas = {path: area for path in sorted(folder.glob("*")) if (area := _baseline_pixels(path))}
    if not areas:
        raise BenchError(f"{folder}: no baseline colour JPEG there")
    return min(areas, key=lambda path: abs(areas[path] - WIDTH * HEIGHT)).resolve()


def size_of(photo: Path) -> tuple[int, int]:
    with Image.open(photo) as image:
        return image.width, image.height


def is_turned(photo: Path) -> bool:
    with Image.open(photo) as image:
        return bool(image.getexif().get(ORIENTATION_TAG, 1) != 1)


def on_its_side(photo: Path) -> Path:
    """The same compressed pixels, after an EXIF block that asks for a quarter turn."""
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = 6
    block, data = exif.tobytes(), photo.read_bytes()
    marker = b"\xff\xe1" + (len(block) + 2).to_bytes(2, "big") + block

    def write(path: Path) -> None:
        path.write_bytes(data[:2] + marker + data[2:])

    return cached(f"photo-{hashlib.sha256(data).hexdigest()[:12]}-sideways.jpg", write)


def reduced(photo: Path, size: tuple[int, int], extension: str) -> Path:
    """The middle of the photograph at another size, without its metadata."""

    def write(path: Path) -> None:
        with Image.open(photo) as image:
            result = ImageOps.fit(image, size, Image.Resampling.LANCZOS)
        result.info.clear()
        result.save(path, quality=90)

    digest = hashlib.sha256(photo.read_bytes()).hexdigest()[:12]
    return cached(f"photo-{digest}-{size[0]}x{size[1]}.{extension}", write)


def saved_by_vips(photo: Path, name: str) -> Path:
    """12 megapixels of the photograph. `name` is an extension and libvips's options in brackets."""
    source, extension = reduced(photo, (4000, 3000), "jpg"), name.partition("[")[0]

    def write(path: Path) -> None:
        process.run([VIPS, "copy", source, f"{path}{name.removeprefix(extension)}"])

    return cached(f"{source.stem}.{extension}", write)


def as_exr(photo: Path) -> Path:
    """The same in half precision, with ZIP compression."""
    source = reduced(photo, (4000, 3000), "jpg")

    def write(path: Path) -> None:
        with Image.open(source) as image:
            path.write_bytes(exr.encode(np.asarray(image) / np.float32(255)))

    return cached(f"{source.stem}.exr", write)
