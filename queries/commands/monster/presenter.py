"""Formatting of a creature's statistics and actions in the style of a stat block."""

from collections.abc import Iterator, Sequence
from typing import Any

from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.combat.rating import compute_mean_damage, round_mean_down
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.rules.actions import (
    LEGENDARY,
    SIZES,
    Attack,
    CombatAction,
    LastingEffect,
    Modifier,
    Plan,
    Save,
    format_slot_name,
)
from oddsmith.engine.rules.damage import Damage
from oddsmith.engine.rules.enums import TURN_ENDINGS, Ending, Event, Lethality, RollEffect, Stat, Timing
from oddsmith.engine.rules.predicates import Guard, Predicate, PredicateKind
from oddsmith.queries.catalog.creatures.damage import describe_defences, format_damage
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.creatures.routines import (
    describe_attack_options,
    format_signed_bonus,
    prefix_count,
)
from oddsmith.queries.commands.shared.trait_presenter import describe_regeneration
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.responses.formatting import format_count, join_with_conjunction, truncate_text

_MAX_DICE_LENGTH = 80
_RESTRICTION_DESCRIPTIONS = {
    "action": "no action",
    "bonus": "no bonus action",
    "both": "an action or a bonus action",
}


class ActionFormatter:
    """A formatter for the actions of one creature."""

    def __init__(self, creature: Creature, evaluator: Evaluator) -> None:
        self._creature, self._evaluator = creature, evaluator

    def format_action(self, action: CombatAction) -> str:
        """Return the stat block line for `action`: its name, usage limits and effects."""
        limits = ", ".join(self.iter_limits(action))
        title = f"{action.name} ({limits})" if limits else action.name
        return f"{title}: {self._describe_action(action) or 'no effect here'}."

    def format_plan(self, plan: tuple[int, ...]) -> str:
        """Return the names of the actions whose indices are in `plan`, with counts for repeats."""
        counts = ((plan.count(index), self._creature.actions[index].name) for index in dict.fromkeys(plan))
        return join_with_conjunction(prefix_count(count, name) for count, name in counts)

    def iter_limits(self, action: CombatAction) -> Iterator[str]:
        """Yield the text of each usage limit of `action`: its cost, recharge and uses."""
        recharge, uses = action.recharge, action.uses
        if action.cost and action.cost[0] in self._creature.pools and action.cost[0] != LEGENDARY:
            pool = self._creature.pools[action.cost[0]]
            shared = _describe_recharge(pool.recharge) if pool.recharge else format_count(pool.size, "use")
            yield f"{shared}, shared"
        elif action.cost and action.cost[1] > 1:
            yield f"costs {action.cost[1]}"
        if recharge:
            yield _describe_recharge(recharge)
        if uses:
            yield format_count(uses, "use")

    def _describe_action(self, action: CombatAction) -> str:
        description = ", ".join(
            [
                *_iter_trigger_phrases(action),
                *self._iter_roll_phrases(action),
                *self._iter_outcome_phrases(action),
            ]
        )
        return "; ".join(
            filter(None, [description, *(self._describe_rider(rider, action) for rider in action.riders)])
        )

    def _describe_rider(self, rider: CombatAction, action: CombatAction) -> str:
        """Describe `rider`, prefixed by its name if that differs from that of `action`, as for a mastery."""
        description = self._describe_action(rider)
        return f"{rider.name}: {description}" if description and rider.name != action.name else description

    def _iter_roll_phrases(self, action: CombatAction) -> Iterator[str]:
        roll = action.delivery
        if isinstance(roll, Attack):
            yield f"{format_signed_bonus(roll.bonus)} to hit"
        elif isinstance(roll, Save):
            yield f"DC {roll.dc} {roll.ability.title()}"
        if action.area_target_count:
            feet, _, shape = action.area.partition(" ")
            yield (
                f"{feet}-foot {shape} (catches {action.area_target_count})"
                if shape
                else f"area of {action.area_target_count}"
            )
        if action.times > 1:
            yield f"{action.times} times"
        if roll.damage:
            yield self._format_amount(roll.damage)
            if isinstance(roll, Save) and roll.half:
                yield "half on a save"

    def _iter_outcome_phrases(self, action: CombatAction) -> Iterator[str]:
        if response := action.response:
            if response.extra:
                yield f"{self._format_amount(response.extra)} more"
            if response.add:
                yield f"adds {format_damage(response.add)}"
            if response.reduces or response.halves:
                yield "takes half" if response.halves else f"takes {format_damage(response.reduces)} less"
            if response.negates or response.reroll:
                yield "undoes it" if response.negates else "rolls again"
        if action.heal or action.heals_from_pool:
            yield f"heals {self._format_amount(action.heal)}" if action.heal else "heals"
        if action.temporary_hit_points:
            yield f"{self._format_amount(action.temporary_hit_points)} temporary HP"
        yield from map(self._describe_lasting_effect, (*action.lasting, *action.lasting_on_self))
        if action.drains:
            yield "lowers maximum HP"
        if action.leeches:
            yield "heals itself"
        if action.kills:
            yield "drops to 0 HP" if action.kills is Lethality.DROPS else "kills"
        if action.does:
            yield self.format_plan(action.does)
        if action.extra_action:
            yield "one more action"

    def _describe_lasting_effect(self, effect: LastingEffect) -> str:
        parts = sorted(effect.conditions)
        if effect.stacks:
            parts.append(f"{effect.trait.name.lower()} {format_damage(effect.stacks)}")
        elif not parts:
            parts = list(dict.fromkeys(map(_describe_modifier, effect.trait.modifiers)))
        recurring_damage = (
            trigger.delivery.damage for trigger in effect.trait.triggers if trigger.delivery.damage
        )
        parts += [f"{self._format_amount(damage)} a turn" for damage in recurring_damage]
        endings = list(_iter_ending_phrases(effect))
        description = join_with_conjunction(parts or [effect.trait.name.lower()])
        if endings:
            description += f" ({'; '.join(endings)})"
        return (
            f"{description}, then {self._describe_lasting_effect(effect.worsens)}"
            if effect.worsens
            else description
        )

    def _format_amount(self, damage: Damage) -> str:
        mean, dice = str(round_mean_down(compute_mean_damage(damage, self._evaluator))), format_damage(damage)
        return (
            dice
            if dice.partition(" ")[0] == mean and "+" not in dice
            else f"{mean} ({truncate_text(dice, _MAX_DICE_LENGTH)})"
        )


def _describe_modifier(modifier: Modifier) -> str:
    value = modifier.word or format_damage(modifier.amount)
    match modifier.stat:
        case Stat.CANNOT:
            return _RESTRICTION_DESCRIPTIONS.get(value, f"can't {value}")
        case Stat.STATE:
            return value
        case Stat.ATTACK | Stat.SAVE if modifier.word in (RollEffect.ADVANTAGE, RollEffect.DISADVANTAGE):
            return f"{value} on {modifier.stat}s"
        case Stat.ATTACKED:
            return f"attacked with {value}"
    return f"{modifier.stat.replace('_', ' ')} {value}"


def _describe_recharge(lowest_face: int) -> str:
    return {1: "once a round", 6: "recharge 6"}.get(lowest_face, f"recharge {lowest_face}-6")


def _iter_trigger_phrases(action: CombatAction) -> Iterator[str]:
    response = action.response
    if response and response.event is not Event.HITS:
        event = response.event.replace(" turn", " its turn").replace(" save", " a save")
        yield f"when {f'an {response.watches}' if response.watches else 'it'} {event}"
    if condition := _describe_guard(action.guard):
        yield f"if {condition}"


def _describe_guard(guard: Guard) -> str:
    """Describe `guard`, omitting the size and type clauses, which nearly every character satisfies."""
    hidden_kinds = (PredicateKind.SIZE_AT_MOST, PredicateKind.CREATURE_TYPE)
    shown = (clause for clause in guard if not all(predicate.kind in hidden_kinds for predicate in clause))
    return " and ".join(" or ".join(map(_describe_predicate, clause)) for clause in shown)


def _describe_predicate(predicate: Predicate) -> str:
    match predicate.kind:
        case PredicateKind.DAMAGE_AT_LEAST | PredicateKind.FAILED_BY_AT_LEAST:
            description = f"{predicate.kind.removesuffix(' >=')} {predicate.number} or more"
        case PredicateKind.HIT_POINTS_AT_MOST:
            description = f"at {predicate.number} HP or fewer" if predicate.number else "at 0 HP"
        case PredicateKind.ROUND_AT_MOST:
            description = f"by round {predicate.number}"
        case PredicateKind.HAS | PredicateKind.HAS_MY | PredicateKind.TAG:
            description = predicate.word
        case _:
            description = f"{predicate.kind} {predicate.word}".strip()
    if predicate.negated:
        description = f"not {description}"
    return f"target {description}" if predicate.of_target else description


def _iter_ending_phrases(effect: LastingEffect) -> Iterator[str]:
    if effect.escape_dc is not None:
        yield f"escape DC {effect.escape_dc}"
    if effect.repeats:
        yield "save ends"
    if effect.until & TURN_ENDINGS:
        yield "a turn"
    if Ending.DAMAGED in effect.until:
        yield "until hurt"


_MAX_LISTED_PLANS = 3
_SPELL_SLOT_LEVELS = range(1, 10)


def format_headline(resolved: ResolvedCreature) -> str:
    """Return the headline for `resolved`: its name, rating or level, AC and hit points."""
    rating, creature = resolved.rating, resolved.creature
    numbers = f"AC {creature.armor_class}, {creature.hit_points} HP"
    if rating:
        return f"{resolved.name}: CR {rating.name} ({resolved.xp:,} XP), {numbers}."
    is_level_in_name = str(resolved.level) in resolved.name.split()
    return (
        f"{resolved.name}: {numbers}."
        if is_level_in_name
        else f"{resolved.name}: level {resolved.level}, {numbers}."
    )


def describe_size_and_type(creature: Creature) -> str:
    """Return the size and type of `creature`, as "Large dragon, flying", or "" if it has no monster type."""
    if creature.is_character or not creature.type:
        return ""
    description = f"{SIZES[creature.size].title()} {creature.type}"
    return f"{description}, flying" if creature.flies else description


def format_sheet_lines(creature: Creature, evaluator: Evaluator) -> list[str]:
    """Return the lines for the actions, defences and traits of `creature`."""
    return [*format_action_lines(creature, evaluator), *_format_trait_lines(creature)]


def _partition_actions(creature: Creature) -> tuple[list[CombatAction], list[CombatAction]]:
    """Return the spells of `creature`, and the other actions that get a line each.

    A character has too many actions to list, so only its damaging attacks and saves get one.
    """
    actions = [*creature.actions, *_iter_unnamed_triggers(creature)]
    spells = [action for action in actions if "spell" in action.tags and action.when is not Timing.LEGENDARY]
    spell_names = {action.name for action in spells}
    other_actions = [action for action in actions if action not in spells]
    if creature.is_character:
        other_actions = [
            action
            for action in other_actions
            if isinstance(action.delivery, Attack | Save)
            and action.delivery.damage
            and action.name not in spell_names
        ]
    return spells, other_actions


def format_action_lines(creature: Creature, evaluator: Evaluator) -> list[str]:
    """Return the lines for the actions, action plans, spells and attack options of `creature`."""
    formatter = ActionFormatter(creature, evaluator)
    spells, other_actions = _partition_actions(creature)
    lines = list(dict.fromkeys(map(formatter.format_action, other_actions)))
    plans_by_heading = (
        ("Multiattack", [plan for plan in creature.turns if len(plan) > 1]),
        ("Bonus action", [plan for plan in creature.bonus if creature.actions[plan[0]] in other_actions]),
        (f"Legendary, {format_count(creature.legendary_uses, 'use')} a round", creature.legendary),
    )
    lines += [
        f"{heading}: {_describe_plans(plans, formatter)}." for heading, plans in plans_by_heading if plans
    ]
    if spells:
        lines.append(_format_spell_line(creature, spells, formatter))
    if attack_options := describe_attack_options(creature.attack_options):
        lines.append(f"Its attacks: {', '.join(attack_options)}.")
    return lines


def export_action_values(creature: Creature, evaluator: Evaluator) -> list[dict[str, Any]]:
    """Return an entry of `Answer.values` for each damaging attack or save of `creature`."""
    return [
        {
            "name": name,
            "damage": format_damage(effect.damage, include_types=False),
            "mean": compute_mean_damage(effect.damage, evaluator),
            **(
                {"hit": round_mean_down(evaluator.compute_distribution(effect.bonus).mean)}
                if isinstance(effect, Attack)
                else {"dc": effect.dc, "save": effect.ability, "half": effect.half, "area": effect.area}
            ),
            "recharge": recharge or None,
            "uses": uses or None,
        }
        for name, effect, recharge, uses, *_ in creature.actions
        if isinstance(effect, Attack | Save) and effect.damage
    ]


def format_initiative(creature: Creature) -> str:
    """Return the initiative bonus of `creature`, followed by its die unless that is a d20."""
    die = format_expression(creature.initiative_die)
    return f"{creature.initiative:+}" if die == "d20" else f"{creature.initiative:+} {die}"


def _iter_unnamed_triggers(creature: Creature) -> Iterator[CombatAction]:
    """Yield the reactions and auras of `creature`, except those that implement a named trait."""
    for trait in creature.features:
        if not trait.name:
            yield from (trigger for trigger in trait.triggers if trigger.name.lower() not in creature.traits)


def _describe_plans(plans: Sequence[Plan], formatter: ActionFormatter) -> str:
    """Describe the first `_MAX_LISTED_PLANS` of `plans`, or all of them if each is a single action."""
    choices = list(dict.fromkeys(map(formatter.format_plan, plans)))
    if all(len(plan) == 1 for plan in plans):
        return join_with_conjunction(choices, "or")
    return "; or ".join(
        [*choices[:_MAX_LISTED_PLANS], "others"] if len(choices) > _MAX_LISTED_PLANS else choices
    )


def _format_spell_line(creature: Creature, spells: Sequence[CombatAction], formatter: ActionFormatter) -> str:
    labels_by_name: dict[str, str] = {}
    for action in spells:
        limits = list(formatter.iter_limits(action))
        if action.spell_level and not action.slot:
            limits.insert(0, f"level {action.spell_level}")
        labels_by_name.setdefault(
            action.name, f"{action.name} ({', '.join(limits)})" if limits else action.name
        )
    save_dcs = (action.delivery.dc for action in spells if isinstance(action.delivery, Save))
    details = [f"DC {dc}" for dc in list(save_dcs)[:1]]
    if spell_slots := [
        pool.size for level in _SPELL_SLOT_LEVELS if (pool := creature.pools.get(format_slot_name(level)))
    ]:
        details.append(f"slots {'/'.join(map(str, spell_slots))}")
    heading = f"Spells ({', '.join(details)})" if details else "Spells"
    return f"{heading}: {', '.join(labels_by_name.values())}."


def _format_trait_lines(creature: Creature) -> list[str]:
    """Return lines for the defences of `creature`, and for the traits that have no action line."""
    action_names = {item.name for group in _partition_actions(creature) for item in group}
    feature_names = (item.name for item in creature.features if item.name and item.name not in action_names)
    traits = [name for name in feature_names if name != "Legendary Resistance"]
    if creature.legendary_resistance:
        traits.append(f"Legendary Resistance {creature.legendary_resistance}")
    if creature.regeneration.hit_points:
        traits.append(describe_regeneration(creature.regeneration))
    defences = describe_defences(creature.defences)
    modifiers = (item for trait in creature.features for item in trait.modifiers if not item.guard)
    if conditions := [item.word for item in modifiers if item.stat is Stat.CONDITION_IMMUNE]:
        defences.append(
            f"is never {join_with_conjunction(dict.fromkeys(conditions), 'or')}".replace(
                "exhaustion", "exhausted"
            )
        )
    lines = [f"It {'; it '.join(defences)}."] if defences else []
    heading = "Features" if creature.is_character else "Traits"
    return [*lines, f"{heading}: {join_with_conjunction(traits)}."] if traits else lines
