"""Order, lifetimes and graphs with no array library. Under muster-check, a missing order is a race."""

import ctypes
import gc
import time
import weakref

import libraries
import plain_cuda
import pytest
from cases import assert_same, scene
from plain_cuda import cuda

import muster
from muster._other_places import DeviceGuest

IMAGE, OTHER = scene(), scene(seed=3)
RELAXED = 2


@pytest.fixture
def library():
    return libraries.load("plain_cuda")


class WithCurrentStream(DeviceGuest):
    """The place of a library like PyTorch: work goes on `current`, and outputs stay allocated."""

    current = None

    def __init__(self):
        super().__init__(None, 0)
        self.outputs = []

    def stream(self):
        return self.current.value

    def empty(self, shape, dtype):
        self.outputs.append(super().empty(shape, dtype))
        cuda("StreamSynchronize", ctypes.c_void_p(super().stream()))
        return self.outputs[-1]


@pytest.fixture
def place(library, monkeypatch):
    made = WithCurrentStream()
    monkeypatch.setattr(muster._locate, "device_guest", lambda *_: made)
    yield made
    cuda("DeviceSynchronize")


def becomes_true(condition):
    deadline = time.monotonic() + 5
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_an_input_from_a_side_stream_is_awaited_kept_and_let_go(library):
    image = plain_cuda.upload(IMAGE, plain_cuda.new_stream())
    alive = weakref.ref(image)
    edges = muster.canny(image)
    del image
    assert_same(edges, muster.canny(IMAGE), library)
    assert becomes_true(lambda: alive() is None)


def test_streams_that_take_turns_share_no_scratch(library, place):
    streams = [plain_cuda.new_stream() for _ in range(3)]
    images = [scene(seed=seed) for seed in range(3)]
    arrays = [plain_cuda.upload(image, stream) for image, stream in zip(images, streams, strict=True)]
    results = []
    for index in 0, 1, 2, 1, 0:
        place.current = streams[index]
        results.append((index, muster.fast(arrays[index], capacity=99)))
    cuda("DeviceSynchronize")
    for index, result in results:
        assert_same(result, muster.fast(images[index], capacity=99), library)


def test_a_graph_has_its_own_scratch_and_keeps_its_inputs(library, place):
    def enqueue(image, mask):
        return muster.fast(image, mask=mask, capacity=99), muster.histogram(image, [0, 50, 150, 255])

    muster.release_memory()
    stream = place.current = plain_cuda.new_stream()
    image, mask = plain_cuda.upload(OTHER, stream), plain_cuda.upload(IMAGE > 0, stream)
    alive = weakref.ref(mask)
    graph = ctypes.c_void_p()
    cuda("StreamBeginCapture", stream, RELAXED)
    results = enqueue(image, mask)
    with pytest.raises(muster.Error) as raised:
        muster.fast(image)
    cuda("StreamEndCapture", stream, ctypes.byref(graph))
    executable = plain_cuda.make("GraphInstantiate", graph, ctypes.c_uint64(0))
    cuda("GraphDestroy", graph)
    assert raised.value.code == "capture"
    del mask, raised
    gc.collect()
    muster.release_memory()
    assert alive() is not None

    image.write(IMAGE)
    replaying = plain_cuda.new_stream()
    plain_cuda.order(stream, replaying)
    cuda("GraphLaunch", executable, replaying)
    beside = muster.fast(plain_cuda.upload(OTHER, stream), capacity=99)
    cuda("DeviceSynchronize")
    assert_same(beside, muster.fast(OTHER, capacity=99), library)
    for result, expected in zip(results, enqueue(IMAGE, None), strict=True):
        assert_same(result, expected, library)

    cuda("GraphExecDestroy", executable)
    assert becomes_true(lambda: muster.release_memory() or alive() is None)


def test_a_layout_that_only_its_library_could_copy_is_refused(library):
    with pytest.raises(muster.Error, match="row-major copy"):
        muster.canny(library.put(IMAGE)[:, ::2])
