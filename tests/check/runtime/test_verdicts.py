"""What the stand-in runtime adds to a verdict, and what it exports."""

import os
import subprocess

import pytest

CLEAN, ERRORS, NOT_CHECKED, FAILED = 0, 1, 3, 4

# A program of verdicts.cu, its status, its standard output, and words of its report.
CASES = [
    ("unseen_launch_error", NOT_CHECKED, "", ["increment", "(2000,1,1)"]),
    ("seen_launch_error", CLEAN, "cudaErrorInvalidValue", []),
    ("trap", FAILED, "cudaErrorLaunchFailure cudaErrorLaunchFailure", []),
    ("double_free", ERRORS, "cudaErrorInvalidValue", ["out-of-bounds", "already freed"]),
    ("inner_free", ERRORS, "cudaErrorInvalidValue", ["out-of-bounds", "cudaFree"]),
    ("long_copy", ERRORS, "cudaErrorInvalidValue", ["out-of-bounds", "cudaMemcpy"]),
    ("use_after_graph_frees", ERRORS, "", ["out-of-bounds", "freed"]),
    ("share_between_processes", NOT_CHECKED, "before", ["cudaIpcGetMemHandle"]),
    ("ask_for_driver", NOT_CHECKED, "", ["cudaGetDriverEntryPointByVersion", "driver API"]),
    ("clusters", NOT_CHECKED, "", ["in_clusters", "thread block clusters"]),
    ("wait_for_later_kernel", CLEAN, "cudaSuccess", []),
    ("count_until_later_kernel", CLEAN, "cudaSuccess", []),
    ("kernels_take_turns", CLEAN, "cudaSuccess", []),
    ("wait_for_host_thread", CLEAN, "cudaSuccess", []),
    ("wait_for_kernel_behind", ERRORS, "cudaErrorLaunchFailure", ["deadlock"]),
    ("exit_while_stalled", ERRORS, "", ["deadlock"]),
    ("poll_while_stalled", ERRORS, "cudaErrorLaunchFailure", ["deadlock"]),
    ("exit_while_held", CLEAN, "hello", []),
    ("launch_from_destructor", CLEAN, "hello", []),
    ("ignored_query", ERRORS, "", ["race"]),
    ("unawaited_host_function", ERRORS, "", ["race"]),
    ("early_launch", ERRORS, "", ["race"]),
    ("early_launch_in_graph", ERRORS, "", ["race"]),
    ("graph_branches", ERRORS, "", ["race"]),
]


def check(program, *options):
    command = [
        os.environ["MUSTER_CHECK"],
        "--schedules",
        "1",
        *options,
        "--",
        os.environ["VERDICTS"],
        program,
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


@pytest.mark.parametrize(("program", "status", "output", "words"), CASES, ids=[case[0] for case in CASES])
def test_verdict(program, status, output, words):
    result = check(program)
    assert (result.returncode, result.stdout.split()) == (status, output.split()), result.stderr
    assert [word for word in words if word not in result.stderr] == [], result.stderr


def test_ptx_for_a_newer_device_is_refused():
    result = check("early_launch", "--arch", "80")
    assert result.returncode == NOT_CHECKED
    assert "compute_90" in result.stderr


def exports(library):
    listing = subprocess.check_output([os.environ["NM"], "--dynamic", "--defined-only", library], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


def test_it_exports_just_what_the_real_runtime_does():
    assert exports(os.environ["STAND_IN"]) == exports(os.environ["REAL_RUNTIME"])
