"""Rendering of an Answer as plain text, with its wide tables."""

from oddsmith.config.text import sanitize_text
from oddsmith.queries.responses.answer import Answer
from oddsmith.render.tables import format_table


def format_wide_tables(answer: Answer) -> str:
    """Return the wide tables of `answer` as text, or its ordinary tables if it has none."""
    return "\n\n".join(format_table(table) for table in answer.wide_tables or answer.tables)


def format_terminal_text(answer: Answer, *, styled: bool = False) -> str:
    """Return all of `answer` as text. `styled` adds ANSI codes for a bold headline and a dim footer."""
    headline, footer = sanitize_text(answer.headline), sanitize_text(answer.reading)
    if styled:
        headline, footer = f"\x1b[1m{headline}\x1b[0m", f"\x1b[2m{footer}\x1b[0m"
    headline = "\n".join([headline, *map(sanitize_text, answer.describe_alternatives())])
    body = (format_wide_tables(answer), answer.listing.rstrip(), "\n".join(answer.notes))
    parts = (headline, *map(sanitize_text, body), footer)
    return "\n\n".join(filter(None, parts))
