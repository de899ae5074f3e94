"""muster over Dask arrays, which may be larger than memory and spread over a cluster.

Nothing runs until `.compute()`. Each result then equals that of the single call on the whole array, seams and
order included, however the array is chunked. Lists and counts come as `Delayed` objects, and images as Dask
arrays. Options are checked at once, except those that are lazy themselves, such as `image.max()`. A mask may
be a Dask array or a plain one.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

try:
    import dask.array as da
    from dask.delayed import Delayed, delayed
except ModuleNotFoundError as error:
    error.add_note("muster.dask needs Dask: pip install 'dask[array,distributed]'")
    raise

import muster
from muster import _counts, _native
from muster._call import is_colour
from muster._chunks import Chunk, Grid, with_mask
from muster._errors import failure, invalid, named, wrong_type
from muster._frames import map_frames
from muster._hough import DEGREE
from muster._options import numbers, one_or_pair
from muster._places import Array
from muster._shadows import CellSize
from muster._tasks import Key, Tasks, is_lazy

__all__ = [
    "cast_shadows",
    "fast",
    "histogram",
    "hough_accumulate",
    "hough_lines",
    "map_frames",
    "points",
    "sun_hours",
]

FAST_REACH = 4  # the ring of 3 round a pixel's neighbours
VOTES_A_CELL = 16  # Points travel as they are, until their votes are worth an accumulator.


def histogram(
    array: da.Array,
    bins: int | Sequence[float] | Array | None = None,
    range: Sequence[float | Array] | None = None,
    *,
    mask: Array | None = None,
) -> Delayed:
    """`muster.histogram` of an array of shape (items,), (height, width) or (height, width, channels)."""
    with named("histogram"):
        grid = Grid.over(array, mask, axes=(1, 2, 3) if is_colour(np.shape(array)) else (1, 2))
    if not is_lazy(bins, range):
        grid.probe(partial(muster.histogram, bins=bins, range=range))
    tasks = Tasks(grid.arrays)
    count = tasks.bound(muster.histogram, bins=bins, range=range)
    parts = [tasks.add("histogram", with_mask, count, chunk.data, chunk.mask) for chunk in grid.chunks()]
    return tasks.result(tasks.reduce(_counts.total, parts))


def _found_in(
    box: tuple[int, ...], find: Callable[..., muster.Items], data: Array, mask: Array | None
) -> Array:
    """A chunk's items, as rows that start with x and y in the whole image. Its margins' are left out."""
    left, top, right, bottom, origin_x, origin_y = box
    found = find(data, mask=mask)
    rows = found._field(range(found._columns)).copy()
    rows[:, 0] += origin_x
    rows[:, 1] += origin_y
    x, y = rows[:, 0], rows[:, 1]
    return rows[(x >= left) & (x < right) & (y >= top) & (y < bottom)]


def _in_raster_order(band: list[Array]) -> Array:
    """Joins the rows of a band's chunks, which come from left to right."""
    rows = np.concatenate(band)
    return rows[np.argsort(rows[:, 1], kind="stable")] if len(band) > 1 else rows


def _as_points(bands: list[Array]) -> muster.Points:
    return muster.Points(np.concatenate(bands))


def _as_keypoints(bands: list[Array]) -> muster.Keypoints:
    rows = np.concatenate(bands)
    return muster.Keypoints(rows[:, :2], rows[:, 2])


def _add_search(tasks: Tasks, find: Any, chunk: Chunk) -> Key:
    return tasks.add("search", partial(_found_in, chunk.box), find, chunk.data, chunk.mask)


def _search(
    grid: Grid, operation: Callable[..., muster.Items], finish: Callable[..., muster.Items], **options: Any
) -> Delayed:
    if not is_lazy(options):
        grid.probe(partial(operation, **options))
    tasks = Tasks(grid.arrays)
    find = tasks.bound(operation, **options)
    bands = [
        tasks.add("merge", _in_raster_order, [_add_search(tasks, find, chunk) for chunk in band])
        for band in grid.bands()
    ]
    return tasks.result(tasks.add("list", finish, bands))


def _refuse_lazy(**options: object) -> None:
    for name, value in options.items():
        if is_lazy(value):
            raise wrong_type(f"{name} shapes the graph, so it can't be lazy; call its compute() first")


def _check_sides(grid: Grid, most: int) -> None:
    if max(grid.array.shape) > most:
        raise failure("too_large", f"the image has the shape {grid.array.shape}; a side is at most {most}")


def points(
    image: da.Array,
    above: Array | float | None = None,
    *,
    below: Array | float | None = None,
    mask: Array | None = None,
) -> Delayed:
    """`muster.points` of an image of shape (height, width). The list must fit in one worker's memory."""
    with named("points"):
        grid = Grid.over(image, mask)
        _check_sides(grid, 2**31 - 1)
    return _search(grid, muster.points, _as_points, above=above, below=below)


def fast(
    image: da.Array, threshold: int = 20, *, suppress: bool = True, mask: Array | None = None
) -> Delayed:
    """`muster.fast` of an image of shape (height, width). The list must fit in one worker's memory."""
    with named("fast"):
        grid = Grid.over(image, mask).with_margins([(FAST_REACH, FAST_REACH)] * 2)
        _check_sides(grid, _native.MAX_KEYPOINT_SIDE)
    return _search(grid, muster.fast, _as_keypoints, threshold=threshold, suppress=suppress)


def _gather_votes(vote: Callable[..., muster.Accumulator], most_points: int, parts: list[Any]) -> Any:
    """Joins accumulators and rows of points. A few points stay as they are, since an accumulator is large."""
    sums = [part for part in parts if isinstance(part, muster.Accumulator)]
    rows = [part for part in parts if not isinstance(part, muster.Accumulator)]
    earlier = _counts.total(sums) if sums else None
    if not rows:
        return earlier
    voters = np.concatenate(rows)
    return vote(muster.Points(voters), add_to=earlier) if sums or len(voters) > most_points else voters


def hough_accumulate(
    edges: da.Array,
    *,
    rho_step: float = 1,
    theta_step: float = DEGREE,
    min_theta: float = 0,
    max_theta: float = math.pi,
    mask: Array | None = None,
) -> Delayed:
    """`muster.hough_accumulate` of an image of shape (height, width)."""
    options: dict[str, Any] = {
        "rho_step": rho_step,
        "theta_step": theta_step,
        "min_theta": min_theta,
        "max_theta": max_theta,
    }
    with named("hough_accumulate"):
        grid = Grid.over(edges, mask)
        _refuse_lazy(**options)
        height, width = grid.array.shape
        space = _native.LineSpace({"height": height, "width": width, **options})
    grid.probe(muster.hough_accumulate)
    vote = partial(muster.hough_accumulate, shape=(height, width), **options)
    gather = partial(_gather_votes, vote, VOTES_A_CELL * space.rho_bins)
    tasks = Tasks(grid.arrays)
    parts = [
        tasks.add("votes", gather, [_add_search(tasks, muster.points, chunk)]) for chunk in grid.chunks()
    ]
    return tasks.result(
        tasks.add("accumulator", partial(_gather_votes, vote, -1), [tasks.reduce(gather, parts)])
    )


def hough_lines(
    edges: da.Array,
    votes: int = 100,
    *,
    rho_step: float = 1,
    theta_step: float = DEGREE,
    min_theta: float = 0,
    max_theta: float = math.pi,
    min_distance: float = 0,
    count: int | None = None,
    mask: Array | None = None,
) -> Delayed:
    """`muster.hough_lines` of an image of shape (height, width)."""
    if not is_lazy(votes, min_distance, count):
        muster.hough_lines(np.zeros((0, 0), np.uint8), votes, min_distance=min_distance, count=count)
    accumulator = hough_accumulate(
        edges, rho_step=rho_step, theta_step=theta_step, min_theta=min_theta, max_theta=max_theta, mask=mask
    )
    lines: Delayed = delayed(muster.hough_peaks)(accumulator, votes, min_distance=min_distance, count=count)
    return lines


def _shade(
    operation: str, shade: "partial[Array]", heights: da.Array, mask: Array | None, azimuths: Any
) -> da.Array:
    """Maps `shade` over chunks whose margins reach as far toward these suns as a shadow can come from."""
    distance = shade.keywords["max_distance"]
    with named(operation):
        grid = Grid.over(heights, mask)
        _refuse_lazy(**shade.keywords)
        if distance is None:
            raise wrong_type("max_distance is None, but a chunk must know how far away a shadow can start")
    dtype = grid.probe(shade).dtype
    with named(operation):
        if not math.isfinite(distance):
            raise invalid(f"max_distance is {distance}; it must be finite")
    cell_x, cell_y = one_or_pair("cell_size", shade.keywords["cell_size"])
    angles = np.radians(np.remainder(numbers("azimuths", azimuths), 360))
    # A sample lies between two cells, and one more covers rounding.
    margins = [
        (math.ceil(np.max(-cells, initial=0)) + 2, math.ceil(np.max(cells, initial=0)) + 2)
        for cells in (-np.cos(angles) * distance / cell_y, np.sin(angles) * distance / cell_x)
    ]
    return grid.with_margins(margins).map(shade, dtype)


def cast_shadows(
    heights: da.Array,
    azimuth: float,
    altitude: float,
    *,
    max_distance: float,
    cell_size: CellSize = 1,
    mask: Array | None = None,
) -> da.Array:
    """`muster.cast_shadows` of a map of shape (height, width), by the march, as a Dask array.

    Each chunk also reads the ground within `max_distance` toward the sun. No shadow is longer than the map's
    relief divided by tan(altitude), so that distance loses none.
    """
    shade = partial(
        muster.cast_shadows,
        azimuth=azimuth,
        altitude=altitude,
        cell_size=cell_size,
        method="march",
        max_distance=max_distance,
    )
    return _shade("cast_shadows", shade, heights, mask, azimuth)


def sun_hours(
    heights: da.Array,
    azimuths: Sequence[float] | Array,
    altitudes: Sequence[float] | Array,
    weights: float | Sequence[float] | Array = 1,
    *,
    max_distance: float,
    cell_size: CellSize = 1,
    mask: Array | None = None,
) -> da.Array:
    """`muster.sun_hours` of a map of shape (height, width), in the way of `cast_shadows`."""
    suns: dict[str, Any] = {"azimuths": azimuths, "altitudes": altitudes, "weights": weights}
    shade = partial(muster.sun_hours, **suns, cell_size=cell_size, method="march", max_distance=max_distance)
    return _shade("sun_hours", shade, heights, mask, azimuths)
