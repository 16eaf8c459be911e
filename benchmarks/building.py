"""Benchmark the encounter builder: its time, its offer count, and whether offers have their danger."""

import time
from itertools import product

from benchmarks.timing import print_table
from oddsmith.queries import Refusal, ask

_LEVELS = (range(1, 5), range(5, 11), range(11, 17), range(17, 21))
_SIZES = (range(1, 3), range(3, 6), range(6, 9))
_DANGERS = ("easy", "medium", "hard", "deadly")
# An offer with a larger fight count was already simulated in full, so it needs no second check.
_MAX_PARTIAL_FIGHT_COUNT = 300
_THEMES = ("", "undead", "", "dragon", "", "fiend", "")


def run():
    """Print one query's results for each level and party size, cycling through the dangers and themes."""
    ask("encounter 4x1 easy")
    header = ["Levels", "Party", "Asked", "Found", "Offers", "Median", "Slowest", "Held in full"]
    print_table(header, (_measure_row(levels, sizes) for levels, sizes in product(_LEVELS, _SIZES)))


def _measure_row(levels, sizes):
    seconds, offers, agreements = [], [], []
    for level, size in product(levels, sizes):
        danger, theme = _DANGERS[(level + size) % 4], _THEMES[(3 * level + size) % 7]
        start = time.process_time()
        values = ask(f"encounter {size}x{level} {danger} {theme}").values
        seconds.append(time.process_time() - start)
        if values["found"]:
            offers.append(len(values["offers"]))
            agreements += [
                _has_stated_danger(offer)
                for offer in values["offers"]
                if offer["fights"] <= _MAX_PARTIAL_FIGHT_COUNT
            ]
    seconds.sort()
    return [
        *(f"{value[0]}-{value[-1]}" for value in (levels, sizes)),
        str(len(seconds)),
        str(len(offers)),
        f"{sum(offers) / max(len(offers), 1):.1f}",
        *(f"{value:.1f} s" for value in (seconds[len(seconds) // 2], seconds[-1])),
        f"{sum(agreements)} of {len(agreements)}",
    ]


def _has_stated_danger(offer):
    try:
        return ask(offer["line"]).values["danger"] == offer["danger"]
    except Refusal:
        return False
