"""The operations that have no peer, on scenes whose answers are known."""

import numpy as np
import pytest
from cases import assert_same, scene
from numpy.testing import assert_allclose, assert_array_equal

import muster


def test_circles():
    found = muster.hough_circles(muster.gaussian_blur(scene(), 1), 8, 20)
    assert_allclose(found.xy, [[20, 20]], atol=0.3)
    assert_allclose(found.radius, [13], atol=0.5)
    assert 0.9 < found.score[0] <= 1


def test_segments():
    edges = np.zeros((80, 120), bool)
    edges[10, 20:100] = edges[30:70, 60] = True
    found = muster.hough_segments(edges)
    assert found.xyxy.tolist() == [[20, 10, 99, 10], [60, 30, 60, 69]]
    assert found.votes.tolist() == [80, 40]


def test_the_accumulator_and_its_axes():
    edges = np.zeros((30, 40), bool)
    edges[:, 17] = True
    once = muster.hough_accumulate(edges, theta_step=0.25)
    twice = muster.hough_accumulate(muster.points(edges), shape=edges.shape, theta_step=0.25, add_to=once)
    angle, place = np.unravel_index(once.counts.argmax(), once.counts.shape)
    assert (once.theta[angle], once.rho[place], once.counts.max()) == (0, 17, 30)
    assert_array_equal(twice.counts, 2 * once.counts)
    assert muster.hough_peaks(twice, 59).votes.tolist() == [60]


def test_a_point_outside_the_image_makes_votes_incomplete():
    points = muster.Points(np.array([[[1, 1], [2, 2]], [[1, 1], [2**32 + 5, 1]]]))
    assert muster.hough_accumulate(points, shape=(9, 9)).incomplete.tolist() == [0, 1]


def test_cells_and_spacing():
    keypoints = muster.Keypoints(np.array([[1, 1], [3, 1], [12, 1], [13, 1]]), np.array([1, 2, 4, 3]))
    assert muster.keep_per_cell(keypoints, 10).score.tolist() == [2, 4]
    assert muster.keep_per_cell(keypoints, 10, 2).score.tolist() == [2, 1, 4, 3]
    assert muster.keep_strongest(keypoints, min_distance=1.5).score.tolist() == [4, 2, 1]


def test_refinement():
    y, x = np.mgrid[:40, :40]
    hill = -((x - 20.25) ** 2 + (y - 9.75) ** 2).astype(np.float32)
    assert_allclose(muster.refine_peaks(hill, muster.local_maxima(hill)).xy, [[20.25, 9.75]], atol=1e-4)
    board = muster.gaussian_blur(((x < 20) ^ (y < 15)) * np.uint8(255), 1)
    assert_allclose(
        muster.refine_corners(board, muster.Keypoints(np.array([[21, 13]]))).xy, [[19.5, 14.5]], atol=0.05
    )


@pytest.mark.parametrize("method", ["sweep", "march"])
def test_shadows_of_a_wall(method):
    heights = np.zeros((5, 30), np.float32)
    heights[:, 9:11] = 21
    heights[2, 0] = np.nan
    shadows = muster.cast_shadows(heights, 270, 45, cell_size=(2, 7), method=method)
    assert (
        shadows[2].tolist() == [muster.NODATA] + [muster.LIT] * 10 + [muster.SHADOW] * 10 + [muster.LIT] * 9
    )
    hours = muster.sun_hours(heights, [270, 90], 45, [2, 0.5], cell_size=(2, 7), method=method)
    assert_array_equal(hours[2, [0, 5, 15, 25]], [np.nan, 2, 0.5, 2.5])


def test_a_maximum_distance_chooses_the_march():
    heights = scene().astype(np.float32)
    with pytest.raises(ValueError, match="only the march"):
        muster.cast_shadows(heights, 250, 10, max_distance=4)
    near = muster.cast_shadows(heights, 250, 10, method="march", max_distance=4)
    assert near.sum() < muster.cast_shadows(heights, 250, 10, method="march").sum()


def test_default_bins():
    assert muster.histogram(np.int8([-128, 127])).edges[[0, 1, -1]].tolist() == [-128, -127, 128]
    assert muster.histogram(np.uint16([7])).counts.shape == (65536,)
    assert muster.histogram(np.uint16([7]), range=(0, 4096)).counts.shape == (256,)
    floats = muster.histogram(np.float32([np.nan, 0.5, np.inf, 1, -1]), 1, (0, 1))
    assert (floats.counts.tolist(), floats.below, floats.above, floats.nan) == ([1], 1, 2, 1)


def test_true_counts_as_one_whatever_its_byte():
    truth = scene() > 100
    as_pillow_has_it = (truth * np.uint8(255)).view(bool)
    for image in truth, as_pillow_has_it:
        assert muster.histogram(image).counts.tolist() == [(~truth).sum(), truth.sum()]
        assert (len(muster.points(image, above=1)), muster.percentiles(image, 100)) == (0, 1)


def test_levels_for_each_frame():
    frames = np.stack([scene(), scene() // 2])
    low, high = muster.percentiles(frames, [10, 90])
    expected = (frames > low[:, None, None]) & (frames < high[:, None, None])
    assert_array_equal(muster.threshold(frames, low, below=high), expected * 255)


def test_arrays_as_people_load_them(tmp_path):
    image = scene().astype(np.uint16) * 200
    np.save(tmp_path / "image.npy", image)
    saved = {
        "big-endian": image.astype(">u2"),
        "column-major": np.asfortranarray(image),
        "unaligned": np.frombuffer(b"\0" + image.tobytes(), np.uint16, offset=1).reshape(image.shape),
        "in records": np.rec.fromarrays([image, image % 2 == 0]).f0,
        "mapped, read-only": np.load(tmp_path / "image.npy", mmap_mode="r"),
    }
    for array in saved.values():
        assert_same(muster.fast(array, 4000), muster.fast(image, 4000))
    repeated = np.broadcast_to(image, (3, *image.shape))
    assert_same(muster.fast(repeated, 4000), muster.fast(repeated.copy(), 4000))
    windows = np.lib.stride_tricks.sliding_window_view(image[20], 30)
    assert_same(muster.gaussian_blur(windows), muster.gaussian_blur(windows.copy()))
