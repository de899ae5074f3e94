"""Runs everything that needs a real GPU, on the first one, and prints a line for each step.

It needs only the two test programs, their samples and compute-sanitizer, so it can run on another machine.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

RANDOM_CASES = 10_000
SANITIZERS = ["racecheck", "initcheck", "memcheck", "synccheck"]
STEPS = ["tests", "random", "portable", "streams", "memory", "huge", *SANITIZERS]

ORDINARY = "*Cuda*:-Huge.*:Stress*"
RANDOM = "RandomCases.Large*Cuda*"


@dataclass(frozen=True)
class Run:
    """One process of a step."""

    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)


def gtest(program: str, chosen: str) -> list[str]:
    return [program, "--gtest_brief=1", f"--gtest_filter={chosen}"]


def sharded(command: list[str], shards: int, **variables: str) -> list[Run]:
    return [
        Run(command, {"GTEST_TOTAL_SHARDS": str(shards), "GTEST_SHARD_INDEX": str(shard), **variables})
        for shard in range(shards)
    ]


def random_cases(program: str, cases: int, shards: int) -> list[Run]:
    starts = [1 + cases * shard // shards for shard in range(shards + 1)]
    return [
        Run(gtest(program, RANDOM), {"MUSTER_TEST_SEED": str(first), "MUSTER_TEST_CASES": str(end - first)})
        for first, end in pairwise(starts)
    ]


def runs_of(step: str, tests: str, portable: str, jobs: int) -> list[Run]:
    alone = {"MUSTER_TEST_HARDWARE": "1"}
    match step:
        case "tests":
            return sharded(gtest(tests, ORDINARY), jobs)
        case "random":
            return random_cases(tests, RANDOM_CASES, jobs)
        case "portable":
            return [
                *sharded(gtest(portable, ORDINARY), jobs),
                Run(gtest(portable, "StressCuda.Portable*"), {"MUSTER_TEST_PORTABLE": "1"}),
                *random_cases(portable, RANDOM_CASES // 10, 1),
            ]
        case "streams":
            return [Run(gtest(tests, "Stress.EightStreams*"), alone)]
        case "memory":
            return [Run(gtest(tests, "StressCuda.RunningOutOfMemory*"), alone)]
        case "huge":
            return [Run(gtest(tests, "Huge.*Cuda*"), {"MUSTER_TEST_HUGE": "1"})]
    # racecheck takes many minutes over the large inputs.
    chosen = ORDINARY + (":*Large*" if step == "racecheck" else "")
    return sharded(
        ["compute-sanitizer", "--tool", step, "--error-exitcode", "1", *gtest(tests, chosen)], jobs
    )


def finish(run: Run) -> subprocess.CompletedProcess[str]:
    variables = {**os.environ, "MUSTER_TEST_REQUIRE_GPU": "1", **run.variables}
    return subprocess.run(
        run.command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def passes(step: str, runs: list[Run], jobs: int) -> bool:
    start = time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        ends = list(pool.map(finish, runs))
    failures = [end for end in ends if end.returncode != 0]
    for end in failures:
        print(f"$ {' '.join(end.args)}\n{end.stdout}")
    output = "".join(end.stdout for end in ends)
    passed, skipped, cases = (
        sum(map(int, re.findall(pattern, output)))
        for pattern in (r"PASSED  \] (\d+) test", r"SKIPPED \] (\d+) test", r"(\d+) random cases agree")
    )
    is_good = not failures and passed > 0
    print(
        f"{step}: {'passed' if is_good else 'FAILED'} in {time.monotonic() - start:.0f} s; "
        f"{passed} tests passed, {skipped} skipped, {cases} random cases",
        flush=True,
    )
    return is_good


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path, help="muster-tests")
    parser.add_argument("portable", type=Path, help="muster-tests from the build with only Turing's PTX")
    parser.add_argument(
        "--only", nargs="+", choices=STEPS, default=STEPS, metavar="STEP", help=", ".join(STEPS)
    )
    parser.add_argument("--jobs", type=int, default=4, help="how many processes share the GPU")
    options = parser.parse_args()

    os.environ["PATH"] += f"{os.pathsep}{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin"
    if set(options.only) & set(SANITIZERS) and shutil.which("compute-sanitizer") is None:
        sys.exit("compute-sanitizer is not on PATH, nor in CUDA_HOME.")
    programs = str(options.tests.resolve()), str(options.portable.resolve())
    results = [passes(step, runs_of(step, *programs, options.jobs), options.jobs) for step in options.only]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
