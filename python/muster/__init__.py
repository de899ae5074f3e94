"""Ordered point lists, histograms, edges and Hough transforms, with the same bytes on CPU and GPU.

An operation takes an array of NumPy, PyTorch, CuPy, JAX or any other DLPack library. It runs where the array
lives, in order with the current stream, and returns that library's arrays on the same device.

    keypoints = muster.fast(image, threshold=20)
    keypoints.xy, keypoints.score

An image has the shape (height, width), and any axes in front of those make a batch. x runs to the right and y
down. `muster.dask` has the operations for chunked arrays.
"""

from muster import _native
from muster._counts import Accumulator, Histogram
from muster._devices import (
    CudaDevice,
    built_with_cuda,
    cuda_devices,
    get_threads,
    release_memory,
    set_threads,
)
from muster._errors import Error
from muster._histograms import histogram, otsu, percentiles
from muster._hough import hough_accumulate, hough_circles, hough_lines, hough_peaks, hough_segments
from muster._images import canny, clahe, equalize, gaussian_blur, threshold
from muster._items import Circles, Indices, Keypoints, Lines, Points, Segments, Values
from muster._keypoints import (
    corner_response,
    fast,
    find_corners,
    keep_per_cell,
    keep_strongest,
    local_maxima,
    refine_corners,
    refine_peaks,
)
from muster._lists import Items
from muster._select import points, select, select_indices
from muster._shadows import LIT, NODATA, SHADOW, cast_shadows, sun_hours

__version__ = _native.version()

__all__ = [
    "LIT",
    "NODATA",
    "SHADOW",
    "Accumulator",
    "Circles",
    "CudaDevice",
    "Error",
    "Histogram",
    "Indices",
    "Items",
    "Keypoints",
    "Lines",
    "Points",
    "Segments",
    "Values",
    "built_with_cuda",
    "canny",
    "cast_shadows",
    "clahe",
    "corner_response",
    "cuda_devices",
    "equalize",
    "fast",
    "find_corners",
    "gaussian_blur",
    "get_threads",
    "histogram",
    "hough_accumulate",
    "hough_circles",
    "hough_lines",
    "hough_peaks",
    "hough_segments",
    "keep_per_cell",
    "keep_strongest",
    "local_maxima",
    "otsu",
    "percentiles",
    "points",
    "refine_corners",
    "refine_peaks",
    "release_memory",
    "select",
    "select_indices",
    "set_threads",
    "sun_hours",
    "threshold",
]
