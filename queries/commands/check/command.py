"""`check`: the probabilities of a game's named outcomes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.config.entries import BUNDLED
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.checks.binding import BoundCheck
from oddsmith.queries.catalog.checks.games import CHECK_NAMES
from oddsmith.queries.catalog.checks.parameters import Parameter
from oddsmith.queries.catalog.checks.parser import parse_check_line, refuse_unknown_rules
from oddsmith.queries.catalog.checks.schema import Check, load_check
from oddsmith.queries.catalog.checks.setups import CheckSetup
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.check.presenter import CheckComparison, CheckResult
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.ranges import STANDARD_DIE_SIZES, ParsedRange
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.formatting import format_inline_code, join_footer
from oddsmith.queries.responses.result import PrecomputedResult, Query
from oddsmith.queries.responses.sweep import Sweep
lazy from oddsmith.config.yaml.writer import serialize_yaml


class _CheckQuery(NamedTuple):
    setups: Sequence[CheckSetup]
    bound_checks: Sequence[BoundCheck]

    def compute(self, budget: Budget) -> CheckResult | CheckComparison:
        """Return the result of the one check, or the comparison of the two."""
        pairs = zip(self.setups, self.bound_checks, strict=True)
        results = [
            CheckResult(setup, bound_check, bound_check.compute_odds(budget)) for setup, bound_check in pairs
        ]
        return results[0] if len(results) == 1 else CheckComparison(results)


def _parse_query(request: Request) -> Query:
    catalog, prefix = request.catalog, request.context.prefix
    if not request.tokens:
        return PrecomputedResult(
            _build_listing_answer([load_check(entry) for entry in catalog.list_entries("checks")], prefix)
        )
    line = parse_check_line(request.tokens, catalog)
    refuse_unknown_rules(line)
    setups = line.setups
    request.query_builder = lambda: BoundQuery(
        request.command_name, (*line.list_query_items(), *request.bound_options), request.label
    )
    if len(setups) == 1 and not setups[0].arguments and setups[0].check.parameters:
        return PrecomputedResult(_build_explanation_answer(setups[0].check, prefix))
    for alternative in line.ambiguities:
        request.add_alternative(alternative)
    return _CheckQuery(setups, [BoundCheck(setup.check, setup.export_values(), catalog) for setup in setups])


def _describe_range(parsed_range: ParsedRange, first: Query, second: Query) -> ParsedRange:
    """Name `parsed_range` after the parameter that it varies. A die size takes only standard sizes."""
    if not (isinstance(first, _CheckQuery) and isinstance(second, _CheckQuery)):
        return parsed_range
    varied_parameters = [
        first_setup.check.parameters[name]
        for first_setup, second_setup in zip(first.setups, second.setups, strict=False)
        for name, value in first_setup.arguments.items()
        if value != second_setup.arguments.get(name)
    ]
    if not varied_parameters:
        return parsed_range
    sweep_parameter = parsed_range.parameter._replace(name=varied_parameters[0].name)
    low, high = sweep_parameter.values[0], sweep_parameter.values[-1]
    if varied_parameters[0].kind == "die":
        sizes = sorted({low, high, *(size for size in STANDARD_DIE_SIZES if low < size < high)})
        return parsed_range._replace(parameter=sweep_parameter._replace(values=sizes, template="d{}"))
    # A bonus keeps its sign above zero, since an unsigned value could bind to another parameter.
    return parsed_range._replace(
        parameter=sweep_parameter, template="{:+}" if low < 0 else parsed_range.template
    )


def _export_sweep_values(sweep: Sweep[Any]) -> dict[str, Any]:
    """Return a separate series for each choice if `sweep` compares two, otherwise an empty dict."""
    if not isinstance(sweep.results[0], CheckComparison):
        return {}
    points = sweep.export_values()["sweep"]
    choices = []
    for index in range(len(points[0]["choices"])):
        choice_points = [{"value": point["value"], **point["choices"][index]} for point in points]
        names = {point.pop("name") for point in choice_points}
        choices.append({"name": names.pop() if len(names) == 1 else "AB"[index], "sweep": choice_points})
    return {"choices": choices}


def _format_example(check: Check, prefix: str) -> str:
    return format_inline_code(f"{prefix}check {check.quoted_name} {check.example}")


def _format_check_entry(check: Check, prefix: str) -> str:
    origin = "" if check.entry.origin == BUNDLED else f" ({check.entry.origin})"
    return f"{_format_example(check, prefix)} {check.title}{origin}"


def _build_listing_answer(checks: list[Check], prefix: str) -> Answer:
    return Answer(
        headline=f"I know {len(checks)} games' checks.",
        notes=[_format_check_entry(check, prefix) for check in checks],
        reading=join_footer(f"`{prefix}check NAME` explains one", f"`{prefix}roll NAME …` rolls it"),
        values={"checks": [check.entry.name for check in checks]},
    )


def _build_explanation_answer(check: Check, prefix: str) -> Answer:
    text = serialize_yaml({"checks": {check.entry.name: check.entry.data}})
    parameters = check.parameters.values()
    rows = list(map(_format_parameter_row, parameters))
    return Answer(
        headline=f"{check.title}: try {_format_example(check, prefix)}.",
        listing=text,
        tables=[Table(["Give", "Usually", "Range"], rows, 3)],
        notes=[f"`{parameter.name}` {parameter.about}" for parameter in parameters if parameter.about],
        reading=join_footer(
            check.edition, check.entry.origin, f"to change a rule, copy this into `{prefix}dice import`"
        ),
        values={"name": check.entry.name, "yaml": text, "parameters": list(check.parameters)},
    )


def _format_parameter_row(parameter: Parameter) -> list[str]:
    default_text = "needed" if parameter.default is None else parameter.format_value(parameter.default)
    if parameter.kind == "flag":
        return [parameter.name, default_text, ""]
    limits = f"{parameter.format_value(parameter.low)}..{parameter.format_value(parameter.high)}"
    return [f"{parameter.name}=", default_text, limits if parameter.has_range else "any dice"]


COMMAND = Command(
    name="check",
    topic=Topic.DICE,
    summary="Odds in your game's own outcomes: Blades, PbtA, Savage Worlds and more",
    usage="GAME VALUE… [vs VALUE…]",
    parse=_parse_query,
    examples=[
        Example("check blades 4", "critical, success, partial or failure"),
        Example("check +5 dc 15 with advantage", "D&D, unless the server has set a game"),
        Example("check v5 7 dice 2 hunger difficulty 3", "in the game's own words"),
        Example("check blades 0..6", "a range of pools"),
        Example("check 5e +5 adv vs +8 dc=15", "which is better?"),
        Example("check savage", "explains one game"),
        Example("check", "lists them all"),
    ],
    details=[
        "Bare values fill a game's parameters in order; `dc 15` names one. A bonus may be dice: `+5 +1d4`."
    ],
    binds_own_options=True,
    names=CHECK_NAMES,
    describe_range=_describe_range,
    export_sweep_values=_export_sweep_values,
    needs_text=False,
    list_completions=lambda catalog: catalog.list_names("checks"),
)
