"""Seeded property tests: the package gives what PyPI's OpenCV and NumPy give."""

import cv2
import numpy as np
from cases import scene
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import muster


@st.composite
def images(draw, least=1):
    """Noise, blocks with ties, or a scene, as a crop at any offset of a larger array."""
    height, width = draw(st.integers(least, 70)), draw(st.integers(least, 150))
    top, left, seed = draw(st.integers(0, 3)), draw(st.integers(0, 9)), draw(st.integers(0, 2**16))
    random = np.random.default_rng(seed)
    size = height + top, width + left + 2
    kind = draw(st.sampled_from(["noise", "blocks", "scene"]))
    if kind == "scene":
        whole = scene(*size, seed)
    else:
        side, step = (1, 1) if kind == "noise" else (draw(st.integers(1, 9)), 51)
        whole = (random.integers(0, 256, size, np.uint8) // step * step).repeat(side, 0).repeat(side, 1)
    return whole[top : top + height, left : left + width]


def mask_for(image, seed):
    return None if seed % 2 else (np.random.default_rng(seed).random(image.shape) < 0.7).astype(np.uint8)


seeds = st.integers(0, 99)


@given(images(), st.integers(0, 255), st.booleans(), seeds)
def test_fast(image, threshold, suppress, seed):
    mask = mask_for(image, seed)
    expected = cv2.FastFeatureDetector.create(threshold, suppress).detect(image, mask)
    found = muster.fast(image, threshold, suppress=suppress, mask=mask)
    assert found.xy.tolist() == [list(each.pt) for each in expected]
    if suppress:
        assert found.score.tolist() == [each.response for each in expected]


@given(images(), st.floats(0, 900), st.floats(0, 900), st.sampled_from(["l1", "l2"]))
def test_canny(image, low, high, norm):
    expected = cv2.Canny(image, low, high, L2gradient=norm == "l2")
    assert_array_equal(muster.canny(image, low, high, norm=norm), expected, strict=True)


@given(images(), st.integers(0, 30), st.sampled_from([0.5, 1, 2, 3.7]), st.floats(0.01, 0.5), st.floats(0, 1))
def test_lines(image, votes, rho_step, theta_step, share):
    edges = muster.canny(image)
    thetas = (
        {"min_theta": 0, "max_theta": np.pi} if share < 0.5 else {"min_theta": 0.3, "max_theta": 3 * share}
    )
    expected = cv2.HoughLinesWithAccumulator(edges, rho_step, theta_step, votes, **thetas)
    found = muster.hough_lines(edges, votes, rho_step=rho_step, theta_step=theta_step, **thetas)
    rows = np.stack([found.rho, found.theta, found.votes], 1)
    assert_array_equal(rows, np.empty((0, 3)) if expected is None else expected.reshape(-1, 3))


@given(images(), st.floats(0, 50), st.integers(1, 5), st.integers(1, 5))
def test_contrast(image, clip_limit, across, down):
    assert_array_equal(muster.equalize(image), cv2.equalizeHist(image))
    expected = cv2.createCLAHE(clip_limit, (across, down)).apply(image.copy())
    assert_array_equal(muster.clahe(image, clip_limit, (across, down)), expected)


def test_keypoints_can_be_tracked_by_opencv():
    image = muster.gaussian_blur(scene())
    xy = muster.find_corners(image, 4).xy
    moved = cv2.calcOpticalFlowPyrLK(image, np.roll(image, 1, 1), xy, None, winSize=(9, 9), maxLevel=0)[0]
    assert_allclose(moved.reshape(-1, 2) - xy, [[1, 0]] * 4, atol=0.1)


def test_otsu():
    image = scene()
    level, expected = cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)
    assert muster.otsu(image) == level
    assert_array_equal(muster.threshold(image, muster.otsu(image)), expected)
    assert_array_equal(muster.threshold(image, muster.otsu(muster.histogram(image))), expected)


@given(images(least=8), st.integers(2, 7), st.sampled_from([3, 5, 7]), st.floats(0, 0.25))
def test_corner_response(image, window, aperture, k):
    sizes = {"window": window, "aperture": aperture}
    image = image.copy()
    scale = max(cv2.cornerEigenValsAndVecs(image, window, aperture)[..., 0].max(), 1e-6)
    expected = cv2.cornerMinEigenVal(image, window, ksize=aperture)
    assert_allclose(muster.corner_response(image, **sizes), expected, atol=1e-4 * scale)
    harris = muster.corner_response(image, measure="harris", harris_k=k, **sizes)
    assert_allclose(harris, cv2.cornerHarris(image, window, aperture, k), atol=1e-4 * scale**2)


def test_corners():
    image = scene()
    for measure in "shi_tomasi", "harris":
        expected = cv2.goodFeaturesToTrack(
            image, 12, 0.05, 6, blockSize=5, useHarrisDetector=measure == "harris"
        )
        found = muster.find_corners(image, 12, 0.05, 6, window=5, measure=measure)
        assert_array_equal(found.xy, expected.reshape(-1, 2))


@given(images(least=20), st.floats(0.5, 3))
def test_blur(image, sigma):
    side = 2 * int(np.ceil(3 * sigma)) + 1
    exact = cv2.GaussianBlur(image.astype(np.float64), (side, side), sigma)
    assert np.abs(muster.gaussian_blur(image, sigma) - exact).max() <= 1


SAMPLE_TYPES = st.sampled_from(["bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "float32"])
BOUNDS = st.none() | st.floats(-130, 260)


@given(images(), SAMPLE_TYPES, BOUNDS, BOUNDS, seeds)
def test_selection(image, dtype, above, below, seed):
    image, mask = image.astype(dtype), mask_for(image, seed)
    exact = image.astype(np.float64)
    passes = (exact != 0) if above is None and below is None else np.ones(image.shape, bool)
    passes &= (
        (above is None or exact > above) & (below is None or exact < below) & (mask is None or mask != 0)
    )
    test = {"above": above, "below": below, "mask": mask}
    assert_array_equal(muster.points(image, **test).xy, np.argwhere(passes)[:, ::-1])
    assert_array_equal(muster.select(image, **test).values, image[passes], strict=True)
    assert_array_equal(muster.select_indices(image, **test).indices, np.flatnonzero(passes), strict=True)
    assert_array_equal(muster.threshold(image, **test), passes * 255)


@given(images(), SAMPLE_TYPES, st.integers(1, 40), st.integers(-20, 100), st.integers(1, 9), st.booleans())
def test_histograms(image, dtype, bins, low, step, by_edges):
    samples = image.astype(dtype).ravel()
    edges = low + step * np.arange(bins + 1)
    found = (
        muster.histogram(samples, edges) if by_edges else muster.histogram(samples, bins, (low, edges[-1]))
    )
    places = np.bincount(np.searchsorted(edges, samples, "right"), minlength=bins + 2)
    assert [found.below, *found.counts, found.above, found.nan] == [*places, 0]
    assert_array_equal(found.edges, edges)


@given(
    images(), st.sampled_from(["uint8", "int8", "uint16", "int16"]), st.lists(st.integers(0, 100), max_size=4)
)
def test_percentiles(image, dtype, percents):
    frames = np.stack([image.astype(dtype), image.astype(dtype) // 3]).repeat(5, 2)
    ranks = [max(-(-percent * frames[0].size // 100), 1) for percent in percents]
    expected = np.sort(frames.reshape(2, -1)).T[np.int64(ranks) - 1]
    assert_array_equal(muster.percentiles(frames, percents), expected)


@given(images(), st.integers(1, 5), st.integers(0, 255))
def test_local_maxima(image, radius, threshold):
    highest = cv2.dilate(image.copy(), np.ones((2 * radius + 1,) * 2, np.uint8))
    peaks = (image == highest) & (image > threshold)
    found = muster.local_maxima(image, radius, threshold=threshold, ties="all")
    assert_array_equal(found.xy, np.argwhere(peaks)[:, ::-1])
    assert_array_equal(found.score, image[peaks])
