import json
import os
import resource
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest
from harness import CAMERA, COINS, PROGRAM, load, muster

ONE_BIN = ("histogram", COINS, "--bins", 1)
ONE_BIN_TABLE = f"file,channel,low,high,count\n{COINS},gray,0,256,{384 * 303}\n".encode()


def folder_contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_json_lines_have_the_same_cells():
    lines = muster(*ONE_BIN, "--format", "json").output.splitlines()
    row = {"file": COINS, "channel": "gray", "low": 0, "high": 256, "count": 384 * 303}
    assert [json.loads(line) for line in lines] == [row]


def test_a_new_file_gets_the_table_and_ordinary_permissions():
    assert muster(*ONE_BIN, "-o", "out.csv", umask=0o027).output == b""
    assert folder_contents() == {"out.csv": ONE_BIN_TABLE}
    assert stat.S_IMODE(Path("out.csv").stat().st_mode) == 0o640


def test_a_link_is_written_through_and_permissions_are_kept():
    Path("real.csv").touch(0o600)
    Path("link.csv").symlink_to("real.csv")
    muster(*ONE_BIN, "-o", "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").read_bytes() == ONE_BIN_TABLE
    assert stat.S_IMODE(Path("real.csv").stat().st_mode) == 0o600


def test_a_pipe_stays_a_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    muster(*ONE_BIN, "-o", "pipe")
    assert os.read(reader, 4096) == ONE_BIN_TABLE
    assert Path("pipe").is_fifo()
    os.close(reader)


def test_a_name_for_standard_output_continues_a_redirected_file():
    Path("stdout").symlink_to("/proc/self/fd/1")  # as /dev/stdout is
    Path("log").write_bytes(b"earlier\n")
    with Path("log").open("ab") as log:
        muster(*ONE_BIN, "-o", "stdout", stdout=log)
    assert Path("log").read_bytes() == b"earlier\n" + ONE_BIN_TABLE


@pytest.mark.parametrize(
    "arguments",
    [
        "in.png -o ./in.png",
        "in.png --draw soft.png",
        "soft.png --plot hard.png",
        ". -o in.png",
        "in.png --mask mask.png --draw mask.png",
        "in.png -o new.png --draw sub/../new.png",
        "in.png --plot new.png --draw dangling.png",
        "in.png --draw new/ -o new/../in.png",
        "in.png mask.png --draw new.png",
        "in.png sub/in.png --draw pictures/",
    ],
)
def test_no_output_replaces_an_input_or_another_output(arguments):
    Path("sub").mkdir()
    for name in ("in.png", "mask.png", "sub/in.png"):
        shutil.copy(COINS, name)
    Path("soft.png").symlink_to("in.png")
    Path("dangling.png").symlink_to("new.png")
    os.link("in.png", "hard.png")
    before = folder_contents()
    muster("histogram", *arguments.split(), status=2)
    assert folder_contents() == before


def test_standard_output_is_not_appended_to_an_input():
    shutil.copy(COINS, "in.png")
    with Path("in.png").open("ab") as image:
        muster("points", "in.png", stdout=image, status=2)
    assert folder_contents() == {"in.png": Path(COINS).read_bytes()}


def test_many_inputs_get_a_picture_each():
    muster("histogram", COINS, CAMERA, "--draw", "out/", "--plot", "out/", "-o", "out/table.csv")
    pictures = [f"{name}.png.{label}.png" for name in ("camera", "coins") for label in ("histogram", "plot")]
    assert sorted(path.name for path in Path("out").iterdir()) == [*pictures, "table.csv"]
    assert load("out/coins.png.histogram.png").shape == (303, 384, 3)


def test_a_picture_that_fails_keeps_the_table():
    result = muster(*ONE_BIN, "-o", "out.csv", "--draw", "missing/drawn.png", status=1)
    assert "can't write missing/drawn.png: No such file" in result.messages
    assert folder_contents() == {"out.csv": ONE_BIN_TABLE}


def test_an_earlier_table_survives_a_run_with_no_results():
    Path("out.csv").write_bytes(b"earlier")
    muster("points", "missing.png", "-o", "out.csv", status=1)
    assert folder_contents() == {"out.csv": b"earlier"}


def test_an_earlier_table_survives_a_write_that_fails_half_way():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    Path("out.csv").write_bytes(b"earlier")
    result = muster("points", COINS, "--above", 0, "-o", "out.csv", status=1, preexec_fn=limit_file_size)
    assert "can't write out.csv" in result.messages
    assert folder_contents() == {"out.csv": b"earlier"}


def test_an_interrupt_leaves_nothing_behind():
    os.mkfifo("pipe")  # with no reader, so that the command waits while its table is unfinished
    with subprocess.Popen([PROGRAM, "histogram", COINS, "-o", "out.csv", "--plot", "pipe"]) as process:
        while not any(folder_contents().values()) and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert list(Path().iterdir()) == [Path("pipe")]


def test_messages_stay_out_of_the_table_when_standard_error_is_closed():
    muster(*ONE_BIN, "missing.png", "-o", "out.csv", status=1, preexec_fn=lambda: os.close(2))
    assert folder_contents() == {"out.csv": ONE_BIN_TABLE}


def test_a_full_disk_is_reported():
    with Path("/dev/full").open("wb") as full:
        assert "No space left" in muster(*ONE_BIN, stdout=full, status=1).messages


def test_a_closed_pipe_is_reported():
    reader, writer = os.pipe()
    os.close(reader)
    assert "Broken pipe" in muster(*ONE_BIN, stdout=writer, status=1).messages
    os.close(writer)
