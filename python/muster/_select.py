"""Ordered selection by a ready-made test."""

from collections.abc import Callable

from muster import _native
from muster._call import SAMPLES, Call
from muster._fill import search
from muster._items import Indices, Points, Values
from muster._lists import Kind
from muster._places import Array

SAMPLES_AN_ITEM = 8  # A denser input is searched twice, the first time.


def _select(
    operation: str,
    run: Callable[..., None],
    kind: type[Kind],
    array: Array,
    above: Array | float | None,
    below: Array | float | None,
    mask: Array | None,
    capacity: int | None,
) -> Kind:
    with Call(operation, array) as call:
        seen = (
            call.image("image", array, SAMPLES)
            if kind is Points
            else call.image("array", array, SAMPLES, least_axes=1)
        )
        test = {
            "above": None if above is None else call.level("above", above, seen.shape),
            "below": None if below is None else call.level("below", below, seen.shape),
        }
        dtype = seen.dtype if kind is Values else None
        return search(call, run, seen, mask, kind, capacity, SAMPLES_AN_ITEM, test, dtype)


def points(
    image: Array,
    above: Array | float | None = None,
    *,
    below: Array | float | None = None,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Points:
    """The positions of the pixels that pass a test, in raster order.

    Args:
        image: Of shape (..., height, width), and of bool, float32, or integers of up to 32 bits.
        above: A strict lower bound: a number, or an array with a level for each frame, such as `otsu` gives.
        below: A strict upper bound. With neither bound, what isn't zero passes. NaN fails any bound.
        mask: Only pixels where it isn't zero can pass.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    return _select("points", _native.points, Points, image, above, below, mask, capacity)


def select(
    array: Array,
    above: Array | float | None = None,
    *,
    below: Array | float | None = None,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Values:
    """The values of an image or a one-dimensional array that pass a test, in order. See `points`."""
    return _select("select", _native.select, Values, array, above, below, mask, capacity)


def select_indices(
    array: Array,
    above: Array | float | None = None,
    *,
    below: Array | float | None = None,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Indices:
    """The indices of those values, counted within each frame. See `points`."""
    return _select("select_indices", _native.select_indices, Indices, array, above, below, mask, capacity)
