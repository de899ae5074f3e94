"""The span of one operation: its place, its stream, its context, and the checks of its arrays."""

import math
from collections.abc import Callable
from types import TracebackType
from typing import Any, Self

import numpy as np

from muster import _native, _reaper
from muster._errors import Error, failure, invalid, prefix, wrong_type
from muster._locate import place_of
from muster._places import CPU, ITEM_BYTES, Array, Place, Shape, describe

# The types that operations read.
GRAY = ("uint8", "uint16")
BINARY = ("uint8", "bool")
HEIGHTS = ("float32",)
SAMPLES = ("uint8", "bool", "int8", "uint16", "int16", "uint32", "int32", "float32")

MOST_CHANNELS = 4


def is_colour(shape: Shape) -> bool:
    """Whether the last axis holds a pixel's channels. Otherwise every axis before the last two is a batch."""
    return len(shape) > 2 and 0 < shape[-1] <= MOST_CHANNELS


def type_advice(name: str, place: Place, dtype: str, dtypes: tuple[str, ...]) -> str:
    choices = " or ".join(filter(None, [", ".join(dtypes[:-1]), dtypes[-1]]))
    problem = f"{name} is {dtype}, but must be {choices}"
    if dtypes is BINARY:
        return f"{problem}; pass {name} != 0"
    if dtypes is GRAY:
        return f"{problem}; scale it to run from 0 to 255, and pass {place.cast_advice(name, 'uint8')}"
    nearest = "int32" if "int" in dtype and dtypes is SAMPLES else "float32"
    return f"{problem}; if its values fit, pass {place.cast_advice(name, nearest)}"


class Stored:
    """A result with several fields, which are views of one flat array."""

    _place: Place
    _storage: Any

    def _address(self) -> int:
        return self._place.address(self._storage)

    def __getstate__(self) -> dict[str, Any]:
        # The storage may be loaded onto another device, so it alone says where it is, unless it is a guest's.
        is_own = place_of(self._storage) is self._place
        return {**self.__dict__, "_place": None if is_own else self._place}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._place = state["_place"] or place_of(self._storage)
        self._storage = self._place.packed(self._storage)


class Call:
    """Used in a `with` statement. It runs where `first` lives, and an Error that leaves it gains its name."""

    __slots__ = ("first", "has_ended", "held", "operation", "place", "session", "stream")

    def __init__(self, operation: str, first: Array | Stored) -> None:
        self.operation = operation
        self.first = first
        self.has_ended = False  # whether the last thing that it did was to wait
        self.held: list[object] = []  # until the GPU has done with them
        try:
            self.place = place = first._place if isinstance(first, Stored) else place_of(first)
            self.stream = place.stream()
            self.session = _native.Session(place.device, self.stream)
        except Error as error:
            prefix(error, operation)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.session.close(None if self.has_ended else self.held)
        if self.place.device != CPU and not self.has_ended:
            _reaper.watch()
            self.place.finish()
        if error is not None and isinstance(error, Error):
            prefix(error, self.operation)

    def check_device(self, name: str, place: Place) -> None:
        if place.device != self.place.device:
            raise failure(
                "wrong_memory",
                f"{name} is on {describe(place.device)}, but the call runs on {describe(self.place.device)}; "
                "move it there",
            )

    def read(self, name: str, array: Array) -> _native.Array:
        try:
            place = self.place if array is self.first and not isinstance(array, Stored) else place_of(array)
            if place is not self.place:
                self.check_device("it", place)
            seen = place.read(array, self.stream)
        except Error as error:
            prefix(error, name)
            raise
        except (BufferError, RuntimeError) as error:
            raise invalid(f"{name} can't be shared through DLPack: {error}") from error
        self.held.append(seen)
        return seen

    def packed(self, name: str, array: Array, dtype: str) -> _native.Array:
        self.read(name, array)  # refuses what is no array, or on another device
        return self.read(name, place_of(array).packed(array, dtype))

    def image(
        self, name: str, array: Array, dtypes: tuple[str, ...], least_axes: int = 2, colour: bool = False
    ) -> _native.Array:
        """An input of one of these types. It is copied only if its rows aren't contiguous."""
        seen = self.read(name, array)
        if (
            seen.is_plain_image
            and (dtype := seen.dtype) in dtypes
            and (dtype != "bool" or self.place.device != CPU)
        ):
            return seen
        shape = seen.shape
        if len(shape) < least_axes:
            raise invalid(
                f"{name} has the shape {shape}; it needs at least {('one axis', '2 axes')[least_axes - 1]}"
            )
        if (dtype := seen.dtype) not in dtypes:
            raise wrong_type(type_advice(name, place_of(array), dtype, dtypes))
        if seen.size > _native.MAX_ITEMS:
            raise failure("too_large", f"{name} has the shape {shape}; the most items is {_native.MAX_ITEMS}")
        if dtype == "bool" and dtypes is SAMPLES:
            exact = place_of(array).zeros_and_ones(array)
            if exact is not array:
                array, seen = exact, self.read(name, exact)
        has_channels = len(shape) > 2 and is_colour(shape)
        if has_channels and not colour:
            raise invalid(
                f"{name} has the shape {shape}, whose last axis looks like colour channels; pick one, as "
                f"in {name}[..., 0], or convert to gray, as with cv2.cvtColor"
            )
        return seen if seen.has_rows(has_channels) else self.read(name, place_of(array).packed(array))

    def mask(self, mask: Array | None, shape: Shape) -> _native.Array | None:
        """The mask of an input of this shape, less any channels."""
        if mask is None:
            return None
        seen = self.image("mask", mask, BINARY)
        if len(shape) < 2:
            raise invalid(f"mask is set, but the input has the shape {shape} and isn't an image")
        is_one_frame = math.prod(seen.shape[:-2]) == 1
        if (seen.shape[-2:] != shape[-2:]) if is_one_frame else (seen.shape != shape):
            choices = " or ".join(dict.fromkeys([str(shape[-2:]), str(shape)]))
            raise invalid(f"mask has the shape {seen.shape}, but needs {choices}")
        return seen

    def level(self, name: str, level: Array | float | None, shape: Shape) -> object:
        """A bound of a test on an input of this shape: none, a number, or an array of levels."""
        if level is None or not hasattr(level, "__dlpack__") or isinstance(level, np.generic):
            return level
        if isinstance(level, np.ndarray) and level.ndim == 0:
            return level.item()
        seen = self.packed(name, level, "float64")
        if seen.size != 1 and seen.shape != shape[:-2]:
            raise invalid(
                f"{name} has the shape {seen.shape}, but needs one level, or the batch's {shape[:-2]}"
            )
        return seen

    def keep(self, name: str, result: Stored) -> int:
        """The address of an earlier result that is now an input."""
        if result._place is not self.place:
            self.check_device(name, result._place)
            self.read(name, result._storage)  # orders it with this stream
        self.held.append(result._storage)
        return result._address()

    def words(self, size: int, dtype: str = "int64") -> tuple[Any, int]:
        """Storage for a Stored of so many bytes, and its address."""
        storage = self.place.empty(((size // 8 + 1) * 8 // ITEM_BYTES[dtype],), dtype)
        return storage, self.place.address(storage)

    def array(
        self, run: Callable[..., None], source: object, shape: Shape, dtype: str, **options: object
    ) -> Array:
        """Runs an operation whose output is one array."""
        place = self.place
        output = place.empty(shape, dtype)
        run(self.session, source, place.address(output), options)
        return place.publish(output)


def frames_in(batch: Shape) -> int:
    frames = math.prod(batch)
    if frames > _native.MAX_BATCH:
        raise failure("too_large", f"a batch has {frames} frames; the most is {_native.MAX_BATCH}")
    return frames
