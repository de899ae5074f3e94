"""Takes each barrier, atomic and memory order out of muster's kernels in turn.

muster-check must find an error in the GPU tests every time, and none when nothing is taken out.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutated_build import build_mutated_tests, write_sources

ERRORS_FOUND = 1
NOT_CHECKED = 3
GPU_TESTS = "*Cuda*:-*Large*:Huge.*:Stress*"
LARGEST_GROUP = 32

# Taking these out breaks nothing today, as (file, code).
HARMLESS = set()

# A mutant first tries the tests that are named after its file or folder. These are for shared code, and say
# which words of its path stand for which tests.
ALSO_NAMED = {
    "ranking": "keep_strongest spacing",
    "shortlist": "keep_strongest",
    "task_queue": "keep_strongest corners",
    "bin_scan": "equalize otsu percentiles clahe",
    "spacing_buckets": "spacing",
    "spacing.hpp": "hough_lines",
    "scatter": "select points",
    "look_back": "select points values",
    "warp": "append",
    "ballot": "vote",
    "detail/row_": "row_sweep",
}


def list_tests(program):
    listing = subprocess.check_output(
        [program, "--gtest_list_tests", f"--gtest_filter={GPU_TESTS}"], text=True
    )
    tests, suite = [], ""
    for line in listing.splitlines():
        if line.startswith(" "):
            tests.append(suite + line.split()[0])
        elif line:
            suite = line.split()[0]
    return tests


def named_after(tests, file):
    """Suites that are named after the file, and then single tests that are."""
    names = {Path(file).stem, Path(file).parent.name, Path(file).parent.name.removeprefix("hough_")}
    names.update(*(others.split() for word, others in ALSO_NAMED.items() if word in file))
    pattern = re.compile("|".join(name.replace("_", "") for name in names if name), re.IGNORECASE)
    return sorted(filter(pattern.search, tests), key=lambda test: not pattern.search(test.split(".")[0]))


def in_groups(tests, size):
    """A few tests at a time, since one error is enough, and then more, since each run has to start."""
    while tests:
        yield tests[:size]
        tests, size = tests[size:], min(2 * size, LARGEST_GROUP)


class Runner:
    def __init__(self, checker, program):
        self.checker = checker
        self.program = program
        self.tests = list_tests(program)
        self.catchers = defaultdict(list)

    def run_group(self, number, group):
        """The exit status, and the rules that were broken."""
        report = self.program.with_name(f"mutant-{number}.sarif")
        seconds = 20 + 2 * len(group)
        options = [
            "--schedules",
            "1",
            "--multiprocessors",
            "4",
            "--time-limit",
            str(seconds),
            "--sarif",
            report,
        ]
        chosen = [f"--gtest_filter={':'.join(group)}", "--gtest_fail_fast"]
        environment = os.environ | {"MUSTER_MUTANT": str(number), "MUSTER_TEST_REQUIRE_GPU": "1"}
        command = [self.checker, *options, "--", self.program, *chosen]
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        if done.returncode == NOT_CHECKED and b"No kernel ran" in done.stderr:
            return 0, []
        results = json.loads(report.read_text())["runs"][0]["results"]
        return done.returncode, sorted({result["ruleId"] for result in results})

    def run(self, number, file, tests, first_size):
        """The first verdict that isn't clean. What caught one of a file's mutants goes first for the next."""
        for group in in_groups(list(dict.fromkeys(self.catchers[file] + tests)), first_size):
            status, rules = self.run_group(number, group)
            if status != 0:
                self.catchers[file] = self.catchers[file] + group
                return status, rules
        return 0, []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checker", type=Path, help="muster-check")
    parser.add_argument("build", type=Path, help="a Ninja build of the tests; the mutants go in its mutants/")
    parser.add_argument(
        "paths",
        nargs="*",
        help="only the files whose paths start like this, such as src/fast, and the tests named after them",
    )
    options = parser.parse_args()

    build = options.build.resolve()
    mutants = write_sources(build / "mutants", tuple(options.paths or [""]))
    if len(mutants) == 1:
        parser.error("those paths have no barrier or atomic")
    runner = Runner(options.checker, build_mutated_tests(build, build / "mutants", mutants))
    likely = {mutant.file: named_after(runner.tests, mutant.file) for mutant in mutants[1:]}
    tests = [test for named in likely.values() for test in named] if options.paths else runner.tests

    def verdict_of(number):
        file = mutants[number].file
        return runner.run(number, file, likely.get(file, []) + tests, LARGEST_GROUP if number == 0 else 1)

    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for number, (status, rules) in enumerate(pool.map(verdict_of, range(len(mutants)))):
            file, line, code = mutants[number]
            is_right = status == (0 if number == 0 or (file, code) in HARMLESS else ERRORS_FOUND)
            failures += not is_right
            verdict = "ok    " if is_right else "FAILED"
            print(verdict, f"without {code} at {file}:{line}: status {status}", *rules, flush=True)
    print(f"{len(mutants) - 1} mutants, {failures} wrong verdicts")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
