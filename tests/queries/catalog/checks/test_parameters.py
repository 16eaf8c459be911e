"""What a server's check can declare: words, figures, and dice as parameters."""

import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.pipeline import parse_query
from oddsmith.queries.responses.answer import File

CHECKS = """
dice:
  red: [blank, hit, hit, hit + hit]
  blue: [blank, hit]
  guidance: d8
checks:
  volley:
    aliases: [open fire]
    phrases: {"{number} squads": "attacks={number}0"}
    parameters:
      attacks: {default: 10, range: 0..200, after: [shots]}
      hit: 3
      damage: 1d3
    rolls:
      hits: (attacks)d6 cs>=(hit)
    figures: {hits: hits, harm: "(hits)d{damage}"}
    outcomes: {hurt: hits >= 1, unhurt: otherwise}
  best:
    parameters: {pool: 2d6}
    rolls: {landed: pool}
    outcomes: {good: landed kh1 >= 6, bad: otherwise}
    success: [good]
  siege:
    parameters: {attack: 2 red}
    rolls: {landed: attack}
    outcomes: {good: hit >= 2, bad: otherwise}
    success: [good]
  2d20:
    parameters: {skill: 10, one: {default: 0, range: 0..5}}
    rolls: {hits: 2d20 cs<=(skill)}
    outcomes: {good: hits > one, bad: otherwise}
    success: [good]
  delve:
    labels: [climb swim]
    phrases: {or-less: "", "{number} torches": "+{number}"}
    parameters:
      skill: {default: 10, range: 0..100, adds: yes}
      dc: {default: 0, range: 0..50, shared: yes}
    rolls: {result: 10 * (d10 - 1) + d10}
    outcomes: {good: result + dc <= skill, bad: otherwise}
    success: [good]
  masks:
    rolls: {coin: d2}
    outcomes: {heads: coin = 1, tails: otherwise}
"""


@pytest.fixture
def server(tmp_path):
    context = Context(Requester(server=1, user=2, manager=True), Settings(tmp_path, tmp_path))

    def ask_server(line, file=""):
        return ask(line, context._replace(attachment=File("a.yaml", file.encode()) if file else None))

    ask_server.context = context
    ask_server("dice import", CHECKS)
    return ask_server


def test_figures_hold_what_odds_would_give(server):
    answer = server("check volley 6 damage=d6+1")
    expected = ask("odds (6d6cs>=3)d{d6+1}").values
    assert answer.values["figures"]["harm"]["pmf"] == pytest.approx(expected["pmf"])
    assert "harm: 18 on average, range 0 to 42." in answer.notes
    assert server("check volley 3..6").values["sweep"][0]["figures"]["hits"]["mean"] == pytest.approx(2)
    assert server("check volley vs damage=d6").headline.startswith(
        "damage=d6 is better: it averages 23.33 harm"
    )
    rolled = server("roll volley 30").values["totals"]
    assert rolled["hits"] <= rolled["harm"] <= 3 * rolled["hits"]


@pytest.mark.parametrize(
    ("check", "odds"),
    [
        ("best 2d6", "2d6kh1 >= 6"),
        ("best 3d8", "3d8kh1 >= 6"),
        ("best d8+d10", "{d8,d10}kh1 >= 6"),
        ("siege attack=red+red", "2 red: hit >= 2"),
        ('siege attack="red + 2 blue"', "red + 2 blue: hit >= 2"),
        ("2d20 12 +1", "2d20cs<=12 > 1"),
        ("2d20 12 one=1", "2d20cs<=12 > 1"),
        ("5e +1 +guidance dc 15", "d20+1+d8 >= 15"),
    ],
)
def test_parameters_agree_with_odds(server, check, odds):
    assert server(f"check {check}").values["success"] == pytest.approx(
        server(f"odds {odds}").values["chance"]
    )


def test_dice_for_a_number_are_rolled_once(server):
    hits = server("check volley attacks=2d6").values["figures"]["hits"]
    assert hits["pmf"] == pytest.approx(ask("odds (2d6)d6cs>=3").values["pmf"])


def test_a_check_has_its_own_words(server):
    plain = server("check volley 20").values
    assert server("check open fire with 20 shots").values == server("check volley 2 squads").values == plain
    server("settings game=bitd")
    assert server("check 3d").values == ask("check blades 3").values


@pytest.mark.parametrize(
    ("line", "expected"),
    [("40%", 0.4), ("40 or less", 0.4), ("40 + 2 torches", 0.42), ("climb dc=3", 0.07)],
)
def test_stored_words_keep_their_meaning(server, line, expected):
    assert server(f"check delve {line}").values["success"] == pytest.approx(expected)


def test_two_labels_are_compared_unless_the_check_has_opposed_rolls(server):
    choices = server("check delve climb 40 vs swim 60").values["choices"]
    assert [choice["success"] for choice in choices] == pytest.approx([0.4, 0.6])


@pytest.mark.parametrize("line", ["5e +guidance dc 15", 'siege attack="red + 2 blue"', "volley 2 squads"])
def test_canonical_line_keeps_saved_dice(server, line):
    canonical_line = parse_query(f"check {line}", server.context).format()
    assert server(canonical_line).values == server(f"check {line}").values


def test_parameter_after_a_bonus_is_not_a_saved_die(server):
    server("dice add edge d4")
    assert server("check drawsteel 2d10+2 edge").values == ask("check drawsteel +2 edges=1").values
    for line in ("5e d20+2 guidance dc 15", 'volley damage="d8+2 edge"'):
        with pytest.raises(Refusal, match="put `\\+` before it"):
            server(f"check {line}")


def test_saved_names_and_plain_dice_keep_their_meaning(server):
    assert list(server("check masks").values["outcomes"]) == ["heads", "tails"]
    assert "total" in server("roll 2d20").values
    assert "outcome" in server("roll check 2d20").values
    with pytest.raises(Refusal, match="put `\\+` before it"):
        server("check +1 dc 15 guidance")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('phrases: {"{number} men": "{number.real}"}', "stands for nothing"),
        ('phrases: {"{number}? men": "{number}"}', "stands for nothing|Write words"),
        ('phrases: {"a|b|c d|e|f g|h|i j|k|l": "1"}', "32 ways"),
        ("parameters: {lucky: {default: no, counts: d6}}", "is a number"),
        ("ranking: [bad]", "every outcome"),
        ("figures: {harm: nothing}", "nothing"),
    ],
)
def test_bad_declarations_are_refused(server, keys, cause):
    with pytest.raises(Refusal, match=cause):
        server(
            "dice import",
            f"checks: {{house: {{{keys}, rolls: {{r: d6}}, outcomes: {{good: r > 3, bad: otherwise}}}}}}",
        )
