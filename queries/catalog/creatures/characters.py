"""A character's definition: that of its class and level, overridden by its explicit keys."""

from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, Data, load_bundled_section, normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.classes import FEATURES, ClassAtLevel, require_class, split_names
from oddsmith.queries.catalog.creatures.creature_index import CHARACTERS, CLASSES, CreatureMatch
from oddsmith.queries.catalog.creatures.progressions import LEVEL, merge_data
from oddsmith.queries.catalog.rules.inspection import iter_values
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.responses.formatting import join_with_conjunction

ITEM_BONUS = Integer(0, 3)
# A character's value for one of these keys is merged with the class's. Any other key replaces the class's.
_MERGED_KEYS = ("abilities", "saves", "actions", "pools", "numbers", "spellcasting", "traits", "unmodelled")
_LIMITING_KEYS = frozenset(("uses", "recharge", "cost", "when", "trigger"))


class CharacterSheet(NamedTuple):
    """A character's expanded definition, and its origin."""

    # A self-contained creature definition.
    data: dict[str, Data]
    # The origin of its statistics, for the footer.
    source: str
    # The features that a bundled class does not model.
    class_unmodelled: tuple[str, ...]


def build_character_sheet(match: CreatureMatch, catalog: Catalog) -> CharacterSheet:
    """Return the expanded definition of the character `match`.

    A saved character with no explicit or assigned class takes only the first class's base definition.
    """
    entry = match.entry
    root = Field(entry.data, (CHARACTERS, entry.name))
    explicit_keys = {normalize_name(key): field for key, field in root.decode_mapping().items()}
    if "level" not in explicit_keys:
        raise root.build_error("It needs `level`.")
    level = explicit_keys["level"].decode_as(LEVEL)
    item_bonus = (
        explicit_keys.pop("items").decode_as(ITEM_BONUS) if "items" in explicit_keys else match.item_bonus
    )
    class_field = explicit_keys.pop("class", None)
    if class_field and normalize_name(class_field.decode_text()) == "none":
        class_field = None
    name = class_field or Field(match.assigned_class or list_assignable_classes()[0], root.path)
    class_at_level = ClassAtLevel(
        require_class(name, catalog), level, catalog, explicit_keys.get("abilities"), item_bonus
    )
    has_class = bool(class_field or match.assigned_class or entry.origin == BUNDLED)
    has_attacks = _has_at_will_attack(explicit_keys)
    # The attacks of a classless character, and attacks with `once=`, already include Sneak Attack.
    includes_once = has_attacks and (
        not class_field or any("once=" in normalize_name(text) for text in iter_values(entry.data, "attacks"))
    )
    data = (
        class_at_level.build_definition(
            without_once=includes_once,
            without_hit_bonuses=has_attacks and _has_explicit_hit_bonus(explicit_keys),
        )
        if has_class
        else class_at_level.build_base_definition()
    )
    if has_class and not class_field and not match.assigned_class:
        # A bare level in `init` could be any class, so it gets no class's initiative die.
        data["initiative"] = class_at_level.build_base_definition()["initiative"]
    if has_attacks:
        data = {key: value for key, value in data.items() if key not in ("actions", "multiattack")}
    if FEATURES in explicit_keys:
        data["traits"] = merge_data(
            data.get("traits", []), class_at_level.expand_features(split_names(explicit_keys.pop(FEATURES)))
        )
    for key, field in explicit_keys.items():
        data[key] = _merge_field(data[key], field) if key in data and key in _MERGED_KEYS else field.data
    source = _describe_source(match, class_at_level, explicit_keys, bool(class_field))
    if item_bonus:
        source = f"{source}, with +{item_bonus} items" if source else f"{entry.name}: +{item_bonus} items"
    return CharacterSheet(
        data, source, () if class_at_level.source else tuple(class_at_level.list_unmodelled())
    )


def list_assignable_classes() -> list[str]:
    """Return the names of the classes for classless characters, in order of assignment."""
    return [entry.name for entry in load_bundled_section(CLASSES).values()]


def _has_at_will_attack(explicit_keys: dict[str, Field]) -> bool:
    """Return whether `explicit_keys` define an attack that can be made every turn."""
    actions = explicit_keys["actions"].decode_mapping().values() if "actions" in explicit_keys else ()
    keys = [
        {normalize_name(key) for key in action.data} for action in actions if isinstance(action.data, dict)
    ]
    at_will = any(
        action_keys & {"damage", "weapon"} and not action_keys & _LIMITING_KEYS for action_keys in keys
    )
    return at_will or "attacks" in explicit_keys or "multiattack" in explicit_keys


def _has_explicit_hit_bonus(explicit_keys: dict[str, Field]) -> bool:
    """Return whether `explicit_keys` give an attack's bonus, rather than derive it from a weapon."""
    return "attacks" in explicit_keys or (
        "actions" in explicit_keys and any(iter_values(explicit_keys["actions"].data, "hit"))
    )


def _merge_field(base: Data, override: Field) -> Data:
    if isinstance(base, list) and isinstance(override.data, dict):
        return [*base, override.data]
    if isinstance(base, list):
        return merge_data(base, [name.data for name in split_names(override)])
    if isinstance(base, dict) and isinstance(override.data, dict):
        replaced = {normalize_name(key) for key in override.data}
        return {
            key: value for key, value in base.items() if normalize_name(key) not in replaced
        } | override.data
    return override.data


def _describe_source(
    match: CreatureMatch,
    class_at_level: ClassAtLevel,
    explicit_keys: dict[str, Field],
    has_explicit_class: bool,
) -> str:
    name, origin, class_name = match.entry.name, match.entry.origin, class_at_level.name.lower()
    if origin == BUNDLED:
        return class_at_level.source if has_explicit_class else f"{name}: a {class_name}"
    if has_explicit_class:
        return f"{name}: {origin} {class_name}"
    if match.assigned_class:
        return f"{name}: {origin}, no `class`, so dealt {class_name}"
    missing_keys = [key for key in ("ac", "hp", "initiative", "saves") if key not in explicit_keys]
    if not _has_at_will_attack(explicit_keys):
        missing_keys.append("attacks")
    return (
        f"{name}: {origin}, with a {class_name}'s {join_with_conjunction(missing_keys)}"
        if missing_keys
        else f"{name}: {origin}"
    )
