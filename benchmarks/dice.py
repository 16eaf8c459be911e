"""Benchmark `ask` on new dice expressions against the fastest of three exact-fraction libraries.

The peers cache results, so each of their timings runs in a forked process warmed up on small dice only.
Oddsmith caches no results. It is timed in this process, cycling through the suite, with a new label each
time.
"""

import math
import statistics
import sys
import warnings
from functools import partial

import dicetables
import dyce
import icepool

from benchmarks.timing import format_milliseconds, measure_cpu_seconds, measure_in_forks, print_table
from oddsmith.queries import ask

TIMEOUT_SECONDS = 8


def compute_explosion_depth(count, sides):
    """Return the depth at which `count` exploding dice omit less than 1e-12 of the probability."""
    return math.ceil(math.log(count * 1e12, sides)) - 1


def build_dice_table(die, count):
    """Return a dicetables table of `count` copies of `die`."""
    return dicetables.DiceTable.new().add_die(die, count)


def build_sum_case(sides, count):
    """Return the expression and each peer's function for the sum of `count` dice."""
    return f"{count}d{sides}", {
        "icepool": lambda: count @ icepool.d(sides),
        "dyce": lambda: count @ dyce.H(sides),
        "dicetables": lambda: build_dice_table(dicetables.Die(sides), count),
    }


def build_keep_highest_case(sides, count, kept):
    """Return the expression and each peer's function for the `kept` highest of `count` dice."""
    return f"{count}d{sides}kh{kept}", {
        "icepool": lambda: icepool.d(sides).highest(count, kept),
        "dyce": lambda: (count @ dyce.P(sides)).at(slice(-kept, None)),
    }


def build_exploding_case(sides, count):
    """Return the expression and each peer's function for `count` exploding dice."""
    depth = compute_explosion_depth(count, sides)
    return f"{count}d{sides}!", {
        "icepool": lambda: count @ icepool.d(sides).explode(depth=depth),
        "dicetables": lambda: build_dice_table(dicetables.Exploding(dicetables.Die(sides), depth), count),
    }


def build_compounding_case(sides, count, kept):
    """Return the expression and each peer's function for the `kept` highest of `count` compounding dice."""
    depth = compute_explosion_depth(count, sides)
    return f"{count}d{sides}!!kh{kept}", {
        "icepool": lambda: icepool.d(sides).explode(depth=depth).highest(count, kept)
    }


def build_success_count_case(sides, count, target):
    """Return the expression and each peer's function for how many of `count` dice reach `target`."""
    return f"{count}d{sides}cs>={target}", {
        "icepool": lambda: count @ (icepool.d(sides) >= target),
        "dyce": lambda: count @ dyce.H(sides).ge(target),
        "dicetables": lambda: build_dice_table(
            dicetables.ModWeightedDie({1: target - 1, 2: sides - target + 1}, -1), count
        ),
    }


def build_mixed_pool_case(sides, kept):
    """Return the expression and each peer's function for the `kept` highest of nine dice of mixed sizes."""
    sizes = [sides - step for step in (0, 0, 2, 2, 4, 4, 6, 6, 8)]
    dice = ",".join(f"{sizes.count(size)}d{size}".removeprefix("1") for size in dict.fromkeys(sizes))
    return f"{{{dice}}}kh{kept}", {
        "icepool": lambda: icepool.standard_pool(sizes).highest(kept).sum(),
        "dyce": lambda: dyce.P(*sizes).at(slice(-kept, None)),
    }


SUITE = [
    (build_sum_case, 6, 100),
    (build_sum_case, 6, 1000),
    (build_sum_case, 100, 100),
    (build_keep_highest_case, 10, 20, 10),
    (build_keep_highest_case, 20, 100, 50),
    (build_compounding_case, 10, 10, 5),
    (build_exploding_case, 6, 8),
    (build_success_count_case, 10, 30, 8),
    (build_mixed_pool_case, 12, 4),
]


WARM_UP = [
    (build_sum_case, 5, 3),
    (build_keep_highest_case, 3, 4, 2),
    (build_exploding_case, 5, 2),
    (build_success_count_case, 5, 3, 4),
]
ROUNDS = 15


def warm_up(name):
    """Run the peer library `name` on the small cases in `WARM_UP`."""
    for build_case, *arguments in WARM_UP * 5:
        if function := build_case(*arguments)[1].get(name):
            function()


def run():
    """Print the table of `ask` timings against the fastest peer."""
    warnings.simplefilter("ignore")
    # icepool recurses once for each die.
    sys.setrecursionlimit(20_000)
    suite = dict(build_case(*arguments) for build_case, *arguments in SUITE)
    rounds = [
        [measure_cpu_seconds(lambda line: ask(line).values, f"odds {dice} # {round_index}") for dice in suite]
        for round_index in range(ROUNDS)
    ]
    for name in ("icepool", "dyce", "dicetables"):
        warm_up(name)
    rows, ratios = [], []
    for (dice, peers), oddsmith_time in zip(
        suite.items(), map(statistics.median, zip(*rounds, strict=True)), strict=True
    ):
        peer_time, name = min(
            (measure_in_forks(function, partial(warm_up, name), TIMEOUT_SECONDS), name)
            for name, function in peers.items()
        )
        ratios.append(peer_time / oddsmith_time)
        rows.append(
            [
                f"`{dice}`",
                format_milliseconds(oddsmith_time),
                f"{name}, {format_milliseconds(peer_time)}",
                f"{ratios[-1]:,.1f}",
            ]
        )
    rows.append(["Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.0f}"])
    print_table(["Dice", "`ask`", "Fastest peer", "Ratio"], rows)
