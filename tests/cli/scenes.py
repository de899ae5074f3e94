"""Drawn pictures whose lines and circles are known, and copies of photographs as users have them."""

import re

import numpy as np
import pytest
from harness import TEST_DATA, muster
from PIL import Image, ImageDraw

STROKES = [(20, 30, 220, 30), (40, 60, 40, 170), (90, 70, 190, 170)]
DISCS = [(60, 60, 30), (170, 70, 18), (140, 135, 25)]
SIZE = (240, 180)

# Two points on the middle of each lane marking in road_lanes.jpg.
SOLID_LANE = np.array([(560, 475), (280, 670)])
DASHED_LANE = np.array([(700, 459), (1020, 665)])

needs_photographs = pytest.mark.skipif(TEST_DATA is None, reason="MUSTER_TEST_DATA isn't set")


def strokes(ends=STROKES, size=SIZE):
    """An edge map."""
    image = Image.new("L", size)
    for stroke in ends:
        ImageDraw.Draw(image).line(stroke, 255)
    return np.array(image)


def discs(circles=DISCS):
    """Light discs on a darker ground, with a little noise."""
    y, x = np.indices(SIZE[::-1])
    cover = np.max([np.clip(radius + 0.5 - np.hypot(x - cx, y - cy), 0, 1) for cx, cy, radius in circles], 0)
    return (60 + 120 * cover + np.random.default_rng(1).normal(0, 3, cover.shape)).astype(np.uint8)


def copy_of(path, scale=1, brightness=1, suffix=".png"):
    with Image.open(path) as image:
        scaled = image.resize([round(side * scale) for side in image.size], Image.LANCZOS)
    scaled.point(lambda value: round(value * brightness)).save("copy" + suffix, quality=60, compress_level=1)
    return "copy" + suffix


COPIES = pytest.mark.parametrize(
    ("scale", "brightness", "suffix"),
    [(1, 1, ".png"), (0.7, 1, ".png"), (2.5, 1, ".png"), (1, 0.25, ".png"), (1, 1, ".jpg")],
    ids=["original", "reduced", "enlarged", "darkened", "jpeg"],
)


def chosen_flags(result):
    return re.search(r": chose (.*)", result.messages)[1].split()


def chosen(result, flag):
    flags = chosen_flags(result)
    return float(flags[flags.index(flag) + 1])


def assert_choices_repeat(command, path):
    """The flags that a command says it chose give its result again, and leave it nothing to choose."""
    first = muster(command, path)
    again = muster(command, path, *chosen_flags(first))
    assert len(first.rows()) > 2
    assert (again.output, again.messages) == (first.output, "")


def painted(path):
    """Where a picture of a gray image has colour."""
    with Image.open(path) as image:
        return np.ptp(np.array(image), axis=2) > 60
