"""The preprocessing that halfpix and its peers do in the cases that make tensors."""

import numpy as np

from .arrays import Array
from .errors import BenchError

SHORT, CROP = 256, 224
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
CHAIN = ("preset", "imagenet", "then", "convert-fp16")

# The preset has Pillow's weights. Other weights can move a sample by a level in each of the two
# passes, and rounding to fp16 by a fraction of one.
OTHER_WEIGHTS = 2.2


def check(peer: str, ours: Array, theirs: Array, levels: float = 0) -> None:
    """Requires two normalized tensors to agree within so many 8-bit levels."""
    alike = ours.dtype == theirs.dtype and ours.shape == theirs.shape
    most = levels / 255 / min(STD)
    if not (alike and np.abs(np.subtract(ours, theirs, dtype=np.float32)).max() <= most):
        raise BenchError(f"{peer} and halfpix make different tensors")
