"""A query sent to the bot, and the replies received so far."""

import asyncio
import time

from tests.cogs.loopback import payloads

# Only a failing test waits this long.
TIMEOUT_SECONDS = 60


async def wait_until(condition, timeout_seconds=TIMEOUT_SECONDS):
    async with asyncio.timeout(timeout_seconds):
        while not (result := condition()):
            await asyncio.sleep(0.02)
    return result


class BotMessage:
    """The current state of a message that the bot sent."""

    def __init__(self, payload):
        self.payload = payload
        self.files = {}

    @property
    def content(self):
        return self.payload["content"]

    @property
    def private(self):
        return bool(self.payload["flags"] & payloads.EPHEMERAL)

    @property
    def buttons(self):
        return {
            item["label"]: item["custom_id"]
            for row in self.payload["components"]
            for item in row["components"]
        }


class SentQuery:
    def __init__(self, discord, server, user, payload):
        self.discord, self.server, self.user, self.payload = discord, server, user, payload
        self.started = time.perf_counter()
        self.replies = []
        # For an interaction: the type of its first response, and the message that "@original" refers to.
        self.response_type = self.original = self.modal = None
        self.acknowledged_s = self.text_s = self.picture_s = None
        self._changed = asyncio.Event()

    def record_reply(self, message):
        if message not in self.replies:
            self.replies.append(message)
        elapsed = time.perf_counter() - self.started
        if message.content and self.text_s is None:
            self.text_s = elapsed
        if "chart.png" in message.files and self.picture_s is None:
            self.picture_s = elapsed
        self._changed.set()

    async def wait_for_text(self, timeout_seconds=TIMEOUT_SECONDS):
        await self._wait_until(lambda: self.text_s, timeout_seconds)
        return self.replies[0]

    async def wait_for_picture(self, *, press=False, timeout_seconds=TIMEOUT_SECONDS):
        """Return the chart's PNG. With `press`, click Chart and measure `picture_s` from the click."""
        reply = await self.wait_for_text(timeout_seconds)
        source = await self.discord.click_button(reply, "Chart", user=self.user) if press else self
        await source._wait_until(lambda: source.picture_s, timeout_seconds)
        self.picture_s = source.picture_s
        return source.replies[-1].files["chart.png"]

    async def _wait_until(self, condition, timeout_seconds):
        async with asyncio.timeout(timeout_seconds):
            while condition() is None:
                self._changed.clear()
                await self._changed.wait()
