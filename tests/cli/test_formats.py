"""Files from other programs read as Pillow reads them."""

import functools

import numpy as np
import pytest
from harness import TEST_DATA, load, muster
from PIL import Image, ImageOps

pytestmark = pytest.mark.skipif(TEST_DATA is None, reason="MUSTER_TEST_DATA isn't set")

FOLDERS = [TEST_DATA / "formats", TEST_DATA / "photos"] if TEST_DATA else []
FILES = sorted(path for folder in FOLDERS for path in folder.iterdir() if path.suffix != ".md")
TWO_COLOUR_TIFF = "multipage.tiff"  # OpenCV gives the gray values of a 1-bit palette


def by_pillow(path):
    """Upright samples, as height x width x channels."""
    with Image.open(path) as stored:
        image = ImageOps.exif_transpose(stored)
        if path.name == TWO_COLOUR_TIFF:
            image = image.convert("L")
        elif image.mode[0] not in "IF":
            image = image.convert("L" if image.mode in ("1", "L") else "RGB")
        return np.atleast_3d(np.array(image))


@functools.cache
def histograms():
    by_file = {}
    for row in muster("histogram", *FOLDERS).rows():
        by_file.setdefault(row["file"], {}).setdefault(row["channel"], []).append(row)
    return by_file


def test_every_file_is_read_in_order():
    assert list(histograms()) == [str(path) for path in FILES]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_values(path):
    expected = by_pillow(path)
    channels = list(histograms()[str(path)].values())
    if len(channels) == 1:
        assert (expected == expected[..., :1]).all()
    for index, rows in enumerate(channels):
        samples = expected[..., index].ravel()
        edges = [float(row["low"]) for row in rows] + [float(rows[-1]["high"])]
        counts = [int(row["count"]) for row in rows]
        if samples.dtype == np.uint8 and edges[-1] == 2**16:
            samples = samples.astype(int) << 8  # Pillow keeps only the high byte of 16-bit colour
        if "cmyk" in path.name:  # the two decoders round differently
            assert np.abs(np.repeat(edges[:-1], counts) - np.sort(samples)).max() <= 2
        else:
            assert counts == np.histogram(samples, edges)[0].tolist()


def test_positions():
    """With no points to mark, --draw shows each pixel where the command has it."""
    files = [path for path in FILES if path.parent.name == "formats"]
    muster("points", *files, "--above", 1e9, "--draw", "out/")
    for path in files:
        expected = by_pillow(path).astype(float)
        drawn = load(f"out/{path.name}.points.png").astype(float)
        assert drawn.shape[:2] == expected.shape[:2], path.name
        if "16" in path.name or "f32" in path.name:  # deeper than 8 bits, so stretched
            expected = np.interp(expected, np.quantile(expected, (0.001, 0.999)), (0, 255))
        assert np.abs(drawn - expected).mean() < 1.5, path.name
