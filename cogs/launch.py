"""The standalone bot: login, slash command synchronization and graceful shutdown."""

import asyncio
import gc
import hashlib
import json
import logging
import os
import re
import signal
import sys
from contextlib import suppress
from functools import partial

import aiohttp
import discord
from discord import app_commands
from discord.ext import commands

from oddsmith.cogs.bot_settings import BotSettings, load_bot_settings
from oddsmith.cogs.cog import Oddsmith
from oddsmith.cogs.discord_adapters import NO_MENTIONS, log_and_suppress_errors
from oddsmith.cogs.workers import record_jobs
from oddsmith.config.errors import SettingsError
from oddsmith.config.settings import Settings, load_settings

_REDACTED = "[hidden]"
# Matched by position in a URL: redacting every occurrence of a short password would reveal it.
_PASSWORD = re.compile(r"(://[^\s:/]*:)\S+(?=@)|(password=)[^\s&]+", re.IGNORECASE)


class RedactingFormatter(logging.Formatter):
    """A log formatter that redacts the bot token and database passwords."""

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        """Return `record` as text, with secrets redacted."""
        text = _PASSWORD.sub(rf"\1\2{_REDACTED}", super().format(record))
        return text.replace(self._token, _REDACTED) if self._token else text


# sysexits' EX_CONFIG. Starting again would not help, and 1,000 logins in a day reset the token.
EXIT_BAD_SETTINGS = 78
# At most 960 logins in a day, even if every run fails just after its login.
RESTART_DELAY_SECONDS = 90
# View Channel, Send Messages (in threads too), Embed Links, Attach Files and Read Message History.
INVITE_PERMISSIONS = discord.Permissions(274878024704)
_PORTAL_URL = "https://discord.com/developers/applications"
_NO_TOKEN_MESSAGE = f"""There is no Discord token, so the bot cannot log in.
  1. At {_PORTAL_URL}, make an application. Under Bot, press Reset Token.
  2. In this folder, make a file named .env with the line DISCORD_TOKEN=<that token>
  3. Run this again.
Asking here needs no token: oddsmith init 8:rolltwice 1 0 2 3 4"""
_INVALID_TOKEN_MESSAGE = f"""Discord refused the token in DISCORD_TOKEN.
At {_PORTAL_URL}, open your application, then Bot, and press Reset Token.
Copy that token, not the application ID, the public key or the client secret."""
_INTENT_DISABLED_MESSAGE = f"""Message Content Intent is off, so `!` commands cannot be heard in servers.
Slash commands, mentions and direct messages still work. To turn it on, open your application at
{_PORTAL_URL}, then Bot, switch on Message Content Intent, and restart."""
_INVALID_SHARDS_MESSAGE = (
    "Discord refused the shards. Raise or remove ODDSMITH_SHARD_COUNT and ODDSMITH_SHARD_IDS."
)
_CLOSE_CODES = {4004: _INVALID_TOKEN_MESSAGE, 4010: _INVALID_SHARDS_MESSAGE, 4011: _INVALID_SHARDS_MESSAGE}
_NO_CERTIFICATES_MESSAGE = """\
Python trusts no root certificate that vouches for Discord, so the bot cannot connect.
  macOS: open the Python folder in Applications, and run Install Certificates.command.
  Linux: install the package ca-certificates.
  Behind a proxy that inspects traffic: set SSL_CERT_FILE to a file that holds its certificate."""
# OpenSSL's codes for a chain that ends at no trusted root. An expired certificate, say, has another.
_UNTRUSTED_ROOT_CODES = {2, 18, 19, 20, 21}
_CONNECTION_ERRORS = (
    aiohttp.ClientError,
    OSError,
    discord.HTTPException,
    discord.ConnectionClosed,
    discord.GatewayNotFound,
)
log = logging.getLogger(__name__)


class OddsmithBot(commands.AutoShardedBot):
    """The standalone, automatically sharded Discord client."""

    def __init__(
        self, settings: Settings, bot_settings: BotSettings, *, message_content: bool = True
    ) -> None:
        super().__init__(
            command_prefix=(),
            help_command=None,
            intents=discord.Intents(guilds=True, messages=True, message_content=message_content),
            allowed_mentions=NO_MENTIONS,
            max_messages=None,
            shard_count=bot_settings.shard_count,
            shard_ids=list(bot_settings.shard_ids) if bot_settings.shard_ids else None,  # type: ignore[arg-type]
        )
        self._settings, self._bot_settings = settings, bot_settings

    async def setup_hook(self) -> None:
        """Add the cog, log the invite URL, and sync the slash commands if this process has shard 0."""
        assert self.application is not None
        # Syncing for user installs is refused unless the portal allows them.
        allows_user_install = self.application.user_integration_config is not None
        self.tree.allowed_installs = app_commands.AppInstallationType(guild=True, user=allows_user_install)
        self.tree.allowed_contexts = app_commands.AppCommandContext(
            guild=True, dm_channel=True, private_channel=allows_user_install
        )
        cog = Oddsmith(self, self._settings, self._bot_settings, is_plugin=False)
        await self.add_cog(cog)
        invite = discord.utils.oauth_url(self.application.id, permissions=INVITE_PERMISSIONS)
        log.info("Logged in as %s. Add it to a server: %s", self.user, invite)
        if 0 in (self._bot_settings.shard_ids or [0]):
            with log_and_suppress_errors():
                await self._sync_if_changed(cog, self.application.id)

    async def on_ready(self) -> None:
        """Log the server count and the shard ids."""
        log.info("Ready in %d server(s), on shard(s) %s", len(self.guilds), sorted(self.shards))

    async def on_message(self, message: discord.Message, /) -> None:
        """Skip discord.py's command processing, because the cog has its own listener."""

    async def _sync_if_changed(self, cog: Oddsmith, application: int) -> None:
        tree = json.dumps(
            [command.to_dict(self.tree) for command in self.tree.get_commands()], sort_keys=True
        )
        digest = hashlib.sha256(tree.encode()).hexdigest()
        if await cog.dispatcher.run_record_job(partial(record_jobs.load_tree_digest, application)) == digest:
            return
        try:
            await self.tree.sync()
        except discord.HTTPException as error:
            # discord.py's summary names the commands at fault, but may leave out Discord's own words.
            explanation = str(error) if error.text in str(error) else f"{error}\n{error.text}"
            log.error("Discord did not take the slash commands, so it keeps the old ones. %s", explanation)
            return
        await cog.dispatcher.run_record_job(partial(record_jobs.store_tree_digest, application, digest))
        log.info("Sent the slash commands to Discord")


def run_bot() -> int:
    """Run the bot until it is stopped, and return the exit status."""
    status = _run_until_stopped()
    # Read directly, because loading the settings may be what failed.
    if status and os.environ.get("ODDSMITH_DELAY_EXIT") == "1":
        asyncio.run(_delay_exit(status))
    return status


async def _delay_exit(status: int) -> None:
    """Wait before exiting with `status`, for a supervisor that restarts the process after any exit."""
    stop_event = _install_stop_handlers()
    if status == EXIT_BAD_SETTINGS:
        timeout, message = None, "Idle until stopped, because a restart would fail with the same settings."
    else:
        timeout, message = RESTART_DELAY_SECONDS, f"Exiting in {RESTART_DELAY_SECONDS} s."
    print(message, file=sys.stderr)
    with suppress(TimeoutError):
        await asyncio.wait_for(stop_event.wait(), timeout)


def _install_stop_handlers() -> asyncio.Event:
    """Return an event that SIGINT or SIGTERM sets."""
    stop_event = asyncio.Event()
    loop = asyncio.get_running_loop()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        if sys.platform == "win32":
            signal.signal(signal_number, lambda *_: loop.call_soon_threadsafe(stop_event.set))
        else:
            loop.add_signal_handler(signal_number, stop_event.set)
    return stop_event


def _run_until_stopped() -> int:
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    try:
        settings = load_settings()
        token = (settings.token or "").strip().removeprefix("Bot ")
        handler = logging.StreamHandler()
        handler.setFormatter(RedactingFormatter(token))
        logging.basicConfig(level=logging.INFO, handlers=[handler])
        with suppress(KeyboardInterrupt):
            asyncio.run(_run(token, settings, load_bot_settings()))
    except SettingsError as settings_error:
        print(settings_error, file=sys.stderr)
        return EXIT_BAD_SETTINGS
    except _CONNECTION_ERRORS as error:
        reason = error.__cause__ if isinstance(error, discord.GatewayNotFound) else error
        log.error("Discord cannot be reached. Check the network, then try again. (%s)", reason)
        return 1
    except Exception:
        # Use the logger, which redacts secrets, unlike the default traceback.
        log.exception("Stopped by a bug")
        return 1
    return 0


async def _run(token: str, settings: Settings, bot_settings: BotSettings) -> None:
    if not token:
        raise SettingsError(_NO_TOKEN_MESSAGE)
    if not (token.isascii() and token.isprintable()):
        raise SettingsError(_INVALID_TOKEN_MESSAGE)
    stop_event = _install_stop_handlers()
    try:
        try:
            await _serve(OddsmithBot(settings, bot_settings), token, stop_event)
        except discord.PrivilegedIntentsRequired:
            log.warning(_INTENT_DISABLED_MESSAGE)
            await _serve(OddsmithBot(settings, bot_settings, message_content=False), token, stop_event)
    except discord.LoginFailure:
        raise SettingsError(_INVALID_TOKEN_MESSAGE) from None
    except aiohttp.ClientConnectorCertificateError as error:
        if getattr(error.certificate_error, "verify_code", None) in _UNTRUSTED_ROOT_CODES:
            raise SettingsError(_NO_CERTIFICATES_MESSAGE) from None
        raise
    except discord.ConnectionClosed as closed:
        if closed.code in _CLOSE_CODES:
            raise SettingsError(_CLOSE_CODES[closed.code]) from None
        raise


async def _serve(bot: OddsmithBot, token: str, stop_event: asyncio.Event) -> None:
    """Log in and stay connected until `stop_event` is set, then drain the queries in progress."""

    async def connect() -> None:
        """Log in and run the gateway connection."""
        await bot.login(token)
        # The objects loaded so far are permanent. Traversing them would block the event loop in each full
        # collection.
        gc.freeze()
        await bot.connect()

    async with bot:
        connect_task, stop_task = asyncio.create_task(connect()), asyncio.create_task(stop_event.wait())
        await asyncio.wait([connect_task, stop_task], return_when=asyncio.FIRST_COMPLETED)
        stop_task.cancel()
        if not connect_task.done():
            log.info("Stopping, once the questions in progress are answered")
            # Drain while the cog is still listening, so that a late query receives a restart notice.
            if isinstance(cog := bot.get_cog(Oddsmith.__cog_name__), Oddsmith):
                await cog.dispatcher.close()
            connect_task.cancel()
        with suppress(asyncio.CancelledError):
            await connect_task
