"""The difficulty model that chooses which encounters to simulate."""

from itertools import product

import numpy as np
import pytest

from oddsmith.engine.encounters.difficulty_model import (
    DifficultyModel,
    MonsterFeatures,
    Observation,
    build_observation,
)
from oddsmith.engine.simulation.danger import DANGER_LEVELS, classify_danger, compute_danger_margin

NUMBERS = np.arange(1, 21)


def build_two_kind_model():
    """Return a model whose rows 0 to 19 are counts of one monster, and 20 to 39 of another with equal XP."""
    kinds, counts = np.repeat([0, 1], 20)[:, None], np.tile(NUMBERS, 2)[:, None]
    return DifficultyModel(kinds, counts, [MonsterFeatures(450, False)] * 2, [5] * 4, 4400)


def test_a_fight_that_was_too_hard_lowers_the_number_of_its_own_kind_most():
    forecast = build_two_kind_model()
    first = int(forecast.compute_log_probabilities("deadly", {})[:20].argmax())
    same_kind, other_kind = (
        forecast.compute_log_probabilities("deadly", {first: Observation(1.2, None)})
        .reshape(2, 20)
        .argmax(axis=1)
    )
    assert same_kind < other_kind <= first


def test_graver_dangers_take_more_monsters():
    forecast = build_two_kind_model()
    numbers = [forecast.compute_log_probabilities(danger, {})[:20].argmax() for danger in DANGER_LEVELS[:-1]]
    assert numbers == sorted(set(numbers))


def test_monsters_that_win_before_anyone_drops_make_no_hard_fight():
    forecast = build_two_kind_model()
    spreading, bursting = (
        forecast.compute_log_probabilities("hard", {7: build_observation(0.9, drops, 0.5, 1)})
        for drops in (0.2, 0.9)
    )
    assert np.exp(spreading[:20].max()) < 0.1 < 0.5 < np.exp(bursting[:20].max())


@pytest.mark.parametrize("danger", DANGER_LEVELS[:-1])
def test_a_fight_is_within_the_danger_that_it_has_and_no_other(danger):
    probabilities = np.arange(0.025, 1, 0.05)
    for figures in product(probabilities, repeat=3):
        assert (compute_danger_margin(danger, *figures) > 0) == (classify_danger(*figures) == danger)
