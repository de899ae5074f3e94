import shutil
from pathlib import Path

import pytest
from harness import COMMAND, STEPS, WRONG_USAGE, check, check_script, check_steps

OPTIONS = (
    "--sarif --seed --schedules --suppressions --warnings-as-errors --werror --time-limit --arch "
    "--multiprocessors --build --nvcc --stats --version"
)


def test_help_lists_every_option():
    text = check("--help").output.decode()
    assert [option for option in OPTIONS.split() if option not in text] == []


def test_version():
    assert check("--version").output.startswith(b"muster-check 0.")


@pytest.mark.parametrize(
    "options",
    [
        "--seed -1",
        "--seed 1x",
        "--seed 99999999999999999999",
        "--seed=",
        "--schedules 0",
        "--schedules",
        "--time-limit nan",
        "--time-limit -1",
        "--arch 70",
        "--arch 100",
        "--arch 81",
        "--multiprocessors 0",
        "--build fast",
        "--build debug",
        "--nvcc nvcc",
        "--sarif -",
        "--sarif --stats",
        "--stats=3",
        "--schedule 3",
    ],
)
def test_a_bad_option_is_named_and_nothing_runs(options):
    result = check_script("touch ran", *options.split(), status=WRONG_USAGE)
    assert options.split()[0].split("=")[0].removeprefix("--") in result.messages
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "arguments", [[], ["--"], ["--stats"], ["-O2"], ["missing.cu"], ["--", "./missing"], ["--", "."]]
)
def test_there_must_be_something_to_check(arguments):
    result = check(*arguments, status=WRONG_USAGE)
    assert result.output == b""
    assert len(result.messages.splitlines()) == 1


def test_a_program_without_dashes_is_told_about_them():
    assert f"muster-check -- {STEPS}" in check(STEPS, "clean", status=WRONG_USAGE).messages


def test_what_follows_the_dashes_is_the_programs():
    result = check("--", "sh", "-c", 'printf "[%s]" "$@"; "$0" clean', STEPS, "--help", "--", "", "a b")
    assert result.output == b"[--help][--][][a b]"


def test_the_device_follows_the_options():
    assert check_steps("device clean").output == b"9.0 132\n"
    assert check_steps("device clean", "--arch=86", "--multiprocessors", 3).output == b"8.6 3\n"


def test_the_last_of_a_repeated_option_counts():
    assert "in schedule 7 " in check_steps("clean", "--schedules", 4, "--seed", 7, "--schedules", 1).summary()


def test_it_can_be_moved_to_any_folder(monkeypatch):
    home = Path("odd: $LIB name").resolve()
    moved = home / "bin" / COMMAND.name
    moved.parent.mkdir(parents=True)
    shutil.copy(COMMAND, moved)
    assert "libcudart.so.13" in check_steps("clean", command=moved, status=WRONG_USAGE).messages

    shutil.copytree(COMMAND.parent.parent / "lib/muster-check", home / "lib/muster-check")
    Path("link").symlink_to(moved)
    monkeypatch.setenv("TMPDIR", str(home))
    check_steps("clean", command="./link")
