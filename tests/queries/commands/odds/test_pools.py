"""Pools as a player meets them: typed lines, readings, rolls, homebrew and checks."""

from collections import Counter
from itertools import product
from pathlib import Path

import pytest

from oddsmith.queries import ask

BOARD_GAMES = (Path(__file__).parents[3] / "acceptance/samples/imports/board-games.yaml").read_text()


@pytest.fixture
def table(gm):
    gm.ask("dice import", BOARD_GAMES)
    return gm


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("r=d20: if r = 20 then 4d6+3 else if r+5 >= 15 then 2d6+3 else 0", "mean", 5.85),
        ("p=17d20: p cs<=9 <= 4 given p cs>=15 >= 10", "chance", 0.5486567305294949),
        ("p=5d10: p km1 + p kh2kl1", "mean", 12.6665),
        ("3d6!>=5 match >= 2", "chance", 20 / 27),
        ("6d6 unique count", "mean", 6 * (1 - (5 / 6) ** 6)),
        ("(4d6 cancel below 2d6) count >= 3", "chance", 0.2772848079561043),
        ("3d6 beats 2d6 = 2", "chance", 2890 / 7776),
        ("(5 from {4x 1..13}) match >= 3", "chance", (54912 + 3744 + 624) / 2598960),
        ("10d10cs>=8cs10", "mean", 4),
        ("a=3 combat, b=2 combat: a skull > b white shield", "chance", 0.625),
        ("a=3 combat, b=(a skull) xwing: crit", "mean", 1.5 / 8),
        ("3 xwing ro blank: hit + crit >= 2", "chance", 0.68359375),
        ("3 xwing rr blank rr focus: hit", "mean", 2.25),
        ("3 from cup: shot = 3", "chance", 0.024346024346024345),
        ("(2 from chaos)kh1 >= 0", "chance", 7 / 12),
        ("a=100d100, b=100d100, c=d2: a + c*c - b", "mean", 2.5),
    ],
)
def test_odds(table, line, key, value):
    assert table.ask(f"odds {line}").values[key] == pytest.approx(value, rel=1e-12)


def test_an_array_agrees_with_enumeration():
    rolls = [sorted(roll, reverse=True) for roll in product([1, 2, 2, 7], repeat=4)]
    values = ask("odds 4x d{1,2,2,7}").values
    assert values["ranks"] == pytest.approx([sum(rank) / len(rolls) for rank in zip(*rolls, strict=True)])
    assert values["mean"] == pytest.approx(12)
    assert ask("odds 2x 3d1").values["ranks"] == [3, 3]


def test_a_hundred_attacks_give_the_same_odds_in_each_notation():
    first, *others = (
        ask(f"odds {line}").values["pmf"]
        for line in (
            "(100d{h=d6: ((h cs>=3)d6cs>=4 + h cs6)d6cs<3})d3 slay 2",
            "h=100d6, w=(h cs>=3)d6, s=(w cs>=4 + h cs6)d6cs<3: (s)d3 slay 2",
            "h=100d6: (((h cs>=3)d6cs>=4 + h cs6)d6cs<3)d3 slay 2",
        )
    )
    assert all(other == pytest.approx(first, rel=1e-10) for other in others)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("5d6 match", "the most dice that show one face"),
        ("6d6 sets3", "the faces that show 3 or more times"),
        ("4d6 cancel all 2d6", "removes all of the same face"),
        ("a=3d6, b=2d6: a cs>(b kh1)", "count each die that is above (the dice of b, keep the highest)"),
        ("10d10cs>=8cs10", "and, separately, each 10"),
        ("3 from cup: shot", "3 drawn from cup without putting back, then rolled"),
        ("3 from cup: shot", "cup: this server's"),
        ("3 xwing ro blank: hit", "reroll each blank once"),
    ],
)
def test_the_reading_says_what_each_form_did(table, line, words):
    assert words in table.ask(f"odds {line}").reading


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("odds 14 from cup", "more cards than the deck holds"),
        ("roll 3 from cupp", "Did you mean `cup`"),
        ("odds 2 from {1, skull}", "numbers or symbols, not both"),
        ("odds 3d6 given 3d6 > 10", "`r=3d6: r given r >= 10`"),
        ("odds r=d6: (r given r > 3) + 1", "named just before it"),
        ("odds r=d6: r given r > 6", "can't happen"),
        ("odds 4d6 cancel 2d6 count", "`(4d6 cancel 2d6) count`"),
        ("odds if d20 >= 11 then 2d6", "`else`"),
        ("odds r=d20+5: r kh1", "is a total"),
        ("odds p=3d6: p ro1", "can't be rolled again"),
        ("odds a=2d6: 3d{a beats 2d6} + a", "before the same colon"),
        ("odds a=3 combat, b=2 combat: skull", "`a skull` or `b skull`"),
        ("odds 3 xwing ro skull", "Say what to reroll"),
        ("odds 2 combat rr skull rr white shield rr black shield", "never stop"),
        ("odds 100d20 beats 100d20", "Use fewer dice"),
        ("dice add deck loop 2x (1 from loop)", "defined by itself"),
        ("dice add deck empty 0x 1", "at least one card"),
        ("dice add deck huge 1..5000", "too big"),
        ("dice add deck stuck d2rr1rr2, 3", "never stop"),
    ],
)
def test_refusals(table, line, words):
    assert words in table.get_refusal_message(line)


def test_a_roll_shows_the_dice_that_gave_its_result():
    for _ in range(20):
        values = ask("roll (6d6 cancel 3d6) match").values
        first_pool, other, left, _ = (throw["kept"] for throw in values["rolls"][0]["throws"])
        assert Counter(left) == Counter(first_pool) - Counter(other)
        assert values["total"] == max(Counter(left).values())
    assert sorted(ask("roll 5 from {1..5}").values["rolls"][0]["throws"][0]["kept"]) == [1, 2, 3, 4, 5]
    assert "✓✓" in ask("roll d1cs1cs>=1").notes[0]


def test_a_roll_from_a_bag_names_each_die(table):
    assert table.ask("roll 13 from cup").notes[0].count("red: ") == 3


def test_decks_are_listed_shown_and_exported(table):
    assert table.ask("dice").values["decks"] == ["chaos", "cup"]
    assert table.ask("dice show cup").values["items"] == {"green": 6, "yellow": 4, "red": 3}
    assert table.ask("dice show deck chaos").values["size"] == 9
    assert "6 green, 4 yellow, 3 red" in table.export_homebrew()
    table.ask("dice add hand (2 from chaos)kh1")
    assert "break `hand`" in table.get_refusal_message("dice remove chaos")


def test_a_die_may_still_be_called_deck(gm):
    gm.ask("dice add deck d8+2")
    assert gm.get_mean("deck") == 6.5


@pytest.mark.parametrize(
    "word", ["match", "run", "count", "sets", "if", "then", "from", "cancel", "beats", "given"]
)
def test_a_saved_name_wins_over_a_word_of_the_language(gm, word):
    gm.ask(
        "dice import",
        f"""
dice:
  {word}: d4
  built: 2 {word} + (d2) {word} + {word}
  sign: [{word}, other]
  asked: "2 sign: 2 * {word}"
checks:
  first:
    parameters: {{{word}: 2}}
    rolls: {{p: "({word})d2"}}
    outcomes: {{good: p cs>=({word}) >= {word}, bad: otherwise}}
  second: {{rolls: {{{word}: 2d2}}, outcomes: {{good: {word} cs2 = 2 and {word} > 3, bad: otherwise}}}}
""",
    )
    assert (gm.get_mean("built"), gm.get_mean(f"2 {word}"), gm.get_mean("asked")) == pytest.approx(
        (11.25, 5, 2)
    )
    for check in (f"first {word}=2", "second"):
        assert gm.ask(f"check {check}").values["outcomes"]["good"] == pytest.approx(0.25)


def test_a_check_takes_every_form(table):
    table.ask(
        "dice import",
        """
cancels: [[skull, white shield]]
checks:
  siege:
    parameters: {n: 3, lands: 2}
    rolls:
      a: (n)d6
      b: 2d6
      left: a cancel b
      mine: combat
      theirs: combat
      hand: 1 from {(lands)x land, 2 other}
      bonus: if a match >= 2 then d2 else 0
    outcomes:
      both: a beats b = 2
      neither: otherwise
    flags:
      open: mine skull > theirs skull and land = 1
      pair: bonus >= 1
      high: left kh2kl1 = 7
""",
    )
    values = table.ask("check siege n=3").values
    assert values["outcomes"]["both"] == pytest.approx(2890 / 7776)
    assert values["flags"] == pytest.approx({"open": 1 / 8, "pair": 4 / 9, "high": 0})
    assert sum("In `" in note for note in table.ask("roll siege").notes) == 3


def test_a_critical_counts_a_flat_bonus_once():
    named, plain = (ask(f"attack +5 {dice} ac 15").values for dice in ("(p=4d6: p kh1 + 3)", "4d6kh1+3"))
    assert named["mean"] == pytest.approx(plain["mean"])


def test_a_roll_that_is_too_big_for_odds_still_rolls():
    answer = ask("roll a=300d20, b=(a count)d20: a beats b + a")
    assert "too big to work out how lucky" in answer.notes[-1]
