"""The totals that any creature can roll, as tiers ordered from the first to act to the last.

A tier is a total and a tie priority. Creatures in the same tier are ordered at random.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.engine.probability.distribution import MAX_VALUE, Distribution

MAX_ENTRIES = 200_000
_INFINITE_TOTAL = 4 * MAX_VALUE


class InitiativeRoll(NamedTuple):
    """The roll of `copies` identical creatures. With 0 it is hypothetical, and affects no other roll."""

    die: Distribution
    bonus: int
    # The higher priority wins a tie.
    tie_priority: int
    copies: int = 1
    # The number of consecutive ranks that one roll occupies.
    turn_count: int = 1
    side: int = 0


class TotalGrid(NamedTuple):
    """Parallel arrays with one entry for each roller and each total that it can roll, sorted by tier."""

    roller: Ints
    tier: Ints
    probability: Floats
    # The probability that this roller is in an earlier tier.
    earlier_probability: Floats
    # Each roller's first and last possible tier.
    first_tier: Ints
    last_tier: Ints


def check_face_count(count: int) -> None:
    """Raise `LimitExceededError` if `count` exceeds `MAX_ENTRIES`."""
    check_limit(count, MAX_ENTRIES, "faces on all the different creatures' dice")


def build_total_grid(rollers: Sequence[InitiativeRoll]) -> TotalGrid:
    """Return the grid of all the totals that `rollers` can roll."""
    dice = {id(roller.die): roller.die for roller in rollers}
    faces = {key: _list_descending_faces(die) for key, die in dice.items()}
    roller_faces = [faces[id(roller.die)] for roller in rollers]
    sizes = np.array([len(outcomes) for outcomes, _, _ in roller_faces])
    check_face_count(int(sizes.sum()))
    outcomes, probabilities, earlier = map(np.concatenate, zip(*roller_faces, strict=True))
    roller_indices = np.arange(len(rollers)).repeat(sizes)
    is_finite = abs(outcomes) < _INFINITE_TOTAL
    totals = outcomes + np.array([roller.bonus for roller in rollers])[roller_indices] * is_finite
    priorities = np.array([roller.tie_priority for roller in rollers])[roller_indices] * is_finite
    order = np.lexsort((-priorities, -totals))
    totals, priorities = totals[order], priorities[order]
    tiers = np.zeros(len(order), np.int64)
    tiers[order[1:]] = ((totals[1:] != totals[:-1]) | (priorities[1:] != priorities[:-1])).cumsum()
    ends = sizes.cumsum()
    return TotalGrid(
        roller_indices[order],
        tiers[order],
        probabilities[order],
        earlier[order],
        tiers[ends - sizes],
        tiers[ends - 1],
    )


def _list_descending_faces(die: Distribution) -> tuple[Ints, Floats, Floats]:
    """Return the outcomes of `die` in descending order, with their pmf and exclusive cumulative sum.

    An unbounded die gets an extra face of probability 0 beyond all others, so that it can beat any total.
    """
    outcomes, probabilities = die.outcomes[::-1], die.probabilities[::-1]
    if math.isinf(die.high):
        outcomes, probabilities = np.append(_INFINITE_TOTAL, outcomes), np.append(0.0, probabilities)
    if math.isinf(die.low):
        outcomes, probabilities = np.append(outcomes, -_INFINITE_TOTAL), np.append(probabilities, 0.0)
    return outcomes, probabilities, probabilities.cumsum() - probabilities


def find_possible_ranks(rollers: Sequence[InitiativeRoll], grid: TotalGrid, rank_count: int) -> Bools:
    """Return a mask of how many turns can precede each of `rollers`. Sets are stored as integer bitsets."""
    if _can_take_any_rank(rollers, grid) and rank_count == sum(roller.copies for roller in rollers):
        return np.ones((len(rollers), rank_count), bool)
    tiers = np.arange(grid.tier[-1] + 1)
    sizes = sorted({roller.turn_count for roller in rollers})
    by_size = np.array(
        [[roller.copies * (roller.turn_count == size) for size in sizes] for roller in rollers]
    )

    def count_started_rolls(starts: Ints) -> Ints:
        """Return, for each tier and turn count, the number of rolls whose entry in `starts` is reached."""
        order = starts.argsort()
        cumulative_counts = np.concatenate((by_size[:1] * 0, by_size[order].cumsum(axis=0)))
        return cumulative_counts[starts[order].searchsorted(tiers, "right")]

    # For each tier: the rolls that are certainly ahead, and those that may be ahead or behind.
    passed = count_started_rolls(grid.last_tier + 1)
    ahead, undecided = (passed @ sizes).tolist(), (count_started_rolls(grid.first_tier) - passed).tolist()
    segments = np.sort(np.concatenate((grid.first_tier, grid.last_tier + 1))).searchsorted(grid.tier, "right")
    bitset_cache: dict[tuple[int, int], int] = {}
    bitsets = [0] * len(rollers)
    roller_turn_counts = [roller.turn_count * bool(roller.copies) for roller in rollers]
    for index, tier, segment in zip(grid.roller.tolist(), grid.tier.tolist(), segments.tolist(), strict=True):
        key = segment, roller_turn_counts[index]
        if key not in bitset_cache:
            counts = [count - (size == key[1]) for size, count in zip(sizes, undecided[tier], strict=True)]
            bitset_cache[key] = _compute_subset_sums(sizes, counts) << ahead[tier]
        bitsets[index] |= bitset_cache[key]
    width = rank_count // 8 + 1
    packed = np.frombuffer(b"".join(bits.to_bytes(width, "little") for bits in bitsets), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=rank_count, bitorder="little").astype(bool)


def _can_take_any_rank(rollers: Sequence[InitiativeRoll], grid: TotalGrid) -> bool:
    """Return whether every roller has a total that each other roller can both precede and follow."""
    if not all(roller.turn_count == 1 and roller.copies for roller in rollers):
        return False
    is_shared_tier = (grid.first_tier.max() <= grid.tier) & (grid.tier <= grid.last_tier.min())
    return len(set(grid.roller[is_shared_tier].tolist())) == len(rollers)


def _compute_subset_sums(sizes: Sequence[int], counts: Sequence[int]) -> int:
    sums = 1
    for size, count in zip(sizes, counts, strict=True):
        batch = 1
        while count > 0:
            sums |= sums << (size * min(batch, count))
            count -= batch
            batch *= 2
    return sums
