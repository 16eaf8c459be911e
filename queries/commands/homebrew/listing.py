"""The `dice` command without arguments, which lists the entries that the requester can use."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, Entry
from oddsmith.config.storage.owners import Owner
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.validation.merging import iter_entries
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.commands.homebrew.lookup import list_sections, should_list_bundled
from oddsmith.queries.commands.homebrew.presenter import (
    format_definition,
    format_entry_counts,
    format_names,
    get_about_text,
)
from oddsmith.queries.commands.homebrew.saved_homebrew import SavedHomebrew
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.errors import UnavailableError
from oddsmith.queries.responses.formatting import join_footer, truncate_text

_MAX_ROW_COUNT = 20
_NARROW_TABLE_WIDTH = 28
_MAX_DEFINITION_WIDTH = 60


class ListQuery(NamedTuple):
    """A request to list the entries in one `section` of `catalog`, or in all of them."""

    homebrew: SavedHomebrew
    catalog: Catalog
    section: str | None

    def compute(self, budget: Budget) -> ListResult:
        """Collect the visible entries. Raise `UnavailableError` if an outage leaves only bundled ones."""
        sections, layers = list_sections(self.section), self.catalog.layers
        if self.homebrew.is_personal:
            saved = iter_entries(self.homebrew.load_version().definitions)
            visible_entries = [(section, entry) for section, _, entry in saved if section in sections]
        else:
            visible_entries = [
                (section, entry)
                for section in sections
                for entry in self.catalog.list_entries(
                    section, include_bundled=should_list_bundled(section, self.section)
                )
            ]
        outage = next((layer.outage for layer in layers if layer.outage), "")
        if outage and all(entry.origin == BUNDLED for _, entry in visible_entries):
            raise UnavailableError(f"{outage}, so I can't list your homebrew.")
        return ListResult(
            self.homebrew, sections, visible_entries, [layer.warning for layer in layers if layer.warning]
        )


class ListResult(NamedTuple):
    """The entries to list, and the `remarks` of the catalog's layers."""

    homebrew: SavedHomebrew
    sections: Sequence[str]
    # The (section, entry) pairs, including bundled entries.
    visible_entries: Sequence[tuple[str, Entry]]
    remarks: Sequence[str]

    def present(self) -> Answer:
        """Return tables of the homebrew entries, with notes that group the names by origin."""
        homebrew, sections, visible_entries, remarks = self
        homebrew_entries = [(section, entry) for section, entry in visible_entries if entry.origin != BUNDLED]
        homebrew_entries.sort(key=lambda item: (sections.index(item[0]), item[1].name.lower()))
        entry_counts = format_entry_counts(section for section, _ in homebrew_entries)
        hidden_row_count = len(homebrew_entries) - _MAX_ROW_COUNT
        example = "group party Aria=8 Bram=1" if sections == ["groups"] else "wild 2d8kh1"
        wide_rows = [
            (
                entry.name,
                SECTIONS[section].noun,
                entry.origin,
                truncate_text(_describe_entry(entry), _MAX_DEFINITION_WIDTH),
            )
            for section, entry in homebrew_entries
        ]
        listed_entries = [
            entry for section, entry in visible_entries if entry.origin != BUNDLED or section == sections[0]
        ]
        return Answer(
            headline=f"Homebrew here: {entry_counts}."
            if homebrew_entries
            else f"There are no homebrew {sections[0]} here yet.",
            tables=_build_narrow_tables(homebrew_entries[:_MAX_ROW_COUNT]),
            personal=any(entry.origin == Owner().origin for _, entry in homebrew_entries),
            wide_tables=[Table(("Name", "Kind", "Origin", "Definition"), wide_rows, label_column_count=4)]
            if homebrew_entries
            else (),
            notes=[*_format_origin_notes(listed_entries), *remarks],
            narrow_notes=[f"The full table has {hidden_row_count:,} more."] if hidden_row_count > 0 else [],
            reading=join_footer(
                f"{homebrew.format_example('show', 'NAME')} explains one",
                f"{homebrew.format_example('add', example)} saves one",
            ),
            values={
                **{
                    section: [
                        entry.name for entry_section, entry in homebrew_entries if entry_section == section
                    ]
                    for section in sections
                },
                "entries": [
                    {"section": section, "name": entry.name, "origin": entry.origin}
                    for section, entry in visible_entries
                ],
            },
        )


def _describe_entry(entry: Entry) -> str:
    return get_about_text(entry) or format_definition(entry.data)


def _build_narrow_tables(entries: list[tuple[str, Entry]]) -> list[Table]:
    tables = []
    for section in dict.fromkeys(section for section, _ in entries):
        section_entries = [entry for entry_section, entry in entries if entry_section == section]
        width = min(max(len(section), *(len(entry.name) for entry in section_entries)), 14)
        rows = [
            (
                truncate_text(entry.name, width),
                truncate_text(_describe_entry(entry), _NARROW_TABLE_WIDTH - width),
            )
            for entry in section_entries
        ]
        tables.append(Table((section.title(), ""), rows, label_column_count=2))
    return tables


def _format_origin_notes(entries: list[Entry]) -> list[str]:
    names: dict[str, list[str]] = {}
    for entry in entries:
        names.setdefault(entry.origin, []).append(entry.name)
    homebrew_first = sorted(names.items(), key=lambda item: item[0] == BUNDLED)
    return [
        f"{origin.capitalize()}: {format_names(entry_names, _MAX_ROW_COUNT)}"
        for origin, entry_names in homebrew_first
    ]
