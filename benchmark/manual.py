"""Writes a run's ratios into docs/performance.md, its chart, and the README."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from . import chart, kernels, report
from .errors import BenchError
from .paths import ROOT
from .results import (
    DALI,
    FAST_IMAGE_RESIZE,
    OPENCV,
    PYTORCH,
    TORCHVISION_PILLOW,
    TORCHVISION_TENSORS,
    ZIMG,
    Results,
)
from .speeds import Speeds, groups, times

START, END = "<!-- scripts/bench --record writes from here -->", "<!-- to here -->"

# The README's rows: the words, and then the case, the type and the peers.
HEADLINES = {
    "4K to 720p, bicubic, fp32, one thread": ("shrink-bicubic", "fp32", (PYTORCH, ZIMG)),
    "a bilinear warp of 1080p, fp32, one thread": ("warp-bilinear", "fp32", (PYTORCH, OPENCV)),
    "torchvision's 8-bit resize, one thread": ("torchvision-mild-bicubic", "uint8", (PYTORCH,)),
    "a rotation of 8-bit 1080p, one thread": ("bytes-rotate-3ch", "uint8", (OPENCV,)),
    "a large JPEG to 1024 wide": ("photo", "", ("vips resize",)),
    "a 1080p PNG to twice its size": ("png-grow", "", ("vips resize",)),
    "JPEGs to ImageNet tensors": ("dataset", "", (TORCHVISION_PILLOW, TORCHVISION_TENSORS, DALI)),
    "JPEGs to SigLIP2's tensors": ("model-siglip2", "", ("transformers",)),
}
MEANS = {ZIMG: "in fp32 and fp16", FAST_IMAGE_RESIZE: "of 8-bit RGB"}


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])


def _means(results: Results) -> Iterator[tuple[str, str]]:
    for peer, mean in kernels.means(results):
        work = f"{mean.case} {MEANS[peer]}, one thread"
        yield work, f"{times(mean.value)} {peer}, as a geometric mean"


def _rows(results: Results) -> Iterator[Sequence[str]]:
    for title, cases in groups(results).items():
        yield "", f"**{title}**", "", ""
        for each in cases:
            fastest, *others = (
                f"{' / '.join(times(ratios[peer]) for ratios in each.ratios.values())} {peer}"
                for peer in each.peers()
            )
            yield each.case, each.work, fastest, "; ".join(others)
    yield "", "**Many cases together**", "", ""
    for work, speed in _means(results):
        yield "", work, speed, ""


def _cases(results: Results) -> dict[str, Speeds]:
    return {each.case: each for cases in groups(results).values() for each in cases}


def _losses(results: Results) -> Iterator[str]:
    for case, each in _cases(results).items():
        lost = [
            f"{times(ratio)} {peer}{f' in {dtype}' if len(each.ratios) > 1 else ''}"
            for dtype, ratios in each.ratios.items()
            for peer, ratio in ratios.items()
            if round(ratio, 2) < 1
        ]
        if lost:
            yield f"{case}: {'; '.join(lost)}"


def _page(results: Results) -> list[str]:
    heads = ("Case", "Work", "Against the fastest peer", "Against the others")
    blocks = ["## Results", _table(heads, _rows(results))]
    if results.failures:
        blocks.append(f"These cases could not be measured: {', '.join(results.failures)}.")
    losses = report.bullets(list(_losses(results))) or "In no case of this run."
    return [*blocks, "## Where a peer wins", losses, "## The run", report.facts(results)]


def _readme(results: Results) -> list[str]:
    cases, rows = _cases(results), list(_means(results))
    for work, (case, dtype, peers) in HEADLINES.items():
        if case in cases:
            ratios = cases[case].ratios[dtype]
            rows.append((work, "; ".join(f"{times(ratios[peer])} {peer}" for peer in peers)))
    return [f"Measured on this processor: {results.facts['CPU']}.", _table(("Work", "Speed"), rows)]


def _write_between_marks(path: Path, blocks: list[str]) -> None:
    text = "\n\n".join([START, *blocks, END])
    page, count = re.subn(f"{START}.*{END}", lambda _: text, path.read_text(), flags=re.DOTALL)
    if not count:
        raise BenchError(f"{path} lacks the lines {START} and {END}")
    path.write_text(page)


def record(results: Results) -> None:
    page = ROOT / "docs" / "performance.md"
    _write_between_marks(page, _page(results))
    page.with_suffix(".svg").write_text(chart.svg(groups(results)))
    _write_between_marks(ROOT / "README.md", _readme(results))
