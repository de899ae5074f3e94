import os
import subprocess
from pathlib import Path

import pytest
from harness import (
    ERRORS,
    NOT_CHECKED,
    PROGRAM_FAILED,
    PROGRAMS,
    check,
    check_script,
    check_steps,
    line_of,
)


def toolkit_library(stem):
    found = sorted(Path(os.environ["MUSTER_CHECK_CUDA_LIBRARIES"]).glob(f"{stem}.so.*"))
    if not found:
        pytest.skip(f"{stem} is not installed")
    return found[0]


def build(output, source, *flags):
    subprocess.run(
        [os.environ["CXX"], "-xc", "-", "-xnone", "-o", output, *flags], input=source.encode(), check=True
    )


def test_the_static_runtime():
    for result in (
        check("--", PROGRAMS / "check-static", status=NOT_CHECKED),
        check_script(f'"$0" clean; "{PROGRAMS}/check-static"; true', status=NOT_CHECKED),
    ):
        assert "check-static has the static CUDA runtime" in result.messages
        assert "-cudart shared" in result.messages


def test_machine_code_without_ptx():
    assert "no PTX" in check("--", PROGRAMS / "check-without-ptx", status=NOT_CHECKED).messages


def test_ptx_that_is_newer_than_the_device():
    assert "compute_80" in check_steps("clean", "--arch", 75, status=NOT_CHECKED).messages


@pytest.mark.parametrize(("step", "name"), [("tensor", "tensor core"), ("cluster", "cluster")])
def test_unsupported_hardware(step, name):
    assert name in check_steps(f"clean {step}", status=NOT_CHECKED).messages.lower()


def test_dynamic_parallelism():
    Path("nested.cu").write_text(
        "__global__ void child() {}\n"
        "__global__ void parent() { child<<<1, 1>>>(); }\n"
        "int main() { parent<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"
    )
    result = check(
        "--nvcc", os.environ["NVCC"], "--schedules", 1, "nested.cu", "-rdc=true", status=NOT_CHECKED
    )
    assert "dynamic parallelism" in result.messages.lower()


@pytest.mark.parametrize("library", ["libcuda.so.1", "libcuda.so"])
def test_the_driver_api(library):
    result = check_steps(f"clean {library}:cuMemAlloc_v2 race", status=NOT_CHECKED)
    assert (
        f"steps.cu:{line_of('library call')}: not checked: The program uses the driver API" in result.messages
    )


def test_asking_for_the_driver_matters_only_to_a_program_that_needs_it():
    assert check_steps("libcuda.so.1:cuInit clean").output == b"100\n"
    check_steps("libcuda.so.1:cuInit race", status=ERRORS)
    for steps in ("libcuda.so.1:cuInit", "libcuda.so.1:cuInit fail", "clean libcuda.so.1:cuInit fail"):
        assert "driver API" in check_steps(steps, status=NOT_CHECKED).messages


def test_a_programs_own_search_path_does_not_lead_to_another_driver():
    build("libcuda.so.1", "int cuInit(int flags) { return 0; }", "-shared", "-Wl,-soname,libcuda.so.1")
    source = "int cuInit(int); int main(void) { return cuInit(0); }"
    build("program", source, "libcuda.so.1", "-Wl,--disable-new-dtags,-rpath,$ORIGIN")
    assert "cuInit" in check("--", "./program", status=NOT_CHECKED).messages


@pytest.mark.parametrize(
    ("stem", "function", "name"),
    [
        ("libcublas", "cublasCreate_v2", "cuBLAS"),
        ("libcufft", "cufftPlan1d", "cuFFT"),
        ("libcusparse", "cusparseCreate", "cuSPARSE"),
        ("libcusolver", "cusolverDnCreate", "cuSOLVER"),
        ("libcudnn", "cudnnCreate", "cuDNN"),
        ("libnvrtc", "nvrtcCreateProgram", "NVRTC"),
    ],
)
def test_a_library_is_refused_when_it_is_used_and_not_for_being_loaded(stem, function, name):
    library = toolkit_library(stem)
    assert f"uses {name}" in check_steps(f"clean {library}:{function}", status=NOT_CHECKED).messages
    check_steps(f"{library} clean", "--schedules", 1)
    check_steps(f"{library} fail", status=PROGRAM_FAILED)


def test_another_major_version_of_the_runtime():
    runtime = """#include <dlfcn.h>
        int cudaFree(void* memory) {
          return ((int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"))(0) + 1;
        }"""
    Path("versions").write_text("libcudart.so.12 { global: *; };")
    build(
        "libcudart.so.12",
        runtime,
        "-shared",
        "-fPIC",
        "-Wl,-soname,libcudart.so.12,--version-script,versions",
    )
    build(
        "program",
        "int cudaFree(void*); int main(void) { cudaFree(0); }",
        "libcudart.so.12",
        "-Wl,-rpath,$ORIGIN",
    )
    assert "uses libcudart.so.12" in check_script('"$0" clean; ./program', status=NOT_CHECKED).messages

    Path("libcudart.so.12").unlink()
    assert "uses libcudart.so.12" in check("--", "./program", status=NOT_CHECKED).messages
