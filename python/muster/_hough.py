"""The Hough transforms."""

import math

from muster import _native
from muster._call import BINARY, GRAY, Call
from muster._counts import Accumulator, LineGrid
from muster._errors import invalid, wrong_type
from muster._fill import fill, search
from muster._images import Norm
from muster._items import Circles, Lines, Points, Segments
from muster._lists import Items, ListPlace, as_input
from muster._options import pair, whole_number
from muster._places import Array, Shape

DEGREE = math.pi / 180
PIXELS_A_SHAPE = 64  # Few images have more lines or circles than this allows, and those are searched twice.


def _voters(
    call: Call, edges: Array | Points, shape: Shape | None
) -> tuple[_native.Array | ListPlace, Shape]:
    """The edge image or the list of points, and the shape of its frames."""
    if not isinstance(edges, Points):
        if isinstance(edges, Items):
            raise wrong_type(f"edges is a muster.{type(edges).__name__}; pass an edge image, or Points")
        if shape is not None:
            raise invalid("shape is set, but edges is an image, which has its own")
        seen = call.image("edges", edges, BINARY)
        return seen, seen.shape
    sides = pair("shape", shape, "the (height, width) of the image that the points are in")
    height, width = (whole_number("a side of shape", side, 0, 2**31 - 1) for side in sides)
    return as_input(call, "edges", edges), (*edges._batch, height, width)


def hough_lines(
    edges: Array | Points,
    votes: int = 100,
    *,
    rho_step: float = 1,
    theta_step: float = DEGREE,
    min_theta: float = 0,
    max_theta: float = math.pi,
    min_distance: float = 0,
    count: int | None = None,
    shape: tuple[int, int] | None = None,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Lines:
    """The straight lines through edge pixels, by most votes. They equal those of cv2.HoughLines.

    Args:
        edges: An image of uint8 or bool, such as `canny` gives, whose nonzero pixels vote. Or else points.
        votes: A line has more votes than this.
        rho_step: In pixels.
        theta_step: In radians.
        min_theta, max_theta: The range of the normal. 0 is a vertical line, and pi / 2 a horizontal one.
        min_distance: Drops a line that stays within this many pixels of a stronger one that is kept.
        count: How many to keep in each frame, of those that `min_distance` leaves.
        shape: For points only: the (height, width) of their image.
        mask: The pixels or points that may vote.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("hough_lines", edges) as call:
        voters, size = _voters(call, edges, shape)
        run = _native.hough_lines_of_points if isinstance(edges, Points) else _native.hough_lines
        options = {
            "votes": votes,
            "rho_step": rho_step,
            "theta_step": theta_step,
            "min_theta": min_theta,
            "max_theta": max_theta,
            "min_distance": min_distance,
            "count": count,
            "height": size[-2],
            "width": size[-1],
            "mask": call.mask(mask, size),
        }
        return fill(
            call, run, voters, Lines, size[:-2], capacity, size[-2] * size[-1] // PIXELS_A_SHAPE, options
        )


def hough_accumulate(
    edges: Array | Points,
    *,
    rho_step: float = 1,
    theta_step: float = DEGREE,
    min_theta: float = 0,
    max_theta: float = math.pi,
    shape: tuple[int, int] | None = None,
    mask: Array | None = None,
    add_to: Accumulator | None = None,
) -> Accumulator:
    """The first half of `hough_lines`, whose arguments these are: the votes for every line.

    `add_to` is an earlier accumulator of the same grid. The result is their sum, and it stays as it is.
    """
    with Call("hough_accumulate", edges) as call:
        voters, size = _voters(call, edges, shape)
        grid = LineGrid(size[-2], size[-1], rho_step, theta_step, min_theta, max_theta)
        space = grid.space()
        most = voters[2] if isinstance(voters, tuple) else size[-2] * size[-1]
        votes, output = Accumulator._output(
            call, size[:-2], (space.angles,), space.rho_bins, grid, most, add_to
        )
        options = {"mask": call.mask(mask, size), "accumulate": add_to is not None, **vars(grid)}
        if isinstance(voters, tuple):
            _native.hough_accumulate_points(call.session, voters, output, options)
        else:
            _native.hough_accumulate(call.session, voters, output, options)
        return votes


def hough_peaks(
    accumulator: Accumulator,
    votes: int = 100,
    *,
    min_distance: float = 0,
    count: int | None = None,
    capacity: int | None = None,
) -> Lines:
    """The second half of `hough_lines`, whose arguments these are: the lines of an accumulator."""
    with Call("hough_peaks", accumulator) as call:
        if not isinstance(accumulator, Accumulator):
            raise wrong_type(
                f"accumulator is a {type(accumulator).__name__}; pass what hough_accumulate gave"
            )
        grid = accumulator._meaning
        options = {"votes": votes, "min_distance": min_distance, "count": count, **vars(grid)}
        source, guess = (
            accumulator._input(call),
            accumulator._channels[0] * accumulator._bins // PIXELS_A_SHAPE,
        )
        return fill(call, _native.hough_peaks, source, Lines, accumulator._batch, capacity, guess, options)


def hough_segments(
    edges: Array,
    votes: int = 20,
    *,
    min_length: float = 30,
    max_gap: float = 5,
    rho_step: float = 1,
    theta_step: float = DEGREE,
    min_theta: float = 0,
    max_theta: float = math.pi,
    min_distance: float = 0,
    count: int | None = None,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Segments:
    """One segment for each straight stroke among the edge pixels, by most votes.

    Args:
        edges: An image of uint8 or bool, such as `canny` gives.
        votes: A segment has more edge pixels than this.
        min_length: The least distance between a segment's ends, in pixels.
        max_gap: The most pixels in a row that may be missing from a segment.
        rho_step: How far from a segment's line its pixels may lie. It is held from 1.25 to 8.
        theta_step, min_theta, max_theta: The normals that are looked for, in radians.
        min_distance: Drops a segment whose ends are both this close to a stronger one that is kept.
        count: How many to keep in each frame, of those that `min_distance` leaves.
        mask: The pixels that may vote.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("hough_segments", edges) as call:
        seen = call.image("edges", edges, BINARY)
        options: dict[str, object] = {
            "votes": votes,
            "min_length": min_length,
            "max_gap": max_gap,
            "rho_step": rho_step,
            "theta_step": theta_step,
            "min_theta": min_theta,
            "max_theta": max_theta,
            "min_distance": min_distance,
            "count": count,
        }
        return search(call, _native.hough_segments, seen, mask, Segments, capacity, PIXELS_A_SHAPE, options)


def hough_circles(
    image: Array,
    min_radius: float = 10,
    max_radius: float = 50,
    *,
    low: float = 50,
    high: float = 150,
    norm: Norm = "l1",
    min_score: float = 0.6,
    tolerance: float = 0.1,
    line_width: float = 4.5,
    min_distance: float = 0,
    count: int | None = None,
    mask: Array | None = None,
    capacity: int | None = None,
) -> Circles:
    """The circles of a gray image, by highest score. There is no blur, and a photograph wants one first.

    Args:
        image: Of shape (..., height, width), and of uint8 or uint16.
        min_radius, max_radius: In pixels, both included, from 2 to 8192.
        low, high, norm: As in `canny`, for the edges that vote.
        min_score: The least share of a circle's outline that has an edge.
        tolerance: How far out of round a circle may be, as a share of its radius, up to 0.15.
        line_width: Opposite edges up to this far apart are the two sides of one drawn line.
        min_distance: Drops a circle whose centre is this close to a stronger one's, if not concentric.
        count: How many to keep in each frame, of those that `min_distance` leaves.
        mask: The pixels whose edges count.
        capacity: Returns a padded list of this many rows for each frame, and doesn't wait.
    """
    with Call("hough_circles", image) as call:
        seen = call.image("image", image, GRAY)
        options = {
            "min_radius": min_radius,
            "max_radius": max_radius,
            "low": low,
            "high": high,
            "norm": norm,
            "min_score": min_score,
            "tolerance": tolerance,
            "line_width": line_width,
            "min_distance": min_distance,
            "count": count,
        }
        return search(call, _native.hough_circles, seen, mask, Circles, capacity, PIXELS_A_SHAPE, options)
