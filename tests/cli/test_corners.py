"""The keypoints command's Harris and Shi-Tomasi detectors, and the steps that follow any detector."""

import json
import re

import numpy as np
import pytest
import reference
from harness import CAMERA, ROCKET, TEST_DATA, load, muster, noise, save, save_tiff
from scenes import needs_photographs, painted

IMAGE = load(CAMERA)[100:260, 180:380]
HARRIS_K = {"harris": 0.04, "shi-tomasi": None}
MEASURES = pytest.mark.parametrize("detector", HARRIS_K)
DETECTORS = pytest.mark.parametrize("detector", ["fast", *HARRIS_K])


def run(image, detector, *arguments):
    return muster("keypoints", save_tiff("image.tif", image), "--detector", detector, *arguments)


def keypoints(image, detector, *arguments):
    return run(image, detector, *arguments).numbers("x", "y", "score")


def assert_corners(found, expected, error=1e-4):
    """Rounding may decide a near tie either way, so one corner in a hundred may differ."""
    scores = {(x, y): score for x, y, score in found}
    shared = scores.keys() & expected.keys()
    assert len(shared) >= 0.99 * max(len(found), len(expected)) > 10
    assert [scores[at] for at in shared] == pytest.approx([expected[at] for at in shared], rel=error, abs=0)
    assert list(scores.values()) == sorted(scores.values(), reverse=True)


def board(shift, side=20, size=100):
    """A checkerboard with soft edges, whose corners are at `shift` plus multiples of `side`."""
    y, x = np.indices((size, size))
    across, down = (
        np.tanh(np.sin((at - by) * np.pi / side) * side / 4) for at, by in zip((x, y), shift, strict=True)
    )
    return np.rint(128 + 100 * across * down).astype(np.uint8)


@MEASURES
def test_the_defaults(detector):
    result = run(IMAGE, detector)
    assert result.output.startswith(b"file,x,y,score\n")
    assert "--quality 0.01" in result.messages
    assert_corners(
        result.numbers("x", "y", "score"),
        reference.corners(reference.corner_scores(IMAGE, HARRIS_K[detector])),
    )


@pytest.mark.parametrize(
    ("detector", "options", "scoring", "quality"),
    [
        ("shi-tomasi", "--quality 0.1 --window 6", {"window": 6}, 0.1),
        ("shi-tomasi", "--quality 0.02 --aperture 7", {"aperture": 7}, 0.02),
        ("harris", "--quality 0.001 --harris-k 0.15 --aperture 5", {"harris_k": 0.15, "aperture": 5}, 0.001),
    ],
)
def test_options_reach_the_detector(detector, options, scoring, quality):
    result = run(IMAGE, detector, *options.split())
    assert result.messages == ""
    assert_corners(
        result.numbers("x", "y", "score"),
        reference.corners(reference.corner_scores(IMAGE, **scoring), quality),
    )


def test_quality_goes_by_what_the_mask_admits():
    scores = reference.corner_scores(IMAGE)
    mask = (noise(IMAGE.shape) > 60) & (scores < scores.max() / 10)
    found = keypoints(IMAGE, "shi-tomasi", "--mask", save("mask.png", mask))
    assert_corners(found, reference.corners(scores, mask=mask))


@MEASURES
@pytest.mark.parametrize(("dtype", "unit"), [(np.uint16, 16), (np.float32, 1 / 255), (np.float32, 1e-20)])
def test_scores_are_in_opencvs_units_at_any_depth(detector, dtype, unit):
    image = IMAGE.astype(dtype) * dtype(unit)
    expected = reference.corners(reference.corner_scores(image, HARRIS_K[detector]))
    assert_corners(keypoints(image, detector), expected, error=0.005)


@pytest.mark.parametrize(("signed", "unsigned"), [(np.int8, np.uint8), (np.int16, np.uint16)])
def test_signed_integers_give_exact_results(signed, unsigned):
    found = keypoints((IMAGE - 128.0).astype(signed), "harris")
    assert found == keypoints(IMAGE.astype(unsigned), "harris") != []


@MEASURES
def test_a_hot_pixel_does_not_hide_the_corners_of_twelve_bits(detector):
    image = IMAGE.astype(np.uint16) * 16
    plain = set(keypoints(image, detector))
    image[5, 190] = 65535
    result = run(image, detector)
    found = set(result.numbers("x", "y", "score"))
    assert len(plain - found) < 0.01 * len(plain)
    assert len(found) < 2 * len(plain)
    quality = re.search(r"--quality (\S+),", result.messages)[1]
    assert run(image, detector, "--quality", quality).output == result.output
    assert len(keypoints(image, detector, "--quality", 0.01)) < len(plain) / 10


@MEASURES
@pytest.mark.parametrize("extreme", [1e6, -9999, np.finfo(np.float32).min])
def test_an_extreme_pixel_does_not_hide_the_corners_of_floats(detector, extreme):
    image = IMAGE / np.float32(255)
    plain = {(x, y) for x, y, _ in keypoints(image, detector)}
    image[5, 190] = extreme
    result = run(image, detector)
    found = set(result.numbers("x", "y"))
    assert len(plain ^ found) < 0.1 * len(plain)
    assert "too few steps" not in result.messages
    assert "too few steps" in run(image, "fast").messages


@MEASURES
@pytest.mark.parametrize("options", [[], ["--window", 8, "--aperture", 7], ["--subpixel"]])
def test_nan_makes_no_corners(detector, options):
    image = np.full((60, 90), 0.5, np.float32)
    image[20:30, 15:25], image[30:, 70:] = np.nan, 0.25
    [(x, y, _)] = keypoints(image, detector, *options)
    assert np.hypot(x - 69.5, y - 29.5) < 6


@DETECTORS
@pytest.mark.parametrize("shape", [(1, 1), (2, 40), (30, 30)])
def test_a_flat_image_has_none(detector, shape):
    assert (
        keypoints(np.full(shape, 9, np.uint8), detector, "--min-distance", 3, "--grid", 8, "--subpixel") == []
    )


@DETECTORS
@pytest.mark.parametrize(
    ("distance", "grid", "per_cell", "most"),
    [(7.5, 0, 0, 0), (10, 0, 0, 15), (0, 0, 0, 15), (0, 32, 0, 0), (0, 50, 3, 12), (9, 40, 2, 12)],
)
def test_distance_then_grid_then_max(detector, distance, grid, per_cell, most):
    expected = keypoints(IMAGE, detector)
    expected = reference.spaced(reference.by_strength(expected) if detector == "fast" else expected, distance)
    if grid:
        expected = reference.best_of_cells(expected, grid, per_cell or 1)
    assert len(expected) > most
    flags = {"--min-distance": distance, "--grid": grid, "--per-cell": per_cell, "--max": most}
    given = [part for flag in flags.items() if flag[1] for part in flag]
    assert keypoints(IMAGE, detector, *given) == expected[: most or None]


@DETECTORS
def test_cuts_at_their_limits(detector):
    every = keypoints(IMAGE, detector)
    assert keypoints(IMAGE, detector, "--min-distance", 0) == every
    assert keypoints(IMAGE, detector, "--max", 0) == []
    assert sorted(keypoints(IMAGE, detector, "--grid", 1, "--per-cell", 2**38, "--max", 2**38)) == sorted(
        every
    )
    assert keypoints(IMAGE, detector, "--min-distance", 1e7) == reference.by_strength(every)[:1]


@MEASURES
def test_subpixel_finds_a_checkerboards_corners(detector):
    shift = np.array((10.3, 9.6))
    found = np.array(keypoints(board(shift), detector, "--min-distance", 10, "--quality", 0.3, "--subpixel"))[
        :, :2
    ]
    squares = (found - shift) / 20
    assert sorted(np.rint(squares).tolist()) == [[x, y] for x in range(5) for y in range(5)]
    assert abs(squares - np.rint(squares)).max() * 20 < 0.1


@DETECTORS
@pytest.mark.parametrize(("options", "radius"), [([], 5), (["--subpixel-radius", 2], 2)])
def test_subpixel_only_moves_the_rows(detector, options, radius):
    whole = np.array(keypoints(IMAGE, detector, "--max", 100))
    moved = np.array(keypoints(IMAGE, detector, "--max", 100, "--subpixel", *options))
    assert np.array_equal(moved[:, 2], whole[:, 2])
    assert radius / 2 < abs(moved - whole).max() <= radius
    assert (whole[:, :2] % 1 == 0).all()
    assert (moved[:, :2] % 1 != 0).mean() > 0.4


def test_numbers_are_the_shortest_that_give_the_same_float():
    image = IMAGE.astype(np.uint16)  # faint at this depth, so its scores are tiny
    rows = run(image, "harris", "--subpixel").rows()
    as_json = run(image, "harris", "--subpixel", "--format", "json").output.splitlines()
    assert 0 < float(rows[0]["score"]) < 1e-9
    for row, line in zip(rows, as_json, strict=True):
        for column in ("x", "y", "score"):
            assert float(row[column]) == float(str(np.float32(row[column]))) == json.loads(line)[column]


@DETECTORS
def test_buffers_carry_nothing_from_one_file_to_the_next(detector):
    images = {"a.png": IMAGE[:50, :50], "b.png": noise((500, 600)), "c.png": IMAGE[:1, :1], "d.png": IMAGE}
    options = ["--min-distance", 2, "--grid", 10, "--subpixel"]
    result = muster("keypoints", *(save(*each) for each in images.items()), "--detector", detector, *options)
    for name, image in images.items():
        assert result.numbers("x", "y", "score", file=name) == keypoints(image, detector, *options)


@MEASURES
def test_draw_rings_each_corner(detector):
    [(x, y, _)] = keypoints(
        board((10.3, 9.6), 40, 30), detector, "--max", 1, "--subpixel", "--draw", "drawn.png"
    )
    assert np.argwhere(painted("drawn.png")).mean(0) == pytest.approx((y, x), abs=0.3)


@needs_photographs
@MEASURES
def test_photographs_need_no_options(detector):
    photos = TEST_DATA / "photos"
    for path in (ROCKET, photos / "nuclei_16bit.tif", photos / "road_lanes.jpg"):
        assert 100 < len(muster("keypoints", path, "--detector", detector).rows()) < 20_000
