import io
import shutil
from pathlib import Path

import numpy as np
import pytest
import reference
from harness import CAMERA, COINS, TEST_DATA, load, muster, noise, save, save_tiff
from scenes import DISCS, chosen, chosen_flags, discs, needs_photographs, painted

IMAGE = load(CAMERA)[100:260, 180:380]
PLAIN = ("--blur", 0, "--low", 50, "--high", 150)
PLAIN_EDGES = reference.canny(IMAGE, 50, 150)


def edges(*arguments):
    assert muster("edges", *arguments, "-o", "edges.png").output == b""
    saved = load("edges.png")
    assert saved.dtype == np.uint8
    assert np.isin(saved, (0, 255)).all()
    return saved > 0


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ("--low 50 --high 150", 50, 150),
        ("--low 50.5 --high 150.5 --l2", 50.5, 150.5),
        ("--low 150 --high 50", 50, 150),
        ("--low 70", 70, 140),
        ("--high 70", 35, 70),
        ("--low 0 --high 1e200", 0, 1e9),
    ],
)
def test_without_blur_it_is_canny(options, low, high):
    found = edges(save("image.png", IMAGE), "--blur", 0, *options.split())
    assert np.array_equal(found, reference.canny(IMAGE, low, high, l2="--l2" in options))


@pytest.mark.parametrize(("dtype", "unit"), [(np.uint16, 16), (np.int16, 3), (np.float32, 1 / 256)])
def test_thresholds_are_in_the_images_own_units(dtype, unit):
    save_tiff("image.tif", IMAGE.astype(dtype) * dtype(unit))
    found = edges("image.tif", "--blur", 0, "--low", 50.5 * unit, "--high", 150.5 * unit)
    assert overlap(found, PLAIN_EDGES) > 0.98


@pytest.mark.parametrize(("dtype", "unit"), [(np.uint16, 16), (np.uint16, 257), (np.float32, 1 / 255)])
def test_defaults_give_the_same_edges_at_any_depth(dtype, unit):
    deep = save_tiff("deep.tif", load(COINS).astype(dtype) * dtype(unit))
    assert overlap(edges(deep), edges(COINS)) > 0.97


def test_the_chosen_flags_give_the_same_edges():
    first = muster("edges", CAMERA, "-o", "first.png")
    assert muster("edges", CAMERA, *chosen_flags(first), "-o", "again.png").messages == ""
    assert 0.01 < (load("first.png") > 0).mean() < 0.1
    assert np.array_equal(load("first.png"), load("again.png"))


def test_defaults_find_outlines_and_not_noise():
    y, x = np.argwhere(edges(save("discs.png", discs()))).T
    off_outline = np.min([abs(np.hypot(x - cx, y - cy) - radius) for cx, cy, radius in DISCS], 0)
    assert off_outline.max() < 1.5
    assert len(x) > 5.5 * sum(radius for _, _, radius in DISCS)


def test_defaults_find_a_fine_pattern_and_not_a_smooth_slope():
    y, x = np.indices((120, 600))
    assert edges(save("board.png", (x // 6 + y // 6) % 2 == 0)).mean() > 0.15
    assert not edges(save("slope.png", (x // 5 + y // 20).astype(np.uint8))).any()


@needs_photographs
def test_twelve_bit_microscopy_needs_no_options():
    result = muster("edges", TEST_DATA / "photos/nuclei_16bit.tif", "-o", "edges.png")
    assert chosen(result, "--high") > 255
    assert 0.015 < (load("edges.png") > 0).mean() < 0.05


@pytest.mark.parametrize("image", [np.full((40, 50), 7, np.uint8), np.zeros((1, 1), np.uint16)])
def test_a_blank_image_has_no_edges(image):
    assert np.array_equal(edges(save_tiff("blank.tif", image)), np.zeros(image.shape))


def test_the_mask_applies_last():
    mask = noise(IMAGE.shape) > 128
    found = edges(save("image.png", IMAGE), *PLAIN, "--mask", save("mask.png", mask))
    assert np.array_equal(found, PLAIN_EDGES & mask)


def test_nan_makes_no_edges():
    image = np.full((60, 90), 0.5, np.float32)
    image[:, 70:] = 0.75
    image[20:30, 20:30] = np.nan
    assert set(np.argwhere(edges(save_tiff("image.tif", image)))[:, 1]) in ({69}, {70})


@pytest.mark.parametrize("name", ["out.TIF", "out.bmp", "out.pgm", "-"])
def test_exact_formats(name):
    result = muster("edges", save("image.png", IMAGE), *PLAIN, "-o", name)
    assert np.array_equal(load(io.BytesIO(result.output) if name == "-" else name), PLAIN_EDGES * 255)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "-o edges.png"),
        ("-o out.jpg", "may change"),
        ("-o out.csv", "no known image format"),
        ("-o in.png", "would overwrite the input"),
        ("-o out.png --draw out.png", "would overwrite"),
        ("other.png -o out.png", "give a folder"),
    ],
)
def test_a_bad_output_is_refused(arguments, cause):
    shutil.copy(COINS, "in.png")
    assert cause in muster("edges", "in.png", *arguments.split(), status=2).messages
    assert [path.name for path in Path().iterdir()] == ["in.png"]
    assert Path("in.png").read_bytes() == Path(COINS).read_bytes()


def test_many_inputs_go_to_a_folder_and_a_bad_one_stops_nothing():
    save("image.png", IMAGE)
    muster("edges", COINS, "missing.png", "image.png", *PLAIN, "-o", "out/", "--draw", "out/", status=1)
    names = [f"{name}.png.edges{kind}.png" for name in ("coins", "image") for kind in (".drawn", "")]
    assert sorted(path.name for path in Path("out").iterdir()) == names
    assert np.array_equal(load("out/image.png.edges.png") > 0, PLAIN_EDGES)


def test_draw_alone_is_enough():
    muster("edges", save("image.png", IMAGE), *PLAIN, "--draw", "drawn.png")
    assert np.array_equal(painted("drawn.png"), PLAIN_EDGES)
