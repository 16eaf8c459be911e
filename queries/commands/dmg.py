"""The `dmg` command: damage dice whose average meets a target."""

import math
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, cast

from oddsmith.engine.combat.damage_dice import STANDARD_SIDES, DamageSpecification, Formula, find_formulas
from oddsmith.engine.combat.rating import Rating
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.parsing.argument_types import (
    Choice,
    DieSize,
    Flag,
    Integer,
    ListOf,
    RealNumber,
    parse_number,
)
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.notation.formatter import format_formula, format_stat_block_formula
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.parsing.terms import Interval, TermKind
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens
from oddsmith.queries.responses.answer import Answer, Suggestion, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    format_number,
    format_range,
    join_footer,
    join_with_conjunction,
)
from oddsmith.queries.responses.result import Measure, Query, Summary
from oddsmith.queries.responses.spans import TextEdit
lazy from oddsmith.queries.catalog.creatures.operands import Operand, OperandKind, parse_operands
lazy from oddsmith.queries.catalog.dice import DiceScope
lazy from oddsmith.queries.commands.shared.roll_odds import build_roll_query, is_single_roll
lazy from oddsmith.queries.commands.shared.targets import build_unknown_term_error


class DamageDiceQuery(NamedTuple):
    """A query for dice formulas that meet `criteria`, which apply to each attack."""

    criteria: DamageSpecification
    attack_count: int
    rating: Rating | None
    footer: str

    def compute(self, budget: Budget) -> _DamageDiceResult:
        """Return the best formulas and their distributions. Raise `Refusal` if none is within the bounds."""
        formulas = find_formulas(self.criteria)
        if not formulas:
            target = format_number(self.criteria.target)
            raise Refusal(f"No dice average about {target} within that `min` and `max`. Loosen them.")
        distributions = {
            format_formula(formula): formula.compute_distribution(budget) for formula in formulas
        }
        return _DamageDiceResult(self, formulas, distributions)


class _DamageDiceResult(NamedTuple):
    query: DamageDiceQuery
    # Best first.
    formulas: Sequence[Formula]
    distributions: dict[str, Distribution]

    def export_values(self) -> dict[str, Any]:
        """Return the target and the statistics of each formula as `Answer.values`."""
        criteria, attack_count, rating, _ = self.query
        by_variance = sorted(self.formulas, key=lambda formula: formula.variance)
        return {
            "target": round(criteria.target * attack_count, 9),
            "target_per_attack": criteria.target,
            **({"target_range": list(rating.damage)} if rating else {}),
            "stat_block": format_stat_block_formula(self.formulas[0]),
            "steadiest": format_formula(by_variance[0]),
            "swingiest": format_formula(by_variance[-1]),
            "options": [_export_formula_values(dice, roll) for dice, roll in self.distributions.items()],
        }

    def summarize(self) -> Summary:
        """Return the best formula and its standard deviation as one point of a sweep."""
        dice, roll = next(iter(self.distributions.items()))
        mean, sd = roll.compute_mean_and_sd()
        return Summary("The best choice", [Measure("Dice", mean, "number", dice), Measure("±", sd, "number")])

    def present(self) -> Answer:
        """Return the answer: the best formula, and a table and chart of all the formulas."""
        criteria, attack_count, _, footer = self.query
        values = self.export_values()
        options, steadiest, swingiest = values["options"], values["steadiest"], values["swingiest"]
        headline = f"Use {values['stat_block']}"
        if attack_count > 1:
            headline += f" for each of {attack_count} attacks"
        if abs(options[0]["mean"] - criteria.target) > 1e-9:
            headline += (
                f": it averages {format_number(options[0]['mean'])}, "
                f"for a target of {format_number(criteria.target)}"
            )
        headline += "."
        return Answer(
            headline=headline,
            reading=footer,
            tables=[_build_narrow_table(options)],
            wide_tables=[_build_wide_table(options)],
            notes=[f"Steadiest: {steadiest}. Swingiest: {swingiest}."] if steadiest != swingiest else [],
            chart=_build_chart(self.distributions, steadiest, swingiest, criteria.target, headline),
            show_chart=True,
            values=values,
        )


def _export_formula_values(dice: str, roll: Distribution) -> dict[str, Any]:
    mean, sd = roll.compute_mean_and_sd()
    return {
        "dice": dice,
        # A mean is a multiple of 0.5 unless damage is clamped at 0, so rounding removes the floating-point
        # error.
        "mean": round(mean * 2) / 2 if abs(mean * 2 - round(mean * 2)) < 1e-9 else mean,
        "min": roll.low,
        "max": roll.high,
        "sd": sd,
        "range_90": list(roll.compute_central_interval(0.9)),
    }


def _build_narrow_table(options: Sequence[dict[str, Any]]) -> Table:
    header = ["Dice", "Avg", "±", "Range", "90%"]
    rows = [
        [
            option["dice"],
            format_number(option["mean"], 1),
            f"{option['sd']:.1f}",
            format_range(option["min"], option["max"]),
            format_range(*option["range_90"]),
        ]
        for option in options
    ]
    return Table(header, rows, optional_columns=[3, 2, 4])


def _build_wide_table(options: Sequence[dict[str, Any]]) -> Table:
    rows = [
        [
            option["dice"],
            format_number(option["mean"]),
            str(option["min"]),
            str(option["max"]),
            f"{option['sd']:.2f}",
            format_range(*option["range_90"]),
        ]
        for option in options
    ]
    return Table(["Dice", "Average", "Min", "Max", "±", "90% of rolls"], rows)


def _build_chart(
    distributions: dict[str, Distribution], steadiest: str, swingiest: str, target: float, headline: str
) -> Chart:
    labels = {next(iter(distributions)): "best"}
    labels.setdefault(steadiest, "steadiest")
    labels.setdefault(swingiest, "swingiest")
    series = [
        Series(*distributions[dice].trim_tails()[:2], f"{dice}, {label}") for dice, label in labels.items()
    ]
    other_distributions = [roll for dice, roll in distributions.items() if dice not in labels]
    series += [
        Series(*roll.trim_tails()[:2], "" if index else "the others", is_baseline=True)
        for index, roll in enumerate(other_distributions)
    ]
    plot = Plot(
        "How each choice rolls",
        "Damage",
        "Chance",
        series,
        [Mark(f"target {format_number(target)}", x=target)],
    )
    return Chart(f"The chance of each damage total, for each choice of dice. {headline}", [plot])


_MAX_AVERAGE = 10_000


class _Average(RealNumber):
    """The argument type of the target average. A signed number is a flat bonus instead."""

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is an unsigned number."""
        return super().can_start_with(token) and not token.is_signed


class _PlainDie(DieSize):
    """A die size. Without `dice=`, only `d6` or `d6s` matches, since in `dice for 70` 70 is an average."""

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` has the form `d6`, `d6s` or `d6's`."""
        return bool(re.fullmatch(r"d[0-9]+('?s)?", token.text, re.IGNORECASE))

    def parse(self, text: str, name: str) -> int:
        """Parse `text`, without its plural suffix, as a die size for the option `name`."""
        return super().parse(text.lower().removesuffix("s").removesuffix("'"), name)


class _DieSizes(ListOf[int]):
    """A list of die sizes, which ends at its last die, as in `d6, 3 attacks`."""

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index at which the list that begins at `start` in `tokens` ends, at most `stop`."""
        if self.can_start_with(tokens[start]):
            non_die_indices = (
                index
                for index in range(start, stop)
                if tokens[index].gap and not self.can_start_with(tokens[index])
            )
            stop = next(non_die_indices, stop)
        return super().find_value_end(tokens, start, stop)


_AVERAGE = _Average(0.5, _MAX_AVERAGE)
TARGET = Option("target", _AVERAGE, "The average damage to aim for", None, is_positional=True)
CR = Option("cr", ChallengeRating(), "Aim for this challenge rating's damage per round", None)
DICE = Option(
    "dice",
    _DieSizes(_PlainDie(2, 100), 8),
    "Use only these dice, such as d6,d8",
    STANDARD_SIDES,
    is_positional=True,
)
MOD = Option("mod", Integer(-1_000, 1_000), "A fixed flat bonus on each attack; 0 for none", None)
ATTACKS = Option("attacks", Integer(1, 100), "Split the target over this many attacks", 1)
EACH = Option("each", Flag(), "The target is each attack's, not their total", False)
MIN = Option("min", Integer(0, 100 * _MAX_AVERAGE), "The least that an attack may deal", None)
MAX = Option("max", Integer(1, 100 * _MAX_AVERAGE), "The most that an attack may deal", None)
SPREAD = Option(
    "spread", Choice("low", "high"), "Rank the near matches by steady (low) or swingy (high)", None
)
MIXED = Option("mixed", Flag(), "Also mix two sizes of dice", False)


def _parse_roll_query(request: Request) -> Query | None:
    """Return the `odds` query if `request` is a single roll and nothing else, or else None."""
    terms, bindings = request.terms, request.bound_options
    # The binder takes the `d6` of `dmg d6` for the value of `dice`.
    is_one_die = len(request.get_value_tokens(DICE)) == len(bindings) == 1 and not request.is_named(DICE)
    if is_one_die and not terms:
        terms = list(bindings[0].terms)
    elif bindings or not terms:
        return None
    scope = DiceScope(request.catalog)
    operands = parse_operands(terms, scope)
    if not is_single_roll(operands):
        return None
    request.query_builder = lambda: BoundQuery(request.command_name, tuple(terms), request.label)
    return build_roll_query(operands, scope)


def _bind_flat_bonus(request: Request) -> None:
    """Bind the `+4` of `dmg 30 +4` to `mod`. Raise `Refusal` for any other operand except a damage type."""
    if not request.terms:
        return
    scope = DiceScope(request.catalog)
    operands = parse_operands(request.terms, scope)
    operands = [operand for operand in operands if operand.kind is not OperandKind.DAMAGE_TYPE]
    if operands:
        text = operands[0].text
        if MOD in request or len(operands) > 1 or not operands[0].is_signed or parse_number(text) is None:
            raise _build_unbound_operands_error(request, operands, scope)
        request.bind_implied_value(text, MOD)
    request.discard_terms(request.terms)


def _build_unbound_operands_error(request: Request, operands: Sequence[Operand], scope: DiceScope) -> Refusal:
    if any(operand.tokens[0].kind is TokenKind.DICE for operand in operands):
        return _build_dice_error(request, operands)
    if words := next((operand for operand in operands if operand.kind is OperandKind.WORDS), None):
        return build_unknown_term_error(words, request, scope, may_be_name=False)
    operand = operands[0]
    refusal = Refusal(f"Give one average, or say what {format_inline_code(operand.text)} is.", operand.text)
    if operand.kind is OperandKind.COUNT:
        return refusal.add_edits(
            TextEdit(operand.span, f" attacks={operand.copies} each ", "For each attack"),
            TextEdit(operand.span, f" attacks={operand.copies} ", "Split over the attacks"),
        )
    if isinstance(interval := operand.terms[0].value, Interval):
        low, high = map(int, interval)
        return refusal.add_edits(
            TextEdit(operand.span, f"min={low} max={high}", "Always within these"),
            TextEdit(operand.span, f"{low}..{high}", "Each average in turn"),
        )
    return refusal


def _build_dice_error(request: Request, operands: Sequence[Operand]) -> Refusal:
    """Return the refusal of `operands` with dice, which offers the line to the command that it suits."""
    refusal = Refusal("`dmg` finds dice for an average. For what dice deal, use `attack`, `save` or `odds`.")
    if "dc" in request.raw_text.lower():
        command_name = "save"
    elif any(operand.is_signed for operand in operands):
        command_name = "attack"
    elif any(term.kind is TermKind.SEPARATOR and term.value == "vs" for term in request.terms):
        command_name = "compare"
    else:
        return refusal
    return refusal.add_edits(Suggestion(f"{command_name} {request.raw_text}"))


def _parse_query(request: Request) -> Query:
    if roll_query := _parse_roll_query(request):
        return roll_query
    _bind_flat_bonus(request)
    bonus = request[MOD]
    total, low, high = _parse_total_target(request), request[MIN], request[MAX]
    criteria = DamageSpecification(
        target=total / request[ATTACKS],
        sides=list(dict.fromkeys(request[DICE])),
        bonus=bonus,
        both_counts=DICE in request,
        mixed=request[MIXED],
        low=-math.inf if low is None else low,
        high=math.inf if high is None else high,
        spread=cast("Literal['low', 'high'] | None", request[SPREAD]),
    )
    if criteria.mixed and len(criteria.sides) < 2:
        raise Refusal("`mixed` needs two sizes of dice, as in `dice=d6,d8`.", "mixed")
    return DamageDiceQuery(criteria, request[ATTACKS], request[CR], _format_footer(request, total, bonus))


def _parse_total_target(request: Request) -> float:
    """Return the target average over all attacks. With only `min` and `max`, it is their midpoint."""
    target, rating, low, high = request[TARGET], request[CR], request[MIN], request[MAX]
    if rating and target is None:
        return sum(rating.damage) / 2
    if target is None and low is not None and high is not None:
        return _AVERAGE.parse(str((low + high) / 2), TARGET.name) * request[ATTACKS]
    if rating or target is None:
        raise Refusal("Give one target: an average such as `target=33`, or a rating such as `cr=5`.")
    if (
        ATTACKS in request
        and target < request[ATTACKS]
        and not request[EACH]
        and "attacks=" not in request.raw_text.lower()
    ):
        query = request.build_query().set_option(TARGET.name, str(request[ATTACKS]))
        swapped_query = query.set_option(ATTACKS.name, format_number(target))
        raise Refusal("That is less than 1 for each attack.").add_edits(swapped_query.to_suggestion())
    return target * request[ATTACKS] if request[EACH] else target


def _format_footer(request: Request, total: float, bonus: int | None) -> str:
    rating, attack_count = request[CR], request[ATTACKS]
    return join_footer(
        f"CR {rating.name} deals {format_range(*rating.damage)} a round (2014 table)" if rating else "",
        f"aiming at {format_number(total)}",
        f"{format_count(attack_count, 'attack')} of {format_number(total / attack_count)}"
        if attack_count > 1
        else "",
        f"only {join_with_conjunction(f'd{sides}' for sides in request[DICE])}" if DICE in request else "",
        "" if bonus is None else f"flat bonus {bonus:+}",
        f"at least {request[MIN]}" if MIN in request else "",
        f"at most {request[MAX]}" if MAX in request else "",
        f"near matches by {request[SPREAD]} spread" if SPREAD in request else "nearest average first",
        "± is the spread (standard deviation); 9 rolls in 10 land in the 90% range",
    )


COMMAND = Command(
    name="dmg",
    topic=Topic.ENCOUNTERS,
    aliases=["damage"],
    summary="Damage dice that average what you need",
    usage="TARGET",
    parse=_parse_query,
    options=[TARGET, CR, DICE, MOD, ATTACKS, EACH, MIN, MAX, SPREAD, MIXED],
    examples=[
        Example("dmg target=33", "dice that average 33"),
        Example("dmg cr=5 attacks=3 mod=4", "three attacks, each with +4, for a CR 5 monster"),
        Example("dmg 33 dice=d6,d8 spread=low", "the steadiest, on d6s or d8s"),
    ],
)
