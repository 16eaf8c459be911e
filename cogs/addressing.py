"""Detection of the messages that address the bot. Ordinary chat is rejected without a database query."""

import asyncio
import math
import re
import time
from typing import NamedTuple

import discord

from oddsmith.cogs import avrae
from oddsmith.cogs.dispatcher import Dispatcher
from oddsmith.cogs.reply import extract_command_name
from oddsmith.cogs.workers import jobs
from oddsmith.queries.catalog.context import Requester
from oddsmith.queries.command import list_command_names
from oddsmith.queries.commands.registry import list_commands
from oddsmith.queries.responses.errors import is_within_one_edit

DEFAULT_PREFIX = "!"
# The longest time for which another process's prefix change can go unnoticed.
PREFIX_TTL_SECONDS = 3
# A prefix may be alphanumeric, so "I roll" and "for" might be commands. Such text triggers far fewer
# refreshes.
_ALPHANUMERIC_PREFIX_TTL_SECONDS = 300
_MAX_PREFIX_LENGTH = 5
_REFRESH_TIMEOUT_SECONDS = 0.2
_NUMBER_PATTERN = re.compile(r"(?<![\d@#&!])\d{1,4}(?!\d)")


class AddressedLine(NamedTuple):
    """A command line addressed to the bot, without its prefix."""

    line: str
    # The prefix used in the reply's examples.
    prefix: str
    ownership: avrae.Ownership = avrae.Ownership.ODDSMITH


class PrefixCache:
    """A cache of each server's custom prefix, or "" for none, loaded by a worker."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._prefixes: dict[int, str] = {}
        self._refreshed_at: dict[int, float] = {}
        self._refresh_tasks: dict[int, asyncio.Task[None]] = {}

    def get_cached(self, server: int) -> str | None:
        """Return the cached prefix of `server`, or None if it has not been loaded."""
        return self._prefixes.get(server)

    def invalidate(self, server: int | None) -> None:
        """Force the next `fetch` to reload the prefix of `server`."""
        self._refreshed_at.pop(server or 0, None)

    async def fetch(self, server: int, *, accept_stale: bool, max_age_seconds: float) -> str:
        """Return the prefix of `server`, reloading it if it is older than `max_age_seconds`.

        With `accept_stale`, return the cached prefix if the database is slow.
        """
        if time.monotonic() - self._refreshed_at.get(server, -math.inf) >= max_age_seconds:
            if server not in self._refresh_tasks:
                self._refresh_tasks[server] = self._dispatcher.spawn(self._refresh(server))
            await asyncio.wait(
                [self._refresh_tasks[server]], timeout=_REFRESH_TIMEOUT_SECONDS if accept_stale else None
            )
        return self._prefixes.get(server, "")

    async def _refresh(self, server: int) -> None:
        try:
            prefix = await self._dispatcher.run_lookup(jobs.load_server_prefix, Requester(server))
        finally:
            del self._refresh_tasks[server]
        if prefix is not None:
            self._prefixes[server] = prefix
            self._refreshed_at[server] = time.monotonic()


class CommandDetector:
    """Extracts the command line from a message that addresses the bot.

    As a plugin it matches only a server's custom prefix. The host routes its own prefix and mentions.
    """

    def __init__(self, prefixes: PrefixCache, *, is_plugin: bool) -> None:
        self._prefixes, self._is_plugin = prefixes, is_plugin
        self._default_prefix = "" if is_plugin else DEFAULT_PREFIX
        self._command_names = frozenset(list_command_names(list_commands()))
        names = "|".join(map(re.escape, self._command_names))
        self._candidate_pattern = re.compile(
            rf"(\S{{1,{_MAX_PREFIX_LENGTH}}}?)\s*(?:{names})(?![^\s`])", re.IGNORECASE
        )

    async def extract_line(self, message: discord.Message, bot_id: int) -> AddressedLine | None:
        """Return the command line in `message`, or None if it does not address the bot `bot_id`."""
        text = message.content.strip()
        guild = message.guild
        if not self._is_plugin:
            after_mention = _strip_mention(text, bot_id, guild)
            if guild is None:
                return AddressedLine(
                    (text if after_mention is None else after_mention).lstrip("!！/ "), DEFAULT_PREFIX
                )
            if after_mention is not None:
                prefix = (
                    await self._prefixes.fetch(
                        guild.id, accept_stale=False, max_age_seconds=PREFIX_TTL_SECONDS
                    )
                    or DEFAULT_PREFIX
                )
                return AddressedLine(after_mention.removeprefix(prefix).lstrip(), prefix)
        if guild is None:
            return None
        cached_prefix = self._prefixes.get_cached(guild.id)
        matches_prefix = self._strip_prefix(text, cached_prefix or self._default_prefix) is not None
        candidate = None if matches_prefix else self._candidate_pattern.match(text)
        if not matches_prefix and not candidate:
            return None
        max_age_seconds = (
            _ALPHANUMERIC_PREFIX_TTL_SECONDS if candidate and candidate[1].isalnum() else PREFIX_TTL_SECONDS
        )
        accept_stale = matches_prefix and cached_prefix is not None
        prefix = (
            await self._prefixes.fetch(guild.id, accept_stale=accept_stale, max_age_seconds=max_age_seconds)
            or self._default_prefix
        )
        line = self._strip_prefix(text, prefix)
        if line is None:
            return None
        if not avrae.is_listening(guild, prefix):
            return AddressedLine(line, prefix)
        # An apparent typo of an Oddsmith command may be an Avrae command (`!csettings`) or alias.
        ownership = (
            avrae.classify_line(line)
            if extract_command_name(line) in self._command_names
            else avrae.Ownership.AVRAE
        )
        return AddressedLine(line, prefix, ownership)

    def _strip_prefix(self, text: str, prefix: str) -> str | None:
        if not prefix or text[: len(prefix)].replace("！", "!").lower() != prefix.lower():
            return None
        rest = text[len(prefix) :]
        word = extract_command_name(rest)
        if word in self._command_names:
            return rest.lstrip()
        # Other bots share the prefix, so an unknown word is answered only if it is a typo of a command name.
        return rest if not self._is_plugin and rest[:1].isalpha() and self._is_typo(word, rest) else None

    def _is_typo(self, word: str, line: str) -> bool:
        """Return whether `word`, the first of `line`, is a misspelled command name.

        `!inti`, `!rool 2d6` and `!roll2d6` are. `!poll` and `!role add` belong to other bots.
        """
        letters = re.split(r"d?\d|[+-]", word)[0]
        similar_names = [
            name for name in self._command_names if len(name) > 2 and is_within_one_edit(letters, name)
        ]
        # Short words are often one edit apart, so one with a wrong letter must also be followed by a number.
        return any(
            len(name) > 5 or set(letters) <= set(name) or _NUMBER_PATTERN.search(line)
            for name in similar_names
        )


def _strip_mention(text: str, bot_id: int, guild: discord.Guild | None) -> str | None:
    """Return `text` after a leading mention of the bot or its identically named role, or None."""
    match = re.match(r"<@([!&]?)([0-9]{1,20})>[\s,:]*", text)
    if match is None:
        return None
    role = guild.self_role if guild and match[1] == "&" else None
    return text[match.end() :] if int(match[2]) == (role.id if role else bot_id) else None
