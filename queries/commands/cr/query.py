"""The queries of `cr`: rate a monster, or rescale it to another rating."""

from typing import NamedTuple

from oddsmith.engine.combat.rating import (
    Offence,
    RatedNumbers,
    RatedTraits,
    Rating,
    compute_mean_damage,
    compute_offence,
)
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.damage import Damage, DamageEvaluator
from oddsmith.queries.catalog.creatures.damage import format_damage
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.creatures.routines import prefix_count
from oddsmith.queries.commands.cr.options import FLIES, FRIGHTFUL, IMMUNE, RESIST
from oddsmith.queries.commands.cr.presenter import (
    RatedResult,
    RescaledResult,
    list_trait_names,
    list_uncounted_traits,
)
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_number,
    join_with_conjunction,
    truncate_text,
)

_OPT_IN_TRAIT_OPTIONS = {
    "resistances": RESIST,
    "immunities": IMMUNE,
    "Flight": FLIES,
    "Frightful Presence": FRIGHTFUL,
}


class RescaleQuery(NamedTuple):
    """A query for `monster` rescaled to `rating`."""

    monster: ResolvedCreature
    rating: Rating
    # The `from=` argument with which `monster add` copies it, or "" if it cannot be looked up by name.
    source: str = ""

    def compute(self, budget: Budget) -> RescaledResult:
        """Return the rescaled monster, charging its damage evaluation to `budget`."""
        return RescaledResult(self.monster, self.rating, DamageEvaluator(budget), self.source)


class RateQuery(NamedTuple):
    """A query for a challenge rating. Given numbers override those of `monster`."""

    monster: ResolvedCreature | None
    hit_points: int
    armor_class: int
    # Dice are per attack, and a number is per round. None keeps the monster's damage.
    damage: Damage | float | None
    attack_count: int
    attack_bonus: int | None
    save_dc: int | None
    traits: RatedTraits

    def compute(self, budget: Budget) -> RatedResult:
        """Return the rating of the numbers and traits, charging the damage evaluation to `budget`."""
        evaluator, monster = DamageEvaluator(budget), self.monster
        offence = compute_offence(monster.creature, evaluator) if monster else Offence(0.0)
        footer_parts = monster.list_sources() if monster else []
        if isinstance(self.damage, tuple):
            offence = offence._replace(damage=self.attack_count * compute_mean_damage(self.damage, evaluator))
            dice = prefix_count(self.attack_count, truncate_text(format_damage(self.damage), 200))
            footer_parts += [
                f"{dice} averages {format_number(offence.damage)}",
                *describe_origins(*(part.roll for part in self.damage)),
            ]
        elif self.damage is not None:
            offence = offence._replace(damage=self.damage)
        if self.attack_bonus is not None or self.save_dc is not None:
            offence = offence._replace(attack_bonus=self.attack_bonus, save_dc=self.save_dc)
        if self.attack_bonus is not None and self.save_dc is not None:
            footer_parts.append("the better of attack and DC")
        if monster is None and self.attack_bonus is None and self.save_dc is None:
            footer_parts.append("no `hit=` or `dc=`, so one that is typical of that damage")
        if counted_traits := list_trait_names(self.traits):
            footer_parts.append(f"counts {join_with_conjunction(counted_traits)}")
        numbers = RatedNumbers(self.hit_points, self.armor_class, offence)
        return RatedResult(numbers, self.traits, monster, footer_parts, self._build_uncounted_notes())

    def _build_uncounted_notes(self) -> list[str]:
        uncounted_traits = list_uncounted_traits(self.monster, self.traits) if self.monster else []
        notes = [f"Not counted: {join_with_conjunction(uncounted_traits)}."] if uncounted_traits else []
        if option_names := [
            format_inline_code(option.name)
            for name, option in _OPT_IN_TRAIT_OPTIONS.items()
            if name in uncounted_traits
        ]:
            notes.append(f"Add {join_with_conjunction(option_names, 'or')} if that will matter in the fight.")
        return notes
