"""Files are worked on side by side, and that shows in nothing but the time."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from harness import CAMERA, COINS, PROGRAM, ROCKET, load, muster, noise, save, save_tiff

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")


def mixed_folder():
    """Slow files beside quick ones, and bad ones between them."""
    Path("in").mkdir()
    for index in range(4):
        shutil.copy([CAMERA, COINS, ROCKET, CAMERA][index], f"in/{index}a")
        save(f"in/{index}b.png", noise((9, 12)))
        Path(f"in/{index}c.png").write_text("not a picture")
        save_tiff(f"in/{index}d.tif", load(COINS)[: 60 + 40 * index].astype(np.float32) / 7)
    return "in"


@pytest.mark.parametrize(
    "command",
    [
        "points",
        "histogram --plot pictures/",
        "keypoints --format json",
        "keypoints --detector harris --max 50",
        "threshold -o pictures/",
        "equalize --clahe -o pictures/",
        "edges --low 90 --high 30 -o pictures/",
        "lines",
        "segments",
        "circles",
    ],
)
def test_rows_messages_and_pictures_are_those_of_one_thread(command):
    folder = mixed_folder()

    def results_on(threads):
        result = muster(*command.split(), folder, "--draw", "pictures/", "--threads", threads, status=1)
        pictures = {path.name: path.read_bytes() for path in Path("pictures").iterdir()}
        shutil.rmtree("pictures")
        return result, pictures

    alone, together = results_on(1), results_on(0)
    assert together[0].messages == alone[0].messages
    assert "4 of 16 files failed" in alone[0].messages
    assert len(alone[1]) >= 12
    same = together == alone
    assert same  # a bare flag, as pytest would take minutes to show how two long tables differ


def files_of_many_rows():
    """Each has more rows than a file may hold back until its turn."""
    return [save(f"{index}.png", np.full((1100, 1300), 9, np.uint8)) for index in range(4)]


def test_long_tables_keep_their_order():
    names = files_of_many_rows()
    rows = "".join(f"@,{x},{y}\n" for y in range(1100) for x in range(1300))
    assert len(rows.replace("@", names[0])) > 16 << 20
    expected = "file,x,y\n" + "".join(rows.replace("@", name) for name in names)
    same = muster("points", *names, "--above", 0).output == expected.encode()
    assert same


def test_a_failed_write_ends_the_files_that_wait_for_their_turn():
    result = muster("points", COINS, *files_of_many_rows(), "--above", 0, "-o", "/dev/full", status=1)
    assert result.messages == "muster: can't write /dev/full: No space left on device\n"


def peak_kilobytes(*arguments):
    """Through a small process, since a child's peak starts at its parent's."""
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    variables = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=1"}  # or it would keep what is freed
    return int(subprocess.check_output([sys.executable, "-c", measure, PROGRAM, *arguments], env=variables))


def test_memory_does_not_grow_with_the_number_of_files():
    picture = save("noise.pgm", noise((500, 500)))
    few, many = (peak_kilobytes("keypoints", *[picture] * count, "--threads", "2") for count in (30, 300))
    assert many - few < 20_000  # the 270 more images take 67 MB, and their rows 140
    larger = peak_kilobytes("keypoints", save("larger.pgm", noise((3000, 3000))))
    assert larger - few > 20_000  # so the measure would show it


def test_an_interrupt_at_any_moment_leaves_no_unfinished_file():
    Path("in").mkdir()
    for index in range(400):
        save(f"in/{index}.pgm", noise((9, 9)))
    for attempt in range(40):
        folder = Path(f"out{attempt}")
        folder.mkdir()
        command = [PROGRAM, "threshold", "in", "--level", "9", "-o", folder]
        with subprocess.Popen(command) as process:
            while process.poll() is None and not any(folder.glob("*.png")):
                time.sleep(0.001)
            process.send_signal(signal.SIGTERM)
        assert list(folder.glob(".muster-*")) == []
