"""The cog that holds all of Oddsmith's listeners and commands, standalone or in a host bot."""

import logging
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands, tasks
from discord.ext.commands.view import StringView

from oddsmith.cogs import avrae
from oddsmith.cogs.addressing import AddressedLine, CommandDetector, PrefixCache
from oddsmith.cogs.bot_settings import BotSettings
from oddsmith.cogs.buttons import ButtonHandler
from oddsmith.cogs.dispatcher import Dispatcher
from oddsmith.cogs.message_commands import build_message_commands
from oddsmith.cogs.message_content import inline_paste
from oddsmith.cogs.messages import MessageHandler
from oddsmith.cogs.reply_states import ReplyStateCache
from oddsmith.cogs.responder import Responder
from oddsmith.cogs.slash import SlashCommand, build_slash_command
from oddsmith.cogs.workers import record_jobs
from oddsmith.config.settings import Settings
from oddsmith.queries.commands.registry import list_commands

Bot = commands.Bot | commands.AutoShardedBot
PrefixCommand = commands.Command[Any, ..., None]

# In a host bot, `!oddsmith roll d20` reaches every command, whichever names the host has taken.
ROOT_COMMAND_NAME = "oddsmith"
log = logging.getLogger(__name__)


class Oddsmith(commands.Cog):
    """Exact tabletop odds."""

    def __init__(self, bot: Bot, settings: Settings, bot_settings: BotSettings, *, is_plugin: bool) -> None:
        self.bot, self._is_plugin = bot, is_plugin
        self.dispatcher = Dispatcher(settings, bot_settings)
        prefixes = PrefixCache(self.dispatcher)
        self._command_detector = CommandDetector(prefixes, is_plugin=is_plugin)
        reply_states = ReplyStateCache()
        self._messages = MessageHandler(self.dispatcher, prefixes, reply_states)
        self._create_responder = partial(Responder, self.dispatcher, prefixes, reply_states)
        self._buttons = ButtonHandler(self._create_responder)
        self._prefix_commands: list[PrefixCommand] = []
        self._slash_commands: list[SlashCommand] = []
        self._message_commands: list[app_commands.ContextMenu] = []
        self._has_name_conflicts = False

    async def cog_load(self) -> None:
        """Start the workers, register the commands and schedule record expiry."""
        await self.dispatcher.open()
        self._add_slash_commands()
        self._add_message_commands()
        if self._is_plugin:
            self._add_prefix_commands()
        self._expire_records.start()

    async def cog_unload(self) -> None:
        """Stop the workers and unregister the commands that this cog added."""
        self._expire_records.cancel()
        await self.dispatcher.close()
        for command in self._prefix_commands:
            if self.bot.get_command(command.name) is command:
                self.bot.remove_command(command.name)
        for slash in self._slash_commands:
            if self.bot.tree.get_command(slash.name) is slash:
                self.bot.tree.remove_command(slash.name)
        for menu in self._message_commands:
            if self.bot.tree.get_command(menu.name, type=menu.type) is menu:
                self.bot.tree.remove_command(menu.name, type=menu.type)

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        """Answer `message` if it addresses the bot."""
        if message.author.bot or message.is_system() or self.bot.user is None:
            return
        original, message = message, await inline_paste(message)
        # The host has seen only the empty original of a long paste.
        if message is not original and await self._invoke_if_plugin_command(message):
            return
        addressed = await self._command_detector.extract_line(message, self.bot.user.id)
        if addressed and self._is_plugin:
            await self._invoke_through_host(message, addressed)
        elif addressed:
            await self._messages.handle(message, addressed)

    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        """Process the edited message in `event` as a command."""
        message = event.message
        if message.edited_at is None or message.author.bot:
            return
        if not await self._invoke_if_plugin_command(message):
            await self.on_message(message)

    @commands.Cog.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Handle `interaction` if it is an Oddsmith button or modal."""
        await self._buttons.handle(interaction)

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Record that the bot is in `guild`."""
        await self._record_membership(guild, present=True)

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """Record that the bot has left `guild`."""
        await self._record_membership(guild, present=False)

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        """Expire old records and reconcile server memberships."""
        await self._expire_records()

    @tasks.loop(hours=1)
    async def _expire_records(self) -> None:
        """Delete expired records, and record the servers joined or left while the bot was offline.

        A server in an outage counts as present.
        """
        if not self.bot.is_ready():
            return
        shard_count = self.bot.shard_count or 1
        shard_ids = getattr(self.bot, "shard_ids", None) or (
            [] if self.bot.shard_id is None else [self.bot.shard_id]
        )
        present = {guild.id for guild in self.bot.guilds}
        shards = set(shard_ids or range(shard_count))
        job = partial(record_jobs.expire_records, self.bot.application_id or 0, present, shards, shard_count)
        if erased_count := await self.dispatcher.run_record_job(job):
            log.info("Erased the data of %s server(s) that had removed the bot", erased_count)

    async def _record_membership(self, guild: discord.Guild, *, present: bool) -> None:
        job = partial(record_jobs.record_membership, self.bot.application_id or 0, guild.id, present)
        await self.dispatcher.run_record_job(job)

    def _add_slash_commands(self) -> None:
        for command in list_commands():
            existing_command = self.bot.tree.get_command(command.name)
            name = f"{ROOT_COMMAND_NAME}-{command.name}" if existing_command else command.name
            slash = build_slash_command(command, name, self.dispatcher, self._create_responder)
            try:
                self.bot.tree.add_command(slash)
            except app_commands.CommandLimitReached, app_commands.CommandAlreadyRegistered:
                log.warning("The host bot has no room for /%s", name)
            else:
                self._slash_commands.append(slash)

    def _add_message_commands(self) -> None:
        for menu in build_message_commands(self._create_responder):
            try:
                self.bot.tree.add_command(menu)
            except app_commands.CommandLimitReached, app_commands.CommandAlreadyRegistered:
                log.warning("The host bot has no room for the message command %s", menu.name)
            else:
                self._message_commands.append(menu)

    def _add_prefix_commands(self) -> None:
        self._add_prefix_command([ROOT_COMMAND_NAME], "", "Exact tabletop odds")
        for command in list_commands():
            self._has_name_conflicts |= command.name in self.bot.all_commands
            self._add_prefix_command([command.name, *command.aliases], command.name, command.summary)

    def _add_prefix_command(self, names: list[str], command_name: str, summary: str) -> None:
        async def handle_command(context: commands.Context[Any], *, text: str = "") -> None:
            """Answer the host command in `context`, whose arguments are `text`."""
            prefix = (
                f"{context.clean_prefix}{ROOT_COMMAND_NAME} "
                if self._has_name_conflicts
                else context.clean_prefix
            )
            ownership = avrae.Ownership.ODDSMITH
            if avrae.is_listening(context.guild, context.prefix):
                # Classify by the invoked name, which may be an alias that Avrae does not have.
                ownership = avrae.classify_line(context.message.content.strip().removeprefix(avrae.PREFIX))
            await self._messages.handle(
                context.message, AddressedLine(f"{command_name} {text}".strip(), prefix, ownership)
            )

        if available_names := [name for name in names if name not in self.bot.all_commands]:
            command: PrefixCommand = commands.Command(
                handle_command, name=available_names[0], aliases=available_names[1:], help=summary
            )
            self.bot.add_command(command)
            self._prefix_commands.append(command)

    async def _invoke_if_plugin_command(self, message: discord.Message) -> bool:
        """Invoke `message` and return True if it names an Oddsmith command after the host's prefix."""
        if (
            self._is_plugin
            and (context := await self.bot.get_context(message)).command in self._prefix_commands
        ):
            await self.bot.invoke(context)
            return True
        return False

    async def _invoke_through_host(self, message: discord.Message, addressed: AddressedLine) -> None:
        """Invoke a line with a server's custom prefix as a host command, so that the host's checks apply."""
        context = await self.bot.get_context(message)
        if (
            not context.valid
            and (command := self.bot.get_command(ROOT_COMMAND_NAME)) in self._prefix_commands
        ):
            context.prefix, context.invoked_with, context.command = (
                addressed.prefix,
                ROOT_COMMAND_NAME,
                command,
            )
            context.view = StringView(addressed.line)
            await self.bot.invoke(context)
