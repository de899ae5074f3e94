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
