"""Most of these use a compiler that only notes its arguments, as the real one takes seconds."""

import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

import pytest
from harness import ERRORS, STEPS, WRONG_USAGE, check, sarif_run

NVCC = os.environ["NVCC"]


def compile_with_mock(*arguments, refused="nothing", **expected):
    """The result, and the compiler's arguments for each build. It fails if it is given `refused`."""
    Path("kernel.cu").touch()
    Path("nvcc").write_text(
        f"""#!/bin/sh
        echo "$*" >>calls
        echo "a diagnostic"
        touch "$TMPDIR/litter"
        for last; do test "$last" != "{refused}" || exit 1; done
        printf '#!/bin/sh\\necho "%s" >>runs\\nexec "{STEPS}" "$@"' "$*" >"$last"
        chmod +x "$last"
        """
    )
    Path("nvcc").chmod(0o755)
    result = check("--nvcc", "./nvcc", *arguments, "--", "clean", **expected)
    return result, flags_in("calls")


def flags_in(log):
    return [line.split() for line in Path(log).read_text().splitlines()] if Path(log).exists() else []


def builds(calls):
    assert all(("-G" in flags) != ("-lineinfo" in flags) for flags in calls)
    return "".join("D" if "-G" in flags else "O" for flags in calls)


@pytest.mark.parametrize(
    ("arguments", "compiled", "run"),
    [
        ("", "DO", "OD"),
        ("--seed 3 --schedules 3", "DO", "DOD"),
        ("--schedules 1", "O", "O"),
        ("--seed 1 --schedules 1", "D", "D"),
        ("--build optimised", "O", "OO"),
        ("--build debug -lineinfo", "D", "DD"),
        ("-G", "D", "DD"),
        ("-G --build optimised", "O", "OO"),
    ],
)
def test_only_the_builds_that_run_are_made(arguments, compiled, run):
    result, calls = compile_with_mock("kernel.cu", *arguments.split())
    assert "".join(sorted(builds(calls))) == compiled
    assert builds(flags_in("runs")) == run
    assert result.messages.count("a diagnostic") == 1
    assert result.output == b""


@pytest.mark.parametrize(
    ("arguments", "target"),
    [
        ("", "90"),
        ("-arch=sm_86", "86"),
        ("-arch sm_80 -code sm_86", "80"),
        ("--gpu-architecture=sm_90a", "90a"),
        ("-arch=native", "90"),
        ("-arch=sm_120", "90"),
        ("-gencode code=sm_89,arch=compute_80 -gencode=arch=compute_100,code=sm_100", "80"),
        ("-arch=sm_90a --arch 80", "80"),
        ("-cudart static -o elsewhere -dlto", "90"),
    ],
)
def test_the_target_and_the_runtime_are_ours(arguments, target):
    result, (flags,) = compile_with_mock("--schedules", 1, "kernel.cu", *arguments.split())
    assert flags[:-1] == [
        f"-arch=compute_{target}",
        f"-code=compute_{target}",
        *[
            "-cudart=shared",
            "-g",
            "-Xcompiler=-gdwarf-4",
            "--extended-lambda",
            "-std=c++20",
            "kernel.cu",
            "-lineinfo",
            "-o",
        ],
    ]
    assert f"compute_{target[:2]})" in result.summary()


def test_an_old_architecture_becomes_the_oldest_supported():
    _, (flags,) = compile_with_mock("--schedules", 1, "kernel.cu", "-arch=sm_52", status=3)
    assert "-arch=compute_75" in flags


def test_other_flags_are_passed_on_in_order():
    own = "-std c++17 -Xcompiler -G -I kernel.cu -DA=--seed -Xlinker --version -lm"
    _, (flags,) = compile_with_mock("-O2", "kernel.cu", *own.split(), "--schedules", 1)
    assert f"-O2 {own}" in " ".join(flags)
    assert "-std=c++20" not in flags


@pytest.mark.parametrize("arguments", ["-c", "--ptx", "-shared", "-I", "missing.cu", "input.png"])
def test_arguments_that_can_make_no_program(arguments):
    result, calls = compile_with_mock("kernel.cu", arguments, status=WRONG_USAGE)
    assert arguments in result.messages
    assert calls == []


@pytest.mark.parametrize(("arguments", "run"), [("", "OO"), ("--seed 1 --schedules 1", "O")])
def test_the_optimised_build_stands_in_for_a_debug_build_that_fails(arguments, run):
    result, _ = compile_with_mock("kernel.cu", *arguments.split(), refused="-G")
    assert builds(flags_in("runs")) == run
    assert "doesn't compile with -G" in result.messages
    assert "(optimised build, " in result.summary()


@pytest.mark.parametrize(("arguments", "refused"), [("--build debug", "-G"), ("", "-lineinfo"), ("", "-g")])
def test_a_build_that_fails_is_wrong_usage(arguments, refused):
    result, _ = compile_with_mock("kernel.cu", *arguments.split(), refused=refused, status=WRONG_USAGE)
    assert result.messages.count("a diagnostic") == 1
    assert not Path("runs").exists()


def test_a_missing_compiler():
    Path("kernel.cu").touch()
    assert "./missing" in check("--nvcc", "./missing", "kernel.cu", status=WRONG_USAGE).messages


def test_the_real_compilers_errors_name_the_users_file():
    Path("$broken.cu").write_text("int main() { return undeclared; }\n")
    result = check("--nvcc", NVCC, "--schedules", 1, "$broken.cu", status=WRONG_USAGE)
    assert len(re.findall(r"/\$broken\.cu\(1\): error", result.messages)) == 1


def test_the_debug_build_finds_what_the_optimiser_erases():
    Path("it's érased.cu").write_text(
        """__global__ void pass(int* out) {
             __shared__ int value;
             value = threadIdx.x;
             out[threadIdx.x] = value;
           }
           int main() { int* out; cudaMalloc(&out, 256); pass<<<1, 64>>>(out); }"""
    )
    result = check("--nvcc", NVCC, "it's érased.cu", status=ERRORS)
    assert "it's érased.cu:4:" in result.messages
    assert "--seed 1 --schedules 1" in result.messages
    assert [path.name for path in Path().iterdir()] == ["it's érased.cu"]


def test_awkward_names_and_text_with_several_sources_and_a_sanitizer():
    folder = Path(os.fsdecode(b'a "b" $(touch x),\xff'))
    folder.mkdir()
    source = folder / "k\x1b[2J é.cu"
    (folder / "count.cuh").write_bytes(b"__global__ void count(int* n) {\r\n\t++*n;  // \x1b[2J\xff\r\n}\r\n")
    source.write_text(
        '#include "count.cuh"\nint threads();\n'
        "int main() { int* n; cudaMalloc(&n, 4); cudaMemset(n, 0, 4); count<<<1, threads()>>>(n); }\n"
    )
    Path("threads.cpp").write_text("int threads() { return THREADS; }\n")
    flags = ["-DTHREADS=64", "-std=c++17", "-Xcompiler", "-fsanitize=address", "--sarif", "found.sarif"]
    result = check("--nvcc", NVCC, "--schedules", 1, source, "threads.cpp", *flags, status=ERRORS)

    assert re.search(r'^a "b" \$\(touch x\),\\xff/count\.cuh:2:\d+: error: ', result.messages, re.MULTILINE)
    assert "k\\x1b[2J é.cu:3" in result.messages
    assert "    2 |     ++*n;  // \\x1b[2J\\xff\n      |     ^\n" in result.messages
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", result.messages)
    uri = sarif_run()["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert unquote_to_bytes(uri) == os.fsencode(folder / "count.cuh")
    assert not Path("x").exists()
