"""Initiative between an actor and one opponent.

The actor goes first when its die minus the opponent's, plus the bonus difference (the gap), is positive.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import clamp_probabilities
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.sums import add

MAX_SPAN = 100_000
_TOLERANCE = 1e-13


class _Duel:
    """The difference of two initiative dice, and a tie rule.

    If `tie_win_probability` is None, the higher bonus wins a tie, and equal bonuses toss a coin.
    """

    def __init__(
        self,
        actor_die: Distribution,
        opponent_die: Distribution,
        tie_win_probability: float | None,
        budget: Budget,
    ) -> None:
        self._difference = add(actor_die, opponent_die.negate(), budget)
        check_limit(self._difference.span, MAX_SPAN, "between the best and the worst roll of a duel")
        self._tie_win_probability = tie_win_probability

    def compute_win_probabilities(self, gaps: Ints) -> Floats:
        """Return the probability that the actor goes first at each of `gaps`."""
        tie_probability = (
            (np.sign(gaps) + 1) / 2 if self._tie_win_probability is None else self._tie_win_probability
        )
        outright, with_ties = (
            self._difference.compute_at_least(1 - gaps),
            self._difference.compute_at_least(-gaps),
        )
        lower, upper = (
            np.where(tie_probability == 1, with_ties, outright),
            np.where(tie_probability == 0, outright, with_ties),
        )
        return clamp_probabilities((lower + upper) / 2, possible=upper > 0, certain=lower == 1)

    def compute_equivalent_bonuses(self, probabilities: Floats, gaps: Ints) -> Floats:
        """Return the interpolated flat bonus that gives each of `probabilities` at each of `gaps`."""
        integer_gaps = np.arange(-self._difference.outcomes[-1] - 1, 2 - self._difference.outcomes[0])
        curve = self.compute_win_probabilities(integer_gaps)
        # Where the curve is flat, several gaps give the probability: take the one nearest to the actual gap.
        after = np.minimum(curve.searchsorted(probabilities - _TOLERANCE), len(curve) - 1)
        before = np.maximum(curve.searchsorted(probabilities + _TOLERANCE, "right") - 1, 0)
        low = np.where(after == 0, -np.inf, integer_gaps[after])
        high = np.where(before == len(curve) - 1, np.inf, integer_gaps[before])
        rise = np.where(before < after, curve[after] - curve[before], 1.0)
        interpolated = integer_gaps[before] + (probabilities - curve[before]) / rise
        clamped = np.clip(gaps, low, high)
        bonuses: Floats = np.where(before < after, interpolated, clamped) - gaps
        return bonuses


class DuelOdds(NamedTuple):
    """For each gap: the actor's probability to go first, a baseline die's, and the equivalent bonus."""

    win_probabilities: Floats
    baseline_probabilities: Floats
    equivalent_bonuses: Floats


def compute_duel_odds(
    actor_die: Distribution,
    opponent_die: Distribution,
    baseline_die: Distribution,
    tie_win_probability: float | None,
    gaps: Ints,
    feat_bonus: int,
    budget: Budget,
) -> DuelOdds:
    """Compare `actor_die` with `baseline_die` against `opponent_die` at each of `gaps`.

    `feat_bonus` is a flat bonus that counts as part of `actor_die`, and so of its equivalent bonus.
    """
    baseline_duel = _Duel(baseline_die, opponent_die, tie_win_probability, budget)
    win_probabilities = _Duel(actor_die, opponent_die, tie_win_probability, budget).compute_win_probabilities(
        gaps + feat_bonus
    )
    return DuelOdds(
        win_probabilities,
        baseline_duel.compute_win_probabilities(gaps),
        baseline_duel.compute_equivalent_bonuses(win_probabilities, gaps),
    )
