"""The distribution of the number of rounds that repeated attacks take to kill a target.

Only totals below the hit points are tracked. A round kills from total d with the probability that it deals hp
- d or more, so every kill probability is a sum of positive terms. With p the round's damage as a power
series, the mean number of rounds is the mass below hp of 1 + p + p² + … = (1 + p)(1 + p²)(1 + p⁴)…

Where advantage or persistent damage carries into the next round, p is a matrix over the states in which a
round starts and ends, and the mean from h hit points solves m(h) = 1 + the sum of p(d) m(h - d).

A target with Regeneration or Undead Fortitude needs a Markov chain on its hit points. Its mean comes from
eliminating the states one by one (Grassmann, Taksar and Heyman), which never subtracts, so it stays accurate
where a kill takes 1e30 rounds.

A step of the chain is the attacks and then the start of the target's turn. Damage is never negative, so from
h hit points either the round's total d stays below h and leaves h - d, or some hit is the first to reach h.
After that hit the target is at 1 (it saved) or at 0, so two numbers for each h suffice. With w the damage
before a hit, and t(x) the probability that the hit deals x or more and is saved against, the probability of
being at 1 grows by the convolution (w * t)(h); likewise for 0. All of this is tracked separately by
`RoundState`, and by whether regeneration has been stopped.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from oddsmith.engine.combat.attacks import CRITICAL
from oddsmith.engine.combat.creatures import D20_FACES, NO_SURVIVAL, Survival
from oddsmith.engine.combat.damage_rolls import compute_damage_rolls
from oddsmith.engine.combat.rounds import DamageKey, Round, RoundState
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.clamping import clamp_probabilities
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.sums import CALL_COST, convolve
from oddsmith.engine.rules.actions import Regeneration

MAX_CHAIN_HIT_POINTS = 2_000
MAX_SITUATIONS = 16
_CELL_COST = 15

# Applied to every probability array: the identity, or the map to 1 for possible and 0 for impossible.
type _Transform = Callable[[Floats], Floats]


class _DamageResult(NamedTuple):
    stops_regeneration: bool
    # By damage, up to the target's hit points: row 0 if it would then make its save, row 1 if not.
    probabilities: Floats


class RoundProgress(NamedTuple):
    """The probabilities of the target's condition after all or part of a round."""

    # By the damage so far.
    dealt: Floats
    # By the hit points that it started with, once they are used up: row 0 for being at 1, row 1 for 0.
    downed: Floats


# By round state, and by whether regeneration is stopped.
type _ProgressByState = dict[tuple[RoundState, bool], RoundProgress]


def _compute_round_endings(
    attacks: Round, armor_class: int, hit_points: int, survival: Survival, *, possible_only: bool = False
) -> dict[RoundState, _ProgressByState]:
    """Return the end states of a round from each possible start state, beginning with a first round's."""
    budget, armor_classes = attacks.evaluator.budget, np.array([armor_class])
    transform: _Transform = np.sign if possible_only else np.asarray

    @cache
    def get_results(damage_key: DamageKey) -> list[_DamageResult]:
        """Return the cached damage results of `damage_key`."""
        return list(_iter_damage_results(damage_key, attacks, hit_points, survival, possible_only))

    endings: dict[RoundState, _ProgressByState] = {}
    queue = [RoundState()]
    for start in queue:
        check_limit(len(queue), MAX_SITUATIONS, "ways in which advantage can carry into the next round")
        reached = {(start, False): RoundProgress(np.ones(1), np.zeros((2, hit_points + 1)))}
        for step in attacks.list_steps():
            parts = defaultdict(list)
            for (round_state, stopped), progress in reached.items():
                for probability, damage_key, next_state in attacks.iter_branches(
                    step, round_state, armor_classes
                ):
                    for stops, probabilities in get_results(damage_key) if probability[0] else ():
                        parts[next_state, stopped or stops].append(
                            _apply_damage(progress, transform(probabilities * probability), budget)
                        )
            reached = {state: _merge_progress(components, transform) for state, components in parts.items()}
        endings[start] = reached
        queue += dict.fromkeys(round_state for round_state, _ in reached if round_state not in queue)
    return endings


def _build_transition_matrix(
    attacks: Round, armor_class: int, hit_points: int, survival: Survival, *, possible_only: bool = False
) -> Floats:
    """Return the transition matrix of a round. The first state is dead, and the last is undamaged.

    Between them is a state for each number of hit points in each `RoundState` in which a round can start.
    With `possible_only`, an entry is 1 if the transition is possible and otherwise 0, which cannot underflow.
    """
    limit_name = "hit points with Regeneration or Undead Fortitude"
    check_limit(hit_points, MAX_CHAIN_HIT_POINTS, limit_name)
    endings = _compute_round_endings(attacks, armor_class, hit_points, survival, possible_only=possible_only)
    starts, count = list(reversed(endings)), len(endings)
    check_limit(hit_points, MAX_CHAIN_HIT_POINTS // count, f"{limit_name}, when advantage carries over")
    attacks.evaluator.budget.spend(_CELL_COST * (hit_points * count) ** 2)
    chain = np.zeros(((hit_points + 1) * count,) * 2)
    for row, start in enumerate(starts):
        for (round_state, stopped), progress in endings[start].items():
            block = chain[row::count, starts.index(round_state) :: count]
            _add_turn(block, progress, Regeneration() if stopped else survival.regeneration)
    chain[:, count - 1] = chain[:, :count].sum(axis=1)
    chain = np.ascontiguousarray(chain[count - 1 :, count - 1 :])
    return np.sign(chain) if possible_only else chain


def _iter_damage_results(
    damage_key: DamageKey, attacks: Round, hit_points: int, survival: Survival, possible_only: bool
) -> Iterator[_DamageResult]:
    defences = attacks.get_defences(damage_key)
    rolls = compute_damage_rolls(
        attacks.build_damage_roll(damage_key),
        defences.affected_types | survival.watched_types,
        attacks.evaluator,
    )
    weights = rolls.probabilities
    if possible_only:
        rolls = rolls.add_tail_outcome()
        weights = np.ones(len(rolls.probabilities))
    if damage_key.outcome == CRITICAL:
        survival = survival._replace(fortitude=None)
    taken = np.minimum(rolls.compute_taken(defences), hit_points)
    failing_faces = survival.count_failing_faces(rolls, defences)
    by_save = np.array([D20_FACES - failing_faces, failing_faces]) / D20_FACES * weights
    stopping = rolls.has_damage_of(survival.regeneration.stopped_by, defences)
    for stops in (False, True):
        chosen = stopping == stops
        if chosen.any():
            probabilities = np.array([np.bincount(taken[chosen], row[chosen]) for row in by_save], np.float64)
            yield _DamageResult(stops, probabilities)


def _merge_progress(parts: Sequence[RoundProgress], transform: _Transform) -> RoundProgress:
    dealt = np.zeros(max(len(part.dealt) for part in parts))
    for part in parts:
        dealt[: len(part.dealt)] += part.dealt
    return RoundProgress(transform(dealt), transform(np.sum([part.downed for part in parts], axis=0)))


def _apply_damage(progress: RoundProgress, probabilities: Floats, budget: Budget) -> RoundProgress:
    budget.spend(3 * CALL_COST)
    dealt, (at_one, at_zero) = progress
    size = len(at_one)
    by_damage = probabilities.sum(axis=0)
    saved, failed = probabilities[:, 1:].sum(axis=1)
    downed = np.array([at_one * (by_damage[0] + saved), at_zero * by_damage.sum() + at_one * failed])
    for row, save_row in zip(downed, probabilities, strict=True):
        if save_row[1:].any():
            at_least = save_row[:0:-1].cumsum()[::-1]
            reaching = convolve(dealt, at_least, budget)[: size - 1]
            row[1 : 1 + len(reaching)] += reaching
    return RoundProgress(convolve(dealt, by_damage, budget)[: size - 1], downed)


def _add_turn(chain: Floats, progress: RoundProgress, regeneration: Regeneration) -> None:
    """Add to `chain` the transitions of `progress` followed by the start of the target's turn."""
    max_hit_points = len(chain) - 1
    at_one, at_zero = progress.downed
    padded = np.zeros(2 * max_hit_points + 1)
    padded[max_hit_points : max_hit_points + len(progress.dealt)] = progress.dealt
    # remaining[h, k] is the probability of h - k damage.
    remaining = sliding_window_view(padded, max_hit_points + 1)[:, ::-1].copy()
    remaining[:, 0] = 0
    remaining[:, 1] += at_one
    if regeneration.revives:
        remaining[:, 0] = at_zero
    else:
        chain[:, 0] += at_zero
    healed = min(regeneration.hit_points, max_hit_points)
    chain[:, healed:max_hit_points] += remaining[:, : max_hit_points - healed]
    chain[:, max_hit_points] += remaining[:, max_hit_points - healed :].sum(axis=1)


MIN_ROUND_COUNT = 10
MAX_ROUND_COUNT = 100
NEAR_CERTAIN_PROBABILITY = 0.999
_NEGLIGIBLE = 1e-17
_MIN_PROBABILITY = 1e-300


class KillOdds(NamedTuple):
    """The cumulative probability of a kill by round, and the mean number of rounds."""

    # Dead by the end of each round.
    by_round: Floats
    # None if it never kills.
    mean_rounds: float | None


def compute_kill_odds(
    attacks: Round,
    damage: Distribution,
    armor_class: int,
    hit_points: int,
    survival: Survival,
    rounds: int | None = None,
) -> KillOdds:
    """Return the odds that `attacks` kill the target: over `rounds`, or else until nearly certain.

    `damage` is `attacks.compute_damage(armor_class)`, which every caller has already.
    """
    budget = attacks.evaluator.budget
    if attacks.carries_over and not survival.is_active:
        return _compute_stateful_kill_odds(attacks, damage, armor_class, hit_points, rounds)
    if not survival.is_active:
        return KillOdds(
            _compute_kill_cdf(damage, hit_points, budget, rounds),
            _compute_mean_rounds(damage, hit_points, budget),
        )
    chain = _build_transition_matrix(attacks, armor_class, hit_points, survival)
    possible = _build_transition_matrix(attacks, armor_class, hit_points, survival, possible_only=True)
    return KillOdds(
        _compute_chain_kill_cdf(chain, possible, budget, rounds), _compute_chain_mean_rounds(chain, budget)
    )


def _get_round_limit(rounds: int | None, kill_probability: float) -> int:
    return rounds or (MIN_ROUND_COUNT if kill_probability >= NEAR_CERTAIN_PROBABILITY else MAX_ROUND_COUNT)


def _compute_kill_cdf(damage: Distribution, hit_points: int, budget: Budget, rounds: int | None) -> Floats:
    if rounds == 1:
        return damage.compute_at_least(np.array([hit_points]))
    survived = _truncate_pmf(damage, hit_points)
    finishing = damage.compute_at_least(np.arange(hit_points, 0, -1))
    kill_probability = finishing.item(0)
    surviving, probabilities = survived, [kill_probability]
    while len(probabilities) < _get_round_limit(rounds, kill_probability):
        if len(probabilities) > 1:
            surviving = _multiply_series(surviving, survived, hit_points, budget)
        kill_probability += surviving.dot(finishing[: len(surviving)])
        probabilities.append(kill_probability)
    return _clamp_kill_cdf(probabilities, damage, hit_points)


def _clamp_kill_cdf(probabilities: list[float], damage: Distribution, hit_points: int) -> Floats:
    """Make 0 and 1 mean impossible and certain. Carried state does not change a round's damage bounds."""
    clamped = clamp_probabilities(np.array(probabilities))
    clamped[: _count_survived_rounds(damage.high, hit_points, len(clamped))] = 0
    clamped[_count_survived_rounds(damage.low, hit_points, len(clamped)) :] = 1
    return clamped


def _count_survived_rounds(dealt: float, hit_points: int, max_count: int) -> int:
    """Return how many rounds of `dealt` damage `hit_points` survive, or `max_count` if `dealt` is 0."""
    if dealt >= hit_points:
        return 0
    return (hit_points - 1) // int(dealt) if dealt > 0 else max_count


def _compute_mean_rounds(damage: Distribution, hit_points: int, budget: Budget) -> float | None:
    first_positive_index = damage.outcomes.searchsorted(1)
    damage_probability = float(np.add.reduce(damage.probabilities[first_positive_index:]))
    if damage_probability < _MIN_PROBABILITY:
        return None
    # Count only rounds that deal damage, so that the series ends; each takes 1 / damage_probability rounds.
    power = _truncate_pmf(damage, hit_points) / damage_probability
    power[0] = 0
    visits = power.copy()
    visits[0] = 1
    # The minimum damage of the rounds in `power`.
    min_damage: int = damage.outcomes.item(first_positive_index)
    while 2 * min_damage < hit_points and np.add.reduce(power) > _NEGLIGIBLE:
        power, min_damage = _multiply_series(power, power, hit_points, budget), 2 * min_damage
        power[0] = 1
        visits = _multiply_series(visits, power, hit_points, budget)
        power[0] = 0
    return float(np.add.reduce(visits)) / damage_probability


def _compute_stateful_kill_odds(
    attacks: Round, damage: Distribution, armor_class: int, hit_points: int, rounds: int | None
) -> KillOdds:
    budget = attacks.evaluator.budget
    endings = _compute_round_endings(attacks, armor_class, hit_points, NO_SURVIVAL)
    starts, count = list(endings), len(endings)
    width = max(len(progress.dealt) for reached in endings.values() for progress in reached.values())
    # From each state: to each other with each survived damage, and the probability of h or more damage.
    survived, at_least = np.zeros((count, count, width)), np.zeros((count, hit_points + 1))
    for row, reached in enumerate(endings.values()):
        for (round_state, _), (dealt, downed) in reached.items():
            survived[row, starts.index(round_state), : len(dealt)] += dealt
            at_least[row] += downed.sum(axis=0)
    surviving = np.zeros((count, hit_points))
    surviving[0, 0] = 1
    kill_probability = 0.0
    probabilities: list[float] = []
    while len(probabilities) < _get_round_limit(rounds, kill_probability):
        kill_probability += float((surviving * at_least[:, :0:-1]).sum())
        probabilities.append(kill_probability)
        before, surviving = surviving, np.zeros_like(surviving)
        for row, column in product(range(count), repeat=2):
            surviving[column] += _multiply_series(before[row], survived[row, column], hit_points, budget)
    mean = _compute_stateful_mean_rounds(survived, at_least[:, 1], hit_points, budget)
    return KillOdds(_clamp_kill_cdf(probabilities, damage, hit_points), mean)


def _compute_stateful_mean_rounds(
    survived: Floats, damage_probability: Floats, hit_points: int, budget: Budget
) -> float | None:
    """Return the mean rounds to kill. `damage_probability` is that of any damage, by start state."""
    if damage_probability.max() < _MIN_PROBABILITY:
        return None
    budget.spend(hit_points * (CALL_COST / 4 + survived.size))
    count, _, width = survived.shape
    transitions = survived[:, :, 0] * (1 - np.eye(count))
    # The expected rounds without damage in each state before the next damage.
    expected_visits = np.linalg.inv(np.diag(damage_probability + transitions.sum(axis=1)) - transitions)
    onward = expected_visits @ survived[:, :, :0:-1].transpose(0, 2, 1).reshape(count, (width - 1) * count)
    waiting_rounds = expected_visits.sum(axis=1)
    means = np.zeros((width - 1 + hit_points, count))
    for lower in range(hit_points):
        means[lower + width - 1] = waiting_rounds + onward @ means[lower : lower + width - 1].ravel()
    return float(means[-1, 0])


def _truncate_pmf(damage: Distribution, hit_points: int) -> Floats:
    count = damage.outcomes.searchsorted(hit_points)
    return np.bincount(damage.outcomes[:count], damage.probabilities[:count], 1).astype(
        np.float64, copy=False
    )


def _multiply_series(left: Floats, right: Floats, length: int, budget: Budget) -> Floats:
    budget.spend(CALL_COST / 4)
    return convolve(left, right, budget)[:length]


def _compute_chain_kill_cdf(
    chain: Floats, possible_steps: Floats, budget: Budget, rounds: int | None
) -> Floats:
    budget.spend((rounds or MAX_ROUND_COUNT) * (CALL_COST + chain.size))
    surviving = np.zeros(len(chain))
    surviving[-1] = 1
    reachable = surviving.copy()
    kill_probability, can_die = 0.0, False
    probabilities: list[float] = []
    possible, certain = [], []
    while len(probabilities) < _get_round_limit(rounds, kill_probability):
        # Row 0 is empty, so entry 0 holds only those who died in this round.
        surviving, reachable = surviving @ chain, np.sign(reachable @ possible_steps)
        kill_probability += surviving[0]
        can_die = can_die or bool(reachable[0])
        probabilities.append(kill_probability)
        possible.append(can_die)
        certain.append(not reachable[1:].any())
    return clamp_probabilities(
        np.array(probabilities), possible=np.array(possible), certain=np.array(certain)
    )


def _compute_chain_mean_rounds(chain: Floats, budget: Budget) -> float | None:
    starts, ends = chain[1:, 1:].nonzero()
    max_loss, max_gain = int((starts - ends).max(initial=0)), int((ends - starts).max(initial=0))
    budget.spend(len(chain) * (CALL_COST + 2 * max_loss * max_gain))
    chain = chain.copy()
    # From each state, until the next one that has not been removed.
    rounds = np.ones(len(chain))
    mean = math.inf
    for state in range(1, len(chain)):
        sources, onward = slice(state + 1, state + 1 + max_loss), slice(state + 1, state + 1 + max_gain)
        exit_probability = float(chain[state, 0] + chain[state, onward].sum())
        # What cannot be killed from here cannot be killed from more hit points either.
        if exit_probability < _MIN_PROBABILITY * rounds[state]:
            return None
        mean = float(rounds[state] / exit_probability)
        entry_probabilities = chain[sources, state]
        chain[sources, onward] += np.outer(entry_probabilities, chain[state, onward] / exit_probability)
        chain[sources, 0] += entry_probabilities * (chain[state, 0] / exit_probability)
        rounds[sources] += entry_probabilities * mean
    return mean
