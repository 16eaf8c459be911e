"""Encounter metrics: the rulebook's XP difficulty, and statistics of the simulated fights."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from oddsmith.engine.probability.arrays import Bools
from oddsmith.engine.probability.distribution import build_distribution
from oddsmith.engine.rules.actions import format_slot_name
from oddsmith.engine.simulation.danger import classify_danger
from oddsmith.engine.simulation.fight import FightResults, compute_margin
from oddsmith.queries.catalog.creatures.combatants import CombatantGroup
from oddsmith.queries.catalog.creatures.difficulty import compute_difficulty_2014, compute_difficulty_2024
from oddsmith.queries.catalog.creatures.omissions import Severity, get_severity
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.commands.encounter.incomplete_foes import list_missing_actions
from oddsmith.queries.commands.encounter.matchup import Matchup

# Difficulty names by edition, in budget order. The last is for XP outside the budgets.
DIFFICULTY_GRADES = {
    "2024": ("low", "moderate", "high", "beyond high"),
    "2014": ("easy", "medium", "hard", "deadly", "trivial"),
}
_SPELL_SLOT_NAMES = frozenset(format_slot_name(level) for level in range(1, 10))


def compute_book_metrics(matchup: Matchup, rules: str) -> dict[str, Any]:
    """Return the foes' XP and, if `matchup` has characters, its difficulty in the edition `rules`."""
    levels = [combatant.level for combatant, size in matchup.party if combatant.level for _ in range(size)]
    xp = sum(combatant.xp * size for combatant, size in matchup.foes)
    if not levels:
        return {"rules": rules, "xp": xp}
    if rules == "2014":
        difficulty = compute_difficulty_2014(levels, xp, sum(size for _, size in matchup.foes))
    else:
        difficulty = compute_difficulty_2024(levels, xp)
    return {
        "rules": rules,
        "xp": xp,
        "xp_each": xp / len(levels),
        "multiplier": difficulty.multiplier,
        "adjusted_xp": difficulty.adjusted_xp,
        "budget": difficulty.budget,
        "difficulty": DIFFICULTY_GRADES[rules][difficulty.grade],
    }


def list_unmodelled(members: Iterable[CombatantGroup]) -> list[str]:
    """Return the features of `members` that the simulation does not model, most severe first."""
    omissions = [(combatant, name) for combatant, _ in members for name in combatant.unmodelled]
    return list(dict.fromkeys(name for _, name in sorted(omissions, key=lambda pair: rank_omission(*pair))))


def rank_omission(combatant: ResolvedCreature, name: str) -> tuple[Severity, bool]:
    """Return the sort key of the omission `name` of `combatant`: its severity, and monsters first."""
    return get_severity(name, combatant.missing_actions), combatant.rating is None


def compute_fight_metrics(
    results: FightResults, matchup: Matchup, dead_before: Bools | None = None
) -> dict[str, Any]:
    """Return the statistics of `results` for the party of `matchup`, keyed as in `Answer.values`.

    `dead_before` marks the creatures that died in an earlier fight, whose deaths are not counted again.
    """
    party, won, lost = matchup.party, results.won, results.lost
    fight_count, hit_points = len(won), results.party.hit_points
    # A creature that is dying at the end of a lost fight counts as dead.
    dead = results.party.dead | lost
    if dead_before is not None:
        dead = dead & ~dead_before
    start_rows = np.cumsum([0, *(size for _, size in party)])
    # Only characters count towards the danger: allied monsters are excluded.
    is_counted = np.repeat(
        [bool(member.level) or not matchup.has_characters for member, _ in party], np.diff(start_rows)
    )
    dropped = results.dropped[is_counted]
    max_hit_points = sum(size * member.creature.hit_points for member, size in party)
    missing_hit_points = sum(
        size * (member.creature.hit_points - member.starting_hit_points)
        for member, size in party
        if member.starting_hit_points is not None
    )
    remaining_hit_points = float(hit_points.sum(axis=0).mean())
    pools = [(size, member.creature.pools) for member, size in party]
    wins, drops = float(won.mean()), float(dropped.any(axis=0).mean())
    deaths = float(dead[is_counted].any(axis=0).mean())
    alternative_wins = results.alternative_won
    return {
        "danger": classify_danger(wins, drops, deaths),
        "missing_actions": list_missing_actions(matchup.foes),
        "party_wins": wins,
        "party_loses": float(lost.mean()),
        "undecided": float((~won & ~lost).mean()),
        "undecided_after_rounds": min(results.rounds[~won & ~lost].tolist(), default=None),
        "anyone_drops": drops,
        "anyone_dies": deaths,
        "drops": (np.bincount(dropped.sum(axis=0), minlength=len(dropped) + 1) / fight_count).tolist(),
        "rounds": float(results.rounds.mean()),
        "rounds_range_90": list(
            build_distribution(
                results.rounds, np.full(fight_count, 1 / fight_count)
            ).compute_central_interval(0.9)
        ),
        "hp_total": max_hit_points,
        "hp_start": max_hit_points - missing_hit_points,
        "hp_left": remaining_hit_points,
        "hp_left_share": remaining_hit_points / max_hit_points,
        "slots_total": sum(
            size * member_pools[name].size
            for size, member_pools in pools
            for name in _SPELL_SLOT_NAMES & member_pools.keys()
        ),
        "slots_spent": sum(
            float(spent.sum() / fight_count)
            for (_, name), spent in results.party.spent.items()
            if name in _SPELL_SLOT_NAMES
        ),
        "party": [
            {
                "name": member.name,
                "count": size,
                "drops": float(results.dropped[start : start + size].mean()),
                "dies": float(dead[start : start + size].mean()),
                "hp_left": float(hit_points[start : start + size].mean()),
            }
            for (member, size), start in zip(party, start_rows, strict=False)
        ],
        "tactics": "focus" if matchup.focus else "spread",
        "other_tactics": {
            "tactics": "spread" if matchup.focus else "focus",
            "party_wins": float(alternative_wins.mean()),
            "anyone_drops": float(results.alternative_dropped[is_counted].any(axis=0).mean()),
            "fights": len(alternative_wins),
            "margin": compute_margin(len(alternative_wins)),
        }
        if len(alternative_wins)
        else None,
        "unmodelled": list_unmodelled(matchup.combatants),
        "fights": fight_count,
        "margin": compute_margin(fight_count),
    }
