"""Runs each operation once under Nsight Compute, and prints what its longest kernels keep busy."""

import argparse
import csv
import re
import subprocess
import tempfile
from pathlib import Path

TIME = "gpu__time_duration.sum"
BLOCKS = "launch__grid_size"

# Those of a multiprocessor are for the busiest one.
UNITS = {
    "issue slots": "sm__inst_issued.max.pct_of_peak_sustained_elapsed",
    "integer pipe": "sm__inst_executed_pipe_alu.max.pct_of_peak_sustained_elapsed",
    "L1 and shared memory": "l1tex__throughput.max.pct_of_peak_sustained_elapsed",
    "L2": "lts__throughput.avg.pct_of_peak_sustained_elapsed",
    "device memory": "dram__throughput.avg.pct_of_peak_sustained_elapsed",
}
WAITS = {
    name: f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio"
    for name, reason in {
        "barriers": "barrier",
        "loads": "long_scoreboard",
        "shared memory": "short_scoreboard",
        "arithmetic": "wait",
        "a full pipe": "math_pipe_throttle",
        "a turn to issue": "not_selected",
        "the memory queue": "lg_throttle",
        "the shared memory queue": "mio_throttle",
    }.items()
}

Kernel = dict[str, str]


def profiled_calls(bench: str) -> dict[str, list[Kernel]]:
    metrics = ",".join([TIME, BLOCKS, *UNITS.values(), *WAITS.values()])
    options = (
        "--profile-from-start off --cache-control none --clock-control none --page raw --print-units base"
    )
    with tempfile.NamedTemporaryFile("r") as log:
        command = ["ncu", *options.split(), "--csv", "--metrics", metrics, "--log-file", log.name]
        output = subprocess.run([*command, bench, "--profile"], stdout=subprocess.PIPE, text=True, check=True)
        rows = [line for line in Path(log.name).read_text().splitlines() if line.startswith('"')]
    calls: list[list[Kernel]] = []
    _units, *kernels = csv.DictReader(rows)
    for kernel in kernels:
        if "start_of_call" in kernel["Kernel Name"]:
            calls.append([])
        else:
            calls[-1].append(kernel)
    return dict(zip(re.findall(r"^profiled: (.*)", output.stdout, re.MULTILINE), calls, strict=True))


def value(kernel: Kernel, metric: str) -> float:
    return float(kernel[metric].replace(",", ""))


def highest(kernel: Kernel, metrics: dict[str, str]) -> str:
    return max(metrics, key=lambda name: value(kernel, metrics[name]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", help="muster-bench")
    parser.add_argument(
        "--share", type=float, default=0.25, help="of a call's time, below which a kernel is left out"
    )
    options = parser.parse_args()

    print("| call | kernel | blocks | µs | share | busiest unit | its load | warps wait most for |")
    print("|---|---|--:|--:|--:|---|--:|---|")
    for call, kernels in profiled_calls(options.bench).items():
        total = sum(value(kernel, TIME) for kernel in kernels)
        longest = max(value(kernel, TIME) for kernel in kernels)
        for kernel in kernels:
            if (time := value(kernel, TIME)) < min(options.share * total, longest):
                continue
            name = re.findall(r"(\w+)[<(]", kernel["Kernel Name"])[0]
            unit = highest(kernel, UNITS)
            print(
                f"| {call} | `{name}` | {value(kernel, BLOCKS):.0f} | {time / 1000:.1f} | {time / total:.0%} "
                f"| {unit} | {value(kernel, UNITS[unit]):.0f}% | {highest(kernel, WAITS)} |"
            )


if __name__ == "__main__":
    main()
