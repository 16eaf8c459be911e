"""`roll blades 4`: one roll of a check."""

from collections.abc import Sequence
from random import SystemRandom

from oddsmith.engine.dice.nodes import Node, Pool
from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.dice.rolled_dice import RolledPool
from oddsmith.engine.dice.roller import DiceRoller
from oddsmith.engine.dice.trees import get_plain_groups, has_own_dice
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.binding import BoundCheck, CheckOdds
from oddsmith.queries.catalog.checks.games import iter_game_mentions
from oddsmith.queries.catalog.checks.parser import normalize_check_text, parse_check_line
from oddsmith.queries.catalog.checks.setups import CheckSetup
from oddsmith.queries.commands.roll.presenter import (
    export_pool_values,
    format_legend,
    format_pool_dice,
    format_pool_line,
)
from oddsmith.queries.parsing.notation.formatter import format_symbol_face
from oddsmith.queries.parsing.tokenizer import TokenKind, join_tokens, split_comment, tokenize
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_percent,
    join_footer,
    join_with_conjunction,
    truncate_text,
)
from oddsmith.queries.responses.result import PrecomputedResult


class CheckRollQuery:
    """The query for one roll of a check. The probabilities are computed once and cached."""

    def __init__(self, setup: CheckSetup, bound_check: BoundCheck, label: str) -> None:
        self._setup, self._bound_check, self._label = setup, bound_check, label
        self._odds: CheckOdds | None = None

    def compute(self, budget: Budget) -> PrecomputedResult:
        """Roll the check again, charging `budget`, and return the result."""
        self._odds = self._odds or self._bound_check.compute_odds(budget)
        return PrecomputedResult(_roll_check(self._setup, self._bound_check, self._odds, self._label, budget))


def parse_check_roll(text: str, catalog: Catalog) -> CheckRollQuery | None:
    """Parse `text` as the roll of a check. Return None unless it starts with the name of one.

    A die of the same name takes precedence, as does `2d20`, unless `text` starts with `check`.
    """
    text, label = split_comment(text)
    first_word, _, rest = text.partition(" ")
    if first_word.lower() == "check":
        text = rest
    elif not has_game_prefix(text, catalog):
        return None
    setup, *other_setups = parse_check_line(normalize_check_text(text, catalog), catalog).setups
    if other_setups:
        raise Refusal("A roll is of one check. To compare two, ask `check`.", "vs")
    bound_check = BoundCheck(setup.check, setup.export_values(), catalog)
    return CheckRollQuery(setup, bound_check, truncate_text(label or setup.label, 80))


def has_game_prefix(text: str, catalog: Catalog) -> bool:
    """Return whether `text` starts with the name of a check in `catalog` that is not also a die."""
    tokens = tokenize(text)
    mention = next(iter_game_mentions(tokens, catalog), None)
    if mention is None or mention.start or tokens[0].kind is TokenKind.DICE:
        return False
    return not catalog.find("dice", tokens[0].text) and not catalog.find(
        "dice", join_tokens(tokens[: mention.end])
    )


def _roll_check(
    setup: CheckSetup, bound_check: BoundCheck, odds: CheckOdds, label: str, budget: Budget
) -> Answer:
    check, roller = setup.check, DiceRoller(SystemRandom(), budget)
    rolled = roller.roll_bindings(bound_check.rolls.items())
    numeric_rolls = {name: roll for name, roll in rolled.items() if name not in bound_check.symbol_pools}
    legend_text = format_legend(roller.rolled_pools)
    outcome = list(check.outcomes)[roller.roll(bound_check.outcome)]
    flags = [name for name, node in bound_check.flags.items() if roller.roll(node)]
    notes = [
        _format_roll_line(name, bound_check.rolls[name], roll.total, throws)
        for name, roll in numeric_rolls.items()
        if (throws := list(filter(_has_random_dice, roll.pools)))
    ]
    derived_totals = {
        name: node for name, node in bound_check.totals.items() if node not in bound_check.figures.values()
    }
    totals = {name: roller.roll(node) for name, node in (bound_check.totals | bound_check.figures).items()}
    if displayed_totals := derived_totals | bound_check.figures:
        notes.append(", ".join(f"{format_inline_code(name)} {totals[name]}" for name in displayed_totals))
    for name in bound_check.symbol_pools:
        pool_label = format_inline_code(name) if len(bound_check.symbol_pools) > 1 else "all"
        notes += (format_pool_line(pool) for pool in rolled[name].pools if pool.faces)
        notes.append(f"In {pool_label}: {format_symbol_face(rolled[name].symbols)}.")
    return Answer(
        headline=f"{label or check.title}: "
        f"{outcome}{f', with {join_with_conjunction(flags)}' if flags else ''}.",
        reading=join_footer(
            setup.canonical_text,
            check.edition,
            *bound_check.list_footer_notes(),
            legend_text,
        ),
        notes=[*notes, f"That outcome comes {format_percent(odds.outcomes[outcome])} of the time."],
        values={
            "outcome": outcome,
            "flags": flags,
            "totals": {name: roll.total for name, roll in numeric_rolls.items()} | totals,
            "success": outcome in check.successes if check.successes else None,
            "chance": odds.outcomes[outcome],
            "throws": {
                name: list(map(export_pool_values, roll.pools)) for name, roll in numeric_rolls.items()
            },
        },
        once=True,
    )


def _has_random_dice(throw: RolledPool) -> bool:
    """Return whether `throw` has dice of its own with more than one possible result."""
    if isinstance(throw.node, Pool):
        ranges = (BoundsEvaluator({}).compute_bounds(dice.die) for dice in throw.node.groups)
        return bool(throw.dice) and any(low < high for low, high in ranges)
    return bool(throw.dice) and has_own_dice(throw.node)


def _format_roll_line(name: str, node: Node, total: int, throws: Sequence[RolledPool]) -> str:
    """Format the dice of `throws`, followed by `total` unless the dice already show it."""
    dice = "; ".join(map(format_pool_dice, throws))
    if get_plain_groups(node) or dice == str(total):
        return f"{format_inline_code(name)} {dice}"
    return f"{format_inline_code(name)} {dice} → {total}"
