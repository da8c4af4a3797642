"""halfpix's speed against each peer, grouped as the manual's table and chart show it."""

from dataclasses import dataclass

from .kernel_cases import KERNEL_CASES, KernelCase
from .results import HALFPIX, KERNEL_PEERS, Results

FLOATS = "Floats in memory, one thread: fp32 / fp16"
BYTES = "8-bit samples in memory, one thread"
JOBS = "Whole jobs, on all cores unless it says otherwise"

# The other jobs have no peer.
JOB_WORK = {
    "photo": "the photo to a JPEG 1024 wide",
    "photo-fast": "the same with `--fast-decode`",
    "photo-restarts": "a 20-megapixel JPEG with restart markers to 256 wide, two threads",
    "small": "a 500x375 JPEG to half its size",
    "png-pad": "a 1080p PNG padded by 64",
    "png-small": "a 1080p PNG saved again with `--compression small`",
    "png-grow": "a 1080p PNG to twice its size",
    "tiff": "a 12-megapixel TIFF to a quarter of its size",
    "webp": "the same from a WebP, to a PNG",
    "exr": "the same from an EXR, to a TIFF",
    "jpeg-tensors": "500x375 JPEGs to ImageNet fp16 in a pipe, one thread",
    "png-tensors": "the same from 1080p PNGs",
    "dataset": "JPEGs of about 500x375 to a file of ImageNet fp16 each, two threads",
    "shard": "a tar shard of such JPEGs to one of smaller JPEGs",
    "headers": "the sizes of 10,000 JPEGs, by `info --header`, one thread",
    "frames": "1080p frames to 720p in a pipe",
    "python-loader": "JPEG bytes to ImageNet tensors in a `DataLoader`'s workers",
    "python-collate": "the same, with `chain.batch` as `collate_fn` in place of halfpix's workers",
    "python-processor": "JPEG bytes to CLIP's tensors in Python, by `preset --from`",
    "python-random-crop": "JPEG bytes to ImageNet's random resized crop and flip, in batches",
    "model-qwen2-vl": "JPEG bytes to all of Qwen2-VL's tensors, by `halfpix.Processor`",
    "model-smolvlm": "the same for SmolVLM, with bicubic resizes",
    "model-siglip2": "the same for SigLIP2",
}


@dataclass(frozen=True)
class Speeds:
    """One case's results."""

    case: str
    work: str
    # By sample type, which is "" for a whole job, and then by peer: its time over halfpix's.
    ratios: dict[str, dict[str, float]]

    def peers(self) -> list[str]:
        """The fastest first."""
        first = next(iter(self.ratios.values()))
        return sorted(first, key=first.__getitem__)


def _of_kernel(case: KernelCase, results: Results) -> Speeds:
    ratios = {
        row.dtype: {peer: row.ms[peer] / row.ms[HALFPIX] for peer in KERNEL_PEERS if peer in row.ms}
        for row in results.kernels
        if row.case == case.name
    }
    return Speeds(case.name, case.describe(), ratios)


def _of_job(case: str, results: Results) -> Speeds:
    ms = {row.program: row.ms for row in results.commands if row.case == case}
    ratios = {peer: ms[peer] / ms[HALFPIX] for peer in ms if not peer.startswith(HALFPIX)}
    return Speeds(case, JOB_WORK[case], {"": ratios} if ratios else {})


def groups(results: Results) -> dict[str, list[Speeds]]:
    """The measured cases, by their group's title."""
    every = {JOBS: [_of_job(case, results) for case in JOB_WORK], BYTES: [], FLOATS: []}
    for case in KERNEL_CASES:
        every[BYTES if "uint8" in case.dtypes else FLOATS].append(_of_kernel(case, results))
    return {title: [each for each in cases if each.ratios] for title, cases in every.items()}


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 2 else 1}f}x"
