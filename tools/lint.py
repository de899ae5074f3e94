"""Checks the layout and the code of every source file. `make lint` installs the tools and runs this."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(sys.executable).parent
UNITS = {".cpp", ".cu"}
HEADERS = {".hpp", ".cuh"}

# Highway would otherwise compile each of its files once for every instruction set.
CXX_FLAGS = ["-std=c++20", "-DHWY_COMPILE_ONLY_STATIC"]
# The host's pass parses device functions too, except for what __CUDA_ARCH__ guards.
CUDA_FLAGS = [
    "-xcuda",
    "--cuda-host-only",
    "--cuda-gpu-arch=sm_90",
    "-nocudalib",
    "-Wno-unknown-cuda-version",
]

Command = list[str | Path]


def project_files() -> list[Path]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def preprocessor_flags(arguments: list[str]) -> Iterator[str]:
    """The definitions and include paths of a command for g++ or nvcc, as clang spells them."""
    for previous, argument in pairwise(arguments):
        if argument.startswith(("-D", "-I")):
            yield argument
        elif previous == "-isystem" or argument.startswith("-isystem="):
            yield "-isystem" + argument.removeprefix("-isystem=")


def cuda_toolkit(build: Path) -> Path:
    """Where CMake found CUDA."""
    setting = "CUDAToolkit_BIN_DIR:PATH="
    cache = (build / "CMakeCache.txt").read_text().splitlines()
    return next(Path(line.removeprefix(setting)).parent for line in cache if line.startswith(setting))


def tidy_commands(files: list[Path], build: Path) -> Iterator[Command]:
    """A clang-tidy command for each translation unit, with the flags that the build gives it."""
    database = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["file"]).resolve(): shlex.split(entry["command"]) for entry in database}
    toolkit = (
        cuda_toolkit(build) if any(Path(command[0]).name == "nvcc" for command in compiled.values()) else None
    )
    # Some files aren't in every build: without_cuda.cpp, and the project in tests/install.
    library_command = compiled[ROOT / "src/core/call.cpp"]

    for file in files:
        flags = [*CXX_FLAGS, *preprocessor_flags(compiled.get(file, library_command))]
        if file.suffix == ".cu" and toolkit:
            flags += [*CUDA_FLAGS, f"--cuda-path={toolkit}", f"-isystem{toolkit / 'include/cccl'}"]
        elif file.suffix == ".cu" and file not in compiled:
            print(f"clang-tidy skips {file.relative_to(ROOT)}: this build has no CUDA")
            continue
        else:
            flags.append("-xc++")
        yield [TOOLS / "clang-tidy", "--quiet", file, "--", *flags]


def check_commands(files: list[Path], build: Path) -> Iterator[Command]:
    if sources := [file for file in files if file.suffix in UNITS | HEADERS]:
        yield [TOOLS / "clang-format", "--dry-run", "--Werror", *sources]
    if scripts := [file for file in files if file.suffix == ".py"]:
        yield [TOOLS / "ruff", "format", "--diff", *scripts]
        yield [TOOLS / "ruff", "check", *scripts]
    if typed := [file for file in scripts if not file.is_relative_to(ROOT / "tests")]:
        yield [TOOLS / "mypy", "--strict", f"--cache-dir={build / 'mypy'}", *typed]
    yield from tidy_commands([file for file in files if file.suffix in UNITS], build)


def format_commands(files: list[Path]) -> Iterator[Command]:
    if sources := [file for file in files if file.suffix in UNITS | HEADERS]:
        yield [TOOLS / "clang-format", "-i", *sources]
    if scripts := [file for file in files if file.suffix == ".py"]:
        yield [TOOLS / "ruff", "format", *scripts]


def passes(command: Command) -> bool:
    """Runs a command, and shows its output in one piece if it fails."""
    result = subprocess.run(command, cwd=ROOT, text=True, capture_output=True, check=False)
    if result.returncode != 0:
        print(f"{result.stdout}{result.stderr}{Path(command[0]).name} failed\n", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="only these files and folders")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--format", action="store_true", help="rewrite the layout, and check nothing")
    options = parser.parse_args()

    files = [
        file for file in project_files() if any(file.is_relative_to(path.resolve()) for path in options.paths)
    ]
    if not files:
        parser.error("none of the project's files is there")
    commands = format_commands(files) if options.format else check_commands(files, options.build.resolve())
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(passes, commands))
    print(f"lint: {results.count(False)} of {len(results)} commands failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
