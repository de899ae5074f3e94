"""Finding keypoints, thinning them and refining them."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from muster import _native
from muster._call import GRAY, SAMPLES, Call
from muster._errors import invalid
from muster._fill import fill, search
from muster._items import Keypoints
from muster._lists import as_input, expect
from muster._places import Array

Measure: TypeAlias = Literal["shi_tomasi", "harris"]

PIXELS_A_KEYPOINT = 16  # Few images have more keypoints than this allows, and those are searched twice.


def fast(
    image: Array,
    threshold: int = 20,
    *,
    suppress: bool = True,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Keypoints:
    """FAST-9/16 corners in raster order. At 8 bits they equal those of cv2.FastFeatureDetector.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        threshold: 9 consecutive pixels of the 16 round a corner are all brighter, or all darker, by more than
            this. A corner's score is the largest threshold that it passes.
        suppress: Keeps only corners that score strictly above all 8 neighbours.
        mask: Applies after suppression.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("fast", image) as call:
        seen = call.image("image", image, GRAY)
        options = {"threshold": threshold, "suppress": suppress}
        return search(call, _native.fast, seen, mask, Keypoints, capacity, PIXELS_A_KEYPOINT, options)


def corner_response(
    image: Array,
    *,
    measure: Measure = "shi_tomasi",
    harris_k: float = 0.04,
    window: int = 3,
    aperture: int = 3,
) -> Array:
    """Each pixel's corner score as float32, in the units of cv2.cornerMinEigenVal and cv2.cornerHarris.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        measure: The structure tensor's smaller eigenvalue, or Harris's score.
        harris_k: From 0 to 0.25.
        window: The side of the square over which gradients are summed, from 2 to 31.
        aperture: The side of the Sobel filter: 3, 5 or 7.
    """
    with Call("corner_response", image) as call:
        seen = call.image("image", image, GRAY)
        options = {"measure": measure, "harris_k": harris_k, "window": window, "aperture": aperture}
        return call.array(_native.corner_response, seen, seen.shape, "float32", **options)


def find_corners(
    image: Array,
    count: int | None = None,
    quality: float = 0.01,
    min_distance: float = 0,
    *,
    measure: Measure = "shi_tomasi",
    harris_k: float = 0.04,
    window: int = 3,
    aperture: int = 3,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Keypoints:
    """Corners by the rule of cv2.goodFeaturesToTrack, strongest first, with their scores.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        count: How many to keep in each frame, after spacing. The default keeps them all.
        quality: A corner scores above this share of the frame's highest score.
        min_distance: Drops a corner that is closer than this to a stronger one that is kept.
        measure, harris_k, window, aperture: As in `corner_response`.
        mask: Applies after suppression.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("find_corners", image) as call:
        seen = call.image("image", image, GRAY)
        options = {"count": count, "quality": quality, "min_distance": min_distance, "measure": measure}
        options |= {"harris_k": harris_k, "window": window, "aperture": aperture}
        return search(call, _native.find_corners, seen, mask, Keypoints, capacity, PIXELS_A_KEYPOINT, options)


def local_maxima(
    scores: Array,
    radius: int = 1,
    *,
    threshold: float | None = None,
    ties: Literal["first", "all", "none"] = "first",
    mask: Array | None = None,
    capacity: int | None = None,
) -> Keypoints:
    """The pixels that are the highest in the square window round them, in raster order.

    Args:
        scores: Of shape (..., height, width), and of bool, float32, or integers of up to 32 bits.
        radius: The window reaches this far in x and in y, from 1 to 128.
        threshold: A peak is strictly above this.
        ties: Which of equal pixels in a window are peaks. "all" is what comparing with a max-pooling gives.
        mask: Applies after suppression.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("local_maxima", scores) as call:
        seen = call.image("scores", scores, SAMPLES)
        options = {"radius": radius, "threshold": threshold, "ties": ties}
        return search(call, _native.local_maxima, seen, mask, Keypoints, capacity, PIXELS_A_KEYPOINT, options)


def _relist(
    call: Call, run: Callable[..., None], keypoints: Keypoints, capacity: int | None, **options: object
) -> Keypoints:
    source = as_input(call, "keypoints", expect("keypoints", keypoints, Keypoints))
    return fill(call, run, source, Keypoints, keypoints._batch, capacity, source[2], options)


def keep_strongest(
    keypoints: Keypoints, count: int | None = None, *, min_distance: float = 0, capacity: int | None = None
) -> Keypoints:
    """The best keypoints of each frame, strongest first. Equal scores go by smaller y, and then smaller x.

    Args:
        keypoints: Trimmed or padded.
        count: How many to keep in each frame, after spacing. The default keeps them all, and so only sorts.
        min_distance: Drops a keypoint that is closer than this to a stronger one that is kept.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("keep_strongest", keypoints) as call:
        return _relist(
            call, _native.keep_strongest, keypoints, capacity, count=count, min_distance=min_distance
        )


def keep_per_cell(
    keypoints: Keypoints, cell_size: int = 32, count: int = 1, *, capacity: int | None = None
) -> Keypoints:
    """The best keypoints of each square cell. The cells come in raster order, each with its strongest first.

    Args:
        keypoints: Trimmed or padded.
        cell_size: The side of a cell in pixels.
        count: How many to keep in each cell.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("keep_per_cell", keypoints) as call:
        return _relist(call, _native.keep_per_cell, keypoints, capacity, cell_size=cell_size, count=count)


def _check_batches(name: str, image: _native.Array, keypoints: Keypoints) -> None:
    if expect("keypoints", keypoints, Keypoints)._batch != image.shape[:-2]:
        raise invalid(f"keypoints has a batch of shape {keypoints._batch}, but {name} has {image.shape[:-2]}")


def refine_corners(
    image: Array,
    keypoints: Keypoints,
    *,
    radius: int = 5,
    iterations: int = 30,
    epsilon: float = 0.001,
    capacity: int | None = None,
) -> Keypoints:
    """Moves each keypoint to where the edges in its window meet, much as cv2.cornerSubPix does.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        keypoints: Trimmed or padded, with the image's batch. Their order and their scores stay.
        radius: The window reaches this far in x and in y, from 1 to 31. It should hold one corner.
        iterations: The most steps that a keypoint takes, from 1 to 100.
        epsilon: It stops after a step no longer than this, in pixels.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("refine_corners", image) as call:
        seen = call.image("image", image, GRAY)
        _check_batches("image", seen, keypoints)
        options = {"image": seen, "radius": radius, "iterations": iterations, "epsilon": epsilon}
        return _relist(call, _native.refine_corners, keypoints, capacity, **options)


def refine_peaks(scores: Array, keypoints: Keypoints, *, capacity: int | None = None) -> Keypoints:
    """Moves each keypoint to the top of the parabola through its nearest pixel, in x and then in y.

    Args:
        scores: As in `local_maxima`.
        keypoints: Trimmed or padded, with the image's batch. Their order and their scores stay.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("refine_peaks", scores) as call:
        seen = call.image("scores", scores, SAMPLES)
        _check_batches("scores", seen, keypoints)
        return _relist(call, _native.refine_peaks, keypoints, capacity, scores=seen)
