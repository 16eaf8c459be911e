"""The entry point for the exact distribution of a dice expression.

Separate rolls are independent, so their distributions are combined bottom-up. The rolls of a `Let` are
dependent and are handled by `joint`; views of individual dice are handled by `by_face`. Unbounded rolls are
truncated where the tail is below a tolerance, which is tightened when the requested probability is too small
for it.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from oddsmith.engine.dice.errors import (
    ImpossibleConditionError,
    JointTableLimitError,
    NonconstantValueError,
    PoolLimitError,
)
from oddsmith.engine.dice.estimates import estimate_min_cost
from oddsmith.engine.dice.explosions import ModifiedDie
from oddsmith.engine.dice.faces import check_dice_count
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    Drawn,
    Faces,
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
    Unary,
)
from oddsmith.engine.dice.pools import compute_selected_total
from oddsmith.engine.limits import Budget, LimitExceededError
from oddsmith.engine.probability.clamping import MAYBE_IMPOSSIBLE, clamp_probability
from oddsmith.engine.probability.distribution import (
    PRECISION,
    UNBOUNDED,
    Distribution,
    Remainder,
    build_constant,
    build_distribution,
    build_uniform,
    check_size,
    compute_hull,
    merge_remainders,
)
from oddsmith.engine.probability.operators import combine, compute_absolute
from oddsmith.engine.probability.sums import (
    CALL_COST,
    OUTCOME_COST,
    PAIR_COST,
    add,
    add_all,
    mix,
    repeat_randomly,
)
lazy from oddsmith.engine.dice.joint.odds import compute_joint_distribution
lazy from oddsmith.engine.dice.joint.rewriting import simplify_let
lazy from oddsmith.engine.dice.view_odds import compute_view_distribution

# The probability below which a chain of explosions is truncated: by default, and for the smallest probability
# that is displayed.
DEFAULT_TOLERANCE = 1e-30
_MIN_TOLERANCE = 1e-318
# Conditioning on a rare event amplifies the truncation error. This factor is accepted.
_MAX_ERROR_AMPLIFICATION = 1e6
# The steps to apply one test to one face, and the face count up to which that is not charged.
_TEST_COST, _MAX_UNCHARGED_FACES = 6, 100


def evaluate_expression(node: Node, budget: Budget, tolerance: float = DEFAULT_TOLERANCE) -> Distribution:
    """Return the distribution of `node`, truncating unbounded rolls at `tolerance`."""
    return Evaluator(budget, tolerance).compute_distribution(node)


def get_true_probability(result: Distribution) -> float:
    """Return the probability that a condition holds, from `result`, its distribution over 0 and 1."""
    if result.outcomes[-1] == 0:
        return MAYBE_IMPOSSIBLE if result.high > 0 else 0.0
    return clamp_probability(result.probabilities[-1], certain=result.low > 0)


def compute_condition_probability(
    condition: Node, budget: Budget, initial_distribution: Distribution | None = None
) -> float:
    """Return the probability of `condition`, with a small relative error however small it is.

    `initial_distribution` is the distribution of `condition` at the default tolerance, if the caller already
    has it.
    """
    result = initial_distribution or evaluate_expression(condition, budget)
    if result.remainder is None:
        return get_true_probability(result)
    return _refine_probabilities(condition, [1], result, budget)[0]


def compute_value_probabilities(node: Node, values: Sequence[int], budget: Budget) -> list[float]:
    """Return the probability that `node` equals each of `values`, with a small relative error."""
    return _refine_probabilities(node, values, evaluate_expression(node, budget), budget)


def _refine_probabilities(
    node: Node, values: Sequence[int], result: Distribution, budget: Budget
) -> list[float]:
    """Tighten the tolerance until truncation cannot affect the probability of any of `values`."""
    tolerance, last_cost = DEFAULT_TOLERANCE, 0.0
    while True:
        probabilities: list[float] = result.compute_pmf(np.array(values)).tolist()
        if (remainder := result.remainder) is None or tolerance == _MIN_TOLERANCE:
            return probabilities
        imprecise = [
            probability
            for value, probability in zip(values, probabilities, strict=True)
            if remainder.low <= value <= remainder.high
            and 0 < probability < remainder.probability / PRECISION
        ]
        if not imprecise:
            return probabilities
        min_probability, depth = min(imprecise), math.log(tolerance)
        if min_probability > MAYBE_IMPOSSIBLE:
            tolerance = max(
                tolerance / remainder.probability * min_probability * PRECISION / 100, _MIN_TOLERANCE
            )
        else:
            tolerance = max(tolerance**2, _MIN_TOLERANCE)
        # The search for a result that may be impossible is optional, so it gets only part of the budget.
        is_searching = all(probability == MAYBE_IMPOSSIBLE for probability in imprecise)
        sub_budget = budget.create_child(budget.remaining / 4 if is_searching else budget.remaining)
        try:
            # The cost grows at least as the depth does.
            sub_budget.require(last_cost * math.log(tolerance) / depth)
            result = evaluate_expression(node, sub_budget, tolerance)
            last_cost = sub_budget.spent
        except LimitExceededError:
            if not is_searching:
                raise
            return probabilities


class Evaluator:
    """An evaluator of expressions that share one budget and one cache of saved dice."""

    def __init__(self, budget: Budget, tolerance: float = DEFAULT_TOLERANCE) -> None:
        self.budget, self.tolerance = budget, tolerance
        # Each entry keeps a reference to its node, so that the id cannot be reused.
        self._definition_cache: dict[int, tuple[Node, Distribution]] = {}

    def compute_distribution(self, node: Node) -> Distribution:
        """Return the distribution of `node`. It counts against the budget's memory until it is freed."""
        result = self._evaluate_node(node)
        self.budget.track_memory(result.outcomes, result.probabilities)
        return result

    def _evaluate_node(self, node: Node) -> Distribution:
        match node:
            case Number():
                return build_constant(node.value)
            case Pool():
                return self._evaluate_pool(node)
            case Die():
                low, high = node.low, node.high
                check_size(high - low + 1, low, high)
                self.budget.spend(OUTCOME_COST * (high - low + 1))
                return build_uniform(low, high)
            case Sum():
                self.budget.require(estimate_min_cost([node]))
                return add_all(self._iter_term_distributions(node.terms), self.budget)
            case Binary():
                left, right = self.compute_distributions((node.left, node.right))
                return combine(node.operator, left, right, self.budget)
            case Unary(operator, operand):
                return self._evaluate_unary(operator, self.compute_distribution(operand))
            case Faces():
                return self._evaluate_faces(node)
            case Labelled(_, operand):
                return self.compute_distribution(operand)
            case Named(definition=definition):
                if id(definition) not in self._definition_cache:
                    self._definition_cache[id(definition)] = definition, self.compute_distribution(definition)
                return self._definition_cache[id(definition)][1]
            case PoolView() | Drawn():
                with _convert_limit_errors(PoolLimitError):
                    return self._evaluate_view(node)
            case Let():
                with _convert_limit_errors(JointTableLimitError):
                    return self._evaluate_let(node)
            case If():
                return self._evaluate_if(node)
            case Given(operand, condition):
                if compute_condition_probability(condition, self.budget) in (0, MAYBE_IMPOSSIBLE):
                    raise ImpossibleConditionError
                return self.compute_distribution(operand)
        raise NonconstantValueError

    def compute_distributions(self, nodes: Sequence[Node]) -> list[Distribution]:
        """Return the distributions of `nodes`, after checking their minimum cost against the budget."""
        self.budget.require(estimate_min_cost(nodes))
        return list(map(self.compute_distribution, nodes))

    def _iter_term_distributions(self, terms: Sequence[Node]) -> Iterator[Distribution]:
        """Yield the distribution of each of `terms`, reusing it for consecutive equal terms."""
        previous: tuple[Node, Distribution] | None = None
        for term in terms:
            if previous is None or term != previous[0]:
                previous = term, self.compute_distribution(term)
            yield previous[1]

    def _evaluate_view(self, node: PoolView | Drawn) -> Distribution:
        return compute_view_distribution(node, self)

    def _evaluate_let(self, original: Let) -> Distribution:
        node = simplify_let(original)
        if not node.rolls:
            return self.compute_distribution(node.body)
        evaluator = self
        while True:
            result = compute_joint_distribution(node, evaluator)
            omitted_probability = math.inf if result is None else (result.remainder or (0,))[0]
            is_min_tolerance = evaluator.tolerance == _MIN_TOLERANCE
            if result and (
                is_min_tolerance
                or not isinstance(node.body, Given)
                or omitted_probability <= self.tolerance * _MAX_ERROR_AMPLIFICATION
            ):
                return result
            if is_min_tolerance:
                raise ImpossibleConditionError
            evaluator = Evaluator(self.budget, max(evaluator.tolerance**2, _MIN_TOLERANCE))

    def _evaluate_if(self, node: If) -> Distribution:
        condition = self.compute_distribution(node.condition)
        branch_nodes = (node.otherwise, node.then)
        branches = {
            truth_value: self.compute_distribution(branch_nodes[truth_value])
            for truth_value in (0, 1)
            if condition.low <= truth_value <= condition.high
        }
        probabilities = dict(zip(condition.outcomes.tolist(), condition.probabilities.tolist(), strict=True))
        result = mix(
            [(probability, branches[truth_value]) for truth_value, probability in probabilities.items()],
            self.budget,
        )
        if condition.remainder is None:
            return result
        ranges = {truth_value: (branch.low, branch.high) for truth_value, branch in branches.items()}
        unlisted = compute_hull(
            bounds for truth_value, bounds in ranges.items() if truth_value not in probabilities
        )
        remainder = Remainder(
            condition.remainder.probability, *(compute_hull(ranges.values()) or UNBOUNDED), unlisted
        )
        return result._replace(remainder=merge_remainders((result.remainder, remainder)))

    def _evaluate_unary(self, operator: str, operand: Distribution) -> Distribution:
        self.budget.spend(OUTCOME_COST * len(operand.outcomes))
        if operator == "abs":
            return compute_absolute(operand)
        return operand.negate() if operator == "-" else add(operand.negate(), build_constant(1), self.budget)

    def _evaluate_faces(self, node: Faces) -> Distribution:
        self.budget.spend(CALL_COST + 2 * PAIR_COST * len(node.faces))
        probabilities = np.array(node.weights) / sum(node.weights)
        numbers = [face.value for face in node.faces if isinstance(face, Number)]
        if len(numbers) == len(node.faces):
            return build_distribution(np.array(numbers), probabilities)
        parts = []
        for probability, face in zip(probabilities.tolist(), node.faces, strict=True):
            parts.append((probability, self.compute_distribution(face)))
            self.budget.spend(PAIR_COST * len(parts[-1][1].outcomes))
        return mix(parts, self.budget)

    def _evaluate_pool(self, pool: Pool) -> Distribution:
        members = []
        for dice in pool.groups:
            count = self.compute_distribution(dice.count)
            check_dice_count(count)
            die = self.compute_distribution(dice.die)
            if len(die.outcomes) > _MAX_UNCHARGED_FACES:
                self.budget.spend(_TEST_COST * len(die.outcomes) * _estimate_pass_count(dice, pool))
            members.append((count, ModifiedDie(dice, die, self.tolerance, self.budget)))
        if pool.selects:
            return compute_selected_total(pool, members, self.tolerance, self.budget)
        if len(members) == 1:
            return self._compute_group_total(pool, *members[0])
        return add_all((self._compute_group_total(pool, count, die) for count, die in members), self.budget)

    def _compute_group_total(self, pool: Pool, count: Distribution, die: ModifiedDie) -> Distribution:
        if (fixed_count := count.constant_value) is None:
            return repeat_randomly(die.compute_total(pool.scoring), count, self.budget)
        return die.compute_pool_total(fixed_count, pool.scoring)


@contextmanager
def _convert_limit_errors(error_type: type[LimitExceededError]) -> Iterator[None]:
    """Re-raise a generic limit error as `error_type`, so that the refusal can say what to reduce."""
    try:
        yield
    except LimitExceededError as error:
        if type(error) is not LimitExceededError:
            raise
        raise error_type(error.unit, error.limit) from None


def _estimate_pass_count(dice: Dice, pool: Pool) -> int:
    """Estimate the number of passes that the modifiers of `dice` and `pool` make over the faces."""
    pass_count = sum(len(reroll.matches) for reroll in dice.rerolls)
    if dice.explode:
        pass_count += 10 + len(dice.explode.matches)
    if dice.minimum is not None or dice.maximum is not None:
        pass_count += 5
    if pool.scoring:
        pass_count += 5 + len(pool.scoring.successes) + len(pool.scoring.failures)
    return pass_count
