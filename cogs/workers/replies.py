"""Conversion of an Answer or a Refusal to a Reply, with its message, buttons and chart."""

import pickle
from collections.abc import Sequence
from hashlib import blake2b

from oddsmith.cogs.reply import (
    MAX_CUSTOM_ID_LENGTH,
    Button,
    ButtonId,
    ButtonPurpose,
    EditorModal,
    Reply,
    Status,
    extract_command_name,
)
from oddsmith.queries import Answer, Refusal
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.commands.registry import find_command
from oddsmith.queries.responses.answer import File, Suggestion
from oddsmith.queries.responses.errors import PermissionDeniedError, UnavailableError
from oddsmith.queries.responses.formatting import truncate_text
from oddsmith.render.message import render_answer, render_refusal
from oddsmith.render.terminal import format_wide_tables

_MAX_LABEL_LENGTH = 80
# Discord shows 25 buttons, and a reply has others too.
_MAX_SUGGESTIONS = 15


def build_refusal_reply(refusal: Refusal, context: Context) -> Reply:
    """Return the reply for `refusal`, with a button for each suggestion."""
    statuses: dict[type[Refusal], Status] = {PermissionDeniedError: "denied", UnavailableError: "unavailable"}
    button_ids = _ButtonIdFactory(context)
    buttons = _build_suggestion_buttons(refusal.suggestions, button_ids, context, once=False)
    message = render_refusal(refusal, context.prefix)
    return Reply(statuses.get(type(refusal), "bad input"), message, buttons, long_lines=button_ids.long_lines)


def build_answer_reply(answer: Answer, line: str, context: Context) -> Reply:
    """Return the reply for `answer`, whose chart, table and edit buttons rerun `line`."""
    button_ids = _ButtonIdFactory(context)
    message = render_answer(answer)
    buttons = _build_suggestion_buttons(answer.suggestions, button_ids, context, once=answer.once)
    # Chart and table buttons rerun the query, which is impossible for a roll, a change or an attachment.
    if answer.once or context.attachment:
        if answer.wide_tables and not message.files:
            message = message._replace(files=[File("table.txt", format_wide_tables(answer).encode())])
    elif answer.chart or answer.wide_tables:
        fingerprint = compute_fingerprint(answer)
        if answer.chart:
            buttons.append(Button("Chart", button_ids.create(ButtonPurpose.CHART, line, fingerprint)))
        if answer.wide_tables:
            buttons.append(Button("Full table", button_ids.create(ButtonPurpose.TABLE, line, fingerprint)))
    for action in answer.actions:
        purpose = ButtonPurpose.CONFIRM if action.dangerous else ButtonPurpose.ACTION
        buttons.append(
            Button(truncate_text(action.label, _MAX_LABEL_LENGTH), button_ids.create(purpose, action.line))
        )
    editor = None
    if answer.editor and not answer.once:
        editor = EditorModal(
            answer.editor.title,
            answer.editor.text,
            button_ids.create(ButtonPurpose.MODAL, answer.editor.line),
        )
        buttons.append(
            Button(
                "Edit" if answer.editor.text else "Open the form", button_ids.create(ButtonPurpose.EDIT, line)
            )
        )
    chart = pickle.dumps(answer.chart) if answer.chart and answer.show_chart else None
    return Reply("answered", message, buttons, chart, editor, answer.once, button_ids.long_lines)


class _ButtonIdFactory:
    """Creates the button ids of one reply, and collects the lines that are too long for an id."""

    def __init__(self, context: Context) -> None:
        self.requester = context.requester
        self.long_lines: dict[str, str] = {}

    def create(self, purpose: ButtonPurpose, line: str, fingerprint: str = "") -> ButtonId:
        """Return a button id for `line`, or for its storage key if `line` does not fit."""
        button_id = ButtonId(purpose, self.requester.user or 0, fingerprint, line.strip())
        if line.isprintable() and len(button_id.custom_id.encode()) <= MAX_CUSTOM_ID_LENGTH:
            return button_id
        key = _compute_digest((self.requester.server, self.requester.user, line), 16)
        self.long_lines[key] = line
        return button_id._replace(line=f"#{key}")


def _build_suggestion_buttons(
    suggestions: Sequence[Suggestion], button_ids: _ButtonIdFactory, context: Context, *, once: bool
) -> list[Button]:
    """Return a button for each of `suggestions`. `once` means that the reply is a roll or a change."""
    # Keyed by line, because Discord rejects a message in which two buttons share an id.
    buttons: dict[str, Button] = {}
    for suggestion in suggestions[:_MAX_SUGGESTIONS]:
        line = suggestion.line.strip()
        command = find_command(extract_command_name(line))
        if command is None or (once and command.name == "roll"):
            continue
        if once:
            purpose = ButtonPurpose.FOLLOW_UP
        elif context.attachment and command.takes_file:
            purpose = ButtonPurpose.FILE_SUGGESTION
        else:
            purpose = ButtonPurpose.SUGGESTION
        label = truncate_text(" ".join((suggestion.meaning or line).split()), _MAX_LABEL_LENGTH)
        buttons.setdefault(line, Button(label, button_ids.create(purpose, line)))
    return list(buttons.values())


def compute_fingerprint(answer: Answer) -> str:
    """Return a digest of `answer`, with which a button detects that a definition has changed it."""
    tables = [(table.header, list(table.rows)) for table in (*answer.tables, *answer.wide_tables)]
    return _compute_digest((answer.headline, tables, answer.chart.alt_text if answer.chart else ""), 4)


def _compute_digest(data: object, size: int) -> str:
    return blake2b(ascii(data).encode(), digest_size=size).hexdigest()
