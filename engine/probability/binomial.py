"""Binomial and hypergeometric probabilities with small relative error, for any number of trials.

Adjacent binomial probabilities differ by the ratio (n - m) / (m + 1) * hit / miss, which decreases in m.
Multiplying those ratios outward from the mode and then normalizing cannot overflow, and needs no logarithms,
whose rounding error would grow with n.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from oddsmith.engine.probability.arrays import Floats, Ints

# Above this many probabilities, the closed formula is several times faster, provided that no power
# underflows.
_FORMULA_THRESHOLD, PASCAL_ROWS = 4_000, 256
_MAX_SCALAR_TRIALS = 150


def compute_binomial_pmf(
    trials: Ints | int, hit: Floats | float, miss: Floats | float, max_hits: int
) -> Floats:
    """Return the probabilities of 0 to `max_hits` hits in `trials`, along a new last axis.

    `max_hits` is at least every element of `trials`. `hit` and `miss` are the weights of one trial. Both are
    passed, because 1 - `hit` would lose a tiny `miss`.
    """
    if max_hits <= PASCAL_ROWS and np.size(trials) * max_hits > _FORMULA_THRESHOLD:
        total = np.add(hit, miss)
        hit, miss = np.divide(hit, total), np.divide(miss, total)
        if min(np.min(odds, where=odds > 0, initial=1) for odds in (hit, miss)) ** max_hits > 1e-300:
            return _compute_by_formula(np.asarray(trials), np.asarray(hit), np.asarray(miss), max_hits)
    hits = np.arange(max_hits)
    with np.errstate(all="ignore"):
        odds = np.divide(hit, miss)[..., None]
        # Past the last trial the ratio is negative or undefined, and `fmax` maps both to 0.
        return _build_pmf_from_ratios(
            np.fmax((np.asarray(trials)[..., None] - hits) / (hits + 1) * odds, 0.0)
        )


def compute_binomial_tables(max_trials: int, hit: Floats, miss: Floats) -> Floats:
    """Return a table for each `hit` and `miss` that sum to 1, indexed by trials and then by hits."""
    counts = np.arange(max_trials + 1)
    if max_trials > PASCAL_ROWS or min(hit.tolist() + miss.tolist()) ** (max_trials + 1) < 1e-300:
        return compute_binomial_pmf(counts, hit[:, None], miss[:, None], max_trials)
    probabilities: Floats = (
        build_pascal_triangle()[: max_trials + 1, : max_trials + 1] * (hit / miss)[:, None, None] ** counts
    )
    probabilities *= miss[:, None, None] ** counts[:, None]
    return probabilities


def compute_binomial_row(trials: int, hit: float, miss: float) -> Floats:
    """Return the probabilities of 0 to `trials` hits, for scalar weights `hit` and `miss`."""
    if trials > _MAX_SCALAR_TRIALS or min(hit, miss) ** trials < 1e-300:
        return compute_binomial_pmf(trials, hit, miss, trials)
    # Nothing can underflow, so the ratios are multiplied from zero hits. A short row is faster without
    # arrays.
    probabilities, odds = [probability := (miss / (hit + miss)) ** trials], hit / miss
    for hits in range(trials):
        probabilities.append(probability := probability * odds * (trials - hits) / (hits + 1))
    return np.array(probabilities)


def _compute_by_formula(trials: Ints, hit: Floats, miss: Floats, max_hits: int) -> Floats:
    hits, certain = np.arange(max_hits + 1), miss == 0
    miss = miss + certain
    probabilities: Floats = build_pascal_triangle()[trials, : max_hits + 1] * (hit / miss)[..., None] ** hits
    probabilities *= (miss**trials)[..., None]
    return (
        np.where(certain[..., None], hits == trials[..., None], probabilities)
        if certain.any()
        else probabilities
    )


@cache
def build_pascal_triangle() -> Floats:
    """Return the cached table of binomial coefficients C(row, column), up to row `PASCAL_ROWS`."""
    triangle = np.zeros((PASCAL_ROWS + 1, PASCAL_ROWS + 1))
    triangle[:, 0] = 1
    for above, row in pairwise(triangle):
        row[1:] = above[1:] + above[:-1]
    return triangle


def compute_hypergeometric_pmf(drawn: Ints, marked: Ints, unmarked: Ints, max_hits: int) -> Floats:
    """Return the probabilities that 0 to `max_hits` of `drawn` cards are marked, along a new last axis.

    As in `compute_binomial_pmf`, the ratios of adjacent probabilities are multiplied outward from the mode.
    """
    hits = np.arange(max_hits)
    draws_left, marked_left = np.maximum(drawn[..., None] - hits, 0), np.maximum(marked[..., None] - hits, 0)
    unmarked_left = np.maximum(unmarked[..., None] - draws_left + 1, 0)
    with np.errstate(all="ignore"):
        return _build_pmf_from_ratios(np.fmax(marked_left / (hits + 1) * draws_left / unmarked_left, 0.0))


def _build_pmf_from_ratios(ratios: Floats) -> Floats:
    probabilities = np.empty((*ratios.shape[:-1], ratios.shape[-1] + 1))
    probabilities[..., 0] = 1
    np.multiply.accumulate(np.minimum(ratios, 1.0), axis=-1, out=probabilities[..., 1:])
    probabilities[..., :-1] /= np.multiply.accumulate(np.maximum(ratios[..., ::-1], 1.0), axis=-1)[..., ::-1]
    probabilities /= np.add.reduce(probabilities, axis=-1, keepdims=True)
    return probabilities
