"""Runs the command on the programs that CMake built for it."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = Path(os.environ["MUSTER_CHECK_BIN"]).resolve()
PROGRAMS = Path(os.environ["MUSTER_CHECK_PROGRAMS"]).resolve()
STEPS = PROGRAMS / "check-steps"
STEPS_SOURCE = Path(__file__).resolve().parent / "steps.cu"
CLEAN, ERRORS, WRONG_USAGE, NOT_CHECKED, PROGRAM_FAILED = range(5)


@dataclass
class Result:
    output: bytes
    messages: str

    def reports(self):
        """The level and the rule of each."""
        return re.findall(r"^.*?: (error|warning): .* \[([a-z-]+)\]$", self.messages, re.MULTILINE)

    def summary(self):
        return self.messages.splitlines()[-1]


def check(*arguments, status=CLEAN, command=COMMAND, **options):
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        [command, *map(str, arguments)], capture_output=True, timeout=240, check=False, **options
    )
    messages = done.stderr.decode()
    assert done.returncode == status, messages
    return Result(done.stdout, messages)


def check_steps(steps, *options, **expected):
    return check(*options, "--", STEPS, *steps.split(), **expected)


def check_script(script, *options, **expected):
    """Checks a shell script, in which $0 is the program of steps."""
    return check(*options, "--", "sh", "-c", script, STEPS, **expected)


def line_of(mark):
    lines = STEPS_SOURCE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// [{mark}]"))


def sarif_run(path="found.sarif"):
    log = json.loads(Path(path).read_text(encoding="utf-8"))
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    return run


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid_file):
    status = Path("/proc", Path(pid_file).read_text().strip(), "stat")
    return status.exists() and ") Z " not in status.read_text()
