"""The bundled SRD 5.2.1 monsters against the SRD's own text, which is not part of the project."""

import json
import os
import re
import runpy
import textwrap
from pathlib import Path

import pytest

from oddsmith.config.entries import EDITION_2024, load_srd_monsters
from oddsmith.queries.importers.stat_blocks.definition import parse_monster
from oddsmith.queries.importers.stat_blocks.documents import find_blocks

ROOT = Path(__file__).parents[2]
SRD_DIRECTORY = Path(os.environ.get("ODDSMITH_SRD_TEXT") or ROOT.parent / "shared" / "data" / "srd52")
pytestmark = pytest.mark.skipif(not SRD_DIRECTORY.is_dir(), reason="ODDSMITH_SRD_TEXT names no folder")

# Passages whose dice, DCs or conditions cannot come into a fight on dry ground and out of the sun.
IRRELEVANT_PASSAGES = {
    *("Incorporeal Movement", "Water Susceptibility", "Mucus Cloud", "Heart Sight", "Stake to the Heart"),
    *("Coven Magic", "Read Thoughts", "Illusory Appearance", "Wishes", "Etherealness", "Nightmare Haunting"),
}
# Figures that only apply a day later; the chimera's, which is held as 2d6 more; and falling
# prone when spat out, which the fight has no rule for.
KNOWN_OMISSIONS = {
    **{name: {"prone"} for name in ("Behir", "Purple Worm", "Remorhaz", "Tarrasque")},
    "Chimera": {"4d6+4"},
    "Death Dog": {"1d10"},
    "Mummy": {"3d6"},
    "Mummy Lord": {"3d6"},
    "Otyugh": {"1d10", "15"},
}


@pytest.fixture(scope="module")
def text():
    return "\n".join(
        (SRD_DIRECTORY / name).read_text(encoding="utf-8") for name in ("monsters-A-Z.md", "animals.md")
    )


def iter_passages(text):
    """Yield each monster's passages in `text`, found by markup alone and not by the stat block parser."""
    for name, body in re.findall(
        r"(?ms)^#+ ([^\n]+)\n\n_[A-Z][^\n]*_\n\n\*\*AC(.*?)(?=^#+ [^\n]+\n\n_\w+ [^\n]*_\n\n\*\*AC|\Z)", text
    ):
        for title, words in re.findall(
            r"(?ms)^\*\*_([^(_]+?)(?: \([^_]*)?\._\*\*(.*?)(?=^\*\*_|^#|\Z)", body
        ):
            yield name, title, words.replace("−", "-").replace("–", "-")


def test_every_threat_in_the_text_is_in_the_data_or_named_as_left_out(text):
    missing, checked = [], 0
    for name, title, words in iter_passages(text):
        data = load_srd_monsters()[name].data
        if title in IRRELEVANT_PASSAGES or title in str(data.get("unmodelled", "")):
            continue
        actions = data.get("actions", {})
        matching_actions = [action for key, action in actions.items() if key.partition(" (")[0] == title]
        held = json.dumps(matching_actions or data)
        threats = [
            *(dice.replace(" ", "") for dice in re.findall(r"\((\d+d\d+(?: [-+] \d+)?)\)", words)),
            *re.findall(r"(?:Throw:_|escape|spell save) DC (\d+)", words),
            *re.findall(r"Attack Roll:_ (\+\d+)", words),
            *(
                threat.lower()
                for threat in re.findall(
                    r"(?:target|it|and) has the (?!Incapacitated condition\.)(\w+) (?:and \w+ )?condition",
                    words,
                )
            ),
        ]
        spells = re.findall(r"_([A-Z][A-Za-z' ]+)_(?! \(Beast or)", words) if " casts " in words else []
        checked += len(threats) + len(spells)
        lost = [
            threat
            for threat in threats
            if threat not in held and f'"dc": "{threat}"' not in json.dumps(data.get("spellcasting"))
        ]
        lost += [threat for threat in spells if threat.lower() not in json.dumps(data)]
        missing += [(name, title, threat) for threat in lost if threat not in KNOWN_OMISSIONS.get(name, ())]
    assert missing == []
    assert checked > 1500


def test_the_data_is_what_the_reader_makes_of_the_text():
    script = runpy.run_path(str(ROOT / "scripts" / "build_monsters.py"))
    built = script["build_monsters"](EDITION_2024, script["load_2024_blocks"](SRD_DIRECTORY))
    assert built == {name: entry.data for name, entry in load_srd_monsters().items()}


@pytest.mark.parametrize("width", [48, 10_000])
def test_blocks_copied_as_plain_text_are_read_as_well(text, width):
    text = re.sub(r"\s*</t[dh]>\s*", " ", text)
    lines = re.sub(r"<[^>]*>|&emsp;|[*_#]", "", text).splitlines()
    plain = "\n".join(part for line in lines for part in textwrap.wrap(" ".join(line.split()), width))
    keys = ("ac", "hp", "cr", "saves", "actions", "multiattack")
    right = [
        block.name
        for block, definition in (
            (plain_block, parse_monster(plain_block).definition) for plain_block in find_blocks(plain)
        )
        if all(definition.get(key) == load_srd_monsters()[block.name].data.get(key) for key in keys)
    ]
    assert len(right) >= 0.97 * 330
