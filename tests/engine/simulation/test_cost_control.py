import pytest

from oddsmith.engine.limits import Budget, LimitExceededError
from oddsmith.engine.simulation import turn_order
from oddsmith.engine.simulation.cost_control import MIN_FIGHT_COUNT
from oddsmith.engine.simulation.fight import DEFAULT_FIGHT_COUNT, MAX_ROUNDS, FightSetup, simulate_fights


def test_a_large_battle_is_fought_fewer_times(band):
    soldiers = band("ac: 12, hp: 11, attacks: +4 1d8+2", 60)
    budget = Budget()
    results = simulate_fights(FightSetup([soldiers], [soldiers]), budget)
    assert MIN_FIGHT_COUNT <= len(results.won) < DEFAULT_FIGHT_COUNT
    assert results.won.mean() == pytest.approx(0.5, abs=0.06)


def test_a_battle_that_would_take_too_long_is_refused(band):
    giants = band("ac: 10, hp: 5000, attacks: 5x +5 1d8", 250)
    with pytest.raises(LimitExceededError):
        simulate_fights(FightSetup([giants], [giants]), Budget())


def test_a_stalemate_is_stopped(band):
    healers = band("ac: 10, hp: 1000, attacks: +5 1d8, regeneration: 1000", 20)
    results = simulate_fights(FightSetup([healers], [healers], effort=0.5), Budget(), 100)
    assert not (results.won | results.lost).any()
    assert 10 <= results.rounds.min() <= results.rounds.max() < MAX_ROUNDS


def test_a_later_fight_is_not_refused_for_what_earlier_ones_spent(band):
    soldiers, budget = band("ac: 12, hp: 11, attacks: +4 1d8+2", 4), Budget()
    budget.spend(budget.remaining)
    assert len(simulate_fights(FightSetup([soldiers], [soldiers]), budget, 500).won) == 500


def test_acting_by_kind_gives_the_same_chances(band, monkeypatch):
    kinds = [f"ac: 13, hp: {10 + n}, initiative: {n}, attacks: +4 1d{4 + 2 * n}+1" for n in range(4)]
    setup = FightSetup([band(keys, 2, is_character=True) for keys in kinds], [band(kinds[2], 7)])
    as_rolled = simulate_fights(setup, Budget())
    monkeypatch.setattr(turn_order, "_MAX_ORDER_COMPLEXITY", 0)
    by_kind = simulate_fights(setup, Budget())
    assert 0.1 < as_rolled.won.mean() < 0.9
    assert by_kind.won.mean() == pytest.approx(as_rolled.won.mean(), abs=0.025)
