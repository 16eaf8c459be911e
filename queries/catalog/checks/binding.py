"""Binding a check's parameters to values, compiling it to dice nodes, and computing its odds."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, normalize_name
from oddsmith.engine.dice.evaluate import (
    compute_condition_probability,
    compute_value_probabilities,
    evaluate_expression,
)
from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    If,
    Let,
    Named,
    Node,
    Number,
    Pool,
    SymbolDice,
    Variable,
    is_condition,
    walk_tree,
)
from oddsmith.engine.dice.ranges import find_constant_value
from oddsmith.engine.dice.symbols import SymbolDie
from oddsmith.engine.dice.trees import (
    find_free_variables,
    get_plain_groups,
    has_own_dice,
    merge_pool_sum,
    rewrite_tree,
)
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.engine.probability.clamping import clamp_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.parameters import Parameter, ParameterValue
from oddsmith.queries.catalog.checks.schema import OTHERWISE, Check, validate_otherwise
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.d20_modifiers import load_d20_modifiers
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.notation.names import build_symbol_variables, check_views
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.parsing.notation.parser import apply_modifier_text, parse_dice
from oddsmith.queries.parsing.notation.presenter import describe_cancellations
from oddsmith.queries.parsing.notation.symbol_pools import SymbolsAsNumberError
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text

_MAX_NODE_COUNT = 2_000
_PERCENTILE_DICE = (Die(1, 100), Die(0, 99))


class CheckOdds(NamedTuple):
    """The probabilities of a check's outcomes, flags and success, and the distributions of its figures."""

    # Best first.
    outcomes: dict[str, float]
    flags: dict[str, float]
    # None if the check does not declare which outcomes are successes.
    success: float | None
    figures: dict[str, Distribution]


class _CheckDiceScope(DiceScope):
    """The dice that a check can name. `pools` holds the parameters whose values are symbol dice."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self.pools: dict[str, SymbolDice] = {}

    def find_die(self, name: str) -> Named | SymbolDie | SymbolDice | None:
        """Return the pool parameter or the die `name`, or None if it is undefined."""
        return self.pools.get(normalize_name(name)) or super().find_die(name)


class _LocalScope(NamedTuple):
    """The scope of a check's parameters, rolls and symbols."""

    nodes: Mapping[str, Node]

    def lookup(self, name: str) -> Node | None:
        """Return the node that `name` refers to, or None if it is undefined."""
        return self.nodes.get(normalize_name(name))

    def list_names(self) -> Iterable[str]:
        """Return the names in the scope."""
        return self.nodes


@lru_cache(maxsize=512)
def _parse_bundled(text: str, names: tuple[tuple[str, Node], ...]) -> Node:
    """Parse the expression `text` of a bundled game, unvalidated. It is cached, since sweeps repeat it."""
    return parse_dice(text, DiceScope(Catalog(Context())), _LocalScope(dict(names))).node


class BoundCheck:
    """A check with its parameters bound to `values`, compiled to dice nodes."""

    def __init__(self, check: Check, values: Mapping[str, ParameterValue], catalog: Catalog) -> None:
        self.check = check
        # A bundled game uses the bundled dice, even if homebrew shadows their names.
        self._dice = _CheckDiceScope(Catalog(Context()) if check.entry.origin == BUNDLED else catalog)
        self._names: dict[str, Node] = {}
        # The number parameters that were given dice.
        self._rolled_parameters: list[str] = []
        self.rolls: dict[str, Node] = {}
        # Numbers that are derived from the rolls.
        self.totals: dict[str, Node] = {}
        self.symbol_pools: dict[str, SymbolDice] = {}
        # Every case of every roll, whether or not `values` select it.
        self.roll_cases: list[Node] = []
        for name, value in values.items():
            self._bind_parameter(check.parameters[name], value, catalog)
        for condition_text, advice in check.refusals.items():
            if find_constant_value(self._parse_parameter_condition(Field(condition_text, advice.path))):
                raise Refusal(f"{check.title}: {truncate_text(advice.decode_text(), 200)}")
        # The dice modifiers of the flags that are set, such as `mi10` for `reliable`.
        self._d20_notations = [
            modifier.notation
            for keyword, modifier in (load_d20_modifiers().items() if check.has_d20_modifiers else ())
            if modifier.notation and values.get(keyword)
        ]
        for name, field in check.rolls.items():
            self._define_roll(name, field)
        *conditions, _ = check.outcomes.values()
        # The index of the first of the check's outcomes whose condition holds.
        self.outcome: Node = Number(len(conditions))
        for index, condition in reversed(list(enumerate(map(self._parse_condition, conditions)))):
            self.outcome = If(condition, Number(index), self.outcome)
        self.flags = {name: self._parse_condition(field) for name, field in check.flags.items()}
        self.figures = {name: self._parse_number(field) for name, field in check.figures.items()}

    def list_footer_notes(self) -> list[str]:
        """Return the footer notes: the origins of the check and its dice, and which symbols cancel."""
        entry = self.check.entry
        origin_note = "" if entry.origin == BUNDLED else f"{entry.name}: {entry.origin}"
        single_roll_notes = [f"{name} is rolled once" for name in self._rolled_parameters]
        pairs = dict.fromkeys(pair for dice in self.symbol_pools.values() for pair in dice.cancelling_pairs)
        return [
            origin_note,
            *single_roll_notes,
            describe_cancellations(pairs),
            *describe_origins(*self.rolls.values()),
        ]

    def compute_odds(self, budget: Budget) -> CheckOdds:
        """Return the odds of the check, charging `budget`."""
        rolls = tuple(self.rolls.items())
        probabilities = compute_value_probabilities(
            Let(rolls, self.outcome), range(len(self.check.outcomes)), budget
        )
        probability_by_outcome = dict(zip(self.check.outcomes, probabilities, strict=True))
        outcomes = {name: probability_by_outcome[name] for name in self.check.ranking}
        flags = {
            name: compute_condition_probability(Let(rolls, node), budget) for name, node in self.flags.items()
        }
        figures = {name: evaluate_expression(Let(rolls, node), budget) for name, node in self.figures.items()}
        if not self.check.successes:
            return CheckOdds(outcomes, flags, None, figures)
        success_probability = sum(outcomes[name] for name in self.check.successes)
        can_fail = any(
            probability for name, probability in outcomes.items() if name not in self.check.successes
        )
        return CheckOdds(
            outcomes,
            flags,
            clamp_probability(success_probability, possible=success_probability > 0, certain=not can_fail),
            figures,
        )

    def _bind_parameter(self, parameter: Parameter, value: ParameterValue, catalog: Catalog) -> None:
        """Bind `parameter` to `value`. Dice names in `value` resolve in the requester's `catalog`."""
        name = parameter.name
        if isinstance(value, int):
            is_flag = parameter.kind == "flag"
            self._names[name] = Binary("=", Number(value), Number(1)) if is_flag else Number(value)
            return
        try:
            expression = DiceScope(catalog).parse(value)
        except SymbolsAsNumberError:
            self._dice.pools[name] = DiceScope(catalog).parse_symbol_pool(value)
            return
        if expression.comment:
            raise Refusal(f"I don't understand {format_inline_code(expression.comment)}.", expression.comment)
        if parameter.kind == "pool":
            self._names[name] = _build_plain_pool(parameter, expression.node, value)
        elif parameter.kind == "dice":
            self._names[name] = expression.node
        else:
            self.rolls[name], self._names[name] = expression.node, Variable(name)
            self._rolled_parameters.append(name)

    def _define_roll(self, name: str, field: Field) -> None:
        """Bind `name` to the roll in `field`. Every case is parsed, so that an error in any is reported."""
        cases = [(Number(1), field)] if isinstance(field.data, str) else self._parse_cases(field)
        parsed_cases = [(condition, self._parse_roll(name, case)) for condition, case in cases]
        self.roll_cases += (roll for _, roll in parsed_cases)
        roll = next(roll for condition, roll in parsed_cases if find_constant_value(condition))
        for notation in self._d20_notations:
            if isinstance(roll, Pool) and roll.groups[0].die == Die(1, 20):
                roll = apply_modifier_text(roll, notation, self._dice)
        if isinstance(roll, SymbolDice):
            earlier_symbols = build_symbol_variables(self.symbol_pools)
            for symbol in {*roll.symbols} & {
                *(self._names.keys() - earlier_symbols.keys()),
                *self.check.rolls,
            }:
                raise field.build_error(
                    f"{format_inline_code(symbol)} is a symbol on these dice, so it can't be a name too."
                )
            self.symbol_pools[name] = self.rolls[name] = roll
            for symbol in earlier_symbols:
                del self._names[symbol]
            self._names |= build_symbol_variables(self.symbol_pools)
        elif has_own_dice(roll):
            self.rolls[name], self._names[name] = merge_pool_sum(roll), Variable(name)
        else:
            self._names[name] = roll
            if not is_condition(roll) and find_free_variables(roll):
                self.totals[name] = roll

    def _parse_cases(self, field: Field) -> list[tuple[Node, Field]]:
        pairs = field.decode_mapping()
        validate_otherwise(field, list(map(normalize_text, pairs)))
        *cases, (_, last) = pairs.items()
        conditions = [(self._parse_parameter_condition(Field(text, case.path)), case) for text, case in cases]
        return [*conditions, (Number(1), last)]

    def _parse_parameter_condition(self, field: Field) -> Node:
        condition = self._parse_condition(field)
        for name in self._rolled_parameters:
            if name in find_free_variables(condition):
                raise Refusal(
                    f"In {self.check.title}, {format_inline_code(name)} takes a plain number, not dice."
                )
        if find_free_variables(condition):
            raise field.build_error(
                "Which dice are rolled can depend on parameters only, not on another roll."
            )
        return condition

    def _parse_roll(self, name: str, field: Field) -> Node:
        with field.locate_errors():
            try:
                return self._parse_expression(field.decode_text())
            except SymbolsAsNumberError:
                return self._dice.parse_symbol_pool(field.decode_text(), _LocalScope(self._names))

    def _parse_number(self, field: Field) -> Node:
        with field.locate_errors():
            return self._parse_expression(field.decode_text())

    def _parse_condition(self, field: Field) -> Node:
        node = self._parse_number(field)
        if self.check.entry.origin == BUNDLED:
            return node
        if not is_condition(node):
            raise field.build_error(
                f"This should be a comparison, such as {format_inline_code(f'{field.decode_text()} >= 1')}."
            )
        if has_own_dice(node):
            raise field.build_error(
                "A condition rolls no dice. Give them a name under `rolls`, and use that."
            )
        return node

    def _parse_expression(self, text: str) -> Node:
        if self.check.entry.origin == BUNDLED and not self._dice.pools:
            return _parse_bundled(
                text, tuple(pair for pair in self._names.items() if pair[0].split()[-1] in text)
            )
        node = rewrite_tree(parse_dice(text, self._dice, _LocalScope(self._names)).node, _unwrap_named_number)
        for node_count, _ in enumerate(walk_tree(node)):
            check_limit(node_count, _MAX_NODE_COUNT, "parts in one expression, with its names written out")
        check_views(node, self.rolls)
        return node


def _build_plain_pool(parameter: Parameter, node: Node, source_text: str) -> Node:
    """Return the sum of dice `node` as one pool. An opposing number becomes one die with that face only."""
    if isinstance(node, Number) and parameter.opposes:
        return Pool((Dice(Number(1), Die(node.value, node.value)),))
    if not get_plain_groups(pool := merge_pool_sum(node)):
        raise Refusal(
            f"{format_inline_code(parameter.name)} takes plain dice, such as `d8 d8 d6`.", source_text
        )
    return pool


def _unwrap_named_number(node: Node) -> Node | None:
    return node.definition if isinstance(node, Named) and isinstance(node.definition, Number) else None


def rolls_d20(check: Check, catalog: Catalog) -> bool:
    """Return whether a roll of `check` has a d20. Its dice are named in `catalog`."""
    return Die(1, 20) in _list_roll_nodes(check, catalog)


def rolls_percentile_dice(check: Check, catalog: Catalog) -> bool:
    """Return whether a roll of `check` has a d100 or a tens die. Its dice are named in `catalog`."""
    return any(node in _PERCENTILE_DICE or _is_tens_die(node) for node in _list_roll_nodes(check, catalog))


def _is_tens_die(node: Node) -> bool:
    is_multiple = isinstance(node, Binary) and node.operator == "*" and Number(10) in (node.left, node.right)
    return is_multiple and has_own_dice(node)


def _list_roll_nodes(check: Check, catalog: Catalog) -> list[Node]:
    """Return the nodes of all rolls of `check`, with example values for its parameters."""
    values = {name: parameter.example_value for name, parameter in check.parameters.items()}
    rolls_only = check._replace(refusals={}, outcomes={OTHERWISE: Field(OTHERWISE, ())}, flags={}, figures={})
    try:
        cases = BoundCheck(rolls_only, values, catalog).roll_cases
    except Refusal:
        # A roll needs symbol dice from a required parameter.
        return []
    return [node for case in cases for node in walk_tree(case)]
