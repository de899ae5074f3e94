"""The least of array libraries for a GPU, over the CUDA runtime alone, so that it runs under muster-check."""

import ctypes
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p
from functools import cache

import numpy as np

KINDS = {"i": 0, "u": 1, "f": 2, "b": 6}
NON_BLOCKING = 1
BY_ADDRESS = 4  # cudaMemcpyDefault
DELETER = ctypes.PYFUNCTYPE(None, c_void_p)


class Tensor(ctypes.Structure):
    """DLPack's DLManagedTensor."""

    _fields_ = (
        ("data", c_void_p),
        ("device", c_int * 2),
        ("ndim", c_int),
        ("kind", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_uint64),
        ("manager", c_void_p),
        ("deleter", DELETER),
    )


new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
open_capsule = ctypes.PYFUNCTYPE(POINTER(Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
CAPSULE_NAME = b"dltensor"
exported = {}


@DELETER
def forget(tensor):
    del exported[tensor]


@cache
def runtime():
    return ctypes.CDLL("libcudart.so.13")


def cuda(name, *arguments):
    status = getattr(runtime(), f"cuda{name}")(*arguments)
    assert status == 0, f"cuda{name} returned {status}"


def make(name, *arguments):
    made = c_void_p()
    cuda(name, byref(made), *arguments)
    return made


def new_stream():
    return make("StreamCreateWithFlags", NON_BLOCKING)


default_stream = cache(new_stream)


def order(earlier, later):
    event = make("EventCreate")
    cuda("EventRecord", event, earlier)
    cuda("StreamWaitEvent", later, event, 0)
    cuda("EventDestroy", event)


class Memory:
    """Freed in its own stream's order, as by a caching allocator, which knows of no other reader."""

    def __init__(self, size, stream):
        self.stream = stream
        self.start = make("MallocAsync", c_size_t(max(size, 1)), stream)

    def __del__(self):
        cuda("FreeAsync", self.start, self.stream)


class Array:
    """`host` has the layout of the array, and `whole` is the packed array that it is a view of."""

    def __init__(self, memory, whole, host):
        self.memory, self.whole, self.host = memory, whole, host
        self.shape = host.shape

    def __getitem__(self, key):
        return Array(self.memory, self.whole, self.host[key])

    def write(self, values):
        """Enqueues a copy within the device, which nothing orders with other streams."""
        size, stream = c_size_t(self.whole.nbytes), self.memory.stream
        source = Memory(size.value, stream)
        values = np.ascontiguousarray(values)
        cuda("MemcpyAsync", source.start, c_void_p(values.ctypes.data), size, BY_ADDRESS, stream)
        cuda("MemcpyAsync", self.memory.start, source.start, size, BY_ADDRESS, stream)

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream):
        if stream != self.memory.stream.value:
            order(self.memory.stream, c_void_p(stream))
        host, sizes = self.host, c_int64 * self.host.ndim
        tensor = Tensor(
            self.memory.start.value + host.ctypes.data - self.whole.ctypes.data,
            (2, 0),
            host.ndim,
            KINDS[host.dtype.kind],
            8 * host.itemsize,
            1,
            sizes(*host.shape),
            sizes(*(stride // host.itemsize for stride in host.strides)),
            deleter=forget,
        )
        exported[ctypes.addressof(tensor)] = tensor, self
        return new_capsule(ctypes.addressof(tensor), CAPSULE_NAME, None)


def upload(values, stream=None):
    whole = np.array(values, order="C")
    array = Array(Memory(whole.nbytes, stream or default_stream()), whole, whole)
    array.write(whole)
    return array


def download(array):
    """Any DLPack array on the GPU, whose strides aren't negative."""
    stream = default_stream()
    capsule = array.__dlpack__(stream=stream.value)
    tensor = open_capsule(capsule, CAPSULE_NAME).contents
    kind = next(letter for letter, code in KINDS.items() if code == tensor.kind)
    dtype = np.dtype(f"{kind}{tensor.bits // 8}")
    shape, strides = tensor.shape[: tensor.ndim], tensor.strides[: tensor.ndim]
    if 0 in shape:
        return np.empty(shape, dtype)
    span = np.empty(1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True)), dtype)
    source = c_void_p(tensor.data + tensor.offset)
    cuda("MemcpyAsync", c_void_p(span.ctypes.data), source, c_size_t(span.nbytes), BY_ADDRESS, stream)
    cuda("StreamSynchronize", stream)
    return np.lib.stride_tricks.as_strided(
        span, shape, [stride * dtype.itemsize for stride in strides]
    ).copy()
