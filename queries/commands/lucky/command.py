"""The `lucky` command: the percentile of a roll that has already been made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from oddsmith.engine.dice.nodes import Binary, Dice, Let, Node, Number, Pool, is_condition, walk_tree
from oddsmith.engine.probability.distribution import MAX_VALUE
from oddsmith.queries.catalog.dice import BASE_DIE, list_dice_names
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.lucky.query import LuckQuery
from oddsmith.queries.commands.lucky.quoted_rolls import select_pasted_roll_variant
from oddsmith.queries.commands.odds.query import ConditionQuery
from oddsmith.queries.commands.shared.dice_sentences.ambiguities import match_plain_dice
from oddsmith.queries.commands.shared.dice_sentences.parser import MAX_SENTENCE_WORDS, ParsedRoll, RollParser
from oddsmith.queries.commands.shared.dice_sentences.parts import (
    ROLL_WORDS,
    AmbiguousInputError,
    PartKind,
    PartParser,
)
from oddsmith.queries.commands.shared.dice_sentences.reserved_words import DICE_NAMES
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.parser import Expression
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import Token, Tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.result import Query


class _Total(Integer):
    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is a negative integer.

        Only a negative total is bound by keyword, to distinguish it from a penalty. Others may be part of a
        list.
        """
        return token.text.startswith("-") and super().can_start_with(token)


TOTAL = Option("total", _Total(-MAX_VALUE, MAX_VALUE), "What the roll came to", None)
_ROLL_PART_KINDS = (PartKind.ROLL, PartKind.BONUS, PartKind.MODIFIER, PartKind.STOP_WORD, PartKind.WORD)


def _parse_query(request: Request) -> Query:
    # The roll has already been made, so an unknown word is a label and not part of the query.
    parser = RollParser(request, [TOTAL], has_free_label=True)
    query = _parse_luck_query(parser)
    request.query_builder = lambda: _build_query(parser, query)
    return query


def _build_query(parser: RollParser, query: LuckQuery | ConditionQuery) -> BoundQuery:
    node, label, _ = query.expression
    if isinstance(query, ConditionQuery):
        return parser.build_query(format_expression(node), label)
    # Without brackets, `total=` after a named roll would be parsed as notation.
    text = f"({format_expression(node)})" if isinstance(node, Let) else format_expression(node)
    return parser.build_query(text, label).set_option(TOTAL.name, str(query.total))


def _parse_luck_query(parser: RollParser) -> LuckQuery | ConditionQuery:
    tokens, results = _extract_results(parser)
    if (total := parser.arguments[TOTAL]) is not None:
        if results:
            raise Refusal(f"Give one total. What is {format_inline_code(str(results[0]))}?", str(results[0]))
        results = [total]
    parsed_roll = parser.parse(tokens)
    expression = parsed_roll.expression
    if is_condition(expression.node) and not results:
        return _parse_equality_as_total(parsed_roll) or ConditionQuery(expression, [])
    if is_condition(expression.node) or not results:
        refusal = Refusal("Give the dice and what they came to, as in `d20+5 rolled 19`.")
        roll_query = parser.build_query(format_expression(expression.node)).remove_option(TOTAL.name)
        raise refusal.add_edits(replace(roll_query, command="odds").to_suggestion("Its odds"))
    if len(results) > 1:
        sum_node = _build_sum_node(expression.node, results)
        expression = Expression(sum_node, expression.comment, (f"{len(results)} results, added up",))
    return LuckQuery(expression, sum(results))


def _extract_results(parser: RollParser) -> tuple[Tokens, list[int]]:
    """Return the roll's tokens and the bare numbers, as in `23 on d20+5` or `3d6 6 6 5`.

    No number is extracted unless the other tokens are only a roll.
    """
    tokens = parser.tokens
    if len(tokens) > MAX_SENTENCE_WORDS:
        return tokens, []
    with suppress(Refusal, AmbiguousInputError):
        parts = PartParser(tokens, parser.scope, parser.vocabulary).parse_parts()
        results = {part.start: part.numbers[0] for part in parts if part.kind is PartKind.NUMBER}
        other_parts = (part for part in parts if part.kind is not PartKind.NUMBER)
        is_only_roll = all(
            part.kind in _ROLL_PART_KINDS or part.text in (*ROLL_WORDS, "and") for part in other_parts
        )
        if is_only_roll and results and _is_number_list(tokens[min(results) : max(results) + 1]):
            remaining_tokens = [token for index, token in enumerate(tokens) if index not in results]
            return parser.trim_tokens(remaining_tokens), list(results.values())
    return tokens, []


def _is_number_list(tokens: Tokens) -> bool:
    return all(token.text.isdigit() or token.text in (",", "and") for token in tokens)


def _parse_equality_as_total(parsed_roll: ParsedRoll) -> LuckQuery | None:
    """Interpret `2d6+3 = 15` or `nat 20` as a roll and its total. Return None for a count of successes."""
    match parsed_roll.expression.node:
        case Binary("=", roll, Number(total)) if not any(map(is_condition, walk_tree(roll))):
            return LuckQuery(parsed_roll.expression._replace(node=roll), total)
    return None


def _build_sum_node(roll: Node, results: Sequence[int]) -> Node:
    """Return the roll whose total is the sum of `results`, which are the dice of `roll` or its repeats."""
    count, die = match_plain_dice(roll) or (0, None)
    if die and count == len(results) and max(results) <= die.high:
        return roll
    if die and count == 1:
        return Pool((Dice(Number(len(results)), die),))
    if len(results) == 2:
        raise Refusal("Give one total, as in `d20+5 rolled 19`.")
    return Pool((Dice(Number(len(results)), roll),))


COMMAND: Command = Command(
    name="lucky",
    topic=Topic.DICE,
    summary="How lucky a roll was",
    usage="DICE rolled TOTAL",
    parse=_parse_query,
    parses_label=True,
    binds_own_options=True,
    names=DICE_NAMES,
    select_variant=lambda text, _: select_pasted_roll_variant(COMMAND, text),
    options=[TOTAL, BASE_DIE],
    examples=[
        Example("lucky 8d6 rolled 38", "how rare is that?"),
        Example("lucky got a 3 with advantage", "a d20 roll"),
        Example("lucky stats 17 15 14 12 10 9", "six ability scores, by their sum"),
    ],
    details=[
        "For somebody else's roll, reply to it with `odds`, or choose Apps and then Odds on the message."
    ],
    list_completions=list_dice_names,
)
