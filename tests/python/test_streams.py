"""Order, lifetimes and graphs on a GPU, with the libraries that have a current stream."""

import gc
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import libraries
import numpy as np
import pytest
from cases import LISTS, OPERATIONS, assert_same, inputs, scene

import muster

SLOW_CYCLES = 400_000_000  # about a quarter of a second
IMAGE = scene(600, 800)
OTHER = scene(600, 800, seed=3)
ROOM = 20_000


class Torch:
    def __init__(self):
        self.library = libraries.load("torch-cuda")
        self.torch = pytest.importorskip("torch")
        self.new_stream = self.torch.cuda.Stream
        self.use = self.torch.cuda.stream
        self.synchronize = self.torch.cuda.synchronize

    def stall(self):
        self.torch.cuda._sleep(SLOW_CYCLES)

    def is_busy(self, stream):
        return not stream.query()

    def capture(self, enqueue):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            result = enqueue()
        return graph.replay, result


class CuPy:
    SPIN = """extern "C" __global__ void spin(long long cycles) {
      for (const long long start = clock64(); clock64() - start < cycles;) {}
    }"""

    def __init__(self):
        self.library = libraries.load("cupy")
        self.cupy = pytest.importorskip("cupy")
        self.spin = self.cupy.RawKernel(self.SPIN, "spin")
        self.spin.compile()
        self.synchronize = self.cupy.cuda.runtime.deviceSynchronize

    def new_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def use(self, stream):
        return stream

    def stall(self):
        self.spin((1,), (1,), (np.int64(SLOW_CYCLES),))

    def is_busy(self, stream):
        return not stream.done

    def capture(self, enqueue):
        with self.new_stream() as stream:
            stream.begin_capture()
            try:
                result = enqueue()
            finally:
                graph = stream.end_capture()
        return graph.launch, result


@pytest.fixture(params=[Torch, CuPy], ids=["torch", "cupy"])
def gpu(request):
    made = request.param()
    yield made
    made.synchronize()


def warmed(gpu, operation):
    """An array that still holds the wrong image, the right one, and a warm side stream."""
    late, right, side = gpu.library.put(OTHER), gpu.library.put(IMAGE), gpu.new_stream()
    gpu.synchronize()
    with gpu.use(side):
        late[...] = late[::1] + 0
        operation(late)
    gpu.synchronize()
    return late, right, side


def chain(image):
    return muster.hough_lines(muster.canny(image), 25, count=50, capacity=50), muster.fast(
        image, capacity=ROOM
    )


def assert_chain(results, image, library):
    for result, expected in zip(results, chain(image), strict=True):
        assert_same(result, expected, library)


def test_a_call_follows_a_slow_producer_without_waiting(gpu):
    late, right, side = warmed(gpu, chain)
    with gpu.use(side):
        gpu.stall()
        late[...] = right
        results = chain(late)
        assert gpu.is_busy(side)
        assert_chain(results, IMAGE, gpu.library)


def test_a_trimmed_list_follows_a_slow_producer(gpu):
    late, right, side = warmed(gpu, muster.fast)
    with gpu.use(side):
        gpu.stall()
        late[...] = right
        assert_same(muster.fast(late), muster.fast(IMAGE), gpu.library)


def test_an_input_lives_until_the_work_ends_and_no_longer(gpu):
    _, image, side = warmed(gpu, muster.canny)
    alive = weakref.ref(image)
    with gpu.use(side):
        gpu.stall()
        edges = muster.canny(image)
    del image
    # The allocator would hand the block out again at once, on the stream that it was allocated for.
    overwriting = [gpu.library.put(OTHER) for _ in range(4)]
    assert gpu.is_busy(side)
    gpu.synchronize()
    assert_same(edges, muster.canny(IMAGE), gpu.library)
    assert len(overwriting) == 4
    time.sleep(0.2)
    assert alive() is None


def test_a_stalled_stream_does_not_hold_up_another(gpu):
    late, right, side = warmed(gpu, chain)
    other = gpu.new_stream()
    for _ in range(2):  # the first round makes a context for each
        with gpu.use(side):
            gpu.stall()
            slow = chain(late)
        with gpu.use(other):
            assert_chain(chain(right), IMAGE, gpu.library)
        was_busy = gpu.is_busy(side)
        gpu.synchronize()
        assert_chain(slow, OTHER, gpu.library)
    assert was_busy


def test_threads_on_their_own_streams(gpu):
    def work(seed):
        image = scene(600, 800, seed)
        with gpu.use(gpu.new_stream()):
            on_gpu = gpu.library.put(image)
            for results in [chain(on_gpu) for _ in range(30)][::10]:
                assert_chain(results, image, gpu.library)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_cold_call_can_be_captured_and_replayed_on_new_data(gpu, name):
    kind, operation = OPERATIONS[name]
    room = {"capacity": 1500} if name in LISTS else {}
    frames = [inputs(scene(seed=seed))[kind] for seed in (3, 0)]
    array = gpu.library.put(np.zeros_like(frames[0]))
    gpu.synchronize()
    muster.release_memory()
    replay, result = gpu.capture(lambda: operation(array, **room))
    for frame in frames:
        array[...] = gpu.library.put(frame)
        replay()
        assert_same(result, operation(frame, **room), gpu.library)


def test_graphs_share_no_scratch_with_each_other_or_with_plain_calls(gpu):
    images = [scene(600, 800, seed) for seed in range(3)]
    arrays = [gpu.library.put(image) for image in images]
    chain(arrays[0])
    gpu.synchronize()
    graphs = [gpu.capture(lambda array=array: chain(array)) for array in arrays[:2]]
    streams = [gpu.new_stream() for _ in images]
    for stream in streams:
        with gpu.use(stream):
            gpu.stall()
    for _ in range(50):
        for (replay, _), stream in zip(graphs, streams, strict=False):
            with gpu.use(stream):
                replay()
        with gpu.use(streams[2]):
            plain = chain(arrays[2])
    gpu.synchronize()
    for results, image in zip([*(results for _, results in graphs), plain], images, strict=True):
        assert_chain(results, image, gpu.library)


def test_a_capture_survives_earlier_work_being_let_go(gpu):
    array = gpu.library.put(IMAGE)

    def slowly():
        results = chain(array)
        time.sleep(0.1)
        return results

    chain(array)
    replay, results = gpu.capture(slowly)
    replay()
    assert_chain(results, IMAGE, gpu.library)


def test_trimming_during_a_capture_is_refused_without_ruining_it(gpu):
    array = gpu.library.put(IMAGE)

    def enqueue():
        padded = muster.fast(array, capacity=ROOM)
        for waits in lambda: muster.fast(array), padded.trim:
            with pytest.raises(muster.Error) as raised:
                waits()
            assert raised.value.code == "capture"
        return padded

    replay, padded = gpu.capture(enqueue)
    replay()
    assert_same(padded.trim(), muster.fast(IMAGE), gpu.library)


def test_streams_and_graphs_that_come_and_go_leave_no_memory_behind(gpu):
    muster.release_memory()
    edges = gpu.library.put(np.zeros((2000, 3000), np.uint8))

    def lines():
        return muster.hough_lines(edges, capacity=10)

    def scratch_after(rounds):
        for _ in range(rounds):
            with gpu.use(gpu.new_stream()):
                lines()
            gpu.capture(lines)[0]()
            gpu.synchronize()
            gc.collect()
            time.sleep(0.01)
        return muster._native.gpu_scratch_bytes()

    at_first = scratch_after(1)
    assert 0 < scratch_after(30) <= 2 * at_first


def test_a_mask_from_another_library_is_waited_for():
    torch, cupy = Torch(), CuPy()
    image = torch.library.put(IMAGE)
    mask, right, side = warmed(cupy, lambda mask: muster.threshold(image, 0, mask=mask))
    right[...] = right > 200
    cupy.synchronize()
    with cupy.use(side):
        cupy.stall()
        mask[...] = right
        found = muster.threshold(image, 0, mask=mask)
    assert_same(found, (IMAGE > 200) * np.uint8(255), torch.library)


@pytest.fixture
def slowly_in_jax():
    """Returns its argument, after a long computation that it depends on."""
    library, jax = libraries.load("jax-cuda"), pytest.importorskip("jax")
    square = library.put(np.eye(4096, dtype=np.float32))

    @jax.jit
    def slowly(array, square):
        power = jax.lax.fori_loop(0, 200, lambda _, product: product @ square, square, unroll=True)
        return array * power[0, 0].astype(array.dtype)

    slowly(library.put(IMAGE), square).block_until_ready()
    return lambda array: slowly(array, square)


def test_jax_orders_muster_between_a_slow_producer_and_its_consumers(slowly_in_jax):
    library = libraries.load("jax-cuda")
    for image in OTHER, IMAGE:
        late = slowly_in_jax(library.put(image))
        assert not late.is_ready()
        edges = muster.canny(late)
        del late
        assert_same(edges // 5, muster.canny(image) // 5, library)


def test_a_result_lives_until_a_slow_jax_consumer_has_read_it(slowly_in_jax):
    library = libraries.load("jax-cuda")
    image, other = library.put(IMAGE), library.put(OTHER)
    copy = slowly_in_jax(muster.canny(image))
    assert not copy.is_ready()
    for _ in range(4):
        muster.canny(other)
    assert_same(copy, muster.canny(IMAGE), library)
