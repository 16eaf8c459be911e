"""Dispatch of the subcommands of `dice` and `group`, and the inputs that each accepts."""

import re
from collections.abc import Iterable

from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.command import Request
from oddsmith.queries.commands.homebrew.forget import parse_forget
from oddsmith.queries.commands.homebrew.history import HistoryQuery, UndoQuery
from oddsmith.queries.commands.homebrew.listing import ListQuery
from oddsmith.queries.commands.homebrew.lookup import build_unknown_name_error, find_named_entries
from oddsmith.queries.commands.homebrew.parser import MINE, REVISION, Subcommand, parse_subcommand
from oddsmith.queries.commands.homebrew.saved_homebrew import SavedHomebrew
from oddsmith.queries.commands.homebrew.storage_errors import StorageQuery, convert_storage_errors
from oddsmith.queries.parsing.options import CHART
from oddsmith.queries.responses.errors import Refusal, suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
from oddsmith.queries.responses.result import Query
lazy from oddsmith.queries.commands.homebrew.add import parse_add, parse_remove
lazy from oddsmith.queries.commands.homebrew.edit import parse_edit
lazy from oddsmith.queries.commands.homebrew.export import ExportQuery
lazy from oddsmith.queries.commands.homebrew.importing import is_export, parse_import
lazy from oddsmith.queries.commands.homebrew.paste import parse_paste
lazy from oddsmith.queries.commands.homebrew.show import parse_show

# The inputs that each verb accepts.
INPUTS_BY_VERB = {
    "list": {"section"},
    "show": {"section", "text", "chart"},
    "add": {"section", "text", "block"},
    "remove": {"section", "text"},
    "edit": {"section", "text", "block", "attachment", "revision"},
    "import": {"text", "block", "attachment"},
    "export": {"section"},
    "undo": {"text"},
    "history": set(),
    "forget": {"text"},
}


def parse_homebrew_query(request: Request, section: str | None = None) -> StorageQuery:
    """Parse `request` as a `dice` command, or as one that is restricted to `section`."""
    subcommand = parse_subcommand(request.raw_text, INPUTS_BY_VERB, request.catalog, section)
    subcommand = subcommand._replace(verb=subcommand.verb or _infer_verb(request, subcommand))
    reject_unsupported_inputs(request, subcommand)
    with convert_storage_errors():
        return StorageQuery(_build_query(request, subcommand))


def _build_query(request: Request, subcommand: Subcommand) -> Query:
    homebrew = SavedHomebrew(request.context, subcommand.options[MINE])
    match subcommand.verb:
        case "list":
            return ListQuery(homebrew, request.catalog, subcommand.section)
        case "history":
            return HistoryQuery(homebrew)
        case "undo":
            return UndoQuery(homebrew, subcommand.text)
        case "forget":
            return parse_forget(homebrew, subcommand)
        case "export":
            return ExportQuery(homebrew, subcommand.section)
        case "show":
            return parse_show(homebrew, subcommand, request.catalog)
        case "edit":
            return parse_edit(homebrew, subcommand, request)
    if subcommand.verb == "add":
        return parse_add(homebrew, subcommand)
    if subcommand.verb == "remove":
        return parse_remove(homebrew, subcommand, request.catalog)
    paste_query = None if is_export(request) else parse_paste(homebrew, subcommand, request)
    return paste_query or parse_import(homebrew, subcommand, request)


def _infer_verb(request: Request, subcommand: Subcommand) -> str:
    if not subcommand.text:
        return "list"
    if find_named_entries(request.catalog.find, subcommand.section, subcommand.text):
        return "show"
    prefix, first_word = request.context.prefix, subcommand.text.split()[0]
    if hint := suggest_closest_match(first_word, INPUTS_BY_VERB):
        raise Refusal(f"I don't understand {format_inline_code(first_word)}.{hint}", first_word)
    if re.match(r"[0-9]*d[0-9]", first_word, re.IGNORECASE):
        examples = (
            format_inline_code(f"{prefix}{command} {subcommand.text}") for command in ("roll", "odds")
        )
        raise Refusal(
            f"This command saves dice under a name. You may want {join_with_conjunction(examples, 'or')}."
        )
    raise build_unknown_name_error(request.catalog, subcommand.section, subcommand.text)


def reject_unsupported_inputs(request: Request, subcommand: Subcommand) -> None:
    """Raise `Refusal` if `request` or `subcommand` has an input that the verb does not accept."""
    verb, accepted_inputs, prefix = subcommand.verb, INPUTS_BY_VERB[subcommand.verb], request.context.prefix
    if subcommand.section and "section" not in accepted_inputs:
        raise Refusal(f"{format_inline_code(verb)} is for all your homebrew at once: `{prefix}dice {verb}`.")
    for name, is_given in (
        ("attachment", request.context.attachment),
        ("block", subcommand.code_block is not None),
    ):
        if is_given and name not in accepted_inputs:
            raise Refusal(f"To bring in YAML from a file or a code block, use `{prefix}dice import`.")
    if subcommand.text and "text" not in accepted_inputs:
        raise Refusal(
            f"{format_inline_code(verb)} takes nothing more, so not {format_inline_code(subcommand.text)}.",
            subcommand.text,
        )
    for option in (CHART, REVISION):
        if option in subcommand.options and option.name not in accepted_inputs:
            raise Refusal(
                f"{format_inline_code(option.name)} does not go with {format_inline_code(verb)}.", option.name
            )


def list_completion_words(catalog: Catalog, sections: Iterable[str] = SECTIONS) -> list[str]:
    """Return the verbs, and the names of the entries of `catalog` in `sections`."""
    return [
        *INPUTS_BY_VERB,
        *(name for section in sections if section != "cancels" for name in catalog.list_names(section)),
    ]
