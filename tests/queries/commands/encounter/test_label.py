"""The label of a fight: deaths, who has dropped, waiting rounds, incomplete monsters and sample sizes."""

import re

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.responses.formatting import format_sampled_probability

# As version 0.2 saved them, with no `missing_actions`.
INCOMPLETE_MONSTERS = """
monsters:
  Dread Examiner:
    cr: 3
    type: ooze
    actions: {Quill: {hit: +5, damage: 2d6+3}}
    unmodelled: [Speak with Birds, Flyby, Quill effects, Mirror Step, Ink Breath, Multiattack]
  Riddle Beast: {cr: 5, attacks: none, unmodelled: Unmaking}
  Proctor: {cr: 1, attacks: +4 1d8, unmodelled: Mirror Step}
groups:
  exam: 2 Riddle Beast
"""
OMISSION = "Dread Examiner fights without its Multiattack and Ink Breath"


@pytest.fixture
def ask_server(server):
    return server(INCOMPLETE_MONSTERS)


@pytest.mark.parametrize(("probability", "danger"), [("5%", "easy"), ("13%", "hard"), ("30%", "deadly")])
@pytest.mark.parametrize("suffix", ["", " then rat"])
def test_deaths_raise_the_label(server, probability, danger, suffix):
    ask_server = server(
        f"""
        monsters:
          Trap:
            cr: 0
            hp: 1
            attacks: none
            actions: {{Snap: {{trigger: starts fight, target: enemy, kills: yes, chance: {probability}}}}}
        """
    )
    values = ask_server(f"encounter 4x5 vs Trap{suffix}").values
    assert values["anyone_dies"] == pytest.approx(int(probability[:-1]) / 100, abs=0.015)
    assert (values["party_wins"], values["danger"]) == (1, danger)


@pytest.mark.parametrize("foes", ["rat", "rat then rat"])
def test_a_character_who_starts_at_zero_has_not_dropped(foes):
    values = ask(f"encounter 4x5, fighter 5 hp=0 vs {foes}").values
    assert (values["danger"], values["anyone_drops"] < 0.02) == ("easy", True)


def test_rounds_spent_waiting_for_a_banished_foe_are_not_counted(server):
    ask_server = server(
        """
        characters:
          Warden:
            level: 5
            initiative: 30
            actions:
              Exile:
                trigger: starts fight
                target: enemy
                effect: {state: away, cannot: act, until: 10 rounds}
              Smite: {damage: 50}
        monsters:
          Dummy: {cr: 0, hp: 10, attacks: none}
        """
    )
    # One round in which it is banished, and one in which it is killed on its return.
    assert ask_server("encounter Warden vs Dummy").values["rounds"] == 2


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("4x3 vs Dread Examiner", rf"At least \w+: {OMISSION}\. The party wins"),
        ("4x3 vs rat then Dread Examiner", rf"At least \w+ day: {OMISSION}\."),
        ("4x3 vs 1..2 Dread Examiner", rf"The party's chance.* At least that dangerous: {OMISSION}\.$"),
        ("4x3 vs Dread Examiners", rf"How many.* At least that dangerous: {OMISSION}\.$"),
        ("4x3 medium Dread Examiner", rf".* At least that dangerous: {OMISSION}\.$"),
        ("ogre vs Dread Examiner", rf"Ogre beats.*, but {OMISSION}\.$"),
        ("4x3 vs Proctor", r"Easy: the party wins"),
        ("4x3, Dread Examiner vs rat", r"Easy: the party wins"),
    ],
)
def test_the_label_of_an_incomplete_foe_is_a_floor(ask_server, line, pattern):
    assert re.match(pattern, ask_server(f"encounter {line}").headline)


def test_omissions_are_listed_worst_first(ask_server):
    expected = ["Multiattack", "Ink Breath", "Mirror Step", "Quill effects", "Flyby"]
    assert ask_server("monster Dread Examiner").values["unmodelled"] == expected
    assert ask_server("encounter 4x3 vs Dread Examiner").values["unmodelled"][:3] == expected[:3]
    assert ask("monster goblin").values["unmodelled"] == ["Nimble Escape"]


def test_a_multiattack_that_is_written_in_is_no_longer_missing(ask_server):
    ask_server('monster set Dread Examiner multiattack="2 Quill"')
    headline = ask_server("encounter 4x3 vs Dread Examiner").headline
    assert "fights without its Ink Breath." in headline


@pytest.mark.parametrize(
    ("foes", "expected"),
    [
        ("Riddle Beast", "cr5"),
        ("ogre, 2 Riddle Beasts", "ogre, 2 cr5"),
        ("rat then Riddle Beast", "rat then cr5"),
        ("exam", "2 cr5"),
    ],
)
def test_a_foe_with_no_attack_has_no_label(ask_server, foes, expected):
    with pytest.raises(Refusal, match="no label: Riddle Beast has no attack") as refusal:
        ask_server(f"encounter 4x3 vs {foes}")
    assert refusal.value.suggestions[0].line == f"encounter 4x3 vs {expected}"


def test_the_builder_uses_an_incomplete_monster_only_when_named(ask_server):
    offers = ask_server("encounter 4x3 moderate ooze").values["offers"]
    assert [offer["missing_actions"] for offer in offers] == [{}, {}, {}]
    with pytest.raises(Refusal, match="Every monster that fits `examiner`"):
        ask_server("encounter 4x3 hard examiner")


def test_the_sphinx_roars_once_each_way_in_order():
    replay = ask("encounter 4x13 vs sphinx of valor hp=900 replay").files[0].content.decode()
    assert re.findall(r"uses (\w+ Roar)", replay) == ["First Roar", "Second Roar", "Third Roar"]


@pytest.mark.parametrize(
    ("probability", "sample_count", "expected"),
    [
        (0, 10_000, "<0.1%"),
        (1, 10_000, ">99.9%"),
        (0.0005, 2_000, "<0.2%"),
        (0.4371, 10_000, "43.7%"),
        (0.4371, 300, "44%"),
        (1, 300, ">99%"),
        (0, 100, "<3%"),
    ],
)
def test_a_sampled_probability_is_no_finer_than_its_sample(probability, sample_count, expected):
    assert format_sampled_probability(probability, sample_count) == expected


@pytest.mark.parametrize(
    "line", ["4x1 vs 1..4 trolls", "4x1 vs 3..4 trolls then rat", "4x1..2 vs 5..6 trolls"]
)
def test_a_sweep_gives_a_bound_for_what_no_sample_showed(line):
    assert re.search(r"<0\.[12]%", ask(f"encounter {line}").headline)
