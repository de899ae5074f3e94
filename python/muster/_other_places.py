"""The places of JAX and other libraries whose arrays muster can't write.

Outputs are made in NumPy's memory or muster's own, and handed over through DLPack. On a GPU the work runs on
a stream of muster's, and DLPack orders it after the producer's and before the consumer's.
"""

import importlib
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from muster import _native
from muster._errors import failure, invalid, wrong_type
from muster._places import CPU, ITEM_BYTES, LEGACY_STREAM, NO_STREAM, Array, NumPyPlace, Place, Shape

DLPACK_CUDA = 2
DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "b": 6}


@dataclass(frozen=True)
class DeviceArray:
    """A result on a GPU, for a library that has no from_dlpack. Any DLPack consumer can take it."""

    memory: _native.DeviceMemory
    offset: int
    dtype: str
    shape: Shape
    strides: Shape  # in items

    @staticmethod
    def over(memory: _native.DeviceMemory, offset: int, dtype: str, shape: Shape) -> "DeviceArray":
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return DeviceArray(memory, offset, dtype, shape, strides)

    def __getitem__(self, key: tuple[Any, int | slice]) -> "DeviceArray":
        """Only [..., columns], which is how a result's fields are cut out."""
        columns = range(self.shape[-1])[key[1]]
        first = columns if isinstance(columns, int) else columns.start
        part = replace(self, offset=self.offset + first * ITEM_BYTES[self.dtype])
        if isinstance(columns, int):
            return replace(part, shape=self.shape[:-1], strides=self.strides[:-1])
        return replace(part, shape=(*self.shape[:-1], len(columns)))

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self.memory.device

    def __dlpack__(self, *, stream: int | None = None, **request: Any) -> Any:
        if stream != NO_STREAM:
            _native.wait_for_own_stream(self.memory.device, stream or LEGACY_STREAM)
        dtype = np.dtype(self.dtype)
        view = self.memory.view(
            self.offset, DLPACK_KINDS[dtype.kind], 8 * dtype.itemsize, self.shape, self.strides
        )
        return view.__dlpack__(**request)


class Guest(Place):
    """What the two places below share. `library` names the module that has from_dlpack, if there is one."""

    def __init__(self, library: str | None, device: int = CPU) -> None:
        self.library = library
        self.device = device

    def publish(self, storage: Any) -> Array:
        return importlib.import_module(self.library).from_dlpack(storage) if self.library else storage

    def check_count(self, most: int) -> None:
        if most >= 2**31 and self.library == "jax.numpy":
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
        if self.library == "jax.numpy":
            import jax

            with jax.enable_x64(True):
                return array.astype(dtype or seen.dtype)
        if dtype not in (None, seen.dtype):
            raise wrong_type(f"an array of {seen.dtype} must be converted to {dtype} first")
        if not seen.is_packed:
            raise invalid("an array's items aren't consecutive along its rows; make a row-major copy first")
        return array

    def empty(self, shape: Shape, dtype: str) -> DeviceArray:
        size = max(math.prod(shape) * ITEM_BYTES[dtype], 1)
        return DeviceArray.over(_native.DeviceMemory(self.device, size), 0, dtype, shape)

    def address(self, storage: DeviceArray) -> int:
        return storage.memory.address

    def view(self, storage: DeviceArray, offset: int, dtype: str, shape: Shape) -> Array:
        return self.publish(DeviceArray.over(storage.memory, offset, dtype, shape))
