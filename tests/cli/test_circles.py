import numpy as np
import pytest
from harness import COINS, load, muster, save, save_tiff
from scenes import COPIES, DISCS, assert_choices_repeat, copy_of, discs, painted


def circles(*arguments):
    """By x, as rows of x, y and radius."""
    return np.array(sorted(muster("circles", *arguments).numbers("x", "y", "radius")))


def close_to(expected, reach=0.5):
    return pytest.approx(np.array(sorted(expected), float), abs=reach)


def test_discs_need_no_options():
    result = muster("circles", save("discs.png", discs()))
    assert result.output.startswith(b"file,x,y,radius,score\n")
    assert all(0.9 < score <= 1 for (score,) in result.numbers("score"))
    assert circles("discs.png") == close_to(DISCS)


def test_a_circle_may_fill_the_frame():
    assert circles(save("disc.png", discs([(120, 90, 85)]))) == close_to([(120, 90, 85)])


def test_radius_and_thresholds():
    assert circles(save("discs.png", discs()), "--radius", 22, 27) == close_to(DISCS[2:])
    assert circles("discs.png", "--blur", 0, "--low", 100, "--high", 300, "--l2") == close_to(DISCS)
    assert len(circles("discs.png", "--high", 1000)) == 0


def test_min_score_admits_a_circle_that_the_mask_halves():
    mask = save("mask.png", np.indices(discs().shape)[1] >= 60)
    result = muster("circles", save("discs.png", discs()), "--mask", mask, "--max", 3)
    assert len(result.rows()) == 2
    assert "--min-score" in result.messages.splitlines()[-1]
    assert circles("discs.png", "--mask", mask, "--min-score", 0.4) == close_to(DISCS)


def test_tolerance_admits_an_oval():
    y, x = np.indices((200, 220))
    save("oval.png", np.hypot((x - 110) / 84, (y - 100) / 76) < 1)
    assert circles("oval.png") == close_to([(110, 100, 80)], reach=2)
    assert len(circles("oval.png", "--tolerance", 0, "--min-score", 0.8)) == 0


def test_max_and_min_distance():
    rows = muster("circles", COINS).rows()
    assert muster("circles", COINS, "--max", 5).rows() == rows[:5]
    assert muster("circles", COINS, "--min-distance", 1000).rows() == rows[:1]


def test_the_chosen_flags_give_the_same_circles():
    assert_choices_repeat("circles", COINS)


@COPIES
def test_each_of_the_24_coins_once(scale, brightness, suffix):
    found = circles(copy_of(COINS, scale, brightness, suffix)) / scale
    assert len(found) == 24
    for row_y in (52, 124, 193, 264):
        row = found[abs(found[:, 1] - row_y) < 12]
        assert row[:, 0] == pytest.approx((45, 103, 158, 215, 280, 345), abs=32)
        assert np.diff(row[:, 0]).min() > 40
    assert 16 < found[:, 2].min() < found[:, 2].max() < 33


def test_twelve_bits_give_the_same_coins():
    assert circles(save_tiff("deep.tif", load(COINS).astype(np.uint16) * 16)) == close_to(
        circles(COINS).tolist()
    )


def test_draw_rings_each_circle_and_marks_its_centre():
    muster("circles", save("disc.png", discs([(100, 80, 40)])), "--draw", "drawn.png")
    y, x = np.argwhere(painted("drawn.png")).T
    distance = np.hypot(x - 100, y - 80)
    assert ((distance < 3) | (abs(distance - 40) < 2)).all()
    assert distance.min() == 0
    assert len(set(np.degrees(np.arctan2(y - 80, x - 100))[distance > 3] // 5 % 72)) == 72


def test_a_drawn_outline_in_a_large_image_is_one_circle():
    y, x = np.indices((900, 1200))
    save("ring.png", abs(np.hypot(x - 600, y - 450) - 300) > 1)
    assert circles("ring.png") == close_to([(600, 450, 300)])
    assert len(circles("ring.png", "--line-width", 4)) == 2


def test_the_default_blur_spares_the_smallest_radius_asked_for():
    image = np.full((1500, 2000), 60, np.uint8)
    image[:180, :240] = discs([(60, 60, 6), (170, 70, 7)])
    assert circles(save("dots.png", image), "--radius", 5, 12) == close_to([(60, 60, 6), (170, 70, 7)])


def test_masked_no_data_and_outliers_do_not_set_the_scale():
    image = discs().astype(np.float32)
    image[170, 5] = 1e9
    assert circles(save_tiff("hot.tif", image)) == close_to(DISCS)
    image[:, 215:] = -3e38
    mask = save("mask.png", np.indices(image.shape)[1] < 205)
    assert circles(save_tiff("holes.tif", image), "--mask", mask) == close_to(DISCS)
