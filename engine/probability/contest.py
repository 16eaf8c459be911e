"""Tail probabilities of several rolls at a shared set of targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.sums import OUTCOME_COST

# In steps: both probabilities of one roll at one target, and their later ranking.
_CELL_COST = 200


class ReachProbabilities(NamedTuple):
    """P(roll >= target) and its complement, with a row for each roll and a column for each target."""

    targets: Ints
    reach: Floats
    # The complement of `reach`, computed separately to distinguish probabilities near 1.
    miss: Floats


def compute_reach_probabilities(rolls: Sequence[Distribution], budget: Budget) -> ReachProbabilities:
    """Return the tails of `rolls` at both ends of every target interval on which all are constant."""
    outcomes = np.concatenate([roll.drop_imprecise_outcomes().outcomes for roll in rolls])
    budget.spend(OUTCOME_COST * len(outcomes))
    # Each roll's outcomes are already sorted, so a stable sort only merges them.
    endpoints = np.sort(np.concatenate((outcomes, outcomes + 1)), kind="stable")
    targets = endpoints[:-1][endpoints[:-1] != endpoints[1:]]
    budget.spend(_CELL_COST * len(targets) * len(rolls))
    reach = np.array([roll.compute_at_least(targets) for roll in rolls])
    return ReachProbabilities(targets, reach, np.array([roll.compute_at_most(targets - 1) for roll in rolls]))
