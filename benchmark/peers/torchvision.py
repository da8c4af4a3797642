"""torchvision's two ways from a JPEG's bytes to an ImageNet tensor of fp32."""

import io

import torch
from PIL import Image
from torchvision import transforms
from torchvision.io import ImageReadMode, decode_jpeg
from torchvision.transforms import v2

from ..imagenet import CROP, MEAN, SHORT, STD

_ON_IMAGES = transforms.Compose(
    [
        transforms.Resize(SHORT),
        transforms.CenterCrop(CROP),
        transforms.ToTensor(),
        transforms.Normalize(MEAN, STD, inplace=True),
    ]
)
_ON_TENSORS = v2.Compose(
    [
        v2.Resize(SHORT),
        v2.CenterCrop(CROP),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize(MEAN, STD, inplace=True),
    ]
)


def with_pillow(file: bytearray) -> torch.Tensor:
    with Image.open(io.BytesIO(file)) as image:
        return _ON_IMAGES(image)


def on_tensors(file: bytearray) -> torch.Tensor:
    return _ON_TENSORS(decode_jpeg(torch.frombuffer(file, dtype=torch.uint8), ImageReadMode.RGB))
