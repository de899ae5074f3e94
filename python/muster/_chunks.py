"""A chunked image and its mask, cut alike, with the margins that an operation needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypeVar

import dask.array as da
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize, overlap_internal, trim_internal

from muster._errors import invalid, wrong_type
from muster._locate import place_of
from muster._places import Array
from muster._tasks import Key

Result = TypeVar("Result")


def require_dask(name: str, array: object) -> da.Array:
    if not isinstance(array, da.Array):
        raise wrong_type(
            f"{name} has the type {type(array).__name__}; pass a Dask array, such as dask.array.from_array "
            "makes, or the .data of a chunked xarray"
        )
    place_of(array._meta)  # refuses masked chunks
    if any(np.isnan(array.shape)):
        raise invalid(f"{name} has chunks of unknown size; call its compute_chunk_sizes() first")
    return array


class Chunk(NamedTuple):
    data: Key
    mask: Key | None
    box: tuple[int, ...]
    """Its own left, top, right and bottom in the image, and the x and y at which its margins start."""


def with_mask(operation: Callable[..., Array], data: Array, mask: Array | None = None) -> Array:
    return operation(data, mask=mask)


@dataclass(frozen=True)
class Grid:
    array: da.Array
    mask: da.Array | None
    margins: Sequence[tuple[int, int]] = ()  # before and after, for y and then x

    @classmethod
    def over(cls, array: da.Array, mask: Array | None, axes: tuple[int, ...] = (2,)) -> Self:
        array = require_dask("the input", array)
        if array.ndim not in axes:
            raise invalid(
                f"the input has the shape {array.shape}, but must be one gray image; "
                "use map_frames for a stack, and pick a channel of a colour image"
            )
        if array.ndim == 3:
            array = array.rechunk({2: -1})
        if mask is not None:
            if not isinstance(mask, da.Array):
                place_of(mask)  # refuses what is no array
            if tuple(mask.shape) != array.shape[:2]:
                raise invalid(f"mask has the shape {tuple(mask.shape)}, but needs {array.shape[:2]}")
            mask = require_dask(
                "mask", mask if isinstance(mask, da.Array) else da.from_array(mask, array.chunks[:2])
            )
        return cls(array, mask)._at_least([1] * min(array.ndim, 2))

    def _at_least(self, sides: Sequence[int]) -> Self:
        """Joins neighbouring chunks until none is shorter than these sides, or than the image."""
        chunks = {
            axis: ensure_minimum_chunksize(side, tuple(filter(None, self.array.chunks[axis])))
            if side < self.array.shape[axis]
            else -1
            for axis, side in enumerate(sides)
        }
        array = self.array.rechunk(chunks)
        return replace(
            self, array=array, mask=None if self.mask is None else self.mask.rechunk(array.chunks[:2])
        )

    def with_margins(self, margins: Sequence[tuple[int, int]]) -> Self:
        grid = self._at_least([max(margin) for margin in margins])
        is_cut = [len(sizes) > 1 for sizes in grid.array.chunks]
        return replace(
            grid, margins=[each if cut else (0, 0) for each, cut in zip(margins, is_cut, strict=True)]
        )

    def probe(self, operation: Callable[..., Result]) -> Result:
        """Runs an operation on an empty image of this type, which checks its options."""
        empty = np.zeros((0, 0, *self.array.shape[2:])[: self.array.ndim], self.array.dtype)
        return operation(empty, mask=None if self.mask is None else np.zeros((0, 0), self.mask.dtype))

    @cached_property
    def arrays(self) -> list[da.Array]:
        """The image and any mask, with the margins on each chunk."""
        arrays = [self.array] if self.mask is None else [self.array, self.mask]
        return (
            [overlap_internal(each, dict(enumerate(self.margins))) for each in arrays]
            if self.margins
            else arrays
        )

    def bands(self) -> list[list[Chunk]]:
        """The rows of chunks, from the top down. A one-dimensional array has one chunk in each."""
        ys, xs = ([0, *accumulate(sizes)] for sizes in (*self.array.chunks, (1,))[:2])
        axes = self.array.ndim
        (above, _), (before, _) = self.margins or [(0, 0), (0, 0)]
        return [
            [
                Chunk(
                    (self.arrays[0].name, *(row, column, 0)[:axes]),
                    None if self.mask is None else (self.arrays[1].name, row, column),
                    (left, top, xs[column + 1], ys[row + 1], max(left - before, 0), max(top - above, 0)),
                )
                for column, left in enumerate(xs[:-1])
            ]
            for row, top in enumerate(ys[:-1])
        ]

    def chunks(self) -> list[Chunk]:
        return [chunk for band in self.bands() for chunk in band]

    def map(self, operation: Callable[..., Array], dtype: Any) -> da.Array:
        """The image that an operation makes of each chunk, less the margins."""
        meta = self.array._meta.astype(dtype)
        mapped = da.map_blocks(with_mask, operation, *self.arrays, dtype=dtype, meta=meta)
        trimmed: da.Array = trim_internal(mapped, dict(enumerate(self.margins)), "none")
        return trimmed
