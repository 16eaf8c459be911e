"""The `validate` command, which checks homebrew YAML without saving it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from oddsmith.config.entries import Definitions
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.context import MAX_ATTACHMENT_BYTES, Context
from oddsmith.queries.catalog.layers import Layer
from oddsmith.queries.catalog.sources import load_file_layers
from oddsmith.queries.catalog.validation.merging import iter_entries
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.homebrew.parser import extract_yaml, split_code_block
from oddsmith.queries.commands.homebrew.presenter import format_entry_counts
from oddsmith.queries.commands.homebrew.saved_homebrew import SavedHomebrew
from oddsmith.queries.commands.homebrew.storage_errors import StorageQuery
from oddsmith.queries.parsing.tokenizer import unquote
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
lazy from oddsmith.queries.catalog.validation import changes, documents
lazy from oddsmith.queries.commands.homebrew.importing import parse_imported_file

_ORIGIN = "in this file"


class ValidateQuery(NamedTuple):
    """A request to validate the YAML `content` against `homebrew`."""

    homebrew: SavedHomebrew
    content: bytes
    # The file that `content` was loaded from, if the operator gave a path in the terminal.
    path: Path | None

    def compute(self, budget: Budget) -> ValidateResult:
        """Validate the content within `budget`, as a configuration file if it is one, else as an import."""
        homebrew = self.homebrew
        if self.path and (base_layers := _load_base_layers(self.path, homebrew.context)) is not None:
            return ValidateResult(
                homebrew, changes.parse_and_validate_file(self.content, _ORIGIN, base_layers), True
            )
        file = parse_imported_file(self.content, homebrew)
        saved = homebrew.load_version()
        with documents.add_line_numbers(file.document.tree):
            homebrew.validate(saved.definitions, file.build_proposal(homebrew, saved), budget)
        return ValidateResult(homebrew, file.document.definitions, False)


class ValidateResult(NamedTuple):
    """The `definitions` of a valid document."""

    homebrew: SavedHomebrew
    definitions: Definitions
    is_config_file: bool

    def present(self) -> Answer:
        """Return an answer that counts the valid entries."""
        entries = list(iter_entries(self.definitions))
        if self.is_config_file:
            footer = "checked as a file of the config folder"
        else:
            footer = f"checked as {self.homebrew.format_example('import')} would, and nothing was saved"
        return Answer(
            headline=f"That is valid homebrew, "
            f"and holds {format_entry_counts(section for section, _, _ in entries)}.",
            reading=footer,
            values={"valid": True, "count": len(entries), "names": [entry.name for _, _, entry in entries]},
        )


def _parse_query(request: Request) -> StorageQuery:
    """Parse `request` into a query for its attachment, code block, inline YAML or file path."""
    remainder, block = split_code_block(request.raw_text)
    path = _parse_operator_path(request, remainder, block)
    content = _load_file_content(path) if path else extract_yaml(request, remainder, block) or b""
    return StorageQuery(ValidateQuery(SavedHomebrew(request.context), content, path))


def _parse_operator_path(request: Request, remainder: str, block: str | None) -> Path | None:
    """Return `remainder` as a path, or None if YAML was given. Only the operator may give a path.

    Raise `Refusal` for any other requester, or if the context has no settings.
    """
    context = request.context
    if context.attachment or block is not None or ": " in remainder or "\n" in remainder:
        return None
    if context.requester.is_operator and context.settings:
        return Path(unquote(remainder))
    raise Refusal("Attach the YAML file, or put the YAML in a code block.")


def _load_base_layers(path: Path, context: Context) -> Sequence[Layer] | None:
    """Return the layers beneath `path` if it is a file of a configuration directory, or else None."""
    assert context.settings
    path = path.absolute()
    if path.parent.name == "servers":
        return load_file_layers(Context(settings=replace(context.settings, config_dir=path.parents[1])))
    return () if path.resolve() == (context.settings.config_dir / "dice.yaml").resolve() else None


def _load_file_content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_ATTACHMENT_BYTES)
    except (OSError, ValueError) as error:
        raise Refusal(
            f"I can't read {format_inline_code(str(path))}: {getattr(error, 'strerror', error)}."
        ) from None


COMMAND = Command(
    name="validate",
    topic=Topic.HOMEBREW,
    summary="Check homebrew YAML without saving it",
    usage="YAML",
    parse=_parse_query,
    examples=[Example("validate dice: {wild: 2d8kh1, loaded: [1, 2, 6, 6]}", "checks two dice")],
    details=["Attach a file, or use a code block. In a terminal, give the file's path."],
    takes_file=True,
    is_verbatim=True,
)
