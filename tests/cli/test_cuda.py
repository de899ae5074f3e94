"""A GPU prints and draws what the CPU does."""

from pathlib import Path

import numpy as np
import pytest
from harness import COINS, SAMPLES, TEST_DATA, gpus, load, muster, noise, save, save_tiff
from rasters import JACKSBORO, read_raster, save_raster
from scenes import discs, painted

pytestmark = pytest.mark.skipif(not gpus(), reason="there is no GPU")

COMMANDS = [
    "points",
    "histogram",
    "histogram --gray --bins 1000 --range -3.5 300",
    "keypoints",
    "keypoints --no-suppress --max 300",
]


def images_of_each_type():
    coins = load(COINS).astype(np.float64) - 100
    with_gaps = np.where(noise(coins.shape) == 0, np.nan, coins / 7).astype(np.float32)
    images = [coins.astype(np.int16), (coins * 1e6).astype(np.int32), ((coins + 100) * 16).astype(np.uint16)]
    return [save_tiff(f"{image.dtype}.tif", image) for image in [*images, with_gaps]]


def results_on(device, *arguments):
    result = muster(*arguments, "--device", device)
    assert result.output.count(b"\n") > 100
    return result, {path.name: path.read_bytes() for path in Path("pictures").glob("*")}


@pytest.mark.parametrize("command", COMMANDS)
def test_photographs(command):
    shared = [TEST_DATA / "photos", TEST_DATA / "formats"] if TEST_DATA else []
    arguments = [*command.split(), SAMPLES, *images_of_each_type(), *shared]
    same = results_on("cuda", *arguments) == results_on("cpu", *arguments)
    assert same  # a bare flag, as pytest would take minutes to show how two long tables differ


@pytest.mark.parametrize("command", COMMANDS)
def test_masks_and_pictures(command):
    mask = save("mask.png", noise(load(COINS).shape) > 80)
    arguments = [*command.split(), COINS, *images_of_each_type(), "--mask", mask, "--draw", "pictures/"]
    same = results_on(gpus()[-1], *arguments) == results_on("cpu", *arguments)
    assert same


@pytest.mark.parametrize(
    "command",
    ["edges -o pictures/", "lines --theta 1 --accumulator pictures/", "segments --theta 1", "circles"],
)
def test_shapes(command):
    """Small images, as the checker interprets every Canny that the defaults are chosen by."""
    image = discs([(30, 30, 14)])[:64, :96]
    image[6:56, 62:80] = 190
    save("shapes.png", image)
    save_tiff("floats.tif", image[:60].astype(np.float32) / 7)
    save("mask.png", np.indices(image.shape)[1] < 88)

    def results(device):
        common = [*command.split(), "--draw", "pictures/", "--device", device]
        plain = muster(*common, "floats.tif")
        masked = muster(*common, "shapes.png", "--mask", "mask.png", "--blur", 0, "--low", 100)
        return plain, masked, {path.name: path.read_bytes() for path in Path("pictures").glob("*")}

    on_cpu = results("cpu")
    assert all(painted(path).any() for path in Path("pictures").glob("*") if ".edges.png" not in path.name)
    same = results("cuda") == on_cpu
    assert same


@pytest.mark.parametrize(
    "command",
    [
        "keypoints --min-distance 4 --grid 16 --per-cell 2 --max 20 --subpixel",
        "keypoints --detector shi-tomasi --min-distance 4 --max 20",
        "keypoints --detector harris --window 5 --grid 16 --subpixel",
        "threshold -o pictures/",
        "equalize -o pictures/",
        "equalize --clahe --tiles 2 -o pictures/",
    ],
)
def test_corners_and_contrast(command):
    image = load(COINS)[20:84, 20:116]
    floats = image / np.float32(7)
    floats[0, 0], floats[60, 90] = np.nan, 500
    inputs = [save("bytes.png", image), save_tiff("floats.tif", floats)]
    save("mask.png", np.indices(image.shape)[1] > 8)

    def results(device):
        result = muster(
            *command.split(), *inputs, "--mask", "mask.png", "--draw", "pictures/", "--device", device
        )
        return result, {path.name: path.read_bytes() for path in Path("pictures").glob("*")}

    on_cpu = results("cpu")
    assert on_cpu[0].files() == (inputs if command.startswith("keypoints") else [])
    assert len(on_cpu[1]) == (4 if "-o" in command.split() else 2)
    same = results("cuda") == on_cpu
    assert same


@pytest.mark.parametrize(
    "command", ["shadows --time 2025-12-21T16:00-05:00", "sun-hours --date 2025-12-21 --step 240"]
)
def test_terrain(command):
    heights = read_raster(JACKSBORO)[200:224, 100:140]
    save_raster("in.tif", heights, cell=80, NoDataValue=int(heights[9, 9]))
    save("mask.png", np.indices(heights.shape)[1] < 35)

    def result(device):
        return muster(*command.split(), "in.tif", "--mask", "mask.png", "-o", "-", "--device", device)

    assert result("cuda") == result("cpu")


def test_a_gpu_that_is_not_there_is_refused():
    assert "GPU 999" in muster("points", COINS, "--device", "cuda:999", status=1).messages
