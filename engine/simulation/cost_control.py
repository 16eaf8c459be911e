"""Cost control of a simulation: a smaller sample for a large fight, and an early refusal.

Cost is counted in steps and not in seconds, so that a query's answer is deterministic.
"""

import numpy as np

from oddsmith.engine.limits import MAX_STEPS, Budget, LimitExceededError
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.simulation.state import SimulationState
from oddsmith.engine.simulation.turn_order import TurnOrder

# The sample of a large fight shrinks to the first count, or to the second if it still nears the limit.
MIN_FIGHT_COUNT, _FALLBACK_FIGHT_COUNT = 100, 28
# In steps: what a simulation aims to take.
_TARGET_STEPS = 0.9 * MAX_STEPS
# In steps: the most that a simulation, or all those of a day, may take with the fewest fights.
MAX_SIMULATION_STEPS = 2.5 * MAX_STEPS
# The context count grows as about this power of the fight count, as more kinds of action occur.
_CONTEXT_GROWTH_EXPONENT = 0.25
# If the contexts alone would take more steps than this, the sample shrinks, down to a margin of 5 points.
_CONTEXT_TARGET_STEPS, _MIN_CONTEXT_BOUND_FIGHTS = 1.25 * MAX_STEPS, 400
# In steps: the interval between cost checks, and the point after which a query is no longer refused.
_CHECK_INTERVAL_STEPS, _REFUSAL_CHECK_STEPS = 0.04 * MAX_STEPS, 0.25 * MAX_STEPS
# In steps: the cost of a context, and of each cell in it.
_CONTEXT_STEPS, _CELL_STEPS = 17_000, 7
# The bookkeeping cost of a turn, in contexts.
_TURN_OVERHEAD_CONTEXTS = 6
# A simulation has stalled if this many rounds, and steps, make less than this fraction of progress.
_STALLED_ROUNDS, _STALLED_STEPS, _MIN_PROGRESS = 10, _TARGET_STEPS / 2, 0.005
# The fraction of fights that may be stopped unfinished at the limit: below the smallest sample's margin.
_MAX_STOPPED_FRACTION = 0.05


class CostController:
    """Tracks the cost of a simulation, and shrinks its sample or refuses it to stay within the limit."""

    def __init__(
        self,
        state: SimulationState,
        order: TurnOrder,
        expected_rounds: float,
        effort: float,
        spent_before: float,
        max_steps: float,
    ) -> None:
        """`effort` is its fraction of a query's budget, of which `spent_before` steps are already spent.

        A simulation that cannot finish within `max_steps` raises `LimitExceededError`.
        """
        self._max_steps = max_steps
        self._state, self._order, self._effort = state, order, effort
        # The round by which the fights should end, estimated from the damage of the two sides.
        self._horizon_rounds = 2 * expected_rounds + 1
        self._starting_hit_points = [
            max(float(hit_points.mean()), 1) for hit_points in self._sum_hit_points_by_side()
        ]
        # The number of fights still in the sample, counted from the first.
        self.sample_size = state.fight_count
        # In steps: spent in total, on contexts, and on the cells of each fight.
        self.spent_steps = self._context_steps = self._steps_per_fight = 0.0
        # The steps after which it decides whether to refuse. None if that would come too late.
        self._refusal_check_steps = (
            max(_REFUSAL_CHECK_STEPS - spent_before, 2 * _CHECK_INTERVAL_STEPS)
            if spent_before < 1.5 * _REFUSAL_CHECK_STEPS
            else None
        )
        # The most progress so far, and the round and the steps spent when it was made.
        self._best_progress = self._best_progress_round = self._best_progress_steps = 0.0

    def record_turn_cost(self) -> None:
        """Add the cost of the last turn, and periodically check the projected total."""
        state, interval = self._state, _CHECK_INTERVAL_STEPS * self._effort
        context_steps, cell_steps = (
            _CONTEXT_STEPS * (state.step_count + _TURN_OVERHEAD_CONTEXTS),
            _CELL_STEPS * state.cell_count,
        )
        state.step_count = state.cell_count = 0
        self._context_steps += context_steps
        self._steps_per_fight += cell_steps / self.sample_size
        intervals = self.spent_steps // interval
        self.spent_steps += context_steps + cell_steps
        if self.spent_steps // interval > intervals:
            self._check_projected_cost()

    def charge_budget(self, budget: Budget, extra_steps: float) -> None:
        """Charge `budget` the steps spent plus `extra_steps`, capped so that finished work never fails."""
        budget.spend(
            min(self.spent_steps + extra_steps, _TARGET_STEPS * self._effort, 0.9 * budget.remaining)
        )

    def _check_projected_cost(self) -> None:
        state, order = self._state, self._order
        unfinished = order.list_unfinished()
        if not len(unfinished):
            return
        remaining_fractions = self._compute_remaining_fractions()[unfinished].clip(0, 1)
        rounds = state.turn[unfinished] / state.creature_count - 1
        elapsed_fractions = (rounds / order.max_rounds).clip(0, 1)
        progress = 1 - float(np.minimum(remaining_fractions, 1 - elapsed_fractions).sum()) / self.sample_size
        # Turns grow cheaper as creatures fall, but the longest fights go on after the rest.
        remaining_ratio = max((1 - progress) / max(progress, 1e-3), 2 * (1 - progress))
        if 0 < (mean_rounds := float(rounds.mean())) < self._horizon_rounds:
            # The weaker side may have acted first, so early progress can understate the rate.
            remaining_ratio = min(remaining_ratio, self._horizon_rounds / mean_rounds)
        remaining_context_steps, remaining_steps_per_fight = (
            remaining_ratio * self._context_steps,
            remaining_ratio * self._steps_per_fight,
        )
        if self._refusal_check_steps is not None and self.spent_steps >= self._refusal_check_steps:
            self._refusal_check_steps = None
            # An early estimate is imprecise, so it is discounted.
            min_fight_count = min(self.sample_size, _FALLBACK_FIGHT_COUNT)
            min_context_steps = (
                remaining_context_steps * (min_fight_count / self.sample_size) ** _CONTEXT_GROWTH_EXPONENT
            )
            self._check_steps((min_context_steps + remaining_steps_per_fight * min_fight_count) * 0.7)
        if self._has_stalled(
            1 - float(remaining_fractions.sum() + len(unfinished)) / (2 * self.sample_size), mean_rounds
        ):
            order.stop_from(0)
        elif self.spent_steps > self._max_steps:
            if len(unfinished) > _MAX_STOPPED_FRACTION * self.sample_size:
                self._check_steps(self.spent_steps)
            order.stop_from(0)
        else:
            self._reduce_sample(remaining_context_steps, remaining_steps_per_fight)

    def _check_steps(self, step_count: float) -> None:
        """Raise `LimitExceededError`, with a whole query's limit, if `step_count` exceeds `max_steps`."""
        if step_count > self._max_steps:
            raise LimitExceededError("steps of arithmetic", MAX_SIMULATION_STEPS)

    def _sum_hit_points_by_side(self) -> list[Ints]:
        hit_points = self._state.get_grid(self._state.hit_points)
        return [side.sum(axis=0) for side in np.split(hit_points, [len(self._state.side_rows[0])])]

    def _compute_remaining_fractions(self) -> Floats:
        """Return the fraction of its hit points that the losing side has left in each fight."""
        party, foes = self._sum_hit_points_by_side()
        fractions: Floats = np.minimum(
            party / self._starting_hit_points[0], foes / self._starting_hit_points[1]
        )
        return fractions

    def _has_stalled(self, progress: float, rounds: float) -> bool:
        """Return whether `progress` has long stopped increasing, as when trolls fight trolls."""
        if progress > self._best_progress + _MIN_PROGRESS:
            self._best_progress, self._best_progress_round, self._best_progress_steps = (
                progress,
                rounds,
                self.spent_steps,
            )
        is_long = rounds - self._best_progress_round > _STALLED_ROUNDS
        return is_long and self.spent_steps - self._best_progress_steps > _STALLED_STEPS * self._effort

    def _reduce_sample(self, remaining_context_steps: float, remaining_steps_per_fight: float) -> None:
        """Discard the last fights of the sample if the projected remaining costs exceed the target."""
        # Fewer fights need nearly as many contexts, so the cell cost is not reduced below a tenth of theirs.
        available_cell_steps = max(
            _TARGET_STEPS * self._effort - self.spent_steps - 1.5 * remaining_context_steps,
            remaining_context_steps / 10,
        )
        affordable_count = max(int(available_cell_steps / max(remaining_steps_per_fight, 1)), MIN_FIGHT_COUNT)
        affordable_share = max(_CONTEXT_TARGET_STEPS * self._effort - self.spent_steps, 0) / max(
            remaining_context_steps, 1
        )
        context_bound_count = int(self.sample_size * affordable_share ** (1 / _CONTEXT_GROWTH_EXPONENT))
        affordable_count = min(affordable_count, max(context_bound_count, _MIN_CONTEXT_BOUND_FIGHTS))
        context_fraction = min(MIN_FIGHT_COUNT / self.sample_size, 1) ** _CONTEXT_GROWTH_EXPONENT
        projected_steps = (
            self.spent_steps
            + remaining_context_steps * context_fraction
            + remaining_steps_per_fight * MIN_FIGHT_COUNT
        )
        if self._refusal_check_steps is None and projected_steps > 0.7 * self._max_steps:
            affordable_count = _FALLBACK_FIGHT_COUNT
        if affordable_count < self.sample_size:
            self.sample_size = affordable_count
            self._order.stop_from(affordable_count)
