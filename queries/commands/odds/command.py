"""`odds`: the exact odds of any dice."""

from collections.abc import Iterator
from contextlib import suppress

from oddsmith.engine.dice.nodes import Binary, Number, is_condition, walk_tree
from oddsmith.engine.probability.distribution import MAX_VALUE
from oddsmith.queries.catalog.dice import BASE_DIE, SymbolRoll, list_dice_names
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.lucky.quoted_rolls import select_pasted_roll_variant
from oddsmith.queries.commands.odds.query import ConditionQuery, DistributionQuery, parse_array_query
from oddsmith.queries.commands.shared.dice_sentences.ambiguities import iter_alternatives
from oddsmith.queries.commands.shared.dice_sentences.parser import DC, RollParser
from oddsmith.queries.commands.shared.dice_sentences.parts import WITH_AND_WITHOUT, format_notation
from oddsmith.queries.commands.shared.dice_sentences.reserved_words import DICE_NAMES
from oddsmith.queries.commands.shared.dice_sentences.roll_lists import (
    has_dice,
    is_separator,
    split_between_rolls,
)
from oddsmith.queries.line_parser import parse_as_command
from oddsmith.queries.parsing.argument_types import Choice, Integer
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.parser import Expression
from oddsmith.queries.parsing.notation.symbol_pools import SymbolsAsNumberError
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, get_marker_name, has_words, join_tokens
from oddsmith.queries.responses.distributions import VIEW_LABELS
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.result import Query
from oddsmith.queries.responses.spans import TextEdit
lazy from oddsmith.queries.commands import drop, streak
lazy from oddsmith.queries.commands.attack import command as attack
lazy from oddsmith.queries.commands.check import command as check
lazy from oddsmith.queries.commands.check.rolls import has_game_prefix
lazy from oddsmith.queries.commands.compare import parse_comparison
lazy from oddsmith.queries.commands.lucky import command as lucky
lazy from oddsmith.queries.commands.shared.symbol_pools import SymbolMarginalsQuery
lazy from oddsmith.queries.commands.shot import command as shot


def _parse_as_other_command(request: Request, tokens: Tokens) -> Query | None:
    """Parse `request` as another command if it clearly is one, or return None.

    `tokens` are the request's tokens without stop words.
    """
    if has_game_prefix(join_tokens(tokens), request.catalog):
        return parse_as_command(check.COMMAND, request)
    for command in _iter_candidate_commands(request.tokens):
        with suppress(Refusal):
            return parse_as_command(command, request)
    return None


def _iter_candidate_commands(tokens: Tokens) -> Iterator[Command]:
    kinds, words = (
        {token.kind for token in tokens},
        {get_marker_name(token) or token.text.lower() for token in tokens},
    )
    if TokenKind.DICE in kinds:
        if any(word.rstrip("0123456789") == "ac" for word in words):
            yield attack.COMMAND
    elif TokenKind.PROBABILITY in kinds:
        if "running" in words or TokenKind.TIMES in kinds:
            yield streak.COMMAND
        yield drop.COMMAND
        yield shot.COMMAND


VIEW = Option(
    "view", Choice(*VIEW_LABELS, "all"), "Draw the chance of exactly, at least or at most each result", None
)
_ROLLED = Option("rolled", Integer(0, MAX_VALUE), "What a roll that has been made came to", None)


def _parse_query(request: Request) -> Query:
    parser = RollParser(request, [VIEW, DC])
    requested_view = parser.arguments[VIEW]
    views = [view for view in VIEW_LABELS if requested_view in (view, "all")] if requested_view else []
    if DC not in parser.arguments and (luck_query := _parse_completed_roll(request, parser)):
        return luck_query
    if DC not in parser.arguments and (array_query := parse_array_query(parser, views)):
        size, (node, comment, _) = array_query.size, array_query.expression
        request.query_builder = lambda: parser.build_query(f"{size}x {format_expression(node)}", comment)
        return array_query
    try:
        parsed_roll = parser.parse(parser.tokens, parser.arguments[DC])
    except SymbolsAsNumberError:
        if DC in parser.arguments:
            raise
        if views:
            raise Refusal("`view` is for a total, and these dice show symbols.", VIEW.name) from None
        pool = parser.scope.parse_symbol_pool(format_notation(parser.tokens))
        return SymbolMarginalsQuery(SymbolRoll(pool))
    except Refusal:
        if query := _parse_comparison(request, parser) or _parse_as_other_command(request, parser.tokens):
            return query
        raise
    expression = parsed_roll.expression
    if len(request.tokens) > len(parser.tokens) == 1 and (target_text := parser.tokens[0].text).isdigit():
        span = parser.tokens[0].span
        edits = (TextEdit(span, f"{target_text} on {dice}", f"On {dice}") for dice in ("d6", "2d6", "d20"))
        raise Refusal("Say on which dice.").add_edits(*edits)
    request.query_builder = lambda: _build_query(parser, expression)
    for node, description in (*parsed_roll.alternatives, *iter_alternatives(expression.node)):
        request.add_alternative(parser.build_query(format_expression(node)).to_suggestion(description))
    if is_condition(expression.node):
        return ConditionQuery(expression, views)
    return DistributionQuery(expression, views)


def _parse_completed_roll(request: Request, parser: RollParser) -> Query | None:
    """Parse a line such as `d20+5 rolled 19` as a `lucky` query, or return None."""
    if not has_words(parser.arguments.tokens):
        return None
    with suppress(Refusal):
        if _ROLLED in Arguments(parser.arguments.tokens, [_ROLLED], parser.vocabulary):
            return parse_as_command(lucky.COMMAND, request)
    return None


def _build_query(parser: RollParser, expression: Expression) -> BoundQuery:
    """Return the canonical query of `expression`. A `dc` that is only the total to meet stays an option."""
    match expression.node:
        case Binary(">=", roll, Number(target)) if target == parser.arguments[DC] and not any(
            map(is_condition, walk_tree(roll))
        ):
            query = parser.build_query(format_expression(roll), expression.comment)
            return query.set_option(DC.name, str(target))
    return parser.build_query(format_expression(expression.node), expression.comment)


def _parse_comparison(request: Request, parser: RollParser) -> Query | None:
    """Parse a line such as `2d6 vs d12` as a `compare` query, or return None."""
    has_versus = any(token.kind is TokenKind.VERSUS for token in parser.tokens)
    rolls = split_between_rolls(
        parser.tokens,
        lambda token: is_separator(token) or token.text.lower() == "or",
        parser.has_roll if has_versus else has_dice,
    )
    if len(rolls) == 1 and WITH_AND_WITHOUT not in map(get_marker_name, parser.tokens):
        return None
    query = parse_comparison(request)
    first, second, *others = (expression.node for expression in query.expressions)
    if has_versus and not others and not is_condition(first):
        contest = parser.build_query(format_expression(Binary(">", first, second)))
        request.add_alternative(contest.to_suggestion("For the first to beat the second"))
    return query


COMMAND: Command = Command(
    name="odds",
    topic=Topic.DICE,
    aliases=["prob"],
    summary="The exact odds of any dice",
    usage="DICE [>= NUMBER]",
    parse=_parse_query,
    parses_label=True,
    binds_own_options=True,
    select_variant=lambda text, _: select_pasted_roll_variant(COMMAND, text),
    names=DICE_NAMES,
    options=[DC, VIEW, BASE_DIE],
    examples=[
        Example("odds d20+5 >= 15", "the chance to make it"),
        Example("odds +5 dc 15 adv", "a d20 roll with advantage"),
        Example("odds 4d6kh3", "average, range and chances"),
        Example("odds adv+5 > d20+3", "one roll against another"),
        Example("odds 10d10cs>=8 >= 3", "three or more successes"),
        Example("odds 3 ability + 2 difficulty: success >= 1", "dice with symbols"),
    ],
    details=[
        "Words work too: `2d6 7+`, `4d6 drop lowest`, `12d6 hitting on 3+`, `at least two sixes on 5d6`.",
        "Keep `kh3` `kl1`, drop `dl1`, reroll `ro1` `rr1`, explode `!` `!!`, clamp `mi2`, count `cs>=8`.",
        "Also `d%`, `4dF`, `d{1,2,4,4}`, `{d12,2d8}kh2`, `max(d8,d6)`, `+ - * /`, `and`, `or`, `not`.",
        "Pools: `p=4d6: p kh1 - p kl1`, `5d6 match`, `5d6 run`, `3d6 beats 2d6`, `5 from {4x 1..13}`.",
    ],
    list_completions=list_dice_names,
)
