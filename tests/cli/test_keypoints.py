import re

import numpy as np
import pytest
import reference
from harness import CAMERA, load, muster, noise, save, save_tiff

IMAGE = load(CAMERA)[100:260, 180:380]
CORNERS = reference.fast(IMAGE, 20)


def keypoints(*arguments):
    return muster("keypoints", *arguments).numbers("x", "y", "score")


def test_the_default_is_fast_at_20():
    result = muster("keypoints", CAMERA)
    assert result.output.startswith(b"file,x,y,score\n")
    assert result.numbers("x", "y", "score") == reference.fast(load(CAMERA), 20)
    assert "--threshold 20" in result.messages


def test_threshold_and_no_suppress():
    found = keypoints(save("image.png", IMAGE), "--detector", "fast", "--threshold", 35, "--no-suppress")
    assert found == reference.fast(IMAGE, 35, suppress=False)


@pytest.mark.parametrize("most", [0, 50, 10**9])
def test_max_keeps_the_strongest(most):
    by_strength = sorted(CORNERS, key=lambda corner: -corner[2])
    assert keypoints(save("image.png", IMAGE), "--max", most) == by_strength[:most]


def test_the_mask_applies_after_suppression():
    mask = noise(IMAGE.shape) > 128
    found = keypoints(save("image.png", IMAGE), "--mask", save("mask.png", mask))
    assert found == [(x, y, score) for x, y, score in CORNERS if mask[y, x]]


def test_twelve_bits_with_a_hot_pixel_need_no_options():
    image = IMAGE.astype(np.uint16) * 16
    image[0, 0] = 65535
    result = muster("keypoints", save_tiff("image.tif", image))
    threshold = int(re.search(r"--threshold (\d+),", result.messages)[1])
    assert 300 <= threshold <= 320
    assert result.numbers("x", "y", "score") == reference.fast(image, threshold)


@pytest.mark.parametrize(("dtype", "offset"), [(np.int8, -128), (np.int16, -100), (np.int32, 2_000_000_000)])
def test_signed_integers_give_exact_results(dtype, offset):
    image = (IMAGE.astype(np.int64) + offset).astype(dtype)
    assert keypoints(save_tiff("image.tif", image), "--threshold", 20) == CORNERS


@pytest.mark.parametrize(("dtype", "unit"), [(np.float32, 1 / 256), (np.float64, 1e-9), (np.int32, 100_000)])
def test_scaled_images_keep_their_own_units(dtype, unit):
    save_tiff("image.tif", ((IMAGE - 100.0) * unit).astype(dtype))
    result = muster("keypoints", "image.tif", "--threshold", 20.5 * unit, "--no-suppress")
    expected = np.array(reference.fast(IMAGE, 20, suppress=False))
    found = np.array(result.numbers("x", "y", "score"))
    assert "scaled to 16 bits" in result.messages
    assert np.array_equal(found[:, :2], expected[:, :2])
    assert found[:, 2] / unit == pytest.approx(expected[:, 2] + 1, abs=0.01)


def test_nan_and_infinity_make_no_corners():
    image = np.full((40, 40), 0.5, np.float32)
    image[10, 10], image[10, 30], image[30, 10], image[30, 30] = np.nan, np.inf, 0, 1
    result = muster("keypoints", save_tiff("image.tif", image))
    assert result.numbers("x", "y") == [(10, 30), (30, 30)]
    assert "NaN or infinite pixels: 2" in result.messages


def test_a_threshold_past_the_type_fails_that_file():
    save("bytes.png", IMAGE)
    save_tiff("words.tif", IMAGE.astype(np.uint16) * 16)
    result = muster("keypoints", "bytes.png", "words.tif", "--threshold", 300, status=1)
    assert result.files() == ["words.tif"]
    assert "bytes.png: --threshold is 300" in result.messages


def test_buffers_carry_nothing_from_one_file_to_the_next():
    images = {"a.png": IMAGE[:50, :50], "b.png": noise((200, 300)), "c.png": IMAGE[:1, :1], "d.png": IMAGE}
    result = muster("keypoints", *(save(name, image) for name, image in images.items()))
    for name, image in images.items():
        assert result.numbers("x", "y", "score", file=name) == reference.fast(image, 20)


def test_draw_rings_each_corner():
    image = np.zeros((60, 80), np.uint8)
    image[20, 50] = 255
    muster("keypoints", save("dot.png", image), "--draw", "drawn.png")
    ring = np.argwhere(np.ptp(load("drawn.png"), axis=2) > 0)
    assert ring.mean(0) == pytest.approx((20, 50), abs=0.5)
