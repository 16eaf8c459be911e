"""Definitions that vary with a character's level.

A mapping whose keys are all levels, such as `{1: 1d6, 5: 1d8}`, is a progression: it resolves to the value at
the highest level reached.
"""

from oddsmith.config.entries import Data
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Integer

LEVEL = Integer(1, 20)


def compute_proficiency(level: int) -> int:
    """Return the proficiency bonus at `level`."""
    return 2 + (level - 1) // 4


def list_reached_steps(field: Field, level: int) -> list[Field]:
    """Return the values of the progression `field` up to `level`, lowest first.

    A value that is not a progression applies from level 1.
    """
    if not _is_progression(field.data):
        return [field]
    steps = {Field(key, step.path).decode_as(LEVEL): step for key, step in field.decode_mapping().items()}
    return [steps[start] for start in sorted(steps) if start <= level]


def resolve_at_level(field: Field, level: int) -> Data | None:
    """Return the data of `field` with every progression resolved at `level`, or None if none applies yet."""
    if isinstance(field.data, str):
        return field.data
    if _is_progression(field.data):
        steps = list_reached_steps(field, level)
        return resolve_at_level(steps[-1], level) if steps else None
    if isinstance(field.data, list):
        items = (resolve_at_level(item, level) for item in field.decode_list())
        return [item for item in items if item is not None] or None
    pairs = ((key, resolve_at_level(value, level)) for key, value in field.decode_mapping().items())
    return {key: value for key, value in pairs if value is not None} or None


def list_step_levels(field: Field) -> list[int]:
    """Return level 20 and each level at which a progression within `field` changes, in ascending order."""
    levels = {20}
    if _is_progression(field.data):
        levels |= {Field(key, step.path).decode_as(LEVEL) for key, step in field.decode_mapping().items()}
    if not isinstance(field.data, str):
        parts = field.decode_list() if isinstance(field.data, list) else field.decode_mapping().values()
        levels = levels.union(*map(list_step_levels, parts))
    return sorted(levels)


def merge_data(base: Data, override: Data) -> Data:
    """Return `override` merged into `base`: mappings merge, lists are united, and a scalar replaces."""
    if isinstance(base, dict) and isinstance(override, dict):
        return base | {
            key: merge_data(base[key], value) if key in base else value for key, value in override.items()
        }
    if isinstance(base, list) and isinstance(override, list):
        return [*base, *(item for item in override if item not in base)]
    return override


def _is_progression(data: Data) -> bool:
    return isinstance(data, dict) and bool(data) and all(map(str.isdecimal, data))
