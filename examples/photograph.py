"""Keypoints, a histogram, edges and lines of a photograph. OpenCV only reads the file."""

from pathlib import Path

import cv2

import muster

image = cv2.imread(str(Path(__file__).parent.parent / "samples/camera.png"), cv2.IMREAD_GRAYSCALE)

keypoints = muster.keep_strongest(muster.fast(image, threshold=20), 500, min_distance=5)
print(f"{len(keypoints)} keypoints; the best is at {keypoints.xy[0]} and scores {keypoints.score[0]}")

counts = muster.histogram(image).counts
print(f"{counts.max()} pixels have the commonest level, {counts.argmax()}")

edges = muster.canny(muster.gaussian_blur(image, 1.4), 50, 150)
lines = muster.hough_lines(edges, votes=100, min_distance=10)
for rho, theta, votes in zip(lines.rho, lines.theta, lines.votes, strict=True):
    print(f"{votes} votes for rho {rho:.0f}, theta {theta:.3f}")
