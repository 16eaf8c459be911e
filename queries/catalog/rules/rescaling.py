"""A monster's `rescaled` key: the attack bonus, DC and damage that override those of its actions."""

from collections import Counter

from oddsmith.config.entries import Data
from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.combat.rating import Rating
from oddsmith.engine.combat.scaling import RescaledCreature, replace_offence
from oddsmith.queries.catalog.creatures.damage import parse_damage
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import DIFFICULTY_CLASS, to_item_list
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.notation.formatter import format_formula
from oddsmith.queries.responses.formatting import format_inline_code

RESCALED = "rescaled"


def encode_rescaling(result: RescaledCreature, rating: Rating) -> Data:
    """Return the `rescaled` value for `result` at `rating`.

    Actions that share a name, as a spell does at each slot level, get a list of formulas.
    """
    formulas_by_name: dict[str, list[Data]] = {}
    for action, formula in zip(result.creature.actions, result.formulas, strict=True):
        if action.delivery.damage:
            formulas_by_name.setdefault(action.name, []).append(format_formula(formula))
    damage: Data = {
        name: formulas[0] if len(formulas) == 1 else formulas for name, formulas in formulas_by_name.items()
    }
    return {"hit": f"{rating.attack_bonus:+}", "dc": str(rating.save_dc), "damage": damage}


def apply_rescaling(creature: Creature, field: Field, scope: DiceScope) -> Creature:
    """Return `creature` with the attack bonus, DC and damage of the `rescaled` value in `field`."""
    keys = field.decode_keys("hit", "dc", "damage", required=["hit", "dc", "damage"])
    fields_by_name = {
        name: to_item_list(damage_fields) for name, damage_fields in keys["damage"].decode_mapping().items()
    }
    counts = Counter(action.name for action in creature.actions if action.delivery.damage)
    for name, damage_fields in fields_by_name.items():
        if len(damage_fields) != counts[name]:
            raise keys["damage"].build_error(
                f"It has {counts[name]} damaging actions called "
                f"{format_inline_code(name)}, not {len(damage_fields)}."
            )
    damages = []
    for action in creature.actions:
        damage = action.delivery.damage
        if damage and action.name in fields_by_name:
            damage_field = fields_by_name[action.name].pop(0)
            with damage_field.locate_errors():
                damage = parse_damage(damage_field.decode_text(), scope)
        damages.append(damage)
    return replace_offence(
        creature, damages, keys["hit"].decode_as(Integer(-100, 100)), keys["dc"].decode_as(DIFFICULTY_CLASS)
    )
