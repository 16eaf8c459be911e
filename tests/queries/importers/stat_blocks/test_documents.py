import json
import random
import textwrap

import pytest

from oddsmith.queries import Refusal
from oddsmith.queries.importers.stat_blocks.definition import parse_monster
from oddsmith.queries.importers.stat_blocks.documents import derive_monster_names, find_blocks
from tests.queries.importers.stat_blocks.samples import DEFINITION, DOCUMENTS, PLAIN


def parse_monsters(text):
    return [parse_monster(block) for block in find_blocks(text)]


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_every_kind_of_document_gives_the_same_monster(kind):
    assert parse_monsters(DOCUMENTS[kind]) == [("Mire Lurker", DEFINITION, [])]


@pytest.mark.parametrize("width", range(34, 90, 5))
def test_lines_may_be_wrapped_anywhere(width):
    text = "\r\n".join(part for line in PLAIN.splitlines() for part in textwrap.wrap(line, width))
    assert parse_monsters(text) == [("Mire Lurker", DEFINITION, [])]


def test_several_blocks_are_told_apart():
    blocks = find_blocks(f"{PLAIN}\n\nBog Things\n{PLAIN.replace('Mire Lurker', 'FEN LURKER (OLD)')}\n")
    assert derive_monster_names(blocks) == ["Mire Lurker", "Fen Lurker"]
    assert [parse_monster(block).definition for block in blocks] == [DEFINITION, DEFINITION]


def test_two_blocks_of_one_name_are_refused():
    with pytest.raises(Refusal, match="2 of those stat blocks"):
        derive_monster_names(find_blocks(f"{PLAIN}\n{PLAIN}"))


def test_the_newer_top_lines_give_saves_initiative_and_both_immunities():
    ((_, definition, unread),) = parse_monsters(
        "Wisp\nTiny Swarm of Tiny Fey, Neutral\nAC 15 Initiative +7 (17)\nHP 1,020 (3d4)\nSpeed 5 ft., "
        "Fly 40 ft.\n"
        "MOD SAVE MOD SAVE MOD SAVE\nStr 3 −4 −4 Dex 18 +4 +6 Con 10 +0 +0\nInt 14 +2 +2 Wis 13 +1 +3 "
        "Cha 11 +0 +0\n"
        "Immunities Fire, Poison; Charmed\nCR 1/4 (XP 50; PB +2)"
    )
    assert not unread
    assert definition["saves"] == {"str": "-4", "dex": "6", "con": "0", "int": "2", "wis": "3", "cha": "0"}
    keys = ("initiative", "hp", "cr", "flies", "type", "immune", "condition_immune", "attacks")
    assert [definition[key] for key in keys] == [
        "7",
        "1020",
        "1/4",
        "yes",
        "fey",
        ["fire", "poison"],
        "charmed",
        "none",
    ]


def test_a_resistance_that_holds_only_sometimes_is_not_made_to_hold_always():
    line = "Damage Resistances cold; piercing and slashing from nonmagical attacks; acid and fire while wet"
    ((_, definition, unread),) = parse_monsters(PLAIN.replace("Damage Resistances cold", line))
    assert definition["resist"] == "cold"
    assert definition["traits"] == {
        "Resistance to nonmagical attacks": {
            "resist": ["piercing", "slashing"],
            "if": "not magical",
        }
    }
    assert [sentence for _, sentence in unread] == ["acid and fire while wet"]


@pytest.mark.parametrize(
    ("document", "tool"),
    [
        ({"name": "Ogre", "type": "npc", "system": {"attributes": {}}}, "Foundry VTT"),
        ({"data": [{"name": "Ogre", "averageHitPoints": 59}]}, "D&D Beyond"),
        ({"monster": [{"name": "Ogre"}]}, "5etools"),
    ],
)
def test_another_tools_file_is_named(document, tool):
    with pytest.raises(Refusal, match=f"{tool}.*paste"):
        find_blocks(json.dumps(document))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "hello",
        "monsters:\n  Large Rat:\n    ac: 15\n    hp: 9\n    cr: 1",
        '{"monsters": {}}',
        "Bob\nac 15\nhp 9",
    ],
)
def test_other_text_holds_no_block(text):
    assert find_blocks(text) == []


def test_a_block_without_a_rating_is_refused():
    with pytest.raises(Refusal, match="Challenge"):
        parse_monsters(PLAIN.replace("Challenge 3 (700 XP)\n", ""))


def test_any_damaged_document_gives_monsters_or_a_refusal():
    rng, read = random.Random(17), 0
    for _ in range(400):
        words = rng.choice(list(DOCUMENTS.values())).split(" ")
        for _ in range(rng.randint(1, 4)):
            index = rng.randrange(len(words))
            words[index : index + rng.randint(0, 3)] = rng.sample(words, rng.randint(0, 2))
        try:
            read += len(parse_monsters(" ".join(words)))
        except Refusal:
            continue
    assert read > 200
