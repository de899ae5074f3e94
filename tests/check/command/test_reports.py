import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from harness import (
    COMMAND,
    ERRORS,
    NOT_CHECKED,
    PROGRAMS,
    STEPS,
    STEPS_SOURCE,
    WRONG_USAGE,
    check,
    check_script,
    check_steps,
    line_of,
    sarif_run,
)


def count_in(result):
    return int(re.search(r"seen: +(\d+) time", result.messages)[1])


def test_a_report_shows_the_source_and_how_it_was_reached():
    result = check_steps("race", status=ERRORS)
    assert result.reports() == [("error", "race")]
    assert result.output == b""
    assert re.match(rf".*steps\.cu:{line_of('race')}:\d+: error: ", result.messages)
    assert "|   ++*count;  // [race]\n" in result.messages
    assert f"steps.cu:{line_of('race caller')}:" in result.messages
    assert "count_threads<0>(int*)" in result.messages
    assert "--seed 0 --schedules 1" in result.messages
    assert "\x1b" not in result.messages


def test_host_frames_lead_to_the_users_lines():
    assert f"steps.cu:{line_of('allocation')}: note: " in check_steps("overrun", status=ERRORS).messages
    messages = check_steps("race-streams", status=ERRORS).messages
    assert f"steps.cu:{line_of('fill')}: " in messages
    assert f"steps.cu:{line_of('launch')}: note: " in messages
    assert "cudafe" not in messages


def test_one_report_covers_all_instances_and_schedules():
    once = check_steps("race", "--schedules", 1, status=ERRORS)
    twice = check_steps("race race-again", "--schedules", 1, status=ERRORS)
    assert twice.reports() == once.reports()
    assert count_in(twice) == 2 * count_in(once)
    assert check_steps("race race-again", "--schedules", 5, status=ERRORS).reports() == once.reports()


def test_errors_come_first():
    assert check_steps("warn race", status=ERRORS).reports() == [
        ("error", "race"),
        ("warning", "same-value-write"),
    ]


@pytest.mark.parametrize("option", ["--warnings-as-errors", "--werror"])
def test_warnings_as_errors(option):
    assert check_steps("warn", option, status=ERRORS).reports() == [("error", "same-value-write")]


def test_without_lines_it_names_the_function_and_the_flag():
    result = check("--", PROGRAMS / "check-without-lines", status=ERRORS)
    assert result.messages.startswith("count_threads+")
    assert "-lineinfo" in result.messages


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_colour, coloured):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_colour}
    with subprocess.Popen([COMMAND, "--", STEPS, "race"], stderr=terminal, env=environment):
        assert (b"\x1b[" in os.read(screen, 4096)) == coloured


def test_suppressions_hide_what_they_name_and_note_the_unused():
    Path("allowed").write_text(f"# known\nrace steps.cu:{line_of('race')}\ndeadlock *\n")
    result = check_steps("race", "--suppressions", "allowed", "--sarif", "found.sarif")
    assert result.reports() == []
    assert re.findall(r"unused suppression at (\S+)", result.messages) == ["allowed:3:"]
    assert "1 suppressed" in result.summary()
    assert sarif_run()["results"][0]["suppressions"][0]["kind"] == "external"
    assert check_steps("race overrun", "--suppressions", "allowed", status=ERRORS).reports() == [
        ("error", "out-of-bounds")
    ]


def test_bad_suppressions_are_refused_before_any_work():
    Path("allowed").write_text("race a.cu\n\nraces b.cu\n")
    for path, named in [("allowed", "allowed:3:"), ("missing", "missing"), (".", "directory")]:
        assert named in check_script("touch ran", "--suppressions", path, status=WRONG_USAGE).messages
    assert not Path("ran").exists()


def test_sarif_has_the_reports():
    check_steps("warn race", "--sarif", "found.sarif", status=ERRORS)
    run = sarif_run()
    rules = run["tool"]["driver"]["rules"]
    assert [(rules[result["ruleIndex"]]["id"], result["level"]) for result in run["results"]] == [
        ("race", "error"),
        ("same-value-write", "warning"),
    ]
    race = run["results"][0]
    for location in (race["locations"][0], race["relatedLocations"][0]):
        assert location["physicalLocation"]["artifactLocation"]["uri"] == STEPS_SOURCE.as_uri()
        assert location["physicalLocation"]["region"]["startLine"] == line_of("race")
    assert run["invocations"][0]["exitCode"] == ERRORS


def test_sarif_is_written_for_a_clean_run_and_for_one_that_was_not_checked():
    check_steps("clean", "--sarif", "found.sarif")
    assert sarif_run()["results"] == []
    assert sarif_run()["invocations"][0]["executionSuccessful"]

    check_steps("tensor", "--sarif", "found.sarif", status=NOT_CHECKED)
    (invocation,) = sarif_run()["invocations"]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (False, NOT_CHECKED)
    assert invocation["toolExecutionNotifications"][0]["descriptor"]["id"] == "not-checked"
    assert [path.name for path in Path().iterdir()] == ["found.sarif"]


@pytest.mark.parametrize("path", ["missing/found.sarif", ".", "/proc/found.sarif"])
def test_an_unwritable_sarif_is_refused_before_any_work(path):
    check_script("touch ran", "--sarif", path, status=WRONG_USAGE)
    assert not list(Path().iterdir())


def test_a_sarif_that_fails_at_the_end_is_not_clean():
    check_steps("clean", "--sarif", "/dev/full", status=WRONG_USAGE)


@pytest.mark.parametrize(
    "arguments",
    [
        "--sarif kernel.cu kernel.cu",
        "--sarif kernel.cuh kernel.cu",
        "--sarif link kernel.cu",
        "--sarif data kernel.cu -- data",
        "--sarif data --suppressions ./data -- true",
        "--sarif data -- ./data",
    ],
)
def test_sarif_never_replaces_an_input(arguments):
    for name in ("kernel.cu", "kernel.cuh", "data"):
        Path(name).write_text("# precious\n")
    Path("link").symlink_to("kernel.cu")
    assert "--sarif" in check(*arguments.split(), status=WRONG_USAGE).messages
    assert {path.read_text() for path in Path().iterdir()} == {"# precious\n"}
