"""The referents of names in a line. `catalog/name_index.py` attaches an `Entity` to a name's tokens."""

from enum import StrEnum
from typing import NamedTuple


class EntityKind(StrEnum):
    """The kinds of entity, in order of precedence. A kind with a homebrew section has that name as value."""

    GROUP = "groups"
    CHARACTER = "characters"
    MONSTER = "monsters"  # Also a generic one: `cr 5`.
    CLASS_LEVEL = "class levels"  # `fighter 5`, or `level 5` alone.
    DIE = "dice"
    DECK = "decks"
    CHECK = "checks"
    WEAPON = "weapons"
    TRAIT = "traits"
    FEATURE = "features"
    CONDITION = "conditions"
    SPELL = "spells"
    CLASS = "classes"  # With no level.
    SKILL = "skills"  # Also an ability or a saving throw: `dexterity`, `reflex`.
    UNAVAILABLE = "unavailable"  # A word of a homebrew file that cannot be loaded.


CREATURE_KINDS = frozenset((EntityKind.CHARACTER, EntityKind.MONSTER, EntityKind.CLASS_LEVEL))
RULE_KINDS = frozenset(
    (EntityKind.WEAPON, EntityKind.TRAIT, EntityKind.FEATURE, EntityKind.CONDITION, EntityKind.SPELL)
)


class Entity(NamedTuple):
    """A named entry of the catalog."""

    kind: EntityKind
    # The catalog's form of the name. For `CLASS_LEVEL` and a generic monster, the input text.
    name: str
    # Whether it is homebrew.
    is_saved: bool = False
    is_plural: bool = False
