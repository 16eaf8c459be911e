"""Expanding actions that refer to a spell or a weapon into self-contained ones."""

import re
from collections.abc import Mapping, Set
from typing import NamedTuple

from oddsmith.config.entries import EDITION_2024, Data, normalize_name
from oddsmith.engine.rules.actions import compute_cantrip_tier
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.catalog.rules.fields import (
    ABILITY,
    DAMAGE_TYPE,
    SPELLS,
    TRAITS,
    WEAPONS,
    FieldMap,
    resolve_rule_reference,
    substitute_fields,
)
from oddsmith.queries.catalog.rules.inspection import collect_number_names
from oddsmith.queries.catalog.rules.traits import TRAIT_KEYS, DecodeContext
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Choice, Integer

ACTION_KEYS = (
    *("about", "hit", "dc", "save", "damage", "half", "heal", "temp_hp", "effect", "self_effect", "cures"),
    *("drains", "leeches", "kills", "stabilises", "riders", "does", "target", "range", "reach", "area"),
    *(
        "targets",
        "times",
        "if",
        "chance",
        "once_per_target",
        "when",
        "uses",
        "rest",
        "recharge",
        "once",
        "cost",
    ),
    *(
        "concentration",
        "duration",
        "eager",
        "tags",
        "trigger",
        "extra",
        "add",
        "reroll",
        "negates",
        "reduces",
    ),
)
SPELL_KEYS = (*ACTION_KEYS, "level", "harmless", "unmodelled", "again")
WEAPON_KEYS = ("about", "dice", "type", "range", "reach", "tags", "mastery")
SAVE_KEYS = ("dc", "save", "half", "area")
SPELL_LEVEL = Integer(0, 9)
_WIELDING_KEYS = ("weapon", "ability", "plus", "dice", "mastery", "offhand")
_DIE_SIZE = re.compile(r"d([0-9]{1,3})")
_COST_KEYS = ("uses", "recharge", "cost", "slot")


class ExpandedAction(NamedTuple):
    """An action's keys, with all references resolved."""

    field: Field
    keys: FieldMap
    context: DecodeContext
    tags: frozenset[str] = frozenset()
    # The level of the slot that it spends, and the level that it is cast at.
    slot: int = 0
    spell_level: int = 0
    # A weapon's mastery.
    riders: tuple[tuple[str, Field], ...] = ()


class ReferenceExpander:
    """An expander for the spell and weapon references of one creature."""

    def __init__(self, catalog: Catalog, slot_levels: list[int]) -> None:
        self._catalog, self._slot_levels = catalog, slot_levels
        # The names of the creature's spells that the rule format cannot express.
        self.unmodelled: list[str] = []

    def expand_action(self, field: Field, context: DecodeContext) -> list[ExpandedAction]:
        """Expand the action `field`. A spell gives one variant per usable slot level, or none if harmless."""
        key_names = {normalize_name(key) for key in field.decode_mapping()}
        if "spell" in key_names:
            keys = FieldMap(field.decode_keys(*ACTION_KEYS, "spell", "slot"))
            return self.expand_spell(keys.pop("spell"), keys, context)
        if "weapon" in key_names:
            return [
                self._expand_weapon(
                    field, FieldMap(field.decode_keys(*ACTION_KEYS, *_WIELDING_KEYS)), context
                )
            ]
        return [ExpandedAction(field, FieldMap(field.decode_keys(*ACTION_KEYS)), context)]

    def expand_spell(
        self, name: Field, overrides: FieldMap, context: DecodeContext, is_at_will: bool = False
    ) -> list[ExpandedAction]:
        """Return the variants of the spell `name`, with `overrides` replacing its keys.

        With `is_at_will` it spends no slot. A harmless or unmodelled spell has no variants.
        """
        entry = resolve_rule_reference(SPELLS, name, self._catalog)
        if _has_mixed_roll_kinds({*map(normalize_name, entry.decode_mapping()), *overrides}):
            # `overrides` assumes the 2024 edition's roll, such as a `dc` for Inflict Wounds.
            entry = resolve_rule_reference(
                SPELLS, name, self._catalog.override_setting(RULES.name, EDITION_2024)
            )
        spell = FieldMap(entry.decode_keys(*SPELL_KEYS, required=["level"]))
        level = spell.decode_int("level", SPELL_LEVEL)
        if spell.is_set("unmodelled"):
            self.unmodelled.append(str(entry.path[-1]))
        if spell.is_set("unmodelled") or spell.is_set("harmless"):
            return []
        keys = FieldMap(spell | overrides)
        keys.pop("level")
        context = context._replace(name=context.name or str(entry.path[-1]), is_spell=True, is_magical=True)
        if is_at_will or not level or not self._slot_levels or not keys.keys().isdisjoint(_COST_KEYS):
            cast_level = substitute_fields(overrides, {**context.numbers, "slot": level}).decode_int(
                "slot", Integer(level, 9), level
            )
            keys.pop("slot", None)
            return _expand_casting(entry, keys, context, 0, cast_level)
        slots = [slot for slot in self._slot_levels if slot >= level]
        if not any("slot" in collect_number_names(field.data) for field in keys.values()):
            slots = slots[:1]
        # A trigger spends the first available slot, and a smite should use the highest.
        slots = slots[::-1] if "extra" in keys else slots
        return [casting for slot in slots for casting in _expand_casting(entry, keys, context, slot, slot)]

    def _expand_weapon(self, field: Field, overrides: FieldMap, context: DecodeContext) -> ExpandedAction:
        overrides = FieldMap(
            overrides
            | substitute_fields(
                {key: overrides[key] for key in _WIELDING_KEYS if key in overrides}, context.numbers
            )
        )
        weapon = FieldMap(
            resolve_rule_reference(WEAPONS, overrides["weapon"], self._catalog).decode_keys(
                *WEAPON_KEYS, required=["dice"]
            )
        )
        tags = {normalize_name(tag.decode_text()) for tag in weapon.list_words("tags")}
        default_ability = "dex" if "range" in weapon and "reach" not in weapon else "str"
        if "finesse" in tags:
            default_ability = max(("dex", "str"), key=context.numbers.__getitem__)
        ability = overrides.decode_string("ability", ABILITY, default_ability)
        modifier, magic_bonus = context.numbers[ability], overrides.decode_int("plus", Integer(-10, 10))
        hit = context.numbers["prof"] + modifier
        bonus = magic_bonus + (min(modifier, 0) if overrides.is_set("offhand") else modifier)
        dice = overrides.get("dice", weapon["dice"])
        damage = f"{dice.decode_text()}{bonus:+}" if bonus else dice.decode_text()
        if damage_type := weapon.decode_string("type", DAMAGE_TYPE):
            damage += f"[{damage_type}]"
        keys = FieldMap(hit=Field(str(hit + magic_bonus), field.path), damage=Field(damage, dice.path))
        keys |= {key: weapon[key] for key in ("range", "reach") if key in weapon}
        keys |= {key: value for key, value in overrides.items() if key not in _WIELDING_KEYS}
        riders: dict[str, Field] = {}
        if overrides.is_set("mastery") and "mastery" in weapon:
            riders = FieldMap(
                resolve_rule_reference(TRAITS, weapon["mastery"], self._catalog).decode_keys(*TRAIT_KEYS)
            ).decode_named_items("actions")
        size_match = _DIE_SIZE.search(dice.decode_text())
        numbers = {
            "mod": modifier,
            "hit": hit + magic_bonus,
            "dc": 8 + hit,
            "die": int(size_match[1]) if size_match else 1,
        }
        context = context._replace(numbers={**context.numbers, **numbers})
        tags |= {"weapon", ability, *(["magical"] if magic_bonus > 0 else [])}
        return ExpandedAction(field, keys, context, frozenset(tags), riders=tuple(riders.items()))


def _has_mixed_roll_kinds(keys: Set[str]) -> bool:
    """Return whether `keys` describe both an attack roll and a saving throw."""
    return "hit" in keys and not keys.isdisjoint(SAVE_KEYS)


def _expand_casting(
    entry: Field, keys: FieldMap, context: DecodeContext, slot: int, cast_level: int
) -> list[ExpandedAction]:
    """Expand a spell at `cast_level`, plus the action that its `again` key allows on later turns."""
    keys = FieldMap(keys)
    again = keys.decode_string("again", Choice("action", "bonus"))
    keys.pop("again", None)
    context = context._replace(numbers={**context.numbers, "slot": cast_level})
    initial_action = ExpandedAction(entry, keys, context, frozenset({"spell"}), slot, cast_level)
    if not again:
        return [initial_action]
    repeated_keys = {
        key: field for key, field in keys.items() if key not in (*_COST_KEYS, "concentration", "when")
    }
    caster_effect: dict[str, Data] = {"name": f"{context.name} (level {cast_level})"}
    repeat_actions = []
    if again == "bonus":
        trigger = {"trigger": "ends turn", "when": "bonus"} | {
            key: field.data for key, field in repeated_keys.items()
        }
        caster_effect["actions"] = {context.name: trigger}
    else:
        predicates = [f"has {caster_effect['name']}", *(field.data for field in keys.list_items("if"))]
        repeat_actions = [
            ExpandedAction(entry, FieldMap(repeated_keys, **{"if": Field(predicates, entry.path)}), context)
        ]
    keys["self_effect"] = Field(caster_effect, entry.path)
    return [initial_action, *repeat_actions]


def decode_spellcasting_numbers(keys: FieldMap, numbers: Mapping[str, int]) -> dict[str, int]:
    """Return `$mod`, `$dc`, `$hit` and `$tier` from `keys`, deriving absent ones from `numbers`."""
    bonus_type, proficiency = Integer(-100, 100), numbers["prof"]
    modifier = max(numbers[ability] for ability in ("int", "wis", "cha"))
    if "dc" in keys:
        modifier = keys.decode_int("dc", bonus_type) - 8 - proficiency
    modifier = keys.decode_int("mod", bonus_type, modifier)
    level = keys.decode_int("level", Integer(0, 30), numbers["level"])
    return {
        "mod": modifier,
        "dc": keys.decode_int("dc", bonus_type, 8 + proficiency + modifier),
        "hit": keys.decode_int("hit", bonus_type, proficiency + modifier),
        "tier": compute_cantrip_tier(level),
    }
