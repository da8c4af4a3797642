"""Random pictures."""

import numpy as np
from PIL import Image


def picture(rng: np.random.Generator, width: int, height: int) -> Image.Image:
    """Smooth colours under grain, reaching both black and white so that filters overshoot."""
    coarse = Image.fromarray(rng.integers(0, 256, (*rng.integers(2, 40, 2), 3), np.uint8))
    smooth = np.asarray(coarse.resize((width, height), Image.Resampling.BICUBIC))
    grainy = smooth + rng.integers(-40, 41, smooth.shape, np.int16)
    return Image.fromarray(grainy.clip(0, 255).astype(np.uint8))
