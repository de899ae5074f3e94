"""A Dask graph of one layer. A Delayed for each chunk would take time that grows faster than their number."""

import uuid
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

from dask.base import unpack_collections
from dask.delayed import Delayed, delayed
from dask.highlevelgraph import HighLevelGraph

Key: TypeAlias = Any

PARTS_A_SUM = 4


def is_lazy(*options: object) -> bool:
    """Whether any is, or holds, a Dask array or a Delayed."""
    return bool(unpack_collections(*options)[0])


class Tasks:
    def __init__(self, inputs: Iterable[Any]) -> None:
        self._token = uuid.uuid4().hex
        self._inputs = list(inputs)
        self._layer: dict[Key, Any] = {}

    def add(self, name: str, function: Callable[..., Any], *arguments: Any) -> Key:
        """Each argument is a key, a list of keys, None, or a function."""
        key = f"muster-{name}-{self._token}", len(self._layer)
        self._layer[key] = (function, *arguments)
        return key

    def key_of(self, value: Any) -> Key:
        lazy = delayed(value)
        self._inputs.append(lazy)
        return lazy.key

    def bound(self, function: Callable[..., Any], **options: Any) -> Any:
        """The function with these options, as an argument. Lazy options are computed once, for every task."""
        if is_lazy(options):
            return self.key_of(delayed(partial)(function, **options))
        return partial(function, **options)

    def reduce(self, combine: Callable[[list[Any]], Any], keys: list[Key]) -> Key:
        """Combines a few at a time, so that a worker never holds many."""
        while len(keys) > 1:
            keys = [
                self.add("sum", combine, keys[at : at + PARTS_A_SUM])
                for at in range(0, len(keys), PARTS_A_SUM)
            ]
        return keys[0]

    def result(self, key: Key) -> Delayed:
        name = f"muster-{self._token}"
        return Delayed(key, HighLevelGraph.from_collections(name, self._layer, self._inputs), layer=name)
