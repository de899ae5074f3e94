"""Finds the place of whatever the user passed."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from muster._errors import Error, failure, wrong_type
from muster._other_places import DeviceGuest, HostGuest
from muster._places import Array, CuPyPlace, NumPyPlace, Place, TorchPlace

# DLPack's device types: ordinary and pinned memory, and a GPU's own and managed memory.
HOST_TYPES = (1, 3)
CUDA_TYPES = (2, 13)

NUMPY = NumPyPlace()
cupy_place = cache(CuPyPlace)
host_guest = cache(HostGuest)
device_guest = cache(DeviceGuest)


def place_of(array: Array) -> Place:
    kind: Any = type(array)
    return finder_for(kind)(array)


@cache
def finder_for(kind: type) -> Callable[[Array], Place]:
    def is_from(module: str, name: str) -> bool:
        return module in sys.modules and issubclass(kind, getattr(sys.modules[module], name))

    if is_from("numpy.ma", "MaskedArray"):
        raise wrong_type(
            "a masked array's mask would be ignored; pass array.data with mask=~array.mask, "
            "or for heights array.filled(numpy.nan)"
        )
    if is_from("dask.array", "Array"):
        raise wrong_type("this is a Dask array; use muster.dask, or call its compute() first")
    if is_from("jax.core", "Tracer"):
        raise wrong_type("this is a JAX tracer; call muster outside jit, vmap and grad")
    if kind.__module__.startswith("muster.") and not hasattr(kind, "__dlpack__"):
        raise wrong_type(f"this takes an array, and not a muster.{kind.__name__}; pass one of its fields")
    if issubclass(kind, np.ndarray):
        return lambda _: NUMPY
    if is_from("torch", "Tensor"):
        return lambda tensor: (
            torch_gpu_place(tensor.get_device()) if tensor.is_cuda else torch_place(tensor.device)
        )
    if is_from("cupy", "ndarray"):
        return lambda array: cupy_place(array.data.device_id)
    if not hasattr(kind, "__dlpack__"):
        raise wrong_type(f"the type {kind.__name__} is not a DLPack array; convert it, as with numpy.asarray")
    return guest_place


def unusable(device: object) -> Error:
    return failure("wrong_memory", f"an array is on {device}; move it to the CPU or to an NVIDIA GPU")


@cache
def torch_place(device: Any) -> Place:
    if device.type not in ("cpu", "cuda") or (device.type == "cuda" and sys.modules["torch"].version.hip):
        raise unusable(f"the device '{device}'")
    return TorchPlace(device)


@cache
def torch_gpu_place(number: int) -> Place:
    """Spares the making of a torch.device."""
    return torch_place(sys.modules["torch"].device("cuda", number))


def guest_place(array: Array) -> Place:
    if hasattr(array, "__array_namespace__"):
        module = array.__array_namespace__()
    else:
        module = sys.modules.get(type(array).__module__.partition(".")[0])
    library = module.__name__ if hasattr(module, "from_dlpack") else None
    try:
        kind, number = array.__dlpack_device__()
    except BufferError as error:
        raise failure("wrong_memory", f"an array must be whole on one device: {error}") from error
    if kind in HOST_TYPES:
        return host_guest(library)
    if kind in CUDA_TYPES:
        return device_guest(library, number)
    raise unusable(f"a device of DLPack type {int(kind)}")
