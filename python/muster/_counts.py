"""Histograms and Hough accumulators.

Their storage is that of the C++ library's bin_counts: for each frame and channel, a row of bins and then the
counts below, above and NaN, and the incomplete flag.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from muster import _native
from muster._call import Call, Stored, frames_in
from muster._errors import invalid, wrong_type
from muster._places import Array, Columns, Shape

EXTRA_WORDS = 4
BELOW, ABOVE, NAN, INCOMPLETE = range(EXTRA_WORDS)

# The address, the bins, the channels and the number of frames.
CountsPlace: TypeAlias = tuple[int, int, int, int]


@dataclass(frozen=True)
class Binning:
    """Even bins from `low` to `high`, or else the given edges."""

    bins: int
    low: float | None = None
    high: float | None = None
    edges: tuple[float, ...] | None = None


@dataclass(frozen=True)
class LineGrid:
    height: int
    width: int
    rho_step: float
    theta_step: float
    min_theta: float
    max_theta: float

    def space(self) -> _native.LineSpace:
        return _native.LineSpace(vars(self))


class Counts(Stored):
    _batch: Shape
    _channels: Shape  # empty, or the one axis before the bins
    _bins: int
    _meaning: Any  # what the bins stand for
    _most: int  # no count is larger

    @property
    def counts(self) -> Array:
        """int64, with the batch's axes, then any channels or angles, and then the bins."""
        return self._field(range(self._bins))

    def __repr__(self) -> str:
        return (
            f"<muster.{type(self).__name__}: counts of shape {(*self._batch, *self._channels, self._bins)}>"
        )

    def _field(self, columns: Columns) -> Array:
        shape = (*self._batch, *self._channels, self._bins + EXTRA_WORDS)
        return self._place.field(self._storage, 0, "int64", shape, columns)

    def _size(self) -> int:
        return 8 * math.prod(self._batch) * math.prod(self._channels) * (self._bins + EXTRA_WORDS)

    def _at(self, address: int) -> CountsPlace:
        return address, self._bins, math.prod(self._channels), frames_in(self._batch)

    def _input(self, call: Call) -> CountsPlace:
        return self._at(call.keep("the counts", self))

    @classmethod
    def _output(
        cls, call: Call, batch: Shape, channels: Shape, bins: int, meaning: object, most: int, start: object
    ) -> tuple[Self, CountsPlace]:
        """New counts, which hold a copy of `start` if there is one, and are otherwise unset."""
        made = cls.__new__(cls)
        made._place, made._batch, made._channels, made._bins = call.place, batch, channels, bins
        made._meaning, made._most = meaning, most
        if start is not None:
            if not isinstance(start, cls):
                raise wrong_type(f"add_to is a {type(start).__name__}, not a muster.{cls.__name__}")
            if (start._batch, start._channels, start._meaning) != (batch, channels, meaning):
                raise invalid(
                    f"add_to is {start}, whose shape or bins differ from those of this call's {made}"
                )
            made._most += start._most
        call.place.check_count(made._most)
        made._storage, address = call.words(made._size())
        if isinstance(start, cls):
            call.session.copy(address, call.keep("add_to", start), made._size())
        return made, made._at(address)


class Histogram(Counts):
    """Counts of samples. Each is counted once: in a bin, or as below, above or NaN.

    The counts are arrays of the input's library, on the input's device.
    """

    _meaning: Binning

    @property
    def below(self) -> Array:
        """The samples before the first bin, for each frame and channel."""
        return self._field(self._bins + BELOW)

    @property
    def above(self) -> Array:
        """The samples at or past the last edge."""
        return self._field(self._bins + ABOVE)

    @property
    def nan(self) -> Array:
        """The samples that are NaN."""
        return self._field(self._bins + NAN)

    @property
    def edges(self) -> NDArray[np.float64]:
        """A NumPy array. Bin i runs from edges[i] up to, and not including, edges[i + 1]."""
        binning = self._meaning
        if binning.low is None or binning.high is None:
            return np.array(binning.edges)
        return np.linspace(binning.low, binning.high, binning.bins + 1)


class Accumulator(Counts):
    """Hough votes. `counts` has a row for each of `theta`, and a column for each of `rho`."""

    _meaning: LineGrid

    @property
    def theta(self) -> NDArray[np.float32]:
        """A NumPy array, in radians."""
        return np.array(self._meaning.space().thetas(), np.float32)

    @property
    def rho(self) -> NDArray[np.float32]:
        """A NumPy array, in pixels."""
        return np.array(self._meaning.space().rhos(), np.float32)

    @property
    def incomplete(self) -> Array:
        """1 for each frame whose points had lost items or lay outside the image, and otherwise 0."""
        frame_words = self._channels[0] * (self._bins + EXTRA_WORDS)
        return self._place.field(
            self._storage, 0, "int64", (*self._batch, frame_words), self._bins + INCOMPLETE
        )


Kind = TypeVar("Kind", bound=Counts)


def concatenate(parts: Sequence[Kind], batch: Shape) -> Kind:
    """The frames of several counts, as one batch."""
    result = copy.copy(parts[0])
    result._batch = batch
    with Call("concatenate", result) as call:
        result._storage, address = call.words(result._size())
        for part in parts:
            call.session.copy(address, call.keep("counts", part), part._size())
            address += part._size()
    return result


def total(parts: Sequence[Kind]) -> Kind:
    """The sum of whole counts of one shape, in a library whose arrays can be added."""
    result = copy.copy(parts[0])
    result._storage = sum((part._storage for part in parts[1:]), parts[0]._storage)
    result._most = sum(part._most for part in parts)
    return result
