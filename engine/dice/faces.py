"""The effect of modifiers on the faces of one die: matching, rerolling, clamping and scoring."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.engine.dice.errors import (
    NegativeCountError,
    NonterminatingDieError,
    TooFewCardsError,
    UnboundedFaceError,
    UnevenMiddleError,
)
from oddsmith.engine.dice.nodes import Dice, Explode, FaceTest, Reroll, Scoring, Select
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Bools, Ints
from oddsmith.engine.probability.bounds import compare_bounds
from oddsmith.engine.probability.distribution import Bounds, Distribution, build_distribution
from oddsmith.engine.probability.operators import RELATIONS
from oddsmith.engine.probability.sums import mix

# The maximum number of dice in a pool of which more than the total is needed.
MAX_POOL_SIZE = 1_000


def check_dice_count(count: Distribution) -> None:
    """Raise `NegativeCountError` if `count` can be negative."""
    if count.low < 0:
        raise NegativeCountError


def check_draw_count(count: Distribution, card_count: int) -> None:
    """Raise an `EngineError` if `count` can be negative, or can exceed `card_count`."""
    check_dice_count(count)
    if count.high > card_count:
        raise TooFewCardsError


def match_faces(matches: Sequence[FaceTest], faces: Any) -> Any:
    """Return whether `faces`, one face or each of an array, meets any test in `matches`."""
    is_matched = RELATIONS[matches[0].relation](faces, matches[0].face) if matches else faces != faces
    for relation, face in matches[1:]:
        is_matched = is_matched | RELATIONS[relation](faces, face)
    return is_matched


def _compute_match_bounds(matches: Sequence[FaceTest], faces: Bounds) -> Bounds:
    test_bounds = [compare_bounds(relation, faces, (face, face)) for relation, face in matches]
    return max((low for low, _ in test_bounds), default=0), max((high for _, high in test_bounds), default=0)


def exclude_matched_faces(die: Distribution, matches: Sequence[FaceTest], is_matched: Bools) -> Distribution:
    """Return `die` conditioned on a face outside `matches`. `is_matched` is the mask of matched outcomes."""
    is_unmatched = ~is_matched
    if not np.count_nonzero(is_unmatched):
        raise NonterminatingDieError
    if die.remainder and _compute_match_bounds(matches, die.remainder.bounds)[0]:
        die = die._replace(remainder=None)
    return die.filter_outcomes(is_unmatched)


def select_matched_faces(die: Distribution, matches: Sequence[FaceTest], is_matched: Bools) -> Distribution:
    """Return `die` conditioned on a face in `matches`. `is_matched` is the mask of matched outcomes."""
    if die.remainder and not _compute_match_bounds(matches, die.remainder.bounds)[1]:
        die = die._replace(remainder=None)
    return die.filter_outcomes(is_matched)


def apply_rerolls(die: Distribution, rerolls: Sequence[Reroll], budget: Budget) -> Distribution:
    """Return `die` after `rerolls`, in order. Each replaces a matched face with a roll of the plain die."""
    result = die
    for matches, once in rerolls:
        replacement = die if once else exclude_matched_faces(die, matches, match_faces(matches, die.outcomes))
        is_replaced = match_faces(matches, result.outcomes)
        if is_replaced.all() and result.remainder is None:
            result = replacement
        elif is_replaced.any():
            remainder = result.remainder
            remainder = (
                None if remainder and _compute_match_bounds(matches, remainder.bounds)[0] else remainder
            )
            retained = Distribution(
                result.outcomes[~is_replaced], result.probabilities[~is_replaced], remainder
            )
            result = mix(
                [(1, retained), (float(result.probabilities[is_replaced].sum()), replacement)], budget
            )
    return result


def get_explosion_tests(explode: Explode, top_face: float) -> tuple[FaceTest, ...]:
    """Return the face tests of `explode`, which default to equality with `top_face`."""
    if not explode.matches and math.isinf(top_face):
        raise UnboundedFaceError
    return explode.matches or (FaceTest("=", int(top_face)),)


def clamp_faces(dice: Dice, faces: Any) -> Any:
    """Clamp `faces`, one face or an array, to the minimum and maximum of `dice`."""
    faces = faces if dice.minimum is None else np.maximum(faces, dice.minimum)
    return faces if dice.maximum is None else np.minimum(faces, dice.maximum)


def clamp_bounds(dice: Dice, faces: Bounds, shift: int = 0) -> Bounds:
    """Return the range `faces`, offset by `shift` and clamped to the minimum and maximum of `dice`."""
    low, high = clamp_faces(dice, np.array(faces) + shift).tolist()
    return low, high


def clamp_distribution(dice: Dice, die: Distribution, shift: int = 0) -> Distribution:
    """Return `die`, offset by `shift` and clamped to the minimum and maximum of `dice`."""
    if dice.minimum is None and dice.maximum is None and not shift:
        return die
    remainder = die.remainder and die.remainder.map_bounds(lambda faces: clamp_bounds(dice, faces, shift))
    return build_distribution(clamp_faces(dice, die.outcomes + shift), die.probabilities, remainder)


def score_faces(scoring: Scoring | None, faces: Ints) -> Ints:
    """Return the score of each of `faces` under `scoring`, or `faces` itself if `scoring` is None."""
    if scoring is None:
        return faces
    first, *others = (RELATIONS[relation](faces, face) for relation, face in scoring.successes)
    successes: Ints = sum(others, first.astype(np.int64))
    return successes - match_faces(scoring.failures, faces) if scoring.failures else successes


def compute_score_bounds(scoring: Scoring | None, faces: Bounds) -> Bounds:
    """Return the range of scores under `scoring` over the range `faces`."""
    if scoring is None:
        return faces
    # The score is piecewise constant, and changes only next to the threshold of a test.
    boundary_faces = (
        test.face + offset for test in (*scoring.successes, *scoring.failures) for offset in (-1, 0, 1)
    )
    scores = score_faces(
        scoring, np.array([min(max(face, faces[0]), faces[1]) for face in boundary_faces], np.int64)
    )
    return int(scores.min()), int(scores.max())


def score_distribution(scoring: Scoring | None, die: Distribution) -> Distribution:
    """Return the distribution of the score of `die` under `scoring`."""
    if scoring is None:
        return die
    remainder = die.remainder and die.remainder.map_bounds(lambda faces: compute_score_bounds(scoring, faces))
    return build_distribution(score_faces(scoring, die.outcomes), die.probabilities, remainder)


def compute_kept_range(selects: Sequence[Select], size: int) -> tuple[int, int]:
    """Return the (start, stop) indices of the dice that `selects` keep, of `size` in ascending order."""
    start, stop = 0, size
    for action, end, amount in selects:
        selected_count = min(amount, stop - start)
        dropped_count = selected_count if action == "drop" else stop - start - selected_count
        if end == "middle":
            if dropped_count % 2:
                raise UnevenMiddleError
            start, stop = start + dropped_count // 2, stop - dropped_count // 2
        elif (end == "low") == (action == "drop"):
            start += dropped_count
        else:
            stop -= dropped_count
    return start, stop
