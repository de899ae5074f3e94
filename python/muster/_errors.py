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


def from_library(code: str, message: str) -> Error:
    """An error of the C++ library, less the operation's name, and with the arguments' Python names."""
    if message.startswith("hough_"):
        message = message.replace("options.threshold", "votes")
    message = message.replace("options.edges", "edges as bins").replace("options.cell ", "cell_size ")
    message = message.replace("options.tiles_x and tiles_y", "tiles")
    return failure(code, re.sub(r"^[a-z_]+: |options\.|grid\.(?=\w)", "", message))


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
