"""The named modifiers of a d20 roll: which roll types each applies to, and what it does to the roll."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from oddsmith.config.entries import load_bundled_part, normalize_name
from oddsmith.engine.dice.nodes import Node
from oddsmith.engine.rules.enums import RollEffect, Stat
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import EDITIONS
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
lazy from oddsmith.engine.rules.actions import Modifier
lazy from oddsmith.queries.catalog.rules.fields import SPELLS, FieldMap, substitute_fields
lazy from oddsmith.queries.catalog.rules.traits import decode_modifiers

_ROLL_NAMES = {Stat.ATTACK: "attack rolls", Stat.SAVE: "saving throws", Stat.CHECK: "ability checks"}
_ADVANTAGE_KEYWORDS: dict[str, str] = {RollEffect.ADVANTAGE: "adv", RollEffect.DISADVANTAGE: "dis"}
_EFFECT_KEYS = (*_ROLL_NAMES, "if", "also")


class D20Modifier(NamedTuple):
    """One row of d20_modifiers.yaml, which documents the fields."""

    title: str
    spell: str
    roll_types: tuple[Stat, ...]
    notation: str
    # The `RollEffect` value by edition, or an empty string.
    effects: Mapping[str, str]
    is_single_use: bool


class SpellEffect(NamedTuple):
    """What a spell does to one roll: the signed `amounts` that it adds, and `keywords` such as `adv`."""

    amounts: tuple[Node, ...]
    keywords: tuple[str, ...]


@cache
def load_d20_modifiers() -> Mapping[str, D20Modifier]:
    """Return the bundled modifiers by keyword."""
    rows: Mapping[str, Any] = load_bundled_part("d20_modifiers", "modifiers")
    return {
        keyword: D20Modifier(
            row["title"],
            row.get("spell", ""),
            tuple(map(Stat, row.get("rolls", ()))),
            row.get("notation", ""),
            {edition: row.get(f"effect_{edition}", row.get("effect", "")) for edition in EDITIONS},
            "single_use" in row,
        )
        for keyword, row in rows.items()
    }


def infer_roll_type(text: str) -> Stat | None:
    """Return the roll type that the words of `text` state, or None if they state none."""
    words = f" {' '.join(re.findall(r"[\w']+", normalize_name(text)))} "
    for roll_type, cues in load_bundled_part("d20_modifiers", "roll_words").items():
        if any(f" {cue} " in words for cue in cues):
            return Stat(roll_type)
    skills = (names for names, kind in load_bundled_part("skills", "skills").items() if kind == "skill")
    is_skill = any(f" {normalize_name(name)} " in words for names in skills for name in names.split("/"))
    return Stat.CHECK if is_skill else None


def validate_roll_type(modifier: D20Modifier, roll_type: Stat | None, scope: DiceScope) -> None:
    """Raise `Refusal` if `modifier` does not apply to `roll_type`. None stands for any roll type."""
    stats = [item.stat for item in _decode_spell(modifier, scope)] if modifier.spell else modifier.roll_types
    names = [name for stat, name in _ROLL_NAMES.items() if stat in stats]
    if not names:
        raise Refusal(f"{modifier.title} has no `attack`, `save` or `check` effect here. Type what it adds.")
    if roll_type and roll_type not in stats:
        raise Refusal(
            f"{modifier.title} applies to {join_with_conjunction(names, 'and')}, "
            f"not to {_ROLL_NAMES[roll_type]}. "
            "Leave it out, or type what it adds."
        )


def validate_named_modifiers(text: str, roll_type: Stat, scope: DiceScope) -> None:
    """Raise `Refusal` if `text` has the title of a modifier that is not a spell and excludes `roll_type`."""
    for modifier in load_d20_modifiers().values():
        if not modifier.spell and _has_unsaved_name(text, modifier.title, scope.catalog):
            validate_roll_type(modifier, roll_type, scope)


def _has_unsaved_name(text: str, name: str, library: Catalog) -> bool:
    return f" {normalize_name(name)} " in f" {normalize_name(text)} " and not library.is_saved(name)


def resolve_spell_effect(modifier: D20Modifier, roll_type: Stat | None, scope: DiceScope) -> SpellEffect:
    """Return what the spell of `modifier`, as `scope` defines it, does to a roll of `roll_type`.

    If `roll_type` is None, the spell must have the same effect on every roll type that it applies to.
    """
    validate_roll_type(modifier, roll_type, scope)
    by_type: dict[Stat, list[Modifier]] = {}
    for item in _decode_spell(modifier, scope):
        if item.stat in _ROLL_NAMES and roll_type in (None, item.stat):
            if item.guard or (item.word and item.word not in _ADVANTAGE_KEYWORDS):
                raise Refusal(f"{modifier.title} is not a plain bonus here. Type what it adds to this roll.")
            by_type.setdefault(item.stat, []).append(item)
    first, *others = map(_combine_modifiers, by_type.values())
    if any(other != first for other in others):
        choices = join_with_conjunction([format_inline_code(stat) for stat in by_type], "or")
        raise Refusal(f"{modifier.title} depends on the type of roll here. Add {choices} to the line.")
    return first


def _combine_modifiers(modifiers: Iterable[Modifier]) -> SpellEffect:
    modifiers = list(modifiers)
    return SpellEffect(
        tuple(part.roll for item in modifiers for part in item.amount),
        tuple(_ADVANTAGE_KEYWORDS[item.word] for item in modifiers if item.word),
    )


def _decode_spell(modifier: D20Modifier, scope: DiceScope) -> list[Modifier]:
    """Decode the roll modifiers in the `effect` of the spell, cast at its lowest level."""
    entry = scope.catalog.find(SPELLS, modifier.spell)
    assert entry is not None
    spell = _fold_keys(Field(entry.data, (SPELLS, entry.name)))
    numbers = {"slot": int(spell["level"].decode_text())}
    decoded: list[Modifier] = []
    for effect in spell.list_items("effect"):
        if isinstance(effect.data, dict):
            keys = {key: field for key, field in _fold_keys(effect).items() if key in _EFFECT_KEYS}
            decoded += decode_modifiers(substitute_fields(keys, numbers), numbers, scope)
    return decoded


def _fold_keys(field: Field) -> FieldMap:
    return FieldMap({normalize_name(key): value for key, value in field.decode_mapping().items()})
