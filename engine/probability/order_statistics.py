"""Order statistics of independent copies of a roll.

The k-th highest is at least x when at least k of the rolls are, which is a binomial tail.
"""

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.binomial import compute_binomial_pmf
from oddsmith.engine.probability.distribution import Distribution, compute_cumulative_sum

_CELL_COST, _MAX_CELLS = 40, 5_000_000


def compute_order_statistic_means(roll: Distribution, count: int, budget: Budget) -> list[float]:
    """Return the mean of each order statistic of `count` copies of `roll`, highest first."""
    cell_count = len(roll.outcomes) * (count + 1)
    check_limit(cell_count, _MAX_CELLS, "results times rolls in an array")
    budget.spend(_CELL_COST * cell_count)
    upper_tails, lower_tails = (
        compute_cumulative_sum(roll.probabilities[::-1])[-2::-1],
        compute_cumulative_sum(roll.probabilities)[:-1],
    )
    if len(roll.outcomes) == 1:
        return [float(roll.outcomes[0])] * count
    tails = compute_binomial_pmf(count, upper_tails, lower_tails, count)[:, :0:-1].cumsum(axis=1)[:, ::-1]
    means: list[float] = (roll.outcomes[0] + np.diff(roll.outcomes) @ tails).tolist()
    return means
