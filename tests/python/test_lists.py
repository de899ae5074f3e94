"""Trimmed and padded lists, and what they say of lost items."""

import numpy as np
import pytest
from cases import assert_same, scene

import muster

FRAMES = np.zeros((3, 4, 6), np.uint8)
FRAMES[0, 1, 2:5] = FRAMES[2, 3, 0] = 1


def code_of(call):
    with pytest.raises(muster.Error) as raised:
        call()
    return raised.value.code


def test_a_trimmed_batch_joins_its_frames():
    found = muster.points(FRAMES)
    assert (len(found), found.capacity, found.found.tolist()) == (4, None, [3, 0, 1])
    assert found.xy.tolist() == [[2, 1], [3, 1], [4, 1], [0, 3]]
    for frame, alone in zip(found.frames(), FRAMES, strict=True):
        assert_same(frame, muster.points(alone))


@pytest.mark.parametrize("frames", [31, 32, 33, 70])
def test_each_frame_of_a_long_batch_has_its_own_count(library, frames):
    """Frame n has n points. A GPU reads the counts 32 to a block."""
    batch = (np.arange(80).reshape(8, 10) < np.arange(1, frames + 1)[:, None, None]).astype(np.uint8)
    found = muster.points(library.put(batch))
    assert [len(frame) for frame in found.frames()] == list(range(1, frames + 1))


def test_a_padded_batch_counts_what_it_has_no_room_for():
    padded = muster.points(FRAMES, capacity=2)
    assert (padded.capacity, padded.found.tolist(), padded.incomplete.tolist()) == (2, [3, 0, 1], [0, 0, 0])
    assert padded.xy.tolist() == [[[2, 1], [3, 1]], [[0, 0], [0, 0]], [[0, 3], [0, 0]]]
    assert code_of(padded.trim) == code_of(padded.frames) == "overflow"
    assert code_of(lambda: len(padded)) == "invalid_argument"
    partial = padded.trim(partial=True)
    assert (partial.xy.tolist(), partial.found.tolist()) == ([[2, 1], [3, 1], [0, 3]], [3, 0, 1])


@pytest.mark.parametrize("capacity", [1, 7, 33, 5001])
def test_padding_is_zero_whatever_the_memory_held(library, capacity):
    frames = np.stack([scene(seed=seed) for seed in range(3)])
    frames[1] = 0
    muster.select(library.put(np.full((3, 80, 80), 255, np.uint8)), capacity=capacity)
    expected = [np.pad(frame[frame > 240], (0, capacity))[:capacity] for frame in frames]
    found = muster.select(library.put(frames), above=240, capacity=capacity)
    np.testing.assert_array_equal(library.get(found.values), expected)


def test_no_capacity_only_counts():
    counted = muster.points(FRAMES, capacity=0)
    assert (counted.found.tolist(), counted.xy.shape) == ([3, 0, 1], (3, 0, 2))


def test_a_loss_is_passed_on():
    short = muster.fast(scene(), capacity=3)
    for lossy in short, short.trim(partial=True):
        assert code_of(lambda lossy=lossy: muster.keep_strongest(lossy)) == "incomplete"
        later = muster.keep_strongest(lossy, capacity=9)
        assert (later.incomplete, later.found) == (1, 3)
        assert code_of(later.trim) == "incomplete"


def test_lists_of_changing_length(library):
    """The room for each comes from those before it: too little, enough, or far too much."""
    for level in 240, 100, 101, 0, 240, 255, 50:
        found = muster.points(library.put(scene()), above=level)
        assert library.get(found.xy).tolist() == np.argwhere(scene() > level)[:, ::-1].tolist()


def test_a_result_is_not_changed_by_later_calls():
    first = muster.points(FRAMES)
    muster.points(np.ones_like(FRAMES))
    assert first.xy.tolist() == [[2, 1], [3, 1], [4, 1], [0, 3]]
