"""Benchmark `attack` against icepool."""

from icepool import Die, d6, d8, d20

from benchmarks.timing import format_milliseconds, measure_median_seconds, print_table
from oddsmith.queries import ask
from tests.engine.combat.oracle import compute_kill_probabilities

ARMOR_CLASSES = range(15, 22)
HIT_POINTS = 250
ROUNDS = 10
GREAT_WEAPON = 2 @ d6.reroll([1, 2], depth=1)
# For icepool: attacks, weapon dice, d20s, lowest critical, dice on the first hit.
ROUTINES = {
    "8x +11 2d6ro<=2+5 adv crit=18": (8, GREAT_WEAPON, 2, 18, None),
    "4x +11 2d6ro<=2+5 adv crit=18 once=2d6": (4, GREAT_WEAPON, 2, 18, 2 @ d6),
    "2x +11 1d8+5 elven once=10d6": (2, d8, 3, 20, 10 @ d6),
}


def run():
    """Print the table of `attack` and icepool timings."""
    rows = (
        _compare_with_icepool(routine, hit_points)
        for hit_points in (HIT_POINTS, None)
        for routine in ROUTINES
    )
    print_table(["Level 20 routine", "Asked", "Oddsmith", "icepool", "Times faster"], rows)


def format_attack_line(routine, ac, hit_points):
    """Return the `attack` line for `routine` against `ac` and, if given, `hit_points`."""
    return f"attack {routine} ac={ac} hp={hit_points}" if hit_points else f"attack {routine} ac={ac}"


def _compute_icepool_round(ac, attacks, weapon, d20s, critical, once):
    """Return a round's damage as an icepool die. For speed, each attack's damage is computed only once."""
    times = d20.highest(d20s).map(lambda face: 2 if face >= critical else int(face > 1 and face + 11 >= ac))
    attack = times.map(lambda count: count @ weapon + 5 if count else 0)
    if once is None:
        return attacks @ attack
    first = {count: count @ (weapon + once) + 5 for count in (1, 2)}
    total = Die([0])
    for later in range(attacks):
        rest = later @ attack
        total = times.map({0: total, 1: first[1] + rest, 2: first[2] + rest})
    return total


def _compare_with_icepool(routine, hit_points):
    """Time a round's damage distribution and, with `hit_points`, the kill probability by round."""

    def run_oddsmith(ac):
        """Return Oddsmith's kill probabilities by round, or its mean damage, against `ac`."""
        values = ask(format_attack_line(routine, ac, hit_points)).values
        return values["kill_by"][:ROUNDS] if hit_points else [values["mean"]]

    def run_icepool(ac):
        """Return icepool's kill probabilities by round, or its mean damage, against `ac`."""
        damage = _compute_icepool_round(ac, *ROUTINES[routine])
        return (
            compute_kill_probabilities(damage, hit_points, ROUNDS) if hit_points else [float(damage.mean())]
        )

    assert all(abs(a - b) < 1e-12 for a, b in zip(run_oddsmith(14), run_icepool(14), strict=True))
    oddsmith_time, icepool_time = (
        measure_median_seconds(function, ARMOR_CLASSES) for function in (run_oddsmith, run_icepool)
    )
    label = f"kill by round, {hit_points} HP" if hit_points else "damage only"
    return [
        f"`{routine}`",
        label,
        format_milliseconds(oddsmith_time),
        format_milliseconds(icepool_time),
        f"{icepool_time / oddsmith_time:,.0f}",
    ]


if __name__ == "__main__":
    run()
