"""Draws each case's speed against its fastest peer, as an SVG."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from xml.sax.saxutils import escape

from .results import HALFPIX, KERNEL_PEERS, Results

WIDTH, LEFT, RIGHT, TOP = 760, 130, 190, 58
BAR, GAP = 10, 7
TICKS = (0.5, 1, 2, 4, 8, 16)
COLOURS = {"fp32": "#2166ac", "fp16": "#e08214", "uint8": "#5aae61", "command": "#8073ac"}


@dataclass(frozen=True)
class Bar:
    kind: str
    speedup: float
    peer: str


def _bars(results: Results) -> dict[str, list[Bar]]:
    cases: dict[str, list[Bar]] = {}
    for row in results.kernels:
        peers = (peer for peer in KERNEL_PEERS if peer in row.ms)
        peer = min(peers, key=row.ms.__getitem__)
        cases.setdefault(row.case, []).append(Bar(row.dtype, row.ms[peer] / row.ms[HALFPIX], peer))
    for ours in results.commands:
        # A row without an output is a yardstick, not a peer.
        rivals = [row for row in results.commands if row.case == ours.case and row.output_bytes]
        rivals = [row for row in rivals if not row.program.startswith(HALFPIX)]
        if ours.program == HALFPIX and rivals:
            best = min(rivals, key=lambda row: row.ms)
            cases[ours.case] = [Bar("command", best.ms / ours.ms, best.program)]
    return cases


def _x(speedup: float) -> float:
    share = math.log(speedup / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + max(share, 0) * (WIDTH - LEFT - RIGHT), 1)


def _text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    style = f'text-anchor="{anchor}" font-size="{size}"'
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def _box(x: float, y: float, width: float, kind: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR - 1}" fill="{COLOURS[kind]}"/>'


def _frame(height: int) -> Iterator[str]:
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield _text(10, 22, "Speed against the fastest peer", size=15)
    for i, kind in enumerate(COLOURS):
        yield _box(400 + 80 * i, 13, BAR, kind) + _text(415 + 80 * i, 22, kind)
    for tick in TICKS:
        colour = "#333" if tick == 1 else "#ddd"
        yield f'<path d="M{_x(tick)} {TOP - 6}V{height - 8}" stroke="{colour}"/>'
        yield _text(_x(tick), TOP - 12, f"{tick:g}x", "middle")


def svg(results: Results) -> str:
    shapes, y = [], TOP
    for case, bars in _bars(results).items():
        shapes.append(_text(LEFT - 8, y + BAR * len(bars) / 2 + 4, case, "end"))
        for bar in bars:
            start, end = sorted((_x(1), _x(bar.speedup)))
            shapes.append(_box(start, y, end - start, bar.kind))
            shapes.append(_text(end + 5, y + BAR - 2, f"{bar.speedup:.1f}x {bar.peer}", size=9))
            y += BAR
        y += GAP
    size = f'width="{WIDTH}" height="{y + GAP}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([head, *_frame(y + GAP), *shapes, "</svg>\n"])
