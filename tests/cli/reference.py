"""The right answers, in plain NumPy."""

from collections import Counter

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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


def corner_scores(image, harris_k=None, window=3, aperture=3):
    """Shi and Tomasi's score, or Harris's with a k, in OpenCV's units."""
    smooth = {3: [1, 2, 1], 5: [1, 4, 6, 4, 1], 7: [1, 6, 15, 20, 15, 6, 1]}[aperture]
    slope = {3: [-1, 0, 1], 5: [-1, -2, 0, 2, 1], 7: [-1, -4, -5, 0, 5, 4, 1]}[aperture]

    def filtered(values, down, across):
        padded = np.pad(values, (len(down) // 2, (len(down) - 1) // 2), "reflect")
        return (sliding_window_view(padded, (len(down),) * 2) * np.outer(down, across)).sum((2, 3))

    unit = 2 ** (aperture - 1) * window * (1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max)
    gx, gy = filtered(image.astype(float), smooth, slope), filtered(image.astype(float), slope, smooth)
    xx, xy, yy = (
        filtered(part, [1] * window, [1] * window) / unit**2 for part in (gx * gx, gx * gy, gy * gy)
    )
    if harris_k is None:
        return (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    return xx * yy - xy * xy - harris_k * (xx + yy) ** 2


def corners(scores, quality=0.01, mask=True):
    """The local maxima off the border, as {(x, y): score}."""
    peak = np.zeros(scores.shape, bool)
    peak[1:-1, 1:-1] = scores[1:-1, 1:-1] == sliding_window_view(scores, (3, 3)).max((2, 3))
    passes = peak & mask & (scores > quality * np.where(mask, scores, 0).max())
    return {(x, y): scores[y, x] for x, y in points(passes)}


def by_strength(keypoints):
    return sorted(keypoints, key=lambda point: (-point[2], point[1], point[0]))


def spaced(ranked, distance):
    kept = []
    for x, y, score in ranked:
        if all((x - other[0]) ** 2 + (y - other[1]) ** 2 >= distance**2 for other in kept):
            kept.append((x, y, score))
    return kept


def best_of_cells(keypoints, side, count):
    seen = Counter()
    kept = []
    for x, y, score in by_strength(keypoints):
        seen[x // side, y // side] += 1
        if seen[x // side, y // side] <= count:
            kept.append((x, y, score))
    return kept


def otsu(values):
    """The value that ends the darker class of the best split."""
    levels, counts = np.unique(values.astype(float), return_counts=True)
    darker, their_sum = np.cumsum(counts)[:-1], np.cumsum(levels * counts)[:-1]
    brighter = values.size - darker
    gap = their_sum / darker - ((levels * counts).sum() - their_sum) / brighter
    return levels[np.argmax(gap**2 * darker * brighter)]


def equalize(image, mask=None):
    top = np.iinfo(image.dtype).max
    counts = np.bincount((image if mask is None else image[mask]).ravel(), minlength=top + 1)
    past_lowest = np.maximum(np.cumsum(counts) - counts[counts > 0][0], 0).astype(np.float32)
    return np.rint(past_lowest * (np.float32(top) / past_lowest[-1])).astype(image.dtype)[image]


def clahe(image, clip, tiles):
    """OpenCV's rules, for an image whose sides the tiles divide."""
    bins = np.iinfo(image.dtype).max + 1
    height, width = image.shape[0] // tiles, image.shape[1] // tiles
    tables = np.zeros((tiles, tiles, bins), np.float32)
    for row, column in np.ndindex(tiles, tiles):
        tile = image[row * height :, column * width :][:height, :width]
        counts = np.bincount(tile.ravel(), minlength=bins)
        if clip > 0:
            counts = np.minimum(counts, max(1, int(clip * tile.size / bins)))
            share, left = divmod(tile.size - counts.sum(), bins)
            counts += share
            counts[np.arange(left) * (bins // max(left, 1))] += 1
        tables[row, column] = np.rint(
            np.cumsum(counts).astype(np.float32) * np.float32((bins - 1) / tile.size)
        )

    def neighbours(pixels, side):
        place = pixels.astype(np.float32) * np.float32(1 / side) - np.float32(0.5)
        first = np.floor(place).astype(int)
        return np.maximum(first, 0), np.minimum(first + 1, tiles - 1), place - np.floor(place)

    y, x = np.indices(image.shape)
    (top, bottom, down), (left, right, across) = neighbours(y, height), neighbours(x, width)
    upper, lower = (
        tables[row, left, image] * (1 - across) + tables[row, right, image] * across for row in (top, bottom)
    )
    return np.rint(upper * (1 - down) + lower * down).astype(image.dtype)
