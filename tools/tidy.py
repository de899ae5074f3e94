"""Runs clang-tidy over the project's translation units, with the flags that the build gives them.

Nearly all of its time goes on headers. So the files of a folder are first checked joined end to end,
which reads each header once. If that finds anything, even just a name that two of them define, they
are checked one by one, and that verdict counts.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = Path(sys.executable).parent / "clang-tidy"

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

# Files that can't be joined, or whose fault a neighbour would hide.
STANDS_ALONE = re.compile(
    r"""
      \bint\ main\(                        # a program
    | foreach_target                       # Highway includes it again by name
    | ^(\#include\ \S+[>"])(?s:.*)^\1      # a repeated include, which joined files are allowed
    | ^\ *using\ [\w:]+;                   # a neighbour's use would count for a using-declaration
    | ^\ *namespace\ \w+\ =                # or for an alias
    """,
    re.MULTILINE | re.VERBOSE,
)

Command = list[str | Path]


@dataclass
class Batch:
    """Files of one folder, with the same flags."""

    files: list[Path]
    flags: tuple[str, ...]

    def command(self, file: Path, *options: str) -> Command:
        return [CLANG_TIDY, "--quiet", *options, file, "--", *self.flags]

    def passes_joined(self) -> bool:
        # The whole takes the first one's place. Under a name that isn't on disk, names would go unchecked.
        first = self.files[0]
        with tempfile.TemporaryDirectory() as folder:
            joined, overlay = Path(folder) / first.name, Path(folder) / "overlay.json"
            joined.write_bytes(b"".join(file.read_bytes() for file in self.files))
            entry = {"type": "file", "name": str(first), "external-contents": str(joined)}
            overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [entry]}))
            options = f"--vfsoverlay={overlay}", "--checks=-readability-duplicate-include"
            result = subprocess.run(self.command(first, *options), capture_output=True, check=False)
        return result.returncode == 0

    def commands_left(self) -> list[Command]:
        """One for each file, unless they pass joined."""
        if len(self.files) > 1 and self.passes_joined():
            return []
        return [self.command(file) for file in self.files]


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


def flags_of(files: list[Path], build: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
    database = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["file"]).resolve(): shlex.split(entry["command"]) for entry in database}
    toolkit = (
        cuda_toolkit(build) if any(Path(command[0]).name == "nvcc" for command in compiled.values()) else None
    )
    # Some files aren't in every build: each without_cuda.cpp, and the project in tests/install.
    folder_commands = {file.parent: command for file, command in compiled.items() if file.suffix == ".cpp"}
    library_command = compiled[ROOT / "src/core/call.cpp"]

    for file in files:
        command = compiled.get(file) or folder_commands.get(file.parent, library_command)
        flags = [*CXX_FLAGS, *preprocessor_flags(command)]
        if file.suffix == ".cu" and toolkit:
            flags += [*CUDA_FLAGS, f"--cuda-path={toolkit}", f"-isystem{toolkit / 'include/cccl'}"]
        elif file not in compiled and (file.suffix == ".cu" or file.name.startswith("gpu_")):
            print(f"clang-tidy skips {file.relative_to(ROOT)}: this build has no CUDA")
            continue
        else:
            flags.append("-xc++")
        yield file, tuple(flags)


def batches(files: list[Path], build: Path) -> list[Batch]:
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
    for file, flags in flags_of(files, build):
        groups[file if STANDS_ALONE.search(file.read_text()) else file.parent, flags].append(file)
    return [Batch(members, flags) for (_, flags), members in groups.items()]
