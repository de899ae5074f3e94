"""pip installs the package from a wheel and from a git URL, and it works far from the checkout."""

import sys

import pytest
from outside import ROOT, attempt, run

MAIN_JOB = """
import numpy as np
import muster

image = np.zeros((200, 300), np.uint8)
image[50:150, 100:] = 200
image[20, 30] = 255
edges = muster.canny(image, 50, 150)
print(muster.built_with_cuda(), muster.cuda_devices())
print(muster.fast(image, threshold=20).xy.tolist(), muster.histogram(image).counts[200])
print(sorted(muster.hough_lines(edges, votes=150).rho.tolist()))
"""

DASK_JOB = """
import dask.array as da
import muster.dask

print(len(muster.dask.points(da.eye(30, chunks=7, dtype="uint8")).compute()))
"""

# Leaves out the second compilation of every kernel, where the wheel's test has covered it.
QUICKLY = {"CUDAARCHS": "75-virtual"}


def check_main_job(python, folder, has_cuda):
    lines = run(python, "-c", MAIN_JOB, cwd=folder, CUDA_VISIBLE_DEVICES="").splitlines()
    assert lines == [f"{has_cuda} []", "[[30.0, 20.0]] 20000", "[49.0, 149.0]"]


def test_a_wheel(python, tmp_path, has_cuda):
    run(
        ROOT / "tools/build-wheel",
        sys.executable,
        "dist",
        cwd=tmp_path,
        MUSTER_CUDA="ON" if has_cuda else "OFF",
    )
    (wheel,) = (tmp_path / "dist").glob("muster-*manylinux*.whl")
    run(python, "-m", "pip", "install", wheel, cwd=tmp_path)
    check_main_job(python, tmp_path, has_cuda)

    (module,) = python.parents[1].glob("lib/*/site-packages/muster/_native.*.so")
    libraries = run("ldd", module, cwd=tmp_path).splitlines()
    assert len([line for line in libraries if "muster.libs/" in line]) == 2
    assert not [line for line in libraries if any(name in line for name in ("libcuda", "opencv", "gdal"))]
    assert (module.parent / "py.typed").exists()
    assert (module.parent / "_native.pyi").exists()

    assert "pip install 'dask" in attempt(python, "-c", "import muster.dask", cwd=tmp_path).stdout
    run(python, "-m", "pip", "install", f"{wheel}[dask]", cwd=tmp_path)
    assert run(python, "-c", DASK_JOB, cwd=tmp_path) == "30\n"


def test_a_git_url(python, tmp_path, git_url, has_cuda):
    # With no setting, CUDA is used if it is found.
    hidden = [] if has_cuda else ["--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"]
    run(python, "-m", "pip", "install", "--no-cache-dir", *hidden, f"git+{git_url}", cwd=tmp_path, **QUICKLY)
    check_main_job(python, tmp_path, has_cuda)


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("CMAKE_DISABLE_FIND_PACKAGE_hwy=ON", "sudo apt-get install libhwy-dev"),
        ("CMAKE_DISABLE_FIND_PACKAGE_TBB=ON", "sudo apt-get install libtbb-dev"),
        ("CMAKE_DISABLE_FIND_PACKAGE_Python=ON", "sudo apt-get install python3-dev"),
        ("CMAKE_DISABLE_FIND_PACKAGE_nanobind=ON", "-m pip install 'nanobind"),
        ("CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON", "sudo apt-get install cuda-toolkit-13-0"),
        ("CMAKE_FIND_ROOT_PATH_MODE_PROGRAM=ONLY", "sudo apt-get install g++"),
    ],
)
def test_a_missing_dependency_is_named(tmp_path, setting, advice):
    settings = [
        f"--config-settings=cmake.define.{each}" for each in (setting, f"CMAKE_FIND_ROOT_PATH={tmp_path}")
    ]
    cuda = "ON" if "CUDA" in setting else "OFF"
    result = attempt(
        sys.executable, "-m", "pip", "wheel", *settings, ROOT, cwd=tmp_path, MUSTER_CUDA=cuda, CXX=""
    )
    assert result.returncode != 0
    assert advice in result.stdout
