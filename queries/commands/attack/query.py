"""A parsed `attack` query, its statistics at one Armor Class, and the text common to its results."""

from collections.abc import Mapping, Sequence
from functools import reduce
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.combat.attacks import CRITICAL, HIT, MISS, Routine
from oddsmith.engine.combat.kills import compute_kill_odds
from oddsmith.engine.combat.rounds import Round
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import clamp_probability, export_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.rules.actions import Attack
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.creatures.routines import format_signed_bonus, iter_routine_rolls
from oddsmith.queries.commands.shared.targets import Target
from oddsmith.queries.commands.shared.trait_presenter import (
    describe_creature_sources,
    format_default_attack_notes,
)
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.responses.distributions import export_distribution_values
from oddsmith.queries.responses.formatting import format_count, format_percent, join_footer, truncate_text
from oddsmith.queries.responses.result import Measure, Summary
from oddsmith.queries.responses.spans import TextEdit


class Build(NamedTuple):
    """An attack routine with its options applied, and the text that describes it."""

    routine: Routine
    description: str
    # The distinct monsters or characters that make the attacks.
    creatures: Sequence[ResolvedCreature] = ()
    # The names of its creatures, or else of its weapons and spells.
    name: str = ""
    # The canonical text of the options given for it.
    options: Sequence[str] = ()
    # Footer text that explains each named rule.
    explanations: Sequence[str] = ()
    notes: Sequence[str] = ()
    alternatives: Sequence[TextEdit] = ()
    # Its attacks before options are applied, each with its count.
    base_attacks: tuple[tuple[Attack, int], ...] = ()
    # The names of the target's traits that the attacks account for.
    counted_target_traits: frozenset[str] = frozenset()


class AttackMatchup(NamedTuple):
    """The builds to evaluate and the target that they attack."""

    builds: Sequence[Build]
    armor_class: int | None
    target: Target
    is_pathfinder: bool
    notes: Sequence[str]

    @property
    def has_damage(self) -> bool:
        """Whether any attack of any build deals damage."""
        return any(attack.damage for build in self.builds for attack, _ in build.routine.attacks)


_MAX_DESCRIBED_ATTACKS = 4
_MAX_SUBJECT_LENGTH = 28
_LIKELY_KILL_PROBABILITY = 0.95
# An entry of `values["pmf"]` takes 100 bytes. This cost bounds their total size over all builds and targets.
_PMF_ENTRY_STEPS = 1_500
DAMAGE_SUBJECT = "The average damage a round"


class AttackStatistics(NamedTuple):
    """The damage distribution, kill probabilities and exported values of one build at one Armor Class."""

    damage: Distribution
    # The probability of a kill by the end of each round. Empty if the target's hit points are unknown.
    kill_cdf: Floats
    values: dict[str, Any]


def compute_attack_statistics(
    attack_round: Round, armor_class: int, target: Target, round_count: int | None = None
) -> AttackStatistics:
    """Return the statistics of `attack_round` against `target` at `armor_class`.

    `round_count`, if given, fixes the number of rounds for which kill probabilities are computed.
    """
    hit_points = target.hit_points
    damage = attack_round.compute_damage(armor_class)
    attack_round.evaluator.budget.spend(_PMF_ENTRY_STEPS * len(damage.outcomes))
    attack_values = [
        export_hit_values(rows[0].tolist())
        for rows in attack_round.compute_outcome_probabilities(np.array([armor_class]))
    ]
    values = {
        "ac": armor_class,
        **attack_values[0],
        "attacks": attack_values,
        **export_distribution_values(damage),
    }
    if hit_points is None:
        return AttackStatistics(damage, np.zeros(0), values)
    kill_cdf, mean_rounds = compute_kill_odds(
        attack_round, damage, armor_class, hit_points, target.survival, round_count
    )
    values |= {
        "hp": hit_points,
        "kill_by": list(map(export_probability, kill_cdf.tolist())),
        "mean_rounds": mean_rounds,
    }
    return AttackStatistics(damage, kill_cdf, values)


def export_hit_values(probabilities: Sequence[float]) -> dict[str, float]:
    """Return `hit`, which includes critical hits, and `crit` from the outcome `probabilities`."""
    hit_probability = probabilities[HIT] + probabilities[CRITICAL]
    return {
        "hit": clamp_probability(
            hit_probability, possible=hit_probability > 0, certain=not probabilities[MISS]
        ),
        "crit": probabilities[CRITICAL],
    }


def summarize_build(values: Mapping[str, Any]) -> Summary:
    """Summarize the `values` of one build at one AC. With hit points, rounds to a kill come first."""
    damage, hit = Measure("Damage", values["mean"], "number"), Measure("Hit", values["hit"])
    if "kill_by" not in values:
        return Summary(DAMAGE_SUBJECT, [damage, hit])
    rounds, kill = Measure("Rounds", values["mean_rounds"], "number"), Measure("Kill", values["kill_by"][0])
    return Summary("The average number of rounds to a kill", [rounds, kill, damage])


def select_displayed_rounds(kill_cdfs: Sequence[Floats], max_count: int = 10) -> Ints:
    """Return up to `max_count` round numbers that cover the rise of `kill_cdfs`.

    They run from the round in which a kill becomes possible or plausible to the one in which it is very
    likely.
    """
    min_cdf, max_cdf = reduce(np.minimum, kill_cdfs), reduce(np.maximum, kill_cdfs)
    last_index = (
        min(int(min_cdf.searchsorted(_LIKELY_KILL_PROBABILITY)), len(min_cdf) - 1) if max_cdf[-1] else 0
    )
    first_index = (
        0
        if last_index < max_count
        else min(int(max_cdf.searchsorted(1 - _LIKELY_KILL_PROBABILITY)), last_index - max_count + 1)
    )
    first_index = min(max(first_index, int((max_cdf > 0).argmax())), last_index)
    return np.arange(first_index, last_index + 1, (last_index - first_index) // max_count + 1) + 1


def describe_target(matchup: AttackMatchup) -> str:
    """Return the known facts about the target of `matchup`, such as "Ogre, AC 11, 68 HP"."""
    target = matchup.target
    parts = (
        target.resolved_creature.name if target.resolved_creature else "",
        "" if matchup.armor_class is None else f"AC {matchup.armor_class}",
        "" if target.hit_points is None else f"{target.hit_points} HP",
    )
    return ", ".join(filter(None, parts))


def format_chart_title(subject: str, matchup: AttackMatchup) -> str:
    """Return `subject` followed by the target of `matchup`, so that a shared chart is self-contained."""
    target_text = describe_target(matchup)
    return f"{truncate_text(subject, _MAX_SUBJECT_LENGTH)} vs {target_text}" if target_text else subject


def format_footer(matchup: AttackMatchup) -> str:
    """Return the footer for `matchup`: its builds, target, sources and critical hit rule."""
    target = matchup.target
    build_texts = [build.description for build in matchup.builds]
    if len(build_texts) > 1:
        build_texts = [
            f"{letter}: {text}" for letter, text in zip(ascii_uppercase, build_texts, strict=False)
        ]
    target_text = describe_target(matchup)
    routines = [build.routine for build in matchup.builds]
    rule_text = "5e: a critical rolls the dice twice"
    if matchup.is_pathfinder:
        rule_text = "Pathfinder 2e: a hit deals at least 1; 10 over the AC is critical and doubles it all"
    elif not matchup.has_damage:
        rule_text = "5e: a natural 20 hits and a natural 1 misses"
    return join_footer(
        *(truncate_text(text, 300) for text in build_texts),
        target_text and f"against {target_text}",
        *target.describe_defences(
            *(
                attack.damage + routine.get_options(attack).once
                for routine in routines
                for attack, _ in routine.attacks
            )
        ),
        *dict.fromkeys(explanation for build in matchup.builds for explanation in build.explanations),
        *describe_creature_sources(creature for build in matchup.builds for creature in build.creatures),
        *describe_origins(
            *(
                roll
                for build in matchup.builds
                if not build.creatures
                for roll in iter_routine_rolls(build.routine)
            )
        ),
        rule_text,
    )


def list_matchup_notes(matchup: AttackMatchup) -> list[str]:
    """Return the notes on how `matchup` was parsed and on what its statistics omit."""
    target = matchup.target
    damages = (attack.damage for build in matchup.builds for attack, _ in build.routine.attacks)
    traits = target.resolved_creature.other_traits.attacked if target.resolved_creature else ()
    counted_traits = frozenset.intersection(*(build.counted_target_traits for build in matchup.builds))
    omission_notes = target.list_omission_notes(name for name in traits if name not in counted_traits)
    styles = [
        build.routine.get_options(attack) for build in matchup.builds for attack, _ in build.routine.attacks
    ]
    carryover_notes = []
    if any(style.persistent for style in styles):
        carryover_notes.append(
            "Each round ends with the persistent damage, and a DC 15 flat check to end it."
        )
    if any(style.changes_later_rolls for style in styles):
        carryover_notes.append("Chances to hit are before any advantage from an earlier attack.")
    if target.hit_points and any(style.advantage_after_hit or style.advantage_after_miss for style in styles):
        carryover_notes[-1] += " The kill odds carry it from round to round."
    default_attack_notes = format_default_attack_notes(
        creature for build in matchup.builds for creature in build.creatures
    )
    return [
        *carryover_notes,
        *matchup.notes,
        *default_attack_notes,
        *target.list_untyped_damage_notes(*damages),
        *omission_notes,
    ]


def format_round_count(round_count: float) -> str:
    """Return `round_count` to one decimal place, with its unit."""
    return "over a million rounds" if round_count > 1e6 else format_count(round(round_count, 1), "round")


def format_hit_note(routine: Routine, attack_values: Sequence[Mapping[str, float]]) -> str:
    """Return a note with the hit and critical rates in `attack_values` for each attack of `routine`."""
    descriptions = dict.fromkeys(
        f"{format_signed_bonus(attack.bonus)} hits {format_percent(values['hit'])}, "
        f"critical {format_percent(values['crit'])}"
        for (attack, _), values in zip(routine.attacks, attack_values, strict=True)
    )
    return "; ".join(list(descriptions)[:_MAX_DESCRIBED_ATTACKS]) + "."
