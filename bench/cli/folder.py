"""Times the command on a folder of photographs, beside only decoding them, and prints a table."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

FEW, MANY = 100, 500
TURNS = 4
COMMANDS = [
    "histogram --gray",
    "keypoints --max 1000",
    "keypoints",
    "segments",
    "lines",
    "circles",
    "edges -o {scratch}/",
]


def default_photograph() -> Path:
    if data := os.environ.get("MUSTER_TEST_DATA"):
        return Path(data) / "photos" / "mountain_6mp.jpg"
    return Path(__file__).resolve().parents[2] / "samples" / "rocket.jpg"


def folder_of(photograph: Path, count: int, parent: Path) -> str:
    folder = parent / str(count)
    folder.mkdir()
    for index in range(count):
        shutil.copyfile(photograph, folder / f"{index:03}{photograph.suffix}")
    return str(folder)


def run_once(command: list[str]) -> tuple[float, float]:
    """Seconds from start to exit, and the peak of resident megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def quickest(runs: dict[str, list[str]], folders: list[str]) -> dict[str, list[tuple[float, float]]]:
    """For each run and folder. The runs take turns, since other work on the machine comes and goes."""
    turns = [
        {(name, folder): run_once([*run, folder]) for name, run in runs.items() for folder in folders}
        for _ in range(TURNS)
    ]
    return {name: [min(turn[name, folder] for turn in turns) for folder in folders] for name in runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the muster command")
    parser.add_argument("decoder", help="muster-bench-decode")
    parser.add_argument("photograph", type=Path, nargs="?", default=default_photograph())
    options = parser.parse_args()

    print(
        f"| copies of {options.photograph.name} | {MANY} files, s | each after the first {FEW}, ms "
        f"| times decoding's | peak MB of {FEW} files | of {MANY} |\n|---|--:|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folders = [folder_of(options.photograph, count, Path(scratch)) for count in (FEW, MANY)]
        runs = {"only decoding": [options.decoder]} | {
            f"`{command.format(scratch='out')}`": [options.program, *command.format(scratch=scratch).split()]
            for command in COMMANDS
        }
        decoding = 0.0
        for name, ((few, few_peak), (many, peak)) in quickest(runs, folders).items():
            each = (many - few) / (MANY - FEW) * 1000
            decoding = decoding or each
            print(
                f"| {name} | {many:.2f} | {each:.2f} | {each / decoding:.2f} | {few_peak:.0f} | {peak:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
