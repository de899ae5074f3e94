"""Bad input raises muster.Error, whose message names the operation and the argument, and says what to do."""

import inspect
import pickle

import dask.array as da
import numpy as np
import pytest
from cases import inputs, scene

import muster

GIVEN = inputs(scene())
IMAGE = GIVEN["image"]
KEYPOINTS = muster.fast(IMAGE)

REFUSED = {
    "colour": (lambda: muster.canny(np.dstack([IMAGE] * 3)), ValueError, r"canny: .*\(60, 76, 3\).*cvtColor"),
    "one channel": (lambda: muster.fast(IMAGE[..., None]), ValueError, r"image\[\.\.\., 0\]"),
    "floats": (lambda: muster.fast(IMAGE / 255), TypeError, r"fast: image is float64.*astype\('uint8'\)"),
    "doubles": (lambda: muster.points(IMAGE / 2), TypeError, r"points: .*astype\('float32'\)"),
    "long integers": (lambda: muster.histogram(np.arange(9)), TypeError, r"astype\('int32'\)"),
    "integer heights": (lambda: muster.cast_shadows(IMAGE, 0, 9), TypeError, r"astype\('float32'\)"),
    "float edges": (lambda: muster.hough_lines(GIVEN["floats"]), TypeError, "edges != 0"),
    "text": (lambda: muster.histogram(np.array(["a"])), TypeError, "no plain numbers"),
    "a list": (lambda: muster.fast([[1]]), TypeError, "fast: .* list .*numpy.asarray"),
    "no image": (lambda: muster.fast(None), TypeError, "NoneType"),
    "a masked array": (lambda: muster.histogram(np.ma.masked_less(IMAGE, 50)), TypeError, "mask="),
    "a Dask array": (lambda: muster.fast(da.from_array(IMAGE)), TypeError, "muster.dask"),
    "one axis": (lambda: muster.canny(IMAGE[0]), ValueError, "at least 2 axes"),
    "no axes": (lambda: muster.histogram(np.array(3, np.uint8)), ValueError, "shape"),
    "a small mask": (lambda: muster.fast(IMAGE, mask=IMAGE[1:]), ValueError, r"\(59, 76\).*\(60, 76\)"),
    "a mask of a row": (lambda: muster.select(IMAGE[0], mask=IMAGE), ValueError, "isn't an image"),
    "no range": (lambda: muster.histogram(GIVEN["floats"]), ValueError, "range="),
    "a reversed range": (lambda: muster.histogram(IMAGE, 4, (9, 1)), ValueError, "histogram: range is"),
    "a range of three": (lambda: muster.histogram(IMAGE, 4, (1, 2, 3)), ValueError, "range is"),
    "falling edges": (lambda: muster.histogram(IMAGE, [3, 2]), ValueError, "strictly increase"),
    "bins by name": (lambda: muster.histogram(IMAGE, "auto"), TypeError, "bins is 'auto'"),
    "other bins": (lambda: muster.histogram(IMAGE, 9, add_to=muster.histogram(IMAGE)), ValueError, "add_to"),
    "float percentiles": (lambda: muster.percentiles(GIVEN["floats"], 5), TypeError, "muster.histogram"),
    "points with no shape": (lambda: muster.hough_lines(muster.points(IMAGE)), ValueError, "height, width"),
    "bare positions": (lambda: muster.keep_strongest(KEYPOINTS.xy), TypeError, r"muster.Keypoints\(xy\)"),
    "positions in 3D": (lambda: muster.Keypoints(np.zeros((4, 3))), ValueError, r"\(4, 3\)"),
    "OpenCV's points": (lambda: muster.Keypoints(np.zeros((4, 1, 2))), ValueError, "reshape"),
    "keypoints as edges": (lambda: muster.hough_lines(KEYPOINTS), TypeError, "muster.Keypoints"),
    "a fractional threshold": (lambda: muster.fast(IMAGE, 20.5), TypeError, "fast: threshold is 20.5"),
    "too many levels": (lambda: muster.points(IMAGE, above=np.ones(2)), ValueError, r"above .*\(2,\)"),
    "fractional points": (lambda: muster.Points(np.zeros((4, 2))), TypeError, "round"),
    "another batch": (lambda: muster.refine_corners(IMAGE[None], KEYPOINTS), ValueError, "batch"),
    "uneven suns": (lambda: muster.sun_hours(GIVEN["floats"], [1, 2], [1, 2, 3]), ValueError, "lengths"),
    "negative threads": (lambda: muster.set_threads(-1), ValueError, "set_threads: threads is -1"),
}


@pytest.mark.parametrize(("call", "builtin", "advice"), REFUSED.values(), ids=REFUSED)
def test_refusals(call, builtin, advice):
    with pytest.raises(builtin, match=advice) as raised:
        call()
    assert raised.value.code == "invalid_argument"
    assert isinstance(raised.value, muster.Error)


@pytest.mark.parametrize(
    "call",
    [
        lambda: muster.hough_lines(np.broadcast_to(IMAGE[0], (70_000, 76))),
        lambda: muster.fast(np.broadcast_to(IMAGE, (2**25, 60, 76))),
        lambda: muster.canny(np.broadcast_to(IMAGE[0], (2**40, 76))),
        lambda: muster.fast(np.broadcast_to(IMAGE[0], (2**40, 76))),
        lambda: muster.fast(IMAGE, capacity=2**60),
        lambda: muster.histogram(IMAGE, 2**40),
    ],
)
def test_limits_come_before_allocations(call):
    with pytest.raises(muster.Error) as raised:
        call()
    assert raised.value.code == "too_large"


FIRST_ARGUMENTS = {
    "cast_shadows": {"heights": GIVEN["floats"], "azimuth": 0, "altitude": 9},
    "sun_hours": {"heights": GIVEN["floats"], "azimuths": [0], "altitudes": [9]},
    "hough_peaks": {"accumulator": muster.hough_accumulate(GIVEN["edges"])},
    "percentiles": {"source": IMAGE, "percents": 50},
}
OPTIONS = [
    (name, option)
    for name in muster.__all__
    if inspect.isfunction(operation := getattr(muster, name))
    for option, parameter in inspect.signature(operation).parameters.items()
    if parameter.default is not parameter.empty and option != "suppress"
]


def call_with(name, **option):
    operation = getattr(muster, name)
    required = {
        key: KEYPOINTS if key == "keypoints" else IMAGE
        for key, parameter in inspect.signature(operation).parameters.items()
        if parameter.default is parameter.empty
    }
    return operation(**(required | FIRST_ARGUMENTS.get(name, {}) | option))


@pytest.mark.parametrize(("name", "option"), OPTIONS)
def test_every_option_refuses_text_by_its_name(name, option):
    with pytest.raises(muster.Error, match=f"^{name}: .*{option}"):
        call_with(name, **{option: "text"})


ANY_NUMBER = {"above", "below", "threshold of local_maxima"}
NOT_NUMBERS = {"mask", "add_to", "shape", "range", "norm", "measure", "ties", "method"}


@pytest.mark.parametrize(
    ("name", "option"),
    [each for each in OPTIONS if not {each[1], f"{each[1]} of {each[0]}"} & (ANY_NUMBER | NOT_NUMBERS)],
)
def test_every_number_reaches_the_library_as_itself(name, option):
    with pytest.raises(ValueError, match=rf"^{name}: .*(?<![\w.]){option}\b.* -77"):
        call_with(name, **{option: -77})


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("points", "above"),
        ("threshold", "below"),
        ("cast_shadows", "azimuth"),
        ("cast_shadows", "altitude"),
        ("sun_hours", "azimuths"),
        ("sun_hours", "altitudes"),
    ],
)
def test_a_refused_nan_has_its_python_name(name, option):
    with pytest.raises(ValueError, match=rf"^{name}: {option}\b"):
        call_with(name, **{option: float("nan")})


def test_an_error_can_cross_between_processes():
    with pytest.raises(muster.Error) as raised:
        muster.fast(IMAGE, 999)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), copy.code, str(copy)) == (raised.type, "invalid_argument", str(raised.value))
