"""muster.dask gives what the single call gives, however the array is chunked."""

from functools import partial
from unittest import mock

import dask
import dask.array as da
import libraries
import numpy as np
import pytest
from cases import OPERATIONS, assert_same, inputs, scene
from hypothesis import given, settings
from hypothesis import strategies as st

import muster
import muster.dask

few = settings(max_examples=25)
seeds = st.integers(0, 999)


@pytest.fixture(autouse=True, scope="module")
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@st.composite
def chunkings(draw):
    """Uneven chunks, of which some are thinner than any margin, or empty."""

    def cut(length):
        cuts = sorted(draw(st.lists(st.integers(0, length), max_size=4)))
        return tuple(np.diff([0, *cuts, length]).tolist())

    return cut(draw(st.integers(1, 70))), cut(draw(st.integers(1, 90)))


def check(name, chunks, seed, *options, prepare=lambda image: image, **keywords):
    """On noise. The mask is missing, plain, or chunked in its own way."""
    random = np.random.default_rng(seed)
    image = prepare(random.integers(0, 256, [sum(sizes) for sizes in chunks], np.uint8))
    mask = None if seed % 3 == 0 else random.random(image.shape[:2]) < 0.7
    method = {"method": "march"} if "max_distance" in keywords else {}
    expected = getattr(muster, name)(image, *options, mask=mask, **keywords, **method)

    chunked = da.from_array(image, (*chunks, 1)[: image.ndim])
    chunked_mask = da.from_array(mask, 37) if seed % 3 == 1 else mask
    lazy = getattr(muster.dask, name)(chunked, *options, mask=chunked_mask, **keywords)
    if isinstance(expected, np.ndarray):
        assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_same(lazy.compute(), expected)


def with_nodata(image):
    return np.where(image == 7, np.nan, image / 16).astype(np.float32)


@few
@given(chunkings(), seeds)
def test_histograms(chunks, seed):
    check("histogram", chunks, seed)
    check("histogram", chunks, seed, 9, (2, 11), prepare=with_nodata)
    check("histogram", chunks, seed, [3, 9, 200], prepare=lambda image: np.stack([image, image // 2], -1))
    check("histogram", chunks, 0, prepare=lambda image: image[:, 0])


@few
@given(chunkings(), seeds)
def test_points(chunks, seed):
    check("points", chunks, seed, above=90, below=200)


@few
@given(chunkings(), seeds, st.booleans())
def test_fast(chunks, seed, suppress):
    check("fast", chunks, seed, 15, suppress=suppress)


@few
@given(chunkings(), seeds, st.sampled_from([0, 0.5, 16]))
def test_votes_and_lines(chunks, seed, votes_a_cell):
    with mock.patch.object(muster.dask, "VOTES_A_CELL", votes_a_cell):
        check(
            "hough_accumulate", chunks, seed, theta_step=0.3, rho_step=1.5, prepare=lambda image: image > 200
        )
    check("hough_lines", chunks, seed, 3, theta_step=0.3, min_distance=2, prepare=lambda image: image > 200)


@settings(max_examples=60)
@given(chunkings(), seeds, st.floats(-400, 400) | st.sampled_from([0, 45, 90, 180, 270]), st.floats(0, 30))
def test_shadows(chunks, seed, azimuth, distance):
    terrain = {"max_distance": distance, "cell_size": (1 + seed % 2, 1.5)}
    check("cast_shadows", chunks, seed, azimuth, 5, prepare=with_nodata, **terrain)


@few
@given(chunkings(), seeds)
def test_sun_hours(chunks, seed):
    check("sun_hours", chunks, seed, [80, 190, 300], [9, 30, 4], 0.5, prepare=with_nodata, max_distance=11)


STACK = inputs(np.stack([scene(seed=seed) for seed in range(5)]))


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize("chunks", [(2, -1, -1), (3, 25, 40)], ids=["whole frames", "cut frames"])
def test_any_operation_maps_over_frames(name, chunks):
    kind, operation = OPERATIONS[name]
    lazy = muster.dask.map_frames(operation, da.from_array(STACK[kind], chunks))
    assert_same(lazy.compute(), operation(STACK[kind]))


def test_options_of_a_map_may_be_for_each_frame():
    frames, stack = STACK["image"], da.from_array(STACK["image"], (2, -1, -1))
    levels = muster.dask.map_frames(muster.otsu, stack)
    found = muster.dask.map_frames(muster.points, stack, above=levels, mask=stack.rechunk(33) % 2 == 0)
    assert_same(found.compute(), muster.points(frames, above=muster.otsu(frames), mask=frames % 2 == 0))
    edges = muster.dask.map_frames(muster.canny, stack, mask=frames[0] > 99)
    assert_same(edges.compute(), muster.canny(frames, mask=frames[0] > 99))


def test_plain_options_of_a_map_may_be_for_each_frame():
    frames, stack = STACK["image"], da.from_array(STACK["image"], (2, -1, -1))
    options = {"above": muster.otsu(frames), "mask": frames % 2 == 0}
    assert_same(
        muster.dask.map_frames(muster.points, stack, **options).compute(), muster.points(frames, **options)
    )
    expected = muster.refine_corners(frames, muster.fast(frames))
    for keypoints in muster.fast(frames), muster.dask.map_frames(muster.fast, stack):
        assert_same(
            muster.dask.map_frames(muster.refine_corners, stack, keypoints=keypoints).compute(), expected
        )


def test_a_map_of_the_users_own_function():
    def edges_of_green(batch):
        return muster.canny(np.stack([frame[..., 1] for frame in batch]))

    colour = np.stack([STACK["image"] // 2, STACK["image"], STACK["image"] // 3], -1)
    lazy = muster.dask.map_frames(edges_of_green, da.from_array(colour, (2, -1, -1, -1)))
    assert_same(lazy.compute(), STACK["edges"])


def test_lazy_options_are_computed_once_and_not_before_compute():
    reads = []
    image = scene().astype(np.float32)
    chunked = da.from_array(image, 20).map_blocks(lambda chunk: reads.append(1) or chunk, meta=image[:0, :0])
    counts = muster.dask.histogram(chunked, 64, (chunked.min(), chunked.max() + 1))
    found = muster.dask.points(chunked, above=dask.delayed(muster.otsu)(counts))
    assert reads == []
    expected = muster.histogram(image, 64, (image.min(), image.max() + 1))
    assert_same(found.compute(), muster.points(image, above=muster.otsu(expected)))
    assert len(reads) <= 3 * chunked.npartitions


def test_chunks_on_a_gpu_stay_there():
    library = libraries.load("cupy")
    image = scene(200, 300)
    chunked = da.from_array(library.put(image), 64, asarray=False)
    for name in "histogram", "points", "fast", "hough_lines":
        assert_same(getattr(muster.dask, name)(chunked).compute(), getattr(muster, name)(image), library)
    shadows = muster.dask.cast_shadows(chunked.astype("float32"), 250, 9, max_distance=20)
    assert_same(
        shadows.compute(),
        muster.cast_shadows(image.astype("float32"), 250, 9, method="march", max_distance=20),
        library,
    )
    stack = da.from_array(library.put(STACK["image"]), (2, -1, -1), asarray=False)
    for operation in muster.fast, muster.canny, muster.histogram:
        assert_same(muster.dask.map_frames(operation, stack).compute(), operation(STACK["image"]), library)


BYTES = da.zeros((50, 60), np.uint8, chunks=20)
HEIGHTS = BYTES.astype(np.float32)
STACKED = da.stack([BYTES] * 3)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (partial(muster.dask.fast, scene()), "invalid_argument"),
        (partial(muster.dask.fast, BYTES, 999), "invalid_argument"),
        (partial(muster.dask.fast, HEIGHTS), "invalid_argument"),
        (partial(muster.dask.fast, STACKED), "invalid_argument"),
        (partial(muster.dask.fast, BYTES, mask=BYTES[1:]), "invalid_argument"),
        (partial(muster.dask.histogram, BYTES[BYTES > 0]), "invalid_argument"),
        (partial(muster.dask.hough_lines, BYTES, -1), "invalid_argument"),
        (partial(muster.dask.cast_shadows, HEIGHTS, 0, 9, max_distance=None), "invalid_argument"),
        (partial(muster.dask.cast_shadows, HEIGHTS, 0, 9, max_distance=np.inf), "invalid_argument"),
        (partial(muster.dask.map_frames, muster.fast, BYTES), "invalid_argument"),
        (partial(muster.dask.map_frames, muster.fast, STACKED, mask=BYTES), "invalid_argument"),
        (partial(muster.dask.map_frames, lambda batch: muster.fast(batch).xy, STACKED), "invalid_argument"),
        (partial(muster.dask.fast, BYTES, mask=[[1]]), "invalid_argument"),
        (partial(muster.dask.points, da.ma.masked_less(BYTES, 1)), "invalid_argument"),
        (partial(muster.dask.cast_shadows, HEIGHTS, 0, 9, max_distance=HEIGHTS.max()), "invalid_argument"),
        (partial(muster.dask.map_frames, len, STACKED), "invalid_argument"),
        (partial(muster.dask.hough_lines, da.zeros((70_000, 9), np.uint8)), "too_large"),
        (partial(muster.dask.fast, da.zeros((2**24 + 1, 9), np.uint8)), "too_large"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(call, code):
    with pytest.raises(muster.Error) as raised:
        call()
    assert raised.value.code == code
