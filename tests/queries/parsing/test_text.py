import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.queries import Refusal
from oddsmith.queries.parsing.argument_types import (
    DiceText,
    Flag,
    Integer,
    ListOf,
    Probability,
    RealNumber,
    Text,
)
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.tokenizer import normalize_text, split_words

SIZE = Option("size", Integer(1, 5000), "", 1)
STEP = Option("step", Probability(), "", None)
HP = Option("hp", ListOf(Integer(1, 99), 5), "", ())
FOE = Option("foe", Text("a name"), "", "")
HURT = Option("hurt", DiceText("dice"), "", "")
LOUD = Option("loud", Flag(), "", False)


def parse_arguments(line):
    return Arguments(normalize_text(line), [SIZE, STEP, HP, FOE, HURT, LOUD])


@pytest.mark.parametrize(
    ("line", "option", "value", "words"),
    [
        ("1 SIZE = 1,000 2", SIZE, 1000, ["1", "2"]),
        ("size=6, 7", SIZE, 6, ["7"]),
        ("1,2,size=6,loud", SIZE, 6, ["1", "2"]),
        ("step=0,6%", STEP, 0.006, []),
        ("step=1/6", STEP, 1 / 6, []),
        ("hp=4, 6,7 8", HP, (4, 6, 7), ["8"]),
        ("hp=4, size=2", HP, (4,), []),
        ("foe=“dire wolf” 3", FOE, "dire wolf", ["3"]),
        ("`LOUD` −1", LOUD, True, ["-1"]),
        ("1 hurt=2d6 + 3 2", HURT, "2d6 + 3", ["1", "2"]),
        ("hurt=2d6+ d4 - 1", HURT, "2d6+ d4 - 1", []),
        ("hurt=2d6 +3 -1, loud", HURT, "2d6 +3 -1", []),
        ("hurt=2d6 +5 1d8", HURT, "2d6", ["+5", "1d8"]),
        ("foe=ogre + 3", FOE, "ogre", ["+", "3"]),
        ("loud=no", LOUD, False, []),
        ('"loud"=3 d{1, 2} [size=2]', LOUD, False, ['"loud"=3', "d{1, 2}", "[size=2]"]),
        ("Bob’s = 1 Cato’s=2", LOUD, False, ["Bob's=1", "Cato's=2"]),
    ],
)
def test_options_are_taken_out_of_a_line(line, option, value, words):
    arguments = parse_arguments(line)
    assert arguments[option] == (pytest.approx(value) if isinstance(value, float) else value)
    assert arguments.words == words


@pytest.mark.parametrize(
    "line", ["size=2 size=3", "size=", "size=1,5", "size=٣", "step=101", "hp=1,2,3,4,5,6", "loud=2"]
)
def test_bad_options_are_refused_by_name(line):
    with pytest.raises(Refusal, match=line.partition("=")[0]):
        parse_arguments(line)


@pytest.mark.parametrize("text", ["nan", "inf", "1e3", "1_000", "1/0", "--1", "²"])
def test_what_python_would_take_for_a_number_is_not_one(text):
    with pytest.raises(Refusal):
        RealNumber(0, 10_000).parse(text, "target")


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.text("ab1 ,=\"'(){}[]#\n", max_size=14))
def test_cutting_a_line_loses_nothing_but_separators(text):
    def strip_separators(line):
        return [character for character in line if character not in " ,\n"]

    assert strip_separators("".join(split_words(text))) == strip_separators(text)
