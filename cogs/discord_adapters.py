"""Conversions between Oddsmith's types and discord.py's, including errors."""

import asyncio
import io
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import aiohttp
import discord

from oddsmith.cogs.dispatcher import Download, report_bug
from oddsmith.cogs.rate_limits import RequestRejectedError
from oddsmith.cogs.reply import Button, ButtonId, ButtonPurpose, ChartImage, build_notice
from oddsmith.queries.catalog.context import MAX_ATTACHMENT_BYTES, Requester
from oddsmith.queries.commands.registry import find_command
from oddsmith.queries.responses.answer import File

# A host bot's defaults may allow mentions, so every send and edit passes this explicitly.
NO_MENTIONS = discord.AllowedMentions.none()
DELIVERY_ERRORS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
# Short enough for the second attempt to meet an interaction's deadline.
_RETRY_DELAY_SECONDS = 0.5
_STYLES = {ButtonPurpose.CONFIRM: discord.ButtonStyle.danger, ButtonPurpose.EDIT: discord.ButtonStyle.primary}
log = logging.getLogger(__name__)


def build_message_requester(message: discord.Message) -> Requester:
    """Return the requester for the author of `message`."""
    author = message.author
    is_manager = isinstance(author, discord.Member) and author.guild_permissions.manage_guild
    return _build_requester(message.guild.id if message.guild else None, author, is_manager)


def build_interaction_requester(interaction: discord.Interaction) -> Requester:
    """Return the requester for the user of `interaction`."""
    # Under a user install the guild is a stub, so only the interaction's own permissions are reliable.
    permissions = interaction.permissions
    return _build_requester(
        interaction.guild_id, interaction.user, permissions.manage_guild or permissions.administrator
    )


def _build_requester(server: int | None, user: discord.User | discord.Member, is_manager: bool) -> Requester:
    if server is None or not isinstance(user, discord.Member):
        return Requester(server, user.id)
    # `Member.roles` leaves out the roles that a stub guild lacks. A server's id is also @everyone's.
    return Requester(server, user.id, is_manager, frozenset((server, *user._roles)))


def build_download(attachments: Sequence[discord.Attachment], command_name: str = "") -> Download | None:
    """Return a function that downloads the attachment for `command_name`, or None if there is none."""
    return partial(_download, attachments, command_name) if attachments else None


async def _download(attachments: Sequence[discord.Attachment], command_name: str) -> File:
    attachment = attachments[0]
    command = find_command(command_name)
    if command and not command.takes_file:
        # The query will be refused, which does not require the file's content.
        return File(attachment.filename, b"")
    if len(attachments) > 1:
        raise RequestRejectedError(
            build_notice("bad input", "I read one file at a time. Ask again with one attachment.")
        )
    if attachment.size > MAX_ATTACHMENT_BYTES:
        limit = MAX_ATTACHMENT_BYTES // 2**20
        raise RequestRejectedError(
            build_notice("bad input", f"That file is too big: the limit is {limit} MB.")
        )
    try:
        return File(attachment.filename, await attachment.read())
    except DELIVERY_ERRORS:
        raise RequestRejectedError(
            build_notice("unavailable", "Discord didn't give me that file. Send it again.")
        ) from None


def build_uploads(files: Sequence[File], image: ChartImage | None = None) -> list[discord.File]:
    """Return `files`, and `image` if there is one, as discord.py files."""
    discord_files = [discord.File(io.BytesIO(file.content), file.name) for file in files]
    if image:
        discord_files.append(
            discord.File(io.BytesIO(image.file.content), image.file.name, description=image.alt_text)
        )
    return discord_files


def build_view(buttons: Sequence[Button]) -> discord.ui.View:
    """Return a stopped view that contains `buttons`."""
    view = discord.ui.View(timeout=None)
    for label, button_id in buttons:
        style = _STYLES.get(button_id.purpose, discord.ButtonStyle.secondary)
        view.add_item(discord.ui.Button(label=label, custom_id=button_id.custom_id, style=style))
    # Button presses are dispatched by custom id, so discord.py need not store the view.
    view.stop()
    return view


def extract_buttons(message: discord.Message) -> list[Button]:
    """Return the buttons of `message` that have an Oddsmith custom id."""
    return [
        Button(item.label or "", button_id)
        for row in message.components
        if isinstance(row, discord.ActionRow)
        for item in row.children
        if isinstance(item, discord.Button) and (button_id := ButtonId.parse(item.custom_id or ""))
    ]


def build_chart_edit(message: discord.Message, image: ChartImage) -> dict[str, Any]:
    """Return the arguments of an edit that replaces the Chart button of `message` with `image`."""
    buttons = [button for button in extract_buttons(message) if button.id.purpose is not ButtonPurpose.CHART]
    other_attachments = [file for file in message.attachments if file.filename != image.file.name]
    attachments = [*other_attachments, *build_uploads((), image)]
    return {"attachments": attachments, "view": build_view(buttons), "allowed_mentions": NO_MENTIONS}


async def send_with_retry[T](send: Callable[[], Awaitable[T]]) -> T:
    """Await `send()`, and once more after a 503 or a dropped connection, which discord.py does not retry.

    `send` must be idempotent, because Discord may have processed the first attempt.
    """
    try:
        return await send()
    except discord.DiscordServerError, aiohttp.ClientError, OSError:
        await asyncio.sleep(_RETRY_DELAY_SECONDS)
        return await send()


@contextmanager
def convert_errors_to_notices() -> Iterator[None]:
    """Convert an internal error, or Discord's permanent refusal of a reply, to `RequestRejectedError`."""
    try:
        yield
    except RequestRejectedError:
        raise
    except DELIVERY_ERRORS as error:
        if not isinstance(error, discord.HTTPException) or error.status not in (400, 413):
            raise
        message = f"Discord refused my reply (code {error.code}). It may be too big, or filtered by AutoMod."
        raise RequestRejectedError(build_notice("unavailable", message)) from None
    except Exception as error:
        raise RequestRejectedError(report_bug(error)) from None


@contextmanager
def log_and_suppress_errors() -> Iterator[None]:
    """Log any error without user input, and suppress it so that no host's error handler receives it."""
    try:
        yield
    except DELIVERY_ERRORS as error:
        # The error message may contain a URL with an interaction token.
        status, code = getattr(error, "status", "-"), getattr(error, "code", "-")
        log.warning(
            "Discord did not take a reply: %s, status %s, code %s", type(error).__name__, status, code
        )
    except Exception as error:
        report_bug(error)
