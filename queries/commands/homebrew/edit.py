"""The `dice edit` subcommand. An edit is applied as a diff to the latest version, keeping others' changes."""

from typing import NamedTuple

from oddsmith.config.entries import Definitions, normalize_name
from oddsmith.config.storage.versions import EMPTY_VERSION, Version
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.validation.documents import (
    MAX_IMPORTED_VALUES,
    add_line_numbers,
    parse_document,
    serialize_document,
)
from oddsmith.queries.catalog.validation.merging import (
    apply_changes,
    compute_differences,
    find_conflicts,
    merge_definitions,
)
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.command import Request
from oddsmith.queries.commands.homebrew.changes import ChangeResult, build_change_result
from oddsmith.queries.commands.homebrew.lookup import (
    build_unknown_name_error,
    find_named_entries,
    list_sections,
)
from oddsmith.queries.commands.homebrew.parser import REVISION, Subcommand, extract_yaml
from oddsmith.queries.commands.homebrew.presenter import format_names
from oddsmith.queries.commands.homebrew.saved_homebrew import Proposal, SavedHomebrew
from oddsmith.queries.commands.homebrew.storage_errors import convert_storage_errors
from oddsmith.queries.parsing.tokenizer import unquote
from oddsmith.queries.responses.answer import Answer, Editor, File
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

MAX_EDITOR_LENGTH = 4_000
_EMPTY_TEMPLATE = (
    "dice:\n  # One die a line, without the #:\n  # wild: 2d8kh1\n  # loaded: [1, 2, 3, 4, 5, 6, 6]\n"
)


class OpenEditorQuery(NamedTuple):
    """A request to open an entry, a section or all of `homebrew` in the editor."""

    homebrew: SavedHomebrew
    section: str | None
    # Empty to edit the whole section, or the whole document.
    name: str

    def compute(self, budget: Budget) -> EditorText:
        """Return the YAML to edit. Raise `Refusal` if it exceeds the length of Discord's form."""
        homebrew, section, name = self.homebrew, self.section, ""
        version = homebrew.load_writable_version()
        selected_definitions = _select_definitions(version.definitions, section, "")
        if self.name:
            # A bundled or host entry is opened as the starting point for a copy.
            catalog = homebrew.build_catalog(version)
            if not (matches := find_named_entries(catalog.find, section, self.name)):
                raise build_unknown_name_error(catalog, section, self.name)
            section, entry = matches[0]
            name, selected_definitions = entry.name, {section: {normalize_name(entry.name): entry}}
        template = _EMPTY_TEMPLATE if section in (None, "dice") else f"{section}:\n"
        text = (
            serialize_document(selected_definitions, versioned=False)
            if any(selected_definitions.values())
            else template
        )
        if (
            len(text.encode("utf-16-le")) > 2 * MAX_EDITOR_LENGTH
            and homebrew.context.requester.user is not None
        ):
            single_entry_hint = (
                "" if name else f"Edit one entry, as in {homebrew.format_example('edit', 'NAME')}. "
            )
            raise Refusal(
                f"That is too long for Discord's form, "
                f"which holds {MAX_EDITOR_LENGTH:,} characters. {single_entry_hint}"
                f"For more, change the file from {homebrew.format_example('export')}"
                f" and send it with {homebrew.format_example('import')}."
            )
        return EditorText(homebrew, section, name, text, version)


class EditorText(NamedTuple):
    """The YAML `text` to edit, and the `version` that it was taken from."""

    homebrew: SavedHomebrew
    section: str | None
    name: str
    text: str
    version: Version

    def present(self) -> Answer:
        """Return an answer that opens the editor, or that lists the YAML in a terminal."""
        homebrew, section, name, text, version = self
        scope = (SECTIONS[section].noun if section else "", f'"{name}"' if name else "")
        line = homebrew.format_command("edit", *scope, f"revision={version.stamp}")
        subject = (
            format_inline_code(name)
            if name
            else f"the {section or 'homebrew'} saved for {homebrew.owner_label}"
        )
        in_terminal = homebrew.context.requester.user is None
        return Answer(
            headline=f"Edit {subject}.",
            listing=text if in_terminal else "",
            notes=[f"Change this in a file, then run `oddsmith --file FILE {line}`."] if in_terminal else [],
            reading="an entry that you delete from the text is removed"
            " · comments are not kept, so use `about`",
            values={"yaml": text, "line": line, "revision": version.number},
            editor=Editor(f"Edit {name or section or 'homebrew'}", text, line),
        )


class SaveEditQuery(NamedTuple):
    """A request to save `content`, the YAML that was submitted from the editor."""

    homebrew: SavedHomebrew
    section: str | None
    name: str
    # The stamp of the version that the editor was opened on.
    stamp: str
    content: bytes

    def compute(self, budget: Budget) -> ChangeResult:
        """Validate and save the edit within `budget`. A refusal carries the submitted YAML as a file."""
        homebrew = self.homebrew
        try:
            with convert_storage_errors():
                homebrew.load_writable_version()
                edited, tree, settings = parse_document(
                    self.content, homebrew.owner.origin, MAX_IMPORTED_VALUES
                )
                with add_line_numbers(tree):
                    if settings:
                        raise settings.build_error(f"Change these with `{homebrew.context.prefix}settings`.")
                    saved = homebrew.save_change(lambda base: self._build_proposal(base, edited), budget)
        except Refusal as refusal:
            # The form has closed, so this is the only copy of the submitted text.
            refusal.files = (File("unsaved.yaml", self.content),)
            raise
        return build_change_result(homebrew, saved)

    def _build_proposal(self, base: Version, edited: Definitions) -> Proposal:
        original = _load_definitions_at(self.homebrew, base, self.stamp)
        selected_definitions = _select_definitions(original, self.section, normalize_name(unquote(self.name)))
        changes = compute_differences(
            original,
            merge_definitions(apply_changes(original, compute_differences(selected_definitions, {})), edited),
        )
        if conflicts := find_conflicts(changes, base.definitions):
            names = format_names([change.name for change in conflicts])
            raise Refusal(f"Someone changed {names} while you were editing, so your edit was not saved.")
        return Proposal(apply_changes(base.definitions, changes))


def parse_edit(
    homebrew: SavedHomebrew, subcommand: Subcommand, request: Request
) -> OpenEditorQuery | SaveEditQuery:
    """Parse `subcommand` into a query that opens the editor on `homebrew`, or saves the YAML in `request`."""
    content = extract_yaml(request, "", subcommand.code_block)
    if content is None and REVISION not in subcommand.options:
        return OpenEditorQuery(homebrew, subcommand.section, subcommand.text)
    if content is None or REVISION not in subcommand.options:
        edit_example, import_example = homebrew.format_example("edit"), homebrew.format_example("import")
        raise Refusal(f"Start with {edit_example} alone. To bring in a file, use {import_example}.")
    stamp = subcommand.options[REVISION]
    return SaveEditQuery(homebrew, subcommand.section, subcommand.text, stamp, content)


def _select_definitions(definitions: Definitions, section: str | None, key: str) -> Definitions:
    return {
        section_name: {
            name: entry for name, entry in definitions.get(section_name, {}).items() if key in ("", name)
        }
        for section_name in list_sections(section)
    }


def _load_definitions_at(homebrew: SavedHomebrew, current: Version, stamp: str) -> Definitions:
    for version in (current, EMPTY_VERSION):
        if stamp == version.stamp:
            return version.definitions
    for change in homebrew.load_history():
        if (
            change.stamp == stamp
            and (definitions := homebrew.document.load_before_change(change.number + 1)) is not None
        ):
            return definitions
    raise Refusal(
        f"Too much has changed since that edit began. Start again with {homebrew.format_example('edit')}."
    )
