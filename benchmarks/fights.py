"""Benchmark a whole `encounter` query alone or beside another checkout."""

from benchmarks.checkouts import open_checkouts
from benchmarks.timing import format_milliseconds, print_table

FIGHTS = (
    "4x5 vs 6 ogres",
    "4x5 vs 2 trolls",
    "4x5 vs young red dragon",
    "4x5 vs 2 ogres, 6 goblin warriors",
    "4x5 vs 2 wights, 2 ghouls, 2 zombies, 2 skeletons",
    "4x5 vs young green dragon, mage, 6 wolves",
    "4x15 vs adult red dragon, 7 hell hounds",
    "40x5 vs 20 ogres, 60 goblin warriors",
)
_REPEATS = 5


def run(release=None):
    """Print the table of `encounter` timings, compared with the checkout in `release` if it is given."""
    with open_checkouts(release) as checkout_list:
        for checkout in checkout_list:
            checkout.ask("encounter 4x4 vs wolf")
        header = ["Question", "Fights", "Time", *(["Other checkout", "Times as long"] if release else [])]
        print_table(header, (_measure_row(fight, checkout_list) for fight in FIGHTS))


def _measure_row(fight, checkout_list):
    """Time `fight` on each checkout, alternating between them so that machine load affects both equally."""
    runs = [[checkout.ask(f"encounter {fight}") for checkout in checkout_list] for _ in range(_REPEATS)]
    current_time, *release_times = (
        min(seconds for seconds, _ in samples) for samples in zip(*runs, strict=True)
    )
    comparison_cells = (
        [format_milliseconds(release_times[0]), f"{current_time / release_times[0]:.1f}"]
        if release_times
        else []
    )
    return [f"`{fight}`", f"{runs[0][0][1]:,}", format_milliseconds(current_time), *comparison_cells]
