"""What a kernel case computes, in terms that halfpix and each peer translate for themselves.

Sizes are in tensor order: (H, W) or (D, H, W).
"""

from dataclasses import dataclass

from .arrays import Shape


@dataclass(frozen=True)
class Resize:
    size: Shape
    mode: str
    antialias: bool = True

    def grows(self, source: Shape) -> bool:
        return all(new >= old for new, old in zip(self.size, source, strict=True))

    def ignores_antialias(self, source: Shape) -> bool:
        """Whether the picture is the same with and without. A cubic's never is: `a` changes."""
        return self.mode == "bilinear" and self.grows(source)


@dataclass(frozen=True)
class ByteResize:
    """An antialiased resize from bytes to bytes, in whatever arithmetic a library prefers."""

    size: Shape
    mode: str


@dataclass(frozen=True)
class ExactResize:
    """An antialiased resize in the 8-bit arithmetic of Pillow or of torchvision."""

    size: Shape
    mode: str
    library: str


@dataclass(frozen=True)
class OpenCVResize:
    """A bilinear resize in OpenCV's 8-bit arithmetic, which does not antialias."""

    size: Shape


@dataclass(frozen=True)
class Warp:
    """Sampling through a stored grid: a turn, with each position off by up to `jitter` pixels."""

    mode: str
    degrees: int = 10
    jitter: int = 0


@dataclass(frozen=True)
class Rotate:
    degrees: int


@dataclass(frozen=True)
class Homography:
    """`matrix` has the rows that take the input's pixels to the output's."""

    matrix: tuple[float, ...]


@dataclass(frozen=True)
class Pad:
    amount: int
    mode: str


@dataclass(frozen=True)
class Convert:
    """From either float type to the other."""


Work = Resize | ByteResize | ExactResize | OpenCVResize | Warp | Rotate | Homography | Pad | Convert


def sides(size: Shape) -> str:
    """As the command line has them: WxH or WxHxD."""
    return "x".join(map(str, reversed(size)))


def describe(work: Work) -> str:
    """Words that follow the input's size."""
    match work:
        case Resize() if not work.antialias:
            return f"to {sides(work.size)}, {work.mode}, not antialiased"
        case Resize() | ByteResize():
            return f"to {sides(work.size)}, {work.mode}"
        case ExactResize():
            return f"to {sides(work.size)}, {work.mode}, `--exact {work.library}`"
        case OpenCVResize():
            return f"to {sides(work.size)}, `--exact opencv`"
        case Warp():
            return f"through a {'noisy' if work.jitter else 'smooth'} grid, {work.mode}"
        case Rotate():
            return f"turned by {work.degrees} degrees, bilinear"
        case Homography():
            return "through a homography, bilinear"
        case Pad():
            return f"padded by {work.amount}, {work.mode}"
        case Convert():
            return "to the other type"
