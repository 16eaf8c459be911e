"""One creature's turn: the start-of-turn rules, its actions, and the end-of-turn rules."""

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Bools, Ints
from oddsmith.engine.rules.actions import LEGENDARY
from oddsmith.engine.rules.enums import Ending, Event, ReactionRefresh, Restriction, SaveRepeat, Stat
from oddsmith.engine.simulation.action_estimates import ActionEstimator
from oddsmith.engine.simulation.action_execution import ActionExecutor
from oddsmith.engine.simulation.action_selection import ActionSelector
from oddsmith.engine.simulation.compiled import AFTER, CompiledGroup
from oddsmith.engine.simulation.effects import (
    end_given_effects,
    end_held_effects,
    find_given_effects,
    find_held_effects,
    remove_effect,
)
from oddsmith.engine.simulation.hit_points import heal, roll_death_saves
from oddsmith.engine.simulation.masks import NEVER, subtract_mask
from oddsmith.engine.simulation.modifiers import get_source_cells, has_modifier
from oddsmith.engine.simulation.repeated_saves import repeat_saves
from oddsmith.engine.simulation.saving_throws import resolve_save
from oddsmith.engine.simulation.state import DEAD, ActionContext, SimulationState
from oddsmith.engine.simulation.targeting import TargetSelector
from oddsmith.engine.simulation.triggers import dispatch_event


class TurnRunner:
    """Runs the turns of a simulation."""

    def __init__(self, state: SimulationState, monsters_focus: Bools, budget: Budget) -> None:
        self._state, self._rules = state, state.rules
        self.estimator = ActionEstimator(state, budget)
        targeting = TargetSelector(state, self.estimator, monsters_focus)
        executor = ActionExecutor(state, self.estimator, targeting)
        state.execute_action = executor.execute_action
        groups = state.rules.groups
        self._selectors = {
            group: ActionSelector(group, state, self.estimator, targeting, executor) for group in groups
        }
        self._legendary_groups = [
            group
            for group in groups
            if self._selectors[group].legendary_options and LEGENDARY in group.resources
        ]
        self._reaction_refresh_rows = [
            row
            for group in groups
            for row in group.rows
            if group.bit & self._rules.get_modifier_bits(Stat.REACTIONS, ReactionRefresh.EVERY_TURN)
        ]
        self._timed_effects = [effect for effect in self._rules.effects if effect.lasting.rounds]

    def start_fights(self) -> None:
        """Apply surprise, and fire the triggers for the start of a fight."""
        state = self._state
        fights = np.arange(state.fight_count)
        for group in self._rules.groups:
            if group.definition.loses_first_turn:
                for resource in filter(None, (self._rules.reaction, group.resources.get(LEGENDARY))):
                    state.get_grid(resource.spent)[group.rows] = resource.uses.size
        for row in (
            range(state.creature_count) if (None, Event.STARTS_FIGHT, AFTER) in self._rules.triggers else ()
        ):
            cells = row * state.fight_count + fights
            dispatch_event(
                Event.STARTS_FIGHT, ActionContext(state, fights, cells, cells).filter(state.is_active[cells])
            )

    def run_turn(self, group: CompiledGroup, fights: Ints, cells: Ints) -> None:
        """Run the turn of `cells`, members of `group` in `fights`, and the legendary actions after it."""
        state = self._state
        context = ActionContext(state, fights, cells, cells)
        if state.events is not None:
            rounds = state.turn[fights] // state.creature_count
            context.record_event(
                "turn", round=rounds, left=state.hit_points[cells], life=state.life_status[cells]
            )
        end_given_effects(context, self._rules.ended_by[Ending.START_OF_SOURCES_NEXT_TURN])
        self._notify_holders(Event.SOURCE_STARTS_TURN, context)
        living = context.filter(state.life_status[cells] != DEAD)
        if living.size:
            self._start_turn(group, living)
            can_act = living.can_act()
            if state.events is not None:
                living.record_event("can act", can_act=can_act, left=state.hit_points[living.actor])
            if group.definition.loses_first_turn:
                is_first = state.turn[living.fights] < 2 * state.creature_count
                living.filter(is_first).record_event("is surprised")
                can_act = subtract_mask(can_act, is_first)
            self._selectors[group].take_turn(living.filter(can_act))
            self._end_turn(living)
        self._notify_holders(Event.SOURCE_ENDS_TURN, context)
        end_given_effects(context, self._rules.ended_by[Ending.END_OF_TURN])
        end_given_effects(
            context, self._rules.ended_by[Ending.END_OF_SOURCES_NEXT_TURN], from_earlier_turns=True
        )
        if living.size < context.size:
            state.takes_turn[cells] = state.life_status[cells] != DEAD
        for legendary_group in self._legendary_groups if living.size else ():
            uses = legendary_group.resources[LEGENDARY]
            spent = state.get_grid(uses.spent)[legendary_group.rows.start : legendary_group.rows.stop].take(
                living.fights, axis=1
            )
            for row in (
                np.flatnonzero(spent.min(axis=1) < uses.spending_limit) + legendary_group.rows.start
            ).tolist():
                legendary_cells = row * state.fight_count + living.fights
                self._selectors[legendary_group].take_legendary_action(
                    living.replace_creatures(legendary_cells, legendary_cells).filter(
                        legendary_cells != living.actor
                    )
                )

    def _start_turn(self, group: CompiledGroup, context: ActionContext) -> None:
        state, rules, cells = self._state, self._rules, context.actor
        rules.bonus_action.spent[cells] = rules.reaction.spent[cells] = 0
        for row in self._reaction_refresh_rows:
            fights = context.fights
            if rules.groups[state.group_by_row[row]].definition.loses_first_turn:
                fights = fights[state.turn[fights] >= 2 * state.creature_count]
            state.get_grid(rules.reaction.spent)[row, fights] = 0
        if rules.regurgitation_bits:
            state.turn_damage[cells] = 0
        end_held_effects(context, rules.ended_by[Ending.START_OF_ITS_NEXT_TURN])
        self._expire_effects(context, turns_ahead=0)
        for name, resource in group.resources.items():
            if resource.uses.recharge == 1:
                resource.spent[cells] = 0
            elif resource.uses.recharge:
                recharges = state.random_source.sample_bernoulli(
                    (7 - resource.uses.recharge) / 6, context.size
                )
                if state.events is not None:
                    context.filter(recharges & (resource.spent[cells] > 0)).record_event("recharges", name)
                resource.spent[cells[recharges]] = 0
        if regenerated := group.creature.regeneration.hit_points:
            is_alive = (state.hit_points[cells] > 0) | group.creature.regeneration.revives
            heal(context, regenerated * (is_alive & ~state.regeneration_stopped[cells]))
            state.regeneration_stopped[cells] = False
        if group.creature.is_character:
            roll_death_saves(context)
        dispatch_event(Event.STARTS_TURN, context)
        repeat_saves(context, SaveRepeat.START_OF_TURN)
        if context.filter_held_bits(rules.ended_by[Ending.STANDS]):
            can_stand = context.can_act()
            if (cannot_move := has_modifier(context, Stat.CANNOT, Restriction.MOVE)) is not NEVER:
                can_stand = can_stand & ~cannot_move
            end_held_effects(context.filter(can_stand), rules.ended_by[Ending.STANDS])

    def _end_turn(self, context: ActionContext) -> None:
        state, rules = self._state, self._rules
        dispatch_event(Event.ENDS_TURN, context)
        repeat_saves(context, SaveRepeat.END_OF_TURN)
        end_held_effects(context, rules.ended_by[Ending.END_OF_TURN])
        end_held_effects(context, rules.ended_by[Ending.END_OF_ITS_NEXT_TURN], from_earlier_turns=True)
        self._expire_effects(context, turns_ahead=state.creature_count - 1)
        for effect, held in find_held_effects(context, rules.regurgitation_bits):
            assert effect.lasting.regurgitate
            damage, dc = effect.lasting.regurgitate
            over_threshold = held.filter(state.turn_damage[held.actor] >= damage)
            if over_threshold.size:
                source = over_threshold.replace_creatures(
                    get_source_cells(effect, over_threshold), over_threshold.actor
                )
                end_given_effects(source.filter(resolve_save(source, "con", dc)), effect.bit)

    def _expire_effects(self, context: ActionContext, turns_ahead: int) -> None:
        """End the actor's effects whose duration is over within `turns_ahead` turns."""
        state = self._state
        if not self._timed_effects:
            return
        # The first turn's index is `state.creature_count`, so no effect is older than this.
        max_age = int(state.turn[context.fights].max()) + turns_ahead - (state.creature_count - 1)
        due = sum(
            effect.bit
            for effect in self._timed_effects
            if effect.lasting.rounds * state.creature_count <= max_age
        )
        for effect, held in find_held_effects(context, due):
            age = state.turn[held.fights] + turns_ahead - effect.start_turns[held.actor]
            remove_effect(effect, state, held.actor[age >= effect.lasting.rounds * state.creature_count])

    def _notify_holders(self, event: Event, context: ActionContext) -> None:
        """Dispatch `event` to each holder of an effect that the actor has applied."""
        state = self._state
        if (event, AFTER) not in self._rules.trigger_bits:
            return
        bits = sum({rule.bit for rule in self._rules.triggers.get((None, event, AFTER), ())})
        if holders := [cells for _, _, cells in find_given_effects(context, bits)]:
            rows, fights = np.divmod(np.unique(np.concatenate(holders)), state.fight_count)
            for row in np.unique(rows).tolist():
                holder_fights = fights[rows == row]
                dispatch_event(
                    event,
                    ActionContext(
                        state,
                        holder_fights,
                        row * state.fight_count + holder_fights,
                        state.acting_cell[holder_fights],
                    ),
                )
