"""An adventuring day: a sequence of fights, each of which starts from the party's state after the last.

Each stage is resampled from the final states of the fights won before it, so its results are conditional on
reaching it. The probability of an event over the day is the sum, over the stages, of the probability of
reaching the stage times the fraction of its fights that end the day with the event having occurred.
"""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Bools
from oddsmith.engine.simulation.compiled import Reserve
from oddsmith.engine.simulation.cost_control import MAX_SIMULATION_STEPS, MIN_FIGHT_COUNT
from oddsmith.engine.simulation.fight import (
    FightResults,
    FightSetup,
    PartyState,
    replay_fight,
    simulate_fights,
)
from oddsmith.engine.simulation.rests import RestProcessor
from oddsmith.engine.simulation.state import CombatEvent

SHORT_REST, LONG_REST = "short rest", "long rest"
# Large enough that no two stages of any day share a seed.
_STAGE_SEED_STRIDE = 1_000
# The fraction of a query's budget for fights. The remainder is for rests.
_FIGHT_BUDGET_FRACTION = 0.8
# The multiple of its proportional share of the day's step limit that one stage may take.
_MAX_STAGE_OVERRUN = 2
# Below this size a smaller sample saves little, so the remaining stages will cost as much as the earlier.
_MIN_SHRINKABLE_SAMPLE_SIZE = 2 * MIN_FIGHT_COUNT
# Healing between fights compares every healer with every target, which is quadratic in party size.
MAX_DAY_PARTY_SIZE = 60


class Stage(NamedTuple):
    """One fight of a day. The party is the same in all."""

    setup: FightSetup
    # Its estimated relative difficulty, which determines its share of the party's resources.
    weight: float
    rests_before: tuple[str, ...] = ()


class Day(NamedTuple):
    """The stages of an adventuring day, and its rule for Hit Dice."""

    stages: Sequence[Stage]
    # A long rest restores all Hit Dice, and not half.
    restores_all_hit_dice: bool = True

    def compute_reserve(self, index: int) -> Reserve:
        """Return the reserve at stage `index`: the later fights' share of the weight between two rests."""

        def compute_later_fraction(*rests: str) -> float:
            """Return the later stages' fraction of the weight of the segment that `rests` delimit."""
            segment = self._find_segment(index, rests)
            weights = [self.stages[stage_index].weight for stage_index in segment]
            return sum(weights[index - segment.start + 1 :]) / sum(weights)

        return Reserve(compute_later_fraction(LONG_REST), compute_later_fraction(LONG_REST, SHORT_REST))

    def compute_max_steps(self, index: int, spent_steps: float) -> float:
        """Return the step limit of the stage at `index`, after earlier stages took `spent_steps`."""
        weights = [stage.weight for stage in self.stages[index:]]
        share = min(_MAX_STAGE_OVERRUN * max(weights[0] / sum(weights), 1 / len(weights)), 1)
        return share * (MAX_SIMULATION_STEPS - spent_steps)

    def estimate_steps(self, stage_count: int, spent_steps: float) -> float:
        """Extrapolate the day's steps from the `spent_steps` of its first `stage_count` stages."""
        weights = [stage.weight for stage in self.stages]
        return spent_steps * min(len(weights) / stage_count, sum(weights) / sum(weights[:stage_count]))

    def list_remaining_rests(self, index: int) -> list[tuple[str, ...]]:
        """Return the rests before each fight after stage `index`, up to the next long rest."""
        return [
            stage.rests_before
            for stage in self.stages[index + 1 : self._find_segment(index, (LONG_REST,)).stop]
        ]

    def _find_segment(self, index: int, rests: Sequence[str]) -> range:
        """Return the range of stages around `index` that none of `rests` interrupts."""

        def is_contiguous(stage_index: int) -> bool:
            """Return whether none of `rests` precedes the stage at `stage_index`."""
            return set(rests).isdisjoint(self.stages[stage_index].rests_before)

        earlier = list(takewhile(is_contiguous, range(index, 0, -1)))
        later = list(takewhile(is_contiguous, range(index + 1, len(self.stages))))
        return range(index - len(earlier), index + len(later) + 1)


class StageResults(NamedTuple):
    """The results of one stage, conditional on the party reaching it."""

    # The probability that the party has won all earlier fights.
    reach_probability: float
    # How the party began each fight; None for the first stage.
    start: PartyState | None
    fights: FightResults
    # For each member and fight, whether it has dropped so far that day.
    dropped_so_far: Bools
    # The number of starting states that came from distinct fights.
    distinct_start_count: int
    # Only in a replay: the events before the fight, and during it.
    rest_events: Sequence[CombatEvent] = ()
    fight_events: Sequence[CombatEvent] = ()


def simulate_day(day: Day, budget: Budget, fight_count: int) -> list[StageResults]:
    """Simulate `day` `fight_count` times, and return the results of each stage that the party reaches."""
    return _run_stages(
        day, budget, fight_count, lambda setup, count: (simulate_fights(setup, budget, count), [])
    )


def replay_day(day: Day, budget: Budget) -> list[StageResults]:
    """Simulate `day` once, and return the results of each stage with its events."""
    return _run_stages(day, budget, 1, lambda setup, _: replay_fight(setup, budget))


def compute_day_probability(
    results: Sequence[StageResults], has_occurred: Callable[[StageResults], Bools]
) -> float:
    """Return the probability that `has_occurred` is true of the fight that ends the day."""
    *earlier, last = results
    earlier_probability = sum(
        stage.reach_probability * float((has_occurred(stage) & ~stage.fights.won).mean()) for stage in earlier
    )
    return min(earlier_probability + last.reach_probability * float(has_occurred(last).mean()), 1.0)


def _run_stages(
    day: Day,
    budget: Budget,
    fight_count: int,
    run_fights: Callable[[FightSetup, int], tuple[FightResults, list[CombatEvent]]],
) -> list[StageResults]:
    party_size = sum(creature_group.size for creature_group in day.stages[0].setup.party)
    check_limit(party_size, MAX_DAY_PARTY_SIZE, "party members over several fights")
    results: list[StageResults] = []
    for index, stage in enumerate(day.stages):
        spent_steps = sum(result.fights.step_count for result in results)
        setup = stage.setup._replace(
            reserve=day.compute_reserve(index),
            seed=stage.setup.seed + _STAGE_SEED_STRIDE * index,
            effort=stage.setup.effort * _FIGHT_BUDGET_FRACTION / len(day.stages),
            max_steps=day.compute_max_steps(index, spent_steps),
        )
        if not results:
            first, events = run_fights(setup, fight_count)
            results.append(StageResults(1.0, None, first, first.dropped, len(first.won), (), events))
            continue
        last = results[-1]
        if not len(won := np.flatnonzero(last.fights.won)):
            break
        if len(last.fights.won) < _MIN_SHRINKABLE_SAMPLE_SIZE:
            check_limit(day.estimate_steps(index, spent_steps), MAX_SIMULATION_STEPS, "steps of arithmetic")
        origins = np.resize(won, min(fight_count, len(last.fights.won)))
        rest_processor = _process_rests(day, index, last.fights.party.select_fights(origins), setup, budget)
        # The day's margin is that of its smallest sample, so a larger one would gain little.
        fights, events = run_fights(setup._replace(start=rest_processor.state), len(origins))
        columns = np.arange(len(fights.won)) % len(origins)
        results.append(
            StageResults(
                last.reach_probability * len(won) / len(last.fights.won),
                rest_processor.state.select_fights(columns),
                fights,
                last.dropped_so_far[:, origins[columns]] | fights.dropped,
                min(len(won), last.distinct_start_count, len(fights.won)),
                rest_processor.events,
                events,
            )
        )
    return results


def _process_rests(
    day: Day, index: int, state: PartyState, setup: FightSetup, budget: Budget
) -> RestProcessor:
    """Apply the rests and healing before stage `index` to a copy of `state`."""
    processor = RestProcessor(state, setup.party, setup.seed + _STAGE_SEED_STRIDE // 2, budget)
    remaining_rests = day.list_remaining_rests(index)
    for rest in day.stages[index].rests_before:
        if rest == LONG_REST:
            processor.take_long_rest(day.restores_all_hit_dice)
        else:
            processor.take_short_rest()
            processor.use_recovery_features(on_short_rest=True, is_last_chance=not any(remaining_rests))
    processor.use_recovery_features(on_short_rest=False, is_last_chance=not remaining_rests)
    processor.heal_party(setup.reserve)
    processor.heal_unconscious()
    # A healer who was at 0 hit points can act only now.
    processor.heal_party(setup.reserve)
    return processor
