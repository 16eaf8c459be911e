"""Handlers for button presses and modal submissions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, cast

import discord

from oddsmith.cogs.discord_adapters import (
    NO_MENTIONS,
    build_chart_edit,
    build_download,
    build_uploads,
    build_view,
    extract_buttons,
)
from oddsmith.cogs.message_content import list_documents
from oddsmith.cogs.rate_limits import RequestRejectedError, TokenBucket
from oddsmith.cogs.reply import (
    REPLACING_PURPOSES,
    SUGGESTION_PURPOSES,
    ButtonId,
    ButtonPurpose,
    Reply,
    build_notice,
)
from oddsmith.cogs.responder import Responder
from oddsmith.cogs.workers import jobs
from oddsmith.queries.responses.answer import File
from oddsmith.render.message import append_note

_REPLACED_NOTICE = build_notice("denied", "That reply has already been replaced.")
_FILE_UNAVAILABLE_NOTICE = build_notice(
    "bad input", "I no longer have that file. Send it again, with the line that you chose."
)


def _should_replace_reply(button_id: ButtonId, user: int) -> bool:
    """Return whether a press by `user` replaces the reply. Any other press is answered privately."""
    return button_id.purpose in REPLACING_PURPOSES and button_id.requester_id == user


async def _answer_suggestion(responder: Responder, button_id: ButtonId, message: discord.Message) -> None:
    """Run the suggested line in `button_id` as the user who pressed it."""
    state = responder.reply_states.get_or_create(message.id)
    revision = state.revision
    await responder.defer()
    if not _should_replace_reply(button_id, responder.interaction.user.id):
        # A slash command's attachment was never shown to the channel, so other users must not reuse it.
        await responder.send_reply(await _ask(responder, button_id, message, ()))
        return
    async with state.lock:
        if state.once or state.revision != revision:
            raise RequestRejectedError(_REPLACED_NOTICE)
        responder.prefix = state.prefix
        reply = await _ask(responder, button_id, message, state.attachments)
        if reply.status != "answered" and not reply.has_button(*REPLACING_PURPOSES):
            # The reply keeps its buttons, so that the user can retry.
            raise RequestRejectedError(reply)
        state.once = reply.once
        state.revision += 1
        await responder.send_reply(reply, should_replace=True)


async def _ask(
    responder: Responder,
    button_id: ButtonId,
    message: discord.Message,
    cached_attachments: Sequence[discord.Attachment],
) -> Reply:
    if button_id.purpose is ButtonPurpose.FILE_SUGGESTION:
        responder.attachments = cached_attachments or await _fetch_query_attachments(message)
        if not responder.attachments:
            raise RequestRejectedError(_FILE_UNAVAILABLE_NOTICE)
    return await responder.ask(partial(jobs.answer_button, button_id), build_download(responder.attachments))


async def _fetch_query_attachments(reply: discord.Message) -> Sequence[discord.Attachment]:
    """Fetch the attachments of the message that `reply` answers, or none if it is inaccessible."""
    if reply.reference and reply.reference.message_id:
        with suppress(discord.NotFound, discord.Forbidden):
            query_message = await reply.channel.fetch_message(reply.reference.message_id)
            # A private answer to a button references the bot's reply, whose files are not the query's.
            return () if query_message.author.bot else list_documents(query_message)
    return ()


CONFIRMATION_TIMEOUT = timedelta(minutes=10)
_SHAREABLE_PURPOSES = (ButtonPurpose.CHART, ButtonPurpose.TABLE)
_WRONG_USER_NOTICE = build_notice("denied", "Only the person who asked can confirm this.")
_EXPIRED_NOTICE = build_notice("denied", "That confirmation has expired. Ask again.")
_ALREADY_PRESSED_NOTICE = build_notice("denied", "That button has already been pressed.")


class ButtonHandler:
    """Handles the buttons and modals with Oddsmith custom ids, whichever process sent them."""

    def __init__(self, create_responder: Callable[[discord.Interaction, bool], Responder]) -> None:
        self._create_responder = create_responder
        # A single-use button is removed from its message. These reject duplicate presses until then.
        self._in_progress: set[tuple[int, ButtonId]] = set()
        self._used_buttons = TokenBucket(1, CONFIRMATION_TIMEOUT.total_seconds())

    async def handle(self, interaction: discord.Interaction) -> None:
        """Dispatch `interaction` by its button purpose. Ignore it if its custom id is not Oddsmith's."""
        data = cast("dict[str, Any]", interaction.data or {})
        button_id = ButtonId.parse(data.get("custom_id", ""))
        if button_id is None:
            return
        message = interaction.message
        purpose = button_id.purpose
        # A wide table would clutter the channel, so it is sent privately.
        is_private = (
            bool(message and message.flags.ephemeral)
            or purpose in (ButtonPurpose.TABLE, ButtonPurpose.PRIVATE_MODAL)
            or (purpose in SUGGESTION_PURPOSES and not _should_replace_reply(button_id, interaction.user.id))
        )
        responder = self._create_responder(interaction, is_private)
        if purpose in (ButtonPurpose.MODAL, ButtonPurpose.PRIVATE_MODAL):
            await _submit_modal(responder, button_id, data)
        elif message:
            handlers = {
                ButtonPurpose.CHART: _add_chart,
                ButtonPurpose.TABLE: _repeat_query,
                ButtonPurpose.EDIT: _repeat_query,
                **dict.fromkeys(SUGGESTION_PURPOSES, _answer_suggestion),
            }
            handler = handlers.get(purpose, self._handle_single_use)
            await responder.handle(partial(handler, responder, button_id, message))

    async def _handle_single_use(
        self, responder: Responder, button_id: ButtonId, message: discord.Message
    ) -> None:
        """Handle a button that a roll, a change or a share consumes, and remove it from `message`."""
        if button_id.purpose is ButtonPurpose.CONFIRM:
            if responder.requester.user != button_id.requester_id:
                raise RequestRejectedError(_WRONG_USER_NOTICE)
            if (
                responder.interaction.created_at - (message.edited_at or message.created_at)
                > CONFIRMATION_TIMEOUT
            ):
                raise RequestRejectedError(_EXPIRED_NOTICE)
        key = message.id, button_id
        if key in self._in_progress or self._used_buttons.get_wait_seconds(key, 1) > 0:
            raise RequestRejectedError(_ALREADY_PRESSED_NOTICE)
        self._in_progress.add(key)
        try:
            await responder.defer()
            if button_id.purpose is ButtonPurpose.SHARE:
                await _post_public_copy(responder.interaction, message)
                self._used_buttons.spend(key, 1)
            elif not await self._run_action(responder, button_id, key):
                return
        finally:
            self._in_progress.discard(key)
        remaining_view = build_view([button for button in extract_buttons(message) if button.id != button_id])
        await responder.interaction.edit_original_response(view=remaining_view, allowed_mentions=NO_MENTIONS)

    async def _run_action(self, responder: Responder, button_id: ButtonId, key: tuple[int, ButtonId]) -> bool:
        """Run the button's line as the user who pressed it. Return whether it was a roll or a change."""
        reply = await responder.ask(partial(jobs.answer_button, button_id))
        if reply.once:
            self._used_buttons.spend(key, 1)
        await responder.send_reply(reply)
        return reply.once


async def _add_chart(responder: Responder, button_id: ButtonId, message: discord.Message) -> None:
    """Render the chart of the answer in `message`, and attach it to that message."""
    state = responder.reply_states.get_or_create(message.id)
    revision = state.revision
    with responder.dispatcher.reserve_chart_slot(responder.requester, is_optional=False):
        await responder.defer()
        reply = await responder.ask(partial(jobs.answer_button, button_id))
        if reply.chart is None:
            raise RequestRejectedError(reply)
        image = await responder.dispatcher.render_chart(reply.chart, responder.requester)
        try:
            async with state.lock:
                if state.revision == revision:
                    await responder.interaction.edit_original_response(**build_chart_edit(message, image))
        except discord.Forbidden:
            files = build_uploads((), image)
            await responder.interaction.followup.send(
                files=files, ephemeral=True, allowed_mentions=NO_MENTIONS
            )


async def _repeat_query(responder: Responder, button_id: ButtonId, message: discord.Message) -> None:
    await responder.answer(partial(jobs.answer_button, button_id))


async def _submit_modal(responder: Responder, button_id: ButtonId, data: dict[str, Any]) -> None:
    """Run the modal's line, with the edited text as its attachment."""
    (row,) = data["components"]
    (text_input,) = row.get("components") or [row["component"]]
    draft = responder.draft = File("unsaved.yaml", (text_input.get("value") or "").encode(errors="replace"))

    async def get_draft() -> File:
        """Return the edited text as a file."""
        return draft

    await responder.handle(partial(responder.answer, partial(jobs.answer_button, button_id), get_draft))


async def _post_public_copy(interaction: discord.Interaction, message: discord.Message) -> None:
    """Post a public copy of `message`. The query is not rerun, so a roll keeps its result."""
    note = f"Asked in private, then shared by {interaction.user.mention}"
    await interaction.followup.send(
        append_note(message.content, note) or message.content,
        files=[await attachment.to_file() for attachment in message.attachments],
        view=build_view(
            [button for button in extract_buttons(message) if button.id.purpose in _SHAREABLE_PURPOSES]
        ),
        allowed_mentions=NO_MENTIONS,
    )
