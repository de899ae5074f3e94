import os
import pty
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from harness import (
    COMMAND,
    ERRORS,
    NOT_CHECKED,
    PROGRAM_FAILED,
    STEPS,
    check,
    check_script,
    check_steps,
    is_running,
    wait_for,
)

INPUT = bytes(range(256)) * 1000


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("clean", 0),
        ("warn", 0),
        ("race", ERRORS),
        ("race fail", ERRORS),
        ("race crash", ERRORS),
        ("race tensor", ERRORS),
        ("", NOT_CHECKED),
        ("device", NOT_CHECKED),
        ("clean tensor fail", NOT_CHECKED),
        ("fail", PROGRAM_FAILED),
        ("clean fail", PROGRAM_FAILED),
        ("warn crash", PROGRAM_FAILED),
        ("trap", PROGRAM_FAILED),
    ],
)
def test_exit_status(steps, status):
    assert ("clean" in check_steps(steps, status=status).summary()) == (steps == "clean")


def test_a_clean_run_says_only_what_it_covered():
    assert check_steps("clean clean", "--seed", 4, "--schedules", 3).messages == (
        "muster-check: clean; ran 2 kernel launches on this input in each of schedules 4 to 6 (compute_90)\n"
    )


def test_each_schedule_is_a_run_and_only_the_first_is_heard():
    result = check_script('echo out; echo complaint >&2; echo >>runs; "$0" clean', "--schedules", 3)
    assert Path("runs").read_text() == "\n" * 3
    assert result.output == b"out\n"
    assert result.messages.count("complaint") == 1


def test_a_later_failure_is_shown_once_and_can_be_repeated():
    result = check_steps("in-order", "--schedules", 8, status=PROGRAM_FAILED)
    assert result.messages.count("out of order") == 1
    repeat = re.search(r"--seed \d+ --schedules 1", result.messages)[0]
    check_steps("in-order", *repeat.split(), status=PROGRAM_FAILED)
    check_steps("in-order", "--schedules", 1)


def test_nothing_runs_after_a_schedule_that_was_not_checked():
    check_script('echo >>runs; "$0" tensor', status=NOT_CHECKED)
    assert Path("runs").read_text() == "\n"


def test_a_later_schedule_without_a_kernel_is_not_clean():
    check_script('test -e cached || "$0" clean; touch cached', status=NOT_CHECKED)


def test_all_the_processes_of_a_run_are_checked():
    result = check_script('"$0" race & "$0" overrun; wait', status=ERRORS)
    assert sorted(result.reports()) == [("error", "out-of-bounds"), ("error", "race")]


def test_a_process_in_the_background_is_awaited_only_if_it_uses_cuda():
    script = 'sleep 600 & echo $! >pid; "$0" clean mark rest race & until test -e marked; do sleep 0.1; done'
    check_script(script, "--schedules", 1, status=ERRORS)
    assert not is_running("pid")


def test_a_kernel_that_never_ends_is_not_clean():
    assert (
        "never ended"
        in check_script('timeout -s KILL 2 "$0" endless; true', "--schedules", 1, status=NOT_CHECKED).messages
    )


def test_statistics():
    lines = re.findall(
        r"schedule (\d+): (\d+) thread-instr.* memory ([\d.]+) MB", check_steps("clean", "--stats").messages
    )
    assert [schedule for schedule, _, _ in lines] == ["0", "1"]
    assert all(int(instructions) >= 64 and float(megabytes) > 1 for _, instructions, megabytes in lines)


def test_piped_input_is_the_same_in_every_run():
    check_script('cat >>seen; "$0" clean', "--schedules", 3, input=INPUT)
    assert Path("seen").read_bytes() == INPUT * 3


def test_a_socket_as_input_is_the_same_in_every_run():
    ours, theirs = socket.socketpair()
    with ours:
        ours.sendall(b"sent")
    with theirs:
        check_script('cat >>seen; "$0" clean', stdin=theirs)
    assert Path("seen").read_bytes() == b"sentsent"


def test_a_later_run_may_read_further_than_the_first():
    check_script('if test -s seen; then cat; else head -c 10; fi >>seen; "$0" clean', input=INPUT)
    assert Path("seen").read_bytes() == INPUT[:10] + INPUT


def test_a_file_as_input_is_rewound_to_where_it_was():
    Path("input").write_bytes(INPUT)
    with Path("input").open("rb", buffering=0) as file:
        file.seek(5)
        check_script('cat >>seen; "$0" clean', stdin=file)
    assert Path("seen").read_bytes() == INPUT[5:] * 2


@pytest.mark.parametrize("waiting", [b"", b"for the next command"])
def test_an_open_pipe_that_is_not_read_is_left_alone(waiting):
    read_end, write_end = os.pipe()
    os.write(write_end, waiting)
    check_steps("clean", stdin=read_end)
    os.close(write_end)
    assert os.read(read_end, 100) == waiting


def test_only_the_first_run_reads_a_terminal():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"typed\n")
    check_script('read -r line; echo "[$line]" >>seen; "$0" clean', stdin=terminal)
    assert Path("seen").read_text() == "[typed]\n[]\n"


def test_closed_standard_streams():
    assert (
        subprocess.run(["sh", "-c", '"$0" -- "$1" race <&- >&- 2>&-', COMMAND, STEPS], check=False).returncode
        == ERRORS
    )


def test_the_time_limit_stops_a_kernel():
    assert "limit" in check_steps("endless", "--time-limit", 0.5, status=NOT_CHECKED).messages


def test_the_time_limit_kills_a_program_and_its_children():
    script = '"$0" clean; setsid sh -c \'echo $$ >pid; exec sleep 600\' & trap "" TERM; sleep 600'
    assert "--time-limit" in check_script(script, "--time-limit", 1, status=NOT_CHECKED).messages
    assert not is_running("pid")


def test_the_time_limit_is_for_all_schedules_together():
    check_script('"$0" clean; sleep 0.2', "--time-limit", 1, "--schedules", 1000, status=NOT_CHECKED)
    check_steps("clean", "--time-limit", 0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_reaches_the_program_and_leaves_nothing(stop):
    script = 'trap "touch told; exit" INT TERM; sleep 600 & echo $! >pid; touch ready; wait'
    with subprocess.Popen(
        [COMMAND, "--sarif", "found.sarif", "--", "sh", "-c", script],
        stdin=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        wait_for(Path("ready").exists)
        command.send_signal(stop)
        assert command.wait(60) == -stop
    assert sorted(path.name for path in Path().iterdir()) == ["pid", "ready", "told"]
    assert not is_running("pid")


def test_the_callers_own_children_are_spared():
    check("-c", 'sleep 600 >&- 2>&- & echo $! >pid; exec "$0" -- "$1" clean', COMMAND, STEPS, command="sh")
    assert is_running("pid")
    os.kill(int(Path("pid").read_text()), signal.SIGKILL)


def test_the_callers_preloads_are_kept(monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", "libm.so.6")
    assert check_script('echo "$LD_PRELOAD"; "$0" clean').output.endswith(b":libm.so.6\n")
