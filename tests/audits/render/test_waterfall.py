from fractions import Fraction

import pytest

from audits.render.waterfall import Bar, scale_of


@pytest.mark.parametrize(
    ("levels", "places", "is_cut"),
    [
        ((100, 90), (1, 0.9), False),
        ((1000, 990), (1, 2 / 7), True),
        ((-1000, -990), (0, 5 / 7), True),
        ((30, -10), (1, 0), False),
        ((5, 5), (1, 1), False),
        ((0, 0), (0, 0), False),
    ],
)
def test_the_scale_starts_at_zero_unless_the_differences_would_be_too_small_to_see(levels, places, is_cut):
    scale = scale_of([Bar("total", "", "", None, Fraction(each)) for each in levels])
    assert ([scale.place(Fraction(each)) for each in levels], scale.is_cut) == (pytest.approx(places), is_cut)
