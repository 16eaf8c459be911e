"""The reply text of `encounter`."""

import re

import pytest

from oddsmith.engine.simulation.danger import classify_danger
from oddsmith.queries import Refusal, ask


def test_it_is_seeded_and_shows_its_margin():
    first, second = (ask("encounter 4x3 vs 2 ogres") for _ in range(2))
    assert first.values == second.values
    assert first.values["margin"] <= 0.01
    assert "±1 point" in first.reading


def test_a_sample_never_claims_certainty():
    assert "<0.1%" in ask("encounter 4x1 vs tarrasque").headline
    assert ">99.9%" in ask("encounter 4x20 vs rat").headline


def test_a_fight_that_cannot_end_is_won_by_nobody(server):
    asked = server("characters: {Mime: {level: 1, attacks: none}}")
    assert asked("encounter Mime vs seahorse").values["undecided"] == 1


@pytest.mark.parametrize(
    ("wins", "drops", "deaths", "danger"),
    [
        (0.49, 1, 0.51, "overwhelming"),
        (0.5, 1, 0.5, "deadly"),
        (0.89, 0.2, 0.11, "deadly"),
        (1, 0.3, 0.25, "deadly"),
        (0.9, 0.5, 0.24, "hard"),
        (1, 0.5, 0, "hard"),
        (1, 0.1, 0.1, "hard"),
        (1, 0.15, 0.09, "medium"),
        (1, 0.14, 0.09, "easy"),
    ],
)
def test_danger(wins, drops, deaths, danger):
    assert classify_danger(wins, drops, deaths) == danger


def test_the_reply_leads_with_the_danger_and_gives_the_other_tactics():
    answer, focused = ask("encounter 4x3 vs 4 ogres"), ask("encounter 4x3 vs 4 ogres focus").values
    values, notes = answer.values, " ".join(answer.notes)
    assert answer.headline.startswith(f"{values['danger'].capitalize()}: the party wins")
    assert answer.notes[0].startswith("The 2024 book calls it Beyond High")
    assert values["other_tactics"]["party_wins"] == pytest.approx(focused["party_wins"], abs=0.06)
    assert f"Most at risk: {max(values['party'], key=lambda member: member['drops'])['name']}" in notes
    assert 0 < values["slots_spent"] < values["slots_total"]
    assert "4× Ogre" in answer.chart.panels[0].title


def test_what_is_not_modelled_is_named_and_nothing_stands_in(server):
    asked = server(
        """
        monsters:
          Witch: {cr: 5, attacks: +6 1d4, unmodelled: Cauldron, spells: {wish: at will}}
          Crone: {cr: 5, attacks: +6 1d4}
        """
    )
    witch, crone = (asked(f"encounter ogre vs {name}") for name in ("witch", "crone"))
    assert "Not modelled: Cauldron and Wish (Witch)." in witch.notes
    assert witch.values["hp_left"] == crone.values["hp_left"]


def test_monsters_on_both_sides_fight_alike():
    answer = ask("encounter 3 ogres vs 3 ogres")
    assert answer.values["party_wins"] == pytest.approx(0.5, abs=0.02)
    assert answer.headline.startswith("3× Ogre beat 3× Ogre")


def test_characters_with_no_fire_burn_a_troll_with_torches():
    assert ask("encounter 4 fighter 8 vs troll").values["party_wins"] > 0.99
    assert ask("encounter hill giant vs troll").values["party_wins"] == 0


def test_a_replay_adds_up():
    answer = ask("encounter 4x3 vs 2 ogres replay")
    assert answer.values == ask("encounter 4x3 vs 2 ogres").values
    text = answer.files[0].content.decode()
    for ogre in ("Ogre #1", "Ogre #2"):
        left = 68
        for damage, reported in re.findall(rf"{ogre} takes (\d+) .*: (\d+) HP left", text):
            left = max(left - int(damage), 0)
            assert int(reported) == left
        assert f"{ogre} dies." in text
    for total, armor_class in re.findall(r"(\d+) against AC (\d+), hit", text):
        assert int(total) >= int(armor_class)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("4x5 2 ogres", "4x5 vs 2 ogres"),
        ("fighter 5, cleric 5, 3 trolls focus", "fighter 5, cleric 5 vs 3 trolls focus=yes"),
        ("party of 4 level 1, 6 goblins", "4 level 1 vs 6 goblins"),
    ],
)
def test_a_missing_vs_is_offered(line, offered):
    with pytest.raises(Refusal) as refusal:
        ask(f"encounter {line}")
    assert [suggestion.line for suggestion in refusal.value.suggestions] == [f"encounter {offered}"]


def test_a_short_sweep_is_fought_in_full():
    points = ask("encounter 4x1 vs 4..6 goblins").values["sweep"]
    assert points[0]["party_wins"] > points[-1]["party_wins"]
    assert {point["fights"] for point in points} == {10_000}
