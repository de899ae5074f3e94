"""The package beside PyPI's OpenCV, with the same threads. Both allocate their results."""

from functools import partial
from typing import Any

import cv2
import numpy as np
from timing import compare, frame, start_comparisons

import muster

PHOTOGRAPHS = ["camera 1080p", "camera 4K", "rocket 4K"]
LINE_VOTES = {"camera 1080p": 530, "camera 4K": 1042, "rocket 4K": 544}


def fast_positions(image: Any) -> Any:
    return muster.fast(image, 20).xy


def measure_on_cpu(threads: int) -> None:
    muster.set_threads(threads)
    cv2.setNumThreads(muster.get_threads())
    count = "one thread" if threads == 1 else f"{muster.get_threads()} threads"
    start_comparisons(f"From Python on the CPU, beside OpenCV {cv2.__version__}, {count}")

    detector = cv2.FastFeatureDetector.create(20)
    for name in [*PHOTOGRAPHS, "noise 4K"]:
        image = frame(name)
        np.testing.assert_array_equal(fast_positions(image), cv2.KeyPoint.convert(detector.detect(image)))
        compare(f"FAST, {name}", partial(fast_positions, image), "detect", partial(detector.detect, image), 2)

    for name in [*PHOTOGRAPHS, "noise 4K"]:
        image = frame(name)
        ours, theirs = partial(muster.canny, image, 50, 150), partial(cv2.Canny, image, 50, 150)
        np.testing.assert_array_equal(ours(), theirs())
        compare(f"Canny, {name}", ours, "cv2.Canny", theirs, 1.2)

    for name, votes in LINE_VOTES.items():
        edges = muster.canny(frame(name))
        lines, peer = (
            partial(muster.hough_lines, edges, votes),
            partial(cv2.HoughLines, edges, 1, np.pi / 180, votes),
        )
        np.testing.assert_array_equal(
            np.stack([lines().rho, lines().theta], 1), np.asarray(peer()).reshape(-1, 2)
        )
        compare(f"lines, {name}", lines, "cv2.HoughLines", peer, 3)
