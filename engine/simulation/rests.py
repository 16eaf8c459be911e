"""Rests, resource recovery and healing between two fights."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Bools, Ints
from oddsmith.engine.rules.actions import (
    SLOTS,
    CombatAction,
    Recovery,
    Trait,
    format_slot_name,
    format_uses_name,
)
from oddsmith.engine.rules.damage import Damage, DamageEvaluator
from oddsmith.engine.rules.enums import RestRecovery, TargetKind
from oddsmith.engine.rules.predicates import PredicateKind
from oddsmith.engine.simulation.compiled import CreatureGroup, Reserve
from oddsmith.engine.simulation.fight import PartyState
from oddsmith.engine.simulation.sampling import RandomSource, RollTable
from oddsmith.engine.simulation.state import CombatEvent

HIT_DICE = "hit dice"
# The limit on uses of one healing action by one healer, in case it is unlimited.
_MAX_CASTINGS = 20
# In steps: of one pass over some fights, and of each cell in it.
_PASS_STEPS, _CELL_STEPS = 30_000, 10
# The predicates that hold for every creature that qualifies for healing.
_HOLDS_IF_BLOODIED = (PredicateKind.BLOODIED, PredicateKind.HURT)


class _PartyMember(NamedTuple):
    creature: Creature
    # The index of its group, its index in that group, and its row in the party.
    group_index: int
    member_index: int
    row: int


class RestProcessor:
    """Applies rests and healing to a copy of the party's state, in all fights at once."""

    def __init__(self, state: PartyState, party: Sequence[CreatureGroup], seed: int, budget: Budget) -> None:
        self.state = state.select_fights(np.arange(state.dead.shape[1]))
        self.state.hit_points[state.dead] = 0
        self._spent = dict(self.state.spent)
        self.state = self.state._replace(spent=self._spent)
        self._party, self._random_source, self._budget = party, RandomSource(seed), budget
        self._fight_count = state.dead.shape[1]
        self._evaluator = DamageEvaluator(budget)
        self._tables: dict[Damage, RollTable] = {}
        members = [
            (group.creature, group_index, index)
            for group_index, group in enumerate(party)
            for index in range(group.size)
        ]
        self._members = [_PartyMember(*member, row) for row, member in enumerate(members)]
        # The events of the first fight.
        self.events: list[CombatEvent] = []

    def take_long_rest(self, restores_all_hit_dice: bool) -> None:
        """Restore all hit points and resources, and half the Hit Dice unless `restores_all_hit_dice`."""
        for member in self._members:
            self.state.max_hit_points[member.row] = member.creature.hit_points
            self._heal(member.row, self._is_alive(member) * member.creature.hit_points, "long rest")
        for (index, name), spent in self._spent.items():
            if name == HIT_DICE and not restores_all_hit_dice:
                spent[:] = (spent - max(self._party[index].creature.hit_dice[0] // 2, 1)).clip(0)
            else:
                spent[:] = 0

    def take_short_rest(self) -> None:
        """Spend Hit Dice, and restore the resources that a short rest restores."""
        self.heal_unconscious()
        for member in self._members:
            self._spend_hit_dice(member)
            for name, uses in member.creature.resources.items():
                if uses.rest is not RestRecovery.LONG:
                    self._restore(
                        member,
                        name,
                        self._is_alive(member) * (uses.size if uses.rest is RestRecovery.SHORT else 1),
                    )

    def heal_unconscious(self) -> None:
        """Give 1 hit point to each living member at 0, since allies have time for first aid."""
        for member in self._members:
            is_down = self._is_alive(member) & (self.state.hit_points[member.row] == 0)
            self._heal(member.row, is_down.astype(np.int64), "first aid")

    def use_recovery_features(self, *, on_short_rest: bool, is_last_chance: bool) -> None:
        """Use the features that restore a resource, if none of it is wasted or if `is_last_chance`."""
        for member in self._members:
            recovering = [trait for trait in member.creature.features if trait.recovery]
            # Recoveries that apply before every fight go last, as a larger one may make them redundant.
            for trait in sorted(
                recovering, key=lambda trait: bool(trait.recovery and trait.recovery.at_least)
            ):
                assert trait.recovery
                if trait.recovery.needs_short_rest == on_short_rest:
                    self._use_recovery(member, trait, trait.recovery, is_last_chance)

    def heal_party(self, reserve: Reserve) -> None:
        """Heal the most injured while anyone is bloodied, within `reserve`: features, then low slots."""
        healing_actions = [
            (member, action) for member in self._members for action in _iter_healing_actions(member.creature)
        ]
        healing_actions.sort(
            key=lambda pair: (
                pair[1].slot,
                pair[1].target is not TargetKind.SELF,
                -self._get_mean(pair[1].heal),
            )
        )
        for member, action in healing_actions:
            for _ in range(_MAX_CASTINGS):
                if not self._use_healing_action(member, action, reserve):
                    break

    def _spend_hit_dice(self, member: _PartyMember) -> None:
        """Roll the Hit Dice of `member` one at a time, while an average roll would not be wasted."""
        (count, sides), bonus = member.creature.hit_dice, (member.creature.scores["con"] - 10) // 2
        spent, maximum = self._get_spent(member, HIT_DICE), self.state.max_hit_points[member.row]
        for _ in range(count):
            missing = maximum - self.state.hit_points[member.row]
            rolls = self._is_alive(member) & (spent < count) & (missing >= max((sides + 1) / 2 + bonus, 1))
            if not rolls.any():
                return
            spent += rolls
            healed = (self._random_source.generator.integers(1, sides + 1, self._fight_count) + bonus).clip(1)
            self._heal(member.row, healed * rolls, "a Hit Die")

    def _use_recovery(
        self, member: _PartyMember, trait: Trait, recovery: Recovery, is_last_chance: bool
    ) -> None:
        resources = member.creature.resources
        if recovery.resource == SLOTS:
            prices = {format_slot_name(level): level for level in range(recovery.highest_slot, 0, -1)}
        else:
            prices = {member.creature.find_resource_name(recovery.resource) or "": 1}
        prices = {name: price for name, price in prices.items() if name in resources}
        if recovery.at_least:
            for name in prices:
                deficit = self._get_spent(member, name) - max(resources[name].size - recovery.at_least, 0)
                self._restore(member, name, self._is_alive(member) * deficit.clip(0), trait.name)
            return
        remaining, restored = np.full(self._fight_count, recovery.amount), {}
        for name, price in prices.items():
            restored[name] = np.minimum(self._get_spent(member, name), remaining // price)
            remaining -= price * restored[name]
        spent = self._get_spent(member, f"recovery by {trait.name}")
        should_use = remaining < recovery.amount if is_last_chance else remaining == 0
        is_used = self._is_alive(member) & (spent == 0) & should_use
        spent += is_used
        for name, amounts in restored.items():
            self._restore(member, name, is_used * amounts, trait.name)
        if recovery.heal:
            self._heal(member.row, is_used * self._roll(recovery.heal), trait.name)

    def _use_healing_action(self, healer: _PartyMember, action: CombatAction, reserve: Reserve) -> bool:
        """Use `action` once wherever it is needed and affordable, and return whether it was used."""
        hit_points, maximum, dead, _ = self.state
        resources, costs = healer.creature.resources, _get_costs(action)
        self._charge()
        is_used = hit_points[healer.row] > 0
        remaining = {
            name: reserve.compute_spending_limit(resources[name]) - self._get_spent(healer, name)
            for name in costs
        }
        for name, cost in costs.items():
            is_used &= remaining[name] >= cost
        fights = np.flatnonzero(is_used)
        rows = np.array([healer.row]) if action.target is TargetKind.SELF else np.arange(len(self._members))
        self._budget.spend(_CELL_STEPS * len(rows) * len(fights))
        cells = np.ix_(rows, fights)
        fractions = np.where(dead[cells], 1, hit_points[cells] / maximum[cells].clip(1))
        needs_healing = fractions.min(axis=0) <= 0.5
        fights, target_rows = fights[needs_healing], rows[fractions.argmin(axis=0)[needs_healing]]
        missing = maximum[target_rows, fights] - hit_points[target_rows, fights]
        paid: dict[str, Ints | int] = dict(costs)
        if action.heals_from_pool and action.cost:
            healed = paid[action.cost[0]] = np.minimum(missing, remaining[action.cost[0]][fights])
        else:
            healed = np.minimum(missing, self._roll(action.heal)[fights])
        for name, amounts in paid.items():
            self._get_spent(healer, name)[fights] += amounts
        hit_points[target_rows, fights] += healed
        if len(fights) and fights[0] == 0:
            numbers = {
                "slot": action.slot,
                "amount": int(healed[0]),
                "left": int(hit_points[target_rows[0], 0]),
            }
            self.events.append(CombatEvent("tends", healer.row, int(target_rows[0]), action.name, numbers))
        return bool(len(fights))

    def _heal(self, row: int, amounts: Ints, cause: str) -> None:
        self._charge()
        hit_points = self.state.hit_points[row]
        healed = np.minimum(amounts, self.state.max_hit_points[row] - hit_points)
        hit_points += healed
        if healed[0]:
            numbers = {"amount": int(healed[0]), "left": int(hit_points[0])}
            self.events.append(CombatEvent("mends", row, row, cause, numbers))

    def _restore(self, member: _PartyMember, name: str, amounts: Ints, cause: str = "") -> None:
        self._charge()
        spent = self._get_spent(member, name)
        restored = np.minimum(spent, amounts)
        spent -= restored
        if restored[0]:
            description = f"{name}, by {cause}" if cause else name
            self.events.append(
                CombatEvent("regains", member.row, member.row, description, {"amount": int(restored[0])})
            )

    def _get_spent(self, member: _PartyMember, name: str) -> Ints:
        """Return a view of the amount of the resource `name` that `member` has spent in each fight."""
        key = member.group_index, name
        if key not in self._spent:
            self._spent[key] = np.zeros((self._party[member.group_index].size, self._fight_count), np.int16)
        spent: Ints = self._spent[key][member.member_index]
        return spent

    def _is_alive(self, member: _PartyMember) -> Bools:
        is_alive: Bools = ~self.state.dead[member.row]
        return is_alive

    def _get_roll_table(self, dice: Damage) -> RollTable:
        if dice not in self._tables:
            self._tables[dice] = RollTable(dice, self._evaluator)
        return self._tables[dice]

    def _get_mean(self, dice: Damage) -> float:
        return self._get_roll_table(dice).mean if dice else 0.0

    def _roll(self, dice: Damage) -> Ints:
        return np.broadcast_to(
            self._get_roll_table(dice).sample_total(self._random_source, self._fight_count), self._fight_count
        ).clip(0)

    def _charge(self) -> None:
        self._budget.spend(_PASS_STEPS + _CELL_STEPS * self._fight_count)


def _iter_healing_actions(creature: Creature) -> Iterator[CombatAction]:
    """Yield the single-target healing actions that `creature` can use outside a fight."""
    for action in creature.actions:
        heals = (action.heal or action.heals_from_pool) and action.target in (
            TargetKind.SELF,
            TargetKind.ALLY,
        )
        is_guard_satisfied = all(
            any(predicate.kind in _HOLDS_IF_BLOODIED and not predicate.negated for predicate in clause)
            for clause in action.guard
        )
        if (
            heals
            and is_guard_satisfied
            and action.targets == 1
            and _get_costs(action).keys() <= creature.resources.keys()
        ):
            yield action


def _get_costs(action: CombatAction) -> dict[str, int]:
    costs = dict([action.cost]) if action.cost else {}
    if action.uses:
        costs[format_uses_name(action)] = 1
    if action.slot:
        costs[format_slot_name(action.slot)] = 1
    return costs
