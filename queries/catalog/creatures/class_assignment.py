"""Assigning classes to the classless characters of a side, so that it fights as a mixed party."""

from collections import Counter
from collections.abc import Sequence

from oddsmith.config.entries import BUNDLED, Entry, normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.characters import build_character_sheet, list_assignable_classes
from oddsmith.queries.catalog.creatures.creature_index import CHARACTERS, CreatureMatch
from oddsmith.queries.catalog.creatures.progressions import LEVEL
from oddsmith.queries.catalog.rules.fields import HIT_POINTS
from oddsmith.queries.catalog.schema import Field


def assign_classes(side: Sequence[CreatureMatch], catalog: Catalog) -> list[CreatureMatch]:
    """Return `side` with each classless character assigned the first of its least frequent classes.

    Among saved characters that give `hp`, those with more hit points per level take the assigned classes with
    more hit points.
    """
    order = list_assignable_classes()
    class_counts = Counter(normalize_name(_get_scalar(match, "class")) for match in side)
    assigned: dict[int, str] = {}
    for index, match in enumerate(side):
        if (
            match.section == CHARACTERS
            and not _get_scalar(match, "class")
            and _get_scalar(match, "attacks") != "none"
        ):
            assigned[index] = min(order, key=lambda name: class_counts[normalize_name(name)])
            class_counts[normalize_name(assigned[index])] += 1
    indexes_with_hp = [index for index in assigned if _get_scalar(side[index], "hp")]
    if len(indexes_with_hp) > 1:
        class_hit_points = {
            name: _compute_class_hit_points(name, catalog)
            for name in {assigned[index] for index in indexes_with_hp}
        }
        classes = sorted(
            (assigned[index] for index in indexes_with_hp), key=lambda name: -class_hit_points[name]
        )
        assigned |= zip(
            sorted(indexes_with_hp, key=lambda index: -_compute_hit_points_per_level(side[index])),
            classes,
            strict=True,
        )
    return [
        _apply_class(match, assigned[index]) if index in assigned else match
        for index, match in enumerate(side)
    ]


def _apply_class(match: CreatureMatch, name: str) -> CreatureMatch:
    if match.entry.origin != BUNDLED:
        return match._replace(assigned_class=name)
    level = _get_scalar(match, "level")
    return match._replace(entry=Entry(f"{name} {level}", {"class": name, "level": level}, BUNDLED))


def _get_scalar(match: CreatureMatch, key: str) -> str:
    """Return the value at `key` of the character `match`, or "" if it is absent or not a scalar."""
    data = match.entry.data
    pairs = data.items() if match.section == CHARACTERS and isinstance(data, dict) else ()
    return next(
        (value for entry_key, value in pairs if normalize_name(entry_key) == key and isinstance(value, str)),
        "",
    )


def _compute_hit_points_per_level(match: CreatureMatch) -> float:
    keys = {
        normalize_name(key): field
        for key, field in Field(match.entry.data, (CHARACTERS, match.entry.name)).decode_mapping().items()
    }
    return keys["hp"].decode_as(HIT_POINTS) / keys["level"].decode_as(LEVEL)


def _compute_class_hit_points(name: str, catalog: Catalog) -> int:
    first_level = CreatureMatch(CHARACTERS, Entry(name, {"class": name, "level": "1"}, BUNDLED))
    return int(str(build_character_sheet(first_level, catalog).data["hp"]))
