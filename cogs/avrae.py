"""Sharing the `!` prefix with Avrae, a D&D bot that has several of the same command names.

Oddsmith's parser is permissive, so a successful parse does not show that a line is meant for it. Avrae's
lines are recognized by Avrae's own grammar, which is in config/bundled/avrae.yaml.
"""

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cache
from typing import cast

import discord

from oddsmith.config.entries import load_bundled_section
from oddsmith.queries.responses.errors import is_within_one_edit
from oddsmith.queries.responses.formatting import join_with_conjunction

APPLICATION_ID = 261302296103747584
PREFIX = "!"
# `-t`, `-dc` and `-rr`, also after a phone has changed the dash. `-1` and `-d4` are numbers and dice.
_AVRAE_FLAG = re.compile(r"(?<!\S)[-–—][a-z]+(?!\S)")
_ODDSMITH_SYNTAX = re.compile(r"=|\svs\s")
_NUMBER_OR_DICE = re.compile(r"[+−-]?d?\d")

_Grammar = Mapping[str, Sequence[str]]


class Ownership(Enum):
    """The bot that a command line is meant for."""

    ODDSMITH = auto()
    # A command of both bots, in a line that does not match Avrae's grammar: answered, but never refused.
    SHARED = auto()
    AVRAE = auto()


def is_present(guild: discord.Guild | None) -> bool:
    """Return whether Avrae is in `guild`. Its managed role shows that without a privileged intent."""
    return guild is not None and any(role.tags and role.tags.bot_id == APPLICATION_ID for role in guild.roles)


def is_listening(guild: discord.Guild | None, prefix: str | None) -> bool:
    """Return whether Avrae also receives commands with `prefix` in `guild`."""
    return prefix == PREFIX and is_present(guild)


def classify_line(line: str) -> Ownership:
    """Return the bot that `line` is meant for, given that Avrae also receives it."""
    command, *words = line.lower().replace("`", " ").split() or [""]
    grammar = _load_grammars().get(command)
    if grammar is None:
        return Ownership.ODDSMITH
    return Ownership.AVRAE if _is_avrae_line(words, grammar) else Ownership.SHARED


@cache
def describe_shared_commands() -> str:
    """Return a note on which commands are left to Avrae, and how to invoke Oddsmith's."""
    avrae_commands = [f"`{PREFIX}{word}`" for word, grammar in _load_grammars().items() if not grammar]
    shared_commands = [f"`{PREFIX}{word}`" for word, grammar in _load_grammars().items() if grammar]
    return (
        f"Avrae is here, so I leave it {join_with_conjunction(avrae_commands)}, "
        f"and answer {join_with_conjunction(shared_commands)} only when the line is "
        "plainly mine. A mention, a slash command or another prefix always reaches me."
    )


@cache
def _load_grammars() -> Mapping[str, _Grammar]:
    return {word: cast("_Grammar", entry.data) for word, entry in load_bundled_section("avrae").items()}


def _is_avrae_line(words: Sequence[str], grammar: _Grammar) -> bool:
    text = " ".join(words)
    if not grammar or not words or words[0] in grammar.get("subcommands", ()) or _AVRAE_FLAG.search(text):
        return True
    if _ODDSMITH_SYNTAX.search(text):
        return False
    if "opens_with" in grammar:
        # One number is not enough: `+1 longsword` names an attack.
        has_oddsmith_opening = _NUMBER_OR_DICE.match(words[0]) or words[0] in grammar["opens_with"]
        return not (has_oddsmith_opening and any(_NUMBER_OR_DICE.match(word) for word in words[1:]))
    first = words[0].strip("\"'“”‘’")
    return any(first in name or is_within_one_edit(first, name) for name in grammar.get("names", ()))
