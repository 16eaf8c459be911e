"""A surrogate model that selects the next monster lineup to simulate in the search for a danger level.

A fight's log loss ratio is the logarithm of the fraction of its hit points that the party loses, over the
fraction that the monsters lose. The probits of a defeat and of a drop are both about linear in it, so each
danger level is an interval of it. Where drops begin depends on how the monsters distribute their attacks: a
lineup's drop point is the log loss ratio at which someone drops in half the fights.

The log loss ratio is roughly linear in the logarithm of XP. The residual is modelled as a Gaussian process
with a component that all lineups share, one for each kind of monster, and one that grows with their number.
So is the drop point. Each simulation then refines the prediction for every similar lineup.

The model only selects what to simulate. None of its values appears in an answer.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.simulation.danger import (
    DEADLY_WINS,
    MEDIUM_DROPS,
    OVERWHELMING_WINS,
    TRIVIAL_DROPS,
    compute_probit,
)

# A least-squares fit to simulated fights against the SRD's monsters. XP adds up as a norm of this order.
_NORM_ORDER = 0.76
_INTERCEPT, _XP_COEFFICIENT, _PARTY_SIZE_COEFFICIENT, _LEVEL_COEFFICIENT, _LEGENDARY_COEFFICIENT = (
    -0.95,
    1.35,
    -0.56,
    0.27,
    0.63,
)
# Probits per unit of log loss ratio; the drop point of a party of four, and its slope in log party size.
_SLOPE, _DROP_POINT, _DROP_POINT_BY_SIZE = 1.85, -0.95, -0.6
# Standard deviations of the residual: shared, by kind, by monster count, and of a single lineup.
_SHARED_SD, _KIND_SD, _COUNT_SD, _LINEUP_SD = 0.25, 0.55, 0.15, 0.1
# The remaining standard deviation for a kind whose residual has been measured.
_MEASURED_KIND_SD = 0.25
# A sampled probability closer than this to 0 or 1 has no reliable probit.
_MIN_PROBABILITY = 0.02
# A fight this close to the boundary of a danger level cannot be classified reliably.
_BOUNDARY_MARGIN = 0.07
# A logistic curve with this steepness is close to the normal one.
_LOGISTIC_SCALE = 1.7


class MonsterFeatures(NamedTuple):
    """The model's inputs for one kind of monster."""

    xp: int
    is_legendary: bool
    # If measured: the residual of its log loss ratio, given those two, and its drop point.
    residual: float | None = None
    drop_point: float | None = None


class Observation(NamedTuple):
    """The values observed in one simulation."""

    log_loss_ratio: float
    # None if drops were too rare or too common to tell.
    drop_point: float | None


def build_observation(
    party_wins: float, anyone_drops: float, party_lost: float, foes_lost: float
) -> Observation:
    """Infer the log loss ratio from `party_wins`, or if that is extreme, `party_lost` and `foes_lost`."""
    log_loss_ratio = _infer_log_loss_ratio(min(max(party_wins, _MIN_PROBABILITY), 1 - _MIN_PROBABILITY))
    if not _MIN_PROBABILITY <= party_wins <= 1 - _MIN_PROBABILITY:
        by_losses = math.log(max(party_lost, 0.005) / max(foes_lost, 0.01))
        log_loss_ratio = (
            max(log_loss_ratio, by_losses)
            if party_wins < _MIN_PROBABILITY
            else min(log_loss_ratio, by_losses)
        )
    return Observation(
        log_loss_ratio,
        log_loss_ratio - compute_probit(anyone_drops) / _SLOPE
        if _MIN_PROBABILITY <= anyone_drops <= 1 - _MIN_PROBABILITY
        else None,
    )


def _infer_log_loss_ratio(party_wins: float) -> float:
    return -compute_probit(party_wins) / _SLOPE


class DifficultyModel:
    """A Gaussian process over candidate lineups, for their log loss ratio and drop point."""

    def __init__(
        self,
        kinds: Ints,
        counts: Ints,
        features: Sequence[MonsterFeatures],
        levels: Sequence[int],
        high_budget: int,
    ) -> None:
        """`kinds` and `counts` have a row for each lineup, and `kinds` holds indices into `features`."""
        residuals = np.array(
            [_LEGENDARY_COEFFICIENT * monster.is_legendary + (monster.residual or 0) for monster in features]
        )
        xp = np.maximum([monster.xp for monster in features], 5) * np.exp(residuals / _XP_COEFFICIENT)
        powers = counts * xp[kinds] ** _NORM_ORDER
        shares = powers / powers.sum(axis=1, keepdims=True)
        deviations = np.array(
            [_KIND_SD if monster.residual is None else _MEASURED_KIND_SD for monster in features]
        )
        self._kinds, self._kind_deviations = kinds, deviations[kinds] * shares
        self._log_counts = np.log(counts.sum(axis=1) / 3)
        log_size = math.log(len(levels) / 4)
        self.prior_means: Floats = (
            _INTERCEPT
            + _XP_COEFFICIENT * (np.log(powers.sum(axis=1)) / _NORM_ORDER - math.log(high_budget))
            + _PARTY_SIZE_COEFFICIENT * log_size
            + _LEVEL_COEFFICIENT * math.log(np.mean(levels) / 5)
        )
        points = np.array(
            [_DROP_POINT if monster.drop_point is None else monster.drop_point for monster in features]
        )
        self._drop_points = (shares * points[kinds]).sum(axis=1) + _DROP_POINT_BY_SIZE * log_size

    def compute_log_probabilities(self, danger: str, observations: Mapping[int, Observation]) -> Floats:
        """Return each lineup's log probability of lying well within `danger`, given `observations` by row."""
        log_loss_ratios, variances = self._compute_posterior(
            self.prior_means, {row: observation.log_loss_ratio for row, observation in observations.items()}
        )
        observed_drop_points = {
            row: observation.drop_point
            for row, observation in observations.items()
            if observation.drop_point is not None
        }
        low, high = _compute_interval(
            danger, self._compute_posterior(self._drop_points, observed_drop_points)[0]
        )
        steepness = _LOGISTIC_SCALE / np.sqrt(variances + _LINEUP_SD**2)
        # An interval that appears empty may not be, since the drop point is also an estimate.
        width = np.logaddexp(0, 10 * (high - low - 2 * _BOUNDARY_MARGIN)) / 10
        off_centre = np.abs(log_loss_ratios - (low + high) / 2)
        log_probabilities: Floats = (
            np.log(-np.expm1(-steepness * width))
            - np.logaddexp(0, steepness * (off_centre - width / 2))
            - np.logaddexp(0, -steepness * (off_centre + width / 2))
        )
        return log_probabilities

    def _compute_posterior(self, prior_means: Floats, observed: Mapping[int, float]) -> tuple[Floats, Floats]:
        """Return the posterior mean and variance for every lineup, given the `observed` values by row."""
        variances = (
            _SHARED_SD**2 + (self._kind_deviations**2).sum(axis=1) + (_COUNT_SD * self._log_counts) ** 2
        )
        if not observed:
            return prior_means, variances
        rows = list(observed)
        covariances = np.array([self._compute_covariances(row) for row in rows])
        weights = np.linalg.inv(covariances[:, rows] + _LINEUP_SD**2 * np.eye(len(rows))) @ covariances
        residuals = np.array(list(observed.values())) - prior_means[rows]
        return prior_means + residuals @ weights, variances - (weights * covariances).sum(axis=0)

    def _compute_covariances(self, row: int) -> Floats:
        kind_covariances = sum(
            deviation * (self._kind_deviations * (self._kinds == kind)).sum(axis=1)
            for kind, deviation in zip(self._kinds[row], self._kind_deviations[row], strict=True)
        )
        covariances: Floats = (
            _SHARED_SD**2 + kind_covariances + _COUNT_SD**2 * self._log_counts * self._log_counts[row]
        )
        return covariances


def _compute_interval(danger: str, drop_points: Floats) -> tuple[Floats, Floats]:
    """Return the bounds of the log loss ratio between which each lineup has the level `danger`."""
    deadly = np.full_like(drop_points, _infer_log_loss_ratio(DEADLY_WINS))
    if danger == "deadly":
        return deadly, np.full_like(drop_points, _infer_log_loss_ratio(OVERWHELMING_WINS))
    easy, medium = (drop_points + compute_probit(drops) / _SLOPE for drops in (TRIVIAL_DROPS, MEDIUM_DROPS))
    low, high = {"easy": (easy, medium), "medium": (medium, drop_points), "hard": (drop_points, deadly)}[
        danger
    ]
    return low, np.minimum(high, deadly)
