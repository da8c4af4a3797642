"""The whole commands and their targets."""

import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from . import photos
from .paths import SYSTEM_VIPS, VIPS
from .process import Argv
from .results import DJPEG

# The peers differ from halfpix in JPEG's losses, and in shrinking by whole factors first.
JPEG_PSNR = 32.0
# libvips rounds positions to a table of weights.
GROW_PSNR = 40.0
FAST_DECODE_PSNR = 45.0

# halfpix's defaults. Left alone, both peers stop subsampling chroma at this quality.
VIPS_JPEG = "[Q=90,subsample-mode=on]"
MAGICK_JPEG = ("-quality", "90", "-sampling-factor", "2x2")


@dataclass(frozen=True)
class Rival:
    name: str
    argv: Argv
    # None for a yardstick that makes no comparable picture.
    output: Path | None
    least_speedup: float | None = None
    most_time: float | None = None
    most_size: float | None = None


@dataclass(frozen=True)
class Contest:
    # halfpix's arguments, but for its output.
    arguments: Argv
    extension: str
    least_psnr: float
    rivals: tuple[Rival, ...]
    # Other arguments for halfpix, and the PSNR that the result must have against theirs.
    exact: tuple[Argv, float] | None = None
    # A yardstick that is halfpix itself: what to call it, its arguments, and the most time allowed.
    yardstick: tuple[str, Argv, float] | None = None


def _magick(source: Path, size: str, out: Path, least_speedup: float | None = None) -> Rival:
    output = out / "magick.jpg"
    resize = ("-filter", "Catrom", "-resize", f"{size}!")
    argv: Argv = ["convert", source, *resize, *MAGICK_JPEG, output]
    return Rival("ImageMagick", argv, output, least_speedup)


def _photo(photo: Path, out: Path) -> Contest:
    old_width, old_height = photos.size_of(photo)
    width, height = 1024, round(old_height * 1024 / old_width)
    resized, thumbnail = out / "resize.jpg", out / "thumbnail.jpg"
    scale = (str(width / old_width), f"--vscale={height / old_height}", "--kernel=cubic")
    fit = (str(width), f"--height={height}", "--size=force", "--no-rotate")
    resize_argv: Argv = [VIPS, "resize", photo, f"{resized}{VIPS_JPEG}", *scale]
    thumbnail_argv: Argv = [VIPS, "thumbnail", photo, f"{thumbnail}{VIPS_JPEG}", *fit]
    rivals = (
        Rival("vips resize", resize_argv, resized, least_speedup=1.8),
        Rival("vips thumbnail", thumbnail_argv, thumbnail),
        _magick(photo, f"{width}x{height}", out),
        Rival(DJPEG, ["djpeg", "-outfile", os.devnull, photo], None, most_time=1.15),
    )
    # `vips resize` ignores EXIF orientation.
    orient = ["--no-orient"] if photos.is_turned(photo) else []
    return Contest(["resize", "--size", f"{width}x", *orient, photo], "jpg", JPEG_PSNR, rivals)


def _photo_fast(photo: Path, out: Path) -> Contest:
    exact = _photo(photo, out)
    thumbnail = next(rival for rival in exact.rivals if rival.name == "vips thumbnail")
    return replace(
        exact,
        arguments=[*exact.arguments, "--fast-decode"],
        rivals=(replace(thumbnail, least_speedup=1.8),),
        exact=(exact.arguments, FAST_DECODE_PSNR),
    )


def _photo_sideways(photo: Path, _: Path) -> Contest:
    source = photos.on_its_side(photo)
    upright: Argv = ["resize", "--size", "1024x", "--no-orient", source]
    arguments: Argv = ["resize", "--size", "x1024", source]
    return Contest(arguments, "jpg", JPEG_PSNR, (), yardstick=("upright", upright, 1.3))


def _png_pad(photo: Path, out: Path) -> Contest:
    source, output = photos.reduced(photo, (1920, 1080), "png"), out / "embed.png"
    argv: Argv = [VIPS, "embed", source, output, "64", "64", "2048", "1208"]
    rival = Rival("vips embed", argv, output, least_speedup=6, most_size=1)
    return Contest(["pad", "--pad", "64", source], "png", math.inf, (rival,))


def _png_small(photo: Path, out: Path) -> Contest:
    source, output = photos.reduced(photo, (1920, 1080), "png"), out / "pillow.png"
    save = "import sys; from PIL import Image; Image.open(sys.argv[1]).save(sys.argv[2])"
    rival = Rival("Pillow", [sys.executable, "-c", save, source, output], output, most_size=1.05)
    return Contest(
        ["pad", "--pad", "0", "--compression", "small", source], "png", math.inf, (rival,)
    )


def _png_grow(photo: Path, out: Path) -> Contest:
    source, output = photos.reduced(photo, (1920, 1080), "png"), out / "resize.png"
    argv: Argv = [VIPS, "resize", source, output, "2", "--kernel=cubic"]
    rival = Rival("vips resize", argv, output, least_speedup=8, most_size=1)
    return Contest(["resize", "--scale", "2", source], "png", GROW_PSNR, (rival,))


def _shrink_format(name: str, extension: str, photo: Path, out: Path) -> Contest:
    """A photograph that libvips has saved as `name`, shrunk to a quarter."""
    source, output = photos.saved_by_vips(photo, name), out / f"resize.{extension}"
    argv: Argv = [VIPS, "resize", source, output, "0.25", "--kernel=cubic"]
    rival = Rival("vips resize", argv, output, least_speedup=1)
    return Contest(["resize", "--scale", "0.25", source], extension, JPEG_PSNR, (rival,))


def _exr(photo: Path, out: Path) -> Contest:
    # libvips writes no EXR, and its floats do not become levels as halfpix's do. So both write
    # floats to a TIFF, and the pictures are not compared.
    source = photos.as_exr(photo)
    argv: Argv = [SYSTEM_VIPS, "resize", source, out / "resize.tif", "0.25", "--kernel=cubic"]
    rival = Rival("vips resize (the system's)", argv, None, least_speedup=1)
    return Contest(["resize", "--scale", "0.25", source], "tif", math.inf, (rival,))


def _small(photo: Path, out: Path) -> Contest:
    source, size = photos.reduced(photo, (500, 375), "jpg"), "250x188"
    rival = _magick(source, size, out, least_speedup=4)
    return Contest(["resize", "--size", size, source], "jpg", JPEG_PSNR, (rival,))


# Each takes the large photograph and a folder for outputs.
COMMAND_CASES: dict[str, Callable[[Path, Path], Contest]] = {
    "photo": _photo,
    "photo-fast": _photo_fast,
    "photo-sideways": _photo_sideways,
    "png-pad": _png_pad,
    "png-small": _png_small,
    "png-grow": _png_grow,
    "small": _small,
    "tiff": partial(_shrink_format, "tif[tile,compression=deflate]", "tif"),
    "webp": partial(_shrink_format, "webp[Q=90]", "png"),
    "exr": _exr,
}
