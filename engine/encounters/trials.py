"""Trial simulations of lineups within a budget, and the prediction of which lineup to try next."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from oddsmith.engine.encounters.difficulty_model import DifficultyModel, MonsterFeatures, Observation
from oddsmith.engine.limits import Budget, LimitExceededError
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.simulation.danger import DANGER_LEVELS, classify_danger, compute_danger_margin
from oddsmith.engine.simulation.fight import DEFAULT_FIGHT_COUNT

_TRIAL_FIGHT_COUNT = 300
# A danger is certain if it holds within this many standard errors of each probability.
_CONFIDENCE_Z_SCORE = 2.5
# The cost of a full simulation, as a multiple of the cost of a trial.
_CONFIRMATION_COST_FACTOR = 2.4


class Sample(NamedTuple):
    """The statistics of `fight_count` simulated fights against one lineup."""

    # The probabilities that the party wins, that someone drops and that someone dies.
    probabilities: tuple[float, float, float]
    fight_count: int
    observation: Observation


# Simulates the lineup at a row up to a number of times, charging the search's budget.
type Sampler = Callable[[int, int], Sample]


class Trial(NamedTuple):
    """The simulation result of one lineup."""

    sample: Sample
    # In budget steps.
    cost: float
    # Whether `sample` has the probabilities of the full simulation.
    is_confirmed: bool = False

    @property
    def rank(self) -> int:
        """The index of the observed danger among the danger levels."""
        return DANGER_LEVELS.index(classify_danger(*self.sample.probabilities))

    @property
    def possible_ranks(self) -> set[int]:
        """The danger ranks that a full simulation could give, by the sample's confidence intervals."""
        if self.is_confirmed:
            return {self.rank}
        intervals = (
            _compute_wilson_interval(probability, self.sample.fight_count)
            for probability in self.sample.probabilities
        )
        return {DANGER_LEVELS.index(classify_danger(*corner)) for corner in product(*intervals)}

    def has_certain_rank(self, rank: int) -> bool:
        """Return whether `rank` is the only possible danger rank."""
        return self.possible_ranks == {rank}

    def compute_rank_margin(self, rank: int) -> float:
        """Return the distance in probits to the nearest boundary of danger `rank`, negative if outside it."""
        return compute_danger_margin(DANGER_LEVELS[rank], *self.sample.probabilities)


class Lineups(NamedTuple):
    """The candidate lineups, each one row of `kinds` and the same row of `counts`."""

    kinds: Ints
    counts: Ints
    # Indexed by kind.
    features: Sequence[MonsterFeatures]


class PartyStrength(NamedTuple):
    """The level of each character, and the party's high XP budget by the 2024 rules."""

    levels: Sequence[int]
    high_budget: int


class FightSearch:
    """A search that simulates lineups within a budget, and predicts from the trials which to try next."""

    def __init__(self, lineups: Lineups, party: PartyStrength, sampler: Sampler, budget: Budget) -> None:
        self.lineups, self._sampler, self._budget = lineups, sampler, budget
        self._model = DifficultyModel(*lineups, *party)
        # Keyed by lineup row.
        self.trials: dict[int, Trial] = {}
        # Whether a simulation exceeded the budget.
        self._is_exhausted = False

    def can_afford_trial(self) -> bool:
        """Return whether the remaining budget exceeds the mean cost of a trial."""
        costs = [trial.cost for trial in self.trials.values()]
        return not self._is_exhausted and float(np.mean(costs or [0])) < self._budget.remaining

    def compute_log_probabilities(self, rank: int) -> Floats:
        """Return each lineup's log probability of having danger `rank`.

        It is -inf for a lineup that has been simulated, or that monotonicity rules out.
        """
        observations = {row: trial.sample.observation for row, trial in self.trials.items()}
        log_probabilities = self._model.compute_log_probabilities(DANGER_LEVELS[rank], observations)
        kinds, counts = self.lineups.kinds, self.lineups.counts
        for row, trial in self.trials.items():
            # More of the same monsters are never easier, and fewer never harder.
            if trial.rank != rank:
                is_beyond = counts >= counts[row] if trial.rank > rank else counts <= counts[row]
                log_probabilities[(is_beyond & (kinds == kinds[row])).all(axis=1)] = -np.inf
            log_probabilities[row] = -np.inf
        return log_probabilities

    def run_trial(self, row: int) -> Trial | None:
        """Simulate a small sample of the lineup at `row`, and record and return its trial.

        If the budget is exceeded, the first trial raises the budget's error and a later one returns None.
        """
        spent_before = self._budget.spent
        try:
            sample = self._sampler(row, _TRIAL_FIGHT_COUNT)
        except LimitExceededError:
            if not self.trials:
                raise
            self._is_exhausted = True
            return None
        self.trials[row] = Trial(sample, self._budget.spent - spent_before)
        return self.trials[row]

    def confirm_trial(self, row: int) -> Trial:
        """Rerun the trial at `row` with the full sample size if the budget allows, and return it."""
        trial = self.trials[row]
        if not trial.is_confirmed and _CONFIRMATION_COST_FACTOR * trial.cost < self._budget.remaining:
            try:
                sample = self._sampler(row, DEFAULT_FIGHT_COUNT)
            except LimitExceededError:
                self._is_exhausted = True
            else:
                # The model keeps the trial's observation, so confirming changes no prediction.
                sample = sample._replace(observation=trial.sample.observation)
                self.trials[row] = Trial(sample, trial.cost, is_confirmed=True)
        return self.trials[row]


def _compute_wilson_interval(probability: float, sample_count: int) -> tuple[float, float]:
    """Return the Wilson score interval of `probability`, observed in `sample_count` fights."""
    z_squared_per_sample = _CONFIDENCE_Z_SCORE**2 / sample_count
    centre, scale = probability + z_squared_per_sample / 2, 1 + z_squared_per_sample
    radius = math.sqrt(z_squared_per_sample * probability * (1 - probability) + z_squared_per_sample**2 / 4)
    return (centre - radius) / scale, (centre + radius) / scale
