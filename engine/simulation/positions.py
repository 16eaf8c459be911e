"""The line in which a group stands, and whether it reaches past the enemy's front line."""

from collections.abc import Callable

from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.rules.actions import Attack, CombatAction
from oddsmith.engine.rules.damage import Damage
from oddsmith.engine.simulation.compiled import CompiledGroup
from oddsmith.engine.simulation.sampling import RollTable

# In feet: the reach that gets past a front line, and the range that keeps a creature behind one.
LONG_REACH, _LONG_RANGE = 15, 60


def assign_position(group: CompiledGroup, get_table: Callable[[Damage], RollTable | None]) -> None:
    """Assign `group` to the back line if its primary action is ranged, unless its creature sets `line`."""
    creature = group.creature
    primary_action = _find_primary_action(creature, get_table)
    is_ranged = primary_action is not None and _is_ranged(primary_action)
    group.in_front = creature.line == "front" if creature.line else not is_ranged
    group.reaches_back = (
        creature.flies or is_ranged or bool(primary_action and primary_action.reach >= LONG_REACH)
    )


def _find_primary_action(
    creature: Creature, get_table: Callable[[Damage], RollTable | None]
) -> CombatAction | None:
    """Return the most damaging action of the best at-will turn of `creature`. Ties go to melee."""

    def get_mean_damage(action: CombatAction) -> float:
        """Return the mean damage of `action`, or 0 if its uses are limited."""
        table = get_table(action.delivery.damage)
        return table.mean if table and not action.charges else 0.0

    plans = [[creature.actions[index] for index in plan] for plan in creature.expand_plans(creature.turns)]
    best_plan = max(
        plans, key=lambda plan: (sum(map(get_mean_damage, plan)), -sum(map(_is_ranged, plan))), default=[]
    )
    return max(best_plan, key=get_mean_damage, default=None)


def _is_ranged(action: CombatAction) -> bool:
    if isinstance(action.delivery, Attack):
        return action.range >= _LONG_RANGE if action.reach else action.range > 0
    return not action.reach
