import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import reference
from harness import CAMERA, COINS, PROGRAM, ROCKET, load, muster, noise, save
from PIL import Image


def cut_in_half(source, name):
    whole = Path(source).read_bytes()
    Path(name).write_bytes(whole[: len(whole) // 2])
    return name


def test_each_bad_file_is_named_with_its_cause_and_the_rest_go_on():
    Path("empty.png").touch()
    Path("words.png").write_text("not a picture")
    Path("huge.pgm").write_bytes(b"P5 40000 40000 255\n")
    Path("bare").mkdir()
    os.mkfifo("pipe.png")
    causes = {
        "missing.png": "No such file",
        "empty.png": "the file is empty",
        "words.png": "not an image",
        "huge.pgm": "too large",
        "bare": "the folder has no images",
        "pipe.png": "not a regular file",
        cut_in_half(CAMERA, "cut.png"): "can't be decoded",
    }
    result = muster("histogram", CAMERA, *causes, COINS, status=1)
    assert result.files() == [CAMERA, COINS]
    for name, cause in causes.items():
        assert f"muster: {name}: {cause}" in result.messages


def test_a_decoders_warning_names_its_file():
    names = [f"{index}.jpg" for index in range(12)]
    for name in names:
        shutil.copy(ROCKET, name)
    cut = [cut_in_half(ROCKET, name) for name in names[1::3]]
    result = muster("histogram", *names)
    assert result.files() == names
    assert result.messages.splitlines() == [
        f"muster: {name}: the decoder says: Premature end of JPEG file" for name in cut
    ]


@pytest.mark.parametrize("threads", [1, 8])
def test_a_folder_gives_its_images_in_order(threads):
    Path("in/nested").mkdir(parents=True)
    Path("in/notes.txt").write_text("not a picture")
    Path("in/._a.png").write_text("hidden")
    images = {
        "in/A.PNG": noise((900, 900)),
        **{f"in/b{index}.png": noise((index, 9)) for index in range(1, 9)},
    }
    images["in/unnamed"] = noise((3, 3))
    for name, image in reversed(images.items()):
        save(name, image, format="PNG")
    result = muster("histogram", "in", COINS, "--threads", threads)
    assert result.files() == [*images, COINS]
    assert "skipped 2 entries" in result.messages
    for name, image in images.items():
        assert result.counts(name) == reference.byte_counts(image)


def test_lossless_formats_agree():
    names = [
        save(f"rocket.{extension}", load(ROCKET), lossless=True)
        for extension in ("png", "tif", "bmp", "webp")
    ]
    result = muster("keypoints", *names)
    first, *others = (result.numbers("x", "y", "score", file=name) for name in names)
    assert len(first) > 1000
    assert others == [first] * 3


@pytest.mark.parametrize("extension", ["jpg", "png", "tif"])
def test_images_are_turned_upright(extension):
    stored = np.zeros((16, 24), np.uint8)
    stored[:8, :8] = 255
    turned = [stored, stored[:, ::-1], stored[::-1, ::-1], stored[::-1]]
    upright = [*turned, stored.T, stored[::-1].T, stored[::-1, ::-1].T, stored[:, ::-1].T]
    names = []
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        names.append(save(f"{orientation}.{extension}", stored, exif=exif.tobytes()))
    result = muster("points", *names, "--above", 128)
    for name, image in zip(names, upright, strict=True):
        assert result.numbers("x", "y", file=name) == reference.points(image > 128)


def test_a_multi_page_file_says_that_only_the_first_was_read():
    first = noise((5, 6))
    result = muster(
        "histogram", save("pages.tif", first, save_all=True, append_images=[Image.new("L", (6, 5))])
    )
    assert result.counts() == reference.byte_counts(first)
    assert "only the first page" in result.messages


def test_a_mask_of_another_size_fails_that_file():
    result = muster("histogram", CAMERA, COINS, "--mask", COINS, status=1)
    assert result.files() == [COINS]
    assert "512 x 512, but the mask is 384 x 303" in result.messages


def test_an_unreadable_mask_stops_everything():
    result = muster("points", COINS, "--mask", "missing.png", status=1)
    assert result.output == b""
    assert "missing.png: No such file" in result.messages


def test_file_names_stay_text():
    plain = ["a,b.png", 'say "hi".png', "two\nlines.png", "żółw 写真.png", "{0}%s\\.png"]
    formulas = ["=1+1.png", "+1.png", "-1.png", "@sum.png", "\ttab.png", "\rreturn.png"]
    names = [*plain, *formulas, os.fsdecode(b"caf\xe9.png"), os.fsdecode(b"caf\xe8.png")]
    escaped = [r"caf\xe9.png", r"caf\xe8.png"]
    for name in names:
        save(name, np.ones((1, 1), np.uint8))
    table = muster("points", "--above", 0, "--", *names)
    assert table.files() == [*plain, *(f"./{name}" for name in formulas), *escaped]
    lines = muster("points", "--above", 0, "--format", "json", "--", *names).output.splitlines()
    assert [json.loads(line)["file"] for line in lines] == [*plain, *formulas, *escaped]


def test_a_terminal_gets_a_progress_bar_which_is_then_erased():
    screen, terminal = pty.openpty()
    subprocess.run([PROGRAM, "histogram", COINS, CAMERA, "-o", "out.csv"], stderr=terminal, check=True)
    os.write(terminal, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"1/2 files" in shown
    assert shown.endswith(b"\r\x1b[KEND")
