"""Resolution of a name in a `dice` subcommand to catalog entries."""

from collections.abc import Callable

from oddsmith.config.entries import Entry, format_pair_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.parsing.tokenizer import split_words, unquote
from oddsmith.queries.responses.errors import Refusal, suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code


def find_named_entries(
    find_entry: Callable[[str, str], Entry | None], section: str | None, text: str
) -> list[tuple[str, Entry]]:
    """Return a (section, entry) pair for each entry named `text` that `find_entry` finds.

    Only `section` is searched, or every section if it is None.
    """
    name = unquote(text)
    pair = format_pair_name([*split_words(name.strip("[]"))])
    candidates = (
        (section_name, find_entry(section_name, pair if section_name == "cancels" else name))
        for section_name in list_sections(section)
    )
    return [(section_name, entry) for section_name, entry in candidates if entry]


def list_sections(section: str | None) -> list[str]:
    """Return `section` as a one-item list, or every section if it is None."""
    return [section] if section else list(SECTIONS)


def should_list_bundled(section: str, requested_section: str | None) -> bool:
    """Return whether a listing includes the bundled entries of `section`.

    Sections of game rules have too many, so theirs are listed only for the `requested_section`.
    """
    return section == requested_section or not SECTIONS[section].is_rules


def build_unknown_name_error(catalog: Catalog, section: str | None, text: str) -> Refusal:
    """Return the refusal of `text`, which is not in `section` of `catalog`, with the nearest known name."""
    known_names = [
        name for section_name in list_sections(section) for name in catalog.list_names(section_name)
    ]
    noun = f"homebrew {SECTIONS[section].noun}" if section else "homebrew"
    return Refusal(
        f"I know no {noun} called "
        f"{format_inline_code(unquote(text))}.{suggest_closest_match(text, known_names)}",
        text,
    )
