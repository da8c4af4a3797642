"""What a case hands to the report."""

from dataclasses import dataclass, field

HALFPIX = "halfpix"
PYTORCH = "PyTorch"
OPENCV = "OpenCV"
ZIMG = "zimg"
PILLOW = "Pillow"
FAST_IMAGE_RESIZE = "fast_image_resize"
KERNEL_PEERS = (PYTORCH, OPENCV, ZIMG, PILLOW, FAST_IMAGE_RESIZE)
TORCHVISION_PILLOW = "torchvision with Pillow"
TORCHVISION_TENSORS = "torchvision on tensors"
DALI = "DALI"
DJPEG = "djpeg (decoding only)"
SIMPLEJPEG = "simplejpeg (decoding only)"
OPENCV_DECODER = "OpenCV (decoding only)"
COPY = "copy"
MEMORY = "memory"
TWO_THREADS = "2 threads"


@dataclass(frozen=True)
class Ratio:
    """A measured ratio and its target: a least speed-up, or with `ceiling` a greatest cost."""

    case: str
    what: str
    value: float
    target: float
    ceiling: bool = False
    unit: str = "x"

    @property
    def met(self) -> bool:
        return self.value <= self.target if self.ceiling else self.value >= self.target


@dataclass(frozen=True)
class KernelRow:
    case: str
    dtype: str
    ms: dict[str, float]


@dataclass(frozen=True)
class CommandRow:
    case: str
    program: str
    ms: float
    peak_bytes: int | None = None
    output_bytes: int | None = None


@dataclass
class Results:
    # What the figures depend on, by name.
    facts: dict[str, str]
    measured: list[str] = field(default_factory=list)
    kernels: list[KernelRow] = field(default_factory=list)
    commands: list[CommandRow] = field(default_factory=list)
    ratios: list[Ratio] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
