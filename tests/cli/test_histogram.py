import numpy as np
import pytest
import reference
from harness import CAMERA, ROCKET, load, muster, noise, save, save_tiff


def test_bytes_get_a_bin_for_each_value():
    result = muster("histogram", CAMERA)
    assert result.output.startswith(b"file,channel,low,high,count\n")
    assert result.counts() == reference.byte_counts(load(CAMERA))
    assert result.numbers("low", "high") == [(value, value + 1) for value in range(256)]
    assert result.messages == ""


def test_channels_are_red_green_blue_without_alpha():
    image = noise((30, 40, 4))
    counts = muster("histogram", save("colour.png", image)).counts()
    assert list(counts.items()) == list(reference.byte_counts(image).items())


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
def test_gray_weighs_the_channels(dtype):
    primaries = np.array([[[200, 0, 0], [0, 200, 0], [0, 0, 200]]], dtype)
    result = muster("histogram", save_tiff("rgb.tif", primaries), "--gray", "--range", -0.5, 255.5)
    assert np.flatnonzero(result.counts()["gray"]).tolist() == [23, 60, 117]


def test_edges_are_exact_and_read_back():
    save("ramp.png", np.arange(12, dtype=np.uint8)[None])
    result = muster("histogram", "--bins", 7, "--range", 0, 12, "ramp.png")
    assert result.counts() == {"gray": [2, 2, 2, 1, 2, 2, 1]}
    assert result.numbers("low", "high") == [(12 * edge / 7, 12 * (edge + 1) / 7) for edge in range(7)]


def test_values_in_no_bin_are_reported_apart():
    save_tiff("odd.tif", np.array([[np.nan, 0.5, np.inf, 1, -np.inf, -1, -2]], np.float32))
    result = muster("histogram", "odd.tif", "--bins", 2, "--range", 0, 1)
    assert result.counts() == {"gray": [0, 1]}
    assert "3 below, 2 above, 1 NaN" in result.messages


@pytest.mark.parametrize(
    ("dtype", "low", "high", "expected"),
    [
        (np.int8, -100, 100, (-128, 128)),
        (np.uint16, 120, 4096, (0, 4096)),
        (np.uint16, 30000, 30100, (30000, 30256)),
        (np.int16, -32768, 32768, (-32768, 32768)),
        (np.int32, 0, 1e6, (0, 2**20)),
    ],
)
def test_the_default_range_fits_the_integers_present(dtype, low, high, expected):
    image = noise((50, 60), low, high, dtype)
    result = muster("histogram", save_tiff("image.tif", image))
    edges = result.numbers("low", "high")
    assert (edges[0][0], edges[-1][1]) == expected
    assert result.counts()["gray"] == np.histogram(image, 256, expected)[0].tolist()
    assert (f"--range {expected[0]} {expected[1]}" in result.messages) == (image.itemsize > 1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_default_range_holds_every_finite_float(dtype):
    image = noise((50, 60), -3, 7, np.float32).astype(dtype)
    image[0, :3] = np.nan, np.inf, -np.inf
    finite = image[np.isfinite(image)].astype(np.float64)
    result = muster("histogram", save_tiff("image.tif", image))
    assert result.counts()["gray"] == np.histogram(finite, 256)[0].tolist()
    assert ("rounded to 32 bits" in result.messages) == (dtype == np.float64)


def test_floats_with_no_spread_are_counted_and_drawn():
    save_tiff("flat.tif", np.full((3, 4), 2.5, np.float32))
    save_tiff("nan.tif", np.full((3, 4), np.nan, np.float32))
    result = muster("histogram", "flat.tif", "nan.tif", "--plot", "out/", "--draw", "out/")
    assert sum(result.counts("flat.tif")["gray"]) == 12
    assert sum(result.counts("nan.tif")["gray"]) == 0
    assert "12 NaN" in result.messages


def test_a_mask_limits_the_counts_and_the_default_range():
    image = noise((20, 30), 0, 60000, np.uint16)
    mask = image < 1024
    result = muster("histogram", save_tiff("image.tif", image), "--mask", save("mask.png", mask))
    assert result.counts()["gray"] == np.histogram(image[mask], 256, (0, 1024))[0].tolist()


def test_the_plot_shows_each_channel_in_its_colour_at_its_value():
    save("flat.png", np.full((8, 8, 3), (40, 128, 220), np.uint8))
    muster("histogram", "flat.png", "--plot", "plot.png")
    plot = load("plot.png").astype(int)
    middle_row = plot[len(plot) // 2]
    coloured = middle_row[np.ptp(middle_row, axis=1) > 40]
    assert list(dict.fromkeys(coloured.argmax(1))) == [0, 1, 2]


def test_draw_changes_only_the_lower_right_corner():
    muster("histogram", save("rocket.png", load(ROCKET)), "--draw", "drawn.png")
    changed = (load("drawn.png") != load(ROCKET)).any(2)
    assert changed.sum() == changed[200:, 320:].sum() > 10000
