"""Formatting of the contents of a homebrew document or entry."""

from collections import Counter
from collections.abc import Iterable, Sequence

from oddsmith.config.entries import Data, Entry, normalize_name
from oddsmith.queries.catalog.layers import SETTINGS
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    join_with_conjunction,
    join_with_limit,
)

_MAX_LISTED_NAMES = 12


def format_entry_counts(sections: Iterable[str]) -> str:
    """Return counts such as "3 dice and 1 group". `sections` holds the section of each entry."""
    counts = Counter(sections)
    parts = [format_count(counts[name], kind.noun, name) for name, kind in SECTIONS.items() if counts[name]]
    if counts[SETTINGS]:
        parts.append(format_count(counts[SETTINGS], "setting"))
    return join_with_conjunction(parts) if parts else "nothing"


def format_names(names: Sequence[str], limit: int = _MAX_LISTED_NAMES) -> str:
    """Return up to `limit` of `names` as a list in inline code."""
    return join_with_limit(limit, list(map(format_inline_code, names)))


def get_about_text(entry: Entry) -> str:
    """Return the `about` value of `entry` on one line, or "" if it has none."""
    pairs = entry.data.items() if isinstance(entry.data, dict) else ()
    return next((format_definition(value) for key, value in pairs if normalize_name(key) == "about"), "")


def format_definition(data: Data) -> str:
    """Return the definition `data` as one line of text."""
    if isinstance(data, str):
        return " ".join(normalize_text(data).split())
    if isinstance(data, list):
        return ",".join(map(format_definition, data))
    if len(data) == 1 and data.keys() <= {"roll", "faces", "weights"}:
        return format_definition(*data.values())
    return ", ".join(f"{format_definition(key)}: {format_definition(value)}" for key, value in data.items())
