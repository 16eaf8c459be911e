"""The distribution of the sum of a pool's kept dice, without enumerating the pool.

Faces are traversed from the kept end. Each unassigned die shows the current face with its hazard, P(face) /
P(this face or a later one), so the number that do is binomial. The state is the number of assigned dice of
each family; the last state, in which all kept dice are assigned, is absorbing. Each face has a transition
matrix from state (column) to state (row). Every term is positive, so tails have a small relative error. This
is the algorithm of `by_face`, specialized for few states and dense sums.

The sums are stored in one buffer, with a row for each state. At each face, the window on each row starts at
the sum for "every kept die shows this face". Assigning dice then shifts no sum within its window, so a face
is one matrix product over all sums.

Most faces of an unbounded die are processed in one step. Above some total, the highest k dice are less
probable than the tail that is already truncated, so such totals are omitted too. Fewer than k dice can then
show a face above 1/k of that total. Their number is binomial, and their sum is a plain convolution.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.faces import score_faces
from oddsmith.engine.dice.hazards import DiceFamily, IdenticalDice, collect_faces, partition_into_families
from oddsmith.engine.dice.nodes import Scoring
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.binomial import (
    PASCAL_ROWS,
    build_pascal_triangle,
    compute_binomial_pmf,
    compute_binomial_row,
)
from oddsmith.engine.probability.clamping import MIN_PROBABILITY
from oddsmith.engine.probability.distribution import (
    Distribution,
    Remainder,
    build_distribution,
    check_size,
    compute_cumulative_sum,
)
from oddsmith.engine.probability.sums import compute_convolution_power, convolve, repeat

_FACE_COST = 6_000
_CELL_COST = 25
_MULTIPLY_COST = 0.05


def estimate_keep_cost(
    face_count: int,
    state_count: int,
    kept_count: int,
    score_span: int,
    family_count: int = 1,
    cell_count: int = 0,
) -> float:
    """Estimate the steps to traverse `face_count` faces. `score_span` is one die's range of scores."""
    work = state_count * (state_count * _MULTIPLY_COST + 1) * (kept_count - 1) * score_span / 2
    return (
        20 * _FACE_COST
        + face_count * family_count * (_FACE_COST + work)
        + face_count * _CELL_COST * cell_count
    )


def count_transition_cells(state_count: int, depth: int, dice_count: int) -> int:
    """Return the number of table cells that a family of `dice_count` dice needs at each face."""
    return state_count**2 + min(depth, dice_count + 1) * dice_count


_MIN_PREFIX_DIE_FACES = 30


class FacePrefix(NamedTuple):
    """The state distribution after the highest faces of an unbounded die, computed in one step."""

    # The number of faces processed, from the highest.
    face_count: int
    # For 0, 1, 2... assigned dice: the joint probability of that count and each sum.
    sums: list[Floats]
    # Sums above `max_sum` are omitted, and have at most `omitted_probability` in total.
    max_sum: int
    omitted_probability: float


def _compute_face_prefix(group: IdenticalDice, kept_count: int, budget: Budget) -> FacePrefix | None:
    """Return the prefix for keeping the highest `kept_count` dice of `group`, or None if none applies.

    Scores are relative to the lowest face.
    """
    die, size = group
    if die.remainder is None or die.high < math.inf or size > PASCAL_ROWS:
        return None
    if len(die.outcomes) < max(_MIN_PREFIX_DIE_FACES, die.span / 2):
        return None
    # Union bound: the highest k dice are one of the C(size, k) subsets of k dice.
    tail_threshold = die.remainder.probability / math.comb(size, kept_count)
    if tail_threshold < 1e-290:
        return None
    scores, row = die.outcomes - die.outcomes.item(0), np.zeros(die.span)
    row[scores] = die.probabilities
    tail = compute_cumulative_sum(compute_convolution_power(row, kept_count, budget)[::-1])
    max_sum = len(tail) - 1 - int(tail.searchsorted(tail_threshold))
    last_kept_face = max_sum // kept_count
    face_count = int(np.count_nonzero(scores > last_kept_face))
    high_probability, low_probability = (
        float(row[last_kept_face + 1 :].sum()),
        float(row[: last_kept_face + 1].sum()),
    )
    if not high_probability:
        return None
    row[: last_kept_face + 1] = 0
    row /= high_probability
    sums = [np.ones(1), row]
    while len(sums) < kept_count:
        sums.append(convolve(sums[-1], row, budget)[: max_sum + 1])
    count_pmf = compute_binomial_row(size, high_probability, low_probability).tolist()
    weighted = [sum_pmf[: max_sum + 1] * count_pmf[count] for count, sum_pmf in enumerate(sums)]
    return FacePrefix(face_count, weighted, max_sum, die.remainder.probability)


MAX_CELLS = 10_000_000
_TABLE_BATCH_CELLS, _FORMULA_BATCH_CELLS = 12_000, 25_000

# The signature of `compute_binomial_pmf`: from dice counts and hazards, the probability that each number of
# dice shows the face.
CountPmfFunction = Callable[[Ints, Floats, Floats, int], Floats]


def _enumerate_transient_states(families: Sequence[DiceFamily], depth: int) -> Ints:
    """Return each state with fewer than `depth` assigned dice, as a row with a column for each family."""
    if len(families) == 1:
        return np.arange(depth)[:, None]
    states: list[tuple[int, ...]] = [()]
    for family in families:
        max_count = family.size
        check_limit(len(states) * min(max_count + 1, depth), MAX_CELLS**0.5 * 50, "states for keeping dice")
        states = [
            (*state, count) for state in states for count in range(min(max_count + 1, depth - sum(state)))
        ]
    return np.array(states)


def _compute_binomial_support(trial_counts: Ints, hazard: Floats, survival: Floats, max_count: int) -> Floats:
    """Return 1 where the binomial probability is mathematically nonzero, and 0 elsewhere."""
    success_counts, trial_counts = np.arange(max_count + 1), trial_counts[..., None]
    can_succeed, can_fail = (
        (success_counts == 0) | (hazard[..., None] > 0),
        (success_counts == trial_counts) | (survival[..., None] > 0),
    )
    return np.where((success_counts <= trial_counts) & can_succeed & can_fail, 1.0, 0.0)


def _build_table_transitions(
    families: Sequence[DiceFamily], assigned: Ints, depth: int, count_pmf: CountPmfFunction
) -> list[Iterator[Floats]]:
    """Return for each of `families` an iterator over its transition matrices, one for each face."""
    cell_count = sum(count_transition_cells(len(assigned), depth, family.size) for family in families)
    batch_size = _TABLE_BATCH_CELLS // cell_count + 1
    return [
        _iter_table_transitions(family, index, assigned, depth, count_pmf, batch_size)
        for index, family in enumerate(families)
    ]


def _iter_table_transitions(
    family: DiceFamily, index: int, assigned: Ints, depth: int, count_pmf: CountPmfFunction, batch_size: int
) -> Iterator[Floats]:
    family_counts = assigned[:, index]
    # One more than the largest possible count, so that unreachable states can index a zero column.
    max_count = family.size + 1
    unassigned = np.maximum(family.active_counts[:, None] - np.arange(min(max_count, depth)), 0)
    hazard, survival = family.hazard[:, None], (family.survival + (family.hazard == 0))[:, None]
    increments = family_counts[:, None] - family_counts
    reachable = increments >= 0
    if assigned.shape[1] > 1:
        reachable &= sum(abs(column[:, None] - column) for column in assigned.T) == increments
    table_indices = family_counts * (max_count + 1) + np.where(reachable, increments, max_count)
    is_absorbing = np.arange(max_count + 1) >= depth - assigned.sum(axis=1)[:, None]
    for face_slice in (slice(first, first + batch_size) for first in range(0, len(hazard), batch_size)):
        table = count_pmf(unassigned[face_slice], hazard[face_slice], survival[face_slice], max_count)
        transitions = np.zeros((len(table), len(assigned) + 1, len(assigned) + 1))
        transitions[:, :-1, :-1] = table.reshape(len(table), -1).take(table_indices, axis=1)
        transitions[:, -1, :-1] = np.vecdot(
            table if assigned.shape[1] == 1 else table[:, family_counts], is_absorbing.astype(np.float64)
        )
        transitions[:, -1, -1] = 1
        yield from transitions


def _can_use_formula(family: DiceFamily, depth: int) -> bool:
    """Return whether no significant term can underflow in `_iter_formula_transitions`."""
    min_hazard: float = min(family.hazard.tolist())
    min_survival: float = min(family.survival[:-1].tolist(), default=1)
    return family.size <= PASCAL_ROWS and min_hazard**depth * min_survival**family.size > 1e-200


def _iter_formula_transitions(family: DiceFamily, depth: int) -> Iterator[Floats]:
    """Yield the transition matrix of each face for a pool that is one `family`, in closed form.

    Of n dice, i assigned become j with probability C(n - i, n - j) * hazard ** j * survival ** (n - j) /
    hazard ** i.
    """
    size = family.size
    assigned = np.arange(size + 1)
    all_in_range = family.active_counts.item(0) == size
    batch_size = _FORMULA_BATCH_CELLS // (depth * (depth if all_in_range else len(assigned))) + 1
    for first in range(0, len(family.hazard), batch_size):
        hazard, survival = (
            family.hazard[first : first + batch_size, None],
            family.survival[first : first + batch_size, None],
        )
        hazard_powers = hazard**assigned
        if all_in_range:
            coefficients = build_pascal_triangle()[size::-1, size::-1][: depth + 1].T.copy()
            weights = hazard_powers * survival ** assigned[::-1]
            absorbed = weights[:, depth:].dot(coefficients[depth:])
        else:
            differences = family.active_counts[first : first + batch_size, None] - assigned
            unassigned = np.maximum(differences, 0)
            coefficients = build_pascal_triangle()[unassigned[:, None, : depth + 1], unassigned[..., None]]
            weights = hazard_powers * survival**unassigned * (differences >= 0)
            absorbed = (weights[:, None, depth:] @ coefficients[:, depth:])[:, 0]
        transitions = weights[:, : depth + 1, None] * coefficients[..., : depth + 1, :]
        transitions[:, -1] = absorbed
        transitions /= hazard_powers[:, None, : depth + 1]
        transitions[:, -1, -1] = 1
        yield from transitions


_CACHE_CELL_COUNT = 8_000
_ALL, _FLOAT = slice(None), np.dtype(np.float64)
# `dot` has less call overhead than `@`, but copies a strided view.
_MIN_MATMUL_STATES = 16


def _propagate_sums(
    transitions: Sequence[Iterator[Floats]],
    scores: Sequence[int],
    kept_counts: Sequence[int],
    prefix: FacePrefix | None = None,
    ceiling: float | None = None,
) -> Floats:
    """Apply each face's `transitions`, and return the probability of each final sum.

    `kept_counts` holds the number of kept dice in each state.
    """
    kept_count, state_count = kept_counts[-1], len(kept_counts)
    extents = _compute_sum_extents(scores, kept_count, prefix)
    margin = max(extents)[0]
    row_length = (
        margin + (kept_count * scores[0] + prefix.max_sum if prefix else kept_count * max(scores)) + 1
    )
    sums = np.zeros(state_count * row_length)
    sums[margin] = 1
    for state, probabilities in enumerate(prefix.sums if prefix else ()):
        sums[state * row_length :][: len(probabilities)] = probabilities
    # If each state has one more kept die than the previous one, the windows have a constant stride.
    is_strided = state_count == kept_count + 1 and kept_counts[1] == 1

    def get_windows(face: int, extent_below: int, extent_above: int) -> tuple[Floats, Ints | slice]:
        """Return a view of the sums, and the rows of it that are the states' windows at `face`."""
        first, width = margin - extent_below, extent_below + extent_above + 1
        if is_strided:
            return np.ndarray(
                (state_count, width), _FLOAT, sums, 8 * first, (8 * (row_length + face), 8)
            ), _ALL
        starts = np.array(
            [first + state * row_length + face * count for state, count in enumerate(kept_counts)]
        )
        return np.ndarray((len(sums) - width + 1, width), _FLOAT, sums, 0, (8, 8)), starts

    chunk_size = max(_CACHE_CELL_COUNT // state_count, 128)
    for face, (extent_below, extent_above), *matrices in zip(
        scores[:-1], extents, *transitions, strict=False
    ):
        windows, rows = get_windows(face, extent_below, extent_above)
        if extent_below + extent_above < chunk_size:
            windows[rows] = _apply_transitions(windows[rows], matrices, ceiling)
            continue
        # Process the sums in chunks that fit in the CPU cache.
        for column in range(0, extent_below + extent_above + 1, chunk_size):
            if is_strided and column > extent_below and not prefix:
                # States with few dice cannot have reached high sums, and no transition leads back to them.
                rows = slice((column - extent_below) * (kept_count - 1) // extent_above, None)
            cells = rows, slice(column, column + chunk_size)
            chunk_matrices = [matrix[rows, rows] for matrix in matrices] if is_strided else matrices
            windows[cells] = _apply_transitions(windows[cells], chunk_matrices, ceiling)
    # All unassigned dice show the last face.
    windows, rows = get_windows(scores[-1], *extents[-1])
    windows[rows[-1] if isinstance(rows, np.ndarray) else -1] = np.add.reduce(windows[rows])
    totals = sums[len(sums) - row_length + margin :]
    return totals[: prefix.max_sum + 1] if prefix else totals


def _apply_transitions(sums: Floats, matrices: Sequence[Floats], ceiling: float | None) -> Floats:
    for matrix in matrices:
        sums = matrix.dot(sums) if len(matrix) < _MIN_MATMUL_STATES else matrix @ sums
    return sums if ceiling is None else np.minimum(sums, ceiling)


def _compute_sum_extents(
    scores: Sequence[int], kept_count: int, prefix: FacePrefix | None
) -> list[tuple[int, int]]:
    """Return for each face how far the sums can lie below and above `kept_count` times its score."""
    if prefix:
        return [(0, prefix.max_sum - face) for face in scores]
    extents = []
    min_score = max_score = scores[0]
    for face in scores:
        if face < min_score:
            min_score = face
        elif face > max_score:
            max_score = face
        extents.append(((kept_count - 1) * (face - min_score), (kept_count - 1) * (max_score - face)))
    return extents


def compute_kept_sum(
    groups: Sequence[IdenticalDice], start: int, stop: int, scoring: Scoring | None, budget: Budget
) -> Distribution:
    """Return the distribution of the total score of the dice at ascending ranks `start` to `stop`.

    The remainder covers only what this function truncates, and not the remainders of `groups`.
    """
    size = sum([group.size for group in groups])
    faces = collect_faces(groups, budget)
    # In ascending traversal the scores are negated, so that they mostly decrease in either direction.
    sign, depth = (1, size - start) if size - start <= stop else (-1, stop)
    kept_count = stop - start
    # There are at least `depth` states, and a table cell for each pair of them.
    check_limit(depth**2, MAX_CELLS, "table cells for keeping dice")
    scores = score_faces(scoring, faces[::-1]) if sign > 0 else -score_faces(scoring, faces)
    min_score: int = scores.item(scores.argmin())
    scores = scores - min_score
    score_span: int = scores.item(scores.argmax())
    check_size(kept_count * score_span + 1, kept_count * min_score, kept_count * (min_score + score_span))

    families = partition_into_families(groups, faces, sign)
    assigned = _enumerate_transient_states(families, depth)
    cell_count = sum([count_transition_cells(len(assigned), depth, family.size) for family in families])
    check_limit(
        max(cell_count, len(assigned) * kept_count * score_span), MAX_CELLS, "table cells for keeping dice"
    )
    sums_highest_identical = len(groups) == 1 and stop == size and not scoring
    prefix = _compute_face_prefix(groups[0], kept_count, budget) if sums_highest_identical else None
    if prefix:
        scores, families = scores[prefix.face_count :], [families[0].skip_faces(prefix.face_count)]
    cost = estimate_keep_cost(len(scores), len(assigned), kept_count, score_span, len(families), cell_count)
    budget.spend(cost)
    dropped_count = depth - kept_count
    kept_counts = [
        assigned_count - dropped_count if assigned_count > dropped_count else 0
        for assigned_count in map(sum, assigned.tolist())
    ] + [kept_count]

    if len(families) == 1 and _can_use_formula(families[0], depth):
        transitions = [_iter_formula_transitions(families[0], depth)]
    else:
        transitions = _build_table_transitions(families, assigned, depth, compute_binomial_pmf)
    support = probabilities = _propagate_sums(transitions, scores.tolist(), kept_counts, prefix)
    if np.count_nonzero(probabilities) < len(probabilities) and _can_underflow(groups):
        if len(groups) == 1:
            # Identical dice can show any combination of faces at the kept ranks.
            uniform_score = build_distribution(
                sign * score_faces(scoring, faces) - min_score, np.ones(len(faces)) / len(faces)
            )
            support = np.bincount(repeat(uniform_score, kept_count, budget).outcomes)[
                : len(probabilities)
            ].astype(np.float64)
        else:
            budget.spend(cost)
            transitions = _build_table_transitions(families, assigned, depth, _compute_binomial_support)
            support = _propagate_sums(transitions, scores.tolist(), kept_counts, ceiling=1.0)
    (possible,) = support.nonzero()
    remainder = prefix and Remainder(
        prefix.omitted_probability, kept_count * min_score + prefix.max_sum + 1, math.inf
    )
    result = Distribution(possible + kept_count * min_score, probabilities[possible], remainder)
    return result if sign > 0 else result.negate()


def _can_underflow(groups: Sequence[IdenticalDice]) -> bool:
    min_probabilities = [(die.probabilities.item(die.probabilities.argmin()), size) for die, size in groups]
    return (
        sum(size * math.log10(max(probability, MIN_PROBABILITY)) for probability, size in min_probabilities)
        < -300
    )
