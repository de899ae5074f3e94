import io
import shutil
from pathlib import Path

import numpy as np
import pytest
import reference
from harness import COINS, ROCKET, TEST_DATA, load, muster, noise, save, save_tiff
from scenes import chosen, chosen_flags, needs_photographs, painted

IMAGE = load(COINS)[:288]
TWELVE_BITS = IMAGE.astype(np.uint16) * 16 + noise(IMAGE.shape, 0, 16, np.uint16)
FULL_DEPTH = IMAGE.astype(np.uint16) * 256 + noise(IMAGE.shape, 0, 256, np.uint16)
METHODS = pytest.mark.parametrize("method", [[], ["--clahe"]], ids=["whole", "clahe"])


def equalize(image, *arguments):
    """The command's result, and the image that it saved."""
    result = muster("equalize", save_tiff("in.tif", image), *arguments, "-o", "out.tif")
    assert result.output == b""
    return result, load("out.tif")


def assert_same(found, expected):
    assert found.dtype == expected.dtype
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("image", [IMAGE, TWELVE_BITS], ids=["8 bits", "16 bits"])
def test_the_default_equalizes_the_whole_at_its_own_depth(image):
    result, found = equalize(image)
    assert_same(found, reference.equalize(image))
    assert result.messages == ""


@pytest.mark.parametrize(
    ("dtype", "unit", "offset"),
    [(np.int8, 1, -128), (np.int16, 3, -400), (np.int32, 1e7, -2e9), (np.float32, 1e-9, -1e-7)],
)
def test_only_the_order_of_values_matters(dtype, unit, offset):
    _, found = equalize((IMAGE.astype(float) * unit + offset).astype(dtype))
    assert_same(found, reference.equalize(IMAGE if dtype == np.int8 else IMAGE.astype(np.uint16)))


@pytest.mark.parametrize("image", [IMAGE, TWELVE_BITS], ids=["8 bits", "16 bits"])
@pytest.mark.parametrize(("clip", "tiles"), [(5, 8), (0, 3), (200.5, 1)])
def test_clip_and_tiles_mean_what_they_do_in_opencv(image, clip, tiles):
    result, found = equalize(image, "--clahe", "--clip", clip, "--tiles", tiles)
    assert_same(found, reference.clahe(image, clip, tiles))
    assert ("may be dark" in result.messages) == (image is TWELVE_BITS and clip > 0)


def test_clahe_defaults_to_clip_2_and_8_tiles():
    result, found = equalize(IMAGE, "--clahe")
    assert_same(found, reference.clahe(IMAGE, 2, 8))
    assert chosen(result, "--clip") == 2


@pytest.mark.parametrize(
    "image",
    [
        TWELVE_BITS,
        IMAGE * np.uint16(257),
        TWELVE_BITS.astype(np.int16) - 2000,
        IMAGE / np.float32(255),
        FULL_DEPTH,
        FULL_DEPTH / np.float32(65535),
    ],
    ids=["12 bits", "16 bits", "signed", "floats", "fine 16 bits", "fine floats"],
)
def test_clahe_defaults_look_alike_at_any_depth_and_repeat(image):
    result, found = equalize(image, "--clahe")
    assert abs(found / 257 - reference.clahe(IMAGE, 2, 8)).mean() < 8
    again, repeated = equalize(image, "--clahe", *chosen_flags(result))
    assert_same(repeated, found)
    assert again.messages == ""


def test_a_hot_pixel_does_not_darken_clahe():
    image = TWELVE_BITS.copy()
    image[0, 0] = 65535
    result, found = equalize(image, "--clahe")
    assert "clipped" in result.messages
    plain, expected = equalize(TWELVE_BITS, "--clahe")
    assert chosen_flags(result) == chosen_flags(plain)
    assert abs(found / 257 - expected / 257).mean() < 0.1
    assert "may be dark" in equalize(image, "--clahe", "--clip", 2)[0].messages


@pytest.mark.parametrize(
    ("image", "levels", "step"), [(IMAGE, 16, 17), (FULL_DEPTH, 256, 257), (IMAGE, 999, 1)]
)
def test_levels_rounds_first(image, levels, step):
    _, found = equalize(image, "--clahe", "--clip", 3, "--levels", levels)
    assert_same(found, reference.clahe((np.rint(image / step) * step).astype(image.dtype), 3, 8))


@METHODS
@pytest.mark.parametrize("mark", [-9999, 9999])
def test_a_common_mark_for_missing_data_gets_advice(method, mark):
    image = IMAGE.astype(np.float32)
    assert "--mask" not in equalize(image, *method)[0].messages
    image[:40] = mark
    advice = f"lie from {IMAGE[40:].min()} to {IMAGE[40:].max()}; if that one marks missing data"
    assert advice in equalize(image, *method)[0].messages
    assert "--mask" not in equalize(image, *method, "--mask", save("mask.png", image != mark))[0].messages


def test_a_rare_mark_for_missing_data_does_not_flatten_floats():
    image = IMAGE.astype(np.float32)
    image[0, 0] = -3e38
    result, found = equalize(image)
    assert "clipped" in result.messages
    assert abs(found / 257 - reference.equalize(IMAGE))[1:].max() < 1


@needs_photographs
@METHODS
def test_twelve_bit_microscopy_needs_no_options(method):
    image = load(TEST_DATA / "photos/nuclei_16bit.tif")
    _, found = equalize(image, *method)
    is_nucleus = image > reference.otsu(image)
    assert np.median(found[is_nucleus]) - np.median(found[~is_nucleus]) > 65535 / 4


@pytest.mark.parametrize(
    ("image", "low", "high", "gain"), [(IMAGE, 50, 135, 3), (TWELVE_BITS, 100, 1385, 51)]
)
def test_range_is_stretched_first(image, low, high, gain):
    _, found = equalize(image, "--range", low, high, "--clahe", "--clip", 100)
    assert_same(found, reference.clahe((np.clip(image, low, high) - low) * gain, 100, 8))


def test_the_mask_picks_what_is_counted_and_every_pixel_changes():
    mask = np.indices(IMAGE.shape)[1] > 250
    _, found = equalize(IMAGE, "--mask", save("mask.png", mask))
    assert_same(found, reference.equalize(IMAGE, mask))


def test_clahe_counts_only_what_the_mask_admits():
    mask = save("mask.png", np.indices(IMAGE.shape)[1] < 192)
    _, found = equalize(IMAGE, "--clahe", "--clip", 0, "--tiles", 1, "--mask", mask)
    assert_same(found[:, :192], reference.clahe(IMAGE[:, :192], 0, 1))


def test_nan_and_infinities_are_not_counted_and_become_black():
    image = IMAGE.astype(np.float32)
    image[:40], image[40:50], image[50:60] = np.nan, np.inf, -np.inf
    result, found = equalize(image)
    assert f"NaN or infinite pixels: {image[:60].size};" in result.messages
    assert_same(found[60:], reference.equalize(IMAGE[60:].astype(np.uint16)))
    assert not found[:60].any()
    assert not equalize(image, "--clahe")[1][:60].any()


@METHODS
@pytest.mark.parametrize("value", [np.uint8(7), np.uint16(7), np.float32(-7), np.float32(np.nan)])
@pytest.mark.parametrize("shape", [(1, 1), (16, 24)])
def test_a_flat_image_stays_flat(method, value, shape):
    result, found = equalize(np.full(shape, value), *method)
    assert "no contrast to spread" in result.messages
    assert (found.shape, np.ptp(found)) == (shape, 0)


def test_colour_becomes_gray():
    muster("equalize", save("colour.png", load(ROCKET)), "-o", "out.png")
    gray = np.rint(load(ROCKET) @ (0.299, 0.587, 0.114)).astype(np.uint8)
    assert (load("out.png") == reference.equalize(gray)).mean() > 0.95


@pytest.mark.parametrize("name", ["out.png", "out.TIFF", "out.pgm", "-"])
def test_formats_that_keep_16_bits(name):
    result = muster("equalize", save_tiff("in.tif", TWELVE_BITS), "-o", name)
    assert np.array_equal(
        load(io.BytesIO(result.output) if name == "-" else name), reference.equalize(TWELVE_BITS)
    )
    assert result.messages == ""


@pytest.mark.parametrize(("name", "error"), [("out.bmp", 0.3), ("out.webp", 0.3), ("out.JPG", 3)])
def test_other_formats_get_8_bits_and_a_message(name, error):
    result = muster("equalize", save_tiff("in.tif", TWELVE_BITS), "-o", name)
    assert f"scaled to 8 bits for {name}" in result.messages
    assert abs(np.atleast_3d(load(name))[..., 0] - reference.equalize(TWELVE_BITS) / 257).mean() < error


def test_too_many_tiles_for_its_depth_fail_only_that_file():
    Path("in").mkdir()
    images = {"a.tif": IMAGE[:96, :48], "b.tif": TWELVE_BITS, "c.tif": IMAGE}
    for name, image in images.items():
        save_tiff(f"in/{name}", image)
    result = muster("equalize", "in", "--clahe", "--tiles", 48, "-o", "out/", status=1)
    assert "b.tif: --tiles is 48" in result.messages
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.tif.equalize.png", "c.tif.equalize.png"]
    for name in ("a.tif", "c.tif"):
        assert_same(load(f"out/{name}.equalize.png"), reference.clahe(images[name], 2, 48))


@pytest.mark.parametrize(("image", "unit"), [(IMAGE, 1), (TWELVE_BITS, 257)], ids=["8 bits", "16 bits"])
def test_draw_has_the_result_on_the_right(image, unit):
    _, found = equalize(image, "--draw", "drawn.png")
    assert np.array_equal(load("drawn.png")[:, 192:, 0], np.rint(found[:, 192:] / unit))
    assert set(np.argwhere(painted("drawn.png"))[:, 1]) == {191}
    assert np.corrcoef(load("drawn.png")[:, :191, 0].ravel(), image[:, :191].ravel())[0, 1] > 0.999


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("", "-o equalize.png"), ("-o out.pbm", "gray images"), ("-o in.png", "would overwrite the input")],
)
def test_a_bad_output_is_refused(arguments, cause):
    shutil.copy(COINS, "in.png")
    assert cause in muster("equalize", "in.png", *arguments.split(), status=2).messages
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"in.png": Path(COINS).read_bytes()}
