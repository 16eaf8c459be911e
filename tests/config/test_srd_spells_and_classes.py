"""The bundled spells, weapons and classes against the SRD's text, if a copy is available.

The text is not part of the project. `ODDSMITH_SRD_TEXT` names the directory that holds it as Markdown.
"""

import os
import re
from functools import cache
from pathlib import Path

import pytest

from oddsmith.config.entries import load_bundled_section
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.classes import ClassAtLevel

TEXT = Path(os.environ.get("ODDSMITH_SRD_TEXT", Path(__file__).parents[3] / "shared/data/srd52"))
pytestmark = pytest.mark.skipif(not TEXT.is_dir(), reason="the SRD's text is not here")

ABILITY_NAMES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")
ABILITIES = {name[:3].lower(): name for name in ABILITY_NAMES}
ONLY_2014 = {"Branding Smite", "Feeblemind"}
SPELLS = {
    entry.name: entry.data
    for entry in load_bundled_section("spells").values()
    if entry.name not in ONLY_2014 and not entry.name.endswith("(2014)")
}
MODELLED = [name for name, data in SPELLS.items() if not data.keys() & {"harmless", "unmodelled"}]
CLASSES = [entry.name for entry in load_bundled_section("classes").values()]
# The text gives these no shape that the format has: they are walls, squares and rows of cubes, or a range.
SHAPED_BY_HAND = re.compile("Wall|Barrier|Fire Storm|Divine Word|Compulsion|Guardian of|Call L|Conjure An")


@cache
def load_sections(file, heading):
    """Return each section's text by title, with table rows as cells separated by `|`."""
    text = re.sub(r"\s*</t[dh]>\s*", "|", (TEXT / file).read_text("utf-8"))
    text = re.sub(r"\s*<t[dh]\b[^>]*>\s*", "", text).replace("</tr>", "\n").replace("**", "")
    parts = re.split(rf"^{heading} (.*)\n+", re.sub(r" *<[^>]+> *", "", text), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def load_spell_texts():
    matches = load_sections("spells.md", "####").items()
    return {name: text for name, text in matches if re.match(r"_(Level \d|\w+ Cantrip)", text)}


def find_values(data, *keys):
    """Find every value of any of `keys` in `data`, at any depth."""
    if isinstance(data, list):
        return [value for item in data for value in find_values(item, *keys)]
    matches = []
    for key, value in data.items() if isinstance(data, dict) else ():
        if key in keys and not isinstance(value, dict):
            matches += value if isinstance(value, list) else [value]
        matches += find_values(value, *keys)
    return [value for value in matches if isinstance(value, str)]


def substitute_slot_level(text, slot_level):
    names = {"slot": slot_level, "tier": 1, "mod": 0}
    return re.sub(r"\$(\w+|\([^()]*\))", lambda match: str(eval(match[1].replace("/", "//"), names)), text)


def extract_dice(data, slot_level):
    amounts = (
        substitute_slot_level(value, slot_level)
        for value in find_values(data, "damage", "extra", "heal", "temp_hp")
    )
    return [
        (int(count), int(size)) for amount in amounts for count, size in re.findall(r"(\d+)d(\d+)", amount)
    ]


def test_every_spell_is_there_with_its_level():
    levels = {
        name: re.match(r"_(?:Level (\d))?", text)[1] or "0" for name, text in load_spell_texts().items()
    }
    assert {name: data["level"] for name, data in SPELLS.items()} == levels


def test_a_spell_that_is_only_a_save_has_the_ability_of_its_text():
    texts = load_spell_texts()
    saves = {name: data["save"] for name, data in SPELLS.items() if name not in MODELLED and "save" in data}
    assert saves
    assert [
        name for name, save in saves.items() if f"{ABILITIES[save]} saving throw" not in texts[name]
    ] == []


def test_no_harmless_spell_harms_or_heals_in_a_turn():
    texts = load_spell_texts()
    doubtful = {
        name
        for name, data in SPELLS.items()
        if "harmless" in data
        and re.search("Casting Time: (Action|Bonus|Reaction)", texts[name])
        and re.search(r"\dd\d+ (\w+ damage|plus)", texts[name])
    }
    # Their damage comes of a mishap or of a whirlpool.
    assert doubtful == {"Control Water", "Dimension Door", "Meld into Stone", "Teleport"}


@pytest.mark.parametrize("name", MODELLED)
def test_a_spell_has_the_numbers_of_its_text(name):
    data, text = SPELLS[name], load_spell_texts()[name]
    level = int(data["level"])
    assert ("concentration" in data) == ("Duration: Concentration" in text)
    when = re.search(r"Casting Time: (\w+)", text)[1].lower()
    # The flame of these two is made with a bonus action, and then used with an action.
    assert data.get("when", "action") == when or name in ("Produce Flame", "Flame Blade")
    assert ("hit" in data) == bool(re.search("(ranged|melee) spell attack", text))
    for ability in set(find_values(data, "save", "ability")) & ABILITIES.keys():
        assert f"{ABILITIES[ability]} saving throw" in text
    assert bool(find_values(data, "half")) == (
        bool(re.search("half (as much|the initial)", text)) and "hit" not in data
    )
    for count, size in extract_dice(data, level):
        assert f"{count}d{size}" in text
    for damage in find_values(data, "damage", "extra"):
        assert all(kind.title() in text for kind in re.findall(r" ([a-z]+)", damage))
    for condition in find_values(data, "condition", "effect"):
        assert condition.title() in text
    for area in [] if SHAPED_BY_HAND.search(name) else find_values(data, "area"):
        size, shape = substitute_slot_level(area, level).split()
        assert f"{size}-foot" in text
        assert shape.title() in text or (shape == "cube" and "square" in text)


@pytest.mark.parametrize("name", MODELLED)
def test_a_spell_grows_as_its_text_says(name):
    data, text = SPELLS[name], load_spell_texts()[name]
    level, growth = int(data["level"]), text.partition("Higher-Level Spell Slot")[2]
    pairs = zip(extract_dice(data, level), extract_dice(data, level + 1), strict=True)
    gained = {f"{more - count}d{size}" for (count, size), (more, _) in pairs if more != count}
    first_growth = re.findall(r"increases? by (\d+d\d+)", growth)[:1]
    assert gained == set(first_growth)
    counts = [data[key] for key in ("targets", "times") if key in data]
    more = sum(
        int(substitute_slot_level(count, level + 1)) - int(substitute_slot_level(count, level))
        for count in counts
    )
    assert more == len(re.findall("[Oo]ne (?:additional|more) ", growth))
    assert ("tier" in str(data)) == ("Cantrip Upgrade" in text)


def test_the_weapons_are_those_of_the_table():
    rows = re.findall(
        r"^([\w ]+)\|(\w+) (\w+)\|(.*?)\|(\w+)\|",
        load_sections("equipment.md", "##")["Weapons"],
        re.MULTILINE,
    )
    table = {name: (dice, kind.lower(), mastery.lower()) for name, dice, kind, _, mastery in rows}
    weapons = {
        entry.name: entry.data for entry in load_bundled_section("weapons").values() if "(" not in entry.name
    }
    assert {name: (data["dice"], data["type"], data["mastery"]) for name, data in weapons.items()} == table
    for name, _, _, properties, _ in rows:
        tags = set(weapons[name]["tags"]) - {"simple", "martial"}
        assert tags == set(re.findall(r"[a-z-]+", re.sub(r"\(.*?\)", "", properties.lower())))


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_follows_its_tables(name):
    text, entry = load_sections("classes.md", "##")[name], load_bundled_section("classes")[name.lower()]
    assert f"Subclass: {entry.data['subclass']}" in text
    assert f"D{entry.data['hit_die']} per" in text
    rows = [row.split("|") for row in re.findall(r"^\d+\|\+\d\|.*", text, re.MULTILINE)]
    increases = [row[0] for row in rows if re.search("Ability Score Improvement|Epic Boon", row[2])]
    assert increases == entry.data.get("increases_at", ["4", "8", "12", "16", "19"])
    for level, row in enumerate(rows, 1):
        sheet = ClassAtLevel(entry, level, Catalog(Context())).build_definition()
        cells = [int(cell) if cell.isdigit() else 0 for cell in row[3:] if cell]
        slots = [int(count) for count in sheet.get("spellcasting", {}).get("slots", [])]
        if name == "Warlock":
            assert slots == [0] * (cells[-1] - 1) + [cells[-2]]
        elif slots:
            printed = [count for count in cells[-5 if name in ("Paladin", "Ranger") else -9 :] if count]
            if "Mage Armor" in text and (name == "Wizard" or (name == "Sorcerer" and level < 3)):
                printed[0] -= 1
            assert slots == printed
        for spell in sheet.get("spells", {}):
            data = load_bundled_section("spells")[spell].data
            assert int(data["level"]) <= (len(slots) if name != "Warlock" else (level + 1) // 2)
            # From level 6 a bard of this college takes other classes' spells.
            assert spell in text.lower().replace("’", "'") or (name == "Bard" and level >= 6)


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_starts_with_the_standard_array_and_gains_its_features_on_time(name):
    text, data = load_sections("classes.md", "##")[name], load_bundled_section("classes")[name.lower()].data
    creation = "".join(load_sections("character-creation.md", "##").values())
    array = re.search(rf"^{name}\|((?:\d+\|){{6}})", creation, re.MULTILINE)[1].split("|")[:6]
    gains = [
        int(data["abilities"][ability]) - int(score) for ability, score in zip(ABILITIES, array, strict=True)
    ]
    assert sorted(gains) == [0, 0, 0, 0, 1, 2]
    saves = data["saves"]["1"] if isinstance(data["saves"], dict) else data["saves"]
    assert f"Saving Throw Proficiencies|{' and '.join(ABILITIES[ability] for ability in saves)}|" in text
    gained_at = {title: level for level, title in reversed(re.findall(r"#### Level (\d+): (.*)", text))}
    # These are options within a feature of another name.
    nested_features = {
        "Archery": "Fighting Style",
        "Great Weapon Fighting": "Additional Fighting Style",
        "Colossus Slayer": "Hunter's Prey",
        "Multiattack Defense": "Defensive Tactics",
        "Flurry of Blows": "Monk's Focus",
        "Quickened Spell": "Metamagic",
        "other Metamagic": "Metamagic",
        "Eldritch Mind": "Eldritch Invocations",
    }
    for level, names in [*data["features"].items(), *data.get("unmodelled", {}).items()]:
        for feature in names if isinstance(names, list) else [names]:
            assert gained_at[nested_features.get(feature, feature)] == level
