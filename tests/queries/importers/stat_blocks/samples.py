"""Model-written stat blocks of one made-up monster, in each kind of document."""

import json

TRAIT = (
    "The lurker regains 5 hit points at the start of its turn if it has at least 1 hit point. "
    "If the lurker takes fire damage, this trait doesn't function at the start of its next turn."
)
MULTIATTACK = "The lurker makes two attacks: one with its bite and one with its claws."
BITE = (
    "Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 10 (2d6 + 3) piercing damage. "
    "The target must succeed on a DC 13 Constitution saving throw or be paralyzed for 1 minute. "
    "The target can repeat the saving throw at the end of each of its turns, ending the effect on "
    "itself on a success."
)
CLAW = "Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 1 (1d4 - 1) slashing damage."
BREATH = (
    "The lurker exhales mud in a 15-foot cone. Each creature in that area must make a DC 12 Dexterity saving "
    "throw, taking 14 (4d6) acid damage on a failed save, or half as much damage on a successful one."
)
ACTIONS = {"Multiattack": MULTIATTACK, "Bite": BITE, "Claw": CLAW, "Mud Breath (Recharge 5-6)": BREATH}
SCORES = {"strength": 16, "dexterity": 12, "constitution": 14, "intelligence": 5, "wisdom": 10, "charisma": 6}
_ROW = ["16 (+3)", "12 (+1)", "14 (+2)", "5 (-3)", "10 (+0)", "6 (-2)"]
_ABOVE = {"Armor Class": "14 (natural armor)", "Hit Points": "52 (8d8 + 16)", "Speed": "30 ft., swim 30 ft."}
_BELOW = {
    "Saving Throws": "Con +4",
    "Damage Resistances": "cold",
    "Condition Immunities": "poisoned",
    "Senses": "passive Perception 10",
    "Challenge": "3 (700 XP)",
}

DEFINITION = {
    "cr": "3",
    "ac": "14",
    "hp": "52",
    "size": "medium",
    "type": "monstrosity",
    "abilities": {name[:3]: str(score) for name, score in SCORES.items()},
    "initiative": "1",
    "saves": {"str": "3", "dex": "1", "con": "4", "int": "-3", "wis": "0", "cha": "-2"},
    "resist": "cold",
    "condition_immune": "poisoned",
    "regeneration": {"hp": "5", "stopped_by": "fire"},
    "multiattack": "Bite, Claw",
    "actions": {
        "Bite": {
            "hit": "+5",
            "reach": "5",
            "damage": "2d6+3[piercing]",
            "riders": {
                "dc": "13",
                "save": "con",
                "effect": {"condition": "paralyzed", "until": "10 rounds", "repeat_save": "end of turn"},
            },
        },
        "Claw": {"hit": "+5", "reach": "5", "damage": "1d4-1[slashing]"},
        "Mud Breath": {
            "recharge": "5",
            "area": "15 cone",
            "dc": "12",
            "save": "dex",
            "damage": "4d6[acid]",
            "half": "yes",
        },
    },
}


def _format_block_lines(field, passage, heading, abilities):
    return [
        *(field.format(*item) for item in _ABOVE.items()),
        *abilities,
        *(field.format(*item) for item in _BELOW.items()),
        passage.format("Regeneration", TRAIT),
        heading,
        *(passage.format(*item) for item in ACTIONS.items()),
    ]


_TABLE = ["|STR|DEX|CON|INT|WIS|CHA|", "|:-:|:-:|:-:|:-:|:-:|:-:|", f"|{'|'.join(_ROW)}|"]
_TOP = ["Mire Lurker", "Medium monstrosity, unaligned"]
_MARKED_TOP = ["## Mire Lurker", "*Medium monstrosity, unaligned*", "___"]
_BY_NAME = [line for name, cell in zip(SCORES, _ROW, strict=True) for line in (name[:3].upper(), cell)]
_LISTED = [{"name": name, "desc": text} for name, text in ACTIONS.items()]
_RECORD = {
    "name": "Mire Lurker",
    "size": "Medium",
    "type": "monstrosity",
    "hit_points": 52,
    **SCORES,
    "special_abilities": [{"name": "Regeneration", "desc": TRAIT}],
}
_OPEN5E = {
    **_RECORD,
    "armor_class": 14,
    "challenge_rating": "3",
    "constitution_save": 4,
    "wisdom_save": None,
    "damage_resistances": "cold",
    "condition_immunities": "poisoned",
    "actions": _LISTED,
}
_API = {
    **_RECORD,
    "armor_class": [{"type": "natural", "value": 14}],
    "challenge_rating": 3,
    "proficiencies": [{"value": 4, "proficiency": {"name": "Saving Throw: CON"}}],
    "damage_resistances": ["cold"],
    "condition_immunities": [{"index": "poisoned", "name": "Poisoned"}],
    "actions": [
        *_LISTED[:-1],
        {"name": "Mud Breath", "desc": BREATH, "usage": {"type": "recharge on roll", "min_value": 5}},
    ],
}
_NOTE = f"""Some lore.

```statblock
name: Mire Lurker
size: Medium
type: monstrosity
ac: 14
hp: 52
stats: {list(SCORES.values())}
saves:
  - constitution: 4
damage_resistances: cold
condition_immunities: poisoned
cr: 3
traits: {json.dumps(_RECORD["special_abilities"])}
actions: {json.dumps(_LISTED)}
```"""

PLAIN = "\n".join(
    [*_TOP, *_format_block_lines("{} {}", "{}. {}", "Actions", ["STR DEX CON INT WIS CHA", " ".join(_ROW)])]
)
DOCUMENTS = {
    "plain": PLAIN,
    "one line": PLAIN.replace("\n", " "),
    "web page": "\n\n".join([*_TOP, *_format_block_lines("{}: {}", "{}. {}", "ACTIONS", _BY_NAME)]),
    "odd dashes": PLAIN.replace(" - ", " − ")
    .replace("(-", "(–")
    .replace("5-6", "5–6")
    .replace("15-", "15-\xad‐"),
    "markdown": "\n\n".join(
        [*_MARKED_TOP, *_format_block_lines("**{}** {}", "***{}***. {}", "### Actions", _TABLE)]
    ),
    "gm binder": "\n> ".join(
        ["___", *_MARKED_TOP, *_format_block_lines("- **{}** {}", "***{}.*** {}", "### Actions", _TABLE)]
    ),
    "homebrewery": "\n".join(
        [
            "{{monster,frame",
            *_MARKED_TOP,
            *_format_block_lines("**{}** :: {}", "***{}.*** {}\n:", "### Actions", _TABLE),
            "}}",
        ]
    ),
    "obsidian": _NOTE,
    "5e api": json.dumps(_API),
    "open5e": json.dumps({"count": 1, "results": [_OPEN5E]}),
    "open5e fixture": json.dumps(
        [{"fields": {**_OPEN5E, "actions": None, "actions_json": json.dumps(_LISTED)}}]
    ),
}


def build_stat_block(*lines):
    """Return a plain-text stat block with `lines` after its Challenge line."""
    return "\n".join([*PLAIN.partition("Regeneration.")[0].splitlines(), *lines])
