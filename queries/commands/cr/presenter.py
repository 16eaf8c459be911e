"""The results of `cr`: a rating from numbers, a row of the table, and a rescaled monster."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from oddsmith.engine.combat.damage_dice import (
    DamageSpecification,
    Formula,
    filter_near_matches,
    find_formulas,
)
from oddsmith.engine.combat.rating import (
    Offence,
    RatedNumbers,
    RatedTraits,
    Rating,
    RatingResult,
    collect_rated_traits,
    compute_midpoint,
    compute_offence,
    compute_rating,
    round_mean_down,
)
from oddsmith.engine.combat.scaling import choose_typical_attacks, choose_typical_dice
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.creatures.creature_overrides import require_rescaling
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.commands.monster.presenter import export_action_values, format_action_lines
from oddsmith.queries.parsing.argument_types import parse_number
from oddsmith.queries.parsing.notation.formatter import format_formula, format_stat_block_formula
from oddsmith.queries.parsing.ratings import load_rating_table
from oddsmith.queries.responses.answer import Action, Answer, Table
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_number,
    format_range,
    join_footer,
    join_with_conjunction,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Summary

_TABLE_NAME = "2014 table"
_DAMAGE_RULE = "damage is a round's if everything hits, over three rounds, with two targets in an area"


class RatedResult:
    """The challenge rating of a monster's numbers and traits."""

    def __init__(
        self,
        numbers: RatedNumbers,
        traits: RatedTraits,
        monster: ResolvedCreature | None,
        footer_parts: Sequence[str],
        notes: Sequence[str],
    ) -> None:
        self._numbers, self._monster, self._footer_parts, self._notes = numbers, monster, footer_parts, notes
        self._result = compute_rating(load_rating_table(), numbers, traits)

    def export_values(self) -> dict[str, Any]:
        """Return the ratings and the effective numbers as `Answer.values`."""
        return _export_rating_values(self._result)

    def summarize(self) -> Summary:
        """Return the overall, defensive and offensive ratings as one point of a sweep."""
        ratings = {"CR": self._result.rating, "Def": self._result.defensive, "Off": self._result.offensive}
        return Summary(
            "The CR",
            [
                Measure(key, parse_number(rating.name), "number", rating.name)
                for key, rating in ratings.items()
            ],
        )

    def _format_headline(self) -> str:
        monster, rating = self._monster, self._result.rating
        if monster is None:
            return f"That is CR {rating.name} ({rating.xp:,} XP)."
        listed_as = f"; it is listed as CR {monster.rating.name}" if monster.rating else ""
        return f"By these numbers {monster.name} is CR {rating.name}{listed_as}."

    def present(self) -> Answer:
        """Return the answer: the rating, and a table of its defensive and offensive parts."""
        result, numbers = self._result, self._numbers
        hit_points, armor_class, offence = result.effective
        rows = [
            ["Defence", f"{hit_points} HP, AC {armor_class}", result.defensive.name],
            [
                "Offence",
                ", ".join([f"{round_mean_down(offence.damage)} dmg", *_format_bonus_and_dc(offence)]),
                result.offensive.name,
            ],
        ]
        base_numbers = [f"{numbers.hit_points} HP", f"AC {numbers.armor_class}"]
        if offence != numbers.offence:
            base_numbers += _format_bonus_and_dc(numbers.offence)
        notes = []
        if result.effective != numbers:
            notes.append(f"Its traits make {join_with_conjunction(base_numbers)} count as the figures above.")
        return Answer(
            headline=self._format_headline(),
            reading=join_footer(
                *self._footer_parts,
                _TABLE_NAME,
                "each full 2 points of AC, attack or DC move one row; a half rounds up",
            ),
            values=self.export_values(),
            tables=[Table(["", "From", "CR"], rows, 2)],
            notes=[*notes, *self._notes],
        )


def _format_bonus_and_dc(offence: Offence) -> list[str]:
    parts = [] if offence.attack_bonus is None else [f"{offence.attack_bonus:+}"]
    return parts if offence.save_dc is None else [*parts, f"DC {offence.save_dc}"]


def _export_rating_values(result: RatingResult) -> dict[str, Any]:
    return {
        "cr": result.rating.name,
        "defensive": result.defensive.name,
        "offensive": result.offensive.name,
        "xp": result.rating.xp,
        "effective_hp": result.effective.hit_points,
        "effective_ac": result.effective.armor_class,
        "effective_hit": result.effective.offence.attack_bonus,
        "damage_per_round": result.effective.offence.damage,
    }


def list_trait_names(traits: RatedTraits) -> list[str]:
    """Return the display name of each trait that is set in `traits`."""
    names = (
        "resistances",
        "immunities",
        f"Legendary Resistance {traits.legendary_resistance}",
        "Undead Fortitude or Relentless",
        "Flight",
        "Frightful Presence",
        f"Regeneration {traits.regeneration}",
        "Magic Resistance",
        "Pack Tactics",
    )
    return [name for name, is_present in zip(names, traits, strict=True) if is_present]


def list_uncounted_traits(monster: ResolvedCreature, counted_traits: RatedTraits) -> list[str]:
    """Return the traits and defences of `monster` that a rating with `counted_traits` ignores."""
    names = [*list_trait_names(collect_rated_traits(monster.creature)), *monster.list_unmodelled()]
    resist, immune, vulnerable = monster.creature.defences
    for name, types in (("resistances", resist), ("immunities", immune), ("vulnerabilities", vulnerable)):
        if types:
            names.append(name)
    # An option such as `regeneration=5` overrides the monster's value, so names are compared without digits.
    counted_names = {name.rstrip("0123456789") for name in list_trait_names(counted_traits)}
    return [name for name in names if name.rstrip("0123456789") not in counted_names]


class RatingRow(NamedTuple):
    """A row of the rating table. It is both query and result."""

    rating: Rating

    def compute(self, budget: Budget) -> Self:
        """Return `self`, since there is nothing to compute."""
        return self

    def export_values(self) -> dict[str, Any]:
        """Return the row's numbers and typical dice as `Answer.values`."""
        rating = self.rating
        round_dice, hit_dice = choose_typical_dice(rating)
        return {
            "cr": rating.name,
            "xp": rating.xp,
            "proficiency": rating.proficiency,
            "ac": rating.armor_class,
            "hp_range": list(rating.hit_points),
            "hit": rating.attack_bonus,
            "dc": rating.save_dc,
            "damage_range": list(rating.damage),
            "dice": format_formula(round_dice),
            "hit_dice": format_formula(hit_dice),
        }

    def summarize(self) -> Summary:
        """Return the row's middle hit points and damage, and its AC, as one point of a sweep."""
        rating = self.rating
        metrics = {
            "HP": compute_midpoint(rating.hit_points),
            "Damage": compute_midpoint(rating.damage),
            "AC": rating.armor_class,
        }
        return Summary("A typical monster's HP", [Measure(*metric, "number") for metric in metrics.items()])

    def present(self) -> Answer:
        """Return the answer: the row as a table, with dice for its damage and hit points."""
        rating = self.rating
        attack_dice, attack_count = choose_typical_attacks(compute_midpoint(rating.damage))
        round_dice, hit_dice = choose_typical_dice(rating)
        rows = [
            ["Hit points", format_range(*rating.hit_points)],
            ["Armor Class", str(rating.armor_class)],
            ["Attack bonus", f"{rating.attack_bonus:+}"],
            ["Save DC", str(rating.save_dc)],
            ["Damage a round", format_range(*rating.damage)],
            ["Proficiency", f"{rating.proficiency:+}"],
            ["XP", f"{rating.xp:,}"],
        ]
        split = (
            f", or {attack_count} attacks of {format_stat_block_formula(attack_dice)}"
            if attack_count > 1
            else ""
        )
        return Answer(
            headline=f"A CR {rating.name} monster has {format_range(*rating.hit_points)} HP "
            f"and deals {format_range(*rating.damage)} a round.",
            reading=join_footer(
                _TABLE_NAME,
                "dice aim at the middle of each range",
                f"`dmg cr={rating.name}` has more choices",
            ),
            values=self.export_values(),
            tables=[Table([], rows)],
            notes=[
                f"Damage: {format_stat_block_formula(round_dice)}{split}.",
                f"Hit points: {format_stat_block_formula(hit_dice)}.",
            ],
        )


class RescaledResult:
    """A monster rescaled to a rating, and the rating that its new numbers give."""

    def __init__(
        self, monster: ResolvedCreature, rating: Rating, evaluator: Evaluator, source: str = ""
    ) -> None:
        """Rescale `monster` to `rating`.

        `source` is the `from=` argument with which `monster add` copies it. It is empty for a pasted monster.
        """
        self._monster, self._rating, self._source = monster, rating, source
        rescaled, self._formulas, self._main_action_index = require_rescaling(monster, rating, evaluator)
        self._rescaled = rescaled
        self._original_offence, self._rescaled_offence = (
            compute_offence(monster.creature, evaluator),
            compute_offence(rescaled, evaluator),
        )
        self._rating_result = compute_rating(
            load_rating_table(),
            RatedNumbers(rescaled.hit_points, rescaled.armor_class, self._rescaled_offence),
        )
        self._action_values, self._action_lines = (
            export_action_values(rescaled, evaluator),
            format_action_lines(rescaled, evaluator),
        )

    def export_values(self) -> dict[str, Any]:
        """Return the rescaled monster's rating, numbers and actions as `Answer.values`."""
        return {
            **_export_rating_values(self._rating_result),
            "name": self._monster.name,
            "hp": self._rescaled.hit_points,
            "ac": self._rescaled.armor_class,
            "hit": self._rating.attack_bonus,
            "dc": self._rating.save_dc,
            "actions": self._action_values,
        }

    def summarize(self) -> Summary:
        """Return the rescaled hit points, damage and AC as one point of a sweep."""
        metrics = {
            "HP": self._rescaled.hit_points,
            "Damage": self._rescaled_offence.damage,
            "AC": self._rescaled.armor_class,
        }
        return Summary("Its HP", [Measure(*metric, "number") for metric in metrics.items()])

    def present(self) -> Answer:
        """Return the answer: the numbers before and after, the new actions, and a button to save it."""
        monster, rating, rating_result = self._monster, self._rating, self._rating_result
        original, rescaled, before, after = (
            monster.creature,
            self._rescaled,
            self._original_offence,
            self._rescaled_offence,
        )
        formula = self._formulas[self._main_action_index]
        accuracy_label = "Save DC" if before.attack_bonus is None else "To hit"
        rows = [
            ["HP", str(original.hit_points), str(rescaled.hit_points)],
            ["AC", str(original.armor_class), str(rescaled.armor_class)],
            [
                accuracy_label,
                *(
                    str(offence.save_dc) if offence.attack_bonus is None else f"{offence.attack_bonus:+}"
                    for offence in (before, after)
                ),
            ],
            ["Damage", format_number(before.damage, 1), format_number(after.damage, 1)],
            ["XP", f"{monster.xp:,}", f"{rating.xp:,}"],
        ]
        name = rescaled.actions[self._main_action_index].name
        notes = [*self._action_lines, *_describe_alternative_dice(name, formula)]
        if rating_result.rating != rating:
            notes.append(
                f"No dice make so many attacks fit that row: "
                f"as it stands, this is CR {rating_result.rating.name}."
            )
        if uncounted_traits := list_uncounted_traits(monster, RatedTraits()):
            notes.append(f"Not counted, and not rescaled: {join_with_conjunction(uncounted_traits)}.")
        actions = []
        if self._source:
            new_name, keys = f"{monster.name} CR {rating.name}", f"{self._source} to={rating.name}"
            actions.append(
                Action(truncate_text(f"Save as {new_name}", 80), f'monster add "{new_name}" {keys}')
            )
            notes.append(
                f"To keep it under a name of your own: {format_inline_code(f'monster add NAME {keys}', 200)}."
            )
        return Answer(
            actions=actions,
            headline=f"At CR {rating.name}, {monster.name} has {rescaled.hit_points} HP "
            f"and its {name} deals {format_stat_block_formula(formula)}.",
            reading=join_footer(
                *monster.list_sources(), f"the middle of the {_TABLE_NAME}'s row", _DAMAGE_RULE
            ),
            values=self.export_values(),
            tables=[Table(["", "Now", f"CR {rating.name}"], rows)],
            notes=notes,
        )


def _describe_alternative_dice(name: str, chosen: Formula) -> list[str]:
    near_formulas = filter_near_matches(find_formulas(DamageSpecification(chosen.mean)), chosen.mean)
    steadiest, *_, swingiest = sorted([chosen, *near_formulas], key=lambda formula: formula.variance)
    choices = [
        f"{word} {format_stat_block_formula(formula)}, {format_range(formula.low, formula.high)}"
        for word, formula in (("steadier", steadiest), ("swingier", swingiest))
        if formula.variance != chosen.variance
    ]
    return [f"Other dice for {name}: {'; '.join(choices)}."] if choices else []
