import json

import numpy as np
import pytest
import reference
from harness import CAMERA, ROCKET, TEST_DATA, load, muster, noise, save, save_tiff
from scenes import (
    COPIES,
    DASHED_LANE,
    SOLID_LANE,
    STROKES,
    assert_choices_repeat,
    chosen_flags,
    copy_of,
    needs_photographs,
    painted,
    strokes,
)

IMAGE = load(CAMERA)[260:420, 200:400]
EDGES = reference.canny(IMAGE, 100, 250)
ALL_LINES = reference.hough_lines(EDGES, 0)
STROKE_LINES = [(30, 90, 201), (40, 0, 112), (-14, 135, 102)]


def lines(*arguments):
    return muster("lines", *arguments).numbers("rho", "theta_deg", "votes")


def through(found, points, reach):
    """The lines that pass within `reach` of all the points."""
    return [
        (rho, degrees, votes)
        for rho, degrees, votes in found
        for normal in [(np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))]
        if abs(np.dot(points, normal) - rho).max() <= reach
    ]


@pytest.mark.parametrize("votes", [0, 40])
def test_an_edge_map_gives_every_line_of_the_transform(votes):
    result = muster("lines", save("edges.png", EDGES), "--edges", "--votes", votes, "--min-distance", 0)
    assert result.output.startswith(b"file,rho,theta_deg,votes\n")
    assert result.numbers("rho", "theta_deg", "votes") == [line for line in ALL_LINES if line[2] > votes]


def test_own_thresholds_give_the_same_as_their_edge_map():
    options = ("--blur", 0, "--low", 100, "--high", 250, "--votes", 0, "--min-distance", 0)
    assert lines(save("image.png", IMAGE), *options) == ALL_LINES


@pytest.mark.parametrize("most", [0, 3, 2000])
def test_max_without_votes_keeps_the_strongest(most):
    assert lines(save("edges.png", EDGES), "--edges", "--max", most, "--min-distance", 0) == ALL_LINES[:most]


def test_max_on_a_photograph_starts_with_the_default_lines_and_is_always_reached():
    usual, many = lines(ROCKET), lines(ROCKET, "--max", 200)
    assert lines(ROCKET, "--max", 5) == usual[:5]
    assert len(many) == 200
    assert set(usual) < set(many)


def test_the_chosen_flags_give_the_same_lines():
    assert_choices_repeat("lines", CAMERA)


@pytest.mark.parametrize("kind", [np.bool_(1), np.uint8(1), np.uint8(255), np.uint16(256), np.float32(0.25)])
def test_edge_maps_of_any_type_need_no_options(kind):
    edges = (strokes() > 0) * kind
    result = muster("lines", save("edges.tif", edges), "--edges")
    assert result.numbers("rho", "theta_deg", "votes") == STROKE_LINES
    assert "isn't zero" not in result.messages


@pytest.mark.parametrize(
    ("name", "image", "cause"),
    [("photo.png", IMAGE, "photograph"), ("ink.png", ~strokes(), "invert"), ("lossy.jpg", strokes(), "JPEG")],
)
def test_what_is_no_edge_map_is_named(name, image, cause):
    assert cause in muster("lines", save(name, image), "--edges").messages


def test_a_drawing_gives_each_stroke_once():
    found = lines(save("ink.png", ~strokes()))
    assert len(found) == len(STROKES)
    assert all(through(found, np.reshape(stroke, (2, 2)), 4) for stroke in STROKES)


def test_the_default_votes_keep_all_of_a_grid_and_nothing_of_noise():
    y, x = np.indices((600, 600))
    assert len(lines(save("grid.png", (x % 20 == 5) | (y % 20 == 5)), "--edges")) == 60
    assert lines(save("noise.png", noise((300, 400)) < 20), "--edges") == []


def test_min_distance_merges_across_the_seam():
    column = save("column.png", strokes([(20, 0, 20, 59)], (60, 60)))
    assert len(lines(column, "--edges", "--votes", 30, "--min-distance", 0)) == 3
    assert lines(column, "--edges", "--votes", 30, "--min-distance", 2) == [(20, 0, 60)]


def test_min_run_keeps_a_short_row_of_dots_from_voting():
    edges = strokes(STROKES[:1])
    edges[100, ::3] = 255
    assert lines(save("edges.png", edges), "--edges") == [(30, 90, 201), (100, 90, 80)]
    assert lines("edges.png", "--edges", "--min-run", 30) == [(30, 90, 201)]


def test_an_angle_range_may_cross_zero():
    found = lines(save("edges.png", strokes()), "--edges", "--theta-range", -50, 10)
    assert found == [(40, 0, 112), (14, -45, 102)]


def test_numbers_are_tidy():
    options = ("--rho", 0.3, "--theta", 0.1, "--theta-range", 89.7, 90.3, "--max", 1, "--format", "json")
    output = muster("lines", save("edges.png", strokes()), "--edges", *options).output
    assert b'"rho":30,"theta_deg":90,' in output
    assert json.loads(output)["votes"] == 201


def test_only_what_the_mask_admits_votes():
    mask = save("mask.png", np.indices(strokes().shape)[1] < 80)
    assert lines(save("edges.png", strokes()), "--edges", "--mask", mask) == [(40, 0, 112), (30, 90, 60)]


@pytest.mark.parametrize("command", ["lines", "lines --edges", "lines --max 3", "segments", "circles"])
def test_blank_and_tiny_images_give_a_header_and_no_rows(command):
    save("blank.png", np.zeros((50, 70), np.uint8))
    save_tiff("pixel.tif", np.zeros((1, 1), np.float32))
    tiny = [] if "--max" in command else [save("tiny.png", noise((4, 5)))]
    result = muster(*command.split(), "blank.png", "pixel.tif", *tiny, "--draw", "out/")
    assert result.output.startswith(b"file,")
    assert result.rows() == []


def test_a_grid_too_fine_for_one_image_fails_that_file():
    save("wide.png", np.zeros((1, 30000), np.uint8))
    save("small.png", strokes())
    result = muster("lines", "wide.png", "small.png", "--edges", "--rho", 0.01, "--theta", 45, status=1)
    assert "wide.png: the accumulator would be too large" in result.messages
    assert result.files() == ["small.png"]


def test_an_accumulator_too_large_to_draw_is_refused():
    options = ("--edges", "--rho", 0.005, "--theta", 0.1, "--accumulator", "votes.png")
    assert "too large to draw" in muster("lines", save("edges.png", strokes()), *options, status=1).messages


def test_draw_crosses_the_whole_image():
    muster("lines", save("edges.png", strokes(STROKES[:2])), "--edges", "--draw", "drawn.png")
    marks = painted("drawn.png")
    assert marks[30].all()
    assert marks[:, 40].all()
    assert not marks[33:, 43:].any()


def test_the_accumulator_is_brightest_at_the_line():
    muster("lines", save("edges.png", strokes([(0, 150, 150, 0)])), "--edges", "--accumulator", "votes.png")
    area = load("votes.png")[66:430, 94:858].astype(int)  # within the axes
    y, x = np.unravel_index((area[..., 0] + area[..., 1]).argmax(), area.shape[:2])
    assert x / area.shape[1] * 180 == pytest.approx(45, abs=1.5)
    assert (0.5 - y / area.shape[0]) * 600 == pytest.approx(106, abs=5)


@needs_photographs
@COPIES
def test_both_lanes_of_the_road(scale, brightness, suffix):
    found = lines(copy_of(TEST_DATA / "photos/road_lanes.jpg", scale, brightness, suffix))
    for lane in (SOLID_LANE, DASHED_LANE):
        assert len(through(found, scale * lane, scale * 14)) == 1
    vanishing_point = scale * np.array([(640, 420)])
    assert len(found) - len(through(found, vanishing_point, scale * 25)) <= 6
    assert len(found) <= 16


@needs_photographs
@COPIES
def test_the_lines_of_the_facade(scale, brightness, suffix):
    found = lines(copy_of(TEST_DATA / "photos/facade.png", scale, brightness, suffix))
    door_posts = [[(222, 270), (222, 440)], [(313, 270), (314, 440)]]
    lintels, sills = [(50, 34), (680, 27)], [(50, 152), (680, 143)]
    for ends in [*door_posts, lintels, sills]:
        assert through(found, scale * np.array(ends), scale * 10), ends
    tilts = np.array([abs((degrees + 45) % 90 - 45) for _, degrees, _ in found])
    assert 15 <= len(found) <= 40
    assert (tilts < 5).mean() > 0.85


def test_the_chosen_flags_repeat_a_padded_list():
    first = muster("lines", CAMERA, "--max", 60)
    assert "reach --max" in first.messages
    assert muster("lines", CAMERA, "--max", 60, *chosen_flags(first)).output == first.output


@pytest.mark.parametrize("step", [1.5, 45, 90])
def test_a_range_includes_the_angle_that_it_ends_on(step):
    options = ("--edges", "--theta", step, "--theta-range", 0, 90, "--votes", 150)
    assert lines(save("strokes.png", strokes()), *options) == STROKE_LINES[:1]


def test_dashed_and_dotted_lines_need_no_options():
    image = np.full((400, 600), 200, np.uint8)
    for y, dash, period in [(100, 4, 9), (200, 6, 10), (300, 12, 22)]:
        image[y : y + 2, 40:560][:, np.arange(520) % period < dash] = 0
    found = sorted((rho, degrees) for rho, degrees, _ in lines(save("dashes.png", image)))
    assert np.array(found) == pytest.approx(np.array([(100, 90), (200, 90), (300, 90)]), abs=3)


def test_bold_print_does_not_hide_a_pages_border():
    image = np.full((400, 500), 170, np.uint8)
    image[50:350, 100:400] = 235
    ink = np.random.default_rng(1).random((60, 60)) < 0.15
    image[80:320, 130:370][np.kron(ink, np.ones((4, 4), bool))] = 0
    found = sorted((degrees, rho) for rho, degrees, _ in lines(save("page.png", image))[:4])
    assert np.array(found) == pytest.approx(np.array([(0, 100), (0, 400), (90, 50), (90, 350)]), abs=1)


def test_a_flat_image_says_that_transparency_is_ignored():
    drawing = np.zeros((180, 240, 4), np.uint8)
    drawing[..., 3] = strokes()
    result = muster("lines", save("alpha.png", drawing))
    assert result.rows() == []
    assert "transparency" in result.messages
