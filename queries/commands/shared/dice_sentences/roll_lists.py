"""Splitting of a line into several rolls."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from oddsmith.queries.commands.shared.dice_sentences.parser import DC, MAX_SENTENCE_WORDS, RollParser
from oddsmith.queries.commands.shared.dice_sentences.parts import (
    ADVANTAGES,
    WITH_AND_WITHOUT,
    AmbiguousInputError,
    PartKind,
    PartParser,
)
from oddsmith.queries.commands.shared.dice_sentences.reserved_words import has_definition_prefix
from oddsmith.queries.parsing.notation.parser import has_leading_bindings
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    find_joined_end,
    get_kind_at,
    get_marker_name,
    get_text_at,
    join_tokens,
    retokenize,
    to_fragments,
    tokenize_fragments,
)
from oddsmith.queries.responses.errors import Refusal


def split_between_rolls(
    tokens: Tokens, is_delimiter: Callable[[Token], bool], is_roll: Callable[[Tokens], bool]
) -> list[Tokens]:
    """Split `tokens` where `is_delimiter` holds and `is_roll` accepts both sides.

    `4d6, drop lowest` is therefore not split.
    """
    delimiter_indexes = [index for index, token in enumerate(tokens) if is_delimiter(token)]
    segments, start = [], 0
    for delimiter_index, end in pairwise([*delimiter_indexes, len(tokens)]):
        before = tokens[start:delimiter_index]
        is_naming = has_leading_bindings(join_tokens(tokens[start:])) and all(
            token.text != ":" for token in before
        )
        if not is_naming and is_roll(before) and is_roll(tokens[delimiter_index + 1 : end]):
            segments.append(before)
            start = delimiter_index + 1
    return [*segments, tokens[start:]]


def is_separator(token: Token) -> bool:
    """Return whether `token` is a comma, a semicolon or `vs`."""
    return token.kind in (TokenKind.COMMA, TokenKind.VERSUS)


def has_dice(tokens: Tokens) -> bool:
    """Return whether `tokens` contain unsigned dice."""
    return any(token.kind is TokenKind.DICE and not token.is_signed for token in tokens)


_CONJUNCTIONS = ("or", "and", "to")
# After dice, these are as likely to mean "drop one" as to be a die.
_DROP_MODIFIERS = ("d1", "d2", "d3")


def split_compared_rolls(parser: RollParser) -> list[Tokens]:
    """Return the tokens of each roll that the line of `parser` compares.

    Split at commas and `vs`, or failing that at a word such as `or`, and then at spaces between rolls.
    """

    def is_roll(tokens: Tokens) -> bool:
        """Return whether `tokens` can be one of the compared rolls."""
        is_number = len(tokens) == 1 and tokens[0].kind is TokenKind.NUMBER
        return is_number or parser.has_roll(tokens) or _is_one_word(tokens)

    if roll_pair := _expand_with_and_without(parser):
        return roll_pair
    segments = split_between_rolls(parser.tokens, is_separator, is_roll)
    for conjunction in _CONJUNCTIONS:
        if len(segments) == 1:
            segments = split_between_rolls(parser.tokens, partial(_is_word, conjunction), is_roll)
    return [
        _substitute_weapon_dice(parser.trim_tokens(roll), parser)
        for segment in segments
        for roll in _split_at_spaces(segment, parser, is_only_segment=len(segments) == 1)
    ]


def _expand_with_and_without(parser: RollParser) -> list[Tokens]:
    """Return the two rolls of `+4 with and without advantage`, or an empty list for any other line."""
    tokens = parser.tokens
    marker_index = next(
        (index for index, token in enumerate(tokens) if get_marker_name(token) == WITH_AND_WITHOUT), None
    )
    if marker_index is None or not (rest := parser.trim_tokens(tokens[marker_index + 1 :])):
        return []
    end = find_joined_end(rest, 0)
    base_tokens = parser.trim_tokens([*tokens[:marker_index], *rest[end:]])
    span = tokens[marker_index].span
    die = [] if parser.has_roll(base_tokens) else [(f"d{parser.scope.size} ", span)]
    base = [*die, *to_fragments(base_tokens)]
    modified = [*base, (" with ", span), *to_fragments(rest[:end])[1:]]
    return [tokenize_fragments(modified), tokenize_fragments(base)]


def _substitute_weapon_dice(tokens: Tokens, parser: RollParser) -> Tokens:
    """Replace a weapon's name at the start of `tokens` with its damage dice, if they have no dice."""
    if not _is_one_word(tokens[:1]) or parser.has_roll(tokens[:1]) or has_dice(tokens):
        return tokens
    weapon = parser.scope.catalog.find("weapons", tokens[0].text)
    dice = weapon.data.get("dice") if weapon and isinstance(weapon.data, dict) else None
    # If an AC is given, the bonus is the attack bonus.
    is_to_hit = DC in parser.arguments and len(tokens) > 1
    return (
        retokenize(tokens, f"{dice} {join_tokens(tokens[1:])} # {tokens[0].text}")
        if dice and not is_to_hit
        else tokens
    )


def _is_word(word: str, token: Token) -> bool:
    return token.text.lower() == word


def _is_one_word(tokens: Tokens) -> bool:
    """Return whether `tokens` are one word. A mistyped name counts as a roll, so that it is reported."""
    return len(tokens) == 1 and tokens[0].kind is TokenKind.WORD


def _split_at_spaces(tokens: Tokens, parser: RollParser, *, is_only_segment: bool) -> Sequence[Tokens]:
    """Split `tokens` at spaces between rolls. If `is_only_segment`, a number or `adv` is also a roll."""
    space_count = sum(bool(token.gap) for token in tokens[1:])
    if not 0 < space_count <= MAX_SENTENCE_WORDS or has_definition_prefix(tokens, parser.scope.catalog):
        return [tokens]
    if (
        is_only_segment
        and get_kind_at(tokens, 0) is TokenKind.NUMBER
        and has_dice(tokens[1:2])
        and not tokens[0].is_signed
    ):
        return [tokens[:1], *_split_at_spaces(tokens[1:], parser, is_only_segment=is_only_segment)]
    starts = []
    with suppress(Refusal, AmbiguousInputError):
        parts = PartParser(tokens, parser.scope, parser.vocabulary).parse_parts()
        for previous, part in zip([None, *parts], parts, strict=False):
            if previous and (previous.kind is PartKind.RELATION or previous.text in ("beat", "meeting")):
                continue
            is_dice = part.kind is PartKind.ROLL and (
                is_only_segment or get_text_at(tokens, part.start) not in _DROP_MODIFIERS
            )
            if is_dice or (is_only_segment and (part.text in ADVANTAGES or part.kind is PartKind.NUMBER)):
                starts.append(part.start)
    return [tokens[start:end] for start, end in pairwise([0, *starts[1:], len(tokens)])]
