"""Where an array lives: its library and its device. A place reads inputs, and makes outputs of its own kind.

No library but NumPy is imported here before one of its arrays has come in.
"""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from muster import _native
from muster._errors import wrong_type

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy, JAX or any other library that speaks DLPack."""

Shape: TypeAlias = tuple[int, ...]

Columns: TypeAlias = int | range
"""One place on the last axis, which drops that axis, or a run of them."""

CPU = -1

# DLPack's names for CUDA's default stream, and for a consumer that needs no ordering.
LEGACY_STREAM = 1
NO_STREAM = -1

ITEM_BYTES = {
    name: np.dtype(name).itemsize
    for name in ("bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "int64", "float32", "float64")
}


def describe(device: int) -> str:
    return "the CPU" if device == CPU else f"GPU {device}"


def pick(rows: Array, shape: Shape, columns: Columns) -> Array:
    if isinstance(columns, int):
        return rows[..., columns]
    return rows if len(columns) == shape[-1] else rows[..., columns.start : columns.stop]


def geometry(offset: int, dtype: str, shape: Shape, columns: Columns) -> tuple[Shape, Shape, int]:
    """The shape of a field, its strides and its offset, both in items."""
    strides = (shape[1], 1) if len(shape) == 2 else packed_strides(shape)
    first = offset // ITEM_BYTES[dtype]
    if isinstance(columns, int):
        return shape[:-1], strides[:-1], first + columns
    return (*shape[:-1], len(columns)), strides, first + columns.start


@lru_cache
def packed_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class Place(ABC):
    device = CPU

    def stream(self) -> int:
        """The handle of the CUDA stream that work goes on."""
        return 0

    def check_count(self, most: int) -> None:  # noqa: B027
        """Raises if the library's integers can't hold a count this large."""

    @abstractmethod
    def read(self, array: Array, stream: int) -> _native.Array:
        """The array's memory, with its contents ready for work on `stream`."""

    @abstractmethod
    def packed(self, array: Array, dtype: str | None = None) -> Array:
        """The array, or a copy of it, in row-major order and of that type."""

    @abstractmethod
    def empty(self, shape: Shape, dtype: str) -> Any:
        """Storage for an output."""

    @abstractmethod
    def address(self, storage: Any) -> int: ...

    def publish(self, storage: Any) -> Array:
        """The user's array over storage whose writing has been enqueued."""
        return storage

    def field(self, storage: Any, offset: int, dtype: str, shape: Shape, columns: Columns) -> Array:
        """The same for `rows[..., columns]`, where the rows start `offset` bytes into the storage."""
        first = offset // ITEM_BYTES[dtype]
        rows = self.publish(storage.view(dtype)[first : first + math.prod(shape)].reshape(shape))
        return pick(rows, shape, columns)

    def compact(self, field: Array) -> Array:
        """A field with no gaps between its rows."""
        return self.packed(field)

    def zeros_and_ones(self, booleans: Array) -> Array:
        """The array, or a copy in which every true byte is 1."""
        return booleans

    def finish(self) -> None:  # noqa: B027
        """Orders what the library does next on its GPU after the work enqueued so far."""

    def cast_advice(self, name: str, dtype: str) -> str:
        return f"{name}.astype('{dtype}')"


class NumPyPlace(Place):
    def read(self, array: Array, stream: int) -> _native.Array:
        if not (array.dtype.isnative and array.flags.aligned):
            array = self.packed(array)
        if array.dtype.kind not in "biufc":
            raise wrong_type(f"an array of {array.dtype} holds no plain numbers")
        return _native.Array(array)

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        return np.require(array, dtype or array.dtype.newbyteorder("="), ["C", "A"])

    def zeros_and_ones(self, booleans: Array) -> Array:
        stored = np.asarray(booleans).view(np.uint8)  # Pillow stores True as 255
        return stored != 0 if stored.max(initial=0) > 1 else booleans

    def empty(self, shape: Shape, dtype: str) -> Any:
        return np.empty(shape, dtype)

    def address(self, storage: Any) -> int:
        return _native.Array(storage).address


class TorchPlace(Place):
    def __init__(self, device: Any) -> None:
        import torch

        self.device = device.index if device.type == "cuda" else CPU
        self._export = torch.utils.dlpack.to_dlpack
        self._dtypes = {name: getattr(torch, name) for name in ITEM_BYTES if hasattr(torch, name)}
        # new_empty has less to parse than torch.empty, and takes half the time.
        self._new = {
            name: torch.empty(0, dtype=each, device=device).new_empty for name, each in self._dtypes.items()
        }
        # The public current_stream() builds a Stream, which takes longer than a kernel's launch.
        self._raw_stream = torch._C._cuda_getCurrentRawStream if self.device != CPU else lambda _: 0

    def stream(self) -> int:
        stream: int = self._raw_stream(self.device)
        return stream

    def read(self, array: Array, stream: int) -> _native.Array:
        if stream != self._raw_stream(self.device):
            return _native.Array(array.detach().__dlpack__(stream=stream or LEGACY_STREAM))
        return _native.Array(self._export(array))

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        return array.detach().to(self._dtypes[dtype] if dtype else array.dtype).contiguous()

    def empty(self, shape: Shape, dtype: str) -> Any:
        return self._new[dtype](*shape) if shape else self._new[dtype](())

    def address(self, storage: Any) -> int:
        address: int = storage.data_ptr()
        return address

    def field(self, storage: Any, offset: int, dtype: str, shape: Shape, columns: Columns) -> Array:
        wanted = self._dtypes[dtype]
        typed = storage if storage.dtype is wanted else storage.view(wanted)
        return typed.as_strided(*geometry(offset, dtype, shape, columns))

    def cast_advice(self, name: str, dtype: str) -> str:
        return f"{name}.to(torch.{dtype})"


class CuPyPlace(Place):
    def __init__(self, device: int) -> None:
        import cupy

        self.device = device
        self._cupy = cupy

    def stream(self) -> int:
        stream: int = self._cupy.cuda.get_current_stream(self.device).ptr
        return stream

    def read(self, array: Array, stream: int) -> _native.Array:
        waiter = NO_STREAM if stream == self.stream() else stream or LEGACY_STREAM
        return _native.Array(array.__dlpack__(stream=waiter))

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        with self._cupy.cuda.Device(self.device):
            return self._cupy.asarray(array, dtype, order="C")

    def empty(self, shape: Shape, dtype: str) -> Any:
        if self._cupy.cuda.runtime.getDevice() == self.device:
            return self._cupy.ndarray(shape, dtype)
        with self._cupy.cuda.Device(self.device):
            return self._cupy.ndarray(shape, dtype)

    def address(self, storage: Any) -> int:
        address: int = storage.data.ptr
        return address
