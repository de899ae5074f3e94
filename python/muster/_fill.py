"""Runs an operation whose output is a list: padded without waiting, or else whole and trimmed."""

import math
from collections.abc import Callable
from typing import Any

from muster import _native
from muster._call import Call, frames_in
from muster._lists import ALIGNMENT, Kind, items_offset, require_can_wait, require_whole, trimmed
from muster._options import whole_number
from muster._places import ITEM_BYTES, Array, Shape

SPARE_SLOTS = 16
MOST_BYTES_AT_FIRST = 2**28
MOST_REMEMBERED = 256
FORGETTING = 0.9

# For an operation and a guess, the longest of the recent lists. It only sizes the first try.
_recent_lengths: dict[tuple[object, int], int] = {}


def fill(
    call: Call,
    run: Callable[..., None],
    source: object,
    kind: type[Kind],
    batch: Shape,
    capacity: int | None,
    guess: int,
    options: dict[str, Any],
    dtype: str | None = None,
) -> Kind:
    """`guess` is a count that few frames should pass. If one does, the operation runs again."""
    dtype = dtype or kind._dtype
    frames, offset = (frames_in(batch), items_offset(math.prod(batch))) if batch else (1, ALIGNMENT)
    item_bytes = kind._columns * ITEM_BYTES[dtype]
    slot_bytes = frames * item_bytes
    session = call.session

    if capacity is not None:
        capacity = whole_number("capacity", capacity, 0, _native.MAX_ITEMS // (frames or 1))
        storage, address = call.words(offset + capacity * slot_bytes)
        padded = address, address + offset, capacity, frames
        run(session, source, padded, options)
        session.zero_padding(padded, item_bytes)
        return kind._made(call, storage, dtype, batch, capacity, [])

    require_can_wait(call, "pass capacity= to get a padded one")
    recent = _recent_lengths.get((run, guess), 0)
    slots = min(recent * 3 // 2 or guess, MOST_BYTES_AT_FIRST // (slot_bytes or 1)) + SPARE_SLOTS
    while True:
        storage, address = call.words(offset + slots * slot_bytes, dtype)
        padded = address, address + offset, slots, frames
        run(session, source, padded, options)
        found, incomplete = session.states(address, frames)
        needed = max(found) if found else 0
        if needed <= slots:
            break
        slots, storage = needed, None

    if len(_recent_lengths) > MOST_REMEMBERED:
        _recent_lengths.clear()
    _recent_lengths[run, guess] = max(needed, int(recent * FORGETTING))
    if incomplete:
        require_whole(found, incomplete, slots)
    if frames == 1 and slots <= 2 * (needed + SPARE_SLOTS):
        call.has_ended = True
        return kind._made(call, storage, dtype, batch, None, found)
    call.held[:] = [storage]  # the inputs are done with
    return trimmed(call, kind, dtype, batch, padded, found)


def search(
    call: Call,
    run: Callable[..., None],
    image: _native.Array,
    mask: Array | None,
    kind: type[Kind],
    capacity: int | None,
    pixels_an_item: int,
    options: dict[str, Any],
    dtype: str | None = None,
) -> Kind:
    """`fill`, for an operation on an image and its mask."""
    shape = image.shape
    pixels = math.prod(shape[-2:])
    call.place.check_count(pixels)
    options["mask"] = None if mask is None else call.mask(mask, shape)
    return fill(call, run, image, kind, shape[:-2], capacity, pixels // pixels_an_item, options, dtype)
