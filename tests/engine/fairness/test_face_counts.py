from itertools import product

import numpy as np
import pytest
from scipy import stats

from oddsmith.engine.fairness.loaded_die import compute_face_test
from oddsmith.engine.limits import Budget


@pytest.mark.parametrize(("count", "rolls"), [(3, 10), (0, 100), (9, 60), (3, 3)])
def test_against_the_binomial(count, rolls):
    test = compute_face_test(np.full(20, 0.05), 0, count, rolls, Budget())
    fair_pmf = stats.binom(rolls, 0.05)
    assert test.tail == pytest.approx(fair_pmf.sf(count - 1) if count > rolls / 20 else fair_pmf.cdf(count))
    assert test.p_value == pytest.approx(min(20 * stats.binomtest(count, rolls, 0.05).pvalue, 1))


def test_picking_the_oddest_face_accuses_few_honest_dice():
    accuses = [
        compute_face_test(np.full(4, 0.25), 0, count, 7, Budget()).p_value <= 0.05 for count in range(8)
    ]
    accused = sum(
        any(accuses[rolls.count(face)] for face in range(4)) for rolls in product(range(4), repeat=7)
    )
    assert 0 < accused / 4**7 <= 0.05
