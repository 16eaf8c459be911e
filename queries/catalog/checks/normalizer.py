"""The rewrites that depend on the check: its shorthand, its phrases and its d20 modifiers.

They run after the general vocabulary and before option binding, and they preserve spans.
"""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from oddsmith.config.entries import BUNDLED, normalize_name
from oddsmith.engine.rules.enums import Stat
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.schema import Check
from oddsmith.queries.catalog.checks.words import build_check_vocabulary
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.name_index import NO_NAMES, NameIndex
from oddsmith.queries.catalog.rules.d20_modifiers import (
    infer_roll_type,
    load_d20_modifiers,
    resolve_spell_effect,
    validate_roll_type,
)
from oddsmith.queries.parsing.entities import Entity, EntityKind
from oddsmith.queries.parsing.terms import TermKind, parse_terms
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    mask_nested_text,
    merge_tokens,
    to_fragments,
    tokenize_fragments,
)
from oddsmith.queries.responses.spans import NO_SPAN, Span
lazy from oddsmith.queries.catalog.creatures.routines import format_signed_bonus

AMOUNT_KINDS = (TokenKind.NUMBER, TokenKind.DICE)
_SIGN_BETWEEN_SUMMANDS = re.compile(r"(?<=[\w%!\0])(?=[+-])")
_AT_LEAST = re.compile(r"(?<![^0-9])>=")
_PARENTHESIZED = re.compile(r"\([^()]*\)")
_BRACKETED_NUMBER = re.compile(r"\[ *([0-9]+) *\]")

# The start and end of a slice of one token's text, and its replacement.
type _Substitution = tuple[int, int, str]


def is_saved_die(token: Token) -> bool:
    """Return whether `token` names a homebrew die."""
    return token.entity is not None and token.entity.is_saved and token.entity.kind is EntityKind.DIE


class CheckNormalizer:
    """The normalizer of the arguments of `check`, for the requester's `catalog`."""

    def __init__(self, check: Check, catalog: Catalog) -> None:
        self._check, self._catalog = check, catalog
        self._vocabulary, self._name_index = build_check_vocabulary(check.keywords), NameIndex(catalog)

    def normalize(self, tokens: Tokens) -> Tokens:
        """Return `tokens` rewritten, with one token for each value and an entity on each name."""
        tokens = self._protect_tokens(tokens)
        for find_substitutions in (self._find_threshold, self._find_shorthand, self._find_joined_keyword):
            if edited := _substitute_text(tokens, find_substitutions):
                tokens = self._protect_tokens(edited)
        rewritten = self._vocabulary.phrases.rewrite(tokens)
        tokens = self._mark_saved_dice(tokenize_fragments(to_fragments(rewritten)))
        if self._check.has_d20_modifiers and (edited := _substitute_text(tokens, self._find_d20_modifier)):
            tokens = self._mark_saved_dice(edited)
        tokens = list(_merge_signs(list(self._merge_thresholds(tokens))))
        annotated = self._name_index.annotate_names(tokens, self._vocabulary.words)
        return [token if is_saved_die(token) else name for token, name in zip(tokens, annotated, strict=True)]

    def _mark_saved_dice(self, tokens: Tokens) -> Tokens:
        """Return `tokens` with an entity on each homebrew die whose name is not that of a parameter."""
        marked = self._name_index.mark_names(tokens, NO_NAMES)
        return [
            token._replace(entity=Entity(EntityKind.DIE, token.text, is_saved=True))
            if name.is_saved_name and self._can_name_die(token.text)
            else token
            for token, name in zip(tokens, marked, strict=True)
        ]

    def _can_name_die(self, word: str) -> bool:
        key = normalize_name(word)
        is_d20_modifier = self._check.has_d20_modifiers and key in load_d20_modifiers()
        if key in self._check.parameters and not is_d20_modifier:
            return False
        entry = self._catalog.find("dice", word)
        return entry is not None and entry.origin != BUNDLED

    def _protect_tokens(self, tokens: Tokens) -> Tokens:
        """Turn saved dice and both sides of `name=value` into `NAME` tokens, which no rule rewrites."""
        return [
            token._replace(kind=TokenKind.NAME)
            if is_saved_die(token) or "=" in (get_text_at(tokens, index - 1), get_text_at(tokens, index + 1))
            else token
            for index, token in enumerate(self._mark_saved_dice(tokens))
        ]

    def _find_threshold(self, tokens: Tokens, index: int) -> Iterator[_Substitution]:
        """Replace `>=` with the name of the target parameter."""
        if target := self._check.keywords.target:
            yield from ((*sign.span(), f" {target}=") for sign in _AT_LEAST.finditer(tokens[index].text))

    def _find_shorthand(self, tokens: Tokens, index: int) -> Iterator[_Substitution]:
        """Name the value of `[5]`, unwrap `(2)`, and split `d8+1` unless a parameter takes any dice."""
        text, parameters = tokens[index].text, self._check.parameters.values()
        if number := _BRACKETED_NUMBER.fullmatch(text):
            if name := next((parameter.name for parameter in parameters if parameter.in_brackets), ""):
                yield 0, len(text), f" {name}={number[1]}"
        elif _PARENTHESIZED.fullmatch(text) and not is_joined(tokens, index):
            yield from ((0, 1, ""), (len(text) - 1, len(text), ""))
        elif tokens[index].kind is TokenKind.DICE and all(item.kind != "dice" for item in parameters):
            yield from (
                (*sign.span(), " ") for sign in _SIGN_BETWEEN_SUMMANDS.finditer(mask_nested_text(text))
            )

    def _find_joined_keyword(self, tokens: Tokens, index: int) -> Iterator[_Substitution]:
        """Separate a keyword from the numbers around it, as in `6k3+5` and `6d+2hd`."""
        if length := self._measure_joined_keyword(tokens, index):
            yield 0, 0, " "
            if length < len(tokens[index].text):
                yield length, length, " "
        elif tokens[index].kind is TokenKind.NUMBER:
            while is_joined(tokens, index):
                index -= 1
                if self._measure_joined_keyword(tokens, index):
                    yield 0, 0, " "
                    return

    def _measure_joined_keyword(self, tokens: Tokens, index: int) -> int:
        """Return the length of the keyword at `index` if it is joined to a preceding number, or else 0."""
        word = tokens[index].text.rstrip("0123456789")
        follows_number = is_joined(tokens, index) and tokens[index - 1].kind is TokenKind.NUMBER
        return len(word) if follows_number and (word.lower(),) in self._vocabulary.option_keywords else 0

    def _find_d20_modifier(self, tokens: Tokens, index: int) -> Iterator[_Substitution]:
        """Replace a spell with what it adds, and refuse a modifier of another roll type."""
        token = tokens[index]
        modifier = load_d20_modifiers().get(normalize_name(token.text))
        if modifier is None or is_saved_die(token):
            return
        roll_type, scope = infer_roll_type(join_tokens(tokens)), DiceScope(self._catalog)
        if modifier.spell:
            effect = resolve_spell_effect(modifier, roll_type, scope)
            yield (
                0,
                len(token.text),
                " ".join(["", *map(format_signed_bonus, effect.amounts), *effect.keywords]),
            )
        else:
            validate_roll_type(modifier, roll_type or Stat.CHECK, scope)

    def _merge_thresholds(self, tokens: Tokens) -> Iterator[Token]:
        """Yield `tokens` with `3+` as one. `3+ 2` is a sum, unless a parameter is written that way."""
        has_or_more = any(parameter.or_more for parameter in self._check.parameters.values())
        terms = parse_terms(tokens)
        for term, following in zip_longest(terms, terms[1:]):
            is_sum = following and following.tokens[0].kind in AMOUNT_KINDS and not following.is_signed
            is_or_more = term.kind is TermKind.COMPARISON and term.text.endswith("+") and not term.is_signed
            if is_or_more and (has_or_more or not is_sum):
                yield merge_tokens(term.tokens, TokenKind.NUMBER)
            else:
                yield from term.tokens


def _substitute_text(
    tokens: Tokens, find_substitutions: Callable[[Tokens, int], Iterator[_Substitution]]
) -> Tokens | None:
    """Apply `find_substitutions` to each of `tokens` except names. Return None if nothing changes."""
    substitutions = [
        [] if token.kind is TokenKind.NAME else list(find_substitutions(tokens, index))
        for index, token in enumerate(tokens)
    ]
    if not any(substitutions):
        return None
    fragments = []
    for token, token_substitutions in zip(tokens, substitutions, strict=True):
        fragments.append((token.gap, NO_SPAN))
        position = 0
        for start, end, replacement in token_substitutions:
            fragments.append((token.text[position:start], _slice_span(token, position, start)))
            fragments.append((replacement, _slice_span(token, start, end)))
            position = end
        fragments.append((token.text[position:], _slice_span(token, position, len(token.text))))
    return tokenize_fragments(fragments)


def _slice_span(token: Token, start: int, end: int) -> Span:
    """Return the span of `token.text[start:end]`, or that of the whole `token` if a rewrite produced it."""
    span = token.span
    return Span(span.source, span.start + start, span.start + end) if span.text == token.text else span


def _merge_signs(tokens: Tokens) -> Iterator[Token]:
    """Yield `tokens` with each lone sign merged with the number, dice or saved die that follows it."""
    index = 0
    while index < len(tokens):
        sign, amount = tokens[index], tokens[min(index + 1, len(tokens) - 1)]
        is_sign = sign.text == "+" or (sign.text == "-" and not amount.is_signed)
        if is_sign and (amount.kind in AMOUNT_KINDS or is_saved_die(amount)):
            kind = TokenKind.NUMBER if amount.kind is TokenKind.NUMBER else TokenKind.DICE
            text = amount.text if amount.is_signed else sign.text + amount.text
            yield sign._replace(kind=kind, text=text, span=get_span([sign, amount]))
            index += 2
        else:
            yield sign
            index += 1
