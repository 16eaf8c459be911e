import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.config.entries import ATTRIBUTION_2024, load_srd_monsters
from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.compiled import CreatureGroup
from oddsmith.engine.simulation.fight import FightSetup, simulate_fights
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import CreatureIndex
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.commands.autocomplete import complete_text
from oddsmith.queries.commands.registry import find_command
from oddsmith.render.json_line import serialize_answer
from oddsmith.render.message import render_answer

HOMEBREW = """
characters:
  Aria: {level: 5, hp: 38, initiative: "8:rolltwice"}
  Big Bob: {level: 4}
  Wolf: {level: 2}
monsters:
  Ogre: {cr: 3, hp: 90, initiative: 6}
groups:
  party: Aria, Big Bob, 2x level 3
  ambush: 2 ogre, 3 wights
  order: Aria=1 Cato=0
"""


def test_every_monster_loads_and_fights():
    scope = DiceScope(Catalog(Context()))
    creature_index = CreatureIndex(scope.catalog)
    victim = decode_creature(creature_index.require("level 1"), scope).creature._replace(
        hit_points=1, armor_class=0, initiative=-99, turns=(), bonus=(), free=()
    )
    assert len(load_srd_monsters()) == 330
    harmless = []
    for name in load_srd_monsters():
        resolved_creature = decode_creature(creature_index.require(name), scope)
        assert (resolved_creature.name, resolved_creature.defaulted_keys) == (name, ())
        assert not render_answer(ask(f"monster {name}")).files
        if not simulate_fights(
            FightSetup([CreatureGroup(victim, 1)], [CreatureGroup(resolved_creature.creature, 1)]),
            Budget(),
            20,
        ).lost.any():
            harmless.append(name)
    assert harmless == ["Seahorse", "Shrieker Fungus"]


@pytest.mark.parametrize(
    ("source_text", "name"),
    [
        ("WOLVES", "Wolf"),
        ("dire-wolf", "Dire Wolf"),
        ("mummies", "Mummy"),
        ("liches", "Lich"),
        ("succubi", "Succubus"),
        ("swarms of rats", "Swarm of Rats"),
        ("will o’ wisps", "Will-o'-Wisp"),
        ("goblins", "Goblin Warrior"),
        ("cr ½", "CR 1/2"),
        ("lvl12", "Level 12"),
    ],
)
def test_names(source_text, name):
    assert ask(f"monster {source_text}").values["name"] == name


@pytest.mark.parametrize(
    ("line", "difficulty", "adjusted"),
    [
        ("5x3 vs 2 ogre, 4 goblin warrior", "moderate", 1100),
        ("4x1 vs 1 cr1", "low", 200),
        ("4x1 vs ogre", "beyond high", 450),
        ("4x1 vs 1 cr1 rules=2014", "medium", 200),
        ("2x5 vs 2 ogre rules=2014", "hard", 1800),
        ("6x5 vs ogre rules=2014", "trivial", 225),
        ("5,5,4 vs 7 goblins rules=2014", "easy", 875),
    ],
)
def test_difficulty(line, difficulty, adjusted):
    actual = ask(f"encounter {line}").values
    assert (actual["difficulty"], actual["adjusted_xp"]) == (difficulty, adjusted)


@pytest.mark.parametrize(
    "line", ["5,5 vs ogre, ogre, zombie", "2 x 5 vs 2xogre and a zombie", "2 level 5 VS. ogre x2 1 zombie"]
)
def test_notations_of_one_encounter(line):
    assert ask(f"encounter {line}").values == ask("encounter 2x5 vs 2 ogres, zombie").values


def test_saved_creatures_fight_and_roll_initiative_on_their_own_server(server):
    asked = server(HOMEBREW)
    asked("settings rules=2014")
    fight = asked("encounter party vs ambush, 2 wolves")
    assert (fight.values["rules"], fight.values["xp"]) == ("2014", 3600)
    assert [(member["name"], member["count"]) for member in fight.values["party"]] == [
        ("Aria", 1),
        ("Big Bob", 1),
        ("Rogue 3", 1),
        ("Wizard 3", 1),
    ]
    assert "Ogre: this server's" in fight.reading
    assert (
        asked("init party vs ambush rules=2024").values["places"]
        == ask("init 8:rolltwice 2 2x2 vs 2x6 3x4").values["places"]
    )
    assert asked("monster ogre", server=2).values["hp"] == 68
    with pytest.raises(Refusal, match="`Cato` must be saved"):
        asked("encounter order vs ogre")


@pytest.mark.parametrize(
    ("named", "source_text"),
    [
        ("3 vs 3xogre", "3 vs 3x-1"),
        ("3 vs 2 ogre, 4 goblin warrior", "3 vs 2x-1 4x2"),
        ("5 ogre", "5 -1"),
        ("5 2 ogres", "5 2x-1"),
        ("ogre, zombie, ogre zombie", "-1 -2 -2"),
        ("Boss=adult red dragon:adv 2 x dire wolves", "12:adv 2x2"),
    ],
)
def test_names_in_init(named, source_text):
    assert ask(f"init {named}").values["places"] == ask(f"init {source_text}").values["places"]


@pytest.mark.parametrize("command", ["init", "encounter", "attack", "save", "cr", "monster"])
def test_names_autocomplete(command):
    assert "2 adult red dragon" in complete_text(find_command(command), "2 adult re", Context())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("encounter 4x5 vs orge", "mean `ogre`"),
        ("init 3 vs 3xorge", "mean `ogre`"),
        ("encounter 4x5 vs 2 goblin bos", "`goblin boss`"),
        ("cr red dragon", "`young red dragon`"),
        ("encounter 4x21 vs ogre", "1 to 20"),
        ("encounter 4x5 vs 3", "3 of"),
        ("encounter 4x5 vs level 5", "no XP"),
        ("encounter fighter 1 vs ogre area=3", "change nothing"),
        ("encounter 4x5 vs ogre focus spread", "one of"),
        ("encounter 4x5 vs 600 rats", "600 creatures"),
    ],
)
def test_refusals(line, words):
    with pytest.raises(Refusal) as refusal:
        ask(line)
    assert words in refusal.value.message


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ("{hp: 5}", "needs `cr`"),
        ("{cr: 1, resist: fier}", "`fire`"),
        ("{cr: 1, actions: {Bite: {dc: 9, damage: 1d6}}}", "has `hit`"),
        ("{cr: 1, actions: {Bite: {hit: 1, damage: 1d6}}, multiattack: 2 Bit}", "`bite`"),
        ("{cr: 1, attacks: +5 d2rr1rr2}", "never stop"),
    ],
)
def test_a_bad_monster_is_not_saved(server, definition, words):
    with pytest.raises(Refusal) as refusal:
        server(f"monsters: {{Imp King: {definition}}}")
    assert words in refusal.value.message


def test_about_carries_the_attribution():
    assert ATTRIBUTION_2024 in ask("about").notes


WORDS = """+5 -1 5 0 2x x * + , ; vs vs 1d8+3 d20+2 2d6! 1d4-9 adv dis savage fire [cold] ac=15 ac hp=9 dc=12
once=d6 target= target=imp ogre goblin boss level cr cr=2 1/2 to=2 death half targets=3 dmg=d8 hit=2
"" = : # ( x2 ²"""
PIECES = WORDS.split()


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(
        ["attack", "attack +5 1d6", "save", "save 2d6 dc=9", "cr", "monster", "encounter 1 vs", "init 3"]
    ),
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", " ", ""])), max_size=6),
)
def test_any_line_gets_an_answer_or_a_refusal(start, pieces):
    try:
        answer = ask(f"{start} {''.join(map(''.join, pieces))}")
    except Refusal as refusal:
        assert refusal.message
    else:
        assert serialize_answer(answer)


def test_a_battle_of_500_is_answered_with_its_wider_margin(table):
    answer = table("encounter 100x5 vs 400 goblins")
    assert answer.values["party_wins"] > 0.9
    assert answer.values["margin"] > 0.02
    assert "class by class" in answer.reading


@pytest.mark.parametrize(("party", "is_batched"), [("4x20", False), ("8x5", False), ("7x20", True)])
def test_large_high_level_party_acts_class_by_class(table, party, is_batched):
    assert ("class by class" in table(f"encounter {party} vs rat").reading) is is_batched


def test_alike_casters_on_both_sides_are_even(table):
    assert table("encounter 3 priests vs 3 priests").values["party_wins"] == pytest.approx(0.5, abs=0.03)
