"""The one exception that muster raises, in the flavours that Python programs catch."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Error(Exception):
    """A failure of muster. Its message names the operation, the argument and its value.

    `code` is one of the C++ library's: "invalid_argument", "wrong_memory", "too_large", "overflow",
    "incomplete", "out_of_memory", "no_device", "capture" or "cuda". An Error is also the built-in exception
    that suits it: ValueError, TypeError, MemoryError or RuntimeError.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, *self.args)


class ArgumentError(Error, ValueError):
    pass


class ArgumentTypeError(Error, TypeError):
    pass


class OutOfMemoryError(Error, MemoryError):
    pass


class RunError(Error, RuntimeError):
    pass


def failure(code: str, message: str) -> Error:
    if code in ("invalid_argument", "wrong_memory", "overlap", "too_large"):
        return ArgumentError(code, message)
    return OutOfMemoryError(code, message) if code == "out_of_memory" else RunError(code, message)


def invalid(message: str) -> Error:
    return failure("invalid_argument", message)


def wrong_type(message: str) -> Error:
    return ArgumentTypeError("invalid_argument", message)


# Patterns in the C++ library's messages, and what Python calls those arguments.
PYTHON_NAMES = [
    (r"^[a-z_]+: ", ""),
    (r"options\.edges", "edges as bins"),
    (r"options\.tiles_x and options\.tiles_y are", "tiles is"),
    (r"suns(\[\d+\])\.(?:position\.)?(\w+)", r"\2s\1"),
    (r"\b(?:options|grid|sun|test)\.(?=\w)", ""),
]


def from_library(code: str, message: str) -> Error:
    """An error of the C++ library, less the operation's name, and with the arguments' Python names."""
    for pattern, name in PYTHON_NAMES:
        message = re.sub(pattern, name, message)
    return failure(code, message)


def prefix(error: Error, name: str) -> None:
    error.args = (f"{name}: {error}",)


@contextmanager
def named(operation: str) -> Iterator[None]:
    """Puts the operation's name in front of an Error's message, where no Call does."""
    try:
        yield
    except Error as error:
        prefix(error, operation)
        raise
