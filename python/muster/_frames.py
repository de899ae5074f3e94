"""Maps an operation over a Dask stack of frames."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import Delayed, delayed

from muster import _counts, _lists
from muster._chunks import require_dask
from muster._errors import invalid, named, wrong_type
from muster._places import Array


def _apply(operation: Callable[..., Any], names: tuple[str, ...], frames: Array, *stacks: Array) -> Any:
    result = operation(frames, **dict(zip(names, stacks, strict=True)))
    return result.trim() if isinstance(result, _lists.Items) else result


def _frames_first(apply: Callable[..., Array], axis: int, *blocks: Array) -> Array:
    return np.moveaxis(apply(*blocks), axis, 0)


def map_frames(operation: Callable[..., Any], stack: da.Array, /, **options: Any) -> da.Array | Delayed:
    """`operation(stack, **options)`, with a task for each batch of whole frames.

    Args:
        operation: Any of muster's that takes an image, or your own function that chains them. It is first
            called on a batch of no frames, which checks the options and shows what it returns.
        stack: Of shape (frames, height, width), or with colour channels after those.
        options: Passed on. One that is a Dask array, such as a mask or levels, has an entry for each frame.

    Returns:
        A Dask array if the operation returns an array. Otherwise a `Delayed` of its counts or its trimmed
        list, with all the frames as one batch.
    """
    with named("map_frames"):
        stack = require_dask("stack", stack)
        if stack.ndim < 3 or 0 in stack.shape[1:]:
            raise invalid(f"stack has the shape {stack.shape}; it needs (frames, height, width), with pixels")
        per_frame = {
            name: require_dask(name, value) for name, value in options.items() if isinstance(value, da.Array)
        }
        for name, value in per_frame.items():
            if value.shape[:1] != stack.shape[:1] or (name == "mask" and value.ndim == 2):
                raise invalid(
                    f"{name} has the shape {value.shape}, but a Dask option needs an entry for each of the "
                    f"{len(stack)} frames; compute() one that serves them all"
                )

    # Where frames were cut into chunks, fewer of them make a batch, so that chunks stay about as large.
    is_cut = any(len(sizes) > 1 for sizes in stack.chunks[1:])
    stack = stack.rechunk(("auto" if is_cut else stack.chunks[0], *stack.shape[1:]))
    stacks = [stack, *(each.rechunk((stack.chunks[0], *each.shape[1:])) for each in per_frame.values())]
    shared = {name: value for name, value in options.items() if name not in per_frame}
    apply = partial(_apply, partial(operation, **shared), tuple(per_frame))
    sample = apply(*(np.zeros_like(each._meta, shape=(0, *each.shape[1:])) for each in stacks))

    if isinstance(sample, _lists.Items | _counts.Counts):
        join = _lists.concatenate if isinstance(sample, _lists.Items) else _counts.concatenate
        batches = zip(*(each.to_delayed().ravel() for each in stacks), strict=True)
        parts = [delayed(apply)(*blocks) for blocks in batches]
        joined: Delayed = delayed(join)(parts, (len(stack), *sample._batch[1:]))
        return joined

    with named("map_frames"):
        if getattr(sample, "shape", ()).count(0) != 1:
            raise wrong_type(
                f"the operation returned {sample!r} for no frames; it must return one of muster's results, "
                "or an array with an axis for the frames"
            )
    axis = sample.shape.index(0)
    rest = sample.shape[:axis] + sample.shape[axis + 1 :]
    outputs = [f"output{each}" for each in range(len(rest))]
    inputs = [
        part
        for number, each in enumerate(stacks)
        for part in (each, ("frame", *(f"input{number}.{other}" for other in range(1, each.ndim))))
    ]
    mapped = da.blockwise(
        partial(_frames_first, apply, axis),
        ("frame", *outputs),
        *inputs,
        new_axes=dict(zip(outputs, rest, strict=True)),
        concatenate=True,
        meta=np.moveaxis(sample, axis, 0),
    )
    result: da.Array = da.moveaxis(mapped, 0, axis)
    return result
