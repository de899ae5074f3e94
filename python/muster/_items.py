"""The kinds of list, with the fields of the C++ library's items."""

from functools import cached_property

from muster import _native
from muster._call import Call
from muster._errors import invalid, wrong_type
from muster._lists import Items
from muster._places import Array


def _positions(call: Call, xy: Array, dtype: str, may_be_opencvs: bool) -> _native.Array:
    seen = call.packed("xy", xy, dtype)
    if len(seen.shape) < 2 or seen.shape[-1] != 2:
        raise invalid(f"xy has the shape {seen.shape}; it needs (items, 2), after any axes of a batch")
    if may_be_opencvs and seen.shape[1:] == (1, 2):
        raise invalid(
            f"xy has the shape {seen.shape}, which would be a batch with one point in each frame; "
            "for a list of OpenCV's, pass xy.reshape(-1, 2)"
        )
    return seen


class Points(Items):
    """Pixel positions. `Points(xy)` copies your own, from integers of shape (items, 2) or (..., items, 2)."""

    _dtype, _columns = "int32", 2

    def __init__(self, xy: Array) -> None:
        with Call("Points", xy) as call:
            if "int" not in (dtype := call.read("xy", xy).dtype):
                raise wrong_type(f"xy is {dtype}, but points are whole pixels; round it to integers")
            if dtype == "int64" and hasattr(xy, "clip"):
                xy = xy.clip(-(2**31), 2**31 - 1)  # so that a point far outside an image can't wrap into it
            seen = _positions(call, xy, self._dtype, may_be_opencvs=True)
            self._gather(call, seen.shape[:-1], [(seen, 2)])

    @cached_property
    def xy(self) -> Array:
        """int32, with a last axis of x and y."""
        return self._first_columns(2)


class Keypoints(Items):
    """Interest points. `Keypoints(xy, score)` copies your own, of shapes (..., items, 2) and (..., items)."""

    _dtype, _columns = "float32", 3

    def __init__(self, xy: Array, score: Array | None = None) -> None:
        with Call("Keypoints", xy) as call:
            seen = _positions(call, xy, self._dtype, may_be_opencvs=score is None)
            fields = [(seen, 2)]
            if score is not None:
                scores = call.packed("score", score, self._dtype)
                if scores.shape != seen.shape[:-1]:
                    raise invalid(f"score has the shape {scores.shape}, but needs {seen.shape[:-1]}")
                fields.append((scores, 1))
            self._gather(call, seen.shape[:-1], fields)

    @cached_property
    def xy(self) -> Array:
        """float32, with a last axis of x and y. Pixel centres are at whole numbers."""
        return self._first_columns(2)

    @property
    def score(self) -> Array:
        """float32. Higher is stronger."""
        return self._field(2)


class Values(Items):
    """Samples that passed a test."""

    @property
    def values(self) -> Array:
        """Of the input's type."""
        return self._field(0)


class Indices(Items):
    """The places of samples that passed a test."""

    _dtype = "int64"

    @property
    def indices(self) -> Array:
        """int64. In an image, y * width + x."""
        return self._field(0)


class Lines(Items):
    """The lines x cos(theta) + y sin(theta) = rho."""

    _dtype, _columns = "float32", 4

    @property
    def rho(self) -> Array:
        """float32, in pixels."""
        return self._field(0)

    @property
    def theta(self) -> Array:
        """float32, in radians."""
        return self._field(1)

    @property
    def votes(self) -> Array:
        """int64."""
        return self._field(1, "int64")


class Segments(Items):
    """Straight strokes between two pixels."""

    _dtype, _columns = "int32", 5

    @cached_property
    def xyxy(self) -> Array:
        """int32, with a last axis of x1, y1, x2 and y2. The first end is the earlier in raster order."""
        return self._first_columns(4)

    @property
    def votes(self) -> Array:
        """int32: the edge pixels along each."""
        return self._field(4)


class Circles(Items):
    """Circles, to a fraction of a pixel."""

    _dtype, _columns = "float32", 4

    @cached_property
    def xy(self) -> Array:
        """float32, with a last axis of the centre's x and y."""
        return self._first_columns(2)

    @property
    def radius(self) -> Array:
        """float32, in pixels."""
        return self._field(2)

    @property
    def score(self) -> Array:
        """float32: the share of the outline that has an edge facing the centre, from 0 to 1."""
        return self._field(3)
