"""The places of JAX and other libraries whose arrays muster can't write.

Outputs are made in NumPy's memory or muster's own, and handed over through DLPack. On a GPU the work runs on
a stream of muster's, and DLPack orders it after the producer's and before the consumer's.
"""

import importlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from muster import _native
from muster._errors import failure, invalid, wrong_type
from muster._places import (
    CPU,
    ITEM_BYTES,
    LEGACY_STREAM,
    NO_STREAM,
    Array,
    Columns,
    NumPyPlace,
    Place,
    Shape,
    geometry,
    packed_strides,
    pick,
)

JAX = "jax.numpy"
DLPACK_CUDA = 2
DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "b": 6}


@dataclass(frozen=True)
class DeviceArray:
    """A result on a GPU, for a library that has no from_dlpack. Any DLPack consumer can take it."""

    memory: _native.DeviceMemory
    dtype: str
    shape: Shape
    strides: Shape  # in items
    first: int = 0

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self.memory.device

    def __dlpack__(self, *, stream: int | None = None, **request: Any) -> Any:
        if stream != NO_STREAM:
            _native.wait_for_own_stream(self.memory.device, stream or LEGACY_STREAM)
        dtype = np.dtype(self.dtype)
        view = self.memory.view(
            self.first * dtype.itemsize,
            DLPACK_KINDS[dtype.kind],
            8 * dtype.itemsize,
            self.shape,
            self.strides,
        )
        return view.__dlpack__(**request)


class Guest(Place):
    """What the two places below share. `library` names the module that has from_dlpack, if there is one."""

    def __init__(self, library: str | None, device: int = CPU) -> None:
        self.library = library
        self.device = device

    def publish(self, storage: Any) -> Array:
        return importlib.import_module(self.library).from_dlpack(storage) if self.library else storage

    def compact(self, field: Array) -> Array:
        return field

    def zeros_and_ones(self, booleans: Array) -> Array:
        return booleans

    def check_count(self, most: int) -> None:
        if most >= 2**31 and self.library == JAX:
            import jax

            if not jax.config.jax_enable_x64:
                raise failure(
                    "too_large",
                    f"a count could reach {most}, past JAX's 32-bit integers; "
                    "call jax.config.update('jax_enable_x64', True) first",
                )


class HostGuest(Guest, NumPyPlace):
    def read(self, array: Array, stream: int) -> _native.Array:
        return _native.Array(array)

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        return super().packed(np.from_dlpack(array), dtype)


class DeviceGuest(Guest):
    def stream(self) -> int:
        return _native.own_stream(self.device)

    def read(self, array: Array, stream: int) -> _native.Array:
        return _native.Array(array.__dlpack__(stream=stream or LEGACY_STREAM))

    def packed(self, array: Array, dtype: str | None = None) -> Array:
        seen = self.read(array, self.stream())
        if self.library == JAX:
            import jax

            with jax.enable_x64(True):
                return array.astype(dtype or seen.dtype)
        if dtype not in (None, seen.dtype):
            raise wrong_type(f"an array of {seen.dtype} must be converted to {dtype} first")
        if not seen.is_packed:
            raise invalid("an array's items aren't consecutive along its rows; make a row-major copy first")
        return array

    def finish(self) -> None:
        # Taking any array makes the library's stream wait, so that it can't overwrite an input too early.
        if self.library not in (None, JAX):
            self.publish(self.empty((1,), "uint8"))

    def empty(self, shape: Shape, dtype: str) -> DeviceArray:
        size = max(math.prod(shape) * ITEM_BYTES[dtype], 1)
        return DeviceArray(_native.DeviceMemory(self.device, size), dtype, shape, packed_strides(shape))

    def address(self, storage: DeviceArray) -> int:
        return storage.memory.address

    def field(self, storage: DeviceArray, offset: int, dtype: str, shape: Shape, columns: Columns) -> Array:
        if self.library is None:
            return DeviceArray(storage.memory, dtype, *geometry(offset, dtype, shape, columns))
        # JAX takes only packed arrays.
        rows = DeviceArray(storage.memory, dtype, *geometry(offset, dtype, shape, range(shape[-1])))
        return pick(self.publish(rows), shape, columns)
