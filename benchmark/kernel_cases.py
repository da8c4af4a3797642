"""The kernel workloads and their targets."""

from dataclasses import dataclass

from .arrays import Shape
from .results import COPY, FAST_IMAGE_RESIZE, OPENCV, PYTORCH, ZIMG
from .work import (
    ByteResize,
    Convert,
    ExactResize,
    Homography,
    OpenCVResize,
    Pad,
    Resize,
    Rotate,
    Warp,
    Work,
    describe,
    sides,
)


@dataclass(frozen=True)
class Target:
    """At least `speedup` times the fastest of `peers`, on `dtype` or else on halfpix's type."""

    speedup: float
    peers: tuple[str, ...]
    dtype: str | None = None


@dataclass(frozen=True)
class KernelCase:
    name: str
    shape: Shape
    work: Work
    targets: tuple[Target, ...]
    dtypes: tuple[str, ...] = ("fp32", "fp16")
    # The types in which arithmetic, not memory, is the limit, so that a second thread must pay.
    threaded: tuple[str, ...] = ()
    interleaved: bool = False

    def describe(self) -> str:
        channels = {1: " of 1 channel", 3: ""}.get(self.shape[0], f" of {self.shape[0]} channels")
        return f"{sides(self.shape[1:])}{channels} {describe(self.work)}"


# The least geometric mean of the speed-ups over a peer, in all the cases that it can do.
MEAN_TARGETS = {ZIMG: 1.3, FAST_IMAGE_RESIZE: 1.4}
TWO_THREAD_SPEEDUP = 1.7

RESIZE = (Target(2, (PYTORCH,), "fp32"), Target(1, (PYTORCH, OPENCV, ZIMG)))
WARP = (Target(3, (PYTORCH,)),)
NOISY_WARP = (Target(1.5, (PYTORCH, OPENCV)),)
ROTATE = (Target(1, (OPENCV,)),)
VOLUME = (Target(2, (PYTORCH,)),)
EXACT = (Target(1.8, (PYTORCH,)),)
BYTE_RESIZE = (Target(1, (FAST_IMAGE_RESIZE,)),)
EXACT_OPENCV = (Target(1, (OPENCV,)),)
BYTE_WARP = (Target(1.3, (OPENCV,)),)
PAD = (Target(0.85, (COPY,)),)
CONVERT = (Target(1, (PYTORCH,)),)

HALF = ("fp16",)
UHD = (3, 2160, 3840)
FHD = (3, 1080, 1920)
ODD = (3, 1013, 1777)
CUBE = (1, 128, 128, 128)
BYTE_SIZES = {
    "12mp": ((3, 3000, 4000), (640, 853)),
    "1080p": (FHD, (256, 455)),
    "mild": (FHD, (720, 1280)),
    "grow": ((3, 540, 960), FHD[1:]),
}
EXACT_SIZES = {
    "1080p-bilinear": (FHD, (256, 455), "bilinear"),
    "mild-bicubic": (FHD, (720, 1280), "bicubic"),
    "12mp-bilinear": ((3, 3024, 4032), (750, 1000), "bilinear"),
}
BYTE_WARPS: dict[str, Work] = {
    "rotate": Rotate(10),
    "homography": Homography((1.02, 0.06, -30, -0.03, 1.05, 10, 2e-5, 4e-5, 1)),
}


def _on_bytes(name: str, shape: Shape, work: Work, targets: tuple[Target, ...]) -> KernelCase:
    return KernelCase(name, shape, work, targets, ("uint8",), interleaved=True)


KERNEL_CASES = (
    KernelCase("shrink-bilinear", UHD, Resize((224, 398), "bilinear"), RESIZE),
    KernelCase("shrink-bicubic", UHD, Resize((720, 1280), "bicubic"), RESIZE, threaded=HALF),
    KernelCase("sample-bilinear", FHD, Resize((360, 640), "bilinear", antialias=False), RESIZE),
    KernelCase("grow-bilinear", (3, 720, 1280), Resize((2160, 3840), "bilinear"), RESIZE),
    KernelCase(
        "grow-bicubic", (3, 540, 960), Resize((1080, 1920), "bicubic"), RESIZE, threaded=HALF
    ),
    # Awkward sizes and channel counts catch a kernel that is tuned to the round ones.
    KernelCase("shrink-odd", ODD, Resize((431, 751), "bicubic"), RESIZE),
    KernelCase("grow-odd", (3, 431, 751), Resize(ODD[1:], "bicubic", antialias=False), RESIZE),
    KernelCase("shrink-1ch", (1, 1080, 1920), Resize((480, 854), "bicubic"), RESIZE),
    KernelCase("shrink-4ch", (4, 1080, 1920), Resize((480, 854), "bicubic"), RESIZE),
    KernelCase("grow-64ch", (64, 128, 128), Resize((256, 256), "bilinear"), RESIZE),
    KernelCase("warp-bilinear", FHD, Warp("bilinear"), WARP),
    KernelCase("warp-bicubic", FHD, Warp("bicubic"), WARP, threaded=("fp32", *HALF)),
    KernelCase("warp-noisy", FHD, Warp("bilinear", jitter=16), NOISY_WARP),
    KernelCase("warp-odd", ODD, Warp("bilinear"), WARP),
    KernelCase("warp-1ch", (1, 1080, 1920), Warp("bilinear"), WARP),
    KernelCase("warp-4ch", (4, 1080, 1920), Warp("bilinear"), WARP),
    KernelCase("warp-64ch", (64, 256, 256), Warp("bilinear"), WARP),
    KernelCase("rotate", FHD, Rotate(10), ROTATE),
    KernelCase("volume-resize", CUBE, Resize((192,) * 3, "trilinear", antialias=False), VOLUME),
    KernelCase("volume-warp", CUBE, Warp("bilinear"), VOLUME),
    KernelCase("pad-constant", FHD, Pad(64, "constant"), PAD),
    KernelCase("pad-replicate", FHD, Pad(64, "replicate"), PAD),
    KernelCase("pad-reflect", FHD, Pad(64, "reflect"), PAD),
    KernelCase("convert", FHD, Convert(), CONVERT),
    *(
        _on_bytes(f"bytes-{name}-{mode}", shape, ByteResize(size, mode), BYTE_RESIZE)
        for name, (shape, size) in BYTE_SIZES.items()
        for mode in ("bilinear", "bicubic", "lanczos")
    ),
    *(
        _on_bytes(f"bytes-{name}-{channels}ch", (channels, *FHD[1:]), work, BYTE_WARP)
        for name, work in BYTE_WARPS.items()
        for channels in (1, 3)
    ),
    *(
        _on_bytes(f"opencv-{name}", shape, OpenCVResize(size), EXACT_OPENCV)
        for name, (shape, size) in BYTE_SIZES.items()
    ),
    *(
        _on_bytes(f"{library}-{name}", shape, ExactResize(size, mode, library), EXACT)
        for library in ("torchvision", "pillow")
        for name, (shape, size, mode) in EXACT_SIZES.items()
    ),
)
