"""The array libraries that the tests run on. One that is missing, or has no GPU, skips its tests."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import plain_cuda
import pytest

import muster

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@dataclass
class Library:
    name: str
    put: Callable
    get: Callable
    owns: Callable  # whether an array is this library's, on this device
    has_strides: bool = True
    narrows: bool = False  # 64-bit types become 32-bit ones


def require(is_there, what, needs_gpu):
    if not is_there:
        if needs_gpu and os.environ.get("MUSTER_TEST_REQUIRE_GPU") == "1":
            pytest.fail(f"there is no {what}")
        pytest.skip(f"there is no {what}")


def load(name):
    module_name, _, device = name.partition("-")
    needs_gpu = device == "cuda" or name in ("cupy", "plain_cuda")
    require(not needs_gpu or muster.cuda_devices(), "GPU", needs_gpu)
    require(importlib.util.find_spec(module_name), module_name, needs_gpu)
    module = importlib.import_module(module_name)

    if module_name == "torch":
        return Library(
            name,
            lambda values: module.from_numpy(np.array(values, order="C")).to(device),
            lambda tensor: tensor.cpu().numpy(),
            lambda array: isinstance(array, module.Tensor) and array.device.type == device,
        )
    if module_name == "jax":
        target = module.devices(device)[0]
        return Library(
            name,
            lambda values: module.device_put(np.array(values, order="C"), target),
            np.asarray,
            lambda array: isinstance(array, module.Array) and array.devices() == {target},
            has_strides=False,
            narrows=True,
        )
    if name == "plain_cuda":
        return Library(
            name, plain_cuda.upload, plain_cuda.download, lambda array: array.__dlpack_device__() == (2, 0)
        )
    kind = type(module.asarray(np.zeros(1)))
    return Library(
        name,
        lambda values: module.asarray(np.array(values, order="C")),
        module.asnumpy if name == "cupy" else np.from_dlpack,
        lambda array: isinstance(array, kind),
    )


ON_CPU = ["numpy", "array_api_strict", "torch-cpu", "jax-cpu"]
ON_GPU = ["torch-cuda", "cupy", "jax-cuda", "plain_cuda"]
NUMPY = Library("numpy", np.asarray, np.asarray, lambda array: isinstance(array, np.ndarray))
