"""Benchmark `ask` on sets, runs, opposed pools and decks against icepool.

icepool caches results, so each of its timings runs in a forked process warmed up on small pools only.
Oddsmith caches no results. Both are timed in CPU time, and their means must agree.
"""

import math
import statistics

import icepool

from benchmarks.timing import format_milliseconds, measure_cpu_seconds, measure_in_forks, print_table
from oddsmith.queries import ask

ROUNDS = 15


def build_pool(count, sides):
    """Return an icepool pool of `count` dice with `sides` sides."""
    return icepool.d(sides).pool(count)


def build_ability_score_pool(count):
    """Return an icepool pool of `count` rolls of 4d6kh3."""
    return icepool.d6.highest(4, 3).pool(count)


def deal_cards(count, ranks, suits):
    """Return an icepool hand of `count` cards from a deck of `ranks` ranks and `suits` suits."""
    return icepool.Deck(range(1, ranks + 1), times=suits).deal(count)


def compute_highest_uncancelled(count, sides):
    """Return the distribution of the highest of `count` dice that a second such pool does not cancel."""
    return (build_pool(count, sides) - build_pool(count, sides)).highest(1).sum()


def count_pairs_won(first, second):
    """Return the distribution of how many sorted pairs the pool `first` wins against `second`."""
    return first.sort_pair(">", second).size()


def compute_spread(count, sides):
    """Return the distribution of the highest minus the lowest of `count` dice."""
    return build_pool(count, sides)[-1, ..., 1].sum()


SUITE = {
    "20d10 match": lambda: build_pool(20, 10).largest_count(),
    "60d10 match": lambda: build_pool(60, 10).largest_count(),
    "20d20 run": lambda: build_pool(20, 20).largest_straight(),
    "(12d6 cancel 12d6)kh1": lambda: compute_highest_uncancelled(12, 6),
    "(10d10 cancel 10d10)kh1": lambda: compute_highest_uncancelled(10, 10),
    "12d6 beats 10d6": lambda: count_pairs_won(build_pool(12, 6), build_pool(10, 6)),
    "6d{4d6kh3} beats 6d{4d6kh3}": lambda: count_pairs_won(
        build_ability_score_pool(6), build_ability_score_pool(6)
    ),
    "p=20d20: p kh1 - p kl1": lambda: compute_spread(20, 20),
    "30d12 sets3": lambda: build_pool(30, 12).keep_counts(">=", 3).unique().size(),
    "25d20 unique": lambda: build_pool(25, 20).unique().sum(),
    "(8d8 cancel all 8d8) count": lambda: build_pool(8, 8).drop_outcomes(build_pool(8, 8)).size(),
    "(13 from {4x 1..13}) run": lambda: deal_cards(13, 13, 4).largest_straight(),
    "(35 from {10x 1..14}) match": lambda: deal_cards(35, 14, 10).largest_count(),
}


def warm_up():
    """Run each kind of icepool computation on small pools."""
    for _ in range(5):
        (
            build_pool(3, 3).largest_count(),
            build_pool(3, 3).largest_straight(),
            deal_cards(2, 3, 2).largest_count(),
        )
        (
            compute_highest_uncancelled(2, 3),
            count_pairs_won(build_pool(2, 3), build_pool(2, 3)),
            compute_spread(3, 3),
        )


def run():
    """Print the table of `ask` and icepool timings."""
    rounds = [
        [measure_cpu_seconds(lambda line: ask(line).values, f"odds {dice} # {round_index}") for dice in SUITE]
        for round_index in range(ROUNDS)
    ]
    warm_up()
    peer_times = [measure_in_forks(function, warm_up) for function in SUITE.values()]
    rows, ratios = [], []
    for (dice, function), peer_time, times in zip(
        SUITE.items(), peer_times, zip(*rounds, strict=True), strict=True
    ):
        assert math.isclose(ask(f"odds {dice}").values["mean"], function().mean(), rel_tol=1e-12), dice
        oddsmith_time = statistics.median(times)
        ratios.append(peer_time / oddsmith_time)
        rows.append(
            [
                f"`{dice}`",
                format_milliseconds(oddsmith_time),
                format_milliseconds(peer_time),
                f"{ratios[-1]:,.1f}",
            ]
        )
    rows.append(["Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.0f}"])
    print_table(["Dice", "`ask`", "icepool", "Ratio"], rows)
