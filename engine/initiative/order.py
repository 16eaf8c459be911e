"""The probability of every rank in the turn order, for every creature.

The number of turns ahead of a roll has the generating function E[product of (1 + p * (z^turn_count - 1))]
over the other rolls. Its values at the roots of unity give its coefficients by one inverse FFT. With the
factor p for one side and 1 - p for the other, the same product gives the probability that one side acts
entirely before the other (a sweep).

Condition on the roll's tier and on a tie-break u, uniform on [0, 1]. Each other roll is then ahead
independently, with p = earlier_probability + probability * u, and its factor is `base + slope * p`. The
product of all factors is shared by the rollers in the tier, and each divides out its own factor. It is a
polynomial in u, which Gauss-Legendre quadrature integrates exactly.

Only a few factors change between tiers, so the product over the rollers outside the tier is maintained in a
binary tree, with all the updates of one tree level vectorized.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.engine.initiative.totals import InitiativeRoll, TotalGrid, build_total_grid, find_possible_ranks
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.clamping import (
    MAX_UNCERTAIN_PROBABILITY,
    clamp_probabilities,
    clamp_probability,
)
from oddsmith.engine.probability.sums import combine_copies

Complex = NDArray[np.complex128]

# Factors are processed in batches, which bounds memory and keeps the work in cache.
_BATCH_CELL_COUNT = 12_000
_POINT_COST = 14
_TREE_COST = 3
_ELLIPSES = np.array([1.2, 1.5, 2, 3, 5, 10])[:, None]
_HALF_WIDTHS, _DECAYS = (_ELLIPSES - 1 / _ELLIPSES) / 2, 2 * np.log(_ELLIPSES)


class _QuadraturePoints(NamedTuple):
    """One point for each grid entry and each quadrature node of its tier, sorted by tier and then node."""

    roller: Ints
    ahead: Floats
    weight: Floats
    # Points that share a tier and a node form one row.
    row: Ints
    row_starts: Ints
    row_tiers: Ints


class _FactorUpdates(NamedTuple):
    """The factor updates in order: one initial value a roller, then each tier's removals and reinsertions."""

    roller: Ints
    ahead: Floats
    removals: Ints
    # For each tree level, the latest earlier update in the sibling subtree of each update.
    siblings: list[Ints]
    # For each tier, the update after which all its rollers' factors have been removed.
    cleared: Ints


def _compute_expected_products(
    grid: TotalGrid, copies: Ints, base: Complex, slope: Complex, budget: Budget
) -> Complex:
    """Return, for each roller, the expected product of the factors of all other rolls.

    `base`, `slope` and the result have a column for each roller and a row for each set of factors.
    """
    entry_counts = np.bincount(grid.tier)
    starts = entry_counts.cumsum() - entry_counts
    node_counts = _count_quadrature_nodes(grid, copies, starts)
    level_count = (len(copies) - 1).bit_length()
    budget.spend(
        len(base)
        * (
            _POINT_COST * int(entry_counts @ node_counts)
            + _TREE_COST * 2 * len(grid.tier) * (level_count + 3)
        )
    )
    points = _build_quadrature_points(grid, starts, entry_counts, node_counts)
    updates = _build_factor_updates(grid, starts, entry_counts, len(copies), level_count)
    by_roller = points.roller.argsort(kind="stable")
    roller_starts = points.roller[by_roller].searchsorted(np.arange(len(copies)))
    (hypothetical_points,) = (copies[points.roller] == 0).nonzero()

    # Usually all rollers have the same coefficients in a row, and then one column suffices.
    is_uniform = ((slope == slope[:, :1]) & (base == base[:, :1])).all(axis=1).tolist()

    def compute_factors(rows: slice, rollers: Ints, ahead: Floats) -> Complex:
        """Return `base + slope * ahead` for the given `rows` and `rollers`."""
        columns = rollers[:1] if all(is_uniform[rows]) else rollers
        values: Complex = slope[rows].take(columns, axis=1) * ahead
        values += base[rows].take(columns, axis=1)
        return values

    update_copies, point_copies = (_group_by_exponent(copies[table.roller]) for table in (updates, points))
    result = np.empty(base.shape, np.complex128)
    batch_size = max(_BATCH_CELL_COUNT // max(len(points.row), len(updates.roller)), 1)
    for rows in (
        slice(batch_start, batch_start + batch_size) for batch_start in range(0, len(base), batch_size)
    ):
        tree = _raise_columns(compute_factors(rows, updates.roller, updates.ahead), update_copies)
        tree[:, updates.removals] = 1
        for siblings in updates.siblings:
            tree *= tree.take(siblings, axis=1)
        roller_factors = compute_factors(rows, points.roller, points.ahead)
        shared = np.multiply.reduceat(
            _raise_columns(roller_factors.copy(), point_copies), points.row_starts, axis=1
        )
        shared *= tree.take(updates.cleared[points.row_tiers], axis=1)
        roller_factors[:, hypothetical_points] = 1
        others = shared.take(points.row, axis=1)
        others /= roller_factors
        others *= points.weight
        result[rows] = np.add.reduceat(others.take(by_roller, axis=1), roller_starts, axis=1)
    return result


def _group_by_exponent(exponents: Ints) -> dict[int, Ints]:
    """Return the column indices for each of `exponents` other than 1."""
    return {exponent: (exponents == exponent).nonzero()[0] for exponent in set(exponents.tolist()) - {1}}


def _raise_columns(values: Complex, columns_by_exponent: dict[int, Ints]) -> Complex:
    """Exponentiate columns of `values` in place by squaring, which is faster than numpy's complex power."""
    for exponent, columns in columns_by_exponent.items():
        values[:, columns] = (
            combine_copies(values.take(columns, axis=1), exponent, np.multiply) if exponent else 1
        )
    return values


def _count_quadrature_nodes(grid: TotalGrid, copies: Ints, starts: Ints) -> Ints:
    """Return each tier's node count: exact or, if fewer, within 1e-16 by the Bernstein ellipse bound."""
    roll_counts = copies[grid.roller]
    exact = (np.add.reduceat(roll_counts, starts) + 1 + (copies == 0).any()) // 2
    expected_ties = np.add.reduceat(roll_counts * grid.probability, starts)
    sufficient = (expected_ties * _HALF_WIDTHS + 40) / _DECAYS
    counts: Ints = np.minimum(exact, sufficient.min(axis=0).astype(np.int64) + 1)
    return counts


@lru_cache(maxsize=128)
def _compute_gauss_legendre(count: int) -> Floats:
    """Return `count` nodes and weights on [0, 1] as two rows, by the Golub-Welsch eigenvalue method."""
    degrees = np.arange(1, count)
    nodes, vectors = np.linalg.eigh(np.diag(degrees / np.sqrt(4 * degrees**2 - 1), -1))
    return np.array([(nodes + 1) / 2, vectors[0] ** 2])


def _index_runs(sizes: Ints) -> tuple[Ints, Ints, Ints]:
    """For concatenated runs of `sizes`, return each run's start, and each item's run and offset in it."""
    starts = sizes.cumsum() - sizes
    runs = np.arange(len(sizes)).repeat(sizes)
    return starts, runs, np.arange(len(runs)) - starts[runs]


def _build_quadrature_points(
    grid: TotalGrid, starts: Ints, entry_counts: Ints, node_counts: Ints
) -> _QuadraturePoints:
    row_tiers = np.arange(len(node_counts)).repeat(node_counts)
    tie_breaks, weights = np.concatenate(
        [_compute_gauss_legendre(count) for count in node_counts.tolist()], axis=1
    )
    row_starts, rows, offsets = _index_runs(entry_counts[row_tiers])
    entry = starts[row_tiers][rows] + offsets
    probability = grid.probability[entry]
    # Clamped to (0, 1), so that no roller's own factor is zero.
    ahead = grid.earlier_probability[entry] + probability * tie_breaks[rows]
    ahead.clip(1e-100, MAX_UNCERTAIN_PROBABILITY, out=ahead)
    return _QuadraturePoints(
        grid.roller[entry], ahead, probability * weights[rows], rows, row_starts, row_tiers
    )


def _build_factor_updates(
    grid: TotalGrid, starts: Ints, entry_counts: Ints, roller_count: int, level_count: int
) -> _FactorUpdates:
    # Update 0 is a factor of 1 that belongs to no roller. It represents an empty subtree.
    first = 1 + roller_count
    count = first + 2 * len(grid.tier)
    removals = first + np.arange(len(grid.tier)) + starts[grid.tier]
    reinsertions = removals + entry_counts[grid.tier]
    roller, ahead = np.zeros(count, np.int64), np.zeros(count)
    roller[1:first] = np.arange(roller_count)
    roller[removals] = roller[reinsertions] = grid.roller
    ahead[reinsertions] = grid.earlier_probability + grid.probability
    times = np.arange(count)
    siblings = []
    for level in range(level_count):
        branch = roller >> level
        keys = branch * count + times
        keys.sort()
        sibling_key = (branch ^ 1) * count
        latest = keys[keys.searchsorted(sibling_key + times) - 1] - sibling_key
        siblings.append(latest * ((latest >= 0) & (latest < times)))
    return _FactorUpdates(
        roller, ahead, np.concatenate(([0], removals)), siblings, first + 2 * starts + entry_counts - 1
    )


class TurnOrderOdds(NamedTuple):
    """The rank probabilities of each roller, and the first-turn and sweep probabilities of each side."""

    # For each roller: the probability that 0, 1, 2... turns precede one of its rolls.
    ahead: Floats
    # With two sides: each side's probability of the first turn, and of acting entirely before the other.
    side_first: tuple[float, ...]
    side_sweep: tuple[float, ...]


def compute_turn_order(rollers: Sequence[InitiativeRoll], rank_count: int, budget: Budget) -> TurnOrderOdds:
    """Return the turn order odds of `rollers`. `rank_count` counts all turns, a hypothetical one too."""
    index_by_key: dict[tuple[int, ...], int] = {}
    distinct_rollers: list[InitiativeRoll] = []
    rows = []
    for roller in rollers:
        key = (
            id(roller.die),
            roller.bonus,
            roller.tie_priority,
            roller.turn_count,
            roller.side,
            bool(roller.copies),
        )
        rows.append(index_by_key.setdefault(key, len(distinct_rollers)))
        if rows[-1] == len(distinct_rollers):
            distinct_rollers.append(roller)
        else:
            distinct_rollers[rows[-1]] = roller._replace(
                copies=distinct_rollers[rows[-1]].copies + roller.copies
            )
    order = _compute_distinct_order(distinct_rollers, rank_count, budget)
    return order._replace(ahead=order.ahead[rows])


def _compute_distinct_order(
    rollers: Sequence[InitiativeRoll], rank_count: int, budget: Budget
) -> TurnOrderOdds:
    grid = build_total_grid(rollers)
    copies, turn_counts, sides = np.array(
        [(roller.copies, roller.turn_count, roller.side) for roller in rollers]
    ).T
    # An odd number of roots leaves out z = -1, where a factor could be zero.
    root_count = rank_count | 1
    slope = (
        np.exp(
            -2j * np.pi / root_count * (np.arange(root_count // 2 + 1)[:, None] * turn_counts % root_count)
        )
        - 1
    )
    base = np.ones(slope.shape, slope.dtype)
    side_masks = np.array([sides == 0, sides == 1])
    has_sides = any(roller.side for roller in rollers)
    if has_sides:
        base, slope = np.concatenate((base, ~side_masks)), np.concatenate((slope, 2 * side_masks - 1))
    products = _compute_expected_products(grid, copies, base, slope, budget)

    possible = find_possible_ranks(rollers, grid, rank_count)
    certain = possible & (possible.sum(axis=1, keepdims=True) == 1)
    probabilities = np.fft.irfft(products[: root_count // 2 + 1].T, root_count)[:, :rank_count]
    ahead = clamp_probabilities(probabilities, possible=possible, certain=certain)
    if not has_sides:
        return TurnOrderOdds(ahead, (), ())
    firsts = side_masks @ (ahead[:, 0] * copies)
    sweeps = (products[-2:].real * ~side_masks) @ copies
    return TurnOrderOdds(
        ahead,
        tuple(
            clamp_probability(firsts[side], possible=firsts[side] > 0, certain=firsts[1 - side] == 0)
            for side in (0, 1)
        ),
        tuple(_clamp_sweep_probability(sweeps[side], grid, side_masks[side]) for side in (0, 1)),
    )


def _clamp_sweep_probability(probability: float, grid: TotalGrid, side_mask: Bools) -> float:
    possible = grid.first_tier[side_mask].max() <= grid.last_tier[~side_mask].min()
    return clamp_probability(
        probability,
        possible=possible,
        certain=grid.last_tier[side_mask].max() < grid.first_tier[~side_mask].min(),
    )
