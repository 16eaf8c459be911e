"""The omissions of a monster's definition: its ranked `unmodelled` names and its `missing_actions`.

A definition without `missing_actions` was written manually or imported by version 0.2. Only the names in its
`unmodelled` indicate what is missing, so they are classified by keyword.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from oddsmith.config.entries import Data, normalize_name

MULTIATTACK = "Multiattack"
# The end of a name that stands for a part of an action or a trait.
PARTIAL_SUFFIX = " effects"
_DAMAGING_NAME = re.compile(
    r"(?<!hold )(?<!sleep )(?<!slowing )\b(?:breath(?: weapon)?|bite|claw|talon|beak|gore|horn"
    r"|tusk|hoove|slam|fist|spit|spray|blast|bolt|wail|scream|eruption"
    r"|tail|tentacle|sting|stinger|touch|strike|stomp|trample|crush|constrict|swallow|engulf"
    r"|ray|beam|burst|nova|storm|wave|volley|drain|rend|smite|lash|sweep|slash|rock|boulder"
    r"|explosion|\w*(?:sword|axe|bow|hammer|club|staff|spear|blade)|dagger|mace|maul|flail"
    r"|whip|lance|pike|glaive|halberd|javelin|scimitar|rapier|trident|fireball|spellcasting"
    r"|(?:wing|tail|bite|claw|weapon) attack)s?$"
)
_NONCOMBAT_NAME = re.compile(
    r"^(?:speak with|keen|detect) |\b(?:nature|camouflage|telepathy|amphibious|aquatic|breathing)$"
    r"|^(?:lawful |chaotic )?(?:evil|good)$|ventriloquism"
)
_MOBILITY_NAME = re.compile(r"nimble escape|flyby|cunning action|shadow stealth|agil(?:e|ity)|prowl")


class Severity(IntEnum):
    """How much an omission can change a fight, from the most to the least."""

    MULTIATTACK = 0
    DAMAGING_ACTION = 1
    OTHER = 2
    PARTIAL = 3
    MOBILITY = 4


class Omissions(NamedTuple):
    """A monster's `unmodelled` names, most severe first, and its `missing_actions`.

    If an action is missing, a difficulty label is only a lower bound.
    """

    unmodelled: tuple[str, ...]
    missing_actions: tuple[str, ...]


def find_omissions(definition: Mapping[str, Data], spells: Iterable[str] = ()) -> Omissions:
    """Return the omissions of `definition`, whose keys are normalized, with its unmodelled `spells`."""
    names = _split_names(definition.get("unmodelled", ""))
    if "missing_actions" in definition:
        missing = [name for name in _split_names(definition["missing_actions"]) if name != "none"]
    else:
        names = [name for name in names if not _NONCOMBAT_NAME.search(normalize_name(name))]
        missing = _infer_missing_actions(names, definition)
    restored = _list_restored_actions(definition)
    names = [name for name in names if name not in missing or normalize_name(name) not in restored]
    missing = [name for name in missing if normalize_name(name) not in restored]
    fully_missing = [name for name in missing if not name.endswith(PARTIAL_SUFFIX)]
    ranked = sorted(
        dict.fromkeys([*names, *fully_missing, *spells]), key=lambda name: get_severity(name, missing)
    )
    return Omissions(tuple(ranked), tuple(sorted(missing, key=lambda name: get_severity(name, missing))))


def get_severity(name: str, missing_actions: Collection[str]) -> Severity:
    """Return the severity of the omission `name`, for a creature with these `missing_actions`."""
    if name in missing_actions or name + PARTIAL_SUFFIX in missing_actions:
        return Severity.MULTIATTACK if name.title().startswith(MULTIATTACK) else Severity.DAMAGING_ACTION
    if _MOBILITY_NAME.search(normalize_name(name)):
        return Severity.MOBILITY
    return Severity.PARTIAL if name.endswith((PARTIAL_SUFFIX, " in some cases")) else Severity.OTHER


def _infer_missing_actions(names: Iterable[str], definition: Mapping[str, Data]) -> list[str]:
    """Select the `names` that suggest a damaging action, or all of them if no action of `definition` does."""
    is_unarmed = definition.get("attacks") == "none" and not re.search(
        "'(?:damage|weapon|spell)'", str(definition.get("actions"))
    )
    missing = []
    for name in names:
        if name.title() == MULTIATTACK:
            missing.append(name + PARTIAL_SUFFIX if "multiattack" in definition else name)
        elif is_unarmed or _DAMAGING_NAME.search(normalize_name(name)):
            missing.append(name)
    return missing


def _list_restored_actions(definition: Mapping[str, Data]) -> set[str]:
    """Return the normalized names of the actions of `definition`, which a user may have added manually."""
    actions = definition.get("actions")
    restored = set(map(normalize_name, actions)) if isinstance(actions, dict) else set()
    if "multiattack" in definition or definition.get("attacks", "none") != "none":
        restored.add(normalize_name(MULTIATTACK))
    return restored


def _split_names(data: Data) -> list[str]:
    items = data if isinstance(data, list) else str(data).split(",")
    return [name for item in items if (name := str(item).strip())]
