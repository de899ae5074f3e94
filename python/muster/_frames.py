"""Maps an operation over a Dask stack of frames."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import Delayed

from muster import Keypoints, _counts, _lists
from muster._chunks import require_dask
from muster._errors import invalid, named, wrong_type
from muster._places import Array
from muster._tasks import Tasks, is_lazy


def _apply(operation: Callable[..., Any], names: tuple[str, ...], frames: Array, *parts: Any) -> Any:
    result = operation(frames, **dict(zip(names, parts, strict=True)))
    return result.trim() if isinstance(result, _lists.Items) else result


def _frames_first(apply: Callable[..., Array], axis: int, *blocks: Array) -> Array:
    return np.moveaxis(apply(*blocks), axis, 0)


def _keypoints_of(first: int, end: int, frames: int, keypoints: Keypoints) -> Keypoints:
    with named("map_frames"):
        if _lists.expect("keypoints", keypoints, Keypoints)._batch != (frames,):
            raise invalid(f"keypoints has a batch of shape {keypoints._batch}, but stack has {frames} frames")
    whole = keypoints.trim()
    return _lists.frames_of(whole, first, end, sum(whole._stored[:first]), (end - first,))


def _stacks_among(options: dict[str, Any], frames: int) -> dict[str, da.Array]:
    """The options that have an entry for each frame."""
    stacks = {}
    for name, value in options.items():
        shape = () if isinstance(value, Delayed) else tuple(getattr(value, "shape", ()))
        is_for_each = shape[:1] == (frames,) and (name != "mask" or len(shape) > 2)
        if is_for_each and isinstance(value, da.Array):
            stacks[name] = require_dask(name, value)
        elif is_for_each and name in ("mask", "above", "below"):
            stacks[name] = da.from_array(value, asarray=False)
        elif name != "keypoints" and is_lazy(value):
            raise invalid(
                f"{name} is lazy, but has no entry for each of the {frames} frames; call its compute() first"
            )
    return stacks


def _sample(apply: Callable[..., Any], stacks: list[da.Array], frames: int, has_keypoints: bool) -> Any:
    parts: list[Any] = [np.zeros_like(each._meta, shape=(frames, *each.shape[1:])) for each in stacks]
    if has_keypoints:
        parts.append(Keypoints(np.zeros_like(parts[0], np.float32, shape=(frames, 0, 2))))
    try:
        with np.errstate(all="ignore"):
            return apply(*parts)
    except Exception as error:
        error.add_note("map_frames was trying the operation on black frames, to learn what it returns.")
        raise


def _mapped_result(apply: Callable[..., Any], stacks: list[da.Array], keypoints: Any, sample: Any) -> Delayed:
    tasks, frames = Tasks(stacks), len(stacks[0])
    all_keypoints = None if keypoints is None else tasks.key_of(keypoints)
    parts = []
    for number, (first, end) in enumerate(pairwise(accumulate(stacks[0].chunks[0], initial=0))):
        blocks = [(each.name, number, *[0] * (each.ndim - 1)) for each in stacks]
        if all_keypoints is not None:
            blocks.append(tasks.add("split", partial(_keypoints_of, first, end, frames), all_keypoints))
        parts.append(tasks.add("frames", apply, *blocks))
    join = _lists.concatenate if isinstance(sample, _lists.Items) else _counts.concatenate
    return tasks.result(tasks.add("join", partial(join, batch=(frames, *sample._batch[1:])), parts))


def _mapped_array(apply: Callable[..., Any], stacks: list[da.Array], sample: Array, axis: int) -> Any:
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
        meta=np.zeros_like(sample, shape=(0,) * sample.ndim),
    )
    return da.moveaxis(mapped, 0, axis)


def map_frames(operation: Callable[..., Any], stack: da.Array, /, **options: Any) -> Any:
    """`operation(stack, **options)`, with a task for each batch of whole frames.

    Args:
        operation: Any of muster's that takes an image, or your own function of a batch. It is first tried on
            one and on two black frames, which checks the options and shows what it returns.
        stack: Of shape (frames, height, width), or with colour channels after those.
        options: Passed on. A batch gets its own part of any Dask array, of `mask`, `above` and `below` if
            they have an entry for each frame, and of `keypoints`, which may be a `Delayed`.

    Returns:
        A Dask array if the operation returns an array. Otherwise a `Delayed` of its counts or its trimmed
        list, with all the frames as one batch.
    """
    with named("map_frames"):
        stack = require_dask("stack", stack)
        if stack.ndim < 3:
            raise invalid(f"stack has the shape {stack.shape}; it needs (frames, height, width)")
        per_frame = _stacks_among(options, len(stack))

    # Where frames were cut into chunks, fewer of them make a batch, so that chunks stay about as large.
    is_cut = any(len(sizes) > 1 for sizes in stack.chunks[1:])
    stack = stack.rechunk(("auto" if is_cut else stack.chunks[0], *stack.shape[1:]))
    stacks = [stack, *(each.rechunk((stack.chunks[0], *each.shape[1:])) for each in per_frame.values())]
    keypoints = options.get("keypoints")
    names = (*per_frame, *([] if keypoints is None else ["keypoints"]))
    shared = {name: value for name, value in options.items() if name not in names}
    apply = partial(_apply, partial(operation, **shared), names)

    one = _sample(apply, stacks, 1, keypoints is not None)
    if isinstance(one, _lists.Items | _counts.Counts):
        return _mapped_result(apply, stacks, keypoints, one)

    two = _sample(apply, stacks, 2, keypoints is not None)
    sizes = list(zip(getattr(one, "shape", ()), getattr(two, "shape", ()), strict=False))
    with named("map_frames"):
        if keypoints is not None or [each for each in sizes if each[0] != each[1]] != [(1, 2)]:
            raise wrong_type(
                "the operation must return one of muster's results, and not a field of a list; or, if it "
                "takes no keypoints, an array with an axis for the frames"
            )
    return _mapped_array(apply, stacks, one, sizes.index((1, 2)))
