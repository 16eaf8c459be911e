"""Survival of a character at 0 hit points: 5e death saves and Pathfinder recovery checks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.engine.combat.pathfinder import DyingOutcome, compute_dying_outcome
from oddsmith.engine.combat.saves import DeathSaveOutcome, SavingThrow, compute_death_save_outcomes
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.creatures.attack_parser import ADV, DIS
from oddsmith.queries.command import Request
from oddsmith.queries.commands.save import options
from oddsmith.queries.commands.save.parser import ParsedSave
from oddsmith.queries.commands.save.pathfinder import FORTUNE_DESCRIPTIONS, get_d20_count
from oddsmith.queries.commands.save.savers import SaverFactory
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import Chart, Plot, Series
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    format_percent,
    join_footer,
)
from oddsmith.queries.responses.result import Measure, Summary
from oddsmith.queries.responses.spans import TextEdit

_OUTCOME_LABELS = ("Dead", "Stable", "Awake")
_FATAL_DYING_VALUE, _RECOVERY_DC = 4, 10
_DISPLAYED_CHECK_COUNT = 5


class DeathSaveQuery(NamedTuple):
    """A query about 5e death saves, from the `successes` and `failures` so far."""

    successes: int
    failures: int
    throw: SavingThrow
    footer: str

    def compute(self, budget: Budget) -> DeathSaveResult:
        """Return the outcome probabilities after each remaining save."""
        bonus = Evaluator(budget).compute_distribution(self.throw.bonus)
        return DeathSaveResult(
            compute_death_save_outcomes(self.successes, self.failures, bonus, self.throw.faces), self.footer
        )


def parse_death_saves(
    request: Request, parsed_save: ParsedSave, saver_factory: SaverFactory
) -> DeathSaveQuery:
    """Validate `request` and `parsed_save`, and return the death save query."""
    supported_options = (options.DEATH, *options.DEATH_OPTIONS, *options.D20_OPTIONS)
    options.reject_unsupported_options(
        request, (*supported_options, *parsed_save.positional_options), "a death save"
    )
    texts = [operand.text for operand in parsed_save.operands if operand not in parsed_save.bonus_operands]
    for text in [*texts, *(rule.text for rule in parsed_save.rules.save_sources)][:1]:
        raise Refusal(f"Say what {format_inline_code(text)} is, as in `1 success 2 failures`.", text)
    saver_factory.refuse_single_use_modifier("a run of death saves")
    successes, failures = request[options.SUCCESSES], request[options.FAILURES]
    saver = saver_factory.create_saver(saver_factory.targets[0], "", ["death save"])
    footer = join_footer(
        f"{format_count(successes, 'success', 'successes')} and {format_count(failures, 'failure')} so far",
        f"{saver.bonus_text} to the save" if saver_factory.bonus else "",
        *saver_factory.sources,
        *saver_factory.describe_line_effects(saver),
        "10 or more succeeds, a 1 is two failures, a 20 wakes",
    )
    return DeathSaveQuery(successes, failures, saver.throw, footer)


class DeathSaveResult(NamedTuple):
    """The probabilities of being dead, stable or awake after each death save."""

    # The cumulative outcome probabilities after each remaining save.
    outcomes: Sequence[DeathSaveOutcome]
    footer: str

    def export_values(self) -> dict[str, Any]:
        """Return the final outcome probabilities, and the probability of death by each save."""
        return {**self.outcomes[-1]._asdict(), "dies_by": [outcome.dies for outcome in self.outcomes]}

    def summarize(self) -> Summary:
        """Return the final probability of each outcome."""
        return Summary(
            "The chance to die", list(map(Measure, _OUTCOME_LABELS, self.outcomes[-1], strict=False))
        )

    def present(self) -> Answer:
        """Return the reply, with a table and a chart of the outcomes after each save."""
        headline = f"Left alone, they die {format_percent(self.outcomes[-1].dies)} of the time."
        save_numbers = range(1, len(self.outcomes) + 1)
        plot = _build_outcome_plot(self.outcomes, "Death saves")
        rows = [
            [str(save_number), *map(format_percent, outcome)]
            for save_number, outcome in zip(save_numbers, self.outcomes, strict=True)
        ]
        return Answer(
            headline=headline,
            reading=self.footer,
            values=self.export_values(),
            tables=[Table(["Save", *_OUTCOME_LABELS], rows, 0)],
            notes=["Each row is how things stand after that many more saves."],
            chart=Chart(f"Stacked bars of being dead, stable or awake after each save. {headline}", [plot]),
        )


class RecoveryQuery(NamedTuple):
    """A query about Pathfinder recovery checks, from `dying_value` until stable or `fatal_value`."""

    dying_value: int
    fatal_value: int
    base_dc: int
    d20_count: int
    footer: str

    def compute(self, budget: Budget) -> RecoveryResult:
        """Return the outcome probabilities after each check and in the limit."""
        return RecoveryResult(
            compute_dying_outcome(
                self.dying_value, self.fatal_value, self.base_dc, self.d20_count, _DISPLAYED_CHECK_COUNT
            ),
            self.footer,
        )


def parse_recovery_checks(request: Request, parsed_save: ParsedSave) -> RecoveryQuery:
    """Validate `request` and `parsed_save`, and return the recovery check query."""
    supported_options = (options.DEATH, *options.RECOVERY_OPTIONS, ADV, DIS)
    options.reject_unsupported_options(
        request, (*supported_options, *parsed_save.positional_options), "a recovery check"
    )
    for operand in parsed_save.operands[:1]:
        text = operand.text
        refusal = Refusal(
            f"A recovery check is flat, so {format_inline_code(text)} has no place in it.", text
        )
        raise refusal.add_edits(TextEdit(operand.span, f"{options.DYING.name}={text}", "The dying value"))
    wounded, doomed = request[options.WOUNDED], request[options.DOOMED]
    dying_value = request[options.DYING] or 1 + wounded
    fatal_value = _FATAL_DYING_VALUE + request[options.DIEHARD] - doomed
    if dying_value >= fatal_value:
        raise Refusal(f"At dying {dying_value} they are dead already: death comes at dying {fatal_value}.")
    base_dc, signed_d20_count = _RECOVERY_DC - request[options.TOUGHNESS], get_d20_count(request)
    initial_state_text = f"dying {dying_value}"
    if wounded:
        initial_state_text += (
            f", which {'already counts' if options.DYING in request else 'is 1 plus'} wounded {wounded}"
        )
    footer = join_footer(
        initial_state_text,
        f"dead at dying {fatal_value}",
        FORTUNE_DESCRIPTIONS[signed_d20_count],
        f"Pathfinder 2e: a flat check against {base_dc} + dying moves it by 1, or by 2 if critical",
    )
    return RecoveryQuery(dying_value, fatal_value, base_dc, signed_d20_count, footer)


class RecoveryResult(NamedTuple):
    """The probabilities of being dead or stable after each recovery check."""

    recovery: DyingOutcome
    footer: str

    def export_values(self) -> dict[str, Any]:
        """Return the final outcome probabilities, and the probability of death by each check."""
        outcomes_by_check, dies, stable = self.recovery
        return {"dies": dies, "stable": stable, "dies_by": [dead for dead, _ in outcomes_by_check]}

    def summarize(self) -> Summary:
        """Return the final probabilities of being dead and stable."""
        measures = [Measure("Dead", self.recovery.dies), Measure("Stable", self.recovery.stable)]
        return Summary("The chance to die", measures)

    def present(self) -> Answer:
        """Return the reply, with a table and a chart of the outcomes after each check."""
        outcomes_by_check, dies, stable = self.recovery
        headline = f"Left alone, they die {format_percent(dies)} of the time."
        check_numbers = range(1, len(outcomes_by_check) + 1)
        rows = [
            [str(check_number), *map(format_percent, outcomes)]
            for check_number, outcomes in zip(check_numbers, outcomes_by_check, strict=True)
        ]
        if outcomes_by_check[0] == (dies, stable):
            rows = []
        plot = _build_outcome_plot(outcomes_by_check, "Recovery checks")
        return Answer(
            headline=headline,
            reading=self.footer,
            values=self.export_values(),
            tables=[
                Table(
                    ["Check", *_OUTCOME_LABELS[:2]],
                    [*rows, ["Last", format_percent(dies), format_percent(stable)]],
                    0,
                )
            ],
            notes=["Each row is how things stand after that many more checks."],
            chart=Chart(f"Stacked bars of being dead or stable after each check. {headline}", [plot]),
        )


def _build_outcome_plot(outcomes: Sequence[Sequence[float]], roll_label: str) -> Plot:
    """Return stacked bars of the `outcomes` probabilities after each roll, with the best outcome first."""
    roll_numbers = range(1, len(outcomes) + 1)
    series = [
        Series(roll_numbers, column, label, "bars", tone="bad" if label == _OUTCOME_LABELS[0] else "good")
        for column, label in zip(zip(*outcomes, strict=True), _OUTCOME_LABELS, strict=False)
    ]
    return Plot(
        f"{roll_label}: how things stand", f"{roll_label} from now", "Chance", series[::-1], stacked=True
    )
