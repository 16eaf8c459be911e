"""A bound query prints its canonical line, and can be edited and computed."""

import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.commands.registry import list_commands
from oddsmith.queries.explanation import explain_line
from oddsmith.queries.line_parser import LineParser
from oddsmith.queries.pipeline import parse_query
from oddsmith.terminal import run_terminal


@pytest.mark.parametrize("command", list_commands(), ids=lambda command: command.name)
def test_canonical_line_of_each_example_is_equivalent_and_stable(command, tmp_path):
    contexts = [
        Context(Requester(server=1, user=2, manager=True), Settings(tmp_path, tmp_path / name))
        for name in "ab"
    ]
    for example in command.examples:
        query = parse_query(example.line, contexts[0])
        assert parse_query(query.format(), contexts[0]).format() == query.format()
        # `roll` draws new random numbers each time.
        if query.format() != example.line and command.name != "roll":
            assert ask(query, contexts[1]).values == ask(example.line, contexts[0]).values, example.line


@pytest.mark.parametrize(
    "line", ["save 8d6 dc 15 +2 half", "drop 10% need 3 in 25 pity=1..3", "init 3 vs ogre and a zombie"]
)
def test_canonical_line_keeps_terms_apart(line):
    assert ask(parse_query(line).format()).values == ask(line).values


def test_options_are_edited():
    query = parse_query("drop 1 in 10, 7 # boots")
    assert query.format() == "drop 1/10 tries=7 # boots"
    assert query.move_option("tries", "need").format() == "drop 1/10 need=7 # boots"
    assert query.remove_option("tries").set_option("pity", "9").format() == "drop 1/10 pity=9 # boots"
    assert ask(query.set_option("tries", "2")).values["done"] == pytest.approx(1 - 0.9**2)


def test_terms_are_edited():
    query = parse_query("shot 3x85 70")
    assert query.replace_term(query.terms[1], "100%").format() == "shot 3x100% 70%"
    assert query.replace_term(query.terms[0], "").format() == "shot 85% 70%"
    assert query.bind_term(query.terms[2], "crit").format() == "shot 3x85% crit=70%"


def test_option_is_set_in_one_clause():
    query = parse_query("attack +5 1d8 vs +3 2d6").set_option("adv", "yes", clause=0)
    assert query.format() == "attack +5 1d8 adv=yes vs +3 2d6"
    assert query.get_option("adv", clause=1) is None
    assert query.remove_option("adv", clause=1) == query


def test_explanation_of_refused_line_stops_before_canonical_line():
    stages, refusal = explain_line("drop 1% 30 kills nede=3", Context())
    assert stages["options"] == ["tries=30"]
    assert "canonical" not in stages
    assert "nede" in refusal.message


def test_terminal_prints_explanation(capsys):
    assert run_terminal(["--explain", "streak 55 percent back to back"]) == 0
    output = capsys.readouterr().out
    assert "back to back -> consecutive <adjacent>" in output
    assert output.endswith("canonical:\n  streak 55% run=2\n")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("drop 1..5% 30 kills # boots", "drop 1..5% tries=30 # boots"),
        ("drop 1 in 10..20, 7", "drop 1/10..20 tries=7"),
        ("drop 10% need 1..3 in 20..22 runs", "drop 10% need=1..3 tries=20..22"),
        ("odds (1..3)d6+1..2", "odds (1..3)d6+1..2"),
        ("init 1..10x3 vs 2 die 12", "init 1..10x3 vs 2 die=12"),
    ],
)
def test_line_with_ranges_has_bound_options(line, expected):
    query = parse_query(line)
    assert query.format() == expected
    assert ask(query).values == ask(line).values


def test_option_of_sweep_is_edited():
    query = parse_query("drop 10..12% 30 kills").set_option("tries", "2")
    assert ask(query).values == ask("drop 10..12% tries=2").values


def test_point_whose_value_is_rewritten_is_bound_from_text():
    assert ask("init dex 10..11 vs 2").values == ask(parse_query("init dex 10..11 vs 2")).values
    assert parse_query("init dex 10..14 vs 2").needs_rewriting


def test_edited_query_is_computed_without_rewriting(monkeypatch):
    query, expected = parse_query("init two ogres against a wolf"), ask("init 2 ogres vs dire wolf").values
    monkeypatch.delattr(LineParser, "normalize")
    assert ask(query.replace_term(query.terms[-1], "dire wolf")).values == expected
