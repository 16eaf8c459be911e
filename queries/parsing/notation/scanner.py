"""A regular expression scanner over the text of an expression."""

import re

from oddsmith.queries.parsing.tokenizer import locate_edit, tokenize
from oddsmith.queries.responses.errors import Refusal, format_excerpt
from oddsmith.queries.responses.spans import Span, TextEdit

_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"\w+|\S?")


class Scanner:
    """A text and the current position in it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Return the match of `pattern` at the current position, without consuming it."""
        return pattern.match(self.text, self.position)

    def consume(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Return the match of `pattern` at the current position, and advance past it."""
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def peek_word(self) -> str:
        """Skip whitespace, and return the next word or symbol without consuming it; "" at the end."""
        self.consume(_SPACE)
        word = self.peek(_WORD)
        return word[0] if word else ""

    def build_error(self, message: str, start: int | None = None) -> Refusal:
        """Return a refusal with `message` that marks the text consumed since `start`, or the next word."""
        if start is None:
            length = len(self.peek_word())
            start, end = self.position, self.position + length
        else:
            start += len(self.text[start:]) - len(self.text[start:].lstrip())
            end = max(self.position, start)
        refusal = Refusal(message, pointer=format_excerpt(self.text, start, end))
        refusal.span = Span(self.text, start, end)
        return refusal

    def build_edit(
        self, replacement: str, description: str = "", start: int = 0, end: int | None = None
    ) -> TextEdit:
        """Return an edit that puts `replacement` from `start` up to `end`, by default in place of the text.

        It is widened to whole tokens, so that it can be aligned with the line that holds the text.
        """
        span = Span(self.text, start, len(self.text) if end is None else end)
        span = span._replace(start=span.end - len(span.text.lstrip()))
        edit = TextEdit(span, replacement.lstrip(), description)
        return locate_edit(edit, tokenize(self.text)) or edit
