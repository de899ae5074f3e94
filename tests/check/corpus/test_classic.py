"""The textbook faults, checked from their sources.

A source's first line gives its verdict, and `<-- here` marks the lines at which it may be reported.
"""

import re

import pytest
from verdict import HERE, WARNINGS, check, numbered_lines

WALKTHROUGH = (HERE.parents[2] / "docs/faults.md").read_text()


@pytest.mark.parametrize("source", sorted(HERE.glob("classic/*.cu")), ids=lambda source: source.stem)
def test_verdict(source, tmp_path):
    expected = source.read_text().splitlines()[0].removeprefix("// expect: ")
    verdict = check(tmp_path, source)
    if expected == "clean":
        verdict.assert_clean()
        return
    marked = {number for number, line in numbered_lines(source) if "<-- here" in line}
    verdict.assert_finds(WARNINGS if expected == "warning" else {expected}, source, marked)
    assert verdict.process.stdout in {"ok\n", "wrong\n"}
    if f"\n{source.name}:" in WALKTHROUGH:
        shown = re.search(rf"```\n({source.name}:.*?)```", WALKTHROUGH, re.DOTALL)[1]
        assert shown in verdict.process.stderr.replace(f"{source.parent}/", "")
