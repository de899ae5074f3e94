import json
import os
import re

import pytest
from harness import COINS, gpus, muster


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        ("", "Usage"),
        ("corners in.png", "corners"),
        ("points", "FILE"),
        ("points in.png --bins 4", "--bins"),
        ("points in.png --above nan", "--above"),
        ("points in.png --above 1,5", "--above"),
        ("points in.png --above 9 --below 3", "--below"),
        ("points in.png --device gpu", "--device"),
        ("points in.png --device cuda:x", "--device"),
        ("points in.png --threads -1", "--threads"),
        ("points in.png --format xml", "--format"),
        ("points in.png --draw out.doc", "--draw"),
        ("histogram in.png --bins 0", "--bins"),
        ("histogram in.png --range 5 5", "--range"),
        ("histogram in.png --range 5", "--range"),
        ("keypoints in.png --detector sift", "--detector"),
        ("keypoints in.png --threshold -1", "--threshold"),
        ("keypoints in.png --max 1.5", "--max"),
        ("keypoints in.png --quality 0.1", "--quality applies only"),
        ("keypoints in.png --window 3", "--window applies only"),
        ("keypoints in.png --detector fast --aperture 3", "--aperture applies only"),
        ("keypoints in.png --harris-k 0.04", "--harris-k applies only"),
        ("keypoints in.png --detector shi-tomasi --harris-k 0.04", "--harris-k applies only"),
        ("keypoints in.png --detector harris --threshold 20", "--threshold applies only"),
        ("keypoints in.png --no-suppress --detector shi-tomasi", "--no-suppress applies only"),
        ("keypoints in.png --per-cell 2", "--per-cell applies only"),
        ("keypoints in.png --subpixel-radius 2", "--subpixel-radius applies only"),
        ("keypoints in.png --detector harris --quality 2", "--quality"),
        ("keypoints in.png --detector harris --window 32", "--window"),
        ("keypoints in.png --detector harris --aperture 4", "--aperture"),
        ("keypoints in.png --detector harris --harris-k 0.3", "--harris-k"),
        ("keypoints in.png --min-distance -1", "--min-distance"),
        ("keypoints in.png --grid 0", "--grid"),
        ("threshold in.png -o out.png --level nan", "--level"),
        ("equalize in.png -o out.png --clip 2", "--clip applies only"),
        ("equalize in.png -o out.png --tiles 8", "--tiles applies only"),
        ("equalize in.png -o out.png --clahe --clip -1", "--clip"),
        ("equalize in.png -o out.png --clahe --tiles 0", "--tiles"),
        ("equalize in.png -o out.png --clahe --levels 1", "--levels"),
        ("equalize in.png -o out.png --levels 256", "only with --clahe"),
        ("equalize in.png -o out.png --range 9 9", "--range"),
        ("edges in.png -o out.png --blur -1", "--blur"),
        ("edges in.png -o out.png --low nan", "--low"),
        ("lines in.png --rho 0", "--rho"),
        ("lines in.png --theta 0", "--theta"),
        ("lines in.png --theta nan", "--theta"),
        ("lines in.png --theta 0.0001", "too large"),
        ("lines in.png --theta-range 100 80", "--theta-range"),
        ("lines in.png --edges --high 90", "--high"),
        ("lines in.png --votes -1", "--votes"),
        ("lines in.png --accumulator in.png", "--accumulator"),
        ("segments in.png --edges --blur 2", "--blur"),
        ("segments in.png --max-gap inf", "--max-gap"),
        ("segments in.png --accumulator out.png", "--accumulator"),
        ("circles in.png --radius 30 10", "--radius"),
        ("circles in.png --radius 0 10", "MIN in --radius"),
        ("circles in.png --min-score 60", "--min-score"),
        ("shadows in.tif -o out.tif --azimuth 90", "--altitude"),
        ("shadows in.tif -o out.tif --azimuth 90 --altitude 91", "--altitude"),
        ("shadows in.tif -o out.tif --azimuth 90 --time 2025-06-21T12:00Z", "--azimuth"),
        ("shadows in.tif -o out.tif --time 2025-06-21T12:00:00", "needs a UTC offset"),
        ("shadows in.tif -o out.tif --time 2025-02-29T12:00Z", "no such day"),
        ("shadows in.tif -o out.tif --time 2025-06-21T12:00EST", "--time"),
        ("shadows in.tif -o out.tif --time 2025-06-21T12:00Z --max-distance 9", "--method march"),
        ("shadows in.tif -o out.tif --time 2025-06-21T12:00Z --cell-size 1,5", "--cell-size M or WxH"),
        ("shadows in.tif -o out.png --time 2025-06-21T12:00Z", "GeoTIFF"),
        ("shadows in.tif -o ./in.tif --time 2025-06-21T12:00Z", "would overwrite the input"),
        ("shadows in.tif --time 2025-06-21T12:00Z", "-o shadows.tif"),
        ("sun-hours in.tif -o out.tif", "--date"),
        ("sun-hours in.tif -o out.tif --date 21-06-25", "--date"),
        ("sun-hours in.tif -o out.tif --date 2025-06-21 --until 2025-06-20", "--until"),
        ("sun-hours in.tif -o out.tif --date 2000-01-01 --until 2020-01-01 --step 1", "--step"),
    ],
)
def test_wrong_usage_names_the_argument(arguments, culprit):
    result = muster(*arguments.split(), status=2)
    assert result.output == b""
    assert culprit in result.messages


def test_version():
    assert re.fullmatch(rb"muster \d+\.\d+\.\d+\n", muster("--version").output)


def test_help_lists_commands_and_their_options():
    assert {b"points", b"histogram", b"keypoints", b"devices"} <= set(muster("--help").output.split())
    assert {b"--threshold", b"--mask", b"--device"} <= set(muster("keypoints", "--help").output.split())


def test_devices_starts_with_the_cpu():
    cpu = json.loads(muster("devices", "--format", "json").output.splitlines()[0])
    assert list(cpu) == ["device", "name", "processors", "memory_bytes", "compute_capability"]
    assert (cpu["device"], cpu["compute_capability"]) == ("cpu", None)
    assert 1 <= cpu["processors"] <= os.cpu_count()


def test_only_auto_falls_back_to_the_cpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert gpus() == []
    refused = muster("points", COINS, "--device", "cuda", status=1)
    assert refused.output == b""
    assert "no GPU" in refused.messages
    assert muster("points", COINS, "--device", "auto") == muster("points", COINS, "--device", "cpu")
