import numpy as np
import pytest
from harness import CAMERA, TEST_DATA, muster, save
from scenes import (
    COPIES,
    DASHED_LANE,
    SOLID_LANE,
    STROKES,
    assert_choices_repeat,
    copy_of,
    needs_photographs,
    painted,
    strokes,
)


def segments(*arguments):
    return muster("segments", *arguments).numbers("x1", "y1", "x2", "y2")


def along(found, lane):
    """The lengths of the segments on the road whose ends are both near the lane."""
    horizon, reach = 420, 14
    dx, dy = lane[1] - lane[0]
    ends = np.reshape(found, (-1, 2, 2))
    near = abs((ends - lane[0]) @ (dy, -dx)) / np.hypot(dx, dy) <= reach
    kept = ends[(near & (ends[..., 1] > horizon)).all(1)]
    return np.linalg.norm(kept[:, 1] - kept[:, 0], axis=1)


def test_an_edge_map_gives_its_strokes():
    result = muster("segments", save("edges.png", strokes()), "--edges")
    assert result.output.startswith(b"file,x1,y1,x2,y2\n")
    assert result.numbers("x1", "y1", "x2", "y2") == STROKES


def test_a_drawing_gives_each_stroke_once():
    found = segments(save("ink.png", ~strokes()))
    assert len(found) == len(STROKES)
    assert abs(np.subtract(sorted(found), STROKES)).max() <= 4


@pytest.mark.parametrize(
    ("options", "kept"),
    [("--min-length 120", [0, 2]), ("--votes 105", [0, 1]), ("--max 1", [0]), ("--theta-range -10 10", [1])],
)
def test_options_leave_strokes_out(options, kept):
    found = segments(save("edges.png", strokes()), "--edges", *options.split())
    assert found == [STROKES[index] for index in kept]


def test_max_gap():
    halves = [(20, 30, 100, 30), (109, 30, 180, 30)]
    assert segments(save("edges.png", strokes(halves)), "--edges", "--max-gap", 7) == halves
    assert segments("edges.png", "--edges", "--max-gap", 8) == [(20, 30, 180, 30)]


def test_min_distance():
    pair = [(20, 30, 200, 30), (30, 38, 190, 38)]
    assert segments(save("edges.png", strokes(pair)), "--edges", "--min-distance", 0) == pair
    assert segments("edges.png", "--edges", "--min-distance", 10) == pair[:1]


def test_max_is_not_cut_short_by_a_default():
    short = (150, 60, 159, 60)
    assert segments(save("edges.png", strokes([*STROKES, short])), "--edges") == STROKES
    assert segments("edges.png", "--edges", "--max", 4) == [*STROKES, short]
    assert segments("edges.png", "--edges", "--max", 4, "--min-length", 20) == STROKES


def test_the_mask_cuts_strokes():
    mask = save("mask.png", np.indices(strokes().shape)[1] < 80)
    assert segments(save("edges.png", strokes()), "--edges", "--mask", mask) == [STROKES[1], (20, 30, 79, 30)]


def test_the_chosen_flags_give_the_same_segments():
    assert_choices_repeat("segments", CAMERA)


def test_draw_stops_at_the_ends():
    muster("segments", save("edges.png", strokes(STROKES[2:])), "--edges", "--draw", "drawn.png")
    marks = painted("drawn.png")
    assert marks[strokes(STROKES[2:]) > 0].all()
    y, x = np.argwhere(marks).T
    assert (x.min(), y.min(), x.max(), y.max()) == pytest.approx(STROKES[2], abs=2)


@needs_photographs
@COPIES
def test_both_lanes_of_the_road(scale, brightness, suffix):
    found = segments(copy_of(TEST_DATA / "photos/road_lanes.jpg", scale, brightness, suffix))
    solid, dashed = (along(np.divide(found, scale), lane) for lane in (SOLID_LANE, DASHED_LANE))
    assert 1 <= len(solid) <= 4  # a stripe has two edges
    assert solid.max() > 250
    assert 2 <= len(dashed) <= 6
    assert len(found) < 100
