"""Replies to prefix commands, which are updated when the command message is edited."""

import logging
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import discord

from oddsmith.cogs import avrae
from oddsmith.cogs.addressing import AddressedLine, PrefixCache
from oddsmith.cogs.discord_adapters import (
    NO_MENTIONS,
    build_chart_edit,
    build_download,
    build_message_requester,
    build_uploads,
    build_view,
    convert_errors_to_notices,
    log_and_suppress_errors,
    send_with_retry,
)
from oddsmith.cogs.dispatcher import Dispatcher, Download, Job
from oddsmith.cogs.message_content import download_paste, extract_text, list_documents
from oddsmith.cogs.rate_limits import RequestRejectedError, TokenBucket
from oddsmith.cogs.reply import ButtonPurpose, Reply, build_notice, extract_command_name
from oddsmith.cogs.reply_states import MAX_TRACKED_REPLIES, ReplyState, ReplyStateCache
from oddsmith.cogs.workers import jobs
from oddsmith.queries.catalog.context import Requester
from oddsmith.queries.commands.registry import find_command
from oddsmith.render.message import append_note

_NOTICE_INTERVAL_SECONDS = 10
_MAX_CONCURRENT_NOTICES = 1000
_NOT_REPEATABLE_NOTICE = build_notice(
    "denied", "A roll or a change stands as it was first sent. Send a new message for another."
)
_NO_ATTACH_PERMISSION_NOTE = "I may not attach files here. Use the slash command, or give me Attach Files."
# Sent as a reply with no arguments, these commands analyze the roll in the referenced message.
_QUOTED_ROLL_COMMANDS = ("odds", "prob", "lucky")
log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Exchange:
    """A query message and its reply. Only a hash of the text is stored."""

    text_hash: int | None = None
    reply_id: int | None = None
    reply_state: ReplyState = field(default_factory=ReplyState)


class MessageHandler:
    """Answers command messages, and tracks the most recent ones in order to handle their edits."""

    def __init__(self, dispatcher: Dispatcher, prefixes: PrefixCache, reply_states: ReplyStateCache) -> None:
        self._dispatcher, self._prefixes, self._reply_states = dispatcher, prefixes, reply_states
        self._exchanges: OrderedDict[int, _Exchange] = OrderedDict()
        # The outcome of an older message is unknown. It may have been a roll, so its edits are ignored.
        self._max_evicted_id = discord.utils.time_snowflake(discord.utils.utcnow())
        self._notice_bucket = TokenBucket(1, _NOTICE_INTERVAL_SECONDS)
        self._notices_in_progress = 0

    async def handle(self, message: discord.Message, addressed: AddressedLine) -> None:
        """Answer the new or edited `message`. An edit that keeps the text, such as a pin, is ignored."""
        if addressed.ownership is avrae.Ownership.AVRAE:
            return
        exchange = self._exchanges.get(message.id)
        if exchange is None and message.edited_at and message.id <= self._max_evicted_id:
            return
        if not _can_send(message):
            log.info("No permission to send in channel %s", message.channel.id)
            return
        exchange = exchange or self._track_exchange(message.id)
        text_hash = hash((addressed.line, *(attachment.id for attachment in message.attachments)))
        if text_hash != exchange.text_hash:
            exchange.text_hash = text_hash
            await self._dispatcher.spawn(self._answer(message, addressed, exchange))

    def _track_exchange(self, message_id: int) -> _Exchange:
        if len(self._exchanges) >= MAX_TRACKED_REPLIES:
            self._max_evicted_id = max(self._max_evicted_id, self._exchanges.popitem(last=False)[0])
        return self._exchanges.setdefault(message_id, _Exchange())

    async def _answer(self, message: discord.Message, addressed: AddressedLine, exchange: _Exchange) -> None:
        requester, state = build_message_requester(message), exchange.reply_state
        is_shared = addressed.ownership is avrae.Ownership.SHARED
        with log_and_suppress_errors():
            try:
                with convert_errors_to_notices(), self._dispatcher.rate_limits.admit(requester):
                    async with state.lock:
                        if state.once:
                            raise RequestRejectedError(_NOT_REPEATABLE_NOTICE)
                        reply = await self._ask(message, addressed, requester)
                        if is_shared and reply.status != "answered":
                            return
                        state.once, state.prefix = reply.once, addressed.prefix
                        state.attachments = (
                            list_documents(message) if reply.has_button(ButtonPurpose.FILE_SUGGESTION) else ()
                        )
                        state.revision += 1
                        revision = state.revision
                        sent = await _send_with_fallback(message, reply, exchange.reply_id)
                        exchange.reply_id = sent.id
                        self._reply_states.store(sent.id, state)
                    await self._dispatcher.store_long_lines(reply, requester)
            except RequestRejectedError as rejection:
                if not is_shared:
                    await self._send_rejection(message, rejection.reply)
                return
            if reply.chart and _get_permissions(message).attach_files:
                await self._attach_chart(sent, reply, requester, state, revision)

    async def _ask(self, message: discord.Message, addressed: AddressedLine, requester: Requester) -> Reply:
        job, download = await _build_job(message, addressed)
        context = self._dispatcher.build_context(
            requester, addressed.prefix, is_avrae_present=avrae.is_present(message.guild)
        )
        reply = await self._dispatcher.ask(job, context, download)
        if reply.once:
            self._prefixes.invalidate(requester.server)
        return reply

    async def _attach_chart(
        self, sent: discord.Message, reply: Reply, requester: Requester, state: ReplyState, revision: int
    ) -> None:
        """Attach the chart of `reply` to the message `sent`. On failure, its Chart button remains."""
        assert reply.chart is not None
        with (
            suppress(RequestRejectedError, discord.NotFound),
            self._dispatcher.reserve_chart_slot(requester, is_optional=reply.has_button(ButtonPurpose.CHART)),
        ):
            image = await self._dispatcher.render_chart(reply.chart, requester)
            async with state.lock:
                if state.revision == revision:
                    await send_with_retry(lambda: sent.edit(**build_chart_edit(sent, image)))

    async def _send_rejection(self, message: discord.Message, reply: Reply) -> None:
        """Send the rejection notice `reply`, rate-limited so that a flood of queries is not amplified."""
        if (
            self._notice_bucket.get_wait_seconds(message.author.id, 1) > 0
            or self._notices_in_progress >= _MAX_CONCURRENT_NOTICES
        ):
            return
        self._notice_bucket.spend(message.author.id, 1)
        log.info("Turned away in server %s: %s", message.guild and message.guild.id, reply.status)
        self._notices_in_progress += 1
        try:
            await _send_with_fallback(message, reply, None)
        finally:
            self._notices_in_progress -= 1


async def _build_job(message: discord.Message, addressed: AddressedLine) -> tuple[Job, Download | None]:
    """Return the job that answers the line `addressed` of `message`, and the download of its file."""
    line, documents = addressed.line, list_documents(message)
    if message.message_snapshots and not line:
        # Another user wrote the forwarded text, so it is never run as a command.
        return partial(jobs.answer_quoted_roll, extract_text(message)), None
    command = find_command(extract_command_name(line))
    if not (command and command.takes_file) and (paste := await download_paste(documents)):
        return partial(jobs.answer, f"{line} {paste}" if line else paste.removeprefix(addressed.prefix)), None
    download = build_download(documents, extract_command_name(line))
    replied_to = message.reference and message.reference.resolved
    if isinstance(replied_to, discord.Message) and line.strip(" ?").lower() in _QUOTED_ROLL_COMMANDS:
        return partial(jobs.answer_quoted_roll, extract_text(replied_to)), download
    return partial(jobs.answer, line), download


def _get_permissions(message: discord.Message) -> discord.Permissions:
    """Return the bot's permissions in the channel of `message`, or all permissions if they are unknown."""
    if message.guild and message.guild.me and not isinstance(message.channel, discord.PartialMessageable):
        with suppress(discord.ClientException):
            return message.channel.permissions_for(message.guild.me)
    return discord.Permissions.all()


def _can_send(message: discord.Message) -> bool:
    permissions = _get_permissions(message)
    in_thread = isinstance(message.channel, discord.Thread)
    return permissions.send_messages_in_threads if in_thread else permissions.send_messages


async def _send_with_fallback(
    query_message: discord.Message, reply: Reply, previous_reply_id: int | None
) -> discord.Message:
    """Send `reply`, or edit it into the message `previous_reply_id`, retrying once if Discord fails."""
    send = partial(_send, query_message, reply, previous_reply_id)
    try:
        return await send_with_retry(partial(send, _get_permissions(query_message)))
    except discord.Forbidden:
        return await send_with_retry(partial(send, discord.Permissions.none()))


async def _send(
    query_message: discord.Message,
    reply: Reply,
    previous_reply_id: int | None,
    permissions: discord.Permissions,
) -> discord.Message:
    content, files = reply.message
    if not permissions.attach_files and (
        files or (reply.chart and not reply.has_button(ButtonPurpose.CHART))
    ):
        content, files = append_note(content, _NO_ATTACH_PERMISSION_NOTE) or content, ()
    view = build_view(reply.buttons)
    if previous_reply_id and not isinstance(query_message.channel, discord.GroupChannel):
        with suppress(discord.NotFound):
            return await query_message.channel.get_partial_message(previous_reply_id).edit(
                content=content, attachments=build_uploads(files), view=view, allowed_mentions=NO_MENTIONS
            )
    reference = (
        query_message.to_reference(fail_if_not_exists=False) if permissions.read_message_history else None
    )
    return await query_message.channel.send(
        content,
        files=build_uploads(files),
        view=view,
        reference=reference,  # type: ignore[arg-type]
        allowed_mentions=NO_MENTIONS,
        # Discord drops a second message with the same nonce, so a retry never posts twice.
        nonce=f"{hash((query_message.id, query_message.edited_at, reply.status)) % 2**64:x}",
    )
