"""Stat blocks in structured formats: Obsidian's `statblock`, and the JSON of the 5e API and Open5e."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from oddsmith.config.errors import DocumentError
from oddsmith.config.yaml.reader import parse_yaml
from oddsmith.queries.importers.stat_blocks.block import (
    ABILITY_NAMES,
    ACTIONS,
    BONUS_ACTIONS,
    LEGENDARY_ACTIONS,
    REACTIONS,
    TRAITS,
    Passage,
    StatBlock,
)
from oddsmith.queries.importers.stat_blocks.markup import TITLE_MARK, extract_plain_lines
from oddsmith.queries.responses.errors import Refusal

Record = Mapping[str, Any]

_STATBLOCK = re.compile(r"```statblock[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)
# For each header line and each heading, the keys that hold it in the supported formats.
_LINE_KEYS = {
    "ac": ("armor_class", "ac"),
    "hp": ("hit_points", "hp"),
    "initiative": ("initiative_bonus", "initiative", "modifier"),
    "cr": ("challenge_rating", "challenge_rating_text", "cr"),
    "vulnerable": ("damage_vulnerabilities_display", "damage_vulnerabilities"),
    "resist": ("damage_resistances_display", "damage_resistances"),
    "immune": ("damage_immunities_display", "damage_immunities"),
    "condition_immunities": ("condition_immunities_display", "condition_immunities"),
}
_HEADING_KEYS = {
    TRAITS: ("special_abilities", "traits"),
    ACTIONS: ("actions",),
    BONUS_ACTIONS: ("bonus_actions",),
    REACTIONS: ("reactions",),
    LEGENDARY_ACTIONS: ("legendary_actions",),
    "lair actions": ("lair_actions",),
    "mythic actions": ("mythic_actions",),
}
# Open5e's second version lists every action together, with one of these.
_ACTION_TYPES = {"BONUS_ACTION": BONUS_ACTIONS, "REACTION": REACTIONS, "LEGENDARY_ACTION": LEGENDARY_ACTIONS}
# The keys that identify the files of each unsupported tool.
_UNSUPPORTED_TOOL_KEYS = {
    "Foundry VTT": ("prototypeToken", "_stats", "system"),
    "D&D Beyond": ("averageHitPoints", "challengeRatingId", "baseHitPoints"),
    "5etools": ("monster", "_meta", "passive"),
    "Improved Initiative": ("InitiativeModifier", "DamageImmunities"),
    "Roll20": ("schema_version", "attribs"),
    "Tetra-cube": ("strPoints", "armorName"),
}


def parse_obsidian_blocks(text: str) -> list[StatBlock]:
    """Return a stat block for each `statblock` code block in the Obsidian note `text`."""
    try:
        records = [
            parse_yaml(yaml_text.encode(errors="replace")).data for yaml_text in _STATBLOCK.findall(text)
        ]
    except DocumentError as error:
        raise Refusal(f"In a `statblock`: {error}") from None
    return [decode_stat_block(record) for record in records if isinstance(record, dict)]


def parse_json_blocks(text: str) -> list[StatBlock]:
    """Return the stat blocks in the JSON `text`: one monster, a list, or a page of results.

    Return an empty list for unrelated text. Raise `Refusal` for the export of an unsupported tool.
    """
    text = text.strip().removeprefix("```json").strip("`")
    try:
        document = json.loads(text, parse_float=lambda number: number.removesuffix(".0"))
    except (ValueError, RecursionError) as error:
        if '"hit_points"' in text and isinstance(error, json.JSONDecodeError):
            raise Refusal(f"Line {error.lineno}: This is not valid JSON. {error.msg}.") from None
        return []
    if isinstance(document, dict):
        document = document.get("results") or document.get("data") or document
    items = document if isinstance(document, list) else [document]
    records = [_flatten_record(item) for item in items if isinstance(item, dict)]
    for tool, keys in _UNSUPPORTED_TOOL_KEYS.items():
        if any(key in record for record in records for key in keys):
            raise Refusal(
                f"That is a file from {tool}, which I can't read. "
                "Copy the monster's stat block as text, and paste that instead."
            )
    return [
        decode_stat_block(record)
        for record in records
        if "name" in record and _get_first_value(record, _LINE_KEYS["hp"])
    ]


def decode_stat_block(record: Record) -> StatBlock:
    """Convert `record` to the text of a printed stat block, so that one parser handles both formats."""
    lines = {label: _format_value(_get_first_value(record, keys)) for label, keys in _LINE_KEYS.items()}
    scores = record.get("stats") or [
        _coerce_mapping(record.get("ability_scores", record)).get(ability) for ability in ABILITY_NAMES
    ]
    speeds = record.get("speed")
    if isinstance(speeds, dict):
        speeds = [f"{movement_mode} {feet}" for movement_mode, feet in speeds.items() if feet]
    lines |= {
        "kind": f"{_format_value(record.get('size'))} {_format_value(record.get('type'))}",
        "ac": _format_armor_class(record),
        "speed": _format_value(speeds),
        "abilities": _format_value(scores),
        "saves": ", ".join(_iter_saves(record)),
        "cr": f"{lines['cr']} (0 XP)" if str(record.get("xp")) == "0" else lines["cr"],
    }
    return StatBlock(_format_value(record.get("name")), lines, list(_iter_passages(record)))


def _format_armor_class(record: Record) -> str:
    """Format each Armor Class of `record` with its source, as in "12; 15 Mage Armor"."""
    armor_class = _get_first_value(record, _LINE_KEYS["ac"])
    values = [
        _format_value([item, *(item.get(key) for key in ("spell", "armor", "condition", "desc"))], " ")
        for item in _list_records(armor_class)
    ]
    note = _format_value(_get_first_value(record, ("armor_desc", "armor_detail", "ac_class")))
    return f"{'; '.join(values) or _format_value(armor_class)} {note}".strip()


def _flatten_record(item: Record) -> Record:
    """Flatten Open5e's layouts, which nest some values and keep others as JSON text."""
    record = {
        **_coerce_mapping(item.get("fields", item)),
        **_coerce_mapping(item.get("resistances_and_immunities")),
    }
    for key in [key for key in record if key.endswith("_json")]:
        try:
            record[key.removesuffix("_json")] = json.loads(record[key])
        except ValueError, TypeError, RecursionError:
            raise Refusal(f"That monster's `{key[:40]}` is not JSON.") from None
    return record


def _iter_saves(record: Record) -> Iterator[str]:
    bonuses = {name: record.get(f"{name}_save") for name in ABILITY_NAMES}
    for entry in _list_records(record.get("saves") or record.get("saving_throws")):
        bonuses |= entry
    for entry in _list_records(record.get("proficiencies")):
        bonuses[_format_value(entry.get("proficiency")).partition("Saving Throw: ")[2]] = entry.get("value")
    return (f"{name} {bonus}" for name, bonus in bonuses.items() if name and bonus is not None)


def _iter_passages(record: Record) -> Iterator[Passage]:
    if introduction := _format_value(_get_first_value(record, ("legendary_desc", "legendary_description"))):
        yield Passage(LEGENDARY_ACTIONS, "", introduction)
    if spells := _format_value(
        [
            spell_line
            for spell_line in _coerce_list(record.get("spells"))
            if ":" in str(spell_line).replace("://", "")
        ],
        " ",
    ):
        yield Passage(TRAITS, "Spellcasting", spells)
    for heading, keys in _HEADING_KEYS.items():
        for item in _list_records(_get_first_value(record, keys)):
            title = _format_value(item.get("name")).rstrip(".") + _format_limits(item)
            yield Passage(
                _ACTION_TYPES.get(str(item.get("action_type")), heading),
                title,
                _format_value(item.get("desc")),
            )


def _format_limits(item: Record) -> str:
    """Format the recharge, uses or cost of the action `item` as the suffix of its title."""
    spells = _list_records(_coerce_mapping(item.get("spellcasting")).get("spells"))
    # The 5e API moves the limit of a trait that casts one spell onto that spell.
    usage = _coerce_mapping(
        item.get("usage") or item.get("usage_limits") or (len(spells) == 1 and spells[0].get("usage"))
    )
    kind = str(usage.get("type", "")).lower().replace("_", " ")
    number = usage.get("min_value") or usage.get("times") or usage.get("param")
    if kind == "per day":
        return f" ({number}/Day)"
    if kind.startswith("recharge"):
        rest = "Long Rest" if usage.get("rest_types") == ["long"] else "Rest"
        return f" (Recharge {number})" if number else f" (Recharges after a {rest})"
    cost = item.get("legendary_action_cost")
    return f" (Costs {cost} Actions)" if cost and str(cost) != "1" else ""


def _format_value(value: Any, separator: str = "; ") -> str:
    """Format `value` as plain text: a list as its items joined by `separator`, a reference as its name."""
    if isinstance(value, list):
        return separator.join(filter(None, map(_format_value, value)))
    if isinstance(value, dict):
        display_value = _get_first_value(value, ("value", "name"))
        return _format_value(
            [f"{key}: {item}" for key, item in value.items()] if display_value is None else display_value, " "
        )
    lines = [] if value is None else extract_plain_lines(str(value))
    return " ".join(filter(None, lines)).replace(TITLE_MARK, "")


def _get_first_value(record: Record, keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key) not in (None, "")), None)


def _coerce_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _list_records(value: Any) -> list[Record]:
    return [item for item in _coerce_list(value) if isinstance(item, dict)]


def _coerce_mapping(value: Any) -> Record:
    return value if isinstance(value, dict) else {}
