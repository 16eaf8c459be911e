"""Parsing one side of a check line: its parameters as options, and the value of each."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oddsmith.engine.dice.ranges import BoundsEvaluator
from oddsmith.engine.dice.trees import has_own_dice
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.checks.binding import rolls_percentile_dice
from oddsmith.queries.catalog.checks.labels import is_known_label, iter_label_tokens, refuse_opposition_words
from oddsmith.queries.catalog.checks.normalizer import AMOUNT_KINDS, CheckNormalizer
from oddsmith.queries.catalog.checks.parameters import Parameter, ParameterValue
from oddsmith.queries.catalog.checks.schema import Check
from oddsmith.queries.catalog.checks.words import build_check_vocabulary, format_switch_name
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.dice_counts import check_bonus_as_count
from oddsmith.queries.parsing.argument_types import Flag, Text
from oddsmith.queries.parsing.bound_query import OptionBinding, QueryItem
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.terms import Term, TermKind, parse_terms
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_kind_at,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    tokenize,
    unquote,
)
from oddsmith.queries.parsing.vocabulary import NO_VOCABULARY
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span, TextEdit

_SUM_OR_DICE = re.compile(r"d[0-9%f({]|.[+-].|^[+-][^\W\d]", re.IGNORECASE)
_SPAN = re.compile(r"[0-9]+-[0-9]+")
_BETWEEN_DICE = re.compile(r"[ ,;]+\+?(?=[0-9]*d[0-9])", re.IGNORECASE)
_PERCENTAGE = re.compile(r"[^d]*%", re.IGNORECASE)
# A percentile skill's range reaches at least this value.
_MIN_PERCENTILE_LIMIT = 90


class ParameterType(Text):
    """The argument type of a check parameter. Its text is parsed after any further terms are appended."""

    def __init__(self, parameter: Parameter, additive_parameter: Parameter | None, has_or_more: bool) -> None:
        """`has_or_more` is whether the check declares which of its parameters take `3+`."""
        super().__init__(f"something like {format_inline_code(parameter.example)}")
        self._parameter, self._additive_parameter = parameter, additive_parameter
        self._has_or_more = has_or_more

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` can start a value of the parameter."""
        parameter, additive_parameter = self._parameter, self._additive_parameter
        if token.kind is TokenKind.NUMBER and token.text.endswith("+"):
            return parameter.or_more or (
                parameter.shared and parameter.kind == "number" and not self._has_or_more
            )
        if parameter.or_more and token.is_signed:
            return False
        if parameter.kind == "pool" and not parameter.opposes:
            return token.kind is TokenKind.DICE
        if parameter.kind != "number":
            return token.kind in AMOUNT_KINDS and not token.is_signed
        if token.is_signed and additive_parameter and additive_parameter.adds and parameter.low >= 0:
            # It is an added term, as in `2 dice +1`.
            return False
        if token.kind is TokenKind.DICE:
            return _extract_dice_count(parameter, token.text) is not None or (
                token.is_signed and parameter is additive_parameter
            )
        is_percentage = token.kind is TokenKind.PROBABILITY and token.text.endswith("%")
        return is_percentage or token.kind in (TokenKind.NUMBER, TokenKind.SPAN)

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index after the value at `start`. A pool takes all adjacent dice, as in `d8 d8, d6`."""
        end = super().find_value_end(tokens, start, stop)
        while self._parameter.kind == "pool" and tokens[start].kind is TokenKind.DICE:
            following = end + 1 if get_kind_at(tokens, end) is TokenKind.COMMA else end
            if following >= stop or tokens[following].kind is not TokenKind.DICE:
                break
            end = super().find_value_end(tokens, following, stop)
        return end


def _extract_dice_count(parameter: Parameter, text: str) -> str | None:
    """Return the `3` of a `text` such as `3d6` if `parameter` counts dice of that size, or else None."""
    count, _, size = text.lower().removesuffix("s").partition("d")
    return count if size == str(parameter.counted_die_size) and count.lstrip("+-").isdigit() else None


def _parse_parameter_value(
    parameter: Parameter, summands: Sequence[Tokens], check: Check, catalog: Catalog
) -> ParameterValue:
    """Return the value of `parameter` of `check`, which is the sum of `summands`."""
    texts = [unquote(join_tokens(tokens)) for tokens in summands]
    for text in filter(_PERCENTAGE.fullmatch, texts):
        if not (parameter.high >= _MIN_PERCENTILE_LIMIT and rolls_percentile_dice(check, catalog)):
            message = f"In {check.title}, {format_inline_code(parameter.name)} is not a percentage."
            raise Refusal(f"{message} I can't solve for a chance of {format_inline_code(text)} yet.", text)
    check_bonus_as_count(summands[0], catalog)
    try:
        return _parse_sum(parameter, texts, catalog)
    except Refusal as refusal:
        raise refusal.relocate_edits(texts[0], get_span(summands[0])) from None


def _parse_sum(parameter: Parameter, terms: list[str], catalog: Catalog) -> ParameterValue:
    text = "".join(_extract_dice_count(parameter, term) or term for term in terms)
    if parameter.kind == "pool":
        return _BETWEEN_DICE.sub("+", text)
    if parameter.kind == "dice" and not parameter.has_range:
        return text
    if parameter.shared or parameter.or_more:
        text = text.removesuffix("+")
    if len(terms) == 1 and _SPAN.fullmatch(text):
        range_text = text.replace("-", "..")
        raise Refusal(f"Write a range as {format_inline_code(range_text)}.", text).add_edits(
            TextEdit(Span.from_text(text), range_text)
        )
    if parameter.kind == "die" or not _SUM_OR_DICE.search(text):
        return parameter.parse_value(text)
    expression = DiceScope(catalog).parse(text)
    if expression.comment:
        raise Refusal(f"I don't understand {format_inline_code(expression.comment)}.", expression.comment)
    low, high = BoundsEvaluator({}, strict=True).compute_bounds(expression.node)
    if not has_own_dice(expression.node):
        return parameter.parse_value(str(int(low)))
    if any(math.isfinite(bound) and not parameter.low <= bound <= parameter.high for bound in (low, high)):
        limits = f"{parameter.low:,} to {parameter.high:,}"
        raise Refusal(
            f"{format_inline_code(parameter.name)} takes {limits}, "
            f"and {format_inline_code(text)} can fall outside that.",
            text,
        )
    return text.removeprefix("+")


class CheckSetup(NamedTuple):
    """A check, and the arguments that a line gives its parameters."""

    check: Check
    arguments: Mapping[str, ParameterValue]
    label: str = ""

    def export_values(self) -> dict[str, ParameterValue]:
        """Return every parameter's value. Raise `Refusal` if one without a default is missing."""
        values = {}
        for name, parameter in self.check.parameters.items():
            value = self.arguments.get(name, parameter.default)
            if value is None:
                example = format_inline_code(f"{self.check.quoted_name} {parameter.example}")
                raise Refusal(f"{self.check.title} needs {format_inline_code(name)}, as in {example}.")
            values[name] = value
        return values

    def format_arguments(self) -> list[str]:
        """Return the text of each explicit argument, and of each default that describes the task."""
        parts = []
        for name, value in self.export_values().items():
            parameter = self.check.parameters[name]
            if parameter.kind == "flag":
                if value or parameter.default:
                    parts.append(name if value else f"{name}=no")
            elif name in self.arguments or (value and _is_default_shown(parameter)):
                parts.append(f"{name}={parameter.format_value(value)}")
        return parts

    @property
    def canonical_text(self) -> str:
        """The check's name and arguments, in canonical form."""
        # A first parameter that adds is the roller's bonus, so its default is an assumption to show.
        first_names = [name for name in self.check.positional_names[:1] if self.check.parameters[name].adds]
        assumed = {name: self.export_values()[name] for name in first_names}
        setup = self._replace(arguments={**assumed, **self.arguments})
        return " ".join([self.check.quoted_name, *setup.format_arguments()])

    def list_query_items(self) -> list[QueryItem]:
        """Return the check's name, the quoted label and a binding for each argument, in declared order."""
        label = self.label.replace('"', "")
        operands = [self.check.quoted_name, f'"{label}"' if label else ""]
        items: list[QueryItem] = [*parse_terms(tokenize(" ".join(["", *operands])))]
        for name, parameter in self.check.parameters.items():
            if name in self.arguments:
                value = self.arguments[name]
                text = parameter.format_value(value)
                # A sum that starts with a saved die is recognized by its sign.
                needs_sign = parameter.has_range and isinstance(value, str) and not _SUM_OR_DICE.search(text)
                items.append(OptionBinding(name, f"+{text}" if needs_sign else text))
        return items

    def get_roller_arguments(self) -> dict[str, ParameterValue]:
        """Return the arguments that are neither switches nor shared between sides."""
        parameters = self.check.parameters
        return {
            name: value
            for name, value in self.arguments.items()
            if not (parameters[name].is_switch or parameters[name].shared)
        }


def _is_default_shown(parameter: Parameter) -> bool:
    return not parameter.is_switch and (parameter.shared or parameter.kind != "number")


class ParsedSide(NamedTuple):
    """One parsed side of a check line, with the tokens that it came from."""

    setup: CheckSetup
    # The normalized tokens.
    tokens: Tokens
    # The index in `tokens` at which each parameter's value starts. Switches are excluded.
    value_indexes: Mapping[str, int]
    # The words of its label that the check does not declare.
    unknown_words: Tokens

    def is_positional_number(self, name: str) -> bool:
        """Return whether the value of `name` is an unsigned number that was bound by position alone."""
        index, check = self.value_indexes[name], self.setup.check
        token = self.tokens[index]
        if (
            token.kind is not TokenKind.NUMBER
            or token.is_signed
            or get_text_at(self.tokens, index - 1) == "="
        ):
            return False
        option_keywords = build_check_vocabulary(check.keywords).option_keywords
        keywords = {name}.union(
            *(
                words
                for words, meanings in option_keywords.items()
                if any(meaning.option_name == name for meaning in meanings)
            )
        )
        return keywords.isdisjoint(get_text_at(self.tokens, index + offset) for offset in (-2, -1, 1))


def parse_side(check: Check, tokens: Tokens, catalog: Catalog) -> ParsedSide:
    """Bind `tokens` to the parameters of `check`, and return the side with its label."""
    vocabulary = NO_VOCABULARY
    if not _is_canonical(tokens, check):
        vocabulary = build_check_vocabulary(check.keywords)
        tokens = CheckNormalizer(check, catalog).normalize(tokens)
    additive_parameter = _find_additive_parameter(check)
    options = _build_options(check, additive_parameter)
    arguments = Arguments(tokens, options.values(), vocabulary, in_order=True)
    values: dict[str, ParameterValue] = {}
    summands: dict[str, list[Tokens]] = {}
    for name, parameter in check.parameters.items():
        option, switch = options[name], options.get(format_switch_name(name))
        if switch and arguments[switch]:
            if option in arguments:
                raise Refusal(f"{format_inline_code(name)} is given twice.")
            values[name] = 1
        elif option in arguments and parameter.kind == "flag":
            values[name] = int(bool(arguments[option]))
        elif option in arguments:
            summands[name] = [arguments.get_value_tokens(option)]
    for term in arguments.unbound_terms:
        if additive_parameter and _is_summand(term, additive_parameter, arguments.tokens):
            summands.setdefault(additive_parameter.name, []).append(term.tokens)
            arguments.discard_terms([term])
    refuse_opposition_words(arguments.tokens, check)
    labels = list(iter_label_tokens(arguments.unbound_terms, tokens, check, catalog))
    for name, parts in summands.items():
        values[name] = _parse_parameter_value(check.parameters[name], parts, check, catalog)
    starts = [token.start for token in tokens]
    value_indexes = {name: _find_token_index(starts, parts[0][0]) for name, parts in summands.items()}
    label = " ".join(token.text.strip("[]\"'") for token in labels)
    unknown_words = [
        token for token in labels if token.kind is TokenKind.WORD and not is_known_label(token.text, check)
    ]
    side = ParsedSide(CheckSetup(check, values, label), tokens, value_indexes, unknown_words)
    _refuse_labelled_numbers(side, labels)
    return side


def _is_summand(term: Term, parameter: Parameter, tokens: Tokens) -> bool:
    """Return whether `term`, one of the unbound `tokens`, adds to `parameter`. Dice add to any number."""
    first = term.tokens[0]
    if term.kind is not TermKind.BONUS or len(term.tokens) > 1 or is_joined(tokens, tokens.index(first)):
        return False
    return parameter.adds or first.kind is TokenKind.DICE


def _build_options(check: Check, additive_parameter: Parameter | None) -> dict[str, Option[object]]:
    """Return an option for each parameter of `check`, the positional ones first."""
    has_or_more = any(parameter.or_more for parameter in check.parameters.values())
    options: dict[str, Option[object]] = {}
    for name in dict.fromkeys((*check.positional_names, *check.parameters)):
        parameter = check.parameters[name]
        argument_type = (
            Flag() if parameter.kind == "flag" else ParameterType(parameter, additive_parameter, has_or_more)
        )
        options[name] = Option(name, argument_type, "", None, is_positional=name in check.positional_names)
    for name in map(format_switch_name, check.keywords.counted_switches):
        options[name] = Option(name, Flag(), "", None)
    return options


def _is_canonical(tokens: Tokens, check: Check) -> bool:
    """Return whether `tokens` are only numbers, switches and `name=`, so that no vocabulary is needed."""
    switches = [name for name, parameter in check.parameters.items() if parameter.kind == "flag"]
    return all(
        token.kind is TokenKind.NUMBER
        or token.text in ("=", *switches)
        or (token.text in check.parameters and get_text_at(tokens, index + 1) == "=")
        for index, token in enumerate(tokens)
    )


def _find_additive_parameter(check: Check) -> Parameter | None:
    """Return the parameter that further terms add to: one with `adds`, else the first positional number."""
    candidates = [
        parameter
        for parameter in check.parameters.values()
        if parameter.kind == "number" and not parameter.or_more
    ]
    candidates = [
        parameter for parameter in candidates if parameter.adds or parameter.name in check.positional_names
    ]
    return max(candidates, key=lambda parameter: parameter.adds, default=None)


def _find_token_index(starts: list[int], token: Token) -> int:
    """Return the index in `starts` of the token that contains `token`, such as `dc15` for `15`."""
    return max(index for index, start in enumerate(starts) if start <= token.start)


def _refuse_labelled_numbers(side: ParsedSide, labels: Tokens) -> None:
    """Raise `Refusal` for `2 willpower`, whose number would be bound to the next positional parameter."""
    words = {token.start: token for token in labels if token.kind is TokenKind.WORD}
    later_positionals = side.setup.check.positional_names[1:]
    if not words or not any(
        side.is_positional_number(name) for name in later_positionals if name in side.value_indexes
    ):
        return
    for name, index in side.value_indexes.items():
        adjacent_tokens = side.tokens[max(index - 1, 0) : index + 2]
        word = next((words[token.start] for token in reversed(adjacent_tokens) if token.start in words), None)
        if word and name in later_positionals:
            number, label = map(format_inline_code, (side.tokens[index].text, word.text))
            refusal = Refusal(f"I can't tell what the {number} beside {label} is.", word.text)
            raise refusal.add_edits(TextEdit(word.span, name, f"As {name}"))
