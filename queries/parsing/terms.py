"""Grouping tokens into typed terms, in the same way for every command.

`parse_terms` never raises, and each token belongs to exactly one term. A grammar that needs a finer split,
such as the list `85,75`, reads `Term.tokens`.
"""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple, cast

from oddsmith.queries.parsing.argument_types import is_comma_in_number, parse_number
from oddsmith.queries.parsing.entities import Entity
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_kind_at,
    get_marker_name,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    unquote,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span


class TermKind(StrEnum):
    """The kinds of term. Each comment gives examples, and then the type of `Term.value`."""

    ROLL = "roll"  # 2d6+3, 2d6 + 3: the notation, which needs a requester's dice to be parsed
    BONUS = "bonus"  # +5, + 5: float; -1d4: the notation
    NUMBER = "number"  # 15, 1,000, 10k: float
    PROBABILITY = "probability"  # 85%, 1/6, 3 in 128: float, where 1 is certain
    COUNT = "count"  # 3x, x3: int
    RANGE = "range"  # 3-5, 10..20: Interval
    ENTITY = "entity"  # ogre: Entity; a quoted name that the catalog lacks: str
    COMPARISON = "comparison"  # >= 15, 15+, 6-: Threshold
    WORD = "word"  # any other word or sign: str, in lower case
    MARKER = "marker"  # <adjacent>: its name
    SEPARATOR = "separator"  # comma, semicolon, vs: "," or ";" or "vs"
    LABEL = "label"  # [fire], # flame tongue: str


class Interval(NamedTuple):
    """The two ends of a range, in the order typed."""

    first: float
    last: float


class Threshold(NamedTuple):
    """A comparison `operator` and its right operand `bound`, which is None if no plain number follows."""

    operator: str
    bound: float | None


type TermValue = float | str | Interval | Threshold | Entity | None


class Term(NamedTuple):
    """Consecutive `tokens` with one meaning. `value` is None if a number is malformed, as `1/0` is."""

    kind: TermKind
    value: TermValue
    tokens: tuple[Token, ...]
    # The canonical spelling, such as `3/128` for `3 in 128`.
    text: str

    @property
    def span(self) -> Span:
        """The part of the requester's line that the term came from."""
        return get_span(self.tokens)

    @property
    def value_text(self) -> str:
        """The text that an option receives, which for a count has no multiplication sign."""
        return str(self.value) if self.kind is TermKind.COUNT else self.text

    @property
    def is_signed(self) -> bool:
        """Whether the term starts with a plus or minus sign."""
        return self.tokens[0].is_signed

    @property
    def copy_count(self) -> int:
        """The value of a `COUNT` term."""
        return cast("int", self.value)

    @property
    def is_prefix_count(self) -> bool:
        """Whether the term is a count that precedes its operand: `3x`, not `x3`."""
        return self.kind is TermKind.COUNT and self.tokens[0].kind is TokenKind.NUMBER


_NUMERIC_KINDS = (TokenKind.NUMBER, TokenKind.PROBABILITY)
_AMOUNT_KINDS = (TokenKind.NUMBER, TokenKind.DICE)
_RELATIONS = {"=<": "<=", "=>": ">=", **{sign: sign for sign in ("<", "<=", ">", ">=", "==", "!=")}}
_SUFFIX_RELATIONS = {"+": ">=", "-": "<="}
_RANGE = re.compile(r"([+-]?[0-9]+)%? ?(?:\.{2,3}|-) ?([+-]?[0-9]+)%?")
_MAX_COUNT_DIGITS = 15


def parse_terms(tokens: Tokens) -> list[Term]:
    """Group `tokens` into terms, from left to right."""
    terms = []
    index = 0
    while index < len(tokens):
        terms.append(parse_term(tokens, index))
        index += len(terms[-1].tokens)
    return terms


def parse_term(tokens: Tokens, start: int) -> Term:
    """Return the term that starts at index `start` of `tokens`."""
    matches = (match_term(tokens, start) for match_term in _MATCHERS)
    return next(filter(None, matches), None) or _build_single_term(tokens[start])


def parse_count(tokens: Tokens, start: int, *, is_prefix: bool) -> Term | None:
    """Return the count at index `start` of `tokens`: `3x` if `is_prefix`, else `x3`. None if there is none.

    In a list, a comma ends the count, so `x2,100` starts with `x2`. Raise `Refusal` for a count of zero.
    """
    term = _match_count(tokens[start : start + 3], 0)
    if term is None or term.is_prefix_count != is_prefix:
        return None
    validate_counts([term])
    return term


def validate_counts(terms: Sequence[Term]) -> None:
    """Raise `Refusal` if one of `terms` is a count of zero."""
    for term in terms:
        if term.kind is TermKind.COUNT and not term.value:
            raise Refusal(
                f"{format_inline_code(term.text)} is none at all: the number of copies is at least 1.",
                term.text,
            )


def _build_term(kind: TermKind, value: TermValue, tokens: Tokens) -> Term:
    return Term(kind, value, tuple(tokens), join_tokens(tokens))


def _is_digits(tokens: Tokens, index: int) -> bool:
    return get_kind_at(tokens, index) is TokenKind.NUMBER and tokens[index].text.isdigit()


def _find_number_end(tokens: Tokens, start: int) -> int:
    """Return the index after the number at `start`, which may hold commas: `0,8%`, `1/5,000`."""
    end = start + 1
    while is_comma_in_number(tokens, end) and tokens[end + 1].kind is not TokenKind.DICE:
        end += 2
    return end


def _parse_probability(text: str) -> float | None:
    value = parse_number(text.removesuffix("%").strip())
    return value / 100 if value is not None and text.endswith("%") else value


def _match_count(tokens: Tokens, start: int) -> Term | None:
    if get_kind_at(tokens, start) is TokenKind.TIMES and _is_digits(tokens, start + 1):
        # In `x1,000` the digits are only the start of a number.
        if is_comma_in_number(tokens, start + 2) and len(tokens[start + 3].text) == 3:
            return None
        digits = tokens[start + 1].text
    elif _is_digits(tokens, start) and get_kind_at(tokens, start + 1) is TokenKind.TIMES:
        # In `3 x2` the sign belongs to the 2.
        if (
            not is_joined(tokens, start + 1)
            and is_joined(tokens, start + 2)
            and _is_digits(tokens, start + 2)
        ):
            return None
        digits = tokens[start].text
    else:
        return None
    count = int(digits.lstrip("0")[:_MAX_COUNT_DIGITS] or "0")
    return _build_term(TermKind.COUNT, count, tokens[start : start + 2])


def _match_comparison(tokens: Tokens, start: int) -> Term | None:
    token = tokens[start]
    if operator := _RELATIONS.get(token.text):
        end = start + 1
        if get_kind_at(tokens, end) is TokenKind.NUMBER:
            end = _find_number_end(tokens, end)
        bound = parse_number(join_tokens(tokens[start + 1 : end]))
        return _build_term(TermKind.COMPARISON, Threshold(operator, bound), tokens[start:end])
    operator = _SUFFIX_RELATIONS.get(get_text_at(tokens, start + 1))
    if token.kind is not TokenKind.NUMBER or not operator or not is_joined(tokens, start + 1):
        return None
    if is_joined(tokens, start + 2) and get_text_at(tokens, start + 2) != "s":
        return None
    threshold = Threshold(operator, parse_number(token.text))
    return _build_term(TermKind.COMPARISON, threshold, tokens[start : start + 2])


def _match_roll(tokens: Tokens, start: int) -> Term | None:
    """Match dice and the amounts that free-standing operators add to them. `2d6 +3` stays two terms."""
    has_sign = tokens[start].text in ("+", "-")
    end = start + has_sign + 1
    if get_kind_at(tokens, end - 1) not in _AMOUNT_KINDS or (has_sign and tokens[end - 1].is_signed):
        return None
    while get_text_at(tokens, end) in ("+", "-", "*", "/") and get_kind_at(tokens, end + 1) in _AMOUNT_KINDS:
        end += 2
        if tokens[start + has_sign].kind is TokenKind.NUMBER and tokens[end - 1].kind is TokenKind.NUMBER:
            end -= 2
            break
    matched = tokens[start:end]
    notation = "".join(token.text for token in matched)
    if any(token.kind is TokenKind.DICE for token in matched):
        return _build_term(TermKind.BONUS if tokens[start].is_signed else TermKind.ROLL, notation, matched)
    return _build_term(TermKind.BONUS, parse_number(notation), matched) if has_sign else None


def _match_number(tokens: Tokens, start: int) -> Term | None:
    if tokens[start].kind not in _NUMERIC_KINDS:
        return None
    end = _find_number_end(tokens, start)
    text = join_tokens(tokens[start:end])
    if any(token.kind is TokenKind.PROBABILITY for token in tokens[start:end]):
        return _build_term(TermKind.PROBABILITY, _parse_probability(text), tokens[start:end])
    if get_text_at(tokens, end) == "in" and get_kind_at(tokens, end + 1) is TokenKind.NUMBER:
        denominator_end = _find_number_end(tokens, end + 1)
        text = f"{text}/{join_tokens(tokens[end + 1 : denominator_end])}"
        return Term(
            TermKind.PROBABILITY, _parse_probability(text), tuple(tokens[start:denominator_end]), text
        )
    kind = TermKind.BONUS if tokens[start].is_signed else TermKind.NUMBER
    return _build_term(kind, parse_number(text), tokens[start:end])


def _match_entity(tokens: Tokens, start: int) -> Term | None:
    token, end = tokens[start], start + 1
    if token.kind is TokenKind.NAME:
        return _build_term(TermKind.ENTITY, token.entity or unquote(token.text), [token])
    if token.kind is not TokenKind.WORD or token.entity is None:
        return None
    # A name that the command cannot use is not merged into one token.
    while get_kind_at(tokens, end) is TokenKind.WORD and tokens[end].entity is token.entity:
        end += 1
    return _build_term(TermKind.ENTITY, token.entity, tokens[start:end])


def _build_single_term(token: Token) -> Term:
    value: TermValue
    match token.kind:
        case TokenKind.SPAN | TokenKind.RANGE:
            ends = _RANGE.fullmatch(token.text)
            kind, value = TermKind.RANGE, Interval(float(ends[1]), float(ends[2])) if ends else None
        case TokenKind.COMMA:
            kind, value = TermKind.SEPARATOR, token.text
        case TokenKind.VERSUS:
            kind, value = TermKind.SEPARATOR, "vs"
        case TokenKind.MARKER:
            kind, value = TermKind.MARKER, get_marker_name(token)
        case TokenKind.LABEL:
            kind, value = TermKind.LABEL, token.text.strip("[]# ")
        case _:
            kind, value = TermKind.WORD, token.text.lower()
    return _build_term(kind, value, [token])


# In order of precedence.
_MATCHERS: Sequence[Callable[[Tokens, int], Term | None]] = (
    _match_entity,
    _match_count,
    _match_comparison,
    _match_roll,
    _match_number,
)
