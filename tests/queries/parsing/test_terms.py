"""Tokens are grouped into typed terms, which keep their spans through rewrites."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.line_parser import ParseTrace
from oddsmith.queries.parsing.terms import parse_terms
from oddsmith.queries.parsing.tokenizer import tokenize
from oddsmith.queries.pipeline import parse_query


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2d6 + 3", [("roll", "2d6+3")]),
        ("2d6 +3", [("roll", "2d6"), ("bonus", 3)]),
        ("+ 5 -1d4", [("bonus", 5), ("bonus", "-1d4")]),
        ("1,000 2k 0,5", [("number", 1000), ("number", 2000), ("number", 0.5)]),
        ("3 in 128", [("probability", 3 / 128)]),
        ("1 in 5,000", [("probability", 1 / 5000)]),
        ("25%, 1/4", [("probability", 0.25), ("separator", ","), ("probability", 0.25)]),
        ("1/0", [("probability", None)]),
        ("3x85", [("count", 3), ("number", 85)]),
        ("3 x2", [("number", 3), ("count", 2)]),
        ("3-5 10..20", [("range", (3, 5)), ("range", (10, 20))]),
        ("15+ 6-", [("comparison", (">=", 15)), ("comparison", ("<=", 6))]),
        ("d20 > 15", [("roll", "d20"), ("comparison", (">", 15))]),
        ('"Big Bob" vs Foo', [("entity", "Big Bob"), ("separator", "vs"), ("word", "foo")]),
        ("[fire]", [("label", "fire")]),
        ("+5,1d8", [("bonus", 5), ("separator", ","), ("roll", "1d8")]),
    ],
)
def test_terms_have_kinds_and_values(text, expected):
    terms = parse_terms(tokenize(text))
    assert [(term.kind, term.value) for term in terms] == expected
    assert [token for term in terms for token in term.tokens] == tokenize(text)


def test_spans_survive_rewrites():
    trace = ParseTrace()
    parse_query("drop what are the odds of two percent pity at ninety, ~3 ten pulls?", Context(), trace)
    assert [(token.text, token.span.text) for token in trace.line.tokens] == [
        ("2%", "two percent"),
        ("pity", "pity at ninety"),
        ("=", "pity at ninety"),
        ("90", "ninety"),
        (",", ","),
        ("30", "3 ten pulls"),
        ("tries", "3 ten pulls"),
    ]
    assert ("pity at 90", "pity=90") in [(rewrite.before, rewrite.after) for rewrite in trace.rewrites]


@pytest.mark.parametrize("text", ["adjacent", "<adjacent>", "\x02adjacent\x03"])
def test_marker_cannot_be_typed(text):
    with pytest.raises(Refusal, match="don't understand"):
        ask(f"streak 50% {text}")


def test_marker_applies_at_each_point_of_a_sweep():
    expected = ask("streak 10..12% run=2").values
    assert ask("streak 10..12% back to back").values == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("drop between=90-50 # 90-50", "drop between=50-90 # 90-50"),
        ("drop two percent nede=3", "drop two percent need=3"),
        ("drop 1..3% nede=3", "drop 1..3% need=3"),
        ("drop tries=500 500", "drop tries=500 1/500"),
    ],
)
def test_edit_applies_at_its_span(line, expected):
    with pytest.raises(Refusal) as raised:
        ask(line)
    assert next((suggestion.line for suggestion in raised.value.suggestions), None) == expected
