"""The `dice export` subcommand. A server's export includes the host's definitions, to be self-contained."""

from functools import reduce
from typing import NamedTuple

from oddsmith.config.entries import Definitions
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.layers import SETTINGS
from oddsmith.queries.catalog.validation.checksums import append_checksum
from oddsmith.queries.catalog.validation.documents import serialize_document
from oddsmith.queries.catalog.validation.merging import iter_entries, merge_definitions
from oddsmith.queries.commands.homebrew.lookup import list_sections
from oddsmith.queries.commands.homebrew.presenter import format_entry_counts
from oddsmith.queries.commands.homebrew.saved_homebrew import SavedHomebrew
from oddsmith.queries.commands.settings import export_settings
from oddsmith.queries.responses.answer import Answer, File
from oddsmith.queries.responses.errors import UnavailableError
from oddsmith.queries.responses.formatting import join_footer


class ExportQuery(NamedTuple):
    """A request to export one `section` of `homebrew`, or all of it with its settings."""

    homebrew: SavedHomebrew
    section: str | None

    def compute(self, budget: Budget) -> ExportResult:
        """Return the exported YAML. Raise `UnavailableError` if a host layer cannot be loaded."""
        homebrew = self.homebrew
        host_layers = () if homebrew.is_personal else homebrew.host_layers
        for layer in host_layers:
            if layer.outage:
                raise UnavailableError(f"{layer.outage}, so an export would not be complete.")
        version = homebrew.load_version()
        layers = [*(layer.definitions for layer in reversed(host_layers)), version.definitions]
        merged: Definitions = reduce(merge_definitions, layers)
        sections = {section: merged.get(section, {}) for section in list_sections(self.section)}
        if self.section:
            return ExportResult(homebrew, sections, serialize_document(sections))
        text = serialize_document({**sections, SETTINGS: export_settings(homebrew, version)})
        sections[SETTINGS] = version.definitions.get(SETTINGS, {})
        return ExportResult(homebrew, sections, append_checksum(text))


class ExportResult(NamedTuple):
    """The exported `definitions` and their YAML `text`."""

    homebrew: SavedHomebrew
    definitions: Definitions
    text: str

    def present(self) -> Answer:
        """Return an answer with the YAML attached as a file."""
        homebrew, entries = self.homebrew, list(iter_entries(self.definitions))
        host_entry_count = sum(entry.origin != homebrew.owner.origin for _, _, entry in entries)
        return Answer(
            headline=f"Exported {format_entry_counts(section for section, _, _ in entries)} "
            f"for {homebrew.owner_label}.",
            reading=join_footer(
                f"{host_entry_count:,} from the bot's host" if host_entry_count else "",
                f"{homebrew.format_example('import')} reads this file",
            ),
            values={"count": sum(section != SETTINGS for section, _, _ in entries), "yaml": self.text},
            files=[File("homebrew.yaml", self.text.encode())],
        )
