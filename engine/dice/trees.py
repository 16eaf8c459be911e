"""Transformations of expression trees, and analysis of the variables that they use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from oddsmith.engine.dice.errors import PoolScopeError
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
    Operator,
    Pool,
    PoolView,
    Sum,
    SymbolDice,
    SymbolGroup,
    Unary,
    Variable,
    get_children,
)
from oddsmith.engine.dice.views import is_dice_valued, list_source_pools

# The variable for the middle operand of a chained comparison. It cannot clash with a user's name.
BETWEEN_NAME = "#between"
_ROLLING_NODE_TYPES = (Pool, Die, Faces, Drawn, SymbolDice, Let)


def map_children(node: Node, transform: Callable[[Node], Node]) -> Node:
    """Return a copy of `node` with `transform` applied to each of its children."""
    match node:
        case Number() | Variable() | Die():
            return node
        case Binary():
            return Binary(node.operator, transform(node.left), transform(node.right))
        case Pool(groups):
            mapped_groups = [
                Dice(
                    transform(dice.count),
                    transform(dice.die),
                    dice.rerolls,
                    dice.explode,
                    dice.minimum,
                    dice.maximum,
                )
                for dice in groups
            ]
            return Pool(tuple(mapped_groups), node.selects, node.scoring)
        case PoolView(operation, pools, numbers, tests):
            return PoolView(operation, tuple(map(transform, pools)), tuple(map(transform, numbers)), tests)
        case Sum(terms):
            return Sum(tuple(map(transform, terms)))
        case Faces(faces, weights):
            return Faces(tuple(map(transform, faces)), weights)
        case Unary(_, operand) | Labelled(_, operand):
            return replace(node, operand=transform(operand))
        case Let(rolls, body):
            return Let(tuple((name, transform(roll)) for name, roll in rolls), transform(body))
        case If(condition, then, otherwise):
            return If(transform(condition), transform(then), transform(otherwise))
        case Given(operand, condition):
            return Given(transform(operand), transform(condition))
        case Drawn(count, deck):
            return Drawn(transform(count), deck)
        case SymbolDice(groups):
            return replace(
                node, groups=tuple(SymbolGroup(transform(copies), source) for copies, source in groups)
            )
    return node


def replace_node(node: Node, old: Node, new: Node) -> Node:
    """Return `node` with the subtree `old`, compared by identity, replaced by `new`."""
    return rewrite_tree(node, lambda part: new if part is old else None)


def rewrite_tree(node: Node, rewrite: Callable[[Node], Node | None]) -> Node:
    """Rewrite `node` top-down, replacing each subtree for which `rewrite` returns a node."""

    def visit_node(part: Node) -> Node:
        """Return the replacement of `part`, or else `part` with its children rewritten."""
        return rewrite(part) or map_children(part, visit_node)

    return visit_node(node)


def substitute_variables(node: Node, rolls: Mapping[str, Node]) -> Node:
    """Return `node` with `rolls` substituted for their names, except where an inner `Let` shadows one."""

    def substitute_node(part: Node) -> Node | None:
        """Return the replacement of a variable or a `Let`, or None for any other node."""
        if isinstance(part, Variable):
            return rolls.get(part.name)
        if not isinstance(part, Let):
            return None
        visible_rolls, bindings = dict(rolls), []
        for name, roll in part.rolls:
            bindings.append((name, substitute_variables(roll, visible_rolls)))
            visible_rolls.pop(name, None)
        return Let(tuple(bindings), substitute_variables(part.body, visible_rolls))

    return rewrite_tree(node, substitute_node)


def build_chained_comparison(
    low: Node, first_operator: Operator, roll: Node, second_operator: Operator, high: Node
) -> Let:
    """Build a chained comparison such as `low <= roll <= high`, in which `roll` is rolled once."""
    variable = Variable(BETWEEN_NAME)
    return Let(
        ((BETWEEN_NAME, roll),),
        Binary("and", Binary(first_operator, low, variable), Binary(second_operator, variable, high)),
    )


def get_plain_groups(node: Node) -> tuple[Dice, ...]:
    """Return the dice groups of `node` if it is a pool with no selection or scoring, else an empty tuple."""
    if isinstance(node, Labelled):
        return get_plain_groups(node.operand)
    return node.groups if isinstance(node, Pool) and not (node.selects or node.scoring) else ()


def merge_pool_sum(roll: Node) -> Node:
    """Return a sum of pools such as `d8 + d6` as one pool, or any other `roll` unchanged."""
    if not isinstance(roll, Sum):
        return roll
    terms = tuple(map(merge_pool_sum, roll.terms))
    if all(map(get_plain_groups, terms)):
        return Pool(tuple(dice for term in terms for dice in get_plain_groups(term)))
    return PoolView("join", terms) if all(map(is_dice_valued, terms)) else roll


def has_own_dice(node: Node) -> bool:
    """Return whether `node` rolls dice of its own, as opposed to only referring to named rolls."""
    queue = [node]
    for part in queue:
        if isinstance(part, _ROLLING_NODE_TYPES):
            return True
        if isinstance(part, Named) and not isinstance(part.definition, Number):
            return True
        queue += get_children(part)
    return False


def find_free_variables(node: Node) -> set[str]:
    """Return the names that `node` uses and does not bind."""
    names, stack = set(), [node]
    while stack:
        part = stack.pop()
        if isinstance(part, Variable):
            names.add(part.name)
        elif isinstance(part, Let):
            free_names = find_free_variables(part.body)
            for name, roll in reversed(part.rolls):
                free_names = free_names - {name} | find_free_variables(roll)
            names |= free_names
        else:
            stack += get_children(part)
    return names


def build_net_symbol_counts(name: str, dice: SymbolDice) -> dict[str, Node]:
    """Return an expression for the count of each symbol of `dice` after cancellation.

    The expressions use the raw symbol counts of the roll bound to `name`.
    """
    net_counts: dict[str, Node] = {symbol: Variable(name, symbol) for symbol in dice.symbols}
    for first, second in dice.cancelling_pairs:
        difference = Sum((net_counts[first], Unary("-", net_counts[second])))
        net_counts[first], net_counts[second] = (
            Binary("max", difference, Number(0)),
            Binary("max", Unary("-", difference), Number(0)),
        )
    return net_counts


class RollTemplate(NamedTuple):
    """A roll that may depend on earlier rolls, split into its own dice and its inputs."""

    # Each input occurs in it as a variable, named by `format_input_name`.
    roll: Node
    # Expressions over the earlier rolls, with no dice of their own.
    inputs: Sequence[Node]

    def substitute_inputs(self, values: Sequence[int]) -> Node:
        """Return the roll with `values` substituted for its inputs."""
        if not values:
            return self.roll
        return substitute_variables(
            self.roll, {format_input_name(index): Number(value) for index, value in enumerate(values)}
        )


def format_input_name(index: int) -> str:
    """Return the variable name of the template input at `index`."""
    return f"#{index}"


def extract_template(roll: Node) -> RollTemplate:
    """Return a template of `roll` whose inputs are the maximal subtrees that earlier rolls determine."""
    inputs: list[Node] = []

    def extract_inputs(node: Node, local_names: frozenset[str], guards: tuple[Node, ...]) -> Node:
        """Return `node` with variables in place of its inputs. `guards` holds the enclosing conditions."""

        def is_determined(part: Node) -> bool:
            """Return whether earlier rolls alone determine `part`."""
            return not has_own_dice(part) and not find_free_variables(part) & local_names

        def rewrite_node(part: Node) -> Node | None:
            """Return the replacement of `part`, or None to continue with its children."""
            if not find_free_variables(part):
                return part
            if is_determined(part):
                # The input must not be evaluated in a branch that is not taken: it might divide by zero.
                for guard in reversed(guards):
                    part = If(guard, part, Number(0))
                if part not in inputs:
                    inputs.append(part)
                return Variable(format_input_name(inputs.index(part)))
            if isinstance(part, PoolView) and any(
                isinstance(pool, Variable) and is_dice_valued(pool) and is_determined(pool)
                for pool in list_source_pools(part)
            ):
                raise PoolScopeError
            if isinstance(part, Let):
                rolls, names = [], local_names
                for name, bound_roll in part.rolls:
                    rolls.append((name, extract_inputs(bound_roll, names, guards)))
                    names |= {name}
                return Let(tuple(rolls), extract_inputs(part.body, names, guards))
            if isinstance(part, If) and is_determined(part.condition):
                return If(
                    extract_inputs(part.condition, local_names, guards),
                    extract_inputs(part.then, local_names, (*guards, part.condition)),
                    extract_inputs(part.otherwise, local_names, (*guards, Unary("not", part.condition))),
                )
            return None

        return rewrite_tree(node, rewrite_node)

    return RollTemplate(extract_inputs(roll, frozenset(), ()), inputs)
