"""Compares the presets with the preprocessing that they stand for, byte by byte."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageFile
from torchvision import transforms
from torchvision.models import ResNet50_Weights

from benchmark.arrays import Array

from .pictures import picture
from .program import halfpix

# Pillow encodes a progressive JPEG into one buffer, and guesses too small a size for grainy ones.
ImageFile.MAXBLOCK = 1 << 24

CLIP = transforms.Compose(
    [
        transforms.Resize(224, transforms.InterpolationMode.BICUBIC),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize(
            (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
        ),
    ]
)


def through_pillow(transform: Callable[[Image.Image], object]) -> Callable[[Path], Array]:
    return lambda path: np.asarray(transform(Image.open(path).convert("RGB")))


def letterbox(path: Path) -> Array:
    image = cv2.imread(str(path))
    ratio = 640 / max(image.shape[:2])
    height, width = (max(round(side * ratio), 1) for side in image.shape[:2])
    top, left = (640 - height) // 2, (640 - width) // 2
    canvas = np.full((640, 640, 3), 114, np.float32)
    canvas[top : top + height, left : left + width] = cv2.resize(image, (width, height))
    return canvas.transpose(2, 0, 1)[::-1] / np.float32(255)


REFERENCES = {
    "imagenet": through_pillow(ResNet50_Weights.IMAGENET1K_V1.transforms()),
    "imagenet-v2": through_pillow(ResNet50_Weights.IMAGENET1K_V2.transforms()),
    "clip": through_pillow(CLIP),
    "yolo": letterbox,
}


def write_jpeg(seed: int) -> Path:
    """Sides of 24 to 2000; one in five is gray, and the rest have every chroma sampling."""
    rng = np.random.default_rng(seed)
    width, height = (int(side) for side in 24 * (2000 / 24) ** rng.random(2) ** 0.5)
    exif = Image.Exif()
    exif[0x0112] = int(rng.integers(2, 9)) if seed % 7 == 0 else 1
    path = Path(f"{seed}.jpg")
    picture(rng, width, height).convert("RGB" if seed % 5 else "L").save(
        path,
        quality=int(rng.integers(30, 96)),
        subsampling=seed % 3,
        progressive=seed % 4 == 0,
        exif=exif,
    )
    return path


def check(count: int, photos: list[Path]) -> list[bool]:
    paths = [*map(write_jpeg, range(count)), *photos]
    verdicts = []
    for name, reference in REFERENCES.items():
        wrong = [p for p in paths if halfpix("preset", name, p).tobytes() != reference(p).tobytes()]
        verdict = f"{len(wrong)} of {len(paths)} JPEGs differ in some byte"
        print(f"{'FAILED' if wrong else 'ok':6} preset {name}: {verdict}", *wrong[:5])
        verdicts.append(not wrong)
    return verdicts
