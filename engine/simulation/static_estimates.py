"""Estimates of attacks and modifiers that depend only on the creatures, not on the state of a fight."""

from oddsmith.engine.rules.actions import Modifier
from oddsmith.engine.rules.enums import Restriction, RollEffect, Stat, State
from oddsmith.engine.rules.predicates import Guard, PartialSet, RuleContext, evaluate_guard
from oddsmith.engine.simulation.compiled import CompiledAction, CompiledGroup, TrackedEffect
from oddsmith.engine.simulation.sampling import RollTable

# A modifier's value, as fractions of the damage that its holder deals and takes per round.
MODIFIER_WEIGHTS: dict[tuple[Stat, str], tuple[float, float]] = {
    (Stat.CANNOT, Restriction.ACT): (-1, 0),
    (Stat.CANNOT, Restriction.ACTION): (-0.9, 0),
    (Stat.CANNOT, Restriction.MULTIATTACK): (-0.4, 0),
    (Stat.CANNOT, Restriction.BOTH): (-0.1, 0),
    (Stat.CANNOT, Restriction.CAST): (-0.2, 0),
    (Stat.CANNOT, Restriction.HARM_SOURCE): (-0.3, 0),
    (Stat.CANNOT, Restriction.HEAL): (0, -0.05),
    (Stat.STATE, State.OUT): (-1, 0),
    (Stat.STATE, State.INSIDE): (-0.5, 0),
    (Stat.STATE, State.CONTROLLED): (-2, 0),
    (Stat.ATTACK, RollEffect.ADVANTAGE): (0.35, 0),
    (Stat.ATTACK, RollEffect.DISADVANTAGE): (-0.35, 0),
    (Stat.ATTACKED, RollEffect.ADVANTAGE): (0, -0.35),
    (Stat.ATTACKED, RollEffect.DISADVANTAGE): (0, 0.35),
    (Stat.ATTACKED, RollEffect.CRITICAL): (0, -0.5),
    (Stat.SAVE, RollEffect.ADVANTAGE): (0, 0.05),
    (Stat.SAVE, RollEffect.DISADVANTAGE): (0, -0.05),
    **{(Stat.RESIST, physical): (0, 0.15) for physical in ("bludgeoning", "piercing", "slashing")},
}
# The same for each point of an amount.
MODIFIER_WEIGHTS_PER_POINT = {
    Stat.ATTACK: (0.08, 0),
    Stat.ATTACKED: (0, -0.08),
    Stat.AC: (0, 0.08),
    Stat.SAVE: (0, 0.02),
}


def get_mean_roll(table: RollTable | None) -> float:
    """Return the mean of `table`, or 0 if it is None."""
    return table.mean if table else 0.0


def estimate_damage_taken(damage: RollTable | None, target: CompiledGroup) -> float:
    """Estimate the mean of `damage` after the constant defences of `target`."""
    resist, immune, vulnerable = target.creature.defences
    return sum(
        mean * (0.5 if damage_type in resist else 1) * (2 if damage_type in vulnerable else 1)
        for damage_type, mean in (damage.means.items() if damage else ())
        if damage_type not in immune and not _has_constant_modifier(target, Stat.ABSORBS, damage_type)
    )


def is_immune(group: CompiledGroup, effect: TrackedEffect) -> bool:
    """Return whether `group` is always immune to a condition of `effect`."""
    return any(
        _has_constant_modifier(group, Stat.CONDITION_IMMUNE, name) for name in effect.lasting.conditions
    )


def _has_constant_modifier(group: CompiledGroup, stat: Stat, word: str) -> bool:
    return any(Modifier(stat, word) in trait.modifiers for trait in group.creature.features)


def build_static_context(compiled_action: CompiledAction, target: CompiledGroup) -> RuleContext:
    """Return the facts that hold for `compiled_action` and `target` throughout a fight."""
    return RuleContext(
        actor=compiled_action.group.creature.static_facts,
        target=target.creature.static_facts,
        tags=PartialSet.from_complete(compiled_action.tags),
    )


def is_satisfiable(guard: Guard, compiled_action: CompiledAction, target: CompiledGroup) -> bool:
    """Return whether `guard` can hold for `compiled_action` and `target` at some point of a fight."""
    return not guard or evaluate_guard(guard, build_static_context(compiled_action, target)) is not False
