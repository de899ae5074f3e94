"""The right answers, in plain NumPy."""

import numpy as np

RING_RADIUS = 3
ARC = 9
RING_X = (0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1)
RING_Y = RING_X[4:] + RING_X[:4]


def points(passes):
    return [(x, y) for y, x in np.argwhere(passes).tolist()]


def byte_counts(pixels):
    if pixels.ndim == 2:
        return {"gray": np.bincount(pixels.ravel(), minlength=256).tolist()}
    return {name: byte_counts(pixels[..., index])["gray"] for index, name in enumerate("rgb")}


def fast(image, threshold, suppress=True):
    """FAST-9/16 as (x, y, score), in raster order."""
    image = image.astype(np.int64)
    ring = np.stack([np.roll(image, offset, (0, 1)) - image for offset in zip(RING_Y, RING_X, strict=True)])
    arcs = [np.roll(ring, start, 0)[:ARC] for start in range(len(ring))]
    contrast = np.max([np.maximum(arc.min(0), -arc.max(0)) for arc in arcs], 0)

    inner = (slice(RING_RADIUS, -RING_RADIUS),) * 2
    corner = np.zeros(image.shape, bool)
    corner[inner] = contrast[inner] > threshold
    score = np.where(corner, contrast - 1, 0)
    if suppress:
        around = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
        corner &= score > np.max([np.roll(score, offset, (0, 1)) for offset in around], 0)
    return [(x, y, int(score[y, x])) for x, y in points(corner)]


def canny(image, low, high, l2=False):
    """Canny's edges by OpenCV's rules, as booleans."""
    height, width = image.shape

    def shifts(values, mode):
        padded = np.pad(values.astype(np.int64), 1, mode)
        return lambda dx, dy: padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    pixel = shifts(image, "edge")
    gx = sum((2 - abs(side)) * (pixel(1, side) - pixel(-1, side)) for side in (-1, 0, 1))
    gy = sum((2 - abs(side)) * (pixel(side, 1) - pixel(side, -1)) for side in (-1, 0, 1))
    length, low, high = (gx**2 + gy**2, low**2, high**2) if l2 else (abs(gx) + abs(gy), low, high)
    beside = shifts(length, "constant")
    peak = np.select(
        [abs(gy) << 15 < 13573 * abs(gx), abs(gy) << 15 > 79109 * abs(gx), (gx < 0) != (gy < 0)],
        [
            (length > beside(-1, 0)) & (length >= beside(1, 0)),
            (length > beside(0, -1)) & (length >= beside(0, 1)),
            (length > beside(1, -1)) & (length > beside(-1, 1)),
        ],
        (length > beside(-1, -1)) & (length > beside(1, 1)),
    )
    edges = peak & (length > high)
    while True:
        near = shifts(edges, "constant")
        grown = peak & (length > low) & np.any([near(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)], 0)
        if (grown == edges).all():
            return edges
        edges = grown


def hough_lines(edges, threshold):
    """OpenCV's lines for steps of a pixel and a degree, as (rho, degrees, votes)."""
    y, x = np.argwhere(edges).astype(np.float32).T
    reach = sum(edges.shape)
    votes = np.zeros((180, 2 * reach + 1), int)
    theta = np.float32(0)
    for row in votes:
        rho = x * np.float32(np.cos(float(theta))) + y * np.float32(np.sin(float(theta)))
        np.add.at(row, np.rint(rho).astype(int) + reach, 1)
        theta += np.float32(np.pi / 180)
    around = np.pad(votes, 1)
    peak = (votes > threshold) & (votes > around[:-2, 1:-1]) & (votes > around[1:-1, :-2])
    peak &= (votes >= around[2:, 1:-1]) & (votes >= around[1:-1, 2:])
    lines = [(cell - reach, angle, int(votes[angle, cell])) for angle, cell in np.argwhere(peak).tolist()]
    return sorted(lines, key=lambda line: -line[2])
