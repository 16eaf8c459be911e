import pytest

from oddsmith.queries import Refusal

PARTY, MONSTERS = "the party surprised", "2× Ogre surprised"


@pytest.mark.parametrize(
    ("line", "who"),
    [
        ("party surprised vs 2 ogres", PARTY),
        ("Pip vs 2 ogres, the party is surprised", PARTY),
        ("party vs 2 ogres, the party is surprised", PARTY),
        ("party ambushed by 2 ogres", PARTY),
        ("2 ogres ambush the party", PARTY),
        ("Pip vs 2 ogres ambush", PARTY),
        ("2 ogres vs surprised Pip", PARTY),
        ("Pip vs 2 ogres surprised", MONSTERS),
        ("Pip vs 2 ogres, the ogres are surprised", MONSTERS),
        ("party ambushes 2 ogres", MONSTERS),
        ("Pip vs 2 ogres surprised=monsters", MONSTERS),
    ],
)
def test_who_is_surprised(table, sides, line, who):
    assert f"vs 2× Ogre · {who}: disadvantage" in table(f"encounter {line}").reading


def test_surprise_costs_more_by_the_older_rules(table):
    wins = [
        table(f"encounter Pip {words} vs cr 1").values["party_wins"]
        for words in ("", "surprised", "surprised rules=2014")
    ]
    assert wins[0] > wins[1] > wins[2]


@pytest.mark.parametrize(
    "words",
    ["then short rest then", "followed by a short rest and then", ", short rest,", "then rest, then vs"],
)
def test_the_words_for_a_day(sides, words):
    assert sides(f"Pip vs wolf {words} 2 rats") == "Pip vs Wolf then short rest then 2× Rat"


@pytest.mark.parametrize(
    "line",
    ["Pip vs wolf then", "Pip vs wolf then long rest", "Pip vs wolf then rats", "Pip vs rat then Lia vs rat"],
)
def test_a_day_that_is_refused(table, line):
    with pytest.raises(Refusal):
        table(f"encounter {line}")


def test_a_day_adds_up(table):
    answer = table("encounter party vs 2 ogres then troll replay")
    first, second = answer.values["stages"]
    assert (first["xp"], second["xp"], second["reached"]) == (900, 1800, pytest.approx(first["party_wins"]))
    assert answer.values["party_wins"] == pytest.approx(first["party_wins"] * second["party_wins"])
    assert second["hp_start"] < second["hp_total"]
    assert b"FIGHT 2" in answer.files[0].content
