"""A fight between two sides, sampled many times at once."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.arrays import Bools, Ints
from oddsmith.engine.rules.damage import DamageEvaluator
from oddsmith.engine.rules.enums import Ending, Stat, State
from oddsmith.engine.simulation.compiled import NO_RESERVE, CreatureGroup, Reserve
from oddsmith.engine.simulation.compiler import RuleIndex
from oddsmith.engine.simulation.cost_control import MAX_SIMULATION_STEPS, MIN_FIGHT_COUNT, CostController
from oddsmith.engine.simulation.masks import is_any_set
from oddsmith.engine.simulation.state import ALIVE, DEAD, DYING, CombatEvent, SimulationState
from oddsmith.engine.simulation.turn_order import TurnOrder
from oddsmith.engine.simulation.turns import TurnRunner


class WaitingRoundCounter:
    """Counts in `round_counts`, for each fight of `state`, the rounds that are excluded from its length.

    A round counts if every active foe is inert, as in the round before, and their hit points are unchanged.
    """

    def __init__(self, state: SimulationState) -> None:
        self._state, rules = state, state.rules
        sleeping = state.incapacitating_bits & rules.ended_by[Ending.DAMAGED]
        self._inert_bits = rules.get_modifier_bits(Stat.STATE, State.AWAY) | sleeping
        self.round_counts = np.zeros(state.fight_count, np.int64)
        # By fight: the latest round in which every foe was inert, and their total hit points then.
        self._last_round, self._last_hit_points = np.full((2, state.fight_count), -1, np.int64)

    def record_foe_turn(self, fights: Ints) -> None:
        """Record the state of `fights` at the start of a foe's turn."""
        state = self._state
        if not self._inert_bits & state.held.ever_set:
            return
        is_actor_inert = state.held.read(state.acting_cell[fights]).has_any(self._inert_bits)
        if not is_any_set(is_actor_inert):
            return
        fights = fights[is_actor_inert]
        cells = state.side_rows[1][:, None] * state.fight_count + fights
        is_inert = state.held.read(cells).has_any(self._inert_bits)
        is_waiting = (is_inert | ~state.is_active[cells]).all(axis=0)
        fights, hit_points = fights[is_waiting], state.hit_points[cells[:, is_waiting]].sum(axis=0)
        rounds = state.turn[fights] // state.creature_count
        is_next_round = rounds == self._last_round[fights] + 1
        self.round_counts[fights] += is_next_round & (hit_points == self._last_hit_points[fights])
        self._last_round[fights], self._last_hit_points[fights] = rounds, hit_points


# Enough for a 95% margin of one percentage point on any probability.
DEFAULT_FIGHT_COUNT = 10_000
MAX_ROUNDS = 100
MAX_CREATURES = 600
# Each character's actions are estimated against every ally, which is quadratic in their number.
MAX_DISTINCT_CHARACTERS = 60
# Each action may need records for every cell, so memory limits both the cells and their product.
_MAX_CELLS, _MAX_ACTION_CELLS = 500_000, 60_000_000
_Z_95 = 1.96
# In steps: of setting up each cell.
_SETUP_STEPS = 60


class PartyState(NamedTuple):
    """The state of the first side. Arrays have a row for each member and a column for each fight."""

    hit_points: Ints
    max_hit_points: Ints
    dead: Bools
    # By group index and resource name: the amounts that the group's members have spent.
    spent: Mapping[tuple[int, str], Ints]

    def select_fights(self, fights: Ints) -> PartyState:
        """Return the state restricted to the columns `fights`."""
        spent = {key: amounts[:, fights] for key, amounts in self.spent.items()}
        return PartyState(
            self.hit_points[:, fights], self.max_hit_points[:, fights], self.dead[:, fights], spent
        )


class FightSetup(NamedTuple):
    """The two sides of a fight, and the parameters of its simulation."""

    party: Sequence[CreatureGroup]
    foes: Sequence[CreatureGroup]
    # Whether all monsters target the weakest foe. Otherwise each selects a foe and keeps it.
    focus: bool = False
    # The number of targets in every area, regardless of its size.
    area: int | None = None
    # The party's initial state, if not rested. Its columns are used cyclically.
    start: PartyState | None = None
    # What the party keeps for later fights.
    reserve: Reserve = NO_RESERVE
    max_rounds: int = MAX_ROUNDS
    seed: int = 20
    # Its fraction of one query's budget.
    effort: float = 1.0
    # The simulation is refused if even its smallest sample would take more steps.
    max_steps: float = MAX_SIMULATION_STEPS


class FightResults(NamedTuple):
    """The results of each fight. One that neither side won was stopped, or ended with nobody active."""

    won: Bools
    lost: Bools
    rounds: Ints
    party: PartyState
    # For each member of the party, whether it fell to 0 hit points or was otherwise put out of the fight.
    dropped: Bools
    # For each of the foes.
    foes_hit_points: Ints
    # For each of the additional fights under the monsters' alternative tactics.
    alternative_won: Bools
    alternative_dropped: Bools
    # The steps that the simulation took, which may exceed what the budget was charged.
    step_count: float = 0.0


def compute_margin(fight_count: int = DEFAULT_FIGHT_COUNT) -> float:
    """Return the largest 95% margin of error of a probability sampled from `fight_count` fights."""
    return _Z_95 * 0.5 / math.sqrt(fight_count)


def simulate_fights(
    setup: FightSetup, budget: Budget, fight_count: int = DEFAULT_FIGHT_COUNT, alternative_count: int = 0
) -> FightResults:
    """Simulate `setup` `fight_count` times, and `alternative_count` times under the alternative tactics.

    A large fight gets a smaller sample.
    """
    return _Simulation(setup, budget, fight_count, alternative_count).run()


def replay_fight(setup: FightSetup, budget: Budget) -> tuple[FightResults, list[CombatEvent]]:
    """Simulate `setup` once, and return its results and events."""
    simulation = _Simulation(setup, budget, 1, 0)
    events = simulation.state.events = []
    return simulation.run(), events


class _Simulation:
    def __init__(self, setup: FightSetup, budget: Budget, fight_count: int, alternative_count: int) -> None:
        creature_count = sum(creature_group.size for creature_group in (*setup.party, *setup.foes))
        check_limit(creature_count, MAX_CREATURES, "creatures in a fight")
        character_count = sum(
            creature_group.creature.is_character for creature_group in (*setup.party, *setup.foes)
        )
        check_limit(character_count, MAX_DISTINCT_CHARACTERS, "different characters in a fight")
        action_count = sum(
            len(creature_group.creature.actions) for creature_group in (*setup.party, *setup.foes)
        )
        max_cells = min(
            _MAX_CELLS, max(_MAX_ACTION_CELLS // max(action_count, 1), MIN_FIGHT_COUNT * creature_count)
        )
        count = min(fight_count + alternative_count, max_cells // creature_count)
        self._setup, self._budget = setup, budget
        # Every fight of a sweep has the same setup cost, so setup has a separate budget.
        self._setup_budget = Budget()
        self._setup_budget.spend(_SETUP_STEPS * creature_count * count)
        # Spread evenly, so that any prefix of the sample has the same proportion.
        self._is_alternative = (
            np.diff(np.arange(count + 1) * alternative_count // (fight_count + alternative_count)) > 0
        )
        rules = RuleIndex(
            (setup.party, setup.foes), count, setup.area, setup.reserve, DamageEvaluator(self._setup_budget)
        )
        self.state = state = SimulationState(rules, count, setup.seed)
        if setup.start:
            self._load_party_state(setup.start)
        if len(dying := np.flatnonzero((state.hit_points == 0) & (state.life_status == ALIVE))):
            state.life_status[dying] = DYING
            state.update_activity(dying)
        self._turn_runner = TurnRunner(state, self._is_alternative != setup.focus, self._setup_budget)
        self._order = TurnOrder(state, setup.max_rounds)
        self._waiting_counter = WaitingRoundCounter(state)
        spent = budget.spent + self._setup_budget.spent
        self._cost_controller = CostController(
            state,
            self._order,
            self._turn_runner.estimator.expected_rounds,
            setup.effort,
            spent,
            setup.max_steps,
        )

    def run(self) -> FightResults:
        """Run all fights, release the state arrays, and return the results."""
        try:
            return self._run_fights()
        finally:
            self.state.rules.release()
            vars(self.state).clear()

    def _run_fights(self) -> FightResults:
        state, order = self.state, self._order
        self._turn_runner.start_fights()
        order.advance(np.arange(state.fight_count))
        while turn := order.select_next_turn():
            group, fights = turn
            if group.side == 1:
                self._waiting_counter.record_foe_turn(fights)
            self._turn_runner.run_turn(group, fights, state.acting_cell[fights])
            order.finish_turn(fights, state.step_count)
            self._cost_controller.record_turn_cost()
        self._cost_controller.charge_budget(self._budget, self._setup_budget.spent)
        return self._collect_results()

    def _load_party_state(self, start: PartyState) -> None:
        state, rows = self.state, self.state.side_rows[0]
        start = start.select_fights(np.arange(state.fight_count) % start.dead.shape[1])
        state.get_grid(state.hit_points)[rows] = np.where(start.dead, 0, start.hit_points.clip(1))
        state.get_grid(state.max_hit_points)[rows] = start.max_hit_points
        state.get_grid(state.life_status)[rows] = np.where(start.dead, DEAD, ALIVE)
        state.get_grid(state.takes_turn)[rows] = ~start.dead
        state.update_activity(np.flatnonzero(state.life_status == DEAD))
        state.initial_party_counts = state.active_counts[0].copy()
        for (index, name), spent in start.spent.items():
            group = state.rules.groups[index]
            if name in group.resources:
                state.get_grid(group.resources[name].spent)[group.rows] = spent

    def _collect_results(self) -> FightResults:
        state = self.state
        is_alternative = self._is_alternative[: self._cost_controller.sample_size]
        fights, alternative_fights = np.flatnonzero(~is_alternative), np.flatnonzero(is_alternative)
        party_rows, foe_rows = state.side_rows

        def select_rows(cells: Ints | Bools, rows: Ints | range) -> Ints:
            """Return `rows` of the array `cells`, for the fights under the primary tactics."""
            return state.get_grid(cells)[rows].take(fights, axis=1)

        is_party_active, are_foes_active = state.active_counts > 0
        spent = {
            (index, name): select_rows(resource.spent, group.rows)
            for index, group in enumerate(state.rules.groups)
            for name, resource in group.resources.items()
            if group.side == 0 and not resource.uses.recharge
        }
        if self._setup.start:
            spent = {
                **self._setup.start.select_fights(fights % self._setup.start.dead.shape[1]).spent,
                **spent,
            }
        is_removed = (state.life_status == ALIVE) & ~state.is_active
        is_out, has_dropped = is_removed | (state.life_status == DEAD), is_removed | state.has_dropped
        # A fight that was stopped keeps its full length, which says when it was stopped.
        rounds = state.turn // state.creature_count - self._waiting_counter.round_counts * ~(
            is_party_active & are_foes_active
        )
        party = PartyState(
            select_rows(state.hit_points, party_rows),
            select_rows(state.max_hit_points, party_rows),
            select_rows(is_out, party_rows) > 0,
            spent,
        )
        return FightResults(
            won=(is_party_active & ~are_foes_active)[fights],
            lost=~is_party_active[fights],
            rounds=rounds[fights].clip(1).astype(np.int64),
            party=party,
            dropped=select_rows(has_dropped, party_rows) > 0,
            foes_hit_points=select_rows(state.hit_points, foe_rows),
            alternative_won=(is_party_active & ~are_foes_active)[alternative_fights],
            alternative_dropped=state.get_grid(has_dropped)[party_rows].take(alternative_fights, axis=1),
            step_count=self._cost_controller.spent_steps,
        )
