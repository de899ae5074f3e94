"""Runs muster-check, and compares what it finds with what a source's comments expect."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
ERRORS = {"race", "barrier-divergence", "deadlock", "out-of-bounds", "uninitialized-read"}
WARNINGS = {"same-value-write", "volatile-sync", "return-before-barrier", "wrapping-counter"}


@dataclass
class Verdict:
    process: subprocess.CompletedProcess
    results: list

    def assert_clean(self):
        assert (self.process.returncode, self.results) == (0, []), self.process.stderr
        assert self.process.stdout == "ok\n"

    def assert_finds(self, rules, source, lines):
        """One of the rules is broken at one of the source's lines, or anywhere in it if none is given."""
        found = {
            line
            for result in self.results
            if result["ruleId"] in rules
            for name, line in places(result)
            if name == source.name
        }
        assert found & lines if lines else found, self.process.stderr
        assert self.process.returncode == (1 if rules <= ERRORS else 0), self.process.stderr


def places(result):
    for location in result.get("locations", []) + result.get("relatedLocations", []):
        if physical := location.get("physicalLocation"):
            yield Path(physical["artifactLocation"]["uri"]).name, physical.get("region", {}).get("startLine")


def check(folder, *arguments):
    report = folder / "report.sarif"
    command = [os.environ["MUSTER_CHECK"], "--time-limit", "120", "--sarif", report, *arguments]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert report.exists(), process.stderr
    return Verdict(process, json.loads(report.read_text())["runs"][0]["results"])


def numbered_lines(source):
    return enumerate(source.read_text().splitlines(), start=1)
