"""`dice import`: merging a YAML file, such as an export, into the saved homebrew."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from oddsmith.config.entries import Definitions
from oddsmith.config.storage.versions import Version
from oddsmith.config.text import decode_text
from oddsmith.config.yaml.reader import MAX_BYTES
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.layers import SETTINGS
from oddsmith.queries.catalog.validation.checksums import has_valid_checksum
from oddsmith.queries.catalog.validation.documents import (
    MAX_IMPORTED_VALUES,
    Document,
    add_line_numbers,
    parse_document,
)
from oddsmith.queries.catalog.validation.merging import (
    Difference,
    apply_changes,
    compute_differences,
    merge_definitions,
)
from oddsmith.queries.command import Request
from oddsmith.queries.commands.homebrew.changes import ChangeResult, build_change_result
from oddsmith.queries.commands.homebrew.parser import Subcommand, extract_yaml
from oddsmith.queries.commands.homebrew.presenter import format_names
from oddsmith.queries.commands.homebrew.saved_homebrew import Proposal, SavedHomebrew
from oddsmith.queries.commands.settings import decode_settings
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction

# An export holds the host's two files besides the saved homebrew, and re-indenting can lengthen those.
_MAX_EXPORT_BYTES = 5 * MAX_BYTES
_REPLACE_FLAG = re.compile(r"\A\s*replace(?!\S)", re.IGNORECASE)
_VERSION_HEADER = re.compile(r"(?:\s*+#.*+)*+\s*+version: ")


class ImportedFile(NamedTuple):
    """A parsed `document`, with the changes that it makes to settings and the names of those it does not."""

    document: Document
    setting_changes: Sequence[Difference]
    skipped_settings: Sequence[str]
    # Whether it is a complete, unedited export.
    is_backup: bool

    def build_proposal(self, homebrew: SavedHomebrew, base: Version) -> Proposal:
        """Merge the file into `base`, the current version of `homebrew`."""
        imported = self.document.definitions
        merged = apply_changes(merge_definitions(base.definitions, imported), self.setting_changes)
        if not self.is_backup:
            return Proposal(merged, imported=imported)
        # Copies of the entries that the host still provides could take the document past its size limit.
        layers = [layer.definitions for layer in reversed(homebrew.host_layers) if not layer.outage]
        no_definitions: Definitions = {}
        visible = reduce(merge_definitions, [*layers, base.definitions], no_definitions)
        changes = [change for change in compute_differences(visible, merged) if change.new]
        restored = apply_changes(base.definitions, [*changes, *self.setting_changes])
        return Proposal(restored, imported=imported, prevalidated=imported)


def parse_imported_file(content: bytes, homebrew: SavedHomebrew) -> ImportedFile:
    """Parse the YAML `content` that is to be merged into `homebrew`."""
    is_backup = has_valid_checksum(content)
    limits = (_MAX_EXPORT_BYTES, _MAX_EXPORT_BYTES) if is_backup else (MAX_IMPORTED_VALUES, MAX_BYTES)
    document = parse_document(content, homebrew.owner.origin, *limits)
    with add_line_numbers(document.tree):
        changes, skipped = decode_settings(document.settings, homebrew) if document.settings else ([], [])
    return ImportedFile(document, changes, skipped, is_backup)


class ImportQuery(NamedTuple):
    """Merge the YAML `content` into `homebrew`. With `may_replace`, entries in use may be overwritten."""

    homebrew: SavedHomebrew
    content: bytes
    may_replace: bool

    def compute(self, budget: Budget) -> ImportResult:
        """Validate and save the file within `budget`."""
        homebrew = self.homebrew
        homebrew.load_writable_version()
        file = parse_imported_file(self.content, homebrew)
        if not any(file.document.definitions.values()) and not file.document.settings:
            raise Refusal("There are no definitions in that YAML.")

        def build_proposal(base: Version) -> Proposal:
            """Return the proposal that merges the file into `base`."""
            return file.build_proposal(homebrew, base)._replace(may_replace=self.may_replace)

        with add_line_numbers(file.document.tree):
            saved = homebrew.save_change(build_proposal, budget)
        change = build_change_result(homebrew, saved, "merged with what was saved").add_dropped_keys()
        return ImportResult(change, file.skipped_settings)


class ImportResult(NamedTuple):
    """The saved `change`, and the names of the `skipped_settings` that belong to another server."""

    change: ChangeResult
    skipped_settings: Sequence[str]

    def present(self) -> Answer:
        """Describe the change, with the new value of each setting that it changed."""
        answer = self.change.present()
        notes = list(answer.notes)
        settings = [
            format_inline_code(f"{change.key}={change.new.data if change.new else 'default'}")
            for change in self.change.saved.differences
            if change.section == SETTINGS
        ]
        if settings:
            notes.append(f"Settings are now {join_with_conjunction(settings)}.")
        if self.skipped_settings:
            names = format_names(self.skipped_settings)
            notes.append(f"Not imported: {names}, which only the server that exported the file gets back.")
        return replace(answer, notes=notes)


def is_export(request: Request) -> bool:
    """Return whether the attachment of `request` opens as an export does, and so holds no stat blocks."""
    attachment = request.context.attachment
    return attachment is not None and _VERSION_HEADER.match(decode_text(attachment.content)) is not None


def parse_import(homebrew: SavedHomebrew, subcommand: Subcommand, request: Request) -> ImportQuery:
    """Parse the `subcommand` of a `request` to import into `homebrew`."""
    remainder, flag_count = _REPLACE_FLAG.subn("", subcommand.remainder)
    content = extract_yaml(request, remainder, subcommand.code_block)
    if content is None:
        raise Refusal("Attach a YAML file, or put the YAML in a code block after `import`.")
    return ImportQuery(homebrew, content, may_replace=bool(flag_count))
