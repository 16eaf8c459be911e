"""The grammar that groups the terms of a dice sentence into rolls, targets, keywords and label words."""

import re
from enum import StrEnum
from typing import NamedTuple

from oddsmith.engine.dice.nodes import Binary, Die, Node, Number, walk_tree
from oddsmith.engine.probability.operators import RELATIONS
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.d20_modifiers import load_d20_modifiers
from oddsmith.queries.parsing.entities import EntityKind
from oddsmith.queries.parsing.notation.lexicon import FUNCTIONS
from oddsmith.queries.parsing.notation.modifiers import ADJACENT_ONLY_MODIFIERS, MODIFIER, RELATION_ALIASES
from oddsmith.queries.parsing.notation.parser import parse_dice
from oddsmith.queries.parsing.terms import Interval, Term, TermKind, Threshold, parse_term, validate_counts
from oddsmith.queries.parsing.tokenizer import (
    TokenKind,
    Tokens,
    find_joined_end,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    locate_edit,
    restore_marked_phrases,
    select_tokens,
)
from oddsmith.queries.parsing.vocabulary import Vocabulary
from oddsmith.queries.responses.errors import Refusal, format_excerpt
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import NO_SPAN, Span, TextEdit


class AmbiguousInputError(Exception):
    """The parts have no single interpretation. The caller reports the notation parser's refusal instead."""


class PartKind(StrEnum):
    """The category of a part of a dice sentence."""

    ROLL = "roll"  # 2d6+3
    BONUS = "bonus"  # +5, + d4
    NUMBER = "number"  # 15
    OR_MORE = "or more"  # 15+
    OR_LESS = "or less"  # 6-
    FACE = "face"  # 6s
    SPAN = "span"  # 7-9
    RELATION = "relation"  # >=
    MODIFIER = "modifier"  # dl1, separated from its dice
    COPIES = "copies"  # x3
    KEYWORD = "keyword"  # adv, nat, or a marker by its name
    STOP_WORD = "stop word"
    WORD = "word"  # perhaps a label


class SentencePart(NamedTuple):
    """One part of a dice sentence."""

    kind: PartKind
    text: str
    # The index of its first token.
    start: int
    node: Node = Number(0)
    numbers: tuple[int, ...] = ()
    span: Span = NO_SPAN


ADVANTAGES = ("adv", "dis", "ea", "inspiration")
ROLL_WORDS = tuple(dict.fromkeys((*ADVANTAGES, *load_d20_modifiers())))
# The markers of the roll's maximum and minimum.
EXTREMES = ("maximum", "minimum")
# The number before one of these is the size of the hand.
COUNTED_HANDS = ("alike", "pairs", "consecutive", "different")
# The marker that turns one roll into a comparison.
WITH_AND_WITHOUT = "with-and-without"
# The markers of phrases that could change a roll, and that a sentence cannot apply.
_UNSUPPORTED_MARKERS = ("reserved", WITH_AND_WITHOUT)
# The words that have a meaning when they are typed. A marker of the same name has the same meaning.
_KEYWORDS = (
    *COUNTED_HANDS,
    *("all-different", "high-low", "yahtzee", "full-house"),
    *ROLL_WORDS,
    # The targets apply to the dice without bonuses, which are a d20 unless the line names others.
    "unmodified",
    # The next number is a target to meet, exceed or stay under; a natural d20 face; or a face to count.
    *("meeting", "beat", "under", "nat", "crit", "counting"),
    # The previous number counts matching dice or rolls.
    *("successes", "dice", "tries", "running"),
    *("not", "every", "and", "or"),
)
_MAX_TARGET_DIGITS = 15
_PLAIN_WORD = re.compile(
    r"""[^\W\d_]+(?:['/-][^\W\d_]+)*[!.:?']*|"[^"]*"|\([^\W\d_]+(?: [^\W\d_]+)*\)|[^\0-\u24ff]+"""
)
_PUNCTUATION = (",", ";", ":", ".", "?")


class PartParser:
    """The parser of a sentence's parts. `hints` collects the notation parser's notes."""

    def __init__(self, tokens: Tokens, scope: DiceScope, vocabulary: Vocabulary) -> None:
        self._tokens, self._scope, self._vocabulary = tokens, scope, vocabulary
        self.hints: list[str] = []

    def parse_parts(self) -> list[SentencePart]:
        """Return the parts of the tokens, in order."""
        parts: list[SentencePart] = []
        start = 0
        while start < len(self._tokens):
            match = self._match_term(start)
            matched_parts, end = ([match[0]], match[1]) if match else self._parse_notation(start)
            span = get_span(self._tokens[start:end])
            parts += (part._replace(span=span) for part in matched_parts)
            start = end
        return parts

    def _match_term(self, start: int) -> tuple[SentencePart, int] | None:
        """Return the part for the term at `start` and its end index, or None if notation starts there."""
        term = parse_term(self._tokens, start)
        sign = RELATION_ALIASES.get(term.tokens[0].text, term.tokens[0].text)
        if sign in RELATIONS:
            # The operand is a part of its own, since it may be a face or a roll: `>= 5s`, `> 2*d6`.
            return SentencePart(PartKind.RELATION, sign, start), start + 1
        match term.kind:
            case TermKind.MARKER if term.value in _UNSUPPORTED_MARKERS:
                part = SentencePart(PartKind.WORD, term.span.text, start)
            case TermKind.MARKER:
                part = SentencePart(PartKind.KEYWORD, str(term.value), start)
            case TermKind.SEPARATOR if term.value == "vs":
                part = SentencePart(PartKind.KEYWORD, "meeting", start)
            case TermKind.SEPARATOR | TermKind.WORD if term.text in _PUNCTUATION:
                part = SentencePart(PartKind.STOP_WORD, term.text, start)
            case TermKind.COUNT if "*" not in term.text:
                validate_counts([term])
                part = SentencePart(PartKind.COPIES, term.text, start, numbers=(int(term.value_text),))
            case _:
                return self._match_target(term, start) or self._match_word(start)
        return part, start + len(term.tokens)

    def _match_target(self, term: Term, start: int) -> tuple[SentencePart, int] | None:
        """Match `term` as `15+`, `6-`, `7-9` or, with the `s` that follows it, as the faces `6s` or `5+s`."""
        term_end, end = start + len(term.tokens), find_joined_end(self._tokens, start)
        suffix = join_tokens(self._tokens[term_end:end]).lower()
        is_integer = term.tokens[0].text.lstrip("+-").isdigit()
        match term.value, suffix:
            case Threshold(">=", float(bound)), "" | "s" if is_integer:
                kind, numbers = PartKind.OR_MORE, [bound]
            case Threshold("<=", float(bound)), "" if is_integer and not term.is_signed:
                kind, numbers = PartKind.OR_LESS, [bound]
            case Interval(first, last), "" | "s" if term.tokens[0].kind is TokenKind.SPAN:
                kind, numbers = PartKind.SPAN, [first, last]
            case float(face), "s" if term.text.isdigit():
                kind, numbers = PartKind.FACE, [face]
            case _:
                return None
        if max(map(abs, numbers)) >= 10**_MAX_TARGET_DIGITS:
            return None
        return SentencePart(kind, term.text + suffix, start, numbers=tuple(map(int, numbers))), end

    def _match_word(self, start: int) -> tuple[SentencePart, int] | None:
        """Match the joined tokens at `start` as a keyword, a stop word, a modifier or a label word."""
        tokens, end = self._tokens, find_joined_end(self._tokens, start)
        word = join_tokens(tokens[start:end])
        if (kind := self._classify_word(start, word)) is None:
            return None
        if kind is PartKind.MODIFIER and word[len(tokens[start].text) :].startswith(("+", "-")):
            # In `drop lowest +2`, the number is a bonus.
            word, end = tokens[start].text, start + 1
        return SentencePart(kind, word if kind is PartKind.WORD else word.lower().rstrip(":.?"), start), end

    def _classify_word(self, start: int, word: str) -> PartKind | None:
        normalized = word.lower().rstrip(":.?")
        following = get_text_at(self._tokens, start + 1)
        entity = self._tokens[start].entity
        if (
            entity
            and entity.kind is EntityKind.SPELL
            and normalized in ROLL_WORDS
            and not self._scope.find_die(normalized)
        ):
            # A server's own version of the spell.
            return PartKind.KEYWORD
        # A word before `=` was marked as a variable name by the normalizer.
        if self._tokens[start].kind is TokenKind.WORD or (
            following == "=" and not self._scope.find_die(normalized)
        ):
            if normalized in _KEYWORDS:
                return PartKind.KEYWORD
            if normalized in self._vocabulary.stop_words:
                return PartKind.STOP_WORD
        if (
            self._scope.find_die(normalized)
            or (normalized in FUNCTIONS and following.startswith("("))
            or normalized in ("df", "dx")
        ):
            return None
        if modifier := MODIFIER.match(normalized):
            if modifier[0] not in ADJACENT_ONLY_MODIFIERS:
                return PartKind.MODIFIER
            if not modifier["explode"]:
                return None
            # After a space, `!` or `e6` is ambiguous, unless the vocabulary produced it after `with`.
            if get_text_at(self._tokens, start - 1) != "with":
                raise AmbiguousInputError
            return PartKind.MODIFIER
        return PartKind.WORD if _PLAIN_WORD.fullmatch(word) else None

    def _parse_notation(self, start: int) -> tuple[list[SentencePart], int]:
        """Return the parts and the end index of the longest run from `start` that is valid notation."""
        error: tuple[Refusal, Tokens] | None = None
        for end in reversed(self._list_candidate_ends(start)):
            tokens = self._tokens[start:end]
            text = join_tokens(tokens)
            try:
                node, _, hints = parse_dice(text, self._scope)
            except Refusal as refusal:
                # An operator is never valid alone, so the error is in its operand.
                if error is None or text not in ("+", "-"):
                    error = refusal, tokens
                continue
            self.hints += hints
            # `+5+d20` is a whole roll, though it opens with a sign.
            is_bonus = text[0] in "+-" and (start > 0 or Die(1, self._scope.size) not in walk_tree(node))
            kind = PartKind.BONUS if is_bonus else PartKind.ROLL
            if not (isinstance(node, Binary) and node.operator in RELATIONS):
                return [_build_value_part(kind, text, start, node)], end
            return [
                _build_value_part(kind, text, start, node.left),
                SentencePart(PartKind.RELATION, node.operator, start),
                _build_value_part(PartKind.ROLL, text, start, node.right),
            ], end
        assert error is not None
        raise locate_notation_error(*error)

    def _list_candidate_ends(self, start: int) -> list[int]:
        tokens = self._tokens
        ends: list[int] = []
        for index in range(start + 1, len(tokens)):
            if tokens[index].kind is TokenKind.MARKER:
                return [*ends, index]
            if is_joined(tokens, index) and tokens[index].text not in _PUNCTUATION:
                continue
            ends.append(index)
            part, _ = self._match_term(index) or (None, 0)
            if (
                part
                and part.kind in (PartKind.KEYWORD, PartKind.STOP_WORD)
                and part.text not in ("and", "or")
            ):
                return ends
        return [*ends, len(tokens)]


def format_notation(tokens: Tokens) -> str:
    """Return `tokens` as input for the notation parser, with the typed phrase in place of each marker."""
    return join_tokens(restore_marked_phrases(tokens))


def locate_notation_error(refusal: Refusal, tokens: Tokens) -> Refusal:
    """Return `refusal`, an error in `format_notation(tokens)`, located in the line that was typed."""
    phrase_spans = [token.span for token in tokens if token.kind is TokenKind.MARKER]
    tokens = restore_marked_phrases(tokens)
    text = join_tokens(tokens)
    edits = (
        locate_edit(edit, tokens) if isinstance(edit, TextEdit) and edit.span.source == text else edit
        for edit in refusal.edits
    )
    refusal.edits = [edit for edit in edits if edit]
    is_rewritten = phrase_spans or any(token.text != token.span.text for token in tokens)
    if refusal.span.source != text or not is_rewritten:
        return refusal
    span = get_span(select_tokens(tokens, refusal.span.start, refusal.span.end) or tokens[-1:])
    if not span.source:
        return refusal
    phrase_span = next((phrase_span for phrase_span in phrase_spans if phrase_span.contains(span)), None)
    span, quoted_text = phrase_span or span, refusal.span.text
    quotes_rewrite = format_inline_code(quoted_text) in refusal.message and (
        phrase_span or quoted_text not in span.text or "here. Did you mean" in refusal.message
    )
    if quotes_rewrite:
        refusal.message = f"I don't understand {format_inline_code(span.text)} here."
    if phrase_span:
        refusal.edits = ()
    refusal.span, refusal.pointer = span, format_excerpt(*span)
    return refusal


def _build_value_part(kind: PartKind, text: str, start: int, node: Node) -> SentencePart:
    if kind is PartKind.ROLL and isinstance(node, Number):
        return SentencePart(PartKind.NUMBER, str(node.value), start, node, (node.value,))
    return SentencePart(kind, text, start, node)
