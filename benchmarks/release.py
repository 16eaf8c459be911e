"""Benchmark every query that another checkout also answers, as the ratio of the current time to its time."""

import random
import statistics
from collections import defaultdict

from benchmarks import combat, dice, shots
from benchmarks.checkouts import Checkout, open_checkouts
from benchmarks.questions import LINE_GENERATORS
from benchmarks.timing import format_milliseconds, print_table

_WARM_UP_COUNT, _QUERY_COUNT, _TERMINAL_RUN_COUNT = 10, 40, 15
# One process can be a tenth faster than another of the same code, so each checkout gets several.
_PROCESS_COUNT = 5
# The topic `fights` compares `encounter`.
_COMPARED_ELSEWHERE = ("encounter",)
_WORST_SHOWN = 8


def _measure_alternately(checkout_pair, measure, lines):
    """Yield `measure` of each of `lines` on both checkouts, alternating which runs first."""
    for index, line in enumerate(lines):
        order = -1 if index % 2 else 1
        yield [measure(checkout, line) for checkout in checkout_pair[::order]][::order]


def _measure_ask_seconds(checkout, line):
    return checkout.ask(line)[0]


def _compute_median_ratio(pairs):
    return statistics.median(current_time / release_time for current_time, release_time in pairs)


def _format_comparison(pairs):
    """Format the median current time of `pairs`, and the median ratio to the release's time."""
    return (
        f"{format_milliseconds(statistics.median(current_time for current_time, _ in pairs))} "
        f"({_compute_median_ratio(pairs):.2f})"
    )


def _iter_fixed_lines():
    """Yield the lines of the topics `dice`, `combat` and `shots`."""
    yield from (f"odds {build_case(*arguments)[0]}" for build_case, *arguments in dice.SUITE)
    for hit_points in (combat.HIT_POINTS, None):
        yield from (combat.format_attack_line(routine, 18, hit_points) for routine in combat.ROUTINES)
    yield from (query.replace("N", "61") for query in shots.LINE_TEMPLATES)


def _print_fixed_lines(release):
    times = defaultdict(list)
    for _ in range(_PROCESS_COUNT):
        with open_checkouts(release) as checkout_pair:
            for line in _iter_fixed_lines():
                times[line] += list(
                    _measure_alternately(
                        checkout_pair, _measure_ask_seconds, [line] * (_WARM_UP_COUNT + _QUERY_COUNT)
                    )
                )[_WARM_UP_COUNT:]
    worst = sorted(times, key=lambda line: -_compute_median_ratio(times[line]))[:_WORST_SHOWN]
    mean = statistics.geometric_mean(map(_compute_median_ratio, times.values()))
    rows = [[f"`{line}`", _format_comparison(times[line])] for line in worst]
    print_table(["Line", "`ask`"], [*rows, [f"Geometric mean of all {len(times)}", f"({mean:.2f})"]])


def run(release=None):
    """Print the tables that compare this checkout with the one in `release`."""
    if release is None:
        print("Needs --release.\n")
        return
    rng, times = random.Random(), defaultdict(lambda: ([], [], []))
    for _ in range(_PROCESS_COUNT):
        with open_checkouts(release) as checkout_pair:
            for name, generators in LINE_GENERATORS.items():
                if (
                    name in _COMPARED_ELSEWHERE
                    or _measure_ask_seconds(checkout_pair[1], generators[0](rng)) is None
                ):
                    continue
                for pairs, generate_line in zip(times[name], generators, strict=False):
                    lines = [generate_line(rng) for _ in range(_WARM_UP_COUNT + _QUERY_COUNT)]
                    pairs += list(_measure_alternately(checkout_pair, _measure_ask_seconds, lines))[
                        _WARM_UP_COUNT:
                    ]
                lines = [generators[0](rng) for _ in range(_TERMINAL_RUN_COUNT // _PROCESS_COUNT)]
                times[name][2].extend(
                    _measure_alternately(checkout_pair, Checkout.measure_terminal_seconds, lines)
                )
    rows = ([f"`{name}`", *map(_format_comparison, columns)] for name, columns in times.items())
    print_table(["Command", "`ask`, usual size", "`ask`, ten times that", "Terminal"], rows)
    _print_fixed_lines(release)
