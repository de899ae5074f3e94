"""What muster can run on, and what it keeps there."""

from dataclasses import dataclass

from muster import _native
from muster._errors import named
from muster._options import whole_number


@dataclass(frozen=True)
class CudaDevice:
    index: int
    name: str
    compute_capability: int
    """90 for 9.0."""
    multiprocessors: int
    memory_bytes: int


def cuda_devices() -> list[CudaDevice]:
    """The GPUs that muster can use. Empty without a GPU, a driver, or CUDA in this build."""
    return [CudaDevice(*facts) for facts in _native.cuda_devices()]


def built_with_cuda() -> bool:
    """Whether this build can run on a GPU."""
    return _native.built_with_cuda()


def set_threads(threads: int) -> None:
    """Limits each later call on the CPU to this many threads. 0, the default, means one for each core."""
    with named("set_threads"):
        _native.set_threads(whole_number("threads", threads, 0, 2**31 - 1))


def get_threads() -> int:
    """How many threads a call on the CPU may use."""
    return _native.threads()


def release_memory() -> None:
    """Frees the scratch memory that muster keeps between calls, except what running work or a graph uses."""
    _native.release_memory()
