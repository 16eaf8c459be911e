"""The `attack` command: the hit probability, the damage of a round of attacks, and the rounds to a kill."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.engine.combat.rounds import Round
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.damage import DamageEvaluator
from oddsmith.queries.catalog.creatures.operands import Operand, OperandKind
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.attack.builds import MatchupResolver
from oddsmith.queries.commands.attack.options import ALL_OPTIONS
from oddsmith.queries.commands.attack.parser import ATTACK_NAMES, ParsedLine, list_known_names, split_sides
from oddsmith.queries.commands.attack.presenter import (
    DamageCurveResult,
    PerTargetResult,
    SingleBuildResult,
    compare_builds,
    compute_hit_probabilities,
    sweep_armor_class,
)
from oddsmith.queries.commands.attack.query import AttackMatchup, compute_attack_statistics
from oddsmith.queries.commands.shared.roll_odds import build_roll_query, is_single_roll
from oddsmith.queries.responses.result import Query, Result


def compute_armor_sweep(matchup: AttackMatchup, evaluator: DamageEvaluator) -> Result:
    """Return the result for a `matchup` that has no damage, no Armor Class, or several builds."""
    if not matchup.has_damage:
        return compute_hit_probabilities(matchup, evaluator)
    rounds = [Round(build.routine, matchup.target.defences, evaluator) for build in matchup.builds]
    if len(rounds) > 1:
        return compare_builds(matchup, rounds)
    return DamageCurveResult(matchup, sweep_armor_class(matchup, rounds))


class _AttackQuery(NamedTuple):
    """A query about one or more builds against one target."""

    matchup: AttackMatchup

    def compute(self, budget: Budget) -> Result:
        """Return the result for the matchup, charging the work to `budget`."""
        matchup, evaluator = self.matchup, DamageEvaluator(budget)
        if len(matchup.builds) > 1 or matchup.armor_class is None or not matchup.has_damage:
            return compute_armor_sweep(matchup, evaluator)
        attack_round = Round(matchup.builds[0].routine, matchup.target.defences, evaluator)
        return SingleBuildResult(
            matchup, compute_attack_statistics(attack_round, matchup.armor_class, matchup.target)
        )


class _PerTargetQuery(NamedTuple):
    """A query about one build against each member of a party."""

    matchups: Sequence[AttackMatchup]

    def compute(self, budget: Budget) -> Result:
        """Return the statistics against each target, charging the work to `budget`."""
        evaluator = DamageEvaluator(budget)
        statistics = [
            compute_attack_statistics(
                Round(build.routine, target.defences, evaluator), armor_class or 0, target
            )
            for (build,), armor_class, target, *_ in self.matchups
        ]
        return PerTargetResult(self.matchups, statistics)


def _parse_query(request: Request) -> Query:
    scope = DiceScope(request.catalog)
    sides = split_sides(request, scope)
    operands = sides[0].operands
    has_no_options = len(sides) == 1 and not sides[0].options
    if (
        has_no_options
        and is_single_roll(operands)
        and not operands[0].is_d20
        and not _has_trailing_bonus(operands)
    ):
        return build_roll_query(operands, scope)
    matchups = MatchupResolver(request, ParsedLine(request, sides, scope), scope).resolve_matchups()
    return _AttackQuery(matchups[0]) if len(matchups) == 1 else _PerTargetQuery(matchups)


def _has_trailing_bonus(operands: Sequence[Operand]) -> bool:
    """Return whether `operands` give the damage before the attack bonus, as in `1d8+3 +5`."""
    last_operand = operands[-1]
    return last_operand.kind is OperandKind.BONUS or (
        operands[0].has_modifier and last_operand.text[1:].isdigit() and last_operand.is_signed
    )


COMMAND = Command(
    name="attack",
    topic=Topic.ENCOUNTERS,
    aliases=["atk", "dpr"],
    summary="The chance to hit, a round's damage, and how soon it kills",
    usage="[Nx] BONUS [DAMAGE], … [vs …]",
    parse=_parse_query,
    options=[*ALL_OPTIONS, RULES],
    binds_own_options=True,
    examples=[
        Example("attack +5 1d8+3 ac=15 hp=22", "how soon does it drop?"),
        Example("attack +7 vs ac 18", "the chance to hit"),
        Example("attack 2x +7 greatsword+4 bless gwf target=troll", "also spells, `hex`, `vex`…"),
        Example("attack +6 2d8+5, 2x +3 1d4+4 ac=15 sneak=2d6 adv", "three attacks"),
        Example("attack +7 2d6+4 gwm", "up to which AC is -5/+10 better?"),
        Example("attack pf2e 3x +14 2d6+4 ac=22 agile deadly d8", "Pathfinder"),
    ],
    details=[
        "A monster, `fighter 5` or a saved party can stand for its attacks.",
        "An option before a comma or `vs` stays on its side; after `ac=`, it is shared.",
    ],
    names=ATTACK_NAMES,
    list_completions=list_known_names,
)
