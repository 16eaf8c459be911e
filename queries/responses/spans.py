"""Character ranges of a line, and edits that replace them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self


class Span(NamedTuple):
    """The characters of `source` from `start` up to `end`."""

    source: str
    start: int
    end: int

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Return the span that covers all of `text`."""
        return cls(text, 0, len(text))

    @property
    def text(self) -> str:
        """The characters that the span covers."""
        return self.source[self.start : self.end]

    def find_last(self, text: str) -> Span:
        """Return the span of the last `text` within this span, in any case, or `NO_SPAN` if there is none."""
        matches = list(re.finditer(re.escape(text), self.text, re.IGNORECASE))
        if not matches:
            return NO_SPAN
        return Span(self.source, self.start + matches[-1].start(), self.start + matches[-1].end())

    def contains(self, other: Span) -> bool:
        """Return whether `other` lies within this span."""
        return self.source == other.source and self.start <= other.start and other.end <= self.end


NO_SPAN = Span("", 0, 0)


def merge_spans(spans: Iterable[Span]) -> Span:
    """Return the smallest span that covers `spans`. `NO_SPAN` and spans of a second source are ignored."""
    known = [span for span in spans if span.source]
    if not known:
        return NO_SPAN
    source = known[0].source
    known = [span for span in known if span.source == source]
    return Span(source, min(span.start for span in known), max(span.end for span in known))


def are_adjacent(spans: Sequence[Span]) -> bool:
    """Return whether nothing but whitespace lies between `spans`, which have one source."""
    source, start, end = merge_spans(spans)
    covered = {offset for span in spans for offset in range(span.start, span.end)}
    return all(offset in covered or source[offset].isspace() for offset in range(start, end))


class TextEdit(NamedTuple):
    """A correction that puts `replacement` at `span`. `description` says how the meaning changes."""

    span: Span
    replacement: str
    description: str = ""

    @classmethod
    def insert_before(cls, span: Span, text: str, description: str = "") -> Self:
        """Return an edit that puts `text` and a space before `span`."""
        return cls(span, f"{text} {span.text}", description)

    def apply(self) -> str:
        """Return the source of `span` with the replacement made."""
        source, start, end = self.span
        return source[:start] + self.replacement + source[end:]
