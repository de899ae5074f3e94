"""Checks each case of one built program: its faults are found, and its correct versions are clean.

`FAULT(name)` defines a fault with its correct twin, and `CORRECT(name)` a correct program alone. The lines at
which a fault may be reported end in `// <-- name: rule`, where the name may have a `*`, and the rule may be
`one or another`. `with -G` after the rule says that the optimiser erases the fault.
"""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from verdict import check, numbered_lines

MARKER = re.compile(r"// <-- (?P<cases>[\w*]+): (?P<rules>.+?)(?P<needs_debug> with -G)?$")

# Real faults that the checker doesn't find. A test fails once one is found, so that this list stays true.
KNOWN_MISSES = {
    "mixed_sizes": "atomics of different sizes never race, because libcu++ mixes them itself",
    "tile_of_two_warps": "the tiles' barriers share a word, whose atomics order them in most schedules",
}


def markers(source, name):
    """The case's markers, by line."""
    found = {number: MARKER.search(line) for number, line in numbered_lines(source)}
    return {
        number: marker for number, marker in found.items() if marker and fnmatchcase(name, marker["cases"])
    }


def pytest_generate_tests(metafunc):
    options = metafunc.config.option
    source = Path(options.source)
    versions = []
    for kind, name in re.findall(r"^(FAULT|CORRECT)\((\w+)\)", source.read_text(), re.MULTILINE):
        versions.append((name, "correct"))
        erased = not options.device_debug and any(m["needs_debug"] for m in markers(source, name).values())
        if kind == "FAULT" and not erased:
            miss = pytest.mark.xfail(name in KNOWN_MISSES, reason=KNOWN_MISSES.get(name, ""), strict=True)
            versions.append(pytest.param(name, "fault", marks=miss))
    assert versions
    metafunc.parametrize(("name", "version"), versions)


def test_case(name, version, pytestconfig, tmp_path):
    options = pytestconfig.option
    verdict = check(tmp_path, "--arch", options.architecture, "--", options.program, name, version)
    if version == "correct":
        verdict.assert_clean()
        return
    source = Path(options.source)
    marked = markers(source, name)
    (rules,) = {marker["rules"] for marker in marked.values()}
    verdict.assert_finds(set(rules.split(" or ")), source, set(marked))
