"""Parsing of a stat block's header: size and type, AC, hit points, abilities, defences and CR."""

import re
from collections.abc import Iterator, Mapping

from oddsmith.engine.combat.creatures import ABILITIES
from oddsmith.engine.rules.damage import DAMAGE_TYPES
from oddsmith.queries.importers.stat_blocks.block import CREATURE_TYPES, SIZES, StatBlock, UnparsedSentence
from oddsmith.queries.importers.stat_blocks.clauses import Keys
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

_CONDITIONS = (
    *("blinded", "charmed", "deafened", "exhaustion", "frightened", "grappled", "incapacitated", "invisible"),
    *("paralyzed", "petrified", "poisoned", "prone", "restrained", "stunned", "unconscious"),
)
_NUMBER = re.compile(r"[-+]?[0-9]{1,5}")
_ABILITY = re.compile(rf"\b({'|'.join(ABILITIES)})[a-z]*")
_RATING = re.compile(r"[0-9]+(?: ?/ ?[0-9]+|\.[0-9]+)?")
_NONMAGICAL = re.compile(
    r"((?:(?:bludgeoning|piercing|slashing),? (?:and )?)+)(?:damage )?from non-? ?magical (?:attacks|weapons)"
    r"(?: (?:that aren't|not made with) (?:silvered|adamantine)(?: weapons)?)?$"
)
_BLESSED_WEAPONS = "piercing damage from weapons wielded by creatures under the effect of a bless spell"
# An additional Armor Class, and the text that says when it applies.
_OTHER_ARMOR_CLASS = re.compile(r"(?<![-+0-9])([0-9]{1,2})\b ?\(?([a-z][^0-9]*)")
# The Armor Class sources that are active before combat starts, and the monster's combat form.
_PREPARED_ARMOR = re.compile(
    r"\b(?:mage armou?r|barkskin|hybrid)\b|(?<!the )(?<!casting )\bshield\b(?! spell)"
)
_DEFENCE_CHOICE = re.compile(r"\b(?:one|two|any) of\b|\b(?:or|either|choice|choose|chosen|random)\b")
_DEFENCE_CONDITION = re.compile(r" \(?(?:from|while|except|when|if|only|against|during|in|that|unless)\b")
_KNOWN_NOTE = re.compile(r" \((?:with mind blank|except from its vampire master)\)")
# Each defence line, and the name that it has in a reply.
_DEFENCES = {
    "resist": "Resistance",
    "immune": "Immunity",
    "vulnerable": "Vulnerability",
    "condition_immunities": "Immunity",
}


def parse_header(block: StatBlock) -> tuple[Keys, list[UnparsedSentence]]:
    """Return the definition keys for the header of `block`, and the text that could not be parsed.

    Raise `Refusal` if it lacks an AC, hit points or a CR.
    """
    lines = {label: text.lower().strip() for label, text in block.header_lines.items()}
    rating = _RATING.match(lines.get("cr", ""))
    numbers = {label: _NUMBER.match(lines.get(label, "").replace(",", "")) for label in ("ac", "hp")}
    if not (rating and numbers["ac"] and numbers["hp"]):
        missing = "Armor Class" if not numbers["ac"] else "Hit Points" if not numbers["hp"] else "Challenge"
        raise Refusal(f"{format_inline_code(block.name)} needs a line that gives its {missing} as a number.")
    keys: Keys = {"cr": ChallengeRating().parse(rating[0].replace(" ", ""), "Challenge").name}
    keys |= {"ac": numbers["ac"][0], "hp": numbers["hp"][0]}
    if re.search(r"\((?:0 xp|xp 0)\b", lines["cr"]) and keys["cr"] == "0":
        keys["xp"] = "0"
    for key, words in (("size", SIZES), ("type", CREATURE_TYPES)):
        if match := re.search(rf"\b({'|'.join(words)})s?\b", lines.get("kind", "")):
            keys[key] = match[1]
    if re.search(r"\bfly:? [1-9]", lines.get("speed", "")):
        keys["flies"] = "yes"
    unparsed_sentences = [
        *_apply_other_armor_classes(lines["ac"], keys),
        *_parse_abilities(lines, keys),
        *_parse_defences(lines, keys),
    ]
    return keys, unparsed_sentences


def compute_ability_modifier(score: int | str) -> int:
    """Return the modifier of the ability score `score`."""
    return (int(score) - 10) // 2


def _apply_other_armor_classes(text: str, keys: Keys) -> Iterator[UnparsedSentence]:
    """Raise `keys["ac"]` to a prepared value in `text`, as in "13 (16 with mage armor)". Yield any other."""
    for match in _OTHER_ARMOR_CLASS.finditer(text, 1):
        if int(match[1]) > int(keys["ac"]):
            if _PREPARED_ARMOR.search(match[2]):
                keys["ac"] = match[1]
            else:
                yield UnparsedSentence("Armor Class in some cases", match[0].strip(" ,;()"))


def _parse_abilities(lines: Mapping[str, str], keys: Keys) -> Iterator[UnparsedSentence]:
    """Set the ability scores, saves and initiative in `keys` from `lines`. Yield any unparsed text."""
    saves = {}
    if rows := _parse_ability_table(lines.get("abilities", "")):
        keys["abilities"] = {ability: rows[ability][0] for ability in ABILITIES}
        # A 2024 row ends with the save.
        saves = {
            ability: int(row[2]) if len(row) == 3 else compute_ability_modifier(row[0])
            for ability, row in rows.items()
        }
        keys["initiative"] = str(compute_ability_modifier(rows["dex"][0]))
    elif lines.get("abilities"):
        yield UnparsedSentence("Ability scores", lines["abilities"])
    for ability, bonus in re.findall(rf"{_ABILITY.pattern}:? ?([-+]? ?[0-9]{{1,2}})", lines.get("saves", "")):
        saves[ability] = int(bonus.replace(" ", ""))
    if saves:
        keys["saves"] = {ability: str(saves[ability]) for ability in ABILITIES if ability in saves}
    if initiative := _NUMBER.match(lines.get("initiative", "").lstrip(": ")):
        keys["initiative"] = str(int(initiative[0]))


def _parse_ability_table(text: str) -> dict[str, list[str]]:
    """Return each ability's numbers in `text`, where they follow its name or a row of all six names."""
    names, numbers = _ABILITY.findall(text) or list(ABILITIES), _NUMBER.findall(text)
    values_per_ability = len(numbers) // len(ABILITIES)
    if (
        sorted(names) != sorted(ABILITIES)
        or len(numbers) != values_per_ability * len(ABILITIES)
        or not 1 <= values_per_ability <= 3
    ):
        return {}
    rows = {
        name: numbers[index * values_per_ability : (index + 1) * values_per_ability]
        for index, name in enumerate(names)
    }
    if not all(row[0].isdigit() for row in rows.values()):
        # The scores are on one line, and their modifiers on the next.
        rows = {name: numbers[index :: len(ABILITIES)] for index, name in enumerate(names)}
    return rows if all(row[0].isdigit() and 1 <= int(row[0]) <= 30 for row in rows.values()) else {}


def _parse_defences(lines: Mapping[str, str], keys: Keys) -> Iterator[UnparsedSentence]:
    for label, noun in _DEFENCES.items():
        for part in lines.get(label, "").split(";"):
            if nonmagical := _NONMAGICAL.search(part.strip()):
                types = [damage_type for damage_type in DAMAGE_TYPES if damage_type in nonmagical[1]]
                trait: Keys = {f"{noun} to nonmagical attacks": {label: types, "if": "not magical"}}
                keys.setdefault("traits", []).append(trait)
                part = part.strip()[: nonmagical.start()]
            if part.strip() == _BLESSED_WEAPONS:
                trait = {
                    f"{noun} to blessed weapons": {label: "piercing", "if": ["weapon", "target has bless"]}
                }
                keys.setdefault("traits", []).append(trait)
                continue
            part = _KNOWN_NOTE.sub("", part)
            # In "piercing and slashing from spells", the qualifier after the last type applies to every type.
            if _DEFENCE_CONDITION.search(part) or _DEFENCE_CHOICE.search(part):
                yield UnparsedSentence(f"{noun} in some cases", part.strip())
                continue
            for item in (item.strip(" .") for item in re.split(r",|\band\b", part)):
                word = item.removesuffix(" damage")
                if word in DAMAGE_TYPES and label != "condition_immunities":
                    keys.setdefault(label, []).append(word)
                elif word in _CONDITIONS and noun == "Immunity":
                    keys.setdefault("condition_immune", []).append(word)
                elif word.strip("-— ") not in ("", "none"):
                    yield UnparsedSentence(f"{noun} in some cases", item)
