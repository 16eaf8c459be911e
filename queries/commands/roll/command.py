"""The `roll` command: roll dice, and report the result's percentile."""

from typing import NamedTuple

from oddsmith.queries.catalog.dice import BASE_DIE, list_dice_names
from oddsmith.queries.catalog.name_index import NO_NAMES, NameIndex
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.roll.query import NumericRollQuery, RollSequenceQuery
from oddsmith.queries.commands.shared.dice_sentences.parser import DC, RollParser, parse_leading_count
from oddsmith.queries.commands.shared.dice_sentences.parts import format_notation
from oddsmith.queries.commands.shared.dice_sentences.reserved_words import DICE_NAMES, has_definition_prefix
from oddsmith.queries.commands.shared.dice_sentences.roll_lists import (
    has_dice,
    is_separator,
    split_between_rolls,
)
from oddsmith.queries.commands.shared.symbol_pools import parse_symbol_pool_roll
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.normalizer import strip_polite_phrases
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.symbol_pools import SymbolsAsNumberError
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_kind_at,
    get_text_at,
    is_joined,
    join_tokens,
    normalize_text,
    retokenize,
    split_comment,
    tokenize,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.result import Query
lazy from oddsmith.queries.commands.check.rolls import parse_check_roll

_REPEAT_COUNT = Integer(1, 100)
_MAX_DISTINCT_ROLLS = 10
_RELATION_CHARACTERS = frozenset("<>=≠")


class _SingleRoll(NamedTuple):
    query: Query
    # Its repeat count and dice, in canonical notation.
    text: str
    label: str


def _parse_query(request: Request) -> Query:
    if check_roll := _parse_check_roll(request):
        return check_roll
    parser = RollParser(request, is_rolling=True)
    # In a line with a comparison, `and` is the logical operator and not a separator.
    conjunctions = ("and", "then", "&") if _RELATION_CHARACTERS.isdisjoint(request.text) else ()
    rolls = split_between_rolls(
        parser.tokens, lambda token: is_separator(token) or token.text.lower() in conjunctions, has_dice
    )
    if len(rolls) > _MAX_DISTINCT_ROLLS:
        raise Refusal(f"That is too many different rolls: the limit is {_MAX_DISTINCT_ROLLS}.")
    queries, texts, labels = zip(*(_parse_single_roll(tokens, parser) for tokens in rolls), strict=True)
    request.query_builder = lambda: parser.build_query(", ".join(texts), ", ".join(filter(None, labels)))
    return queries[0] if len(queries) == 1 else RollSequenceQuery(list(queries))


def _parse_check_roll(request: Request) -> Query | None:
    """Parse `request` as a roll of a game's check, or return None.

    It uses the raw text, since checks have their own vocabulary.
    """
    if not any(map(_can_name_game, request.tokens)):
        return None
    raw_tokens = NameIndex(request.catalog).mark_names(tokenize(normalize_text(request.raw_text)), NO_NAMES)
    repeat_count, tokens = _extract_repeat_count(strip_polite_phrases(raw_tokens))
    if get_kind_at(tokens, 0) is TokenKind.DICE:
        return None
    roll = parse_check_roll(join_tokens(tokens), request.catalog)
    return _repeat_query(roll, repeat_count or 1) if roll else None


def _can_name_game(token: Token) -> bool:
    """Return whether `token` is a word, or a number that ends in a letter, such as `40k`."""
    return token.kind in (TokenKind.WORD, TokenKind.NAME) or (
        token.kind is TokenKind.NUMBER and token.text[-1].isalpha()
    )


def _parse_single_roll(tokens: Tokens, parser: RollParser) -> _SingleRoll:
    repeat_count, tokens = _extract_repeat_count(parser.trim_tokens(tokens))
    arguments = Arguments(_expand_die_shorthand(tokens), [DC], parser.vocabulary, keep_stop_words=True)
    tokens = parser.trim_tokens(arguments.tokens)
    text = format_notation(tokens)
    if (
        DC not in arguments
        and has_definition_prefix(tokens, parser.scope.catalog)
        and parser.scope.parse_symbol_query(text)
    ):
        return _parse_symbol_roll(text, repeat_count or 1, parser)
    try:
        parsed_roll = parser.parse(tokens, arguments[DC])
    except SymbolsAsNumberError:
        if DC in arguments:
            raise
        return _parse_symbol_roll(text, repeat_count or 1, parser)
    if repeat_count and parsed_roll.repeat_count:
        raise Refusal("Say only once how many times to roll.")
    repeat_count = repeat_count or _REPEAT_COUNT.parse(str(parsed_roll.repeat_count or 1), "repeats")
    node, label, _ = parsed_roll.expression
    query = NumericRollQuery(parsed_roll.expression, repeat_count)
    return _SingleRoll(query, _format_repeated(format_expression(node), repeat_count), label)


def _parse_symbol_roll(text: str, repeat_count: int, parser: RollParser) -> _SingleRoll:
    query = _repeat_query(parse_symbol_pool_roll(text, parser.scope), repeat_count)
    dice, label = split_comment(text)
    return _SingleRoll(query, _format_repeated(dice, repeat_count), label)


def _format_repeated(dice: str, repeat_count: int) -> str:
    return dice if repeat_count == 1 else f"{repeat_count}x {dice}"


def _extract_repeat_count(tokens: Tokens) -> tuple[int | None, Tokens]:
    """Return the count of a leading `6x`, `6* ` or `6#`, or None, and the remaining `tokens`.

    `2*d6` and `2 * d6` are multiplications.
    """
    if is_joined(tokens, 1) and tokens[0].text.isdigit() and tokens[1].text.startswith("#"):
        rest = retokenize(tokens[1:], join_tokens(tokens[1:])[1:])
        return (
            (_REPEAT_COUNT.parse(tokens[0].text, "repeats"), rest) if has_dice(rest[:1]) else (None, tokens)
        )
    is_multiplication = get_text_at(tokens, 1) == "*" and (not is_joined(tokens, 1) or is_joined(tokens, 2))
    if is_multiplication or (count := parse_leading_count(tokens)) is None:
        return None, tokens
    return _REPEAT_COUNT.parse(tokens[0].text, "repeats"), tokens[len(count.tokens) :]


def _expand_die_shorthand(tokens: Tokens) -> Tokens:
    """Expand shorthand in `tokens`: `20` is a d20, `1-100` a range of faces, and `d66` tens and units."""
    if get_text_at(tokens, 0) in ("d66", "1d66"):
        return [*retokenize(tokens[:1], "d6*10+d6"), *tokens[1:]]
    if len(tokens) == 1 and tokens[0].text.isdigit() and tokens[0].text.strip("0"):
        return retokenize(tokens, f"d{tokens[0].text}")
    if len(tokens) == 1 and tokens[0].kind is TokenKind.SPAN:
        low, high = tokens[0].text.split("-")
        if (len(low), low) < (len(high), high):
            return retokenize(tokens, f"d{{{low}..{high}}}")
    return tokens


def _repeat_query(query: Query, repeat_count: int) -> Query:
    return query if repeat_count == 1 else RollSequenceQuery([query] * repeat_count)


COMMAND = Command(
    name="roll",
    topic=Topic.DICE,
    aliases=["r"],
    summary="Roll dice, and see how lucky that was",
    usage="[Nx] DICE",
    parse=_parse_query,
    parses_label=True,
    takes_ranges=False,
    binds_own_options=True,
    names=DICE_NAMES,
    options=[DC, BASE_DIE],
    examples=[
        Example("roll d20+5", "one roll"),
        Example("roll 1d20+5 adv stealth", "with advantage and a label"),
        Example("roll 6x 4d6kh3", "six ability scores"),
        Example("roll 1d8[slashing]+2d6[fire] # flame tongue", "with labels"),
        Example("roll blades 4", "a game's own check"),
    ],
    details=["It takes all the dice that `odds` takes. Editing your message never rolls again."],
    list_completions=lambda library: [*list_dice_names(library), *library.list_names("checks")],
)
