"""Classes expanded at a level, and the keys of a character that override them."""

import re

import pytest
import yaml

from oddsmith.config.entries import Entry, load_bundled_section
from oddsmith.queries import ask
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.characters import build_character_sheet, list_assignable_classes
from oddsmith.queries.catalog.creatures.class_assignment import assign_classes
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import CreatureMatch
from oddsmith.queries.catalog.creatures.progressions import resolve_at_level
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.schema import Field, ValidationError

CATALOG = Catalog(Context())


def build_character(name="Aria", **keys):
    return CreatureMatch(
        "characters", Entry(name, {key.rstrip("_"): value for key, value in keys.items()}, "saved")
    )


def list_feature_names(match):
    traits = build_character_sheet(match, CATALOG).data.get("traits", [])
    return [trait if isinstance(trait, str) else next(iter(trait)) for trait in traits]


@pytest.mark.parametrize(
    ("level", "expected"),
    [(1, {"b": ["x"]}), (3, {"a": "1", "b": ["x"]}), (11, {"a": "2", "b": ["x", "y"]})],
)
def test_a_progression_is_its_highest_step_reached(level, expected):
    data = {"a": {"10": "2", "3": "1"}, "b": ["x", {"11": "y"}]}
    assert resolve_at_level(Field(data, ("classes", "Test")), level) == expected


@pytest.mark.parametrize(
    ("name", "ac", "hp", "initiative", "saves"),
    [
        ("fighter 1", 17, 12, 2, {"str": 5, "con": 4, "wis": 0}),
        ("fighter 5", 18, 10 + 4 * 6 + 5 * 2, 2, {"str": 7, "con": 5}),
        ("fighter 8", 18, 10 + 7 * 6 + 8 * 3, 2, {"str": 8, "con": 6}),
        ("wizard 5", 14, 6 + 4 * 4 + 5 * 2, 1, {"int": 7, "wis": 5}),
        ("sorcerer 3", 15, 6 + 2 * 4 + 3 * 2 + 3, 2, {"con": 4}),
        ("barbarian 20", 19, 12 + 19 * 7 + 20 * 7, 2, {"str": 13, "con": 13}),
        ("monk 14", 17, 8 + 13 * 5 + 14 * 3, 5, {"int": 5, "wis": 7}),
        ("rogue 15", 17, 8 + 14 * 5 + 15 * 4, 5, {"dex": 10, "wis": 5, "con": 4}),
    ],
)
def test_a_class_has_the_numbers_of_the_rules(name, ac, hp, initiative, saves):
    values = ask(f"monster {name}").values
    assert (values["ac"], values["hp"], values["initiative"]) == (ac, hp, initiative)
    assert saves.items() <= values["saves"].items()


@pytest.mark.parametrize("name", list_assignable_classes())
def test_every_level_of_a_class_can_be_read(name):
    sheets = [build_character(class_=name, level=str(level), items=str(level % 4)) for level in range(1, 21)]
    hit_points = [decode_creature(sheet, DiceScope(CATALOG)).creature.hit_points for sheet in sheets]
    assert hit_points == sorted(set(hit_points))


def test_every_bundled_spell_weapon_and_feature_can_be_saved_as_homebrew(gm):

    for section in ("spells", "weapons", "features"):
        entries = list(load_bundled_section(section).values())
        for start in range(0, len(entries), 100):
            copies = {
                f"My {re.sub('[/()]', '', entry.name)}": entry.data for entry in entries[start : start + 100]
            }
            assert len(gm.ask("dice import", yaml.dump({section: copies})).values["added"]) == len(copies)


def test_own_numbers_replace_the_classes_and_the_rest_follows_from_scores(gm):
    gm.ask("character add Thorin fighter 5 ac=16 hp=49")
    gm.ask("character add Mira {class: wizard, level: 5, abilities: {con: 18}, saves: {dex: 9}}")
    thorin, mira = (gm.ask(f"character {name}").values for name in ("Thorin", "Mira"))
    assert (thorin["ac"], thorin["hp"], thorin["actions"]) == (
        16,
        49,
        ask("monster fighter 5").values["actions"],
    )
    assert mira["hp"] == 6 + 4 * 4 + 5 * 4
    assert (mira["saves"]["dex"], mira["saves"]["con"], mira["saves"]["int"]) == (9, 4, 7)


@pytest.mark.parametrize(
    "source_text", ["rogue 5", "level 5 rogue", "5th level rogue", "rogue level=5", "class=rogue level=5"]
)
def test_a_class_is_saved_in_any_notation(gm, source_text):
    gm.ask(f"character add Big Pip {source_text}")
    assert gm.ask("character big pip").values["actions"] == ask("character rogue 5").values["actions"]


def test_items_add_to_armor_and_weapons():
    plain, magic = (ask(f"monster fighter 5{items}").values for items in ("", " items=2"))
    assert magic["ac"] == plain["ac"] + 2
    before, after = plain["actions"][0], magic["actions"][0]
    assert (after["hit"], after["mean"]) == (before["hit"] + 2, before["mean"] + 2)
    wins = [ask(f"encounter 4x3 vs 3 ogres {items}").values["party_wins"] for items in ("", "items=3")]
    assert wins[0] < wins[1]


def test_sneak_attack_is_not_counted_twice():
    rogue = {"class_": "rogue", "level": "5"}
    assert "Sneak Attack" in list_feature_names(build_character(**rogue, attacks="+7 1d8+4"))
    assert list_feature_names(build_character(**rogue, attacks="+7 1d8+4 once=3d6")) == [
        "Steady Aim",
        "Uncanny Dodge",
    ]
    assert "Sneak Attack" not in list_feature_names(
        build_character(level="5", attacks="+7 4d6")._replace(assigned_class="Rogue")
    )


def test_a_character_with_no_class_has_features_only_once_dealt():
    assert list_feature_names(build_character(level="5")) == []
    assert "Action Surge" in list_feature_names(*assign_classes([build_character(level="5")], CATALOG))


def test_the_sturdier_are_assigned_the_sturdier_classes():
    side = [
        build_character("Frail", level="5", hp="27"),
        build_character("Porter", level="1", attacks="none"),
        build_character("Priest", level="5", class_="cleric"),
        build_character("Tough", level="4", hp="44"),
        build_character("Fair", level="5", hp="38"),
    ]
    assert [member.assigned_class for member in assign_classes(side, CATALOG)] == [
        "Wizard",
        "",
        "",
        "Fighter",
        "Rogue",
    ]


def test_a_saved_party_with_no_classes_is_as_strong_as_bare_levels(gm):
    for name in ("Ann", "Bo", "Cy", "Di"):
        gm.ask(f"character add {name} level 5")
    answer = gm.ask("encounter Ann, Bo, Cy, Di vs 6 ogres")
    assert answer.values["party_wins"] == ask("encounter 4x5 vs 6 ogres").values["party_wins"]
    assert "dealt wizard" in answer.reading


def test_a_server_writes_a_class_and_it_stays_there(gm):
    gm.ask("dice add class Brute {hit_die: 12, abilities: {str: 19, con: 16}, armor: {1: 13, 5: 15}}")
    values = gm.ask("monster level 5 brute").values
    assert (values["ac"], values["hp"], values["saves"]["str"]) == (15, 12 + 4 * 7 + 5 * 3, 4)
    gm.copy_with(server=222).get_refusal_message("monster level 5 brute")
    gm.ask("character add Ugg brute 2")
    assert "would break `Ugg`" in gm.get_refusal_message("dice remove class brute")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("features: {17: Nothing Such}", "Nothing Such"),
        ("armor: {1: 12, 25: 13}", "20"),
        ("armor: 12 + dx", "dx"),
        ("spells: fireball", "casts_with"),
        ("casts_with: int, slots: wizrd", "Wizard"),
    ],
)
def test_a_fault_at_any_level_is_refused_when_the_class_is_saved(gm, keys, message):
    line = f"dice add class Odd {{hit_die: 8, abilities: {{str: 12}}, {keys}}}"
    assert message.lower() in gm.get_refusal_message(line, kind=ValidationError).lower()


@pytest.mark.parametrize("word", ["weapon", "spell", "class", "feature"])
def test_a_die_may_still_have_a_sections_name(gm, word):
    gm.ask(f"dice add {word} 2d6")
    assert gm.get_mean(word) == pytest.approx(7)
    assert gm.ask(f"dice {word}").values == gm.ask(f"dice show die {word}").values


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        # Two attacks a round, and two more once by Action Surge.
        ("fighter 5", (7 + 4) * 8 / 3),
        # Rage on both attacks, and Frenzy on one.
        ("barbarian 5", 2 * (6.5 + 4 + 2) + 7),
        ("rogue 5", (3.5 + 4) + 3.5 + 10.5),
        # Two Fireballs, and Scorching Ray.
        ("wizard 5", (28 + 28 + 21) / 3),
        # Hunter's Mark costs it no action, though it has another spell that needs concentration.
        ("ranger 11", 2 * (4.5 + 5 + 3.5) + 4.5),
    ],
)
def test_single_target_damage_is_three_rounds_in_which_everything_hits(name, damage):
    assert ask(f"character {name}").values["single_target_damage"] == pytest.approx(damage, rel=0.03)


def test_500_characters_with_no_class_can_be_imported_at_once(gm):
    lines = [f"  Hero{n}: {{level: {n % 20 + 1}, ac: 15, hp: 40, attacks: +5 1d8+3}}" for n in range(500)]
    assert len(gm.ask("dice import", "\n".join(["characters:", *lines])).values["added"]) == 500
