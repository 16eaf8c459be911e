"""Run the real bot against a loopback Discord. Arguments: its URL, and the path for event loop timings.

Like many host bots, this has no `if __name__ == "__main__"`, so a worker that imported it would log in again.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

import discord
import yarl

from oddsmith.bot import main

address, report = sys.argv[1:]
del sys.argv[1:]
assert yarl.URL(address).host == "127.0.0.1"
discord.http.Route.BASE = f"{address}/api"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"{address}/gateway").with_scheme("ws")

longest = {"wall_s": 0.0, "cpu_s": 0.0}
run_callback = asyncio.Handle._run


def run_timed_callback(handle):
    wall, cpu = time.perf_counter(), time.thread_time()
    run_callback(handle)
    longest["wall_s"] = max(longest["wall_s"], time.perf_counter() - wall)
    longest["cpu_s"] = max(longest["cpu_s"], time.thread_time() - cpu)


async def connect(bot, connect=discord.AutoShardedClient.connect, **options):
    # Time every event loop callback from here on. Start-up, before this, delays no query.
    asyncio.Handle._run = run_timed_callback
    # This Discord sends every server at once, so there is no need to wait two seconds for more.
    bot._connection.guild_ready_timeout = 0.2
    await connect(bot, **options)


discord.AutoShardedClient.connect = connect
try:
    main()
finally:
    Path(report).write_text(json.dumps(longest))
