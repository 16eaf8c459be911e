"""Responses to interactions, within Discord's three-second deadline."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

import discord

from oddsmith.cogs import avrae
from oddsmith.cogs.addressing import PrefixCache
from oddsmith.cogs.discord_adapters import (
    NO_MENTIONS,
    build_chart_edit,
    build_interaction_requester,
    build_uploads,
    build_view,
    convert_errors_to_notices,
    log_and_suppress_errors,
    send_with_retry,
)
from oddsmith.cogs.dispatcher import Dispatcher, Download, Job
from oddsmith.cogs.rate_limits import RequestRejectedError
from oddsmith.cogs.reply import Button, ButtonId, ButtonPurpose, EditorModal, Reply
from oddsmith.cogs.reply_states import ReplyStateCache
from oddsmith.queries.responses.answer import File
from oddsmith.queries.responses.formatting import truncate_text

# Half of the three-second deadline. The rest allows for network latency.
DEFER_AFTER_SECONDS = 1.5
_MAX_MODAL_TITLE_LENGTH = 45
_ALREADY_ACKNOWLEDGED_CODE = 40060


class Responder:
    """The handler of one interaction, from its query to its chart."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        prefixes: PrefixCache,
        reply_states: ReplyStateCache,
        interaction: discord.Interaction,
        is_private: bool,
    ) -> None:
        self.dispatcher, self.interaction = dispatcher, interaction
        self.reply_states = reply_states
        self.requester = build_interaction_requester(interaction)
        # The prefix used in the reply's examples.
        self.prefix = "/"
        # The query's attachments, which are cached for a suggested line that needs them.
        self.attachments: Sequence[discord.Attachment] = ()
        self._prefixes, self._is_private = prefixes, is_private
        # The text submitted in a modal. It is attached to any reply that rejects it, so that it is never
        # lost.
        self.draft: File | None = None
        self._is_thinking = self._is_deferred = False
        self._pending_chart: Callable[[], Awaitable[None]] | None = None

    async def handle(self, work: Callable[[], Awaitable[object]]) -> None:
        """Run `work` within the rate limits, and send a notice if it is rejected."""
        await self.dispatcher.spawn(self._handle(work))

    async def answer(self, job: Job, download: Download | None = None) -> None:
        """Run `job` with the attachment from `download`, and send its reply."""
        await self.send_reply(await self.ask(job, download))

    async def ask(self, job: Job, download: Download | None = None) -> Reply:
        """Return the reply of `job`, deferring if it is slow. A fast reply can be private or a modal."""
        is_avrae_present = avrae.is_present(self.interaction.guild)
        context = self.dispatcher.build_context(
            self.requester, self.prefix, is_avrae_present=is_avrae_present
        )
        task = self.dispatcher.spawn(self.dispatcher.ask(job, context, download))
        await asyncio.wait([task], timeout=DEFER_AFTER_SECONDS)
        if not task.done():
            await self.defer()
        reply = await task
        if reply.once:
            self._prefixes.invalidate(self.requester.server)
        return reply

    async def defer(self) -> None:
        """Acknowledge the interaction, unless it is already acknowledged."""
        if not self._is_acknowledged():
            # The reply may return the draft, which other users must not see.
            self._is_private |= self.draft is not None
            # For a button, the "original response" must remain the message that contains it.
            self._is_thinking = self.interaction.type is not discord.InteractionType.component
            defer = partial(
                self.interaction.response.defer, ephemeral=self._is_private, thinking=self._is_thinking
            )
            try:
                await send_with_retry(defer)
            except discord.HTTPException as error:
                # The first attempt arrived, and only its response was lost.
                if error.code != _ALREADY_ACKNOWLEDGED_CODE:
                    raise
            self._is_deferred = True

    async def send_reply(self, reply: Reply, *, should_replace: bool = False) -> None:
        """Send `reply`, or open its editor. Its chart is attached when `handle` ends.

        With `should_replace`, after `defer`, it replaces the message whose button was pressed.
        """
        interaction = self.interaction
        can_open_modal = interaction.type is not discord.InteractionType.modal_submit
        if reply.editor and can_open_modal and not self._is_acknowledged():
            await send_with_retry(
                partial(interaction.response.send_modal, _build_modal(reply.editor, self._is_private))
            )
        else:
            try:
                sent, edit = await self._send(reply, should_replace=should_replace)
            except discord.Forbidden:
                if not should_replace:
                    raise
                # The bot cannot attach files to that message, but an ephemeral message always allows them.
                self._is_private = True
                sent, edit = await self._send(reply)
            if reply.has_button(ButtonPurpose.FILE_SUGGESTION):
                self.reply_states.get_or_create(sent.id).attachments = self.attachments
            if reply.chart:
                revision = self.reply_states.get_or_create(sent.id).revision
                self._pending_chart = partial(self._attach_chart, reply, sent, edit, revision)
        await self.dispatcher.store_long_lines(reply, self.requester)

    def _is_acknowledged(self) -> bool:
        return self._is_deferred or self.interaction.response.is_done()

    async def _handle(self, work: Callable[[], Awaitable[object]]) -> None:
        with log_and_suppress_errors():
            try:
                with convert_errors_to_notices(), self.dispatcher.rate_limits.admit(self.requester):
                    await work()
            except RequestRejectedError as rejection:
                await self._send(rejection.reply)
            if self._pending_chart:
                await self._pending_chart()

    async def _send(
        self, reply: Reply, *, should_replace: bool = False
    ) -> tuple[discord.Message, Callable[..., Awaitable[object]]]:
        """Send the reply's text, and return the message with a function that edits it."""
        interaction = self.interaction
        is_answered = reply.status == "answered"
        is_ephemeral = self._is_private or not is_answered
        buttons = list(reply.buttons)
        if (
            self._is_private
            and is_answered
            and not reply.has_button(ButtonPurpose.CONFIRM, ButtonPurpose.EDIT)
        ):
            buttons.append(Button("Share", ButtonId(ButtonPurpose.SHARE, interaction.user.id)))
        content, files = reply.message
        if self.draft and not is_answered and not files:
            files = [self.draft]
        view = build_view(buttons)
        if files and is_answered:
            # An upload may exceed the interaction deadline.
            await self.defer()
        if self._is_thinking or should_replace:
            sent = await send_with_retry(
                lambda: interaction.edit_original_response(
                    content=content, attachments=build_uploads(files), view=view, allowed_mentions=NO_MENTIONS
                )
            )
            return sent, interaction.edit_original_response
        if self._is_acknowledged():
            # Not retried: a follow-up has no nonce, so Discord could post it twice.
            followup = await interaction.followup.send(
                content,
                files=build_uploads(files),
                view=view,
                ephemeral=is_ephemeral,
                allowed_mentions=NO_MENTIONS,
                wait=True,
            )
            return followup, followup.edit
        response = await send_with_retry(
            lambda: interaction.response.send_message(
                content,
                files=build_uploads(files),
                view=view,
                ephemeral=is_ephemeral,
                allowed_mentions=NO_MENTIONS,
            )
        )
        assert isinstance(response.resource, discord.Message)
        return response.resource, interaction.edit_original_response

    async def _attach_chart(
        self, reply: Reply, sent: discord.Message, edit: Callable[..., Awaitable[object]], revision: int
    ) -> None:
        assert reply.chart is not None
        is_optional = reply.has_button(ButtonPurpose.CHART)
        with (
            suppress(RequestRejectedError, discord.NotFound),
            self.dispatcher.reserve_chart_slot(self.requester, is_optional=is_optional),
        ):
            state = self.reply_states.get_or_create(sent.id)
            image = await self.dispatcher.render_chart(reply.chart, self.requester)
            async with state.lock:
                if state.revision == revision:
                    await send_with_retry(lambda: edit(**build_chart_edit(sent, image)))


def _build_modal(editor: EditorModal, is_private: bool) -> discord.ui.Modal:
    button_id = (
        editor.button_id._replace(purpose=ButtonPurpose.PRIVATE_MODAL) if is_private else editor.button_id
    )
    modal = discord.ui.Modal(
        title=truncate_text(editor.title, _MAX_MODAL_TITLE_LENGTH), custom_id=button_id.custom_id
    )
    text_input: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
        style=discord.TextStyle.paragraph, default=editor.text, custom_id="text", required=False
    )
    modal.add_item(discord.ui.Label(text="Change the text, then submit", component=text_input))
    # The submission is dispatched by custom id, even after a restart.
    modal.stop()
    return modal
