import math
import random

import pytest

from nndl_cards.core.estimates import Tally, mean, proportion, student_t


def test_the_interval_of_a_mean_covers_the_truth_95_times_in_100():
    rng = random.Random(0)
    estimates = [mean(rng.gauss(3, 2) for _ in range(5)) for _ in range(4000)]
    assert sum(each.low <= 3 <= each.high for each in estimates) / 4000 == pytest.approx(
        0.95, abs=0.012
    )


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (6, 2.447), (10, 2.228), (120, 1.980)])
def test_student_t_matches_the_tables(freedom, t):
    assert student_t(freedom) == pytest.approx(t, abs=0.001)


def test_a_proportion_has_wilsons_interval():
    estimate = proportion(81, 263)
    assert (estimate.low, estimate.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert (proportion(0, 20).low, proportion(0, 20).high) == pytest.approx((0, 0.1611), abs=1e-4)


def test_tallies_add_and_one_sample_claims_nothing():
    assert (Tally(2, 3, 5) + Tally(1, 6, 36)).estimate() == mean([1, 2, 6])
    assert mean([4]).high == math.inf
