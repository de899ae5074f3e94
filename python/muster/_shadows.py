"""Shadows over a height map."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from muster import _native
from muster._call import HEIGHTS, Call
from muster._errors import invalid
from muster._options import numbers, one_or_pair
from muster._places import Array

Method: TypeAlias = Literal["sweep", "march"]
CellSize: TypeAlias = float | tuple[float, float]

LIT = 0
SHADOW = 1
NODATA = 255


def _terrain(cell_size: CellSize, method: Method, max_distance: float | None) -> dict[str, object]:
    x, y = one_or_pair("cell_size", cell_size)
    return {"cell_x": x, "cell_y": y, "method": method, "max_distance": max_distance}


def cast_shadows(
    heights: Array,
    azimuth: float,
    altitude: float,
    *,
    cell_size: CellSize = 1,
    method: Method = "sweep",
    max_distance: float | None = None,
    mask: Array | None = None,
) -> Array:
    """Marks each cell, as uint8: LIT (0), SHADOW (1) or NODATA (255). The earth is flat, and the sun a point.

    Args:
        heights: Of shape (..., height, width), and of float32, with north at the top. NaN is nodata.
        azimuth: In degrees, clockwise from north.
        altitude: In degrees above the horizon, from -90 to 90.
        cell_size: The distance between centres in the unit of the heights, or (x, y).
        method: "sweep" takes one pass. "march" follows a ray from each cell, and is exact but slower.
        max_distance: For the march only: ground further away than this casts no shadow.
        mask: A cell outside it is marked as nodata, and still casts its shadow.
    """
    with Call("cast_shadows", heights) as call:
        seen = call.image("heights", heights, HEIGHTS)
        return call.array(
            _native.cast_shadows,
            seen,
            seen.shape,
            "uint8",
            azimuth=azimuth,
            altitude=altitude,
            mask=call.mask(mask, seen.shape),
            **_terrain(cell_size, method, max_distance),
        )


def sun_hours(
    heights: Array,
    azimuths: Sequence[float] | Array,
    altitudes: Sequence[float] | Array,
    weights: float | Sequence[float] | Array = 1,
    *,
    cell_size: CellSize = 1,
    method: Method = "sweep",
    max_distance: float | None = None,
    mask: Array | None = None,
) -> Array:
    """For each cell, the sum of the weights of the suns that light it, as float32. Nodata is NaN.

    Args:
        azimuths, altitudes: The suns' positions, in degrees.
        weights: Such as the hours that each sun stands for: one for all, or one for each.
        heights, cell_size, method, max_distance, mask: As in `cast_shadows`.
    """
    with Call("sun_hours", heights) as call:
        seen = call.image("heights", heights, HEIGHTS)
        given = {"azimuths": azimuths, "altitudes": altitudes, "weights": weights}
        columns = [np.atleast_1d(numbers(name, values)) for name, values in given.items()]
        lengths = [len(column) for column in columns]
        if len(set(lengths) - {1}) > 1:
            raise invalid(f"azimuths, altitudes and weights have the lengths {lengths}, which differ")
        suns = {
            name: column.tolist() for name, column in zip(given, np.broadcast_arrays(*columns), strict=True)
        }
        return call.array(
            _native.sun_hours,
            seen,
            seen.shape,
            "float32",
            mask=call.mask(mask, seen.shape),
            **suns,
            **_terrain(cell_size, method, max_distance),
        )
