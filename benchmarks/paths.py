"""Benchmark every command through `ask`, the terminal, and the real bot on a loopback Discord."""

import asyncio
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.questions import LINE_GENERATORS
from benchmarks.timing import format_milliseconds, measure_median_seconds, print_table
from oddsmith.queries import ask
from tests.cogs.loopback.process import launch_bot
from tests.cogs.loopback.server import Discord

REPEATS = 7
TERMINAL = Path(sys.executable).with_name("oddsmith")
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def measure_process_seconds(command, directory):
    """Return the wall-clock seconds of running `command` with its data and settings in `directory`."""
    environment = {**os.environ, "ODDSMITH_DATA_DIR": directory, "ODDSMITH_CONFIG_DIR": directory}
    environment.pop("OPENBLAS_NUM_THREADS", None)
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env=environment)
    return time.perf_counter() - start


def measure_terminal(lines, directory):
    """Return table cells for `lines`: the median time, its ratio to importing numpy, and the peak memory."""
    numpy_command = [sys.executable, "-c", "import numpy"]
    pairs = [
        (
            measure_process_seconds([TERMINAL, line], directory),
            measure_process_seconds(numpy_command, directory),
        )
        for line in lines
    ]
    oddsmith_time, numpy_time = map(statistics.median, zip(*pairs, strict=True))
    peak = subprocess.run([sys.executable, "-c", PEAK, TERMINAL, lines[0]], capture_output=True, check=True)
    return [
        f"{format_milliseconds(oddsmith_time)} ({oddsmith_time / numpy_time:.1f})",
        f"{float(peak.stdout):.0f} MB",
    ]


async def measure_discord(discord, lines):
    """Return table cells for `lines`: the median latencies of the text and of the picture."""
    texts, pictures = [], []
    for line in lines:
        has_chart = ask(line).chart is not None
        asks_for_chart = has_chart and not line.startswith("dice")
        sent_query = await discord.send_message(f"!{line} chart" if asks_for_chart else f"!{line}")
        await (sent_query.wait_for_picture() if has_chart else sent_query.wait_for_text())
        texts.append(sent_query.text_s)
        if has_chart:
            pictures.append(sent_query.picture_s)
    return [format_milliseconds(statistics.median(times)) if times else "" for times in (texts, pictures)]


async def measure_commands(directory):
    """Return a row of timings for each command and size, with the bot's data in `directory`."""
    rng, rows = random.Random(), []
    async with Discord(servers=100) as discord, launch_bot(discord, directory):
        for name, generators in LINE_GENERATORS.items():
            for size, generate_line in zip(("usual", "ten times"), generators, strict=True):
                ask(generate_line(rng))
                direct_lines, terminal_lines, discord_lines = (
                    [generate_line(rng) for _ in range(REPEATS)] for _ in range(3)
                )
                label = f"`{name}`" if size == "usual" else ""
                row = [label, size, format_milliseconds(measure_median_seconds(ask, direct_lines))]
                row += await asyncio.to_thread(measure_terminal, terminal_lines, directory)
                rows.append(row + await measure_discord(discord, discord_lines))
    return rows


def run():
    """Print the table of timings by command and interface."""
    header = ["Command", "Size", "`ask`", "Terminal (× numpy)", "Peak memory", "Discord text", "With picture"]
    with tempfile.TemporaryDirectory() as directory:
        print_table(header, asyncio.run(measure_commands(directory)))
