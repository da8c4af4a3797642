"""Formats all of a run as Markdown: its times, and the targets met and missed."""

from collections.abc import Sequence

from .results import COPY, HALFPIX, KERNEL_PEERS, MEMORY, TWO_THREADS, Results

KERNEL_COLUMNS = (HALFPIX, TWO_THREADS, *KERNEL_PEERS, COPY, MEMORY)


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Two columns of labels and then figures, padded so that it reads in a terminal too."""
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i < 2 else ":") for i, width in enumerate(widths)]

    def line(row: Sequence[str]) -> str:
        cells = (c.ljust(widths[i]) if i < 2 else c.rjust(widths[i]) for i, c in enumerate(row))
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(line, [heads, rule, *rows]))


def _ms(ms: float | None) -> str:
    if ms is None:
        return ""
    return f"{ms:.{0 if ms >= 100 else 1 if ms >= 10 else 2}f}"


def _kernels(results: Results) -> list[str]:
    columns = [name for name in KERNEL_COLUMNS if any(name in row.ms for row in results.kernels)]
    rows = [
        [row.case, row.dtype, *(_ms(row.ms.get(name)) for name in columns)]
        for row in results.kernels
    ]
    return [
        "## Kernels",
        "Milliseconds on one thread. Memory is libc reading the input and writing the output once.",
        _table(["Case", "Type", *columns], rows),
    ]


def _commands(results: Results) -> list[str]:
    rows = [
        [
            row.case,
            row.program,
            _ms(row.ms),
            "" if row.peak_bytes is None else f"{row.peak_bytes / 1e6:.1f}",
            "" if row.output_bytes is None else f"{row.output_bytes / 1e3:.0f}",
        ]
        for row in results.commands
    ]
    heads = ["Case", "Program", "Time, ms", "Peak memory, MB", "Output, kB"]
    return ["## Whole jobs", _table(heads, rows)]


def _targets(results: Results) -> list[str]:
    """A line per case, with each ratio, its target, and whether it was missed."""
    cases: dict[str, list[str]] = {}
    for ratio in results.ratios:
        target = f"{'≤' if ratio.ceiling else '≥'} {ratio.target:g}"
        text = f"{ratio.what} {ratio.value:.2f}{ratio.unit} ({target})"
        cases.setdefault(ratio.case, []).append(text if ratio.met else f"**{text}: missed**")
    met = sum(ratio.met for ratio in results.ratios)
    rows = (f"| {case} | {'; '.join(texts)} |" for case, texts in cases.items())
    return [
        "## Targets",
        f"{met} of {len(results.ratios)} are met.",
        "\n".join(["| Case | Ratios (and targets) |", "| --- | --- |", *rows]),
    ]


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def facts(results: Results) -> str:
    return bullets([f"{name}: {fact}" for name, fact in results.facts.items()])


def markdown(results: Results) -> str:
    blocks = ["## The run", facts(results)]
    if results.kernels:
        blocks += _kernels(results)
    if results.commands:
        blocks += _commands(results)
    if results.ratios:
        blocks += _targets(results)
    if results.failures:
        failures = [f"{case}: {cause}" for case, cause in results.failures.items()]
        blocks += ["## Not measured", bullets(failures)]
    return "\n\n".join(blocks)
