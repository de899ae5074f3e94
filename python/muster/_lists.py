"""Lists of found items, and their two layouts.

A list's storage starts with two words for each frame: how many items were found, and whether the list is
incomplete. The items come after them. A padded list has `capacity` slots for each frame, as the C++ library
wants. In a trimmed one each frame's items follow the last frame's.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

from muster import _native
from muster._call import Call, Stored, frames_in
from muster._errors import failure, wrong_type
from muster._places import ITEM_BYTES, Array, Columns, Shape

STATE_BYTES = 16
ALIGNMENT = 256  # JAX copies an array that starts anywhere else

# The addresses of the states and the items, the capacity, and the number of frames.
ListPlace: TypeAlias = tuple[int, int, int, int]


def items_offset(frames: int) -> int:
    return -(-frames * STATE_BYTES // ALIGNMENT) * ALIGNMENT


class Items(Stored):
    """What an operation found. Its fields are arrays of the input's library, on the input's device.

    A *trimmed* list has one row for each item. For a batch, each frame's rows follow those of the frame
    before, and `frames()` splits them. A *padded* list, from a call with `capacity=`, has the batch's axes
    and then `capacity` rows, of which those past a frame's count are zero.
    """

    _columns: ClassVar[int] = 1
    _dtype: str
    _batch: Shape
    _capacity: int | None
    _stored: list[int]  # for each frame of a trimmed list

    @property
    def capacity(self) -> int | None:
        """The rows of each frame of a padded list, or None for a trimmed one."""
        return self._capacity

    @property
    def found(self) -> Array:
        """How many items each frame had, even if that is past the capacity. It has the batch's shape."""
        return self._place.field(self._storage, 0, "int64", (*self._batch, 2), 0)

    @property
    def incomplete(self) -> Array:
        """1 for each frame that was made from a list that had lost items, and otherwise 0.

        Whether this list lost any itself shows in `found`, which is then past the capacity.
        """
        return self._place.field(self._storage, 0, "int64", (*self._batch, 2), 1)

    def trim(self, *, partial: bool = False) -> Self:
        """Waits, and returns the list without its padding.

        It raises if items were lost, here or in an earlier stage, unless `partial` is true.
        """
        if self._capacity is None:
            return self
        with Call("trim", self) as call:
            require_can_wait(call, "do that after the capture")
            padded = as_input(call, "the list", self)
            found, incomplete = call.session.states(padded[0], padded[3])
            if not partial:
                require_whole(found, incomplete, self._capacity)
            return trimmed(call, type(self), self._dtype, self._batch, padded, found)

    def frames(self) -> list[Self]:
        """A trimmed list for each frame of the batch, in row-major order. A padded list is trimmed first."""
        whole = self.trim()
        starts = accumulate(whole._stored, initial=0)
        return [
            frames_of(whole, index, index + 1, start, ())
            for index, start in zip(range(len(whole._stored)), starts, strict=False)
        ]

    def __getstate__(self) -> dict[str, Any]:
        exact = self if self._capacity is not None else frames_of(self, 0, len(self._stored), 0, self._batch)
        return Stored.__getstate__(exact)

    def __len__(self) -> int:
        if self._capacity is not None:
            raise wrong_type("len: a padded list's length is on its device; use .found, or .trim() to wait")
        return sum(self._stored)

    def __repr__(self) -> str:
        size = f"{len(self)} items" if self._capacity is None else f"capacity {self._capacity}"
        return f"<muster.{type(self).__name__}: {size}{f', batch {self._batch}' if self._batch else ''}>"

    def _item_bytes(self) -> int:
        return self._columns * ITEM_BYTES[self._dtype]

    def _field(self, columns: Columns, dtype: str | None = None) -> Array:
        """Those columns of the items, each seen as a row of numbers of that type."""
        dtype = dtype or self._dtype
        rows = (sum(self._stored),) if self._capacity is None else (*self._batch, self._capacity)
        shape = (*rows, self._item_bytes() // ITEM_BYTES[dtype])
        return self._place.field(self._storage, items_offset(math.prod(self._batch)), dtype, shape, columns)

    def _first_columns(self, count: int) -> Array:
        """OpenCV takes only contiguous points. But a padded list's stay a view, which a graph can refill."""
        view = self._field(range(count))
        return view if self._capacity is not None or count == self._columns else self._place.compact(view)

    def _gather(self, call: Call, shape: Shape, fields: Sequence[tuple[_native.Array, int]]) -> None:
        """Makes this a trimmed list of packed fields, each so many columns wide. `shape` is (..., items)."""
        frames, length = frames_in(shape[:-1]), shape[-1]
        offset = items_offset(frames)
        storage, address = call.words(offset + frames * length * self._item_bytes())
        call.session.zero(address, offset + frames * length * self._item_bytes())
        call.session.set_states(address, frames, length)
        for field, columns in fields:
            size = columns * ITEM_BYTES[self._dtype]
            call.session.copy(address + offset, field.address, size, frames * length, self._item_bytes())
            offset += size
        self.__dict__ = self._made(call, storage, self._dtype, shape[:-1], None, [length] * frames).__dict__

    @classmethod
    def _made(
        cls, call: Call, storage: Any, dtype: str, batch: Shape, capacity: int | None, stored: list[int]
    ) -> Self:
        made = cls.__new__(cls)
        made._place, made._storage, made._dtype = call.place, storage, dtype
        made._batch, made._capacity, made._stored = batch, capacity, stored
        return made


Kind = TypeVar("Kind", bound=Items)


def require_can_wait(call: Call, advice: str) -> None:
    if call.session.is_capturing:
        raise failure(
            "capture", f"trimming a list waits for the GPU, which a captured stream can't; {advice}"
        )


def require_whole(found: list[int], incomplete: bool, capacity: int) -> None:
    if found and max(found) > capacity:
        raise failure(
            "overflow",
            f"the list needs a capacity of {max(found)} but has {capacity}; "
            "trim(partial=True) returns what it holds",
        )
    if incomplete:
        raise failure(
            "incomplete",
            "the input had lost items, or had points outside the image; give the earlier call more capacity, "
            "or give this one a capacity, and read its .incomplete",
        )


def trimmed(
    call: Call, kind: type[Kind], dtype: str, batch: Shape, padded: ListPlace, found: list[int]
) -> Kind:
    """A copy of the items that a padded list stores."""
    states, items, capacity, frames = padded
    size = kind._columns * ITEM_BYTES[dtype]
    stored = [min(count, capacity) for count in found]
    offset = items_offset(frames)
    storage, address = call.words(offset + sum(stored) * size)
    if frames == 1 and items == states + offset:
        call.session.copy(address, states, offset + stored[0] * size)
    else:
        call.session.copy(address, states, frames * STATE_BYTES)
        for frame, count in enumerate(stored):
            call.session.copy(address + offset, items + frame * capacity * size, count * size)
            offset += count * size
    return kind._made(call, storage, dtype, batch, None, stored)


def as_input(call: Call, name: str, items: Items) -> ListPlace:
    """A list as the library reads it. The frames of a trimmed batch are copied, to pad them again."""
    states = call.keep(name, items)
    frames = math.prod(items._batch)
    first = states + items_offset(frames)
    if items._capacity is not None:
        return states, first, items._capacity, frames
    capacity = max(items._stored, default=0)
    if capacity * frames == len(items):
        return states, first, capacity, frames
    size = items._item_bytes()
    storage, padded = call.words(frames * capacity * size)
    call.held.append(storage)
    for frame, count in enumerate(items._stored):
        call.session.copy(padded + frame * capacity * size, first, count * size)
        first += count * size
    return states, padded, capacity, frames


def frames_of(items: Kind, first: int, end: int, first_item: int, batch: Shape) -> Kind:
    """An exact copy of a run of a trimmed list's frames, before which it has `first_item` items."""
    stored, size = items._stored[first:end], items._item_bytes()
    with Call("frames", items) as call:
        source, offset = call.keep("the list", items), items_offset(len(stored))
        storage, address = call.words(offset + sum(stored) * size)
        call.session.copy(address, source + first * STATE_BYTES, len(stored) * STATE_BYTES)
        source += items_offset(len(items._stored)) + first_item * size
        call.session.copy(address + offset, source, sum(stored) * size)
        return type(items)._made(call, storage, items._dtype, batch, None, stored)


def concatenate(parts: Sequence[Kind], batch: Shape) -> Kind:
    """The frames of several trimmed lists, as one batch."""
    first = parts[0]
    stored = [count for part in parts for count in part._stored]
    size, offset = first._item_bytes(), items_offset(len(stored))
    with Call("concatenate", first) as call:
        storage, states = call.words(offset + sum(stored) * size)
        items = states + offset
        for part in parts:
            source, frames = call.keep("a list", part), len(part._stored)
            call.session.copy(states, source, frames * STATE_BYTES)
            call.session.copy(items, source + items_offset(frames), len(part) * size)
            states += frames * STATE_BYTES
            items += len(part) * size
        return type(first)._made(call, storage, first._dtype, batch, None, stored)


def expect(name: str, value: object, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise wrong_type(
            f"{name} has the type {type(value).__name__}, and not muster.{kind.__name__}; "
            f"muster.{kind.__name__}(xy) makes one from an array"
        )
    return value
