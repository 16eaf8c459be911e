"""Extraction of text and attachments from every part of a Discord message."""

import copy
import mimetypes
from collections.abc import Iterable, Iterator, Sequence

import discord

from oddsmith.cogs.discord_adapters import DELIVERY_ERRORS
from oddsmith.config.text import decode_text
from oddsmith.queries.pipeline import MAX_LINE_LENGTH

# Discord's clients turn a paste of more than 2,000 characters into an attachment of this name.
_PASTE_FILENAME = "message.txt"
# UTF-8 takes up to four bytes for a character.
_MAX_PASTE_BYTES = 4 * MAX_LINE_LENGTH
_MEDIA_TYPES = ("image/", "video/", "audio/")


def extract_text(message: discord.Message) -> str:
    """Return the content, embeds and Components V2 text of `message` and of any message that it forwards."""
    parts: list[str | None] = []
    for source in _list_sources(message):
        parts.append(source.content)
        for embed in source.embeds:
            parts += _iter_embed_text(embed)
        parts += _iter_component_text(source.components)
    return "\n".join(filter(None, parts))


def list_documents(message: discord.Message) -> list[discord.Attachment]:
    """Return the attachments of `message`, forwarded ones included, that are not images, video or audio."""
    return [
        attachment
        for source in _list_sources(message)
        for attachment in source.attachments
        if not _get_content_type(attachment).startswith(_MEDIA_TYPES)
    ]


async def download_paste(documents: Sequence[discord.Attachment]) -> str | None:
    """Return the text of a long paste, or None if `documents` is anything else or cannot be downloaded."""
    if len(documents) != 1 or documents[0].filename != _PASTE_FILENAME:
        return None
    if documents[0].size > _MAX_PASTE_BYTES:
        return None
    try:
        return decode_text(await documents[0].read()).strip()
    except DELIVERY_ERRORS:
        return None


async def inline_paste(message: discord.Message) -> discord.Message:
    """Return a copy of `message` with its long paste as content, or `message` if it is not only a paste."""
    if message.content or message.message_snapshots:
        return message
    text = await download_paste(list_documents(message))
    if text is None:
        return message
    inlined = copy.copy(message)
    inlined.content, inlined.attachments = text, []
    return inlined


def _list_sources(message: discord.Message) -> list[discord.Message | discord.MessageSnapshot]:
    return [message, *message.message_snapshots]


def _get_content_type(attachment: discord.Attachment) -> str:
    return attachment.content_type or mimetypes.guess_file_type(attachment.filename)[0] or ""


def _iter_embed_text(embed: discord.Embed) -> Iterator[str | None]:
    # The first line must be the heading. Above a title, the author is usually the user who ran the command.
    yield embed.title or embed.author.name
    yield embed.description
    for field in embed.fields:
        yield field.name
        yield field.value
    if embed.title:
        yield embed.author.name


def _iter_component_text(components: Iterable[discord.Component]) -> Iterator[str]:
    for component in components:
        if isinstance(component, discord.TextDisplay):
            yield component.content
        elif isinstance(component, discord.Container | discord.SectionComponent):
            yield from _iter_component_text(component.children)
