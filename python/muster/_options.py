"""Checks of the options that Python itself needs. The native module checks the rest."""

import operator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from muster._errors import failure, invalid, wrong_type


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(f"{name} is {value!r}; it must be an integer") from None
    if not least <= number <= most:
        code = "invalid_argument" if number < least else "too_large"
        raise failure(code, f"{name} is {number}; it must be from {least} to {most}")
    return number


def pair(name: str, value: Any, meaning: str) -> tuple[Any, Any]:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise invalid(f"{name} is {value!r}; it must be {meaning}") from None
    return first, second


def one_or_pair(name: str, value: Any) -> tuple[Any, Any]:
    return (
        (value, value) if isinstance(value, Real) else pair(name, value, "a number, or one each for x and y")
    )


def numbers(name: str, values: Any) -> NDArray[np.float64]:
    """An option of any library, on the host."""
    try:
        found = np.asarray(values.tolist() if hasattr(values, "tolist") else values, np.float64)
    except (TypeError, ValueError) as error:
        raise wrong_type(f"{name} must hold numbers: {error}") from None
    if found.ndim > 1:
        raise invalid(f"{name} has the shape {found.shape}; it can have one axis at most")
    return found
