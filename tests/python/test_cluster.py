"""muster.dask on a real cluster of two worker processes."""

import os
import signal
import sys
from pathlib import Path

import cloudpickle
import dask
import dask.array as da
import numpy as np
import pytest
from cases import assert_same
from distributed import Client, LocalCluster

import muster
import muster.dask

# The workers can't import this file.
cloudpickle.register_pickle_by_value(sys.modules[__name__])

MEMORY_LIMIT = 500_000_000


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "memory_limit": MEMORY_LIMIT,
        "dashboard_address": None,
    }
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as connected:
        yield connected


def worker_ids(client):
    client.wait_for_workers(2, timeout=60)
    return set(client.run(os.getpid).values())


def die_midway(chunk, log):
    """Notes each chunk that is read. The worker that reads the tenth is killed, with all that it holds."""
    with Path(log).open("ab", buffering=0) as notes:
        notes.write(b"%9d\n" % os.getpid())
        if notes.tell() == 10 * 10:
            os.kill(os.getpid(), signal.SIGKILL)
    return chunk


def test_results_survive_a_killed_worker(client, tmp_path):
    image = muster.gaussian_blur(np.random.default_rng(5).integers(0, 256, (600, 750), np.uint8), 1)
    log = tmp_path / "log"
    chunked = da.from_array(image, (140, 170)).map_blocks(die_midway, str(log), meta=image[:0, :0])
    before = worker_ids(client)

    def jobs(module, image, map_frames):
        method = {"method": "march"} if module is muster else {}
        return [
            module.histogram(image),
            module.points(image, above=150),
            module.fast(image, 10),
            module.hough_accumulate(image > 130),
            module.hough_lines(image > 170, 30),
            module.cast_shadows(image.astype(np.float32), 250, 40, max_distance=30, **method),
            map_frames(muster.canny, image.reshape(6, 100, 750)),
            map_frames(muster.find_corners, image.reshape(6, 100, 750), count=20),
        ]

    # Given arrays and Delayed objects together, compute() would return each kind in a group.
    results = dask.compute(*map(dask.delayed, jobs(muster.dask, chunked, muster.dask.map_frames)))
    singles = jobs(muster, image, lambda operation, stack, **options: operation(stack, **options))
    for result, expected in zip(results, singles, strict=True):
        assert_same(result, expected)

    readers = [int(line) for line in log.read_text().split()]
    assert before - worker_ids(client) == {readers[9]}
    assert len(readers) > 25


SIDE, CHUNK = 49_152, 4_096


def one_corner(block_id=None):
    chunk = np.full((CHUNK, CHUNK), 7, np.uint8)
    chunk[0, 0] = 100 + block_id[0] + block_id[1]
    return chunk


def test_an_image_larger_than_all_the_workers_memory(client):
    count = SIDE // CHUNK
    image = da.map_blocks(one_corner, chunks=((CHUNK,) * count,) * 2, dtype=np.uint8, meta=np.empty((0, 0)))
    assert image.nbytes > max(2**31, 4 * MEMORY_LIMIT)
    before = worker_ids(client)

    counts = muster.dask.histogram(image).compute().counts
    assert (counts[7], counts.sum()) == (SIDE**2 - count**2, SIDE**2)

    # Each is on the seams of four chunks. Those on the image's border are no corners.
    keypoints = muster.dask.fast(image).compute()
    places = [(x, y) for y in range(1, count) for x in range(1, count)]
    assert keypoints.xy.tolist() == [[x * CHUNK, y * CHUNK] for x, y in places]
    assert keypoints.score.tolist() == [100 + x + y - 7 - 1 for x, y in places]
    assert worker_ids(client) == before
