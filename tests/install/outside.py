"""Running programs as someone would who has never built the checkout."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def attempt(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    return subprocess.run(
        command, cwd=cwd, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def run(*command, cwd, **variables):
    result = attempt(*command, cwd=cwd, **variables)
    assert result.returncode == 0, result.stdout
    return result.stdout
