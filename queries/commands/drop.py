"""`drop`: the distribution of the number of tries until a rare item drops."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.luck.drops import (
    ConstantRateWait,
    DropGoal,
    DropTimer,
    TimedWait,
    compute_no_drop_probability,
)
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands import streak
from oddsmith.queries.commands.shared.probability_line import (
    discard_connectives,
    list_numbers,
    list_other_terms,
    list_probabilities,
    reject_unbound_terms,
    take_probability,
)
from oddsmith.queries.line_parser import parse_as_command
from oddsmith.queries.parsing.argument_types import ArgumentType, Flag, Integer, Probability
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.probabilities import (
    format_input_probability,
    format_percentage_points,
    is_integer_up_to,
    parse_percent_split,
)
from oddsmith.queries.parsing.terms import Term, TermKind, parse_terms
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, get_text_at, join_tokens
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.errors import Refusal, is_typo
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_inline_code,
    format_number,
    format_percent,
    format_probability,
    join_footer,
)
from oddsmith.queries.responses.result import Measure, Query, Summary
from oddsmith.queries.responses.spans import Span, TextEdit

_QUANTILE_LEVELS = {"median": 0.5, "tries_90": 0.9, "tries_99": 0.99}
_CURVE_POINT_COUNT = 200


class DropQuery(NamedTuple):
    """A query about the number of tries needed to reach `goal`."""

    # The constant drop probability, which is also the baseline for a timer.
    probability: float
    timer: DropTimer | None
    goal: DropGoal
    dry_count: int | None
    # Optional targets: the probability of finishing within `try_count`, and the quantile at `confidence`.
    try_count: int | None
    confidence: float | None
    leads_with_dry: bool
    footer: str

    def compute(self, budget: Budget) -> _DropResult:
        """Return the waiting time statistics for the timer and the constant probability, where given."""
        waits: list[ConstantRateWait | TimedWait] = []
        if self.timer:
            waits.append(self._build_timed_wait(self.timer, budget))
        if self.probability:
            waits.append(ConstantRateWait(self.probability, self.goal, budget))
        return _DropResult(self, [_WaitStatistics(wait, self) for wait in waits])

    def _build_timed_wait(self, timer: DropTimer, budget: Budget) -> TimedWait:
        probabilities, dry_count = timer.compute_probabilities(), self.dry_count or 0
        certainty_text = f"the drop is certain by try {len(probabilities):,}"
        if timer.step and timer.soft > max(len(probabilities), 2):
            raise Refusal(f"`soft` would never start: {certainty_text}.", "soft")
        if dry_count >= len(probabilities):
            raise Refusal(f"You can't be {dry_count:,} tries dry: {certainty_text}.", "since")
        return TimedWait(probabilities, self.goal, dry_count, budget)


class _WaitStatistics:
    """The statistics of one waiting time distribution that a query needs."""

    def __init__(self, wait: ConstantRateWait | TimedWait, query: DropQuery) -> None:
        self.wait = wait
        self.values: dict[str, Any] = {
            "mean": wait.mean,
            "sd": wait.sd,
            "next": wait.next_probability,
            "most": wait.max_trials,
        }
        self.values |= {
            name: wait.compute_quantile(quantile_level) for name, quantile_level in _QUANTILE_LEVELS.items()
        }
        self.dry_probability = self.done_probability = self.past_dry_probability = 0.0
        if query.try_count is not None:
            self.dry_probability, self.done_probability = wait.compute_tails(query.try_count)
            self.values |= {
                "dry": export_probability(self.dry_probability),
                "done": export_probability(self.done_probability),
            }
        if query.confidence:
            self.values["tries_sure"] = (
                wait.max_trials if query.confidence == 1 else wait.compute_quantile(query.confidence)
            )
        if query.dry_count is not None and isinstance(wait, ConstantRateWait):
            self.past_dry_probability = compute_no_drop_probability(query.probability, query.dry_count)
            self.values["dry_so_far"] = export_probability(self.past_dry_probability)


class _DropResult:
    def __init__(self, query: DropQuery, columns: list[_WaitStatistics]) -> None:
        """Store `columns`: the queried drop, followed by the constant baseline if a timer has one."""
        self._query, self._columns, self._primary = query, columns, columns[0]
        self._names = ["Yours", "Plain"][: len(columns)] if query.timer else ["Tries"]
        # With no timer the process is memoryless, so the only result is the probability of the past dry
        # streak.
        self._is_retrospective = query.dry_count is not None and not (
            query.timer or query.confidence or query.try_count is not None or query.goal != DropGoal()
        )

    def export_values(self) -> dict[str, Any]:
        """Return the statistics of the queried drop, with those of the baseline under `plain`."""
        if len(self._columns) == 1:
            return self._primary.values
        return self._primary.values | {"plain": self._columns[1].values | {"chance": self._query.probability}}

    def summarize(self) -> Summary:
        """Return the measure that the query asks for: a quantile, a probability or the mean."""
        query, primary = self._query, self._primary
        mean = Measure("Average", primary.wait.mean, "number")
        if query.confidence:
            return Summary("The number of tries", [Measure("Tries", primary.values["tries_sure"], "number")])
        if query.try_count is not None:
            done, dry = Measure("Done", primary.done_probability), Measure("Dry", primary.dry_probability)
            if query.leads_with_dry:
                return Summary("The chance of still being dry", [dry, done])
            return Summary("The chance of being done", [done, dry])
        if self._is_retrospective:
            return Summary(
                "The chance of going that dry", [Measure("That dry", primary.past_dry_probability)]
            )
        percentile_90 = Measure("90% sure", primary.values["tries_90"], "number")
        return Summary("The average number of tries", [mean, percentile_90])

    def present(self) -> Answer:
        """Return the answer, with a table of quantiles and a chart of the cumulative probability."""
        headline, *notes = self._build_sentences()
        return Answer(
            headline=headline,
            tables=[self._build_table()],
            notes=notes,
            reading=self._query.footer,
            values=self.export_values(),
            chart=Chart(
                f"The chance of being done, by tries. {headline}", LazySequence(lambda: [self._build_plot()])
            ),
            show_chart=self._query.timer is not None,
        )

    def _build_sentences(self) -> list[str]:
        query, primary = self._query, self._primary
        goal = {1: "it", 2: "both"}.get(query.goal.required_count, f"all {query.goal.required_count:,}")
        sentences = []
        if query.confidence:
            sentences.append(self._describe_confidence(query.confidence, goal))
        if query.try_count is not None:
            sentences += self._describe_completion(query.try_count, goal)
        if not sentences:
            mean, percentile_90 = (
                self._describe_try_count(round(primary.wait.mean, 1)),
                primary.values["tries_90"],
            )
            expected = f"Expect {mean} to get {goal}, and {percentile_90:,} to be 90% sure."
            sentences.append(expected if primary.wait.sd else f"It takes exactly {mean} to get {goal}.")
        if not query.dry_count:
            return sentences
        if query.timer:
            return [
                *sentences,
                f"The next try gets it with a chance of "
                f"{format_input_probability(primary.wait.next_probability)}.",
            ]
        past = (
            f"Going {format_count(query.dry_count, 'try', 'tries')} dry "
            f"happens {describe_frequency(primary.past_dry_probability)}."
        )
        future = (
            f"The next try is still {format_input_probability(query.probability)}: nothing is owed to you."
        )
        return [past, future, *sentences] if self._is_retrospective else [*sentences, f"{past} {future}"]

    def _describe_confidence(self, confidence: float, goal: str) -> str:
        tries = self._primary.values["tries_sure"]
        if tries is None:
            return f"No number of tries makes it certain: {self._primary.values['tries_99']:,} make it 99%."
        return (
            f"It takes {self._describe_try_count(tries)} to be "
            f"{format_input_probability(confidence, 12)} sure to get {goal}."
        )

    def _describe_completion(self, tries: int, goal: str) -> list[str]:
        primary, tries_text = self._primary, self._describe_try_count(tries)
        dry = "dry" if self._query.goal.required_count == 1 else "short"
        if self._query.leads_with_dry:
            return [
                f"You are still {dry} after {tries_text} {describe_frequency(primary.dry_probability)}.",
                f"Getting {goal} by then: {format_probability(primary.done_probability)}.",
            ]
        baseline_text = "".join(
            f" (plain: {format_probability(baseline.dry_probability)})" for baseline in self._columns[1:]
        )
        return [
            f"You get {goal} within {tries_text} {describe_frequency(primary.done_probability)}.",
            f"Still {dry} by then: {format_probability(primary.dry_probability)}{baseline_text}.",
        ]

    def _describe_try_count(self, count: float) -> str:
        if self._query.dry_count:
            return format_count(count, "more try", "more tries")
        return format_count(count, "try", "tries")

    def _build_table(self) -> Table:
        labels = {"mean": "Average", "median": "50% sure", "tries_90": "90% sure", "tries_99": "99% sure"}
        if self._primary.wait.max_trials:
            labels["most"] = "At worst"
        rows = [
            (label, *(_format_try_count(column.values[key]) for column in self._columns))
            for key, label in labels.items()
        ]
        return Table(("Tries" if len(self._names) > 1 else "", *self._names), rows)

    def _build_plot(self) -> Plot:
        primary_values, queried_try_count = self._primary.values, self._query.try_count
        end = max(
            min(max(column.values["tries_99"] for column in self._columns), 2 * primary_values["tries_99"]), 2
        )
        marked_try_count = primary_values.get("tries_sure") or (
            primary_values["median"] if queried_try_count is None else queried_try_count
        )
        end = max(end, min(marked_try_count, 3 * end))
        tries = np.linspace(0, end, min(end, _CURVE_POINT_COUNT) + 1).round().astype(np.int64)
        series = [
            Series(
                tries,
                column.wait.compute_cdf(tries),
                name if len(self._columns) > 1 else "",
                "steps" if end <= 40 else "line",
                is_baseline=column is not self._primary,
            )
            for name, column in zip(self._names, self._columns, strict=True)
        ]
        marked_try_count = marked_try_count if marked_try_count <= end else primary_values["median"]
        done_probability = self._primary.wait.compute_tails(marked_try_count)[1]
        mark = Mark(
            f"{format_percent(done_probability)} by {_format_try_count(marked_try_count)}",
            marked_try_count,
            done_probability,
        )
        need, probability = self._query.goal.required_count, self._query.probability
        drops = "a drop" if need == 1 else f"{need:,} drops"
        rule = "with a timer" if self._query.timer else f"at {format_input_probability(probability)} a try"
        return Plot(f"Getting {drops} {rule}", "Tries from now", "Chance of being done", series, [mark])


def _format_try_count(count: float | None) -> str:
    if count is None:
        return "no limit"
    return format_number(count, 1 if count < 10_000 else 0) if count < 1e9 else f"{count:.2e}"


MAX_TRIES = 10**15
MIN_DROP_PROBABILITY = 1e-13
_MAX_CONFIDENCE = 0.999999
_TRY_NUMBER = Integer(1, 1_000_000)
# A number up to this may count either drops or tries.
_MAX_LIKELY_DROP_COUNT = 10
_MAX_LABEL_WORDS = 10
# The vocabulary leaves this word in the line, since it has two meanings.
_AFTER = "after"
# The canonical form of "in a row", which delegates the line to `streak`.
_IN_A_ROW = "consecutive"
_MODIFIER_PREPOSITIONS = ("with", "using", "wearing")
_DETERMINERS = ("a", "an", "the", "my")
# Beside a second percentage, these words make it a change of the drop rate and not a confidence level.
_RATE_CHANGE_WORDS = ("more", "luck", "lucky", "up", "rate")
# A synonym of `step` that may also mean a single change of the drop rate.
_INCREASE = "increase"
_CONFIDENCE_NOUNS = ("chance", "odds", "probability")
_PER_TRY_WORDS = frozenset(("per", "each", "every"))
# The vocabulary's canonical form.
_TRIES_WORD = "tries"
# The words before and after a number that say whether it counts past or future tries.
_PAST_WORDS_BEFORE = ("already", "did", "done", "opened", "pulled", "killed", "currently")
_PAST_WORDS_AFTER = ("done",)
_FUTURE_WORDS_BEFORE = ("next", "another")
_FUTURE_WORDS_AFTER = ("more", "left", "to")
_PERIOD_PREPOSITIONS = ("in", "within", "over")
_POSSESSION_WORDS = ("have", "got")


class _TrySpan(ArgumentType[tuple[int, int]]):
    description = "a range of tries from low to high, such as 50-150"
    token_kinds = (TokenKind.SPAN, TokenKind.RANGE)
    takes_span = True

    def parse(self, text: str, name: str) -> tuple[int, int]:
        """Parse `text`, such as `50-150` or `50..150`, and return its lower and upper bounds."""
        bounds = text.replace("..", "-").split("-")
        if len(bounds) != 2:
            raise self.build_error(text, name)
        low, high = (_TRY_NUMBER.parse(bound.strip(), name) for bound in bounds)
        if low > high:
            raise self.build_error(text, name).add_edits(TextEdit(Span.from_text(text), f"{high}-{low}"))
        return low, high


class _FeaturedProbability(Probability):
    """A probability, or a split such as `50/50`."""

    def parse(self, text: str, name: str) -> float:
        """Parse `text` as a split, or else as a probability."""
        return parse_percent_split(text) or super().parse(text, name)


NEED = Option("need", Integer(1, 10_000), "How many drops you need (1)", 1)
TRIES: Option[int | None] = Option(
    "tries", Integer(0, MAX_TRIES), "The chance of being done within this many more tries", None
)
ROLLS = Option("rolls", Integer(1, 1_000), "Rolls for the drop on each kill, which multiply `tries` (1)", 1)
DRY = Option("dry", Flag(), "With `tries`: lead with the chance of not being done", False)
SURE: Option[float | None] = Option(
    "sure", Probability(), "The tries that it takes to be this sure: 95%", None
)
SINCE: Option[int | None] = Option(
    "since", Integer(0, MAX_TRIES), "Tries already made since the last drop", None
)
BETWEEN: Option[tuple[int, int] | None] = Option(
    "between", _TrySpan(), "It drops on a try picked evenly from this range: 50-150", None
)
PITY: Option[int | None] = Option("pity", _TRY_NUMBER, "It is certain on this try since the last drop", None)
SOFT = Option("soft", _TRY_NUMBER, "The first try on which `step` is added (2)", 2)
STEP = Option("step", Probability(), "Points added to the chance on each try from `soft` on", 0.0)
FEATURED = Option(
    "featured",
    _FeaturedProbability(),
    "The chance that a drop is the wanted one. After a wrong one, it is",
    1.0,
)
GUARANTEED = Option(
    "guaranteed", Flag(), "The last drop was a wrong one, so the next is the wanted one", False
)


def _parse_query(request: Request) -> Query:
    if _IN_A_ROW in request.words:
        return parse_as_command(streak.COMMAND, request)
    discard_connectives(request)
    operand = take_probability(request)
    probability = operand.value if operand else None
    label = _take_label(request)
    _bind_probabilities(request, probability or 0.0, has_label=bool(label))
    _bind_past_and_future_tries(request)
    _bind_numbers(request, has_label=bool(label))
    is_small = all(
        is_integer_up_to(term.value_text, _MAX_LIKELY_DROP_COUNT) for term in list_numbers(request)
    )
    offered_options = (NEED, SINCE, PITY) if is_small else (SINCE, PITY, NEED)
    # A suggestion would omit the label, which may say what the number counts.
    reject_unbound_terms(request, *(() if label else offered_options))
    timer, between = _build_timer(request, probability or 0.0), request[BETWEEN]
    if probability is None and between:
        probability = 2 / sum(between)
    if probability is None:
        raise Refusal("Give the chance of a drop first, or a range such as `between=50-150`.")
    _refuse_split_as_probability(request)
    _refuse_bad_luck_as_goal(request)
    _validate_options(request, probability, timer)
    return DropQuery(
        probability=probability,
        timer=timer,
        goal=DropGoal(request[NEED], request[FEATURED], request[GUARANTEED]),
        dry_count=_count_rolls(request, SINCE),
        try_count=_count_rolls(request, TRIES),
        confidence=request[SURE],
        leads_with_dry=request[DRY],
        footer=join_footer(
            *_describe_assumptions(request, probability, timer, operand.assumption if operand else ""),
            format_inline_code(label) if label else "",
        ),
    )


def _count_rolls(request: Request, option: Option[int | None]) -> int | None:
    """Return the kill count that `line` binds to `option`, multiplied by the rolls per kill."""
    kill_count = request[option]
    if kill_count is None:
        return None
    return option.value_type.parse(str(kill_count * request[ROLLS]), option.name)


def _take_label(request: Request) -> str:
    """Remove and return the words of `request` that name the item. Refuse a known or misspelt word."""
    if after := next((term for term in request.unbound_terms if term.text.lower() == _AFTER), None):
        request.discard_terms([after])
        if SINCE not in request and not request[DRY]:
            request.add_alternative(TextEdit(after.span, SINCE.name, "As tries already made"))
    terms = list_other_terms(request)
    tokens = [token for term in terms for token in term.tokens]
    if not 0 < len(tokens) <= _MAX_LABEL_WORDS:
        return ""
    known = [*request.vocabulary.words, *(option.name for option in COMMAND.options)]

    def is_label(token: Token) -> bool:
        word = token.text.lower()
        if token.kind not in (TokenKind.WORD, TokenKind.NAME, TokenKind.LABEL) or word in known:
            return False
        if get_text_at(request.tokens, request.tokens.index(token) + 1) == "=":
            return False
        if token.kind is TokenKind.WORD and _is_modifier_name(request.line_tokens, token):
            return False
        return not any(len(item) > 3 and is_typo(word, item) for item in known)

    for term in terms:
        if token := next((token for token in term.tokens if not is_label(token)), None):
            is_entity = term.kind is TermKind.ENTITY
            raise request.build_token_error(token) if is_entity else request.build_term_error(term)
    request.discard_terms(terms)
    return join_tokens(tokens)


def _is_modifier_name(tokens: Tokens, word: Token) -> bool:
    """Return whether `word` follows `with` or `using` in `tokens`, and so may change the drop rate."""
    preceding = [token.text.lower() for token in tokens if token.start < word.start]
    preceding = [text for text in preceding if text not in _DETERMINERS]
    return bool(preceding) and preceding[-1] in _MODIFIER_PREPOSITIONS


def _find_line_index(request: Request, token: Token) -> int:
    """Return the index of `token` among all the tokens of `request`, including stop words."""
    return bisect_left(request.line_tokens, token.start, key=attrgetter("start"))


def _get_adjacent_words(request: Request, term: Term) -> tuple[str, str]:
    """Return the words before and after `term` in the line of `request`, skipping articles and `tries`."""

    def find_word(indices: range) -> str:
        words = (get_text_at(request.line_tokens, index) for index in indices)
        return next((word for word in words if word not in (*_DETERMINERS, _TRIES_WORD, "at")), "")

    first, last = (_find_line_index(request, token) for token in (term.tokens[0], term.tokens[-1]))
    return find_word(range(first - 1, -1, -1)), find_word(range(last + 1, len(request.line_tokens)))


def _bind_probabilities(request: Request, drop_probability: float, *, has_label: bool) -> None:
    """Bind each further probability of `request`: a `50/50`, a `+6%` step, or a confidence level.

    Raise `Refusal` if one may instead modify the drop rate, as in `50% lucky ring`.
    """
    is_per_try = not (has_label or _PER_TRY_WORDS.isdisjoint(request.raw_text.lower().split()))
    has_timer = SOFT in request or PITY in request
    step_terms = parse_terms(request.get_value_tokens(STEP))
    if (
        step_terms
        and not (is_per_try or has_timer)
        and _INCREASE in _get_adjacent_words(request, step_terms[0])
    ):
        raise _build_rate_change_error(step_terms[0], STEP)
    for term in list_probabilities(request):
        if parse_percent_split(term.text):
            request.bind_term(term, FEATURED)
        elif term.text.startswith("+"):
            if not (is_per_try or has_timer):
                query = request.build_query().bind_term(term, STEP.name)
                edits = [] if has_label else [query.to_suggestion("As points added on each try")]
                raise _build_rate_change_error(term, STEP).add_edits(*edits)
            request.bind_term(term, STEP)
        elif term.text.endswith("%") and drop_probability < 0.5 <= Probability().parse(term.text, "drop"):
            if SURE not in request and not _is_confidence(request, term, has_label=has_label):
                raise _build_rate_change_error(term, SURE)
            request.bind_term(term, SURE)
            if PITY in request and FEATURED not in request:
                replacement = f"{FEATURED.name}={term.text}"
                request.add_alternative(TextEdit(term.span, replacement, "As the chance of the wanted one"))


def _is_confidence(request: Request, term: Term, *, has_label: bool) -> bool:
    """Return whether the words of `request` allow the percentage `term` to be a confidence level."""
    preceding, following = _get_adjacent_words(request, term)
    if preceding in _RATE_CHANGE_WORDS or following in _RATE_CHANGE_WORDS:
        return False
    if not has_label and preceding not in _MODIFIER_PREPOSITIONS:
        return True
    has_try_count = TRIES in request or bool(list_numbers(request))
    return following in _CONFIDENCE_NOUNS and not has_try_count


def _build_rate_change_error(term: Term, option: Option[object]) -> Refusal:
    return Refusal(
        f"I can't tell how {format_inline_code(term.text)} changes the chance of a drop. "
        f"Give the chance with that included, or write {format_inline_code(f'{option.name}={term.text}')}.",
        term.text,
    )


def _is_followed_by_unit(request: Request, term: Term) -> bool:
    return get_text_at(request.line_tokens, _find_line_index(request, term.tokens[-1]) + 1) == _TRIES_WORD


def _get_tense(request: Request, term: Term) -> int:
    """Return -1 if the line of `request` says that `term` counts past tries, 1 if future tries, or else 0."""
    preceding, following = _get_adjacent_words(request, term)
    if preceding in _FUTURE_WORDS_BEFORE or following in _FUTURE_WORDS_AFTER:
        return 1
    return -1 if preceding in _PAST_WORDS_BEFORE or following in _PAST_WORDS_AFTER else 0


def _bind_past_and_future_tries(request: Request) -> None:
    """Bind two try counts of `request` to `since` and `tries` by their tense: `did 200 kills, next 50`."""
    numbers = [term for term in list_numbers(request) if term.kind is TermKind.NUMBER]
    bound_terms = [
        term for binding in request.bound_options if binding.name == TRIES.name for term in binding.terms
    ]
    if SINCE in request or not numbers or len(numbers) + len(bound_terms) != 2:
        return
    tenses = {term: _get_tense(request, term) for term in (*bound_terms, *numbers)}
    past, future = sorted(tenses, key=tenses.__getitem__)
    if tenses[past] == tenses[future]:
        return
    # A number with no unit may count drops, as in `2 more in 100 kills`.
    for term, other in ((past, future), (future, past)):
        if (term in bound_terms and request.is_named(TRIES)) or _is_followed_by_unit(request, term):
            continue
        is_small = is_integer_up_to(term.text, _MAX_LIKELY_DROP_COUNT)
        if not tenses[term] or (is_small and tenses[other] >= 0):
            return
        if _get_adjacent_words(request, other)[0] in _PERIOD_PREPOSITIONS:
            return
    if past in bound_terms:
        if request.is_named(TRIES):
            return
        request.unbind_option(TRIES)
    request.bind_term(past, SINCE)
    request.bind_term(future, TRIES)


def _bind_numbers(request: Request, *, has_label: bool) -> None:
    """Bind the largest bare number of `request` to `tries`, and a further small one to `need` or `rolls`."""
    for term in list_numbers(request):
        is_small = is_integer_up_to(term.value_text, _MAX_LIKELY_DROP_COUNT)
        option: Option[object]
        if NEED in request and is_small and _get_adjacent_words(request, term)[0] in _POSSESSION_WORDS:
            raise Refusal("Give only the drops that are still needed, as in `need=3`.", term.text)
        if TRIES not in request:
            option, alternative = TRIES, NEED
        elif is_small and (term.kind is TermKind.COUNT or not has_label):
            is_multiplier = ROLLS not in request and _multiplies_probability(request.terms, term)
            option, alternative = (ROLLS, NEED) if is_multiplier else (NEED, ROLLS)
        else:
            continue
        if request.bind_term(term, option) and is_small and alternative not in request:
            query = request.build_query().move_option(option.name, alternative.name)
            for unbound_term in request.unbound_terms:
                query = query.replace_term(unbound_term, "")
            description = "As the drops needed" if alternative is NEED else "As the rolls on each kill"
            request.add_alternative(query.to_suggestion(description))


def _multiplies_probability(terms: Sequence[Term], count: Term) -> bool:
    """Return whether `count` precedes a probability in `terms`, as two rolls do in `2 × 1/512`."""
    following = terms[terms.index(count) + 1 :]
    return count.is_prefix_count and bool(following) and following[0].kind is TermKind.PROBABILITY


def _build_timer(request: Request, probability: float) -> DropTimer | None:
    if SOFT in request and STEP not in request:
        raise Refusal(
            "`soft` needs `step=`: how much each try adds from then on, such as `step=6%`.", SOFT.name
        ).add_edits(
            request.build_query().set_option(STEP.name, "6%").to_suggestion("With 6 points more each try")
        )
    if STEP in request and not request[STEP]:
        raise Refusal("A `step` of 0 adds nothing. Leave it out, with `soft`.", STEP.name)
    between, pity = request[BETWEEN], request[PITY]
    if not (between or pity or STEP in request):
        return None
    return DropTimer(0.0 if between else probability, between, pity, request[SOFT], request[STEP])


def _refuse_split_as_probability(request: Request) -> None:
    """Raise `Refusal` if a `50/50` is the only probability of a line with pity or a guarantee.

    There it says which item drops, and not how often.
    """
    split = next((token.text for token in request.tokens if parse_percent_split(token.text)), None)
    if split and FEATURED not in request and (PITY in request or request[GUARANTEED]):
        message = (
            f"{format_inline_code(split)} says which drop you get. "
            f"Give the chance of a drop too, such as `0.6%`."
        )
        raise Refusal(message, split)


def _refuse_bad_luck_as_goal(request: Request) -> None:
    """Raise `Refusal` if `request` asks how unlucky some drops were, which it holds as drops needed."""
    spans = {token.text.lower(): token.span for token in request.line_tokens}
    if {"got", "unlucky"} <= spans.keys() and NEED in request and TRIES in request and not request[DRY]:
        received = f"{request[NEED]} drops"
        refusal = Refusal(
            f"To ask how unlucky that is, say {format_inline_code(f'only {received}')}.", "unlucky"
        )
        raise refusal.add_edits(TextEdit(spans["got"], "only got", "The chance of that few or fewer"))


def _validate_options(request: Request, probability: float, timer: DropTimer | None) -> None:
    if 0 < probability < MIN_DROP_PROBABILITY:
        raise Refusal(
            f"That drop is too rare to work out: the limit is {format_probability(MIN_DROP_PROBABILITY)}."
        )
    if not probability and not timer:
        raise Refusal("At 0% it never drops. Give a chance above 0, or a timer such as `pity=90`.")
    if request[ROLLS] > 1 and TRIES not in request and SINCE not in request:
        raise Refusal("`rolls` needs the number of kills, as in `drop 1/512 rolls=2 tries=300`.", ROLLS.name)
    if probability == 1 and request[SINCE] and not timer:
        raise Refusal("You can't be dry at all: the drop is certain.", SINCE.name)
    if (confidence := request[SURE]) is not None and not (
        0 < confidence <= _MAX_CONFIDENCE or confidence == 1
    ):
        raise Refusal(
            f"`sure` is above 0 and at most {format_input_probability(_MAX_CONFIDENCE, 6)}, or 100%.",
            SURE.name,
        )
    if request[GUARANTEED] and FEATURED not in request and request[NEED] > 1:
        raise Refusal(
            "`guaranteed` needs `featured=`: the chance that a later drop is the wanted one.", GUARANTEED.name
        ).add_edits(request.build_query().set_option(FEATURED.name, "50%").to_suggestion("With a 50/50"))


def _describe_assumptions(
    request: Request, probability: float, timer: DropTimer | None, assumption: str
) -> list[str]:
    assumptions = [f"{format_input_probability(probability)} a try", assumption]
    if between := request[BETWEEN]:
        span = f"drops on a try from {between[0]:,} to {between[1]:,}, each as likely"
        assumptions[0] = join_footer(span, f"beside a plain {assumptions[0]}")
    if request[ROLLS] > 1:
        assumptions.append(f"{request[ROLLS]:,} rolls a kill, and each roll is a try")
    if STEP in request:
        assumptions.append(
            f"{format_percentage_points(request[STEP])} more on each try from try {request[SOFT]:,}"
        )
    if pity := request[PITY]:
        assumptions.append(f"certain on try {pity:,}")
    if timer and (request[NEED] > 1 or FEATURED in request):
        assumptions.append("the count restarts at each drop")
    if FEATURED in request:
        assumptions.append(
            f"{format_input_probability(request[FEATURED])} of "
            f"drops are the wanted one, as is any after a wrong one"
        )
    if request[GUARANTEED]:
        assumptions.append("the next drop is the wanted one")
    if (dry_count := request[SINCE]) is not None:
        assumptions.append(f"{format_count(dry_count, 'try', 'tries')} since the last drop")
    return assumptions


COMMAND = Command(
    name="drop",
    topic=Topic.LUCK,
    aliases=("drops", "loot", "gacha"),
    summary="How many tries a rare drop takes, with or without a pity timer",
    usage="CHANCE",
    parse=_parse_query,
    options=(NEED, TRIES, ROLLS, DRY, SURE, SINCE, BETWEEN, PITY, SOFT, STEP, FEATURED, GUARANTEED),
    examples=(
        Example("drop 1/128 300 kills", "the chance of having it, or of still being dry"),
        Example("drop 10% need=10", "collecting ten"),
        Example("drop between=50-150", "a bounded drop"),
        Example("drop 0.6% soft=74 step=6% pity=90 since=40", "a pity timer, 40 tries in"),
        Example("drop 0.6% pity=90 50/50 tries=120", "when half of the drops are the wrong one"),
    ),
)
