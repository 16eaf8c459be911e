"""Benchmark the full table of initiative ranks through `ask` against the forum program."""

import random
import runpy
import statistics
import subprocess
import sys

from benchmarks.timing import format_milliseconds, measure_median_seconds, measure_seconds, print_table
from oddsmith.queries import ask

DICE = ("fair", "rolltwice", "cheat", "reroll", "2d10", "max", "min")
ROWS_TIMED = 3
MEASURE = """
import resource, sys, time
from oddsmith.queries import ask
start = time.perf_counter()
ask(sys.argv[1])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def generate_lineup(rng, size):
    """Return `size` random (bonus, die) pairs."""
    return [(rng.randint(-2, 10), rng.choice(DICE)) for _ in range(size)]


def format_init_line(creatures, options=""):
    """Return the `init` line for the (bonus, die) pairs in `creatures`, followed by `options`."""
    return f"init {' '.join(f'{bonus}:{die}' for bonus, die in creatures)} {options}"


def compare_with_forum_program(rng, program):
    """Return the table rows that compare `ask` with the script `program` on 60 creatures."""
    lineups = [generate_lineup(rng, 60) for _ in range(41)]
    oddsmith_time = measure_median_seconds(ask, map(format_init_line, lineups))
    if program is None:
        return [["60 mixed creatures", format_milliseconds(oddsmith_time), "needs --forum-program", ""]]
    row = runpy.run_path(str(program))["row"]
    baseline_time = 60 * statistics.median(
        measure_seconds(row, lineups[0], index) for index in range(ROWS_TIMED)
    )
    actual = ask(format_init_line(lineups[0])).values["places"][0]
    assert max(abs(a - b) for a, b in zip(actual, row(lineups[0], 0), strict=True)) < 1e-12
    return [
        [
            "60 mixed creatures",
            format_milliseconds(oddsmith_time),
            f"{baseline_time:.0f} s",
            f"{baseline_time / oddsmith_time:,.0f}",
        ]
    ]


def measure_large_lineups(rng):
    """Yield the time and peak memory of each 500-creature query, run in a new process."""
    all_creatures = [(bonus, die) for bonus in range(72) for die in DICE]
    for name, query in {
        "500 different bonuses": format_init_line([(bonus, "fair") for bonus in range(500)]),
        "500 different bonuses and dice": format_init_line(rng.sample(all_creatures, 500)),
        "500 mixed, ties by a coin": format_init_line(generate_lineup(rng, 500), "ties=coin"),
        "500 different dice, ties by a coin": format_init_line(
            [(n % 20, f"d{12 + n // 20}") for n in range(500)], "ties=coin"
        ),
    }.items():
        output = subprocess.run([sys.executable, "-c", MEASURE, query], capture_output=True, check=True)
        elapsed, megabytes = map(float, output.stdout.split())
        yield [name, format_milliseconds(elapsed), f"{megabytes:.0f} MB"]


def run(program=None):
    """Print the initiative tables. `program` is the path of the forum program, if available."""
    rng = random.Random()
    print_table(["Line-up", "`ask`", "Forum program", "Ratio"], compare_with_forum_program(rng, program))
    print_table(["Line-up", "`ask`, in a new process", "Peak memory"], measure_large_lineups(rng))
