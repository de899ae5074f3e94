"""Times whole runs of the terrain commands on the CPU, from start to exit, and prints a table."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

RUNS = 5
COMMANDS = [
    "shadows --azimuth 250 --altitude 10",
    "sun-hours --date 2025-12-21 --step 30",
    "sun-hours --date 2025-12-01 --until 2025-12-31 --step 30",
]


def default_raster() -> Path:
    if data := os.environ.get("MUSTER_TEST_DATA"):
        return Path(data) / "terrain" / "mountain_30m_albers.tif"
    return Path(__file__).resolve().parents[2] / "samples" / "jacksboro.tif"


def median_seconds(command: list[str]) -> float:
    seconds = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[RUNS // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the muster command")
    parser.add_argument("raster", type=Path, nargs="?", default=default_raster())
    options = parser.parse_args()

    print(f"| whole command on {options.raster.name} | one thread, s | every core, s |")
    print("|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for command in COMMANDS:
            run = [options.program, *command.split(), str(options.raster), "--device", "cpu", "-o", folder]
            one, every = (median_seconds([*run, "--threads", threads]) for threads in ("1", "0"))
            print(f"| `{command}` | {one:.2f} | {every:.2f} |", flush=True)


if __name__ == "__main__":
    main()
