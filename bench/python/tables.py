"""Times the Python package, checks each result against its peer's, and prints tables."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from on_cpu import measure_on_cpu

import muster


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cpu", "gpu"])
    parser.add_argument("--calls", type=Path, help="muster-bench-calls, to compare with calls from C++")
    options = parser.parse_args()

    if options.only != "cpu":
        if muster.cuda_devices() and find_spec("torch"):
            from on_gpu import beside_cpp, beside_torch

            beside_torch()
            if options.calls:
                beside_cpp(options.calls)
        else:
            print("Skipped the GPU's tables, which need a GPU and PyTorch.")
    if options.only != "gpu":
        for threads in 1, 0:
            measure_on_cpu(threads)


if __name__ == "__main__":
    main()
