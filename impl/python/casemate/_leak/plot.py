"""The paper's figure 7 as SVG: how each guess of the first key byte correlates."""

from collections.abc import Sequence
from html import escape

from casemate._leak.results import Correlation

_VARIANTS = ("plain-global", "sg8-t-last-global", "plain-shared", "sg8-t-last-shared")
_COLUMNS = 4
_CELL_WIDTH, _CELL_HEIGHT = 310, 230
_HEADING = 60
# The frame of a panel within its cell: one unit for each guess, and correlations from 1 to -0.25.
_LEFT, _TOP, _WIDTH, _HEIGHT = 40, 25, 255, 150
_LOWEST = -0.25


def svg(rows: Sequence[Correlation], title: str) -> str:
    shown = [row for row in rows if row.shipped or row.name in _VARIANTS]
    width = _COLUMNS * _CELL_WIDTH
    height = _HEADING + -(-len(shown) // _COLUMNS) * _CELL_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{_LEFT}" y="24" font-size="17">{escape(title)}</text>',
        f'<text x="{_LEFT}" y="44">The correlation of each guess of the first key byte with '
        "the real look-up's time. The right guess is ringed.</text>",
    ]
    for number, row in enumerate(shown):
        x = number % _COLUMNS * _CELL_WIDTH + _LEFT
        y = number // _COLUMNS * _CELL_HEIGHT + _HEADING + _TOP
        parts += [f'<g transform="translate({x} {y})">', *_panel(row), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _y(correlation: float) -> str:
    return f"{(1 - max(correlation, _LOWEST)) / (1 - _LOWEST) * _HEIGHT:.1f}"


def _panel(row: Correlation) -> list[str]:
    name = f"{row.name} (shipped)" if row.shipped else row.name
    parts = [
        f'<text y="-9" font-weight="bold">{escape(name)}: {row.recovered} of 16</text>',
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="none" stroke="#999"/>',
    ]
    parts += [f'<text x="-6" y="{_y(r)}" dy="4" text-anchor="end">{r}</text>' for r in (0, 0.5, 1)]
    parts += [
        f'<text x="{guess}" y="{_HEIGHT + 16}" text-anchor="middle">{guess}</text>'
        for guess in (0, 64, 128, 192, 255)
    ]
    points = {guess: _y(r) for guess, r in enumerate(row.correlations) if r is not None}
    if points:
        dots = "".join(f"M{guess} {y}h0" for guess, y in points.items())
        parts.append(f'<path d="{dots}" stroke="#1f5fa8" stroke-width="3" stroke-linecap="round"/>')
    else:
        parts.append(
            f'<text x="{_WIDTH // 2}" y="{_HEIGHT // 2}" text-anchor="middle">'
            "constant time: nothing correlates</text>"
        )
    if row.first_byte in points:
        centre = f'cx="{row.first_byte}" cy="{points[row.first_byte]}"'
        parts.append(f'<circle {centre} r="6" fill="none" stroke="#c22" stroke-width="1.5"/>')
    return parts
