#!/usr/bin/env python3
"""Draws rate against size, beside CUB's, as SVG, from the table that bench_primitives prints.

bench_primitives --log2 10,12,14,16,18,20,22,24,26,28,30 | plot_primitives.py >docs/primitives.svg
"""

import csv
import math
import sys

PANELS = {
    "sort-u32": "Sort u32 keys",
    "sort-pairs": "Sort u32 pairs",
    "sort-u64": "Sort u64 keys",
    "scan": "Scan",
    "sum": "Sum",
    "compact-flags": "Compact by flags",
}
SERIES = {"rival_ms": ("CUB", "#888888"), "ms": ("warpsift", "#0b62c4")}
COLUMNS, WIDTH, HEIGHT = 3, 300, 210
LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT = 42, 30, 240, 140
FIRST_LOG2, LAST_LOG2, GRID_LINES = 10, 30, 4

Row = dict[str, str]


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def rate(row: Row, column: str) -> float:
    return int(row["items"]) / float(row[column]) / 1e6


def grid_step(most: float) -> float:
    least = most / GRID_LINES
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * m for m in (1, 1.5, 2, 2.5, 5, 10) if power * m >= least)


def panel(title: str, rows: list[Row]) -> list[str]:
    step = grid_step(max(rate(row, column) for row in rows for column in SERIES))

    def x(log2: float) -> float:
        return LEFT + PLOT_WIDTH * (log2 - FIRST_LOG2) / (LAST_LOG2 - FIRST_LOG2)

    def y(value: float) -> float:
        return TOP + PLOT_HEIGHT * (1 - value / (step * GRID_LINES))

    parts = [text(LEFT, TOP - 12, f"{title}, G items/s", "start")]
    for value in (step * line for line in range(GRID_LINES + 1)):
        parts.append(f'<path d="M{LEFT} {y(value):.0f}h{PLOT_WIDTH}" stroke="#ddd"/>')
        parts.append(text(LEFT - 5, y(value) + 4, f"{value:g}", "end"))
    for log2 in range(FIRST_LOG2, LAST_LOG2 + 1, 5):
        parts.append(text(x(log2), y(0) + 16, f"2^{log2}"))
    for place, (column, (name, colour)) in enumerate(SERIES.items()):
        points = " ".join(
            f"{x(math.log2(int(row['items']))):.0f},{y(rate(row, column)):.1f}" for row in rows
        )
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts.append(text(LEFT + 6, TOP + 30 - 14 * place, name, "start", colour))
    return parts


def main() -> None:
    table = list(csv.DictReader(sys.stdin, delimiter="\t"))
    size = f'width="{COLUMNS * WIDTH}" height="{math.ceil(len(PANELS) / COLUMNS) * HEIGHT}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    print(f'<rect {size} fill="white"/>')
    for place, (work, title) in enumerate(PANELS.items()):
        rows = [row for row in table if row["work"] == work and row["keys"] == "random"]
        rows.sort(key=lambda row: int(row["items"]))
        print(f'<g transform="translate({place % COLUMNS * WIDTH} {place // COLUMNS * HEIGHT})">')
        print("\n".join(panel(title, rows)), "</g>", sep="\n")
    print("</svg>")


if __name__ == "__main__":
    main()
