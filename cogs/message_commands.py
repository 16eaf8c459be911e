"""Message context menu commands, which Discord lists under Apps."""

from collections.abc import Callable
from functools import partial

import discord
from discord import app_commands

from oddsmith.cogs.discord_adapters import build_download
from oddsmith.cogs.message_content import extract_text, list_documents
from oddsmith.cogs.responder import Responder
from oddsmith.cogs.workers import jobs
from oddsmith.queries.responses.answer import File

ResponderFactory = Callable[[discord.Interaction, bool], Responder]


def build_message_commands(create_responder: ResponderFactory) -> list[app_commands.ContextMenu]:
    """Return the "Odds" and "Add monster" context menu commands."""

    async def analyze_roll(interaction: discord.Interaction, message: discord.Message) -> None:
        """Answer `interaction` with the odds of the roll in `message`."""
        responder = create_responder(interaction, False)
        await responder.handle(
            partial(responder.answer, partial(jobs.answer_quoted_roll, extract_text(message)))
        )

    async def add_monster(interaction: discord.Interaction, message: discord.Message) -> None:
        """Import the stat block in `message`, from its attachment or else its text."""

        async def build_text_file() -> File:
            """Return the text of the message as a file."""
            return File("post.txt", extract_text(message).encode(errors="replace"))

        download = build_download(list_documents(message), "monster") or build_text_file
        responder = create_responder(interaction, False)
        await responder.handle(partial(responder.answer, partial(jobs.answer, "monster add"), download))

    return [
        app_commands.ContextMenu(name="Odds", callback=analyze_roll),
        app_commands.ContextMenu(name="Add monster", callback=add_monster),
    ]
