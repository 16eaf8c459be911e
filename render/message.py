"""Rendering of an Answer or a Refusal as a Discord message. Only this module checks message length."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.config.text import sanitize_text
from oddsmith.queries.responses.answer import Answer, File
from oddsmith.queries.responses.errors import Refusal
from oddsmith.render.tables import PHONE_WIDTH, format_table
from oddsmith.render.terminal import format_terminal_text, format_wide_tables

MAX_MESSAGE_LENGTH = 2000
_OVERFLOW_NOTE = "This is too long for one message, so all of it is in the attached file."
_REST_ATTACHED_NOTE = "The rest is in the attached file."
_CODE_SPAN = re.compile(r"(`[^`\n]+`)")
# Emphasis, links, mentions, timestamps and emoji; and headings, quotes and lists at the start of a line.
_MARKUP = re.compile(r"[\\*_~|`\[\]]|<(?=[@#:/a-zA-Z])|:(?=//|[a-zA-Z_]\w*:)|^[#>-]", re.MULTILINE)


class Message(NamedTuple):
    """The content and attachments of a Discord message."""

    content: str
    files: Sequence[File] = ()


def escape_markdown(text: str) -> str:
    """Escape Markdown and mentions in `text`, except the Markdown inside inline code."""
    parts = _CODE_SPAN.split(sanitize_text(text))
    parts[::2] = (_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2])
    return _escape_mentions("".join(parts))


def render_answer(answer: Answer) -> Message:
    """Return `answer` as a message, moving content that does not fit into an attachment."""
    headline = "\n".join(
        [f"**{escape_markdown(answer.headline)}**", *map(escape_markdown, answer.describe_alternatives())]
    )
    footer = f"-# {escape_markdown(answer.reading)}" if answer.reading else ""
    tables = "\n\n".join(format_table(table, PHONE_WIDTH) for table in answer.tables)
    notes = escape_markdown("\n".join([*answer.notes, *answer.narrow_notes]))
    parts = (headline, _format_code_block(tables), _format_code_block(answer.listing), notes, footer)
    content = "\n".join(filter(None, parts))
    if _is_within_limit(content):
        return Message(content, answer.files)
    if tables and answer.listing:
        content = "\n".join(
            filter(None, (headline, _format_code_block(tables), notes, _REST_ATTACHED_NOTE, footer))
        )
        if _is_within_limit(content):
            return Message(content, (File("listing.txt", answer.listing.encode()), *answer.files))
    return _build_file_message(format_terminal_text(answer), headline, footer, answer.files)


def render_wide_tables(answer: Answer) -> Message:
    """Return the wide tables of `answer` as a code block, or as an attachment if they do not fit."""
    text = format_wide_tables(answer)
    return (
        Message(_format_code_block(text))
        if _is_within_limit(_format_code_block(text))
        else _build_file_message(text)
    )


def render_refusal(refusal: Refusal, prefix: str = "!") -> Message:
    """Return `refusal` as a message, with `prefix` in its examples."""
    lines = refusal.format_lines(prefix)
    message, *footer_lines = map(escape_markdown, lines)
    content = "\n".join([message, *(f"-# {line}" for line in footer_lines)])
    if _is_within_limit(content):
        return Message(content, refusal.files)
    return _build_file_message("\n".join(lines), message.partition("\n")[0], files=refusal.files)


def append_note(content: str, note: str) -> str | None:
    """Return `content` with `note` as a footer line, or None if that exceeds the length limit."""
    extended = f"{content}\n-# {note}"
    return extended if _is_within_limit(extended) else None


def _build_file_message(
    text: str, headline: str = "", footer: str = "", files: Sequence[File] = ()
) -> Message:
    forms = ((headline, _OVERFLOW_NOTE, footer), (headline, _OVERFLOW_NOTE), (_OVERFLOW_NOTE,))
    content = next(filter(_is_within_limit, ("\n".join(filter(None, form)) for form in forms)))
    return Message(content, (File("answer.txt", text.encode()), *files))


def _is_within_limit(content: str) -> bool:
    # Count UTF-16 code units, the strictest measure that Discord might use.
    return len(content.encode("utf-16-le")) <= 2 * MAX_MESSAGE_LENGTH


def _format_code_block(text: str) -> str:
    unfenced = _escape_mentions(sanitize_text(text).rstrip()).replace("``", "`\u200b`\u200b")
    return f"```\n{unfenced}\n```" if text else ""


def _escape_mentions(text: str) -> str:
    """Disable the mentions in `text`, in case it is copied or relayed. The bot's sends also forbid them."""
    return re.sub(r"@(?=everyone|here|[!&]?\d)", "@\u200b", text) if "@" in text else text
