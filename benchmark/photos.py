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
SNAPSHOTS = 500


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


def _name(photo: Path) -> str:
    """The start of the name of all that is made from it."""
    return f"photo-{hashlib.sha256(photo.read_bytes()).hexdigest()[:12]}"


def on_its_side(photo: Path) -> Path:
    """The same compressed pixels, after an EXIF block that asks for a quarter turn."""
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = 6
    block, data = exif.tobytes(), photo.read_bytes()
    marker = b"\xff\xe1" + (len(block) + 2).to_bytes(2, "big") + block

    def write(path: Path) -> None:
        path.write_bytes(data[:2] + marker + data[2:])

    return cached(f"{_name(photo)}-sideways.jpg", write)


def _fitted(photo: Path, size: tuple[int, int]) -> Image.Image:
    with Image.open(photo) as image:
        result = ImageOps.fit(image, size, Image.Resampling.LANCZOS)
    result.info.clear()
    return result


def reduced(photo: Path, size: tuple[int, int], extension: str) -> Path:
    """The middle of the photograph at another size, without its metadata."""
    name = f"{_name(photo)}-{size[0]}x{size[1]}.{extension}"
    return cached(name, lambda path: _fitted(photo, size).save(path, quality=90))


def with_restart_markers(photo: Path) -> Path:
    """A 20-megapixel JPEG with a marker after every row of blocks, as phones write them."""

    def write(path: Path) -> None:
        _fitted(photo, (5472, 3648)).save(path, quality=90, restart_marker_rows=1)

    return cached(f"{_name(photo)}-restarts.jpg", write)


def snapshots(photo: Path, size: tuple[int, int], jitter: int) -> Path:
    """A folder of JPEGs of different parts of the photograph. Every fourth is upright.

    Their sides are those of `size`, give or take `jitter`.
    """

    def write(folder: Path) -> None:
        folder.mkdir()
        rng = np.random.default_rng(0)
        with Image.open(photo) as image:
            whole = image.resize((3 * size[0], 3 * size[0]))
        whole.info.clear()
        for number in range(SNAPSHOTS):
            sides = np.array(size) + rng.integers(-jitter, jitter + 1, 2)
            sides = sides if number % 4 else sides[::-1]
            corner = rng.integers(0, whole.width - sides)
            whole.crop((*corner, *(corner + sides))).save(folder / f"{number:03}.jpg", quality=90)

    return cached(f"{_name(photo)}-snapshots-{size[0]}x{size[1]}-jitter{jitter}", write)


def small_files(photo: Path, count: int) -> Path:
    """A folder of so many JPEGs of 128x96, each a file of its own on disk."""

    def write(folder: Path) -> None:
        folder.mkdir()
        contents = [path.read_bytes() for path in sorted(snapshots(photo, (128, 96), 0).iterdir())]
        for number in range(count):
            (folder / f"{number:06}.jpg").write_bytes(contents[number % SNAPSHOTS])

    return cached(f"{_name(photo)}-small-{count}", write)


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
