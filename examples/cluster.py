"""The keypoints and the histogram of an image that no worker holds whole."""

import dask.array as da
from distributed import Client

import muster.dask

if __name__ == "__main__":
    with Client(n_workers=2, dashboard_address=None):  # or the address of your scheduler
        image = da.random.default_rng(0).integers(
            0, 256, (8192, 8192), "uint8", chunks=2048
        )  # or da.from_zarr
        keypoints = muster.dask.fast(image, threshold=120).compute()
        histogram = muster.dask.histogram(image).compute()
    print(f"{len(keypoints)} keypoints among {histogram.counts.sum()} pixels")
