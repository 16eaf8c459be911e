"""Checks and symbol pools that a server writes."""

import math
from collections import Counter
from itertools import product

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oddsmith.config.entries import load_bundled_section
from oddsmith.config.settings import Settings
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)


@pytest.fixture
def server(tmp_path):
    context = Context(Requester(server=1, user=2, manager=True), Settings(tmp_path, tmp_path))
    return lambda line, file="": ask(
        line, context._replace(attachment=File("a.yaml", file.encode()) if file else None)
    )


def build_check_document(roll, condition):
    outcomes = {"good": condition, "bad": "otherwise"}
    return yaml.dump({"checks": {"house": {"rolls": {"pool": roll}, "outcomes": outcomes}}}, sort_keys=False)


STATISTICS = {
    "pool": sum,
    "pool kh1": max,
    "pool kl2": lambda dice: sum(sorted(dice)[:2]),
    "pool dl1": lambda dice: sum(sorted(dice)[1:]),
    "pool cs>=3": lambda dice: sum(die >= 3 for die in dice),
    "pool cs=4f1": lambda dice: dice.count(4) - dice.count(1),
    "pool kh2cs>=3": lambda dice: sum(die >= 3 for die in sorted(dice)[-2:]),
    "2": lambda dice: 2,
}
CONDITIONS = {
    "{} - {} >= {}": lambda a, b, c: a - b >= c,
    "{} = 1 or {} > {}": lambda a, b, c: a == 1 or b > c,
    "({}) * ({}) != 2 * ({})": lambda a, b, c: a * b != 2 * c,
    "not 3 > {} and max({}, {}) <= 4": lambda a, b, c: a >= 3 and max(b, c) <= 4,
}


def enumerate_rolls(*sides):
    return [(roll, 1 / math.prod(sides)) for roll in product(*(range(1, size + 1) for size in sides))]


POOLS = {
    "4d4": enumerate_rolls(4, 4, 4, 4),
    "{2d4,d6}": enumerate_rolls(4, 4, 6),
    "d4 + d6": enumerate_rolls(4, 6),
    "(d2)d4": [(roll, probability / 2) for roll, probability in enumerate_rolls(4) + enumerate_rolls(4, 4)],
    "2d4xo": [
        ((a, b, *(extra for first, extra in ((a, c), (b, d)) if first == 4)), probability)
        for (a, b, c, d), probability in enumerate_rolls(4, 4, 4, 4)
    ],
    "d4!": [((*[4] * fours, last), 4.0 ** -(fours + 1)) for fours in range(30) for last in (1, 2, 3)],
}


@seeded
@given(
    st.sampled_from(list(POOLS)),
    st.sampled_from(list(CONDITIONS)),
    st.tuples(*[st.sampled_from(list(STATISTICS))] * 3),
)
def test_conditions_on_one_roll_agree_with_enumeration(server, pool, form, statistics):
    server("dice import", build_check_document(pool, form.format(*statistics)))
    holds = [
        probability
        for dice, probability in POOLS[pool]
        if CONDITIONS[form](*(STATISTICS[s](dice) for s in statistics))
    ]
    assert server("check house").values["outcomes"]["good"] == pytest.approx(sum(holds), abs=1e-13)


SYMBOLS = """
dice:
  red: [blank, hit, hit + hit, crit + surge]
  blue: {weights: {blank: 2, block: 1, 2 block + surge: 1}}
  volley: 2 red + blue
  plain: [success, failure]
cancels: [[hit, block], [crit, block]]
"""
RED = [{}, {"hit": 1}, {"hit": 2}, {"crit": 1, "surge": 1}]
BLUE = [{}, {}, {"block": 1}, {"block": 2, "surge": 1}]


@seeded
@given(
    st.sampled_from(list(CONDITIONS)), st.tuples(*[st.sampled_from(["hit", "crit", "surge", "block"])] * 3)
)
def test_symbol_pools_agree_with_enumeration(server, form, symbols):
    server("dice import", SYMBOLS)
    holds = 0
    for faces in product(RED, RED, RED, BLUE, BLUE):
        shown = sum(map(Counter, faces), Counter())
        for symbol in ("hit", "crit"):
            shown.subtract(dict.fromkeys((symbol, "block"), min(shown[symbol], shown["block"])))
        holds += CONDITIONS[form](*(shown[symbol] for symbol in symbols))
    answer = server(f"odds volley + red + 1d{{blue}}: {form.format(*symbols)}")
    assert answer.values["chance"] == pytest.approx(holds / 4**5, abs=1e-14)
    assert "volley" in answer.reading.rpartition("·")[2]


def test_each_symbols_odds_and_a_roll(server):
    server("dice import", SYMBOLS)
    assert server("odds 2 red").values["symbols"]["crit"]["pmf"] == pytest.approx(
        {0: 9 / 16, 1: 6 / 16, 2: 1 / 16}
    )
    assert server("odds 200 red: crit = 200").values["chance"] == pytest.approx(4.0**-200, rel=1e-11, abs=0)
    rolled = server("roll 30 red").values
    assert rolled["symbols"]["crit"] == rolled["faces"][0].count("crit + surge")
    with pytest.raises(Refusal, match="show no `hits`"):
        server("odds 2 red: hits >= 1")


def test_built_in_games_and_a_servers_dice_leave_each_other_alone(server):
    before = server("check genesys 3 difficulty=2").values
    server("dice import", SYMBOLS + "\n")
    server("dice add ability d6")
    assert server("check genesys 3 difficulty=2").values == before
    assert server("odds 2 plain: success = 1").values["chance"] == 0.5


def test_a_server_copies_a_game_and_changes_a_rule(server):
    server("dice import", server("check blades").listing.replace(">= 4", ">= 5"))
    answer = server("check blades 1")
    assert answer.values["outcomes"]["partial"] == pytest.approx(1 / 6)
    assert "blades: this server" in answer.reading


def test_the_servers_usual_game(server):
    with pytest.raises(Refusal, match="Name the game"):
        server("check 4")
    server("settings game=blades")
    assert server("check 4").values == ask("check blades 4").values


@pytest.mark.parametrize(
    ("roll", "condition", "cause"),
    [
        ("2d6", "pool", "comparison"),
        ("2d6", "pool + d4 > 7", "rolls no dice"),
        ("2d6", "pol > 7", "`pool`"),
        ("2d6", "2d{pool} > 7", "rolls no dice"),
        ("2d6", "6 / (pool - 2) > 1", "zero"),
        ("2d6", "__import__(1)", "__import__"),
        ("4d6+3", "pool cs=6 >= 1", "is a total"),
        ("4d6 + 1", "pool kh1 >= 4", "is a total"),
        ("d1!", "pool > 1", "never stop"),
    ],
)
def test_bad_checks_are_refused_with_their_cause(server, roll, condition, cause):
    with pytest.raises(Refusal, match=cause):
        server("dice import", build_check_document(roll, condition))


def test_a_percentile_roll_shows_the_result_that_was_judged():
    for roll in ask("roll 100x coc7 45").values["rolls"]:
        result = roll["totals"]["result"]
        assert result % 10 == roll["totals"]["units"]
        assert roll["success"] == (result <= 45)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("roll d20+5 bless", "put `\\+` before it"),
        ("dice add short 1-6", "range of faces"),
        ("group add both 1 vs 2", "creatures only"),
    ],
)
def test_likely_typos_with_homebrew_are_refused(server, line, advice):
    server("dice add bless [1 2 3 4]")
    assert server("odds 2d6 + 2 bless").values["mean"] == pytest.approx(12)
    with pytest.raises(Refusal, match=advice):
        server(line)


@pytest.mark.parametrize(
    ("roll", "condition", "query"),
    [
        ("d6!", "pool >= 230", "d6! >= 230"),
        ("d6!", "pool = 1201", "d6! = 1201"),
        ("d6!", "pool = 600", "d6! = 600"),
        ("d6!", "pool kh2 = 6", "d6!kh2 = 6"),
        ("3d10!>=9", "pool cs>=8 >= 70", "3d10!>=9cs>=8 >= 70"),
        ("2d6!!", "pool kl1 >= 301", "2d6!!kl1 >= 301"),
        ("2d6!", "pool >= 300 and pool kh1 = 6", "2d6! >= 300"),
        ("d8! - d6!", "pool < -250", "d8! - d6! < -250"),
        ("300d6", "pool = 1800", "300d6 = 1800"),
        ("4d6", "pool dl1 >= 15", "4d6kh3 >= 15"),
        ("3 ability + 2 difficulty", "success >= 2", "3 ability + 2 difficulty: success >= 2"),
    ],
)
def test_a_check_agrees_with_odds(server, roll, condition, query):
    server("dice import", build_check_document(roll, condition))
    expected = ask(f"odds {query}").values["chance"]
    assert server("check house").values["outcomes"]["good"] == pytest.approx(expected, rel=2e-12, abs=0)


def test_an_outcome_that_an_earlier_one_hides_is_impossible_with_endless_dice(server):
    outcomes = {"high": "plain >= 5", "hidden": "plain = 6 and wild > 3", "low": "otherwise"}
    check = {"rolls": {"wild": "d6!", "plain": "d6"}, "outcomes": outcomes}
    server("dice import", yaml.dump({"checks": {"house": check}}, sort_keys=False))
    assert server("check house").values["outcomes"]["hidden"] == 0


def test_a_hidden_outcome_is_impossible_though_it_turns_on_an_endless_count(server):
    outcomes = {"many": "pool cs=1 >= plain", "six": "pool cs=1 = 6", "few": "otherwise"}
    check = {"rolls": {"pool": "8d10!p", "plain": "d4"}, "outcomes": outcomes}
    server("dice import", yaml.dump({"checks": {"house": check}}, sort_keys=False))
    assert server("check house").values["outcomes"]["six"] == 0


@pytest.mark.parametrize("game", load_bundled_section("checks"))
def test_a_copy_of_a_built_in_game_passes_validation_and_answers_alike(server, game):
    line = f"check {game} {load_bundled_section('checks')[game].data['example']}"
    server("dice import", ask(f"check {game}").listing)
    assert server(line).values == ask(line).values
