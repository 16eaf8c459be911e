"""Decoding and validating a monster or a character. Omitted keys take typical values for its CR or level."""

from collections.abc import Iterable, Mapping
from functools import cache

from oddsmith.config.entries import BUNDLED, Data, Entry
from oddsmith.engine.combat.creatures import ABILITIES
from oddsmith.engine.combat.rating import Rating, compute_midpoint, compute_offence
from oddsmith.engine.combat.scaling import choose_typical_attacks
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.characters import CharacterSheet, build_character_sheet
from oddsmith.queries.catalog.creatures.classes import FEATURES
from oddsmith.queries.catalog.creatures.creature_index import (
    CHARACTERS,
    GENERIC_ORIGIN,
    MONSTERS,
    CreatureMatch,
)
from oddsmith.queries.catalog.creatures.omissions import Omissions, find_omissions
from oddsmith.queries.catalog.creatures.progressions import LEVEL, compute_proficiency
from oddsmith.queries.catalog.creatures.resolved_creature import OtherTraits, ResolvedCreature
from oddsmith.queries.catalog.creatures.sheets import CreatureSheet
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import CONDITIONS, SPELLS, TRAITS, WEAPONS, FieldMap, truncate_name
from oddsmith.queries.catalog.rules.inspection import collect_number_names, iter_resource_names, iter_scalars
from oddsmith.queries.catalog.rules.rescaling import RESCALED, apply_rescaling
from oddsmith.queries.catalog.rules.traits import validate_recoveries
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.notation.formatter import format_formula
from oddsmith.queries.parsing.ratings import ChallengeRating

_SHARED_KEYS = (
    *("about", "ac", "hp", "initiative", "saves", "abilities", "size", "type", "line", "flies"),
    *("resist", "immune", "vulnerable", "condition_immune", "traits", "regeneration"),
    *("attacks", "actions", "multiattack", "spellcasting", "spells", "pools", "numbers"),
    *("unmodelled", "other_traits"),
)
_MONSTER_KEYS = (
    *("cr", *_SHARED_KEYS, "missing_actions", "xp"),
    *("legendary_resistance", "legendary_uses", "legendary", RESCALED),
)
_CHARACTER_KEYS = ("level", "class", "items", FEATURES, *_SHARED_KEYS, "hit_dice")
# The monster on which a spell, a weapon, a trait or a condition is validated.
_TEST_MONSTER_KEYS: dict[str, Data] = {
    "cr": "5",
    "attacks": "none",
    "legendary_uses": "3",
    "abilities": dict.fromkeys(ABILITIES, "16"),
    "spellcasting": {"slots": "1,1,1,1,1,1,1,1,1"},
}
_GENERIC_ORIGINS = (BUNDLED, GENERIC_ORIGIN)


def decode_creature(match: CreatureMatch, scope: DiceScope) -> ResolvedCreature:
    """Decode the definition of `match`, and record which homebrew rules of `scope` it uses."""
    with scope.catalog.record_homebrew_rules() as entries:
        resolved = _decode_definition(match, scope)
    return _add_homebrew_rules(resolved, entries)


def _add_homebrew_rules(resolved: ResolvedCreature, entries: Iterable[Entry]) -> ResolvedCreature:
    labels = (f"{entry.name}: {entry.origin}" for entry in entries)
    return resolved._replace(homebrew_rules=tuple(dict.fromkeys((*resolved.homebrew_rules, *labels))))


def _decode_definition(match: CreatureMatch, scope: DiceScope) -> ResolvedCreature:
    entry = match.entry
    explicit, defaults, rating, level, character = _decode_fields(match, scope.catalog)
    if "about" in explicit:
        explicit["about"].decode_text()
    has_attacks = not explicit.keys().isdisjoint(("attacks", "actions", "spells"))
    keys = {key: field for key, field in defaults.items() if key != "attacks" or not has_attacks} | explicit
    sheet = _build_sheet(keys, rating, level)
    action_set = sheet.decode_action_set(scope)
    defaulted_keys = [key for key in ("ac", "hp", "initiative", "saves") if key not in explicit]
    if "attacks" not in explicit and (action_set.is_exhaustible or not has_attacks) and "attacks" in defaults:
        defaulted_keys.append("attacks")
        if has_attacks:
            action_set.add_routine(defaults["attacks"])
            sheet.keys["attacks"] = defaults["attacks"]
    other_traits = FieldMap(
        explicit["other_traits"].decode_keys(*OtherTraits._fields) if "other_traits" in explicit else {}
    )
    creature = sheet.build_creature(action_set, defaults["saves"], scope)
    if RESCALED in explicit:
        creature = apply_rescaling(creature, explicit[RESCALED], scope)
    validate_recoveries(creature, Field(entry.data, (match.section, entry.name)))
    omissions = Omissions(
        tuple(dict.fromkeys((*_decode_names(explicit, "unmodelled"), *action_set.unmodelled))), ()
    )
    if rating:
        names: dict[str, Data] = {
            key: [*_decode_names(explicit, key)]
            for key in ("unmodelled", "missing_actions")
            if key in explicit
        }
        definition = {key: field.data for key, field in explicit.items()} | names
        omissions = find_omissions(definition, action_set.unmodelled)
    return ResolvedCreature(
        name=entry.name,
        origin=entry.origin,
        creature=creature,
        rating=rating,
        level=level,
        xp=explicit.decode_int("xp", Integer(0, 10**7), rating.xp if rating else 0),
        defaulted_keys=tuple(defaulted_keys),
        unmodelled=omissions.unmodelled,
        missing_actions=omissions.missing_actions,
        other_traits=OtherTraits(*(_decode_names(other_traits, key) for key in OtherTraits._fields)),
        definition={key: field.data for key, field in sheet.keys.items()},
        character_source=character.source if character else "",
        class_unmodelled=character.class_unmodelled if character else (),
    )


def add_trait_actions(resolved: ResolvedCreature, trait: str, scope: DiceScope) -> ResolvedCreature:
    """Return `resolved` with the non-trigger actions of the trait named `trait` added."""
    keys = Field(
        {"abilities": resolved.definition.get("abilities", {"str": "10"}), "traits": trait},
        ("", resolved.name),
    )
    with scope.catalog.record_homebrew_rules() as entries:
        added = (
            _build_sheet(keys.decode_mapping(), resolved.rating, resolved.level)
            .decode_action_set(scope)
            .actions
        )
    resolved = _add_homebrew_rules(resolved, entries)
    creature, start = resolved.creature, len(resolved.creature.actions)
    turns = (*creature.turns, *((start + offset,) for offset in range(len(added))))
    return resolved._replace(creature=creature._replace(actions=(*creature.actions, *added), turns=turns))


def find_initiative_field(match: CreatureMatch, catalog: Catalog) -> tuple[Field, str]:
    """Return the initiative field of `match` and its origin.

    No action is decoded, which keeps a long lineup cheap.
    """
    explicit, defaults, rating, level, _ = _decode_fields(match, catalog)
    origin = "typical numbers" if match.entry.origin in _GENERIC_ORIGINS else match.entry.origin
    keys = defaults | explicit
    field = (
        _build_sheet(keys, rating, level).keys["initiative"]
        if any("$" in scalar.text for scalar in iter_scalars(keys["initiative"].data))
        else keys["initiative"]
    )
    return field, f"{match.entry.name}: {origin}"


def _decode_fields(
    match: CreatureMatch, catalog: Catalog
) -> tuple[FieldMap, dict[str, Field], Rating | None, int | None, CharacterSheet | None]:
    """Return the explicit keys of `match`, its defaults, its rating, its level and any character sheet."""
    path = (match.section, match.entry.name)
    if match.section == MONSTERS:
        explicit = FieldMap(Field(match.entry.data, path).decode_keys(*_MONSTER_KEYS, required=["cr"]))
        rating = explicit["cr"].decode_as(ChallengeRating())
        return explicit, Field(_build_typical_monster(rating), path).decode_mapping(), rating, None, None
    character = build_character_sheet(match, catalog)
    explicit = FieldMap(Field(character.data, path).decode_keys(*_CHARACTER_KEYS, required=["level"]))
    return explicit, {"saves": Field("0", path)}, None, explicit.decode_int("level", LEVEL), character


def _build_sheet(keys: Mapping[str, Field], rating: Rating | None, level: int | None) -> CreatureSheet:
    if rating:
        return CreatureSheet(keys, max(int(rating.value), 1), rating.proficiency)
    assert level
    return CreatureSheet(keys, level, compute_proficiency(level))


def validate_shared_rule(section: str, entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Validate the spell, weapon, trait, feature or condition `entry` on an otherwise empty monster.

    The numbers and pools that it expects from its holder get dummy values.
    """
    name = entry.name
    keys_by_section: dict[str, dict[str, Data]] = {
        SPELLS: {"spells": {name: "slots"}},
        WEAPONS: {"actions": {name: {"weapon": name, "mastery": "yes"}}},
        TRAITS: {"traits": name},
        FEATURES: {"traits": {name: entry.data}},
        CONDITIONS: {"actions": {name: {"save": "con", "dc": "10", "effect": name}}},
    }
    number_names = collect_number_names(entry.data)
    pools = list(iter_resource_names(entry.data))
    test_monster = _TEST_MONSTER_KEYS | keys_by_section[section]
    test_monster["numbers"] = dict.fromkeys({"items", *number_names} - {"level", "prof", *ABILITIES}, "2")
    if pools:
        test_monster["pools"] = dict.fromkeys(pools, "1")
    Field(entry.data, (section, name)).decode_mapping()
    _validate_creature(CreatureMatch(MONSTERS, Entry(name, test_monster, entry.origin)), catalog, budget)


def validate_monster(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Decode the monster `entry` and evaluate its rolls, propagating any error."""
    _validate_creature(CreatureMatch(MONSTERS, entry), catalog, budget)


def validate_character(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Decode the character `entry` and evaluate its rolls, propagating any error."""
    _validate_creature(CreatureMatch(CHARACTERS, entry), catalog, budget)


def _validate_creature(match: CreatureMatch, catalog: Catalog, budget: Budget) -> None:
    resolved = decode_creature(match, DiceScope(catalog))
    with Field(match.entry.data, (match.section, resolved.name)).locate_errors():
        evaluator = Evaluator(budget)
        for roll in resolved.iter_rolls():
            evaluator.compute_distribution(roll)
        compute_offence(resolved.creature, evaluator)


@cache
def _build_typical_monster(rating: Rating) -> Data:
    formula, count = choose_typical_attacks(compute_midpoint(rating.damage))
    return {
        "ac": str(rating.armor_class),
        "hp": str(int(compute_midpoint(rating.hit_points))),
        "initiative": str(rating.proficiency - 1),
        "saves": str(rating.proficiency - 1),
        "attacks": f"{count}x +{rating.attack_bonus} {format_formula(formula)}",
    }


def _decode_names(keys: FieldMap, key: str) -> tuple[str, ...]:
    return tuple(truncate_name(word.decode_text()) for word in keys.list_words(key))
