"""The real bot under load, on a loopback Discord that shares the machine with it.

python -m benchmarks.load [SECONDS]
"""

import asyncio
import gc
import itertools
import random
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.timing import format_milliseconds, print_table
from tests.cogs.loopback import Discord, launch_bot
from tests.cogs.loopback.asked import wait_until

RATE = 100
SERVERS = 100
USERS_PER_SERVER = 5
ENCOUNTER_FRACTION = 0.01
RAMP_RATES = (150, 200, 300, 400, 600, 800, 1200)
# The most expensive queries that are allowed, each near the step limit.
EXPENSIVE_LINES = ("compare {0}d100, {0}d100+1, 999d100", "odds 200d100kh100+{0}", "odds d2000*d2000+{0}")


def generate_lines(seed):
    """Yield an endless, typical mix of distinct lines, reproducibly for one `seed`."""
    rng, seen = random.Random(seed), set()
    pick = rng.randint

    def generate_numbers(low, high, max_count):
        """Return from 2 to `max_count` random integers in [`low`, `high`], separated by spaces."""
        return " ".join(str(pick(low, high)) for _ in range(pick(2, max_count)))

    forms = (
        lambda: f"init {pick(0, 9)}:adv {generate_numbers(-2, 9, 9)}",
        lambda: f"roll {pick(1, 12)}d{pick(4, 100)}+{pick(0, 30)}",
        lambda: f"roll {pick(3, 9)}d{pick(4, 100)}kh{pick(1, 3)}+{pick(0, 30)}",
        lambda: f"odds {pick(1, 12)}d{pick(4, 20)}+{pick(0, 9)} >= {pick(5, 60)}",
        lambda: f"odds {pick(4, 12)}d{pick(4, 30)}kh{pick(1, 3)}+{pick(0, 30)}",
        lambda: f"compare {pick(1, 12)}d{pick(4, 20)}, {pick(1, 12)}d{pick(4, 20)}+{pick(1, 9)}",
        lambda: f"dmg target={pick(15, 300)} mod={pick(0, 9)}",
        lambda: f"attack +{pick(2, 12)} {pick(1, 4)}d8+{pick(0, 6)} ac={pick(10, 20)} hp={pick(10, 90)}",
        lambda: f"shot {generate_numbers(20, 95, 5)}",
        lambda: f"drop {pick(1, 99) / 10}% tries={pick(10, 500)}",
    )

    def generate_encounter():
        """Return a random `encounter` line."""
        return f"encounter {pick(3, 6)}x{pick(3, 9)} vs {pick(1, 3)} ogres, {pick(2, 8)} goblin warriors"

    while True:
        form = generate_encounter if rng.random() < ENCOUNTER_FRACTION else rng.choice(forms)
        if (line := form()) not in seen:
            seen.add(line)
            yield f"!{line}"


async def send_queries(discord, lines, rate, seconds):
    """Send `lines` at `rate` for `seconds` and await replies. Return the queries and the actual rate."""
    sent_queries, start = [], time.perf_counter()
    for number in range(int(rate * seconds)):
        await asyncio.sleep(max(start + number / rate - time.perf_counter(), 0))
        round_number, server_index = divmod(number, len(discord.servers))
        user_id = 10**17 + server_index * USERS_PER_SERVER + round_number % USERS_PER_SERVER
        sent_queries.append(
            await discord.send_message(next(lines), server=discord.servers[server_index], user=user_id)
        )
    achieved_rate = len(sent_queries) / (time.perf_counter() - start)
    with suppress(TimeoutError):
        await wait_until(lambda: all(query.replies for query in sent_queries), timeout_seconds=10)
    return sent_queries, achieved_rate


def summarize_replies(sent_queries, achieved_rate):
    """Return the reply counts and latencies of `sent_queries`, by column heading."""
    replied = [query for query in sent_queries if query.replies]
    answered = [query for query in replied if query.replies[0].content.startswith("**")]
    busy = sum(query.replies[0].content.startswith("I'm busy") for query in replied)
    median, p99 = np.percentile([query.text_s for query in answered], [50, 99])
    pictures = [query.picture_s for query in answered if query.picture_s]
    return {
        "Sent a second": f"{achieved_rate:.0f}",
        "Answered": len(answered),
        "Busy": busy,
        "Refused": len(replied) - len(answered) - busy,
        "No reply": len(sent_queries) - len(replied),
        "Text, median": format_milliseconds(median),
        "Text, p99": format_milliseconds(p99),
        "Pictures": len(pictures),
        "Picture, median": format_milliseconds(np.median(pictures)) if pictures else "",
    }


async def send_expensive_queries(discord):
    """Send `EXPENSIVE_LINES` from one user, five times a second, until cancelled."""
    server, user_id = await discord.join(), discord.create_user_id()
    for number, form in zip(itertools.count(1000, -1), itertools.cycle(EXPENSIVE_LINES)):
        await discord.send_message("!" + form.format(number), server=server, user=user_id)
        await asyncio.sleep(0.2)


async def watch_memory(bot, samples):
    """Append the memory use of `bot` to `samples` every second, until cancelled."""
    while True:
        samples.append(bot.measure_megabytes())
        await asyncio.sleep(1)


def get_cpu_seconds(bot):
    """Return the CPU seconds of `bot`, its text workers, its picture workers, this process and all others."""
    groups = [bot.process], bot.list_text_workers(), bot.list_picture_workers(), [psutil.Process()]
    group_seconds = [sum(sum(process.cpu_times()[:2]) for process in group) for group in groups]
    machine = psutil.cpu_times()
    return np.array(
        [*group_seconds, sum(machine) - machine.idle - getattr(machine, "iowait", 0) - sum(group_seconds)]
    )


async def measure_steady_load(seconds, with_heavy_user):
    """Return the statistics of `seconds` of load at `RATE`, optionally with one user's expensive queries."""
    samples = []
    with tempfile.TemporaryDirectory() as directory:
        async with Discord(SERVERS) as discord, launch_bot(discord, directory) as bot:
            background_tasks = [asyncio.create_task(watch_memory(bot, samples))]
            background_tasks += (
                [asyncio.create_task(send_expensive_queries(discord))] if with_heavy_user else []
            )
            before = get_cpu_seconds(bot)
            measured = summarize_replies(
                *await send_queries(discord, generate_lines(seed=with_heavy_user), RATE, seconds)
            )
            spent = (get_cpu_seconds(bot) - before) / (RATE * seconds)
            for task in background_tasks:
                task.cancel()
        longest_turn = bot.load_longest_loop_turn()
    quarter_samples = [samples[len(samples) * part // 4 - 1] for part in (1, 2, 3, 4)]
    return measured | {
        "Longest turn of the event loop": format_milliseconds(longest_turn["wall_s"]),
        "Processor time a question: bot, text, pictures": ", ".join(map(format_milliseconds, spent[:3])),
        "Cores taken by the loopback Discord, and by all else": ", ".join(
            f"{s * RATE:.2f}" for s in spent[3:]
        ),
        "The bot's memory, each quarter": ", ".join(
            f"{bot_megabytes:.0f}" for bot_megabytes, _ in quarter_samples
        )
        + " MB",
        "Its workers' memory": ", ".join(f"{workers:.0f}" for _, workers in quarter_samples) + " MB",
    }


async def measure_rising_load(seconds):
    """Return a row for each of `RAMP_RATES` until saturation, with enough users to avoid rate limits."""
    rows, lines = [], generate_lines(seed=2)
    with tempfile.TemporaryDirectory() as directory:
        async with Discord(10 * SERVERS) as discord, launch_bot(discord, directory) as bot:
            for rate in RAMP_RATES:
                row = summarize_replies(*await send_queries(discord, lines, rate, seconds))
                rows.append(row | {"The bot's memory": f"{bot.measure_megabytes()[0]:.0f} MB"})
                if row["Busy"] > row["Answered"]:
                    break
    return rows


def run(seconds=60):
    """Print the tables of steady load for `seconds`, and of rising load."""
    # A garbage collection in this process would count toward the bot's latency.
    gc.disable()
    try:
        alone, under_contention = (
            asyncio.run(measure_steady_load(seconds, with_heavy_user)) for with_heavy_user in (False, True)
        )
        title = f"{RATE} questions a second from {SERVERS} servers, for {seconds} s"
        rows = [(name, figure, under_contention[name]) for name, figure in alone.items()]
        print_table([title, "Alone", "Beside the costliest questions, nonstop"], rows)
        steps = asyncio.run(measure_rising_load(min(seconds, 5)))
        print_table(list(steps[0]), [row.values() for row in steps])
    finally:
        gc.enable()


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
