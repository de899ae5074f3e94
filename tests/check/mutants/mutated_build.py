"""Builds the tests with every mutant in them, each behind a switch. The rest of the build is reused."""

import re
import shlex
import subprocess
from collections import namedtuple
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
LIBRARY_FOLDERS = ["include", "src"]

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


def write_if_changed(path, text):
    """So that a second run builds little."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write_sources(folder, prefixes):
    """Copies the library, and returns the mutants of the files whose paths start with one of `prefixes`."""
    mutants = [Mutant("anywhere", 0, "nothing")]
    for path in sorted(path for name in LIBRARY_FOLDERS for path in (ROOT / name).rglob("*.*")):
        name, text = str(path.relative_to(ROOT)), path.read_text()
        write_if_changed(
            folder / name, with_switches(name, text, mutants) if name.startswith(prefixes) else text
        )
    return mutants


def ninja(build, *arguments):
    return subprocess.check_output(["ninja", "-C", build, *arguments], text=True).splitlines()


def mutated_command(command, folder, output):
    """One of the build's nvcc commands, for the copied library and for compute_90 alone."""
    for name in LIBRARY_FOLDERS:
        command = command.replace(str(ROOT / name), str(folder / name))
    words = [word for word in shlex.split(command) if not word.startswith(("--generate-code", "--Werror"))]
    for option, value in {"-o": output, "-MT": output, "-MF": f"{output}.d"}.items():
        words[words.index(option) + 1] = value
    return shlex.join(
        [*words, "-arch=compute_90", "-code=compute_90", "-include", str(HERE / "switches.cuh")]
    )


def build_mutated_tests(build, folder, mutants):
    """Compiles the CUDA sources that have mutants again, and links them in place of the build's own."""
    subprocess.run(["ninja", "-C", build, "muster-tests"], check=True)
    *commands, link = ninja(build, "-t", "commands", "muster-tests")
    mutated_files = {ROOT / mutant.file for mutant in mutants}
    lines = ["rule compile", "  command = $line", "  depfile = $out.d", "  description = Compiling $out"]
    objects = []
    for command in commands:
        found = re.search(r" -o (\S+\.cu\.o)", command)
        inputs = ninja(build, "-t", "deps", found[1]) if found else []
        if any((build / line.strip()).resolve() in mutated_files for line in inputs):
            objects.append(str(folder / found[1]))
            lines += [
                f"build {objects[-1]}: compile",
                f"  line = {mutated_command(command, folder, objects[-1])}",
            ]
            link = link.replace(f" {found[1]}", "")
    write_if_changed(folder / "build.ninja", "\n".join([*lines, ""]))
    subprocess.run(["ninja", "-C", folder], check=True)

    # Objects that come before the library take the place of its members.
    program = folder / "muster-tests"
    link = link.replace("-o bin/muster-tests", shlex.join([*objects, "-o", str(program)]))
    subprocess.run(link, shell=True, cwd=build, check=True)
    return program
