"""Compilation of the creatures' actions, traits and effects into indexes by stat, event and ending."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import or_

import numpy as np

from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Number
from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.rules.actions import (
    LEGENDARY,
    Attack,
    Automatic,
    CombatAction,
    LastingEffect,
    Modifier,
    Response,
    Trait,
    Uses,
    format_slot_name,
    format_uses_name,
)
from oddsmith.engine.rules.damage import Damage, DamagePart, apply_savage_attacker
from oddsmith.engine.rules.enums import (
    DEFENCE_STATS,
    SOURCE_ENDINGS,
    TURN_END_ENDINGS,
    Ending,
    Event,
    Restriction,
    RollEffect,
    SaveRepeat,
    Stat,
    TargetKind,
    Timing,
)
from oddsmith.engine.rules.predicates import Guard, PredicateKind, iter_predicates
from oddsmith.engine.simulation.compiled import (
    AFTER,
    AT_DAMAGE,
    AT_ROLL,
    NO_RESERVE,
    CompiledAction,
    CompiledGroup,
    CreatureGroup,
    ModifierRule,
    Reserve,
    Resource,
    TrackedEffect,
    TriggerRule,
)
from oddsmith.engine.simulation.positions import assign_position
from oddsmith.engine.simulation.sampling import RollTable


def _compile_action(
    action: CombatAction,
    group: CompiledGroup,
    get_table: Callable[[Damage], RollTable | None],
    area: int | None,
    cell_count: int,
) -> CompiledAction:
    """Compile the tags, guards, target count and dice of `action`.

    `RuleIndex` adds its costs, effects and riders.
    """
    delivery, response = action.delivery, action.response
    selects_target = action.target in (TargetKind.ENEMY, TargetKind.ALLY)
    target_guard = tuple(
        clause
        for clause in action.guard
        if selects_target and any(predicate.of_target for predicate in clause)
    )
    is_melee = (action.reach and group.in_front) or not action.range
    if not isinstance(delivery, Attack):
        is_melee = bool(action.reach)
    weapon = {"weapon"} if isinstance(delivery, Attack) and "spell" not in action.tags else set()
    compiled_action = CompiledAction(
        action,
        group,
        tags=action.tags | weapon | {"melee" if is_melee else "ranged", action.name.lower()},
        guard=tuple(clause for clause in action.guard if clause not in target_guard),
        target_guard=target_guard,
        target_count=(area or action.area_target_count) if action.area_target_count else action.targets,
        damage=get_table(delivery.damage),
        heal=get_table(action.heal),
        temporary_hit_points=get_table(action.temporary_hit_points),
        amount=get_table(response.add or response.extra or response.reduces) if response else None,
        immunity_bits=np.zeros(cell_count, np.int64) if action.once_per_target else None,
    )
    if isinstance(delivery, Attack):
        compiled_action.attack_bonus = get_table((DamagePart(delivery.bonus),))
        if group.creature.attack_options.savage and "spell" not in action.tags:
            compiled_action.savage_damage = get_table(apply_savage_attacker(delivery.damage))
    return compiled_action


def _build_implicit_trait(creature: Creature) -> Trait:
    """Return a trait that expresses the defences and attack options of `creature`."""
    options = creature.attack_options
    modifiers = [
        Modifier(Stat(stat), damage_type)
        for stat, types in creature.defences._asdict().items()
        for damage_type in sorted(types)
    ]
    if options.roll.dice != 1:
        modifiers.append(
            Modifier(Stat.ATTACK, RollEffect.ADVANTAGE if options.roll.dice > 1 else RollEffect.DISADVANTAGE)
        )
    triggers = []
    if options.once:
        response = Response(Event.HITS, extra=options.once)
        triggers.append(
            CombatAction(
                "First hit", Automatic(), target=TargetKind.OTHER, once_a_turn=True, response=response
            )
        )
    if options.graze:
        graze = Automatic((DamagePart(Number(options.graze)),))
        triggers.append(
            CombatAction("Graze", graze, target=TargetKind.OTHER, response=Response(Event.MISSES))
        )
    return Trait("", tuple(modifiers), tuple(triggers))


_ACTION_STEPS = 60_000


class RuleIndex:
    """The compiled groups, modifiers, triggers and effects of one simulation, indexed for lookup."""

    def __init__(
        self,
        sides: Sequence[Sequence[CreatureGroup]],
        fight_count: int,
        area: int | None,
        reserve: Reserve,
        evaluator: Evaluator,
    ) -> None:
        self._area, self._evaluator = area, evaluator
        self.groups: list[CompiledGroup] = []
        self.creature_count = 0
        for side, creature_groups in enumerate(sides):
            for creature_group in creature_groups:
                rows = range(self.creature_count, self.creature_count + creature_group.size)
                self.groups.append(CompiledGroup(creature_group, side, rows, 1 << len(self.groups)))
                self.creature_count = rows.stop
        self._cell_count = self.creature_count * fight_count
        self._reserves = (reserve, NO_RESERVE)
        # By stat and word: the rules, and the union of their bits.
        self.modifiers: dict[tuple[Stat, str], list[ModifierRule]] = {}
        self.modifier_bits: dict[tuple[Stat, str], int] = {}
        # By watched creature, event and phase.
        self.triggers: dict[tuple[TargetKind | None, Event, str], list[TriggerRule]] = {}
        self.effects: list[TrackedEffect] = []
        # The bits of effects: by name, by what cures or ends them, and by when their save is repeated.
        self.bits_by_name: dict[str, int] = defaultdict(int)
        self.cured_by: dict[str, int] = defaultdict(int)
        self.ended_by: dict[Ending, int] = defaultdict(int)
        self.repeated_at: dict[SaveRepeat, int] = defaultdict(int)
        # For each tag in a `used` predicate: the turn on which each cell last used it.
        self.last_use_turns: dict[str, Ints] = {}
        self.has_charges = False
        # The damage types that any rule depends on, and by type, the bits of the defences against it.
        self.watched_types: set[str] = set()
        self.defence_bits: dict[str, int] = defaultdict(int)
        self.bonus_action, self.reaction = (Resource(Uses(1, recharge=1), self._cell_count) for _ in range(2))
        self._last_slot_turns = self.create_cell_array()
        # Shared in place of the arrays that an effect never reads.
        self._placeholder_array = self.create_cell_array()
        self._actions: list[CompiledAction] = []
        self._source_bits_cache: dict[int, int] = {}
        self._effects_cache: dict[int, list[TrackedEffect]] = {}
        self._tables: dict[Damage, RollTable] = {}
        self._tracked: dict[tuple[LastingEffect, bool, bool, int | None], TrackedEffect] = {}
        for group in self.groups:
            self._add_group(group)
        # The effects applied on recovery from 0 hit points, each with the bits of the groups that get it.
        self.when_fallen: dict[TrackedEffect, int] = defaultdict(int)
        for group in self.groups:
            creature = group.creature
            if creature.when_fallen and (creature.is_character or creature.regeneration.revives):
                compiled_action = self._add_action(CombatAction("", Automatic()), group)
                self.when_fallen[
                    self._add_effect(creature.when_fallen, compiled_action, TargetKind.SELF)
                ] |= group.bit
        self._expand_triggered_effects()
        # By event and phase: the bits of the creatures for which it can fire a trigger; all, if others watch
        # it.
        self.trigger_bits: dict[tuple[Event, str], int] = {}
        for (watches, event, phase), rules in self.triggers.items():
            bits = -1 if watches else reduce(or_, (rule.bit for rule in rules))
            self.trigger_bits[event, phase] = self.trigger_bits.get((event, phase), 0) | bits
        self.no_healing_bits = self.get_modifier_bits(Stat.CANNOT, Restriction.HEAL)
        self.regenerating_groups = [group for group in self.groups if group.creature.regeneration.stopped_by]
        self.fortitude_groups = [group for group in self.groups if group.creature.survival.fortitude]
        self.source_dependent_bits = sum(
            effect.bit for effect in self.effects if effect.holder_counts is not None
        )
        self.regurgitation_bits = sum(effect.bit for effect in self.effects if effect.lasting.regurgitate)

    def release(self) -> None:
        """Clear the compiled elements, which form reference cycles, to free their arrays at once."""
        for element in (*self.groups, *self._actions, *self.effects):
            vars(element).clear()

    def create_cell_array(self) -> Ints:
        """Return an array of zeros with an entry for each cell."""
        return np.zeros(self._cell_count, np.int32)

    def get_roll_table(self, dice: Damage) -> RollTable | None:
        """Return the cached roll table of `dice`, or None if `dice` is empty."""
        if dice and dice not in self._tables:
            self._tables[dice] = RollTable(dice, self._evaluator)
        return self._tables.get(dice)

    def get_modifier_bits(self, stat: Stat, word: str) -> int:
        """Return the bits of the groups and effects that have the modifier `stat`: `word` with no guard."""
        return sum(rule.bits for rule in self.modifiers.get((stat, word), ()) if not rule.guard)

    def get_effects(self, bits: int) -> list[TrackedEffect]:
        """Return the effects whose bit is in `bits`."""
        if bits not in self._effects_cache:
            self._effects_cache[bits] = [effect for effect in self.effects if effect.bit & bits]
        return self._effects_cache[bits]

    def get_source_group_bits(self, bits: int) -> int:
        """Return the bits of the groups that can apply any of the effects in `bits`."""
        if bits not in self._source_bits_cache:
            self._source_bits_cache[bits] = reduce(
                or_, (effect.source_group_bits for effect in self.get_effects(bits)), 0
            )
        return self._source_bits_cache[bits]

    def _add_group(self, group: CompiledGroup) -> None:
        creature = group.creature
        pools = {**creature.pools, LEGENDARY: Uses(creature.legendary_uses, recharge=1)}
        for name, uses in pools.items():
            if uses.size:
                group.resources[name] = Resource(uses, self._cell_count, self._reserves[group.side])
        self.watched_types |= creature.survival.watched_types
        assign_position(group, self.get_roll_table)
        group.actions = [self._add_action(action, group) for action in creature.actions]
        for trait in (*creature.features, _build_implicit_trait(creature)):
            group.triggers += self._add_trait(trait, group.bit, group, None)

    def _expand_triggered_effects(self) -> None:
        """Allow any creature to apply and hold the effects that another effect's trigger applies."""
        compiled_actions = [trigger for effect in self.effects for trigger in effect.triggers]
        effects: list[TrackedEffect] = []
        for compiled_action in compiled_actions:
            compiled_actions += chain(*compiled_action.riders.values())
            effects += (*compiled_action.effects, *compiled_action.effects_on_self)
        for effect in effects:
            effect.source_group_bits = (1 << len(self.groups)) - 1
            effect.rows.update(range(self.creature_count))
            effect.is_only_on_source = False
            if effect.worsens and effect.worsens not in effects:
                effects.append(effect.worsens)

    def _add_trait(
        self, trait: Trait, bit: int, group: CompiledGroup, effect: TrackedEffect | None
    ) -> list[CompiledAction]:
        for stat, word, amount, guard in trait.modifiers:
            rules = self.modifiers.setdefault((stat, word), [])
            if word and not guard and rules and not rules[0].guard:
                rules[0] = rules[0]._replace(bits=rules[0].bits | bit)
            else:
                rules.insert(
                    len(rules) if guard else 0, ModifierRule(bit, guard, self.get_roll_table(amount), effect)
                )
            self.modifier_bits[stat, word] = self.modifier_bits.get((stat, word), 0) | bit
            self._track_guard_inputs(guard)
            if stat in DEFENCE_STATS:
                self.defence_bits[word] |= bit
        compiled_actions = [self._add_action(trigger, group) for trigger in trait.triggers]
        for compiled_action in compiled_actions:
            response = compiled_action.action.response
            assert response
            key = response.watches, response.event, _get_phase(response)
            self.triggers.setdefault(key, []).append(TriggerRule(bit, compiled_action, effect))
        return compiled_actions

    def _track_guard_inputs(self, guard: Guard) -> None:
        """Make the simulation track the values that `guard` reads."""
        for predicate in iter_predicates(guard):
            self.has_charges |= predicate.kind is PredicateKind.CHARGING
            if predicate.kind is PredicateKind.DAMAGE_TYPE:
                self.watched_types.add(predicate.word)
            elif predicate.kind is PredicateKind.USED:
                self.last_use_turns[predicate.word] = self.create_cell_array()

    def _add_action(self, action: CombatAction, group: CompiledGroup) -> CompiledAction:
        self._evaluator.budget.spend(_ACTION_STEPS)
        compiled_action = _compile_action(action, group, self.get_roll_table, self._area, self._cell_count)
        self._actions.append(compiled_action)
        self._add_costs(compiled_action)
        self._track_guard_inputs(action.guard)
        compiled_action.effects = [
            self._add_effect(lasting, compiled_action, action.target) for lasting in action.lasting
        ]
        compiled_action.effects_on_self = [
            self._add_effect(lasting, compiled_action, TargetKind.SELF) for lasting in action.lasting_on_self
        ]
        for rider in action.riders:
            assert rider.response
            key = rider.response.event, _get_phase(rider.response)
            compiled_action.riders.setdefault(key, []).append(self._add_action(rider, group))
        return compiled_action

    def _add_costs(self, compiled_action: CompiledAction) -> None:
        action, resources = compiled_action.action, compiled_action.group.resources
        if action.uses or action.recharge:
            uses = Uses(action.uses or 1, action.recharge, action.rest)
            name = format_uses_name(action)
            if name not in resources:
                resources[name] = Resource(uses, self._cell_count, self._reserves[compiled_action.group.side])
            compiled_action.costs.append((resources[name], 1))
        if action.cost:
            compiled_action.costs.append((resources[action.cost[0]], action.cost[1]))
        if action.slot:
            compiled_action.costs.append((resources[format_slot_name(action.slot)], 1))
        if action.slot and "feature" not in action.tags:
            compiled_action.last_use_turns.append(self._last_slot_turns)
        if action.once_a_turn:
            compiled_action.last_use_turns.append(self.create_cell_array())
        if action.response and action.when in (Timing.BONUS, Timing.REACTION):
            compiled_action.costs.append(
                (self.bonus_action if action.when is Timing.BONUS else self.reaction, 1)
            )

    def _add_effect(
        self, lasting: LastingEffect, compiled_action: CompiledAction, target: TargetKind
    ) -> TrackedEffect:
        concentration = compiled_action.action.concentration
        # A trigger identifies allies and enemies by its source's side, so the sides do not share an effect.
        side = compiled_action.group.side if lasting.trait.triggers else None
        key = lasting, concentration, bool(lasting.repeats) and "magical" in compiled_action.tags, side
        if key not in self._tracked:
            until = lasting.until | {Ending.CONCENTRATION} if concentration else lasting.until
            ends_by_source = until & SOURCE_ENDINGS
            has_source_triggers = any(
                trigger.response
                and trigger.response.event in (Event.SOURCE_STARTS_TURN, Event.SOURCE_ENDS_TURN)
                for trigger in lasting.trait.triggers
            )
            holders = (
                self.create_cell_array() if ends_by_source or has_source_triggers or lasting.limit else None
            )
            bit = 1 << (len(self.groups) + len(self.effects))
            is_timed = lasting.rounds or lasting.worsens or until & TURN_END_ENDINGS
            since, stacks = (
                self.create_cell_array() if is_needed else self._placeholder_array
                for is_needed in (is_timed, lasting.stacks or lasting.breaks)
            )
            arrays = self.create_cell_array(), since, stacks
            effect = TrackedEffect(
                lasting, bit, compiled_action, until, *arrays, holders, self.get_roll_table(lasting.stacks)
            )
            effect.is_timed = bool(is_timed)
            self._tracked[key] = effect
            self.effects.append(effect)
            for name in lasting.names:
                self.bits_by_name[name] |= bit
            for name in lasting.cured_by:
                self.cured_by[name] |= bit
            for ending in until:
                self.ended_by[ending] |= bit
            for timing in lasting.repeats:
                self.repeated_at[timing] |= bit
            effect.triggers = self._add_trait(lasting.trait, bit, compiled_action.group, effect)
            if lasting.worsens:
                effect.worsens = self._add_effect(lasting.worsens, compiled_action, TargetKind.ENEMY)
        self._tracked[key].is_only_on_source &= target is TargetKind.SELF
        self._tracked[key].source_group_bits |= compiled_action.group.bit
        self._tracked[key].rows.update(self._get_target_rows(compiled_action.group, target))
        return self._tracked[key]

    def _get_target_rows(self, group: CompiledGroup, target: TargetKind) -> Iterable[int]:
        if target is TargetKind.ALLY:
            return (
                row for candidate in self.groups if candidate.side == group.side for row in candidate.rows
            )
        # An action that targets enemies can reach any row if its user is controlled.
        return group.rows if target is TargetKind.SELF else range(self.creature_count)


def _get_phase(response: Response) -> str:
    if response.add or response.reroll or response.negates:
        return AT_ROLL
    return AT_DAMAGE if response.extra or response.halves or response.reduces else AFTER
