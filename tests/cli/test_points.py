import re

import numpy as np
import pytest
import reference
from harness import COINS, load, muster, noise, save, save_tiff


def points(*arguments):
    return muster("points", *arguments).numbers("x", "y")


def test_bounds_are_strict_and_rows_are_in_raster_order():
    coins = load(COINS)
    assert points(COINS, "--above", 200) == reference.points(coins > 200)
    assert points(COINS, "--below", 20) == reference.points(coins < 20)
    assert points(COINS, "--above", 99.5, "--below", 102) == reference.points((coins > 99) & (coins < 102))


def test_no_points_leaves_the_header():
    assert muster("points", COINS, "--above", 255).output == b"file,x,y\n"


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [
        (np.uint8, 0, 200),
        (np.int8, -120, -3),
        (np.uint16, 100, 4096),
        (np.int16, -30000, 30000),
        (np.int32, -2e9, 2e9),
        (np.int32, -900000, -800000),
        (np.float32, -1, 1e-3),
        (np.float32, -5e20, -1e20),
    ],
)
def test_the_default_is_the_brightest_hundredth(dtype, low, high):
    image = noise((60, 100), low, high, dtype)
    result = muster("points", save_tiff("image.tif", image))
    level = np.sort(image[image < image.max()], None)[:5940][-1]
    assert float(re.search(r"--above (\S+),", result.messages)[1]) == float(level)
    assert result.numbers("x", "y") == reference.points(image > level)


def test_the_default_lists_the_white_of_a_binary_image():
    white = noise((20, 30)) > 100
    assert points(save("binary.png", white)) == reference.points(white)


def test_nan_passes_no_bound_and_infinity_does():
    save_tiff("odd.tif", np.array([[np.nan, -np.inf, -2.5, 0.5, np.inf]], np.float32))
    assert points("odd.tif", "--above", -2.5) == [(3, 0), (4, 0)]
    assert points("odd.tif", "--below", 0) == [(1, 0), (2, 0)]
    assert points("odd.tif") == [(3, 0), (4, 0)]


def test_a_large_image_with_a_mask():
    image = noise((2500, 2001))
    mask = np.roll(image, 7, 0) > 240
    found = points(save("large.bmp", image), "--above", 250, "--mask", save("mask.bmp", mask))
    assert found == reference.points((image > 250) & mask)


def test_a_colour_mask_admits_a_pixel_with_any_channel_set():
    save("image.png", np.full((1, 4), 9, np.uint8))
    save("mask.png", np.array([[[0, 0, 1], [0, 0, 0], [1, 0, 0], [0, 255, 0]]], np.uint8))
    assert points("image.png", "--above", 0, "--mask", "mask.png") == [(0, 0), (2, 0), (3, 0)]


def test_draw_paints_exactly_the_points():
    muster("points", COINS, "--above", 200, "--draw", "drawn.png")
    coins = load(COINS)
    changed = (load("drawn.png") != coins[..., None]).any(2)
    assert np.array_equal(changed, coins > 200)
