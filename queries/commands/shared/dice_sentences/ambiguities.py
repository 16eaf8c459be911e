"""Alternative interpretations of a dice expression, each a syntax tree with a description."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, cast

from oddsmith.engine.dice.faces import match_faces
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    FaceTest,
    Let,
    Named,
    Node,
    Number,
    Pool,
    PoolView,
    Relation,
    Scoring,
    Sum,
    Variable,
    is_condition,
    walk_tree,
)
from oddsmith.engine.dice.trees import replace_node, rewrite_tree
from oddsmith.engine.dice.views import convert_modifiers_to_views

OR_MORE_DESCRIPTION = "For that or more"
_INCLUSIVE: dict[str, Relation] = {"<": "<=", ">": ">="}
_MAX_LIKELY_ROLL_COUNT = 4
_D20, _D66 = Die(1, 20), Die(1, 66)
_AMBIGUOUS_NODE_TYPES = (Pool, PoolView, Binary)
_ONE = Number(1)
_SHARED_ROLL = Variable("r")


class Interpretation(NamedTuple):
    """One interpretation of an expression."""

    node: Node
    # The start of a sentence that says how it differs: "On one roll".
    description: str


def iter_alternatives(node: Node) -> Iterator[Interpretation]:
    """Yield the other plausible interpretations of `node`."""
    if isinstance(node, Let):
        return
    if isinstance(node, Pool):
        yield from _iter_pool_alternatives(node)
        return
    parts = list(walk_tree(node))
    if isinstance(node, Binary | Sum):
        yield from _iter_shared_roll_alternatives(node, parts)
        yield from _iter_counting_alternatives(node)
    for part in parts:
        if not isinstance(part, _AMBIGUOUS_NODE_TYPES):
            continue
        alternatives = (
            _iter_pool_alternatives(part) if isinstance(part, Pool) else _iter_node_alternatives(part)
        )
        for replacement, description in alternatives:
            yield Interpretation(replace_node(node, part, replacement), description)


def match_plain_dice(node: Node) -> tuple[int, Die] | None:
    """Return the count and the die if `node` is only unmodified dice, such as `5d10`, otherwise None."""
    match node:
        case Pool((Dice(Number(count), Die() as die, _, None, None, None),), (), None):
            return count, die
    return None


def _iter_shared_roll_alternatives(node: Node, parts: list[Node]) -> Iterator[Interpretation]:
    """Yield `node` with repeated dice rolled once, as in `d20 = 1 or d20 = 20` or `3d6kh1 - 3d6kl1`."""
    rolls = [part for part in parts if isinstance(part, Pool | Named)]
    if len(rolls) < 2 or any(isinstance(part, PoolView | Let) for part in parts):
        return
    dice = [Pool(roll.groups) if isinstance(roll, Pool) else roll for roll in rolls]
    if any(other != dice[0] for other in dice):
        return
    if all(roll == rolls[0] for roll in rolls):
        conditions = [part for part in parts if isinstance(part, Binary) and is_condition(part)]
        if len(conditions) < 2 or all(other == conditions[-1] for other in conditions[1:]):
            return
        body = rewrite_tree(node, lambda part: _SHARED_ROLL if part == rolls[0] else None)
        yield Interpretation(Let(((_SHARED_ROLL.name, rolls[0]),), body), "On one roll")
        return
    body = rewrite_tree(
        node, lambda part: convert_modifiers_to_views(part, _SHARED_ROLL) if isinstance(part, Pool) else None
    )
    yield Interpretation(Let(((_SHARED_ROLL.name, dice[0]),), body), "On one roll")


def _iter_counting_alternatives(node: Node) -> Iterator[Interpretation]:
    """Yield `node` as a test of each die. In Roll20, `5d10>8` counts the dice that show 8 or more."""
    match node:
        case Binary("<" | "<=" | "=" | ">=" | ">" as relation, Pool() as pool, Number(target)):
            count, die = match_plain_dice(pool) or (0, Die(0, 0))
            # `2d6 = 2` is snake eyes.
            is_all_ones = relation == "=" and target == count
            if count > 1 and 1 == die.low <= target <= die.high and not is_all_ones:
                test = FaceTest(_INCLUSIVE.get(relation, cast("Relation", relation)), target)
                counted = replace(pool, scoring=Scoring((test,)))
                yield Interpretation(Binary(">=", counted, _ONE), "On any one die")
                if relation != "=" and count > 2:
                    yield Interpretation(counted, "Counting such dice")


def _iter_node_alternatives(part: Node) -> Iterator[Interpretation]:
    match part:
        case PoolView("beats", (Pool() as first, Pool() as second)):
            yield Interpretation(Binary(">", first, second), "Comparing the totals")
        case Binary("*", Binary("/", Number() as numerator, Number() as denominator), roll):
            product = roll if numerator == _ONE else Binary("*", roll, numerator)
            yield Interpretation(Binary("/", product, denominator), "Rounding only at the end")


def _iter_pool_alternatives(pool: Pool) -> Iterator[Interpretation]:
    if len(pool.groups) > 1:
        return
    (dice,) = pool.groups
    die = dice.die
    is_single_die = dice.count == _ONE and not pool.selects and dice == Dice(_ONE, die)
    if isinstance(die, Named) and die.name in ("adv", "dis") and pool == Pool((Dice(dice.count, die),)):
        if isinstance(dice.count, Number) and dice.count.value > _MAX_LIKELY_ROLL_COUNT:
            yield Interpretation(Binary(">=", die, dice.count), "As a number to meet")
    elif is_single_die and die == _D66 and not pool.scoring:
        d6 = Pool((Dice(_ONE, Die(1, 6)),))
        yield Interpretation(Sum((Binary("*", d6, Number(10)), d6)), "As a d6 for tens and a d6 for units")
    elif is_single_die and die == _D20 and pool.scoring and _is_single_greater_than_test(pool.scoring):
        yield Interpretation(Pool(pool.groups), "With `cs` only marking a critical, as in Roll20")
    elif isinstance(die, Die) and (tests := _collect_face_tests(pool, dice)):
        yield from _iter_face_test_alternatives(pool, dice, die, tests)


def _is_single_greater_than_test(tally: Scoring) -> bool:
    return [test.relation for test in tally.successes] == [">"] and not tally.failures


def _iter_face_test_alternatives(
    pool: Pool, dice: Dice, die: Die, all_tests: list[FaceTest]
) -> Iterator[Interpretation]:
    """Yield alternatives for the face tests of `pool`. One that matches all faces or none tests the total."""

    def is_selective(tests: tuple[FaceTest, ...]) -> bool:
        """Return whether `tests` match some faces of the die but not all."""
        faces = {die.low, die.high, *(test.face for test in tests if die.low <= test.face <= die.high)}
        return len({bool(match_faces(tests, face)) for face in faces}) > 1

    if dice.rerolls and not is_selective(dice.rerolls[0].matches):
        total = replace(pool, groups=(replace(dice, rerolls=()),))
        yield Interpretation(Pool((Dice(_ONE, total, dice.rerolls),)), "Rerolling the total")
    elif dice.explode and dice.explode.matches and not is_selective(dice.explode.matches):
        exploding = replace(pool, groups=(replace(dice, explode=dice.explode._replace(matches=())),))
        relation, target = dice.explode.matches[0]
        yield Interpretation(Binary(relation, exploding, Number(target)), "Testing the total")
    elif any(test.relation in _INCLUSIVE for test in all_tests):
        yield Interpretation(
            _convert_to_roll20_semantics(pool, dice), "With the number itself included, as in Roll20"
        )


def _collect_face_tests(pool: Pool, dice: Dice) -> list[FaceTest]:
    tests = [test for reroll in dice.rerolls for test in reroll.matches]
    if dice.explode:
        tests += dice.explode.matches
    return [*tests, *pool.scoring.successes, *pool.scoring.failures] if pool.scoring else tests


def _convert_to_roll20_semantics(pool: Pool, dice: Dice) -> Pool:
    def make_inclusive(tests: tuple[FaceTest, ...]) -> tuple[FaceTest, ...]:
        """Return `tests` with each strict inequality made inclusive."""
        return tuple(FaceTest(_INCLUSIVE.get(relation, relation), face) for relation, face in tests)

    rerolls = tuple(reroll._replace(matches=make_inclusive(reroll.matches)) for reroll in dice.rerolls)
    explode = dice.explode and dice.explode._replace(matches=make_inclusive(dice.explode.matches))
    tally = pool.scoring and Scoring(*map(make_inclusive, pool.scoring))
    return Pool((replace(dice, rerolls=rerolls, explode=explode),), pool.selects, tally)
