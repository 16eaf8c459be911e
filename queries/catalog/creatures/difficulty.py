"""An encounter's difficulty, by the bundled XP tables of each edition."""

from bisect import bisect_right
from collections.abc import Sequence

from oddsmith.config.rule_tables import load_rule_tables
from oddsmith.engine.encounters.budgets import Difficulty, classify_by_ceilings, classify_by_floors


def compute_difficulty_2024(levels: Sequence[int], xp: int) -> Difficulty:
    """Return the 2024 difficulty of an encounter worth `xp` for characters of `levels`."""
    return classify_by_ceilings(load_rule_tables()["xp_budgets_2024"], levels, xp)


def compute_difficulty_2014(levels: Sequence[int], xp: int, monster_count: int) -> Difficulty:
    """Return the 2014 difficulty of `monster_count` monsters worth `xp` for characters of `levels`."""
    tables = load_rule_tables()
    *_, row = (row for row in tables["xp_multipliers"] if row["from_characters"] <= len(levels))
    multiplier = row["multipliers"][bisect_right(tables["xp_multipliers_from_monsters"], monster_count) - 1]
    return classify_by_floors(tables["xp_thresholds_2014"], levels, xp, multiplier)
