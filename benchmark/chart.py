"""Draws each case's speed against its fastest peer, as an SVG of two columns."""

import math
from collections.abc import Iterator
from xml.sax.saxutils import escape

from .speeds import BYTES, FLOATS, JOBS, Speeds, times

COLUMNS = ((JOBS, BYTES), (FLOATS,))
COLUMN, LABELS, AXIS = 480, 145, 235
TOP, HEADING, BAR, GAP = 40, 42, 12, 4
TICKS = (0.5, 1, 2, 4, 8, 16)
COLOURS = {"": "#8073ac", "uint8": "#5aae61", "fp32": "#2166ac", "fp16": "#e08214"}


def _x(speedup: float) -> float:
    share = math.log(speedup / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LABELS + min(max(share, 0), 1) * AXIS, 1)


def _text(x: float, y: float, words: str, size: int, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="{size}" {style}>{escape(words)}</text>'


def _box(x: float, y: float, width: float, dtype: str) -> str:
    size = f'width="{width:.1f}" height="{BAR - 1}"'
    return f'<rect x="{x:g}" y="{y}" {size} fill="{COLOURS[dtype]}"/>'


def _height(cases: list[Speeds]) -> int:
    return HEADING + sum(BAR * len(each.ratios) + GAP for each in cases) + BAR


def _panel(title: str, cases: list[Speeds]) -> Iterator[str]:
    yield _text(10, 16, title, 12, 'font-weight="bold"')
    for tick in TICKS:
        colour = "#333" if tick == 1 else "#e4e4e4"
        yield f'<path d="M{_x(tick)} {HEADING - 4}V{_height(cases) - BAR}" stroke="{colour}"/>'
        yield _text(_x(tick), HEADING - 8, f"{tick:g}x", 10, 'text-anchor="middle"')
    y = HEADING
    for each in cases:
        middle = y + BAR * len(each.ratios) / 2
        yield _text(LABELS - 6, middle + 3, each.case, 11, 'text-anchor="end"')
        for dtype, ratios in each.ratios.items():
            peer = min(ratios, key=ratios.__getitem__)
            start, end = sorted((_x(1), _x(ratios[peer])))
            yield _box(start, y, end - start, dtype)
            yield _text(end + 4, y + BAR - 3, f"{times(ratios[peer])} {peer}", 10)
            y += BAR
        y += GAP


def svg(groups: dict[str, list[Speeds]]) -> str:
    width, height = COLUMN * len(COLUMNS), 0
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        _text(10, 24, "halfpix's speed against the fastest peer", 16),
    ]
    for x, dtype in (width - 130, "fp32"), (width - 70, "fp16"):
        shapes += [_box(x, TOP + 6, BAR, dtype), _text(x + BAR + 4, TOP + 16, dtype, 11)]
    for number, titles in enumerate(COLUMNS):
        y = TOP
        for title in titles:
            place = f'<g transform="translate({number * COLUMN} {y})">'
            shapes += [place, *_panel(title, groups[title]), "</g>"]
            y += _height(groups[title])
        height = max(height, y)
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([head, *shapes, "</svg>\n"])
