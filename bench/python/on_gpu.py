"""The package on a GPU: beside PyTorch's own operations, and beside the same calls from C++."""

import subprocess
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from timing import (
    TURNS,
    Work,
    compare,
    frame,
    median_time,
    microseconds,
    print_row,
    start_comparisons,
)

import muster

MOST_EXTRA_MICROSECONDS = 15


def then(work: Work, wait: Work) -> Work:
    def both() -> None:
        work()
        wait()

    return both


def beside_torch() -> None:
    start_comparisons(
        f"From Python on the GPU, beside PyTorch {torch.__version__.partition('+')[0]}, call time"
    )
    wait = torch.cuda.current_stream().synchronize

    def points(name: str, mask: Any) -> None:
        assert torch.equal(muster.points(mask).xy.flip(1).long(), torch.nonzero(mask))
        ours, theirs = then(lambda: muster.points(mask).xy, wait), then(lambda: torch.nonzero(mask), wait)
        compare(f"trimmed points of {name}", ours, "torch.nonzero", theirs, 1.5)

    def histogram(name: str, image: Any) -> None:
        flat = image.flatten()
        assert torch.equal(muster.histogram(image).counts, torch.bincount(flat, minlength=256))
        ours = then(lambda: muster.histogram(image).counts, wait)
        compare(f"histogram of {name}", ours, "torch.bincount", then(lambda: torch.bincount(flat), wait), 3)

    images = {name: torch.from_numpy(frame(name)).cuda() for name in ("camera 4K", "rocket 4K", "noise 4K")}
    for name, image in images.items():
        points(f"the edges of {name}", muster.canny(image) != 0)
    for name, image in images.items():
        histogram(name, image)


def calls_that_do_not_wait(image: Any) -> dict[str, Work]:
    """Those of calls.cpp."""
    edges = muster.canny(image)
    return {
        "histogram": lambda: muster.histogram(image),
        "fast": lambda: muster.fast(image, capacity=200_000),
        "canny": lambda: muster.canny(image),
        "points": lambda: muster.points(edges, capacity=1_000_000),
        "hough_lines": lambda: muster.hough_lines(edges, 1042, capacity=1000),
    }


def times_in_cpp(program: Path, image: Any) -> dict[str, list[float]]:
    request = f"{image.shape[1]} {image.shape[0]}\n".encode() + image.tobytes()
    lines = (
        subprocess.run([program], input=request, capture_output=True, check=True).stdout.decode().splitlines()
    )
    return {name: [float(time) for time in times] for name, *times in map(str.split, lines)}


def beside_cpp(program: Path) -> None:
    image = frame("camera 4K")
    libraries: dict[str, tuple[Callable[[Any], Any], Work]] = {
        "PyTorch": (lambda array: torch.from_numpy(array).cuda(), torch.cuda.current_stream().synchronize)
    }
    if find_spec("cupy"):
        import cupy

        libraries["CuPy"] = cupy.asarray, cupy.cuda.get_current_stream().synchronize

    runs = [times_in_cpp(program, image) for _ in range(TURNS)]
    print("\n### What Python adds to a call that doesn't wait, on camera 4K\n")
    column = f"added; target ≤ {MOST_EXTRA_MICROSECONDS}"
    print_row(["call", "call time from C++, µs", column, "time to enqueue from C++, µs", column])
    print("|---|--:|--:|--:|--:|")
    for library, (put, wait) in libraries.items():
        for name, call in calls_that_do_not_wait(put(image)).items():
            in_cpp = np.min([run[name] for run in runs], 0)
            in_python = np.min(
                [(median_time(call, wait), median_time(then(call, wait))) for _ in range(TURNS)], 0
            )
            added = in_python - in_cpp
            verdicts = [
                f"{microseconds(time)}: {'met' if time <= MOST_EXTRA_MICROSECONDS else '**missed**'}"
                for time in added
            ]
            print_row(
                [
                    f"`{name}`, {library}",
                    microseconds(in_cpp[1]),
                    verdicts[1],
                    microseconds(in_cpp[0]),
                    verdicts[0],
                ]
            )
