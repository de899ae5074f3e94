"""Draws the README's chart from the tables of docs/performance.md, and prints it as SVG."""

import math
import re
from pathlib import Path

PERFORMANCE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
PEERS = "OpenCV's CUDA modules"

# Each bar's label; the start of the heading over muster's time, and its row; and the peer's row.
BARS = [
    ("Histogram", "Byte histogram of a frame", "camera 4K, call time", "Histogram"),
    ("Points of a mask", "Points of a mask", "camera's edges, 4K", "Points of a mask"),
    ("FAST corners", "FAST at", "camera 4K", "FAST at threshold 20"),
    ("Harris response", "The corner response", "Harris, camera 4K", "Harris response"),
    ("Canny edges", "Canny at", "Canny, camera 4K", "Canny at 50 and 150"),
    ("Hough lines", "Lines from edges", "camera 4K, 180 angles", "Lines at 1°"),
    ("1,000 Shi-Tomasi corners", "1,000 Shi-Tomasi", "camera 4K", "1,000 Shi-Tomasi corners at distance 10"),
    ("Segments", "Segments at", "camera 4K", "Segments of length 50 and gap 5"),
    (
        "A search for circles",
        "Circles of radius 10 to 50, 20",
        "camera 4K: 0 circles",
        "Circles of radius 10 to 50, 20 apart",
    ),
]

WIDTH, LEFT, TOP, ROW = 780, 190, 66, 34
PIXELS_A_DECADE = 165
OURS, THEIRS, FAINT = "#0b6bcb", "#8a8f98", "#e3e5e8"


def cell(heading: str, row: str, column: int) -> float:
    section = re.split(rf"^#+ {re.escape(heading)}", PERFORMANCE.read_text(), flags=re.MULTILINE)[1]
    return float(section.split(f"\n| {row} |")[1].split("|")[column])


def across(microseconds: float) -> float:
    return round(LEFT + 20 + (math.log10(microseconds) - 1) * PIXELS_A_DECADE, 1)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}"{style}>{words}</text>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:g}" cy="{y:g}" r="6" fill="{colour}"/>'


def main() -> None:
    bottom = TOP + ROW * len(BARS)
    parts = [
        f'<rect width="{WIDTH}" height="{bottom + 34}" fill="white"/>',
        text(16, 26, "A 4K photograph on an H100: µs for each call", style=' font-weight="bold"'),
        dot(LEFT + 20, 48, OURS) + text(LEFT + 32, 53, "muster"),
        dot(LEFT + 110, 48, THEIRS) + text(LEFT + 122, 53, "OpenCV 4.13's CUDA modules"),
    ]
    for tick in (10, 100, 1000, 10000):
        parts.append(f'<path d="M{across(tick):g} {TOP}V{bottom}" stroke="{FAINT}"/>')
        parts.append(text(across(tick), bottom + 20, f"{tick:,}", "middle"))
    for index, (label, heading, row, peer) in enumerate(BARS):
        ours, theirs = cell(heading, row, 0), cell(PEERS, peer, 1)
        y, start, end = TOP + ROW * (index + 0.5), across(ours), across(theirs)
        parts += [
            text(16, y + 5, label),
            f'<path d="M{start:g} {y:g}H{end:g}" stroke="{THEIRS}" stroke-width="2"/>',
            dot(end, y, THEIRS) + text(end + 12, y + 5, f"{theirs:,.0f}"),
            dot(start, y, OURS) + text(start - 12, y + 5, f"{ours:,.0f}", "end", f' fill="{OURS}"'),
        ]
    size = f'viewBox="0 0 {WIDTH} {bottom + 34}" width="{WIDTH}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">')
    print(*parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
