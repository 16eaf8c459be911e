"""Every pool operation in a server's check, against the same query to `odds`."""

from pathlib import Path

import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File

BOARD_GAMES = Path(__file__).parents[3] / "acceptance/samples/imports/board-games.yaml"


@pytest.fixture
def server(tmp_path):
    context = Context(Requester(server=1, user=2, manager=True), Settings(tmp_path, tmp_path))

    def save(text):
        ask("dice import", context._replace(attachment=File("a.yaml", text.encode())))
        return lambda line: ask(line, context)

    save(BOARD_GAMES.read_text("utf-8"))
    return save


@pytest.mark.parametrize(
    ("rolls", "number"),
    [
        ({"p": "(n)d6"}, "p kh1 - p kl1"),
        ({"m": "d4", "p": "(m + n)d6"}, "p + m - 20"),
        ({"a": "(n)d6", "b": "2d6"}, "a cs>(b kh1)"),
        ({"r": "d20", "harm": "if r = 20 then (n)d6 else if r >= 10 then d6 else 0"}, "harm"),
        ({"r": "(t=(n)d6: t given t >= 10)"}, "r - 10"),
        ({"p": "(n)d4"}, "p match + p sets3"),
        ({"p": "(n)d6"}, "p run + p unique count - p sets"),
        ({"a": "(n)d6", "b": "2d6"}, "(a cancel b) count - 1"),
        ({"a": "(n)d6", "b": "2d6", "left": "a cancel all b"}, "left kh1"),
        ({"left": "(n)d6 cancel below 2d6"}, "left count - 1"),
        ({"a": "(n)d6", "b": "2d6"}, "a beats b"),
        ({"hand": "(n) from {24 land, 36 other}"}, "land"),
        ({"hand": "(n) from {4x 1..13}"}, "hand match"),
        ({"hand": "(n) from cup"}, "shot"),
        ({"hand": "(n) from chaos"}, "hand kh1 + 2"),
        ({"p": "(n)d10"}, "p cs>=8cs10"),
        ({"p": "(n)d3"}, "p slay 3"),
        ({"a": "(n) combat", "b": "2 combat"}, "a skull - b white shield"),
        ({"a": "(n) xwing ro blank"}, "hit + crit"),
        ({"a": "(n) xwing rr blank", "b": "(a hit) combat"}, "a crit + skull"),
    ],
)
def test_a_form_means_in_a_check_what_it_does_in_odds(server, rolls, number):
    written = ", ".join(f'{name}: "{roll}"' for name, roll in rolls.items())
    ask_server = server(
        f"checks: {{house: {{parameters: {{n: 3}}, rolls: {{{written}}}, figures: {{it: {number}}}, "
        f"outcomes: {{good: {number} >= 2, bad: otherwise}}, success: [good]}}}}"
    )
    named = (
        ", ".join(f"{name}={roll}" for name, roll in rolls.items()).replace("(n)", "4").replace("+ n", "+ 4")
    )
    values = ask_server("check house 4").values
    assert 0 < values["success"] < 1
    assert values["success"] == pytest.approx(ask_server(f"odds {named}: {number} >= 2").values["chance"])
    assert values["figures"]["it"]["mean"] == pytest.approx(
        ask_server(f"odds {named}: {number}").values["mean"]
    )
    for roll in ask_server("roll 5x house 4").values["rolls"]:
        assert roll["success"] == (roll["totals"]["it"] >= 2)


def test_a_saved_check_hides_a_bundled_name_or_alias(server):
    outcomes = "outcomes: {a: r = 1, b: otherwise}"
    ask_server = server(
        f"checks: {{risk: {{rolls: {{r: d4}}, {outcomes}}}, dune: {{rolls: {{r: d5}}, {outcomes}}}}}"
    )
    assert ask_server("check risk").values["outcomes"]["a"] == pytest.approx(1 / 4)
    assert ask_server("check dune").values["outcomes"]["a"] == pytest.approx(1 / 5)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("parameters: {n: 1}, by_place: [m]", "not a parameter"),
        ("parameters: {n: {takes: cards}}", "dice"),
        ("parameters: {n: {takes: pool, range: 1..3}}", "no range"),
        ("parameters: {n: {default: d6, opposes: yes}}", "number or a pool"),
        ("parameters: {n: {default: 2, alone: [more]}}", "usually 0"),
        ("parameters: {n: 1}, refuse: {n + 1: Never.}", "comparison"),
    ],
)
def test_bad_declarations_are_refused(server, keys, cause):
    with pytest.raises(Refusal, match=cause):
        server(f"checks: {{house: {{{keys}, rolls: {{r: d6}}, outcomes: {{a: r = 1, b: otherwise}}}}}}")
