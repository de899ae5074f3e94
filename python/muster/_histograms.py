"""Histograms, and the levels that are read from them."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from muster import _native
from muster._call import GRAY, SAMPLES, Call, is_colour
from muster._counts import Binning, Histogram
from muster._errors import invalid, wrong_type
from muster._options import numbers, pair, whole_number
from muster._places import ITEM_BYTES, Array

KEPT_EDGES = 64

# Making and freeing edges on a GPU both wait for it, so the latest are kept, by device and values.
_recent_edges: dict[tuple[int, tuple[float, ...]], _native.Edges] = {}


def _edges(call: Call, binning: Binning) -> _native.Edges | None:
    if binning.edges is None:
        return None
    key = call.place.device, binning.edges
    edges = _recent_edges.pop(key, None) or call.session.make_edges(binning.edges)
    _recent_edges[key] = edges
    for old in list(_recent_edges)[:-KEPT_EDGES]:
        _recent_edges.pop(old, None)
    call.held.append(edges)
    return edges


@lru_cache
def _whole_range(dtype: str, bins: int | None) -> Binning:
    if dtype == "float32":
        raise invalid("float samples need range=(low, high), or a sequence of edges as bins")
    if dtype == "bool":
        return Binning(bins or 2, 0, 2)
    limits = np.iinfo(dtype)
    levels = limits.max - limits.min + 1
    return Binning(bins or (levels if ITEM_BYTES[dtype] <= 2 else 256), limits.min, limits.max + 1)


def _binning(dtype: str, bins: Any, bounds: Any) -> Binning:
    if bins is not None and not np.isscalar(bins) and getattr(bins, "shape", None) != ():
        if bounds is not None:
            raise invalid("range is set, but bins is a sequence of edges")
        edges = tuple(numbers("bins", bins).reshape(-1).tolist())
        return Binning(max(len(edges) - 1, 1), edges=edges)
    count = None if bins is None else whole_number("bins", bins, 1, _native.MAX_BINS)
    if bounds is None:
        return _whole_range(dtype, count)
    low, high = numbers("range", [numbers("range", each) for each in pair("range", bounds, "(low, high)")])
    return Binning(count or 256, float(low), float(high))


def _count(
    call: Call, seen: _native.Array, binning: Binning, mask: Array | None, add_to: Histogram | None
) -> Histogram:
    colour = is_colour(shape := seen.shape)
    shape, channels = (shape[:-1], shape[-1:]) if colour else (shape, ())
    counts, output = Histogram._output(
        call, shape[:-2], channels, binning.bins, binning, math.prod(shape[-2:]), add_to
    )
    options = {
        "colour": colour,
        "low": binning.low,
        "high": binning.high,
        "edges": _edges(call, binning),
        "mask": call.mask(mask, shape),
        "accumulate": add_to is not None,
    }
    _native.histogram(call.session, seen, output, options)
    return counts


def histogram(
    array: Array,
    bins: int | Sequence[float] | Array | None = None,
    range: Sequence[float] | None = None,
    *,
    mask: Array | None = None,
    add_to: Histogram | None = None,
) -> Histogram:
    """Counts the samples of each channel of each frame.

    Args:
        array: Of shape (items,), (..., height, width) or (..., height, width, channels) with up to 4
            channels, and of bool, float32, or integers of up to 32 bits.
        bins: How many even bins, or the edges of uneven ones. The default is 256, or, with no
            range, one for each level of bool or a 16-bit type.
        range: The even bins cover [low, high), with no rounding at any step. Unlike NumPy's, the last bin
            leaves `high` out. Integers default to their type's whole range, and floats have no default.
        mask: Only pixels where it isn't zero are counted.
        add_to: An earlier histogram with the same bins. The result is their sum, and it stays as it is.
    """
    with Call("histogram", array) as call:
        seen = call.image("array", array, SAMPLES, least_axes=1, colour=True)
        return _count(call, seen, _binning(seen.dtype, bins, range), mask, add_to)


def _refuse_mask(mask: Array | None) -> None:
    if mask is not None:
        raise invalid("mask is set, but the samples are counted already; give it to muster.histogram")


def percentiles(
    source: Array | Histogram, percents: float | Sequence[float] | Array, *, mask: Array | None = None
) -> Array:
    """Percentiles by nearest rank, as float64, without waiting.

    Each is the least value of the bin that holds the sample of rank ceil(percent * n / 100). It is infinite
    if that sample was outside the bins, and NaN if there are no samples.

    Args:
        source: A histogram, or samples of 8 or 16 bits, whose percentiles are then exact.
        percents: One or up to 256, from 0 to 100. As in NumPy, a sequence adds a first axis to the result.
        mask: For samples, as in `histogram`.
    """
    with Call("percentiles", source) as call:
        if isinstance(source, Histogram):
            _refuse_mask(mask)
        else:
            if ITEM_BYTES.get(dtype := call.read("source", source).dtype, 8) > 2:
                raise wrong_type(
                    f"source is {dtype}; choose its bins, with muster.histogram(source, bins, range)"
                )
            seen = call.image("source", source, SAMPLES, least_axes=1, colour=True)
            source = _count(call, seen, _whole_range(dtype, None), mask, None)
        wanted, binning = numbers("percents", percents), source._meaning
        return call.array(
            _native.percentiles,
            source._input(call),
            (*wanted.shape, *source._batch, *source._channels),
            "float64",
            percents=wanted.reshape(-1).tolist(),
            low=binning.low,
            high=binning.high,
            edges=_edges(call, binning),
        )


def otsu(source: Array | Histogram, *, mask: Array | None = None) -> Array:
    """Otsu's level of each frame, as float64, without waiting. Pass it as `above=` to `threshold`.

    It gives the greatest variance between the samples at or below it and the rest, as in cv2.threshold.

    Args:
        source: An image of uint8 or uint16, or a histogram of even bins. A histogram's level is the greatest
            value of the chosen bin, and there is one for each channel.
        mask: For an image. Only pixels where it isn't zero are counted.
    """
    with Call("otsu", source) as call:
        if not isinstance(source, Histogram):
            if (dtype := call.read("source", source).dtype) not in GRAY:
                raise wrong_type(
                    f"source is {dtype}; choose its bins, with muster.histogram(source, bins, range)"
                )
            seen = call.image("source", source, GRAY)
            return call.array(
                _native.otsu, seen, seen.shape[:-2], "float64", mask=call.mask(mask, seen.shape)
            )
        _refuse_mask(mask)
        binning = source._meaning
        if binning.edges is not None:
            raise invalid("the histogram was made from edges; give it a number of bins and a range")
        shape = (*source._batch, *source._channels)
        return call.array(
            _native.otsu_of_counts, source._input(call), shape, "float64", low=binning.low, high=binning.high
        )
