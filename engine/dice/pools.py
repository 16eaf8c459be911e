"""Pools that keep or drop dice: a mixture of `compute_kept_sum` over the pool's configurations."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import product

import numpy as np

from oddsmith.engine.dice.explosions import ModifiedDie
from oddsmith.engine.dice.faces import (
    compute_kept_range,
    compute_score_bounds,
    score_distribution,
    score_faces,
)
from oddsmith.engine.dice.hazards import IdenticalDice
from oddsmith.engine.dice.keep import compute_kept_sum, estimate_keep_cost
from oddsmith.engine.dice.nodes import Pool, Scoring
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.bounds import add_bounds, multiply_bounds
from oddsmith.engine.probability.distribution import (
    Bounds,
    Distribution,
    Remainder,
    build_constant,
    build_distribution,
    check_size,
    compute_hull,
    merge_remainders,
)
from oddsmith.engine.probability.operators import combine
from oddsmith.engine.probability.sums import (
    CALL_COST,
    MAX_MIXTURE_OUTCOMES,
    add,
    add_all,
    combine_copies,
    mix,
    repeat,
)

_CONFIGURATION_COST = 10 * CALL_COST


# The groups of dice in the pool, and the joint probability of those groups and each score from additional
# dice that are certain to be kept.
_Case = tuple[tuple[IdenticalDice, ...], dict[int, float]]


def compute_selected_total(
    pool: Pool, members: Sequence[tuple[Distribution, ModifiedDie]], tolerance: float, budget: Budget
) -> Distribution:
    """Return the distribution of a `pool` that keeps or drops. `members` has each group's count and die."""
    sizes = [count.constant_value if die.is_single_die else None for count, die in members]
    if None not in sizes:
        groups = [
            IdenticalDice(die.compute_total(None), size)
            for (_, die), size in zip(members, sizes, strict=True)
            if size
        ]
        return _compute_configuration_total(pool, groups, budget)
    group_cases = [_enumerate_cases(pool, count, die, budget) for count, die in members]
    budget.require(_CONFIGURATION_COST * math.prod(map(len, group_cases)))
    parts, outcome_count = [], 0
    configurations = [
        (cases, [group for groups, _ in cases for group in groups]) for cases in product(*group_cases)
    ]
    budget.require(sum(_estimate_configuration_cost(pool, groups) for _, groups in configurations))
    for cases, groups in budget.iter_scattered(configurations):
        part = _compute_configuration_total(pool, groups, budget)
        for _, extra_pmf in cases:
            part = add(
                part,
                build_distribution(np.array(list(extra_pmf)), np.array(list(extra_pmf.values()))),
                budget,
            )
        parts.append((1.0, part))
        outcome_count += len(part.outcomes)
        check_limit(
            outcome_count, MAX_MIXTURE_OUTCOMES, "results over all the ways in which the dice can land"
        )
    total = mix(parts, budget)

    if not any((die.is_unbounded and count.high) or count.remainder for count, die in members):
        return total
    unlisted = compute_hull(_iter_unlisted_bounds(pool, members))
    low, high = compute_hull([(total.low, total.high), unlisted]) or (total.low, total.high)
    omitted_probability = sum(
        tolerance * die.is_unbounded + (count.remainder or (0,))[0] for count, die in members
    )
    return total._replace(
        remainder=merge_remainders((total.remainder, Remainder(omitted_probability, low, high, unlisted)))
    )


def _iter_unlisted_bounds(
    pool: Pool, members: Sequence[tuple[Distribution, ModifiedDie]]
) -> Iterator[Bounds]:
    """Yield bounds on the unlisted totals, for each way in which `pool` can exceed the truncation."""
    depth = _compute_selection_depth(pool)
    score_ranges = [_compute_die_score_bounds(pool, die) for _, die in members]
    # Besides its repeating faces, each chain has at most a first die and a last die.
    other_bounds = reduce(
        add_bounds,
        (
            multiply_bounds((0, 2 * count.high), die_bounds)
            for (count, _), die_bounds in zip(members, score_ranges, strict=True)
        ),
    )
    for count, die in members:
        if die.is_unbounded and count.high:
            repeating = compute_score_bounds(
                pool.scoring, (die.repeating_faces.low, die.repeating_faces.high)
            )
            other_bounds = add_bounds(other_bounds, multiply_bounds((0, math.inf), repeating))
    for (count, die), die_bounds in zip(members, score_ranges, strict=True):
        # If a fixed number of dice is kept, dice beyond that number produce no new total.
        if die.is_unbounded and count.high and not _has_fixed_keep_count(pool):
            repeating = compute_score_bounds(
                pool.scoring, (die.repeating_faces.low, die.repeating_faces.high)
            )
            if repeating != (0, 0):
                min_kept_count = max(die.truncation_depth - depth, 0)
                yield _widen_bounds(multiply_bounds((min_kept_count, math.inf), repeating), other_bounds)
        if (unlisted_counts := count.unlisted_bounds) and not _has_fixed_keep_count(pool):
            yield _widen_bounds(
                multiply_bounds((max(unlisted_counts[0] - depth, 0), unlisted_counts[1]), die_bounds),
                other_bounds,
            )
        elif unlisted_counts and min(unlisted_counts[0], count.outcomes[-1]) < depth:
            any_die_bounds = compute_hull(score_ranges) or die_bounds
            yield multiply_bounds(
                (0, min(select.amount for select in pool.selects if select.action == "keep")), any_die_bounds
            )


def _widen_bounds(total: Bounds, others: Bounds) -> Bounds:
    return total[0] + min(others[0], 0), total[1] + max(others[1], 0)


def _compute_die_score_bounds(pool: Pool, die: ModifiedDie) -> Bounds:
    faces = [face for _, groups in die.iter_configurations(1, 0) for face, copies in groups if copies]
    return compute_score_bounds(
        pool.scoring, (min(face.low for face in faces), max(face.high for face in faces))
    )


def _has_fixed_keep_count(pool: Pool) -> bool:
    return any(select.action == "keep" for select in pool.selects)


def _compute_selection_depth(pool: Pool) -> int:
    """Return the sum of the amounts that `pool` keeps and drops, plus 1."""
    return sum(select.amount for select in pool.selects) + 1


def _enumerate_cases(pool: Pool, count: Distribution, die: ModifiedDie, budget: Budget) -> list[_Case]:
    """Return the configurations of one group, merging those that are equivalent under selection.

    Copies of one face beyond the selection depth are either all dropped or all kept.
    """
    depth = _compute_selection_depth(pool)
    max_copies = math.inf if any(select.end == "middle" for select in pool.selects) else depth
    cases: dict[tuple[tuple[int, int], ...], _Case] = {}
    budget.require(CALL_COST * len(count.outcomes))
    for size, size_probability in budget.iter_scattered(
        list(zip(count.outcomes.tolist(), count.probabilities.tolist(), strict=True))
    ):
        for probability, configuration in die.iter_configurations(size, depth):
            budget.spend(CALL_COST)
            groups, extra_score = [], 0
            for face, copies in configuration:
                if copies > max_copies and face.low == face.high:
                    extra_score += (
                        0
                        if _has_fixed_keep_count(pool)
                        else (copies - depth) * int(score_faces(pool.scoring, face.outcomes)[0])
                    )
                    copies = depth
                if copies:
                    groups.append(IdenticalDice(face, copies))
            check_size(0, extra_score, extra_score)
            key = tuple((id(face), copies) for face, copies in groups)
            extra_pmf = cases.setdefault(key, (tuple(groups), defaultdict(float)))[1]
            extra_pmf[extra_score] += size_probability * probability
    return list(cases.values())


def _estimate_configuration_cost(pool: Pool, groups: Sequence[IdenticalDice]) -> float:
    """Return a lower bound on the cost of `_compute_configuration_total`."""
    size = sum(group.size for group in groups)
    start, stop = compute_kept_range(pool.selects, size)
    if not 1 < stop - start < size:
        return 0
    face_count = max(len(group.die.outcomes) for group in groups)
    return estimate_keep_cost(
        face_count, min(size - start, stop), stop - start, 0 if pool.scoring else face_count - 1
    )


def _compute_configuration_total(pool: Pool, groups: Sequence[IdenticalDice], budget: Budget) -> Distribution:
    size = sum(group.size for group in groups)
    start, stop = compute_kept_range(pool.selects, size)
    if start == stop:
        return build_constant(0)
    if stop - start == size:
        totals = (repeat(score_distribution(pool.scoring, die), copies, budget) for die, copies in groups)
        return add_all(totals, budget)
    if start == size - 1 or stop == 1:
        combine_extreme = partial(combine, "min" if stop == 1 else "max", budget=budget)
        return score_distribution(
            pool.scoring,
            reduce(combine_extreme, (combine_copies(die, copies, combine_extreme) for die, copies in groups)),
        )
    total = compute_kept_sum(groups, start, stop, pool.scoring, budget)
    omitted_probabilities = [copies * die.remainder.probability for die, copies in groups if die.remainder]
    if not omitted_probabilities:
        return total
    bounds = _compute_kept_bounds(pool.scoring, groups, start, stop, -math.inf)
    unlisted = _compute_unlisted_kept_bounds(pool.scoring, groups, start, stop)
    return total._replace(
        remainder=merge_remainders(
            (Remainder(sum(omitted_probabilities), *bounds, unlisted), total.remainder)
        )
    )


def _compute_unlisted_kept_bounds(
    scoring: Scoring | None, groups: Sequence[IdenticalDice], start: int, stop: int
) -> Bounds | None:
    """Return the range of the totals that require a die with an unlisted face, or None.

    If such a die ranks above every kept die, its highest listed face gives the same total.
    """
    floors = [
        min(die.unlisted_bounds[0], die.outcomes.item(-1) + 1) for die, _ in groups if die.unlisted_bounds
    ]
    if not floors:
        return None
    if scoring and all(test.face < min(floors) - 1 for test in (*scoring.successes, *scoring.failures)):
        return None
    return _compute_kept_bounds(scoring, groups, start, stop, min(floors))


def _compute_kept_bounds(
    scoring: Scoring | None, groups: Sequence[IdenticalDice], start: int, stop: int, floor: float
) -> Bounds:
    """Return the range of the total, given that the highest kept die is at least `floor`."""
    lows = _expand_sorted_faces([(die.low, size) for die, size in groups])[start:stop]
    highs = _expand_sorted_faces([(die.high, size) for die, size in groups])[start:stop]
    lows[-1] = min(max(lows[-1], floor), highs[-1])
    if scoring is None:
        return float(sum(lows)), float(sum(highs))
    die_bounds = [compute_score_bounds(scoring, faces) for faces in zip(lows, highs, strict=True)]
    return float(sum(low for low, _ in die_bounds)), float(sum(high for _, high in die_bounds))


def _expand_sorted_faces(face_counts: Sequence[tuple[float, int]]) -> list[float]:
    faces: list[float] = []
    for face, size in sorted(face_counts):
        faces += [face] * size
    return faces
