"""The frames, the clock and the tables of tables.py."""

import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
SIZES = {"1080p": (1080, 1920), "4K": (2160, 3840)}
FILES = {"camera": "camera.png", "rocket": "rocket.jpg"}
SECONDS = 0.05
TURNS = 3

Work = Callable[[], object]


def frame(name: str) -> NDArray[np.uint8]:
    """Such as "camera 4K": a sample in gray, mirror-tiled."""
    content, size = name.split()
    height, width = SIZES[size]
    if content == "noise":
        return np.random.default_rng(1).integers(0, 256, (height, width), np.uint8)
    tile: Any = cv2.imread(str(SAMPLES / FILES[content]), cv2.IMREAD_GRAYSCALE)
    return np.pad(tile, ((0, height), (0, width)), "symmetric")[:height, :width].copy()


def median_time(work: Work, before: Work = lambda: None) -> float:
    """In microseconds, after one run to warm up. `before` isn't timed."""
    work()
    times: list[int] = []
    end = time.perf_counter() + SECONDS
    while not times or time.perf_counter() < end:
        before()
        start = time.perf_counter_ns()
        work()
        times.append(time.perf_counter_ns() - start)
    return statistics.median(times) / 1000


def in_turns(*works: Work) -> list[float]:
    """The best of each one's medians."""
    return [
        min(times)
        for times in zip(*([median_time(work) for work in works] for _ in range(TURNS)), strict=True)
    ]


def microseconds(value: float) -> str:
    return f"{value:.1f}" if value < 100 else f"{value:.0f}"


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}"


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def start_comparisons(title: str) -> None:
    print(f"\n### {title}\n")
    print_row(["work", "muster, µs", "compared with", "its time, µs", "speed-up", "target"])
    print("|---|--:|---|--:|--:|---|")


def compare(name: str, ours: Work, peer: str, theirs: Work, target: float) -> None:
    our_time, their_time = in_turns(ours, theirs)
    ratio = their_time / our_time
    times = microseconds(our_time), peer, microseconds(their_time)
    print_row(
        [
            name,
            *times,
            f"{ratio:.2f}\N{MULTIPLICATION SIGN}",
            verdict(f"≥ {target}\N{MULTIPLICATION SIGN}", ratio >= target),
        ]
    )
