"""The minimal set of columns that determines some expressions over named rolls.

A linear combination of statistics, such as hits minus blocks, needs only one column. A count that is only
compared with a constant saturates just above that constant.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.dice.errors import ImpossibleConditionError
from oddsmith.engine.dice.nodes import (
    Binary,
    Given,
    If,
    Labelled,
    Named,
    Node,
    Number,
    PoolView,
    Sum,
    Unary,
    Variable,
)
from oddsmith.engine.dice.trees import rewrite_tree
from oddsmith.engine.dice.views import is_dice_valued
from oddsmith.engine.limits import LimitExceededError, check_limit
from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.probability.distribution import MAX_VALUE
from oddsmith.engine.probability.operators import DIVISIONS, OPERATORS, RELATIONS, DivisionByZeroError

_MAX_VISITS = 50_000
MAX_COLUMNS = 30
_MAX_FACTOR = 1_000_000


# A quantity that depends only on named rolls: a total, a symbol count or a view.
type Statistic = Variable | PoolView


class _LinearForm(NamedTuple):
    factors: Mapping[Statistic, int]
    constant: int


class Columns:
    """The columns of a joint table. Each has a form, a weighted sum of statistics, and saturates at a cap."""

    def __init__(self) -> None:
        self.forms: list[Mapping[Statistic, int]] = []
        self.caps: list[float] = []
        self._statistics: dict[Statistic, int] = {}
        self._visit_count = 0
        # Cached, since a node is revisited from each ancestor and each use of its name. Each entry keeps a
        # reference to its node, so that the id cannot be reused.
        self._linear_form_cache: dict[int, tuple[Node, _LinearForm | None]] = {}

    @property
    def statistics(self) -> list[Statistic]:
        """The distinct statistics in all forms, in order of first use."""
        return list(self._statistics)

    def rewrite_expression(self, node: Node) -> Node:
        """Return `node` with each linear subtree replaced by a `Variable` named by its column index."""
        return rewrite_tree(node, self._rewrite_node)

    def _rewrite_node(self, node: Node) -> Node | None:
        if (linear := self._get_linear_form(node)) is not None:
            return self._allocate_column(linear, is_compared=False)
        if (
            isinstance(node, If)
            and (condition_form := self._get_linear_form(node.condition))
            and not condition_form.factors
        ):
            return self.rewrite_expression(node.then if condition_form.constant else node.otherwise)
        if isinstance(node, Binary) and node.operator in ("and", "or"):
            # If one operand is the operator's identity, the result is the other operand.
            identity = _LinearForm({}, int(node.operator == "and"))
            for operand, other in ((node.left, node.right), (node.right, node.left)):
                if self._get_linear_form(operand) == identity:
                    return self.rewrite_expression(other)
        if isinstance(node, Binary) and node.operator in RELATIONS:
            difference = _sum_linear_forms(
                (self._get_linear_form(node.left), _scale_linear_form(self._get_linear_form(node.right), -1))
            )
            if difference is not None:
                return Binary(node.operator, self._allocate_column(difference, is_compared=True), Number(0))
            right = (Unary("-", term) for term in _get_terms(node.right))
            return Binary(node.operator, self._rewrite_sum([*_get_terms(node.left), *right]), Number(0))
        return self._rewrite_sum(node.terms) if isinstance(node, Sum) else None

    def _rewrite_sum(self, terms: Sequence[Node]) -> Node:
        """Rewrite the nonlinear sum of `terms`, with one column for all its linear terms."""
        linear = _sum_linear_forms(filter(None, map(self._get_linear_form, terms)))
        nonlinear_terms = [
            self.rewrite_expression(term) for term in terms if self._get_linear_form(term) is None
        ]
        assert linear is not None
        return Sum((*nonlinear_terms, self._allocate_column(linear, is_compared=False)))

    def _allocate_column(self, linear: _LinearForm, is_compared: bool) -> Node:
        form = {statistic: factor for statistic, factor in linear.factors.items() if factor}
        check_limit(abs(linear.constant), MAX_VALUE, "for any number")
        if not form:
            return Number(linear.constant)
        check_limit(max(map(abs, form.values())), _MAX_FACTOR, "for a factor of a named roll")
        negated_form = {statistic: -factor for statistic, factor in form.items()}
        is_negated = negated_form in self.forms or max(form.values()) < 0
        form = negated_form if is_negated else form
        if form not in self.forms:
            self.forms.append(form)
            self._statistics |= form
            self.caps.append(0)
            check_limit(len(self.forms), MAX_COLUMNS, "different quantities in the conditions")
        index = self.forms.index(form)
        is_monotonic = all(_is_count(statistic) and factor > 0 for statistic, factor in form.items())
        self.caps[index] = max(
            self.caps[index], abs(linear.constant) + 1 if is_compared and is_monotonic else math.inf
        )
        column = Variable(str(index))
        signed = Unary("-", column) if is_negated else column
        return Sum((signed, Number(linear.constant))) if linear.constant else signed

    def _get_linear_form(self, node: Node) -> _LinearForm | None:
        self._visit_count += 1
        if self._visit_count > _MAX_VISITS:
            raise LimitExceededError("parts in the conditions", _MAX_VISITS)
        if (entry := self._linear_form_cache.get(id(node))) is None:
            entry = self._linear_form_cache[id(node)] = node, self._compute_linear_form(node)
        return entry[1]

    def _compute_linear_form(self, node: Node) -> _LinearForm | None:
        """Return `node` as a weighted sum of statistics plus a constant, or None if it is not linear."""
        match node:
            case Variable() | PoolView():
                return _LinearForm({node: 1}, 0)
            case Number(value):
                return _LinearForm({}, value)
            case Labelled(_, operand):
                return self._get_linear_form(operand)
            case Unary("-", operand):
                return _scale_linear_form(self._get_linear_form(operand), -1)
            case Sum(terms):
                return _sum_linear_forms(map(self._get_linear_form, terms))
            case Binary(operator, left, right):
                first, second = self._get_linear_form(left), self._get_linear_form(right)
                if operator in ("and", "*") and _LinearForm({}, 0) in (first, second):
                    return _LinearForm({}, 0)
                if first is None or second is None:
                    return None
                if not (first.factors or second.factors):
                    return _LinearForm(
                        {},
                        int(_apply_operator(operator, *np.array([[first.constant], [second.constant]]))[0]),
                    )
                if operator == "*" and not (first.factors and second.factors):
                    return (
                        _scale_linear_form(first, second.constant)
                        if first.factors
                        else _scale_linear_form(second, first.constant)
                    )
        return None


def _get_terms(node: Node) -> Sequence[Node]:
    return node.terms if isinstance(node, Sum) else (node,)


def _sum_linear_forms(parts: Iterable[_LinearForm | None]) -> _LinearForm | None:
    factors: dict[Statistic, int] = {}
    constant = 0
    for part in parts:
        if part is None:
            return None
        for statistic, factor in part.factors.items():
            factors[statistic] = factors.get(statistic, 0) + factor
        constant += part.constant
    return _LinearForm(factors, constant)


def _scale_linear_form(linear: _LinearForm | None, scale: int) -> _LinearForm | None:
    if linear is None:
        return None
    check_limit(abs(linear.constant * scale), MAX_VALUE, "for any number")
    return _LinearForm(
        {key: factor * scale for key, factor in linear.factors.items()}, linear.constant * scale
    )


def _is_count(statistic: Statistic) -> bool:
    """Return whether `statistic` starts at 0 and no die can decrease it."""
    return not is_dice_valued(statistic) and (
        isinstance(statistic, Variable) or all(test.is_success for test in statistic.tests)
    )


def evaluate_rows(node: Node, rows: Ints) -> Ints:
    """Return the value of `node`, a rewritten expression without dice, for each of `rows`."""
    match node:
        case Variable(name):
            return rows[:, int(name)]
        case Number(value):
            return np.full(len(rows), value)
        case Sum((term, Number(value))):
            return evaluate_rows(term, rows) + value
        case Sum(terms):
            return sum((evaluate_rows(term, rows) for term in terms[1:]), evaluate_rows(terms[0], rows))
        case Labelled(_, inner) | Named(definition=inner):
            return evaluate_rows(inner, rows)
        case Unary(operator, operand):
            values = evaluate_rows(operand, rows)
            return abs(values) if operator == "abs" else (operator == "not") - values
        case If(condition, then, otherwise):
            is_true = evaluate_rows(condition, rows) != 0
            values = np.empty(len(rows), np.int64)
            for branch, mask in ((then, is_true), (otherwise, ~is_true)):
                if isinstance(branch, Number):
                    values[mask] = branch.value
                elif np.count_nonzero(mask):
                    values[mask] = evaluate_rows(branch, rows.compress(mask, axis=0))
            return values
        case Given(operand, condition):
            if not evaluate_rows(condition, rows).all():
                raise ImpossibleConditionError
            return evaluate_rows(operand, rows)
    assert isinstance(node, Binary)
    if node.operator in RELATIONS and isinstance(node.right, Number):
        return np.asarray(
            RELATIONS[node.operator](evaluate_rows(node.left, rows), node.right.value), np.int64
        )
    return _apply_operator(node.operator, evaluate_rows(node.left, rows), evaluate_rows(node.right, rows))


def _apply_operator(operator: str, left: Ints, right: Ints) -> Ints:
    if operator in DIVISIONS and not right.all():
        raise DivisionByZeroError
    if operator == "*":
        check_limit(abs(left * right.astype(np.float64)).max(), MAX_VALUE, "for any number")
    return np.asarray(OPERATORS[operator](left, right), np.int64)
