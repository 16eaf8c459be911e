"""Decoding a creature's statistics from its keys."""

from collections.abc import Mapping

from oddsmith.config.entries import normalize_name
from oddsmith.engine.combat.creatures import ABILITIES, Creature
from oddsmith.engine.dice.nodes import Die, Node
from oddsmith.engine.rules.actions import SIZES, Trait
from oddsmith.engine.rules.damage import Defences
from oddsmith.engine.rules.enums import Timing
from oddsmith.queries.catalog.creatures.action_set import ActionSet
from oddsmith.queries.catalog.creatures.damage import parse_roll
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import (
    ARMOR_CLASS,
    DAMAGE_TYPE,
    HIT_POINTS,
    FieldMap,
    substitute_fields,
)
from oddsmith.queries.catalog.rules.reference_expansion import decode_spellcasting_numbers
from oddsmith.queries.catalog.rules.traits import SIZE, decode_modifiers, decode_regeneration
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Choice, DieSize, Integer

BONUS = Integer(-100, 100)
_DEFAULT_LEGENDARY_USES = 3
_LEGENDARY_USES = Integer(0, 10)
_SPELLCASTING_KEYS = ("dc", "hit", "mod", "level", "slots", "rest")


class CreatureSheet:
    """A creature's keys, with its `$numbers` evaluated and substituted."""

    def __init__(self, keys: Mapping[str, Field], level: int, proficiency: int) -> None:
        scores = FieldMap(keys["abilities"].decode_keys(*ABILITIES) if "abilities" in keys else {})
        self.scores = {ability: scores.decode_int(ability, Integer(1, 30), 10) for ability in ABILITIES}
        numbers = {ability: (score - 10) // 2 for ability, score in self.scores.items()}
        numbers |= {"level": level, "prof": proficiency}
        for name, field in FieldMap(keys).decode_named_items("numbers").items():
            numbers[normalize_name(name)] = substitute_fields({name: field}, numbers).decode_int(
                name, Integer(-10_000, 10_000)
            )
        fields = keys["spellcasting"].decode_keys(*_SPELLCASTING_KEYS) if "spellcasting" in keys else {}
        self.spellcasting = substitute_fields(fields, numbers)
        if "cr" in keys:
            numbers["level"] = self.spellcasting.decode_int("level", Integer(0, 30), level)
        self.numbers = numbers | decode_spellcasting_numbers(self.spellcasting, numbers)
        self.keys = substitute_fields(keys, self.numbers)

    def decode_action_set(self, scope: DiceScope) -> ActionSet:
        """Return the creature's actions and traits, resolving names in `scope`."""
        keys, numbers = FieldMap(self.keys), self.numbers
        if uses := keys.decode_int("legendary_resistance", _LEGENDARY_USES):
            traits = [*(item.data for item in keys.list_items("traits")), "legendary resistance"]
            keys["traits"] = Field(traits, keys.get("traits", keys["legendary_resistance"]).path)
            numbers = numbers | {"legendary_resistance": uses}
        return ActionSet(keys, self.spellcasting, numbers, scope)

    def build_creature(self, action_set: ActionSet, default_saves: Field, scope: DiceScope) -> Creature:
        """Return the engine's creature, with `action_set`, and `default_saves` for any omitted save."""
        keys, is_character = self.keys, "cr" not in self.keys
        with keys["initiative"].locate_errors():
            initiative, initiative_die = parse_initiative(keys["initiative"].decode_text(), scope)
        immunities = FieldMap({key: keys[key] for key in keys.keys() & {"condition_immune"}})
        regeneration = (
            decode_regeneration(keys["regeneration"], self.numbers) if "regeneration" in keys else None
        )
        innate_trait = Trait("", decode_modifiers(immunities, self.numbers, scope), regeneration=regeneration)
        legendary = tuple(action_set.plans[Timing.LEGENDARY])
        legendary_uses = keys.decode_int(
            "legendary_uses", _LEGENDARY_USES, _DEFAULT_LEGENDARY_USES if legendary else 0
        )
        if not legendary_uses and action_set.has_legendary_cost:
            raise (
                keys["ac"]
                ._replace(path=keys["ac"].path[:2])
                .build_error("A `legendary` cost needs `legendary_uses`.")
            )
        return Creature(
            armor_class=keys.decode_int("ac", ARMOR_CLASS),
            hit_points=keys.decode_int("hp", HIT_POINTS),
            initiative=initiative,
            initiative_die=initiative_die,
            saves=self._decode_saves(default_saves) | self._decode_saves(keys["saves"]),
            actions=tuple(action_set.actions),
            turns=tuple(action_set.plans[Timing.ACTION]),
            bonus=tuple(action_set.plans[Timing.BONUS]),
            legendary=legendary,
            legendary_uses=legendary_uses,
            free=tuple(action_set.plans[Timing.FREE]),
            attack_options=action_set.attack_options,
            defences=Defences(*(keys.decode_choices(key, DAMAGE_TYPE) for key in Defences._fields)),
            features=(innate_trait, *action_set.features),
            legendary_resistance=keys.decode_int("legendary_resistance", _LEGENDARY_USES),
            pools=action_set.pools,
            scores=self.scores,
            size=SIZES.index(keys.decode_string("size", SIZE, "medium")),
            type=normalize_name(keys["type"].decode_text())
            if "type" in keys
            else "humanoid"
            if is_character
            else "",
            line=keys.decode_string("line", Choice("front", "back")),
            flies=keys.is_set("flies"),
            is_character=is_character,
            when_fallen=action_set.decode_condition("prone", keys["hp"])
            if is_character or regeneration
            else None,
            hit_dice=_decode_hit_dice(keys["hit_dice"]) if "hit_dice" in keys else (0, 8),
        )

    def _decode_saves(self, field: Field) -> dict[str, int]:
        fields = (
            dict.fromkeys(ABILITIES, field) if isinstance(field.data, str) else field.decode_keys(*ABILITIES)
        )
        return {
            ability: bonus.decode_as(BONUS)
            for ability, bonus in substitute_fields(fields, self.numbers).items()
        }


def parse_initiative(text: str, scope: DiceScope) -> tuple[int, Node]:
    """Parse `text`, as `BONUS` or `BONUS:DIE`, into the bonus and the die, which defaults to a d20."""
    bonus, colon, die = text.partition(":")
    return BONUS.parse(bonus.strip(), "initiative"), parse_roll(die, scope) if colon else Die(1, 20)


def _decode_hit_dice(field: Field) -> tuple[int, int]:
    count, _, sides = field.decode_text().partition("d")
    return Field(count, field.path).decode_as(Integer(0, 100)), Field(sides, field.path).decode_as(
        DieSize(1, 100)
    )
