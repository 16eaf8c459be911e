"""One shot at probability p, compared with n shots at p minus a penalty.

If k hits kill with probability K(k), one shot kills with p K(1), and n shots with the binomial mean of K. The
two curves can cross more than twice, so the crossings are bracketed on a grid and then refined. Mean damage
is linear: n shots deal more from p = n × penalty / (n - 1).
"""

import math
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Bools, Floats
from oddsmith.engine.probability.binomial import compute_binomial_pmf
from oddsmith.engine.probability.clamping import clamp_probability

_GRID_SIZE = 2000
_REFINEMENT_GRID_SIZE = 64
_REFINEMENT_COUNT = 7
_TOLERANCE = 1e-13
_SEARCH_COST, _SHOT_COST = 1_000_000, 150_000


class RapidFire(NamedTuple):
    """An ability that fires several shots, each with an aim `penalty`."""

    penalty: float
    # The probability that 0, 1... n hits kill.
    kill_probability_by_hits: Floats

    @property
    def shot_count(self) -> int:
        """The number of shots fired."""
        return len(self.kill_probability_by_hits) - 1

    def apply_penalty(self, probabilities: Floats) -> Floats:
        """Return `probabilities` minus the penalty, with a floor of 0."""
        return np.maximum(probabilities - self.penalty, 0.0)

    def compute_single_kill(self, probabilities: Floats) -> Floats:
        """Return the kill probability of one shot at each of `probabilities`."""
        return probabilities * float(self.kill_probability_by_hits[1])

    def compute_rapid_kill(self, probabilities: Floats) -> Floats:
        """Return the kill probability of rapid fire at each of `probabilities`."""
        aim = self.apply_penalty(probabilities)
        kill_probabilities: Floats = (
            compute_binomial_pmf(self.shot_count, aim, 1 - aim, self.shot_count)
            @ self.kill_probability_by_hits
        )
        return kill_probabilities

    def compute_kill_probabilities(self, probability: float) -> tuple[float, float]:
        """Return the clamped kill probabilities of one shot and of rapid fire at `probability`."""
        probabilities = np.array([probability])
        aim, one_hit_kill, all_hits_kill = (
            self.apply_penalty(probabilities)[0],
            self.kill_probability_by_hits[1],
            self.kill_probability_by_hits[-1],
        )
        return (
            clamp_probability(
                self.compute_single_kill(probabilities)[0],
                possible=probability > 0 and one_hit_kill > 0,
                certain=probability == one_hit_kill == 1,
            ),
            clamp_probability(
                self.compute_rapid_kill(probabilities)[0],
                possible=aim > 0 and all_hits_kill > 0,
                certain=aim == all_hits_kill == 1,
            ),
        )

    def compute_mean_shots(self, probabilities: Floats) -> Floats:
        """Return the mean number of shots fired at each of `probabilities`, if firing stops at a kill."""
        aim = self.apply_penalty(probabilities)[:, None]
        survival = compute_binomial_pmf(np.arange(self.shot_count), aim, 1 - aim, self.shot_count) @ (
            1 - self.kill_probability_by_hits
        )
        spent: Floats = survival.sum(axis=1)
        return spent

    def is_rapid_better(self, probabilities: Floats) -> Bools:
        """Return a mask of the `probabilities` at which rapid fire kills more often than one shot."""
        if not self.kill_probability_by_hits[1]:
            return (self.apply_penalty(probabilities) > 0) & bool(self.kill_probability_by_hits[-1])
        return self.compute_rapid_kill(probabilities) > self.compute_single_kill(probabilities) * (
            1 + _TOLERANCE
        )

    def find_better_intervals(self, budget: Budget) -> list[tuple[float, float]]:
        """Return the intervals of displayed probability in which rapid fire kills more often."""
        budget.spend(_SEARCH_COST + _SHOT_COST * self.shot_count)
        grid = np.arange(_GRID_SIZE + 1) / _GRID_SIZE
        better = self.is_rapid_better(grid)
        endpoints = [
            self._refine_crossing(grid[index], grid[index + 1]) for index in np.flatnonzero(np.diff(better))
        ]
        if better[-1]:
            endpoints.append(1.0)
        return list(zip(endpoints[::2], endpoints[1::2], strict=True))

    def find_percent_endpoints(self, low: float, high: float) -> list[int]:
        """Return the first and last integer percentage in `low` to `high` that favors rapid fire.

        The list is empty if there is none.
        """
        percentages = np.arange(math.floor(low * 100), math.ceil(high * 100) + 1)
        better = percentages[self.is_rapid_better(percentages / 100)].tolist()
        return [better[0], better[-1]] if better else []

    def compute_damage_threshold(self) -> float | None:
        """Return the displayed probability above which rapid fire deals more damage, or None."""
        probability = round(self.shot_count * self.penalty / (self.shot_count - 1), 15)
        return probability if probability <= 1 else None

    def _refine_crossing(self, low: float, high: float) -> float:
        for _ in range(_REFINEMENT_COUNT):
            grid = np.linspace(low, high, _REFINEMENT_GRID_SIZE + 1)
            index = int(np.diff(self.is_rapid_better(grid)).argmax())
            low, high = grid[index], grid[index + 1]
        return round(float(high), 12)
