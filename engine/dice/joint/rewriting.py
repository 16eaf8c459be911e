"""Simplification of a `Let`, so that equivalent expressions have the same cost.

After simplification, every roll has dice of its own, and a view of a named pool has only named pools as
operands.

Chains such as hit, wound and save are factored. If every later dice count and the queried quantity are sums
of per-die contributions, then each initial die starts an independent chain. The quantity is the sum of those
chains, so one chain is evaluated and convolved, and the cost barely grows with the number of dice.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice

from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Faces,
    Given,
    If,
    Labelled,
    Let,
    Node,
    Number,
    Pool,
    PoolView,
    Sum,
    Unary,
    Variable,
    get_children,
    walk_tree,
)
from oddsmith.engine.dice.trees import (
    extract_template,
    find_free_variables,
    format_input_name,
    has_own_dice,
    map_children,
    rewrite_tree,
    substitute_variables,
)
from oddsmith.engine.dice.views import is_dice_valued, list_source_pools
from oddsmith.engine.limits import check_limit

_CHAIN_SUM = Variable("#chains")


def split_independent_chains(rolls: Sequence[tuple[str, Node]], body: Node) -> Let | None:
    """Return `rolls` and `body` as one independent chain for each initial die, or None if not equivalent."""
    pools = {name: roll for name, roll in rolls if isinstance(roll, Pool) and not roll.selects}
    if len(pools) < max(len(rolls), 2):
        return None
    (first_name, first_pool), *later_pools = pools.items()
    if len(first_pool.groups) > 1 or first_pool.groups[0].count in (Number(0), Number(1)):
        return None
    later_dice = (dice for _, pool in later_pools for dice in pool.groups)
    if not all(_is_additive(dice.count, pools) and not find_free_variables(dice.die) for dice in later_dice):
        return None
    queried_sums: list[Node] = []

    def replace_additive_node(part: Node) -> Node | None:
        """Return the chain sum variable if `part` is additive. Do not descend into a `Let` or a view."""
        if _is_additive(part, pools):
            queried_sums.append(part)
            return _CHAIN_SUM
        return part if isinstance(part, Let | PoolView) else None

    body = rewrite_tree(body, replace_additive_node)
    if find_free_variables(body) != {_CHAIN_SUM.name} or any(
        part != queried_sums[0] for part in queried_sums
    ):
        return None
    one_die = replace(first_pool, groups=(replace(first_pool.groups[0], count=Number(1)),))
    chains = Pool(
        (Dice(first_pool.groups[0].count, Let(((first_name, one_die), *later_pools), queried_sums[0])),)
    )
    return Let((), chains) if body == _CHAIN_SUM else Let(((_CHAIN_SUM.name, chains),), body)


def _is_additive(node: Node, pools: Mapping[str, Pool]) -> bool:
    """Return whether `node` is a sum of per-die contributions over the dice of `pools`."""
    match node:
        case Variable(name, ""):
            return name in pools
        case PoolView("score" | "count", (Variable(name, ""),), numbers):
            return name in pools and not pools[name].scoring and all(map(_is_constant, numbers))
        case Sum(terms):
            parts = [term for term in terms if term != Number(0)]
            return bool(parts) and all(_is_additive(term, pools) for term in parts)
        case Unary("-", operand):
            return _is_additive(operand, pools)
        case Binary("*", left, right):
            return any(
                _is_constant(factor) and _is_additive(other, pools)
                for factor, other in ((left, right), (right, left))
            )
    return False


def _is_constant(node: Node) -> bool:
    return not (has_own_dice(node) or find_free_variables(node))


_MAX_NODE_COUNT = 5_000


def simplify_let(node: Let) -> Let:
    """Return `node` with unused rolls dropped, others inlined where possible, and view operands bound."""
    use_counts = Counter(_iter_variable_uses(node.body))
    used_rolls = []
    for name, roll in reversed(node.rolls):
        if name in use_counts:
            used_rolls.append((name, roll))
            use_counts.update(_iter_variable_uses(roll))
    # Mixing dice with variables is costly, so single-use rolls are inlined only if every roll is single-use.
    are_separate = all(use_counts[name] == 1 for name, _ in used_rolls)
    binder, inlined_rolls = _PoolBinder(dict(node.rolls)), dict[str, Node]()
    for name, roll in reversed(used_rolls):
        roll = _substitute_inlined_rolls(roll, inlined_rolls)
        if not are_separate and has_own_dice(roll := binder.rewrite_dice(roll)):
            binder.rolls.append((name, roll))
        else:
            inlined_rolls[name] = roll
    body = _substitute_inlined_rolls(node.body, inlined_rolls)
    if binder.rolls and any(map(_can_need_binding, walk_tree(body))):
        body = binder.rewrite_number(body)
    return split_independent_chains(binder.rolls, body) or _split_at_single_dependency(binder.rolls, body)


def _split_at_single_dependency(rolls: Sequence[tuple[str, Node]], body: Node) -> Let:
    """Split `rolls` at the last index where later rolls depend on earlier ones through one value.

    That value then becomes an ordinary independent roll, such as the count in `(hits)d6`.
    """
    steps = [*rolls, ("", body)]
    used_later: set[str] = set()
    for index in range(len(rolls), 0, -1):
        name, roll = steps[index]
        is_only_link = used_later.isdisjoint(earlier for earlier, _ in rolls[:index])
        if is_only_link and has_own_dice(roll) and not isinstance(roll, Given):
            template_roll, inputs = extract_template(roll)
            if len(inputs) == 1 and list(_iter_variable_uses(template_roll)) == [format_input_name(0)]:
                roll = substitute_variables(
                    template_roll, {format_input_name(0): Let(tuple(rolls[:index]), inputs[0])}
                )
                return Let(((name, roll), *rolls[index + 1 :]), body) if index < len(rolls) else Let((), roll)
        if index > 1:
            used_later |= find_free_variables(roll)
    return Let(tuple(rolls), body)


def _substitute_inlined_rolls(node: Node, inlined_rolls: dict[str, Node]) -> Node:
    if not inlined_rolls:
        return node
    node = substitute_variables(node, inlined_rolls)
    check_limit(
        len(list(islice(walk_tree(node), _MAX_NODE_COUNT + 1))), _MAX_NODE_COUNT, "parts in the conditions"
    )
    return node


def _iter_variable_uses(node: Node) -> Iterator[str]:
    """Yield a name for each use in `node`, and twice where its roll cannot be inlined."""
    stack = [node]
    while stack:
        match part := stack.pop():
            case Number():
                pass
            case Variable(name, symbol):
                yield name
                if symbol:
                    yield name
            case PoolView(_, pools, numbers) if is_dice_valued(part):
                stack += pools
                yield from _repeat_twice(name for number in numbers for name in find_free_variables(number))
            case Let() | Faces():
                yield from _repeat_twice(find_free_variables(part))
            case Pool(groups):
                stack += (dice.count for dice in groups)
                yield from _repeat_twice(name for dice in groups for name in find_free_variables(dice.die))
            case _:
                stack += get_children(part)


def _repeat_twice(names: Iterable[str]) -> list[str]:
    return 2 * list(names)


class _PoolBinder:
    """A rewriter that binds a name to each view operand beside a named pool, as the 2d6 in `a beats 2d6`."""

    def __init__(self, used_names: Container[str]) -> None:
        self.rolls: list[tuple[str, Node]] = []
        self._free_names = (name for number in count() if (name := f"#pool{number}") not in used_names)
        # False inside a branch, whose dice may never be rolled and so may be invalid.
        self._is_unconditional = True

    def rewrite_number(self, node: Node) -> Node:
        """Rewrite `node` in a numeric context, where a join of pools is only a sum."""
        if isinstance(node, PoolView) and node.operation == "join":
            return Sum(tuple(map(self.rewrite_number, node.pools)))
        return self.rewrite_dice(node)

    def rewrite_dice(self, node: Node) -> Node:
        """Rewrite `node` in a context that may use its individual dice."""
        if isinstance(node, Let | Faces | Number | Variable):
            return node
        if isinstance(node, Pool):
            # A die's expression is rolled independently for each die, so only the counts are rewritten.
            groups = (
                replace(dice, count=self._rewrite_count(self.rewrite_number(dice.count)))
                for dice in node.groups
            )
            return replace(node, groups=tuple(groups))
        if isinstance(node, If | Given):
            was_unconditional, self._is_unconditional = self._is_unconditional, False
            node, self._is_unconditional = map_children(node, self.rewrite_number), was_unconditional
            return node
        if not isinstance(node, PoolView):
            return map_children(node, self.rewrite_number)
        if _is_simple_view(node):
            return node
        if not (_has_named_operand(node) or (find_free_variables(node) and not has_own_dice(node))):
            pools, numbers = map(self.rewrite_dice, node.pools), map(self.rewrite_number, node.numbers)
            if is_dice_valued(node):
                numbers = map(self._bind_if_rolled, numbers)
            node = PoolView(node.operation, tuple(pools), tuple(numbers), node.tests)
            if not _has_named_operand(node):
                return node
        return self._rewrite_view(node)

    def _rewrite_count(self, count: Node) -> Node:
        """Bind the dice of a `count` that also uses variables, so that it becomes a single input."""
        if not (self._is_unconditional and has_own_dice(count) and find_free_variables(count)):
            return count
        return (
            map_children(count, self._bind_if_rolled)
            if isinstance(count, Sum | Binary)
            else self._bind_roll(count)
        )

    def _bind_if_rolled(self, number: Node) -> Node:
        return self._bind_roll(number) if has_own_dice(number) else number

    def _rewrite_view(self, view: PoolView) -> PoolView:
        arguments = tuple(self._bind_if_rolled(self.rewrite_number(number)) for number in view.numbers)
        return PoolView(view.operation, tuple(map(self._rewrite_pool, view.pools)), arguments, view.tests)

    def _rewrite_pool(self, pool: Node) -> Node:
        if isinstance(pool, Labelled):
            return self._rewrite_pool(pool.operand)
        pool = self.rewrite_dice(pool)
        return pool if is_dice_valued(pool) and not has_own_dice(pool) else self._bind_roll(pool)

    def _bind_roll(self, roll: Node) -> Variable:
        name = next(self._free_names)
        self.rolls.append((name, roll))
        return Variable(name)


def _can_need_binding(part: Node) -> bool:
    if isinstance(part, PoolView):
        return part.operation == "join" or not _is_simple_view(part)
    return isinstance(part, Pool)


def _has_named_operand(view: PoolView) -> bool:
    return any(map(_is_named_pool, list_source_pools(view)))


def _is_simple_view(view: PoolView) -> bool:
    return all(map(_is_named_pool, view.pools)) and all(isinstance(number, Number) for number in view.numbers)


def _is_named_pool(node: Node) -> bool:
    return isinstance(node, Variable) and not node.symbol
