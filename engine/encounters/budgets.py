"""Encounter difficulty by each game's XP rules.

The 2024 budgets and Pathfinder's are upper bounds on the monsters' XP. The 2014 thresholds are lower bounds,
which apply to that XP after a multiplier for the number of monsters.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A row for one character of each level from 1, and a column for each grade of difficulty.
type XpTable = Sequence[Sequence[int]]


class Difficulty(NamedTuple):
    """An encounter's adjusted XP, and its grade against the party's budgets."""

    budget: list[int]
    multiplier: float
    adjusted_xp: float
    # The index of its grade in `budget`: the length if above all budgets, -1 if below.
    grade: int


def classify_by_ceilings(table: XpTable, levels: Sequence[int], xp: int) -> Difficulty:
    """Return the difficulty given by the first budget that is at least `xp`, as in the 2024 rules."""
    budget = _sum_party_budget(table, levels)
    return Difficulty(budget, 1, xp, find_budget_index(budget, xp))


def classify_by_floors(table: XpTable, levels: Sequence[int], xp: int, multiplier: float) -> Difficulty:
    """Return the difficulty given by the last threshold that `xp` times `multiplier` reaches, as in 2014."""
    budget = _sum_party_budget(table, levels)
    return Difficulty(budget, multiplier, xp * multiplier, bisect_right(budget, xp * multiplier) - 1)


def find_budget_index(budget: Sequence[int], xp: int) -> int:
    """Return the index of the first entry of `budget` that is at least `xp`, or its length."""
    return next((grade for grade, ceiling in enumerate(budget) if xp <= ceiling), len(budget))


def adjust_budget_for_size(table: Iterable[Sequence[int]], extra_character_count: int) -> list[int]:
    """Return Pathfinder's budgets for `extra_character_count`, from (base, per character) rows in `table`."""
    return [base + extra_character_count * per_character for base, per_character in table]


def _sum_party_budget(table: XpTable, levels: Sequence[int]) -> list[int]:
    return [sum(column) for column in zip(*(table[level - 1] for level in levels), strict=True)]
