"""Random rolls of an expression, with a record of the individual dice."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from random import Random
from typing import cast

import numpy as np

from oddsmith.engine.dice.errors import (
    ImpossibleConditionError,
    NegativeCountError,
    NonconstantValueError,
    TooFewCardsError,
)
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.explosions import ModifiedDie
from oddsmith.engine.dice.faces import (
    check_dice_count,
    clamp_faces,
    compute_kept_range,
    get_explosion_tests,
    match_faces,
    score_faces,
)
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    Drawn,
    Faces,
    FaceTest,
    Given,
    If,
    Labelled,
    Let,
    Named,
    Node,
    Number,
    Pool,
    PoolView,
    Sum,
    SymbolDice,
    Unary,
    Variable,
    walk_tree,
)
from oddsmith.engine.dice.rolled_dice import NamedRoll, RolledDie, RolledFace, RolledPool, apply_view
from oddsmith.engine.dice.symbols import MAX_SYMBOL_DICE, SymbolDeck, SymbolDie
from oddsmith.engine.dice.trees import extract_template, find_free_variables, has_own_dice
from oddsmith.engine.dice.views import is_dice_valued
from oddsmith.engine.limits import Budget, LimitExceededError, check_limit
from oddsmith.engine.probability.distribution import check_size
from oddsmith.engine.probability.operators import DIVISIONS, OPERATORS, DivisionByZeroError, check_divisor

MAX_DICE = 100_000


class DiceSampler:
    """A sampler of dice and cards that share one step limit.

    `roll_face` rolls an expression without recording its dice.
    """

    def __init__(self, random: Random, budget: Budget, roll_face: Callable[[Node], int]) -> None:
        self._random, self._roll_face = random, roll_face
        self._evaluator = Evaluator(budget)
        self._step_count = 0

    def charge_steps(self, steps: int) -> None:
        """Add `steps` to the step count, and raise a limit error if it exceeds `MAX_DICE`."""
        self._step_count += steps
        check_limit(self._step_count, MAX_DICE, "dice and operations in one roll")

    def roll_pool(self, pool: Pool, counts: Sequence[int]) -> RolledPool:
        """Roll `pool` with `counts` dice in its groups, and return the dice and their total."""
        dice: list[RolledDie] = []
        for group, count in zip(pool.groups, counts, strict=True):
            self._charge_dice(count)
            match group:
                case Dice(_, Die(low, high), (), None, None, None):
                    dice += (RolledDie(self._random.randint(low, high)) for _ in range(count))
                case _:
                    # Each modified die is charged when it is rolled, with its rerolls and extra dice.
                    self._step_count -= count
                    explosion_tests = self._resolve_explosion_tests(group) if count else ()
                    dice += (die for _ in range(count) for die in self._roll_chain(group, explosion_tests))
        start, stop = compute_kept_range(pool.selects, len(dice))
        ranked = sorted(dice, key=lambda die: die.value)
        scores = [die.value for die in ranked]
        if pool.scoring:
            scores = score_faces(pool.scoring, np.array(scores, dtype=np.int64)).tolist()
        for rank, die in enumerate(ranked):
            die.dropped, die.score = not start <= rank < stop, scores[rank]
        return RolledPool(pool, dice, sum(scores[start:stop]))

    def draw_cards(self, draw: Drawn, count: int) -> RolledPool:
        """Draw `count` cards from the deck of `draw`, and return their values and total."""
        dice = [RolledDie(self._roll_face(card)) for card in self._sample_cards(draw.deck.items, count)]
        return RolledPool(draw, dice, sum(die.value for die in dice))

    def roll_symbol_faces(self, source: SymbolDie | SymbolDeck, count: int) -> list[RolledFace]:
        """Roll or draw `count` items from `source`, and return their faces."""
        check_limit(count, MAX_SYMBOL_DICE, "dice in a pool with symbols")
        if isinstance(source, SymbolDeck):
            drawn = self._sample_cards(source.items, count)
            return [
                self._roll_symbol_die(die)._replace(die_name=die.name if len(die.faces) > 1 else "")
                for die in drawn
            ]
        self._charge_dice(count)
        return [self._roll_symbol_die(source) for _ in range(count)]

    def _charge_dice(self, count: int) -> None:
        if count < 0:
            raise NegativeCountError
        self.charge_steps(count)

    def _sample_cards[Card](self, items: Sequence[tuple[int, Card]], count: int) -> list[Card]:
        self._charge_dice(count)
        self.charge_steps(len(items) // 20)
        cumulative_counts = list(accumulate(copies for copies, _ in items))
        if count > cumulative_counts[-1]:
            raise TooFewCardsError
        return [
            items[bisect(cumulative_counts, index)][1]
            for index in self._random.sample(range(cumulative_counts[-1]), count)
        ]

    def _roll_symbol_die(self, die: SymbolDie) -> RolledFace:
        faces = self._random.choices(die.faces, die.weights)
        for reroll in die.rerolls:
            while reroll.is_triggered_by(faces[-1]):
                self.charge_steps(1)
                faces += self._random.choices(die.faces, die.weights)
                if reroll.once:
                    break
        return RolledFace(faces[-1], faces[:-1])

    def _roll_chain(self, dice: Dice, explosion_tests: Sequence[FaceTest]) -> list[RolledDie]:
        """Roll one die of `dice` and the extra dice from its explosions."""
        style = dice.explode.style if dice.explode else None
        chain: list[RolledDie] = []
        while not chain or chain[-1].exploded:
            *replaced, face = self._roll_with_rerolls(dice)
            explodes = bool(match_faces(explosion_tests, face)) and not (chain and style == "once")
            face -= bool(chain) and style == "penetrate"
            value = int(clamp_faces(dice, face))
            chain.append(RolledDie(value, (*replaced, face) if value != face else tuple(replaced), explodes))
        if style == "compound" and len(chain) > 1:
            return [RolledDie(sum(die.value for die in chain), exploded=True)]
        return chain

    def _roll_with_rerolls(self, dice: Dice) -> list[int]:
        faces = [self._roll_face(dice.die)]
        for matches, once in dice.rerolls:
            while match_faces(matches, faces[-1]):
                faces.append(self._roll_face(dice.die))
                if once:
                    break
        return faces

    def _resolve_explosion_tests(self, dice: Dice) -> Sequence[FaceTest]:
        if dice.explode is None or dice.explode.matches:
            return dice.explode.matches if dice.explode else ()
        top_face = (
            dice.die.high
            if isinstance(dice.die, Die)
            else self._evaluator.compute_distribution(dice.die).high
        )
        return get_explosion_tests(dice.explode, top_face)


# The number of recent pools that are searched for a duplicate of a view.
_DUPLICATE_WINDOW_SIZE = 20


class DiceRoller:
    """A roller of expressions that share one step limit. `rolled_pools` records the dice in order."""

    def __init__(self, random: Random, budget: Budget) -> None:
        self._random = random
        self._sampler = DiceSampler(random, budget, self._roll_face)
        self.rolled_pools: list[RolledPool] = []
        self._named_rolls: dict[str, NamedRoll] = {}

    def roll(self, node: Node) -> int:
        """Roll `node` and return its value."""
        value = self._roll_node(node)
        check_size(0, value, value)
        return value

    def roll_bindings(self, rolls: Iterable[tuple[str, Node]]) -> dict[str, NamedRoll]:
        """Roll each of `rolls` in order, bind it for later rolls, and return the results by name."""
        named_rolls = {}
        for name, roll in rolls:
            start_index = len(self.rolled_pools)
            if isinstance(roll, SymbolDice):
                symbols = self._roll_symbols(roll)
                named_rolls[name] = NamedRoll(0, (), self.rolled_pools[start_index:], symbols)
            else:
                values = self._roll_dice_values(roll)
                named_rolls[name] = NamedRoll(sum(values), values, self.rolled_pools[start_index:])
            self._named_rolls = {**self._named_rolls, name: named_rolls[name]}
        return named_rolls

    def _roll_node(self, node: Node) -> int:
        self._sampler.charge_steps(1)
        match node:
            case Number(value):
                return value
            case Die(low, high):
                return self._random.randint(low, high)
            case Faces(faces, weights):
                self._sampler.charge_steps(len(faces) // 20)
                return self.roll(self._random.choices(faces, weights)[0])
            case Pool():
                return self._roll_pool(node).total
            case PoolView():
                return self._roll_view(node).total
            case Drawn(count):
                return self._record_pool(self._sampler.draw_cards(node, self.roll(count))).total
            case Variable(name, symbol):
                roll = self._get_named_roll(name)
                return roll.symbols.get(symbol, 0) if symbol else roll.total
            case Sum(terms):
                return sum(map(self.roll, terms))
            case Unary(operator, operand):
                value = self.roll(operand)
                return {"-": -value, "abs": abs(value), "not": 1 - value}[operator]
            case Binary(operator, left, right):
                operands = self.roll(left), self.roll(right)
                if operator in DIVISIONS and operands[1] == 0:
                    raise DivisionByZeroError
                return int(OPERATORS[operator](*operands))
            case Labelled(_, operand):
                return self.roll(operand)
            case Named(definition=definition):
                start_index = len(self.rolled_pools)
                value = self.roll(definition)
                if len(self.rolled_pools) == start_index and not isinstance(definition, Number):
                    self.rolled_pools.append(RolledPool(node, [RolledDie(value)], value))
                return value
            case If(condition, then, otherwise):
                return self.roll(then if self.roll(condition) else otherwise)
            case Let(rolls, body):
                return self._roll_let(rolls, body)
            case Given():
                return self._roll_let((), node)
        raise NonconstantValueError

    def _roll_let(self, rolls: Sequence[tuple[str, Node]], body: Node) -> int:
        """Roll `rolls` and then `body`. If `body` is a `Given`, resample until its condition holds."""
        outer_rolls, start_index = self._named_rolls, len(self.rolled_pools)
        self.roll_bindings(rolls)
        if isinstance(body, Given):
            while not self.roll(body.condition):
                if not rolls and not has_own_dice(body.condition):
                    raise ImpossibleConditionError
                del self.rolled_pools[start_index:]
                self._named_rolls = outer_rolls
                self.roll_bindings(rolls)
            body = body.operand
        value = self.roll(body)
        self._named_rolls = outer_rolls
        return value

    def _get_named_roll(self, name: str) -> NamedRoll:
        if name not in self._named_rolls:
            raise NonconstantValueError
        return self._named_rolls[name]

    def _record_pool(self, rolled_pool: RolledPool) -> RolledPool:
        self.rolled_pools.append(rolled_pool)
        return rolled_pool

    def _roll_face(self, die: Node) -> int:
        """Roll `die` and return its face, without recording the dice of which it is composed."""
        start_index = len(self.rolled_pools)
        face = self.roll(die)
        del self.rolled_pools[start_index:]
        return face

    def _roll_dice_values(self, node: Node) -> Sequence[int]:
        """Roll `node` and return the faces on which a view of it operates."""
        match node:
            case Labelled(_, operand):
                return self._roll_dice_values(operand)
            case Variable(name, ""):
                return self._get_named_roll(name).values
            case Pool(_, _, None):
                return self._roll_pool(node).kept_values
            case PoolView() if is_dice_valued(node):
                return self._roll_view(node).kept_values
            case Drawn(count):
                return self._record_pool(self._sampler.draw_cards(node, self.roll(count))).kept_values
        return [self.roll(node)]

    def _roll_view(self, view: PoolView) -> RolledPool:
        pools = list(map(self._roll_dice_values, view.pools))
        self._sampler.charge_steps(sum(map(len, pools)) // 4)
        rolled_pool = apply_view(view, pools, list(map(self.roll, view.numbers)))
        # A repeated view of the same named dice is recorded only once.
        if view.operation != "join" and (
            has_own_dice(view) or rolled_pool not in self.rolled_pools[-_DUPLICATE_WINDOW_SIZE:]
        ):
            self.rolled_pools.append(rolled_pool)
        return rolled_pool

    def _roll_symbols(self, dice: SymbolDice) -> dict[str, int]:
        """Roll `dice` and return the count of each symbol after cancellation."""
        counts = [self.roll(group.copies) for group in dice.groups]
        check_limit(sum(counts), MAX_SYMBOL_DICE, "dice in a pool with symbols")
        net_counts = Counter(dict.fromkeys(dice.symbols, 0))
        for count, group in zip(counts, dice.groups, strict=True):
            faces = self._sampler.roll_symbol_faces(group.source, count)
            self.rolled_pools.append(
                RolledPool(SymbolDice((group._replace(copies=Number(count)),)), [], 0, faces)
            )
            for rolled in faces:
                net_counts.update(rolled.face)
        for pair in dice.cancelling_pairs:
            net_counts.subtract(dict.fromkeys(pair, min(net_counts[symbol] for symbol in pair)))
        return dict(net_counts)

    def _roll_pool(self, pool: Pool) -> RolledPool:
        if self._named_rolls and find_free_variables(pool):
            # Substitute the values that named rolls determine, so that the pool is displayed as it was
            # rolled.
            template = extract_template(pool)
            pool = cast("Pool", template.substitute_inputs(list(map(self.roll, template.inputs))))
        return self._record_pool(
            self._sampler.roll_pool(pool, [self.roll(dice.count) for dice in pool.groups])
        )


def validate_subexpressions(node: Node, budget: Budget) -> None:
    """Check the divisors, dice counts and modifiers in `node`, which is too large to evaluate whole.

    Subexpressions that exceed `budget` or depend on named rolls are skipped.
    """
    evaluator = Evaluator(budget)
    for part in walk_tree(node):
        with suppress(LimitExceededError, NonconstantValueError):
            if isinstance(part, Binary) and part.operator in DIVISIONS:
                check_divisor(evaluator.compute_distribution(part.right))
            for dice in part.groups if isinstance(part, Pool) else ():
                check_dice_count(evaluator.compute_distribution(dice.count))
                ModifiedDie(dice, evaluator.compute_distribution(dice.die), evaluator.tolerance, budget)
