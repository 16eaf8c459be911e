"""User-facing errors, and helpers that build their messages."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA, Indel

from oddsmith.config.entries import load_bundled_part
from oddsmith.config.text import sanitize_text
from oddsmith.engine.dice.errors import (
    ImpossibleConditionError,
    JointTableLimitError,
    NegativeCountError,
    NonconstantValueError,
    NonterminatingDieError,
    PoolLimitError,
    PoolScopeError,
    SharedDiceError,
    TooFewCardsError,
    UnboundedFaceError,
    UnevenMiddleError,
)
from oddsmith.engine.limits import EngineError, LimitExceededError
from oddsmith.engine.probability.operators import DivisionByZeroError
from oddsmith.queries.responses.answer import File, Suggestion
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text
from oddsmith.queries.responses.spans import NO_SPAN, Span, TextEdit

_EXCERPT_CONTEXT_LENGTH = 18


class Refusal(Exception):
    """An error for invalid input.

    `word` is the offending part of the line. The pipeline marks it and adds an example.
    """

    def __init__(self, message: str, word: str = "", pointer: str = "") -> None:
        super().__init__(message, word, pointer)
        self.message = message
        self.word = word
        self.pointer = pointer
        # The text that `pointer` marks, if a parser located it.
        self.span = NO_SPAN
        self.example = ""
        # The requester's input, attached where it would otherwise be lost.
        self.files: Sequence[File] = ()
        self.suggestions: Sequence[Suggestion] = ()
        self.edits: Sequence[TextEdit | Suggestion] = ()

    def add_edits(self, *edits: TextEdit | Suggestion) -> Self:
        """Add `edits`, of the text or of the query. Each is offered if its line runs."""
        self.edits = (*self.edits, *edits)
        return self

    def relocate_edits(self, text: str, span: Span) -> Self:
        """Move the edits of the value `text`, which was parsed alone, to its `span` in the line."""
        self.edits = [
            TextEdit(span, edit.apply(), edit.description)
            if isinstance(edit, TextEdit) and span.source and edit.span.source == text
            else edit
            for edit in self.edits
        ]
        return self

    def add_suggestions(self, *suggestions: Suggestion) -> Self:
        """Append `suggestions`, which are complete alternative lines, and return this refusal."""
        self.suggestions = (*self.suggestions, *suggestions)
        return self

    def format_lines(self, prefix: str = "") -> list[str]:
        """Return the message, then the pointer, suggestions and example. Suggestions start with `prefix`."""
        pointer = f"Here: `{self.pointer}`" if self.pointer else ""
        example = f"Example: `{self.example}`" if self.example else ""
        suggestion_lines = []
        for line, meaning, _ in self.suggestions:
            suggestion_text = f"Try {format_inline_code(prefix + line, len(prefix + line))}"
            suggestion_lines.append(f"{suggestion_text}: {meaning}" if meaning else suggestion_text)
        return [sanitize_text(line) for line in (self.message, pointer, *suggestion_lines, example) if line]

    def __str__(self) -> str:
        return "\n".join(self.format_lines())


class PermissionDeniedError(Refusal):
    """The input is valid, but the requester lacks permission."""


class UnavailableError(Refusal):
    """The input is valid, but a resource that it needs is temporarily unavailable."""


def format_excerpt(text: str, start: int, end: int) -> str:
    """Return an excerpt of `text` with the span from `start` to `end` marked."""
    before = (
        f"…{text[start - _EXCERPT_CONTEXT_LENGTH : start]}"
        if start > _EXCERPT_CONTEXT_LENGTH
        else text[:start]
    )
    after = (
        f"{text[end : end + _EXCERPT_CONTEXT_LENGTH]}…"
        if len(text) > end + _EXCERPT_CONTEXT_LENGTH
        else text[end:]
    )
    return " ".join(f"{before}»{truncate_text(text[start:end], 30) or '…'}«{after}".replace("`", "'").split())


def is_function_word(word: str) -> bool:
    """Return whether `word` is a word of logic or quantity, such as `per`, and so is not a typo."""
    return word.lower() in load_bundled_part("vocabulary", "all")["function_words"]


def find_closest_match(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the one of `candidates` most similar to `word`, or None.

    If none reaches the similarity `cutoff`, a candidate that is a prefix of `word` is accepted. A function
    word matches only itself.
    """
    word, candidates = word[:60].lower(), list(candidates)
    if is_function_word(word):
        return word if word in candidates else None
    # Equal scores keep their input order, so sorting makes the result independent of that order.
    scored = process.extract(
        word, sorted(candidates, reverse=True), scorer=Indel.normalized_similarity, limit=None
    )
    matches = [match for match, similarity, _ in scored[:5] if similarity >= cutoff]
    matches = matches or [
        candidate for candidate in candidates if len(candidate) > 2 and word.startswith(candidate)
    ]
    # Transposition is the most common typo, and difflib rates `orge` as close to `worg` as to `ogre`.
    return max(matches, key=lambda match: sorted(match) == sorted(word), default=None)


def suggest_closest_match(word: str, candidates: Iterable[str]) -> str:
    """Return a "Did you mean" sentence for `word`, or "" if none of `candidates` is close."""
    match = find_closest_match(word, candidates)
    return f" Did you mean {format_inline_code(match)}?" if match else ""


def build_unknown_word_error(
    message: str, word: str, span: Span | None, candidates: Iterable[str]
) -> Refusal:
    """Return a refusal of `word` with `message`, which offers the closest of `candidates` at `span`.

    Without a `span`, the edit applies to the first occurrence of the tokens of `word` in the line.
    """
    match = find_closest_match(word, candidates)
    if match is None:
        return Refusal(message, word)
    return Refusal(f"{message} Did you mean {format_inline_code(match)}?", word).add_edits(
        TextEdit(span or Span.from_text(word), match)
    )


def is_within_one_edit(actual: str, expected: str) -> bool:
    """Return whether `actual` and `expected` differ by at most one edit or adjacent transposition."""
    return OSA.distance(actual, expected, score_cutoff=1) <= 1


def is_typo(actual: str, expected: str) -> bool:
    """Return whether `actual` is one edit from `expected`, with the same first letter.

    Typos rarely affect the first letter.
    """
    return actual != expected and actual[:1] == expected[:1] and is_within_one_edit(actual, expected)


_ENGINE_ERROR_MESSAGES: Mapping[type[EngineError], str] = {
    NonterminatingDieError: "That die would never stop: every face it can show is rerolled or explodes.",
    UnboundedFaceError: "That die has no top face to explode on. Say which faces explode, as in `!>=6`.",
    UnevenMiddleError: "Those dice have no exact middle. "
    "Say how many to drop from each end, as in `4d6dl1dh2`.",
    DivisionByZeroError: "That could divide by zero.",
    NonconstantValueError: "A size, or a number in a reroll, explosion or clamp, can't come from a roll.",
    ImpossibleConditionError: "What is given can't happen, or is too rare to work out.",
    TooFewCardsError: "That could draw more cards than the deck holds.",
    SharedDiceError: "`slay` takes plain dice of one kind, used nowhere else, as in `(hits)d3 slay 2`.",
    PoolScopeError: "Pools that are set against each other must be named before the same colon.",
    NegativeCountError: "That could roll a negative number of dice.",
}
_LIMIT_ADVICE: Mapping[type[EngineError], str] = {
    PoolLimitError: "Use fewer dice or cards, or fewer different faces.",
    JointTableLimitError: "Use fewer or smaller dice, or ask fewer things of each roll.",
}


def convert_engine_error(error: EngineError | RecursionError) -> Refusal:
    """Return the user-facing refusal for `error`."""
    if isinstance(error, LimitExceededError):
        message = f"That is too big to work out: the limit is {error.limit:,.0f} {error.unit}."
        return Refusal(f"{message} {_LIMIT_ADVICE.get(type(error), '')}".strip())
    if isinstance(error, RecursionError):
        return Refusal("That is nested too deeply, counting the dice that its names stand for.")
    return Refusal(_ENGINE_ERROR_MESSAGES[type(error)])
