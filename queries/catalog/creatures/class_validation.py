"""Validating a class or a feature at every level at which it changes."""

from oddsmith.config.entries import Entry
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.classes import FEATURES
from oddsmith.queries.catalog.creatures.creature_decoder import validate_character, validate_shared_rule
from oddsmith.queries.catalog.creatures.creature_index import CLASSES
from oddsmith.queries.catalog.creatures.progressions import list_step_levels, resolve_at_level
from oddsmith.queries.catalog.schema import Field


def validate_class(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Validate a character of the class `entry` at level 1 and at each level at which it changes."""
    for level in sorted({1, *list_step_levels(Field(entry.data, (CLASSES, entry.name)))}):
        character = Entry(f"{entry.name} {level}", {"class": entry.name, "level": str(level)}, entry.origin)
        validate_character(character, catalog, budget)


def validate_feature(entry: Entry, catalog: Catalog, budget: Budget) -> None:
    """Validate the feature `entry` as a trait at each level at which it changes."""
    field = Field(entry.data, (FEATURES, entry.name))
    field.decode_mapping()
    for level in list_step_levels(field):
        if trait := resolve_at_level(field, level):
            validate_shared_rule(FEATURES, Entry(entry.name, trait, entry.origin), catalog, budget)
