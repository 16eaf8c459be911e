"""The operands of an attack or a save: a grammar that groups terms into amounts, counts and names."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, Self

from oddsmith.engine.rules.damage import DAMAGE_TYPES
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.parsing.argument_types import DiceText
from oddsmith.queries.parsing.notation.lexicon import is_reserved_word
from oddsmith.queries.parsing.notation.modifiers import MODIFIER
from oddsmith.queries.parsing.terms import Term, TermKind, parse_terms, validate_counts
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, get_span, join_tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.spans import Span

MAX_TOKENS = 2_000
_LEADING_D20 = re.compile(r"\+?1?d20(?= *[+-]|$)", re.IGNORECASE)
_FOUR_LETTERS = re.compile(r"[a-z]{4}", re.IGNORECASE)
_OPERATORS = ("+", "-", "*", "/")


class OperandKind(Enum):
    """The syntactic role of an operand."""

    # A number or dice whose role depends on its position alone.
    AMOUNT = auto()
    # An amount that is marked by a keyword such as `hit` or `damage`.
    BONUS = auto()
    DAMAGE = auto()
    # `fire` or `[fire]`.
    DAMAGE_TYPE = auto()
    COUNT = auto()
    # A weapon or a spell with an attack roll, and what is joined to it: `greatsword+3`.
    WEAPON = auto()
    # A creature with its count, or unrecognized words.
    WORDS = auto()


class Operand(NamedTuple):
    """Consecutive `terms` that form one bonus, damage, count or name."""

    kind: OperandKind
    terms: tuple[Term, ...]
    copies: int = 1
    # The number of commas and `vs` tokens before it.
    clause: int = 0
    rule: RuleEntry | None = None

    @classmethod
    def from_tokens(
        cls,
        kind: OperandKind,
        tokens: Tokens,
        copies: int = 1,
        clause: int = 0,
        rule: RuleEntry | None = None,
    ) -> Self:
        """Return an operand of `kind` for `tokens`, such as an option's value."""
        return cls(kind, tuple(parse_terms(tokens)), copies, clause, rule)

    @property
    def tokens(self) -> Tokens:
        """The tokens of all of its terms."""
        return [token for term in self.terms for token in term.tokens]

    @property
    def text(self) -> str:
        """The normalized text of the operand."""
        return join_tokens(self.tokens)

    @property
    def span(self) -> Span:
        """The part of the requester's line that the operand came from."""
        return get_span(self.tokens)

    @property
    def start(self) -> int:
        """The offset of the operand in the normalized line."""
        return self.terms[0].tokens[0].start

    @property
    def is_signed(self) -> bool:
        """Whether the operand starts with a sign."""
        return self.terms[0].is_signed

    @property
    def is_number(self) -> bool:
        """Whether the operand is an unsigned integer."""
        return self.kind is OperandKind.AMOUNT and self.text.isascii() and self.text.isdigit()

    @property
    def is_d20(self) -> bool:
        """Whether the operand starts with a single d20."""
        return bool(_LEADING_D20.match(self.text))

    @property
    def has_modifier(self) -> bool:
        """Whether the operand has an added or subtracted amount, as `1d8+3` has."""
        if self.kind is OperandKind.WEAPON:
            return len(self.tokens) > 1
        return "+" in self.text[1:] or "-" in self.text[1:]

    @property
    def has_name(self) -> bool:
        """Whether the operand has a `NAME` token. The `a` of `a=3` is marked as one, but does not count."""
        kinds = [token.kind for token in self.tokens]
        return TokenKind.NAME in kinds and all(token.text != "=" for token in self.tokens)

    @property
    def is_saved_name(self) -> bool:
        """Whether the operand is one word that names homebrew, such as a group."""
        return len(self.tokens) == 1 and self.tokens[0].is_saved_name

    def replace_tokens(self, tokens: Tokens) -> Self:
        """Return a copy that consists of `tokens`."""
        return self._replace(terms=tuple(parse_terms(tokens)))

    def is_directly_after(self, other: Operand) -> bool:
        """Return whether only whitespace, and no option, is between the preceding `other` and this."""
        last = other.tokens[-1]
        return last.start + len(last.text) + len(self.tokens[0].gap) == self.start


class BonusText(DiceText):
    """A bonus to a d20. Unsigned dice beside its keyword are probably damage, so they need `name=`."""

    def __init__(self, *, needs_sign: bool) -> None:
        super().__init__("a number or dice, such as 2+1d4")
        self._needs_sign = needs_sign

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` can start a bonus."""
        if token.kind is TokenKind.DICE:
            return token.is_signed or bool(_LEADING_D20.match(token.text))
        return token.kind in (TokenKind.NUMBER, TokenKind.RANGE) and (token.is_signed or not self._needs_sign)


class DamageText(DiceText):
    """Damage, whose value extends over its damage types: `2d8 radiant + 1d6 fire`."""

    takes_span = True

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` can start damage, which has no leading sign."""
        return super().can_start_with(token) and not token.is_signed

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index after the damage at `start`, including its types, and at most `stop`."""
        end = super().find_value_end(tokens, start, stop)
        while end < stop and _is_damage_type(tokens[end]):
            end = super().find_value_end(tokens, end, stop)
        return end


def strip_d20(bonus: str) -> str:
    """Return `bonus` without a leading d20: `+5` for `d20+5`, and `0` for `d20`."""
    d20 = _LEADING_D20.match(bonus)
    return bonus[d20.end() :].strip() or "0" if d20 else bonus


def refuse_long_line(tokens: Tokens) -> None:
    """Raise `Refusal` if there are more than `MAX_TOKENS` `tokens`."""
    if len(tokens) > MAX_TOKENS:
        raise Refusal(f"That is too long to read: the limit is {MAX_TOKENS:,} words, numbers and signs.")


def parse_operands(terms: Sequence[Term], scope: DiceScope, clause: int = 0) -> list[Operand]:
    """Group `terms` into operands. Dice names resolve in `scope`, and clause indexes start at `clause`."""
    refuse_long_line([token for term in terms for token in term.tokens])
    operands = []
    index = 0
    while index < len(terms):
        term = terms[index]
        if term.kind is TermKind.SEPARATOR:
            index, clause = index + 1, clause + 1
            continue
        copies = 1
        if len(term.tokens) == 1 and _is_damage_type(term.tokens[0]) and not scope.find_die(term.text):
            kind, end = OperandKind.DAMAGE_TYPE, index + 1
        elif end := _find_words_end(terms, index, scope):
            kind = OperandKind.WORDS
        elif _is_count(terms, index):
            kind, end, copies = OperandKind.COUNT, index + 1, int(term.value_text)
        else:
            kind, end = OperandKind.AMOUNT, _find_amount_end(terms, index)
        if kind is not OperandKind.AMOUNT:
            validate_counts(terms[index:end])
        operands.append(Operand(kind, tuple(terms[index:end]), copies, clause))
        index = end
    return operands


def _is_damage_type(token: Token) -> bool:
    return token.kind is TokenKind.LABEL or token.text.lower() in DAMAGE_TYPES


def _is_joined(terms: Sequence[Term], index: int) -> bool:
    """Return whether `terms[index]` exists and continues the previous term with no whitespace."""
    return (
        index < len(terms) and terms[index].kind is not TermKind.SEPARATOR and not terms[index].tokens[0].gap
    )


def _find_joined_end(terms: Sequence[Term], start: int) -> int:
    end = start + 1
    while _is_joined(terms, end):
        end += 1
    return end


def _is_count(terms: Sequence[Term], index: int) -> bool:
    """Return whether `terms[index]` counts attacks or targets. A `*` multiplies, unless a bonus follows."""
    term = terms[index]
    if term.kind is not TermKind.COUNT or "*" not in term.text:
        return term.kind is TermKind.COUNT
    return term.is_prefix_count and all(
        following.is_signed or _LEADING_D20.match(following.text)
        for following in terms[index + 1 : index + 2]
    )


def _find_amount_end(terms: Sequence[Term], start: int) -> int:
    """Return the index after the terms that adjacency or an operator joins to `terms[start]`."""
    end = _find_joined_end(terms, start)
    while (
        end < len(terms)
        and terms[end].kind is not TermKind.SEPARATOR
        and (terms[end - 1].text.endswith(_OPERATORS) or terms[end].tokens[0].text in _OPERATORS)
    ):
        end = _find_joined_end(terms, end)
    return end


def _find_words_end(terms: Sequence[Term], start: int, scope: DiceScope) -> int:
    """Return the end of the run of non-notation words at `start`, with a creature's count, or else 0."""
    has_count = terms[start].is_prefix_count or (
        terms[start].text.isdigit() and not _is_joined(terms, start + 1)
    )
    first = end = start + has_count
    while end < len(terms) and _is_word(terms, end, scope):
        end = _find_joined_end(terms, end)
    if end == first:
        return 0
    is_creature = any(term.tokens[0].kind is TokenKind.NAME for term in terms[first:end])
    has_suffix = end < len(terms) and terms[end].kind is TermKind.COUNT and not terms[end].is_prefix_count
    return end + (is_creature and has_suffix)


def _is_word(terms: Sequence[Term], index: int, scope: DiceScope) -> bool:
    """Return whether `terms[index]` is a word or a name, and not a die, a modifier or `max(…)`."""
    word, kind = terms[index].text, terms[index].tokens[0].kind
    if kind not in (TokenKind.WORD, TokenKind.NAME) or scope.find_die(word) or word.lower() in DAMAGE_TYPES:
        return False
    if kind is TokenKind.NAME:
        return True
    if _is_joined(terms, index + 1):
        return terms[index + 1].text in ("=", ":")
    is_modifier = MODIFIER.match(word) and not _FOUR_LETTERS.search(word)
    return not is_modifier and not (word.isalnum() and word.lower() != "not" and is_reserved_word(word))
