"""Every operation gives, in every library and on every device, what it gives in NumPy."""

import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import libraries
import numpy as np
import pytest
from cases import LISTS, OPERATIONS, assert_same, fields, inputs, scene

import muster

FRAME = inputs(scene())
BATCH = inputs(np.stack([scene(seed=seed) for seed in range(4)]).reshape(2, 2, 60, 76))
ROOM = 1500


def test_the_cases_cover_every_operation():
    not_operations = {"built_with_cuda", "cuda_devices", "get_threads", "release_memory", "set_threads"}
    assert {name for name in muster.__all__ if name.islower()} - not_operations <= set(OPERATIONS)


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize("given", [FRAME, BATCH], ids=["frame", "batch"])
def test_results_are_the_same(library, name, given):
    kind, operation = OPERATIONS[name]
    expected = operation(given[kind])
    assert next(iter(fields(expected).values())).any()
    assert_same(operation(library.put(given[kind])), expected, library)


@pytest.mark.parametrize("name", LISTS)
def test_padded_lists_are_the_same(library, name):
    kind, operation = LISTS[name]
    padded = operation(library.put(BATCH[kind][0]), capacity=ROOM)
    assert_same(padded, operation(BATCH[kind][0], capacity=ROOM), library)
    assert_same(padded.trim(), operation(BATCH[kind][0]), library)


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize("shape", [(0, 9), (0, 8, 9)])
def test_empty_inputs(library, name, shape):
    kind, operation = OPERATIONS[name]
    empty = np.zeros(shape, FRAME[kind].dtype)
    assert_same(operation(library.put(empty)), operation(empty), library)


CROPS = {
    "crop": np.s_[..., 3:50, 5:70],
    "every other row": np.s_[..., ::2, :],
    "frames of a column": np.s_[:, 1, :, :],
    "one frame": np.s_[1, 0, 7:, :-1],
}


@pytest.mark.parametrize("crop", CROPS.values(), ids=CROPS)
def test_crops_go_in_without_a_copy(library, crop, monkeypatch):
    array = library.put(BATCH["image"])[crop]
    monkeypatch.setattr(type(muster._locate.place_of(array)), "packed", None)
    assert_same(muster.canny(array), muster.canny(BATCH["image"][crop].copy()), library)


LAYOUTS = {
    "transposed": lambda array: array[0, 0, ...].T,
    "every other column": lambda array: array[..., ::2],
    "upside down": lambda array: array[..., ::-1, :],
    "mirrored": lambda array: array[..., ::-1],
    "frames that aren't evenly spaced": lambda array: array[::-1, ...],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts(library, layout):
    if library.name == "plain_cuda" or (library.name.startswith("torch") and layout not in list(LAYOUTS)[:2]):
        pytest.skip("the library can't make or copy this layout")
    expected = muster.canny(LAYOUTS[layout](BATCH["deep"]).copy(), 5000, 9000)
    assert_same(muster.canny(LAYOUTS[layout](library.put(BATCH["deep"])), 5000, 9000), expected, library)


@pytest.mark.parametrize("shape", [(60, 76), (1, 60, 76), (2, 2, 60, 76)])
def test_masks(library, shape):
    mask = np.random.default_rng(1).random(shape) < 0.5
    found = muster.threshold(library.put(BATCH["image"]), 99, mask=library.put(mask))
    assert_same(found, ((BATCH["image"] > 99) & mask) * np.uint8(255), library)


def test_colour_histograms(library):
    colour = np.random.default_rng(2).integers(0, 256, (2, 20, 30, 3), np.uint8)
    counts = library.get(muster.histogram(library.put(colour)[:, 2:, 1:-4, :]).counts)
    for frame, channel in np.ndindex(2, 3):
        samples = colour[frame, 2:, 1:-4, channel].ravel()
        np.testing.assert_array_equal(counts[frame, channel], np.bincount(samples, minlength=256))


def test_the_users_own_lists(library):
    xy = np.float32([[[1, 2], [30, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]])
    score = np.float32([[1, 3, 2], [6, 5, 4]])
    best = muster.keep_strongest(muster.Keypoints(library.put(xy), library.put(score)), 2)
    assert library.get(best.xy).tolist() == [[30, 4], [5, 6], [7, 8], [9, 10]]
    assert [library.get(frame.score).tolist() for frame in best.frames()] == [[3, 2], [6, 5]]

    row = np.int32([[x, 7] for x in range(40)])
    lines = muster.hough_lines(muster.Points(library.put(row)), 39, theta_step=np.pi / 4, shape=(9, 40))
    assert (library.get(lines.rho).tolist(), library.get(lines.votes).tolist()) == ([7], [40])


def test_a_dense_list_comes_back_whole(library):
    muster._fill._recent_lengths.clear()
    found = muster.select_indices(library.put(np.ones((3, 70, 90), bool)))
    np.testing.assert_array_equal(library.get(found.indices), np.tile(np.arange(70 * 90), 3))


def test_a_field_outlives_its_result(library):
    xy = muster.fast(library.put(FRAME["image"])).xy
    gc.collect()
    muster.fast(library.put(scene(seed=3)))
    np.testing.assert_array_equal(library.get(xy), muster.fast(FRAME["image"]).xy)


@pytest.mark.parametrize("name", ["numpy", "array_api_strict", "torch-cpu", "jax-cpu", "torch-cuda", "cupy"])
def test_results_can_be_pickled(name):
    library = libraries.load(name)
    image = library.put(FRAME["image"])
    keypoints, counts = pickle.loads(pickle.dumps((muster.fast(image), muster.histogram(image))))
    assert_same(muster.keep_strongest(keypoints), muster.keep_strongest(muster.fast(FRAME["image"])), library)
    assert_same(counts, muster.histogram(FRAME["image"]), library)


def test_many_threads_at_once(library):
    def work(seed):
        image = scene(60 + seed, 76 + seed, seed)
        for _ in range(2 if library.name == "plain_cuda" else 20):
            found = muster.points(muster.canny(library.put(image)))
            assert_same(found, muster.points(muster.canny(image)), library)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


@pytest.mark.parametrize("name", libraries.ON_GPU)
def test_a_mask_on_another_device_is_refused(name):
    on_gpu = libraries.load(name).put(FRAME["image"])
    for image, mask in (on_gpu, FRAME["image"]), (FRAME["image"], on_gpu):
        with pytest.raises(muster.Error) as raised:
            muster.fast(image, mask=mask)
        assert raised.value.code == "wrong_memory"


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
def test_a_tensor_that_needs_gradients(name):
    library = libraries.load(name)
    heat = library.put(FRAME["floats"]).requires_grad_()
    assert_same(muster.local_maxima(heat * 1), muster.local_maxima(FRAME["floats"]), library)
    assert_same(muster.local_maxima(heat.T), muster.local_maxima(FRAME["floats"].T), library)


def test_jax_refuses_what_its_integers_cannot_count():
    library = libraries.load("jax-cpu")
    image = library.put(FRAME["image"])
    counts = muster.histogram(image)
    counts._most = 2**31 - 1
    with pytest.raises(muster.Error) as raised:
        muster.histogram(image, add_to=counts)
    assert raised.value.code == "too_large"
    with pytest.raises(muster.Error, match="outside jit"):
        pytest.importorskip("jax").jit(muster.canny)(image)
