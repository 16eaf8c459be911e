"""Terms are grouped into the operands of an attack or a save."""

import pytest

from oddsmith.queries import Refusal
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.operands import parse_operands
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.parsing.terms import parse_terms
from oddsmith.queries.parsing.tokenizer import tokenize


def parse_text(text):
    return parse_operands(parse_terms(tokenize(text)), DiceScope(Catalog(Context())))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x +5 1d8 + 3 fire", "COUNT 2x|AMOUNT +5|AMOUNT 1d8 + 3|DAMAGE_TYPE fire"),
        ("1d8 +3 [cold] x2", "AMOUNT 1d8|AMOUNT +3|DAMAGE_TYPE [cold]|COUNT x2"),
        ("2* +5 2 * 1d8", "COUNT 2*|AMOUNT +5|AMOUNT 2 * 1d8"),
        ("max(1d8, 3) + 2 + 1", "AMOUNT max(1d8, 3) + 2 + 1"),
        ('8d6 3 "Old Tom" x2', 'AMOUNT 8d6|WORDS 3 "Old Tom" x2'),
        ("+11/+6 some words 15", "AMOUNT +11/+6|WORDS some words|AMOUNT 15"),
    ],
)
def test_operands_have_kinds(text, expected):
    assert "|".join(f"{operand.kind.name} {operand.text}" for operand in parse_text(text)) == expected


def test_separators_advance_the_clause():
    assert [operand.clause for operand in parse_text("+5 1d8, +3 vs 15")] == [0, 0, 1, 2]


def test_count_of_zero_is_refused():
    with pytest.raises(Refusal, match="at least 1"):
        parse_text("0x +5 1d8")
