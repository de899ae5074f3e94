"""Times muster-check on each workload, and prints the table of docs/performance.md."""

import argparse
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

RUNS = 5
STATISTICS = re.compile(
    r"(?P<instructions>\d+) thread-instructions in (?P<busy>[\d.]+) s, .*"
    r"whole run (?P<whole>[\d.]+) s, peak memory (?P<megabytes>[\d.]+) MB"
)


class Run(NamedTuple):
    busy: float
    instructions: float
    whole: float
    megabytes: float


def measure(checker: Path, program: Path, workload: str) -> Run:
    """Fails unless the workload's result is right and the check is clean."""
    command: list[str | Path] = [checker, "--stats", "--schedules", "1", "--", program, workload]
    found = STATISTICS.search(subprocess.run(command, capture_output=True, text=True, check=True).stderr)
    if found is None:
        raise SystemExit(f"muster-check printed no statistics for {workload}")
    return Run(**{name: float(value) for name, value in found.groupdict().items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checker", type=Path)
    parser.add_argument("program", type=Path)
    options = parser.parse_args()

    print("| workload | million thread-instructions | million a second | whole run, s | peak memory, MB |")
    print("|---|--:|--:|--:|--:|")
    for workload in subprocess.check_output([options.program], text=True).split():
        median = sorted(measure(options.checker, options.program, workload) for _ in range(RUNS))[RUNS // 2]
        millions = median.instructions / 1e6
        cells = (
            f"{millions:,.0f} | {millions / median.busy:,.0f} | {median.whole:.2f} | {median.megabytes:.0f}"
        )
        print(f"| {workload} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
