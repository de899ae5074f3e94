"""Runs the command, and writes and reads the files that it works on."""

import csv
import io
import os
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

PROGRAM = Path(os.environ["MUSTER_BIN"]).resolve()
SAMPLES = Path(__file__).resolve().parents[2] / "samples"
CAMERA, COINS, ROCKET = (str(SAMPLES / name) for name in ("camera.png", "coins.png", "rocket.jpg"))
TEST_DATA = Path(os.environ["MUSTER_TEST_DATA"]).resolve() if os.environ.get("MUSTER_TEST_DATA") else None


@dataclass
class Result:
    output: bytes
    messages: str

    def rows(self, file=None):
        rows = csv.DictReader(io.StringIO(self.output.decode(), newline=""))
        return [row for row in rows if file is None or row["file"] == file]

    def numbers(self, *columns, file=None):
        return [tuple(float(row[column]) for column in columns) for row in self.rows(file)]

    def counts(self, file=None):
        """A histogram's counts, by channel."""
        channels = {}
        for row in self.rows(file):
            channels.setdefault(row["channel"], []).append(int(row["count"]))
        return channels

    def files(self):
        return list(dict.fromkeys(row["file"] for row in self.rows()))


def muster(*arguments, status=0, **options):
    options.setdefault("stdout", subprocess.PIPE)
    command = [PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, stderr=subprocess.PIPE, timeout=120, check=False, **options)
    messages = done.stderr.decode(errors="replace")
    assert done.returncode == status, messages
    return Result(done.stdout, messages)


def gpus():
    return [row["device"] for row in muster("devices").rows() if row["device"] != "cpu"]


def load(path):
    with Image.open(path) as image:
        return np.array(image)


def save(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def save_tiff(path, pixels):
    """An uncompressed TIFF of the array's own type, since Pillow writes only a few types."""
    short, long = 3, 4
    header_size = 8
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    tags = {
        256: (long, pixels.shape[1]),
        257: (long, pixels.shape[0]),
        258: (short, 8 * pixels.itemsize),
        262: (short, 1 if channels == 1 else 2),  # gray or RGB
        273: (long, header_size),  # where the pixels start
        277: (short, channels),
        279: (long, pixels.nbytes),
        339: (short, {"u": 1, "i": 2, "f": 3}[pixels.dtype.kind]),
    }
    entries = b"".join(struct.pack("<HHII", tag, kind, 1, value) for tag, (kind, value) in tags.items())
    header = b"II" + struct.pack("<HI", 42, header_size + pixels.nbytes)
    Path(path).write_bytes(header + pixels.tobytes() + struct.pack("<H", len(tags)) + entries + bytes(4))
    return path


def noise(shape, low=0, high=256, dtype=np.uint8):
    return np.random.default_rng(1).uniform(low, high, shape).astype(dtype)
