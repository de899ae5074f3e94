"""Takes each barrier, atomic and memory order out of muster's kernels in turn.

muster-check must find an error in the GPU tests every time, and none when nothing is taken out.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
COPIED = ["CMakeLists.txt", "cmake", "include", "samples", "src", "tests"]
ERRORS_FOUND = 1
SHARDS = 23

# Taking these out breaks nothing today.
HARMLESS = set()

# What is replaced, and by what. An atomic that switches.cuh lacks stops the build, and is added there.
CHANGES = {
    r"(__syncthreads|__syncwarp|__threadfence|wait_for_previous_kernel)\(\);": lambda found, number: (
        f"if (::mutants::chosen != {number}) {found[0]}"
    ),
    r"\batomic([A-Z]\w+)\(": lambda found, number: f"::mutants::atomic_{found[1].lower()}({number}, ",
    r"cuda::memory_order_(acquire|release|acq_rel)": lambda found, number: (
        f"(::mutants::chosen == {number} ? cuda::memory_order_relaxed : {found[0]})"
    ),
}


Mutant = namedtuple("Mutant", ["file", "line", "code"])


def with_switches(name, text, mutants):
    """The source with each mutation in place, after adding their descriptions to `mutants`."""
    for pattern, change in CHANGES.items():

        def switched(found, change=change):
            line = found.string.count("\n", 0, found.start()) + 1
            mutants.append(Mutant(name, line, found[0].rstrip("(;")))
            return change(found, len(mutants) - 1)

        text = re.sub(pattern, switched, text)
    return text


def write_sources(folder):
    """Leaves alone the files that haven't changed, so that a second run builds little."""
    mutants = [Mutant("anywhere", 0, "nothing")]
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *COPIED]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        contents = (ROOT / name).read_bytes()
        if name.startswith(("include/", "src/")):
            contents = with_switches(name, contents.decode(), mutants).encode()
        copy = folder / name
        if not copy.exists() or copy.read_bytes() != contents:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents)
    return mutants


def build(folder):
    settings = [f"-DMUSTER_BUILD_{part}=OFF" for part in ("CLI", "CHECK", "EXAMPLES", "BENCH")]
    settings += [
        "-DCMAKE_CUDA_ARCHITECTURES=90-virtual",
        f'-DCMAKE_CUDA_FLAGS=-include "{HERE}/switches.cuh"',
    ]
    subprocess.run(
        ["cmake", "-G", "Ninja", "--log-level=ERROR", "-B", folder / "build", folder, *settings], check=True
    )
    subprocess.run(["cmake", "--build", folder / "build", "--target", "muster-tests"], check=True)
    return folder / "build/bin/muster-tests"


def run_shard(checker, tests, number, shard):
    """The exit status, and the rules that were broken."""
    report = tests.with_name(f"mutant-{number}.sarif")
    options = ["--schedules", "1", "--multiprocessors", "4", "--time-limit", "20", "--sarif", report]
    chosen = ["--gtest_filter=*Cuda*:-*Large*:Huge.*", "--gtest_fail_fast"]
    settings = {
        "MUSTER_MUTANT": number,
        "MUSTER_TEST_REQUIRE_GPU": 1,
        "GTEST_TOTAL_SHARDS": SHARDS,
        "GTEST_SHARD_INDEX": shard,
    }
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    done = subprocess.run(
        [checker, *options, "--", tests, *chosen], env=environment, capture_output=True, check=False
    )
    results = json.loads(report.read_text())["runs"][0]["results"]
    return done.returncode, sorted({result["ruleId"] for result in results})


def run(checker, tests, number):
    """The first verdict that isn't clean. A few tests at a time, since one error is enough."""
    verdicts = (run_shard(checker, tests, number, shard) for shard in range(SHARDS))
    return next((verdict for verdict in verdicts if verdict[0] != 0), (0, []))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checker", type=Path, help="muster-check")
    parser.add_argument("folder", type=Path, help="where the changed sources are kept and built")
    options = parser.parse_args()

    mutants = write_sources(options.folder)
    tests = build(options.folder.resolve())
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = pool.map(lambda number: run(options.checker, tests, number), range(len(mutants)))
        for number, (status, rules) in enumerate(verdicts):
            file, line, code = mutants[number]
            is_right = status == (0 if number == 0 or (file, code) in HARMLESS else ERRORS_FOUND)
            failures += not is_right
            verdict = "ok    " if is_right else "FAILED"
            print(verdict, f"without {code} at {file}:{line}: status {status}", *rules, flush=True)
    print(f"{len(mutants) - 1} mutants, {failures} wrong verdicts")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
