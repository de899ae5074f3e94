"""A call of every operation, and how results are compared."""

import numpy as np
from libraries import NUMPY

import muster

FIELDS = {
    muster.Points: ["xy"],
    muster.Keypoints: ["xy", "score"],
    muster.Values: ["values"],
    muster.Indices: ["indices"],
    muster.Lines: ["rho", "theta", "votes"],
    muster.Segments: ["xyxy", "votes"],
    muster.Circles: ["xy", "radius", "score"],
    muster.Histogram: ["counts", "below", "above", "nan"],
    muster.Accumulator: ["counts", "incomplete"],
}


def scene(height=60, width=76, seed=0):
    """A bright disc, a dark box and some specks, on gray noise."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    image = random.integers(96, 104, (height, width), np.uint8)
    image[np.hypot(x - 20 - seed % 3, y - 20) < 13] = 220
    image[(x > 40) & (x < 72 - seed % 5) & (y > 12) & (y < 50)] = 20
    image[(random.random(image.shape) < 0.004 * (1 + seed % 4)) & (y > 38)] = 250
    return image


def inputs(image):
    """What the calls below take, for a scene or a batch of them."""
    return {
        "image": image,
        "deep": image.astype(np.uint16) * 200,
        "floats": image.astype(np.float32) / 8,
        "truth": image > 200,
        "edges": muster.canny(image),
    }


# Each has the name of its input, and takes that and a capacity.
LISTS = {
    "points": ("image", lambda x, **room: muster.points(x, above=200, **room)),
    "points by otsu": ("image", lambda x, **room: muster.points(x, above=muster.otsu(x), **room)),
    "select": ("floats", lambda x, **room: muster.select(x, below=10, **room)),
    "select of booleans": ("truth", lambda x, **room: muster.select(x, **room)),
    "select_indices": ("deep", lambda x, **room: muster.select_indices(x, above=30000, **room)),
    "fast": ("image", lambda x, **room: muster.fast(x, **room)),
    "find_corners": ("deep", lambda x, **room: muster.find_corners(x, 20, min_distance=3, **room)),
    "local_maxima": ("floats", lambda x, **room: muster.local_maxima(x, 3, **room)),
    "keep_strongest": ("image", lambda x, **room: muster.keep_strongest(muster.fast(x, **room), 5, **room)),
    "keep_per_cell": ("image", lambda x, **room: muster.keep_per_cell(muster.fast(x, **room), 16, **room)),
    "refine_corners": ("image", lambda x, **room: muster.refine_corners(x, muster.fast(x, **room), **room)),
    "refine_peaks": (
        "floats",
        lambda x, **room: muster.refine_peaks(x, muster.local_maxima(x, 5, **room), **room),
    ),
    "hough_lines": ("edges", lambda x, **room: muster.hough_lines(x, 25, theta_step=0.1, **room)),
    "lines of points": (
        "edges",
        lambda x, **room: muster.hough_lines(
            muster.points(x, **room), 25, theta_step=0.1, shape=x.shape[-2:], **room
        ),
    ),
    "hough_peaks": (
        "edges",
        lambda x, **room: muster.hough_peaks(muster.hough_accumulate(x, theta_step=0.1), 25, **room),
    ),
    "hough_segments": ("edges", lambda x, **room: muster.hough_segments(x, 10, min_length=15, **room)),
    "hough_circles": ("image", lambda x, **room: muster.hough_circles(x, 10, 16, **room)),
}

OTHERS = {
    "histogram": ("image", muster.histogram),
    "histogram by edges": ("floats", lambda x: muster.histogram(x, [3, 12.5, 13, 30])),
    "histogram added": ("deep", lambda x: muster.histogram(x, 16, add_to=muster.histogram(x, 16))),
    "percentiles": ("image", lambda x: muster.percentiles(x, [1, 50, 99])),
    "otsu": ("image", muster.otsu),
    "threshold": ("floats", lambda x: muster.threshold(x, 12.5)),
    "equalize": ("image", muster.equalize),
    "clahe": ("image", lambda x: muster.clahe(x, 3, (3, 2))),
    "gaussian_blur": ("deep", muster.gaussian_blur),
    "canny": ("image", muster.canny),
    "corner_response": ("image", muster.corner_response),
    "hough_accumulate": ("edges", lambda x: muster.hough_accumulate(x, theta_step=0.2)),
    "cast_shadows": ("floats", lambda x: muster.cast_shadows(x, 250, 30)),
    "sun_hours": (
        "floats",
        lambda x: muster.sun_hours(x, [100, 200], [20, 40], [1, 0.5], method="march", max_distance=9),
    ),
}

OPERATIONS = LISTS | OTHERS


def fields(result, library=NUMPY):
    """A result's arrays, on the host. Each must have been the library's own."""
    names = FIELDS.get(type(result), []) + (
        ["found", "incomplete"] if isinstance(result, muster.Items) else []
    )
    arrays = {name: getattr(result, name) for name in names} or {"array": result}
    assert [name for name, array in arrays.items() if not library.owns(array)] == []
    return {name: library.get(array) for name, array in arrays.items()}


def assert_same(result, expected, library=NUMPY):
    assert type(result) is type(expected) or isinstance(expected, np.ndarray)
    found = fields(result, library)
    for name, wanted in fields(expected).items():
        if library.narrows and wanted.itemsize == 8:
            wanted = wanted.astype(f"{wanted.dtype.kind}4")
        np.testing.assert_array_equal(found[name], wanted, name, strict=True)
