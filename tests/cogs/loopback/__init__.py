"""A fake Discord on 127.0.0.1, and the real bot process logged in to it, for tests and benchmarks.

    async with Discord() as discord, launch_bot(discord, directory):
        query = await discord.send_message("!init 8:rolltwice 1 0 2")
        reply = await query.wait_for_text()   # reply.content, reply.buttons; query.text_s is the latency
        png = await query.wait_for_picture()  # query.picture_s likewise; press=True clicks Chart first

By default each query comes from a new user on the next server, so no rate limit is reached.
"""

from tests.cogs.loopback.process import BotProcess, launch_bot
from tests.cogs.loopback.server import Discord

__all__ = ["BotProcess", "Discord", "launch_bot"]
