from itertools import permutations

import pytest

from oddsmith.queries import Refusal
from oddsmith.queries.parsing.argument_types import DiceText, Flag, Integer, Probability
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.tokenizer import join_tokens, tokenize
from oddsmith.queries.parsing.vocabulary import build_vocabulary

OPTIONS = [
    Option("rate", Probability(), "", None, is_positional=True),
    Option("tries", Integer(1, 9999), "", None, is_positional=True),
    Option("ac", Integer(0, 99), "", None),
    Option("hp", Integer(1, 999), "", None),
    Option("hit", Integer(-99, 99), "", None),
    Option("dmg", DiceText("dice"), "", None),
    Option("half", Flag(), "", False),
]
VOCABULARY = build_vocabulary(
    {
        "filler": ["of", "in"],
        "phrases": {"{number} percent|pct": "{number}%", "one in? {number}": "1/{number}"},
        "slots": {
            "tries": {"before": ["in"], "after": ["runs"]},
            "hit": {"before": ["to hit"], "after": ["to hit"]},
            "dmg": {"names": ["damage"]},
            "half": {"alone": ["half on a? save"]},
        },
    }
)


def bind_options(line):
    arguments = Arguments(VOCABULARY.phrases.rewrite(tokenize(line)), OPTIONS, VOCABULARY)
    arguments.refuse_unbound_tokens()
    return {option.name: arguments[option] for option in OPTIONS if option in arguments}


@pytest.mark.parametrize("line", ["ac=15", "ac 15", "15 AC", "ac15", "AC: 15", "15ac", "ac of 15", "ac = 15"])
def test_a_value_reaches_its_option_by_a_word_on_either_side(line):
    assert bind_options(line) == {"ac": 15}


def test_the_order_of_the_parts_never_matters():
    for parts in permutations(["200 hp", "ac 18", "+9 to hit", "2d6 + 3 damage", "half on save"]):
        assert bind_options(" ".join(parts)) == {
            "hp": 200,
            "ac": 18,
            "hit": 9,
            "dmg": "2d6 + 3",
            "half": True,
        }, parts


@pytest.mark.parametrize(
    "line", ["200 25%", "25 200", "in 200 runs 25 pct", "one in 4, 200 runs", "one 4 200"]
)
def test_values_with_no_word_go_by_type_and_place(line):
    assert bind_options(line) == {"rate": 0.25, "tries": 200}


@pytest.mark.parametrize(
    ("line", "words"), [("ac 15 16 ac", "twice"), ("ac fifteen", "needs a value"), ("1 2 3", "`3`")]
)
def test_nothing_is_dropped(line, words):
    with pytest.raises(Refusal, match=words):
        bind_options(line)


def test_a_yes_said_twice_is_still_yes():
    assert bind_options("half on a save, half") == {"half": True}
    with pytest.raises(Refusal, match="twice"):
        bind_options("half half=no")


def test_a_word_of_a_phrase_is_not_taken_for_its_placeholder():
    phrases = build_vocabulary({"phrases": {"{chance} chance to hit": "{chance}"}}).phrases
    assert join_tokens(phrases.rewrite(tokenize("45% chance to hit"))) == "45%"


def test_a_phrase_leaves_a_word_to_the_value_that_it_names():
    phrases = build_vocabulary({"phrases": {"{number} goes": "tries={number}", "health": "hp"}}).phrases
    assert join_tokens(phrases.rewrite(tokenize("85 goes=2 health=3 4 goes"))) == "85 goes=2 hp=3 tries=4"
