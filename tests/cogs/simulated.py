"""The bot on SimCord, and a simulated server with members."""

from contextlib import asynccontextmanager

import discord
import simcord

from oddsmith.cogs.bot_settings import BotSettings
from oddsmith.cogs.launch import OddsmithBot
from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.render.message import render_answer
from tests.cogs.discord_limits import find_limit_violations

# SimCord's timeout is in wall-clock time, so allow for a busy machine.
SETTLE_TIMEOUT_SECONDS = 60
INIT = "init 8:rolltwice 1 0 2 3 4"
LONG = "odds " + " + ".join(f"{count}d6" for count in range(1, 20))
# Enough outcomes that two rolls are practically never equal.
ROLL = "roll 20d1000"


def render_reply_text(line):
    return render_answer(ask(line)).content


def create_bot(directory):
    return OddsmithBot(
        Settings(directory / "config", directory / "data"),
        BotSettings(workers=1, deadline_s=SETTLE_TIMEOUT_SECONDS, shard_count=1),
    )


@asynccontextmanager
async def run_simulation(bot):
    env = simcord.Env(bot, settle_timeout=SETTLE_TIMEOUT_SECONDS)
    await env.start()
    try:
        yield env
    finally:
        await env.shutdown()
    env.raise_errors()
    bodies = [request.json for request in env.http_requests if isinstance(request.json, dict)]
    assert not [rule for body in bodies for rule in find_limit_violations(body.get("data") or body)]


class SimulatedServer:
    """A new server, with a GM who has Manage Server and two players."""

    def __init__(self, env):
        self.env = env
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("table")
        managers = self.guild.create_role("Managers", permissions=discord.Permissions(manage_guild=True))
        self.gm = self.guild.add_member(env.create_user("gm"), roles=[managers])
        self.player, self.other = (
            self.guild.add_member(env.create_user(name)) for name in ("player", "other")
        )

    def list_replies(self, channel=None):
        """Return the bot's public messages in `channel`, in their current state."""
        seen = (channel or self.channel).history(viewer=self.other)
        return [message for message in seen if message.author.bot and not message.flags.ephemeral]

    async def send_message(self, text, who=None, channel=None, **extra):
        """Send `text` and return the bot's reply, or None. The sent message is stored in `self.question`."""
        previous_count = len(self.list_replies(channel))
        self.question = await (who or self.player).send(channel or self.channel, text, **extra)
        new_replies = self.list_replies(channel)[previous_count:]
        assert len(new_replies) <= 1
        return new_replies[0] if new_replies else None

    async def send_slash_command(self, name, who=None, **options):
        return await (who or self.player).slash(self.channel, name, **options)


def get_button_labels(message):
    message = getattr(message, "message", message)
    return [button.label for row in message.components for button in row.children]


def get_last_response(result):
    """Return the last message of the interaction `result`, whether it was immediate or deferred."""
    return result.followups[-1] if result.followups else result.response


def get_file_names(message):
    return [attachment.filename for attachment in message.attachments]
