"""Overriding a creature's hit points, AC or challenge rating for one query."""

import math

from oddsmith.config.entries import Data, Entry
from oddsmith.engine.combat.rating import Rating
from oddsmith.engine.combat.scaling import RescaledCreature, rescale_creature
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.damage import DamageEvaluator
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureMatch
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import ARMOR_CLASS, HIT_POINTS
from oddsmith.queries.catalog.rules.rescaling import RESCALED, encode_rescaling
from oddsmith.queries.parsing.argument_types import Integer, RealNumber
from oddsmith.queries.parsing.lineups import CreatureOverrides
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code


def apply_overrides(
    resolved: ResolvedCreature, changes: CreatureOverrides, scope: DiceScope, budget: Budget
) -> ResolvedCreature:
    """Return `resolved` with `changes` applied. Rescaling comes first, so `hp` and `ac` always win."""
    if changes.to:
        resolved = _override_rating(resolved, ChallengeRating().parse(changes.to, "to"), scope, budget)
    if changes.ac:
        armor_class = _parse_override(changes.ac, resolved.creature.armor_class, ARMOR_CLASS, "ac")
        resolved = resolved._replace(
            creature=resolved.creature._replace(armor_class=armor_class),
            changes=(*resolved.changes, f"AC {armor_class}"),
        )
    return _override_hit_points(resolved, changes.hp) if changes.hp else resolved


def require_rescaling(resolved: ResolvedCreature, rating: Rating, evaluator: Evaluator) -> RescaledCreature:
    """Return `resolved` rescaled to `rating`. Raise `Refusal` if it deals no damage."""
    result = rescale_creature(resolved.creature, rating, evaluator)
    if result is None:
        raise Refusal(
            f"{resolved.name} deals no damage to rescale. `cr {rating.name}` gives that rating's numbers."
        )
    return result


def build_rescaled_definition(resolved: ResolvedCreature, rating: Rating, budget: Budget) -> dict[str, Data]:
    """Return the definition of the monster `resolved`, rescaled to `rating`."""
    if resolved.rating is None:
        raise Refusal(f"`to` gives a monster another CR, and {resolved.name} is a character.", "to")
    result = require_rescaling(resolved, rating, DamageEvaluator(budget))
    return {key: value for key, value in resolved.definition.items() if key != "xp"} | {
        "cr": rating.name,
        "ac": str(result.creature.armor_class),
        "hp": str(result.creature.hit_points),
        RESCALED: encode_rescaling(result, rating),
    }


def _override_rating(
    resolved: ResolvedCreature, rating: Rating, scope: DiceScope, budget: Budget
) -> ResolvedCreature:
    """Return `resolved` at `rating`, decoded from the definition that would be saved so that both agree."""
    entry = Entry(resolved.name, build_rescaled_definition(resolved, rating, budget), RESCALED)
    creature = decode_creature(CreatureMatch(MONSTERS, entry), scope).creature._replace(
        initiative=resolved.creature.initiative, initiative_die=resolved.creature.initiative_die
    )
    return resolved._replace(creature=creature, rating=rating, xp=rating.xp, changes=(f"CR {rating.name}",))


def _override_hit_points(resolved: ResolvedCreature, source_text: str) -> ResolvedCreature:
    """Apply `source_text` to `resolved`: as current hit points if below the maximum, else as the maximum."""
    maximum = resolved.creature.hit_points
    if source_text.endswith("%"):
        hit_points = _compute_percentage(
            maximum, RealNumber(0, 1_000).parse(source_text.removesuffix("%"), "hp")
        )
    else:
        hit_points = _parse_override(source_text, maximum, Integer(0, HIT_POINTS.maximum), "hp")
    if not hit_points and not resolved.creature.is_character:
        raise Refusal(
            f"At {format_inline_code(f'hp={source_text}')} {resolved.name} is dead. Leave it out.",
            source_text,
        )
    if hit_points >= maximum:
        creature = resolved.creature._replace(hit_points=hit_points)
        return resolved._replace(creature=creature, changes=(*resolved.changes, f"{hit_points:,} HP"))
    description = f"{hit_points:,} of {maximum:,} HP" if hit_points else "dying"
    return resolved._replace(starting_hit_points=hit_points, changes=(*resolved.changes, description))


def _compute_percentage(maximum: int, percentage: float) -> int:
    return max(math.floor(maximum * percentage / 100), 1) if percentage else 0


def _parse_override(source_text: str, current: int, limits: Integer, name: str) -> int:
    """Parse `source_text` as a value within `limits`. A signed one, as in `ac=+2`, is added to `current`."""
    if source_text[0] not in "+-":
        return limits.parse(source_text, name)
    return current + Integer(limits.minimum - current, limits.maximum - current).parse(source_text, name)
