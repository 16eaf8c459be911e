"""Statistics of one creature that are measured by simulation."""

from oddsmith.engine.combat.creatures import ABILITIES, Creature
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.actions import CombatAction, Modifier, Trait
from oddsmith.engine.rules.enums import RollEffect, Stat
from oddsmith.engine.simulation.compiled import CreatureGroup
from oddsmith.engine.simulation.fight import FightSetup, simulate_fights

_ROUND_COUNT, _FIGHT_COUNT = 3, 1_000
_DUMMY = Creature(
    armor_class=-100,
    hit_points=1_000_000,
    initiative=-100,
    saves=dict.fromkeys(ABILITIES, -100),
    actions=(),
    turns=(),
    features=(Trait("", (Modifier(Stat.ATTACKED, RollEffect.HIT),)),),
)


def measure_single_target_damage(creature: Creature, budget: Budget) -> float:
    """Return the damage per round of `creature` to one target, over three rounds, if every attack hits.

    The creature has an ally beside it.
    """
    # Exclude the plans that deal no damage.
    turns = tuple(
        plan for plan in creature.turns if any(_can_deal_damage(creature.actions[index]) for index in plan)
    )
    creature = creature._replace(turns=turns)
    dummy = CreatureGroup(_DUMMY, 1)
    setup = FightSetup([CreatureGroup(creature, 1), dummy], [dummy], max_rounds=_ROUND_COUNT)
    return (
        float(_DUMMY.hit_points - simulate_fights(setup, budget, _FIGHT_COUNT).foes_hit_points.mean())
        / _ROUND_COUNT
    )


def _can_deal_damage(action: CombatAction) -> bool:
    return bool(action.does) or any(part.delivery.damage for part in action.iter_parts())
