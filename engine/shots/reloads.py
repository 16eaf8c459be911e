"""Reloading a saved game until a shot hits.

Every scheme reduces to the number of independent rolls that the player can reach, and who fires on each.
Reseeding gives the best soldier a new roll on each load. A saved generator state gives one roll, and if the
best soldier misses on it so do all others; each wasted shot reaches one more. With a roll for each soldier, a
different soldier fires on each load. Hashed success sets are equivalent: whether the saved roll lies in a
soldier's set is independent between soldiers.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from oddsmith.engine.probability.clamping import clamp_probability


def compute_scheme_probabilities(
    probabilities: Sequence[float], load_count: int, spare_shot_count: int
) -> dict[str, float]:
    """Return the probability of a hit within `load_count` loads, by reload scheme."""
    best = max(probabilities)
    per_soldier = _compute_any_hit_probability(
        (probability, 1) for probability in sorted(probabilities, reverse=True)[:load_count]
    )
    return {
        "reseeded": _compute_any_hit_probability([(best, load_count)]),
        "saved": best,
        "per_soldier": per_soldier,
        "hashed": per_soldier,
        "burn": _compute_any_hit_probability([(best, min(load_count, spare_shot_count + 1))]),
    }


def infer_shared_roll(hits: Sequence[float], misses: Sequence[float]) -> tuple[float, float] | None:
    """Return the interval (lower, upper] of a single roll that explains `hits` and `misses`, or None."""
    lower, upper = max(misses, default=0.0), min(hits, default=1.0)
    return (lower, upper) if lower < upper else None


def compute_pattern_probability(hits: Sequence[float], misses: Sequence[float]) -> float:
    """Return the probability of exactly these `hits` and `misses` under independent rolls."""
    factors = [*hits, *(1 - probability for probability in misses)]
    return clamp_probability(math.prod(factors), possible=min(factors) > 0, certain=min(factors) == 1)


def compute_separation_probability(probabilities: Sequence[float]) -> float:
    """Return the probability that independent rolls look like one roll: every hit above every miss."""
    # In ascending order: the probabilities that all shots so far missed, and that hits and misses are
    # separated.
    all_missed = separated = 1.0
    for probability, count in sorted(Counter(probabilities).items()):
        all_missed *= (1 - probability) ** count
        separated = separated * probability**count + all_missed
    return clamp_probability(separated, certain=sum(0 < probability < 1 for probability in probabilities) < 2)


def _compute_any_hit_probability(shots: Iterable[tuple[float, int]]) -> float:
    log_none = sum(
        count * math.log1p(-probability) if probability < 1 else -math.inf for probability, count in shots
    )
    return clamp_probability(-math.expm1(log_none), possible=log_none < 0, certain=log_none == -math.inf)
