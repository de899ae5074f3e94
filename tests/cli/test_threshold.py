import shutil
from pathlib import Path

import numpy as np
import pytest
import reference
from harness import COINS, ROCKET, TEST_DATA, load, muster, noise, save, save_tiff
from PIL import Image
from scenes import chosen, chosen_flags, needs_photographs, painted

IMAGE = load(COINS)
OTSU = 107  # what OpenCV and scikit-image give for the coins


def white():
    saved = load("white.png")
    assert saved.dtype == np.uint8
    assert np.isin(saved, (0, 255)).all()
    return saved > 0


def threshold(*arguments):
    result = muster("threshold", *arguments, "-o", "white.png")
    assert result.output == b""
    return result


def test_the_default_is_otsus_level():
    assert chosen(threshold(COINS), "--level") == OTSU == reference.otsu(IMAGE)
    assert np.array_equal(white(), IMAGE > OTSU)


@pytest.mark.parametrize("level", [-1e200, -1, 0, 99.5, 100, 255, 1e200])
def test_the_level_is_strict(level):
    assert threshold(COINS, "--level", level).messages == ""
    assert np.array_equal(white(), IMAGE.astype(float) > level)


@pytest.mark.parametrize(
    ("dtype", "values", "level"),
    [
        (np.int8, [-128, -5, -4, 127], -5),
        (np.int16, [-32768, -1, 0, 32767], -0.5),
        (np.uint16, [0, 40000, 40001, 65535], 40000),
        (np.int32, [-(2**31), 2_000_000_000, 2_000_000_001, 2**31 - 1], 2_000_000_000),
        (np.float32, [-3e38, np.nextafter(np.float32(0.1), np.float32(0)), 0.1, 3e38], 0.1),
    ],
)
def test_the_level_is_exact_in_the_images_own_units(dtype, values, level):
    threshold(save_tiff("image.tif", np.array([values], dtype)), "--level", level)
    assert white().tolist() == [[False, False, True, True]]


@pytest.mark.parametrize(
    ("dtype", "unit", "offset"),
    [
        (np.int8, 1, -128),
        (np.uint16, 16, 100),
        (np.int16, 200, -30000),
        (np.int32, 1, 2e9),
        (np.int32, 1.5e7, -2e9),
        (np.float32, 1 / 255, 0),
        (np.float32, 1e-20, -1e-18),
        (np.float32, 2e36, -3e38),
        (np.float32, 1, 1.6e7),
    ],
)
def test_otsu_splits_any_type_alike_and_its_level_repeats(dtype, unit, offset):
    save_tiff("image.tif", (IMAGE.astype(float) * unit + offset).astype(dtype))
    first = threshold("image.tif")
    assert np.array_equal(white(), IMAGE > OTSU)
    assert threshold("image.tif", *chosen_flags(first)).messages == ""
    assert np.array_equal(white(), IMAGE > OTSU)


@pytest.mark.parametrize(
    ("rows", "columns", "value"), [(1, 1, 1e9), (1, 3, (1e9, 2e9, 3e9)), (40, None, -9999)]
)
def test_a_level_that_splits_off_only_extremes_gets_advice(rows, columns, value):
    image = IMAGE.astype(np.float32)
    image[:rows, :columns] = value
    mask = image == IMAGE
    assert "only extreme values" in threshold(save_tiff("image.tif", image)).messages
    assert "extreme" not in threshold("image.tif", "--mask", save("mask.png", mask)).messages
    assert np.array_equal(white(), mask & (reference.otsu(IMAGE[mask]) < IMAGE))


def test_nan_is_black_and_infinities_are_not_counted():
    image = IMAGE.astype(np.float32)
    image[:40], image[40:50], image[50:60] = np.nan, np.inf, -np.inf
    result = threshold(save_tiff("image.tif", image))
    assert np.array_equal(white(), image > reference.otsu(image[60:]))
    assert f"NaN pixels: {image[:40].size};" in result.messages


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
def test_the_mask_picks_what_is_counted_and_what_can_be_white(dtype):
    mask = (noise(IMAGE.shape) > 100) & (IMAGE > 90)
    threshold(save_tiff("image.tif", IMAGE.astype(dtype)), "--mask", save("mask.png", mask))
    assert reference.otsu(IMAGE[mask]) > OTSU + 20
    assert np.array_equal(white(), mask & (reference.otsu(IMAGE[mask]) < IMAGE))


@pytest.mark.parametrize(
    ("value", "is_white"), [(np.uint8(7), True), (np.int16(-7), False), (np.float32(np.nan), False)]
)
def test_a_flat_image_gets_a_warning(value, is_white):
    assert "no level splits" in threshold(save_tiff("flat.tif", np.full((3, 5), value))).messages
    assert np.array_equal(white(), np.full((3, 5), is_white))


def test_colour_becomes_gray_and_alpha_is_dropped():
    colour = load(ROCKET)
    threshold(save("alpha.png", np.dstack([colour, noise(colour.shape[:2])])), "--level", 100)
    gray = colour @ (0.299, 0.587, 0.114)
    clear = abs(gray - 100.5) > 0.1
    assert np.array_equal(white()[clear], (gray > 100.5)[clear])


def test_the_result_is_upright():
    orientation, turn_clockwise = 0x0112, 6
    tags = Image.Exif()
    tags[orientation] = turn_clockwise
    threshold(save("turned.jpg", IMAGE, exif=tags), "--level", 100)
    assert np.array_equal(white(), np.rot90(load("turned.jpg"), -1) > 100)


@needs_photographs
def test_twelve_bit_microscopy_needs_no_options():
    path = TEST_DATA / "photos/nuclei_16bit.tif"
    assert chosen(threshold(path), "--level") == reference.otsu(load(path))
    assert 0.1 < white().mean() < 0.3


def test_each_of_many_files_gets_its_own_level():
    images = {
        "a.tif": IMAGE[:50, :70].astype(np.float32),
        "b.tif": IMAGE // 2,
        "c.tif": IMAGE.astype(np.int16),
    }
    muster("threshold", "missing.png", *(save_tiff(*each) for each in images.items()), "-o", "out/", status=1)
    for name, image in images.items():
        assert np.array_equal(load(f"out/{name}.threshold.png") > 0, image > reference.otsu(image))


def test_draw_tints_the_white():
    muster("threshold", COINS, "--draw", "drawn.png")
    assert np.array_equal(painted("drawn.png"), IMAGE > OTSU)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("", "-o threshold.png"), ("-o out.jpg", "may change"), ("-o in.png", "would overwrite the input")],
)
def test_a_bad_output_is_refused(arguments, cause):
    shutil.copy(COINS, "in.png")
    assert cause in muster("threshold", "in.png", *arguments.split(), status=2).messages
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"in.png": Path(COINS).read_bytes()}
