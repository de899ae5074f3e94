"""The package as a whole: its threads, its imports, its docstrings, its types and its examples."""

import inspect
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import muster
import muster.dask

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments, **settings):
    result = subprocess.run(
        [sys.executable, "-B", *arguments], text=True, capture_output=True, timeout=200, **settings
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture
def one_thread():
    muster.set_threads(1)
    yield
    muster.set_threads(0)


def test_threads_can_be_limited(one_thread):
    assert muster.get_threads() == 1
    muster.set_threads(0)
    assert muster.get_threads() == len(os.sched_getaffinity(0))


def test_other_threads_run_during_a_call(one_thread):
    edges = np.ones((1500, 1500), np.uint8)
    worker = threading.Thread(target=muster.hough_lines, args=(edges, 10**6))
    ticks = [time.monotonic()]
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        ticks.append(time.monotonic())
    assert max(np.diff(ticks)) < (ticks[-1] - ticks[0]) / 2


def test_a_forked_child_can_go_on():
    script = """if True:
        import multiprocessing, numpy as np, muster
        image = np.random.default_rng(0).integers(0, 256, (900, 900), np.uint8)
        count = len(muster.fast(image))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print([len(found) for found in pool.map(muster.fast, [image] * 4)] == [count] * 4)
    """
    assert python("-c", script).stdout == "True\n"


def test_the_process_exits_cleanly_while_daemon_threads_work():
    script = """if True:
        import threading, time, numpy as np, muster
        def work():
            while True:
                muster.canny(np.zeros((300, 300), np.uint8))
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """
    assert python("-c", script).stderr == ""


def test_importing_is_quiet_and_brings_only_numpy():
    script = "import sys, muster; print({'torch', 'cupy', 'jax', 'dask', 'cv2'} & set(sys.modules))"
    result = python("-c", script)
    assert (result.stdout, result.stderr) == ("set()\n", "")


@pytest.mark.parametrize("module", [muster, muster.dask])
def test_everything_public_is_documented_and_typed(module):
    for name in module.__all__:
        member = getattr(module, name)
        if callable(member):
            assert member.__doc__, name
        if inspect.isfunction(member):
            assert {*inspect.signature(member).parameters, "return"} == set(member.__annotations__), name


def test_the_stub_matches_the_native_module(tmp_path):
    """If not, build the target muster-python-stub."""
    pytest.importorskip("nanobind")
    python("-m", "nanobind.stubgen", "-q", "-m", "muster._native", "-o", tmp_path / "stub.pyi")
    assert (tmp_path / "stub.pyi").read_text() == (ROOT / "python/muster/_native.pyi").read_text()


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
def test_the_examples_run(example):
    if "import torch" in example.read_text() and not muster.cuda_devices():
        pytest.skip("there is no GPU")
    if "distributed" in example.read_text():
        pytest.importorskip("distributed")
    assert re.search(r"[1-9]\d* \w+", python(example).stdout)
