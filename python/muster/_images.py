"""The operations that make an image from an image. Each result has the input's shape."""

from typing import Literal, TypeAlias

from muster import _native
from muster._call import GRAY, SAMPLES, Call
from muster._options import one_or_pair
from muster._places import Array

Norm: TypeAlias = Literal["l1", "l2"]


def gaussian_blur(image: Array, sigma: float = 1.4) -> Array:
    """A Gaussian blur in integers, within 1 level of the exact one. The image is mirrored at its border.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        sigma: In pixels, from 0, which copies, to 100.
    """
    with Call("gaussian_blur", image) as call:
        seen = call.image("image", image, GRAY)
        return call.array(_native.gaussian_blur, seen, seen.shape, seen.dtype, sigma=sigma)


def canny(
    image: Array, low: float = 50, high: float = 150, *, norm: Norm = "l1", mask: Array | None = None
) -> Array:
    """Canny's edges, as uint8 255 on 0. At 8 bits they equal cv2.Canny's. There is no blur.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        low: An edge's 3x3 Sobel gradient is above this all along. A step of height h has a gradient of 4h.
        high: And above this somewhere.
        norm: How a gradient's length is measured.
        mask: Applies last: an edge outside it still sustains the weak pixels that it leads to.
    """
    with Call("canny", image) as call:
        seen = call.image("image", image, GRAY)
        shape = seen.shape
        return call.array(
            _native.canny, seen, shape, "uint8", low=low, high=high, norm=norm, mask=call.mask(mask, shape)
        )


def equalize(image: Array, *, mask: Array | None = None) -> Array:
    """Spreads each frame's levels so that its histogram is as flat as it can be, as cv2.equalizeHist does.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        mask: Chooses the pixels that are counted. Every pixel is mapped.
    """
    with Call("equalize", image) as call:
        seen = call.image("image", image, GRAY)
        return call.array(_native.equalize, seen, seen.shape, seen.dtype, mask=call.mask(mask, seen.shape))


def clahe(
    image: Array, clip_limit: float = 40, tiles: int | tuple[int, int] = 8, *, mask: Array | None = None
) -> Array:
    """Contrast-limited adaptive histogram equalisation, with the bytes of cv2.createCLAHE.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        clip_limit: No level of a tile counts for more than this many times the mean. 0 means no limit.
        tiles: How many on each side, or (across, down).
        mask: Chooses the pixels that are counted. Every pixel is mapped.
    """
    with Call("clahe", image) as call:
        seen = call.image("image", image, GRAY)
        across, down = one_or_pair("tiles", tiles)
        return call.array(
            _native.clahe,
            seen,
            seen.shape,
            seen.dtype,
            clip_limit=clip_limit,
            tiles_x=across,
            tiles_y=down,
            mask=call.mask(mask, seen.shape),
        )


def threshold(
    image: Array,
    above: Array | float | None = None,
    *,
    below: Array | float | None = None,
    mask: Array | None = None,
) -> Array:
    """uint8 255 where a pixel passes a test, and 0 elsewhere.

    Args:
        image: Of shape (..., height, width), and of bool, float32, or integers of up to 32 bits.
        above: A strict lower bound: a number, or an array with a level for each frame, such as `otsu` gives.
        below: A strict upper bound. With neither bound, what isn't zero passes. NaN fails any bound.
        mask: Pixels where it is zero become 0.
    """
    with Call("threshold", image) as call:
        seen = call.image("image", image, SAMPLES)
        return call.array(
            _native.threshold,
            seen,
            seen.shape,
            "uint8",
            above=call.level("above", above, seen.shape),
            below=call.level("below", below, seen.shape),
            mask=call.mask(mask, seen.shape),
        )
