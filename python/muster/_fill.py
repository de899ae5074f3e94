"""Runs an operation whose output is a list: padded without waiting, or else whole and trimmed."""

import math
from collections.abc import Callable, Mapping

from muster import _native
from muster._call import Call, frames_in
from muster._lists import Kind, items_offset, require_can_wait, require_whole, trimmed
from muster._options import whole_number
from muster._places import ITEM_BYTES, Array, Shape

LEAST_AT_FIRST = 16
MOST_STAGING_BYTES = 2**28


def fill(
    call: Call,
    run: Callable[..., None],
    source: object,
    kind: type[Kind],
    batch: Shape,
    capacity: int | None,
    guess: int,
    options: Mapping[str, object],
    dtype: str | None = None,
) -> Kind:
    """`guess` is a count that few frames should pass. If one does, the operation runs again."""
    dtype = dtype or kind._dtype
    size = kind._columns * ITEM_BYTES[dtype]
    frames = frames_in(batch) if batch else 1
    offset = items_offset(frames)
    session = call.session

    if capacity is not None:
        capacity = whole_number("capacity", capacity, 0, _native.MAX_ITEMS // (frames or 1))
        total = offset + frames * capacity * size
        storage, address = call.words(total)
        session.zero(address, total)
        run(session, source, (address, address + offset, capacity, frames), **options)
        return kind._made(call, storage, dtype, batch, capacity, [])

    require_can_wait(call, "pass capacity= to get a padded one")
    slot_bytes = size * (frames or 1)
    needed = max(min(guess, (MOST_STAGING_BYTES - offset) // slot_bytes), LEAST_AT_FIRST)
    while True:
        # A long list's room is the array library's, so that it isn't kept after the call.
        room = offset + needed * slot_bytes
        storage = None
        if room <= MOST_STAGING_BYTES:
            address, room = session.staging(room)
        else:
            storage, address = call.words(room)
            call.held.append(storage)
        slots = (room - offset) // slot_bytes
        padded = (address, address + offset, slots, frames)
        run(session, source, padded, **options)
        found, incomplete = session.states(address, frames)
        needed = max(found, default=0)
        if needed <= slots:
            call.held[:] = [storage]  # the inputs are done with
            require_whole(found, incomplete, slots)
            return trimmed(call, kind, dtype, batch, padded, found)


def search(
    call: Call,
    run: Callable[..., None],
    image: _native.Array,
    mask: Array | None,
    kind: type[Kind],
    capacity: int | None,
    pixels_an_item: int,
    options: Mapping[str, object],
    dtype: str | None = None,
) -> Kind:
    """`fill`, for an operation on an image and its mask."""
    shape = image.shape
    pixels = math.prod(shape[-2:])
    call.place.check_count(pixels)
    options = {**options, "mask": call.mask(mask, shape)}
    return fill(call, run, image, kind, shape[:-2], capacity, pixels // pixels_an_item, options, dtype)
