"""The fallback for a line that gives only damage: the distribution of that roll."""

from collections.abc import Sequence

from oddsmith.engine.dice.nodes import is_condition
from oddsmith.queries.catalog.creatures.operands import Operand, OperandKind
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.parsing.tokenizer import TokenKind
from oddsmith.queries.responses.result import Query
lazy from oddsmith.queries.commands.odds.query import ConditionQuery, DistributionQuery


def _list_amounts(operands: Sequence[Operand]) -> list[Operand]:
    return [operand for operand in operands if operand.kind is not OperandKind.DAMAGE_TYPE]


def is_single_roll(operands: Sequence[Operand]) -> bool:
    """Return whether `operands` are one roll: dice, followed only by signed amounts and damage types."""
    amounts = _list_amounts(operands)
    if not amounts or amounts[0].tokens[0].kind is not TokenKind.DICE or amounts[0].is_signed:
        return False
    return all(amount.is_signed and amount.clause == amounts[0].clause for amount in amounts[1:])


def build_roll_query(operands: Sequence[Operand], scope: DiceScope) -> Query:
    """Return the `odds` query for the roll in `operands`, ignoring damage types."""
    expression = scope.parse(" ".join(amount.text for amount in _list_amounts(operands)))
    if is_condition(expression.node):
        return ConditionQuery(expression, [])
    return DistributionQuery(expression, [])
