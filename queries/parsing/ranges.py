"""Ranges such as `10..20`, which may replace any integer in a line."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from oddsmith.queries.parsing.normalizer import NormalizedLine
from oddsmith.queries.parsing.option_binding import OptionBinder
from oddsmith.queries.parsing.options import Option, build_option_index
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, get_text_at, join_tokens, tokenize
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.sweep import SweepParameter

MAX_RANGES = 2
_PLACEHOLDER_NAMES = "NM"
_SEPARATORS = {"vs", "vs.", "versus", ",", ";", "or", "and"}
STANDARD_DIE_SIZES = (4, 6, 8, 10, 12, 20, 100)
_RANGE = re.compile(
    r"""\{[^{}]*\}|\[[^\[\]]*\]|"[^"]*"|\#.*  # Faces, labels and names hold no range.
    | (?<![\w.])d(?P<smallest>[0-9]{1,4})[ ]?\.\.\.?[ ]?d(?P<largest>[0-9]{1,4})(?![0-9])
    | (?<![0-9.])(?P<fewest>[0-9]{1,9})(?P<die>d[0-9]+)\.\.\.?(?P<most>[0-9]{1,9})(?P=die)(?![0-9])
    | (?P<sign>[+-]?)(?<![0-9.])(?P<low>[0-9]{1,3}(?:,000)+|[0-9]{1,16}k?)(?P<percent>%?)[ ]?\.\.\.?[ ]?
      (?P<high>[+-]?(?:[0-9]{1,3}(?:,000)+|[0-9]{1,16}(?:k\b)?))(?![0-9]|\.[0-9])(?P=percent)""",
    re.IGNORECASE | re.VERBOSE,
)


class ParsedRange(NamedTuple):
    """A range at the characters from `start` up to `end` of a line."""

    start: int
    end: int
    parameter: SweepParameter
    # The format string for a value that replaces the range.
    template: str
    # The name of the option that the range is bound to, if any.
    option_name: str = ""


class RangedLine(NamedTuple):
    """The text of a line, and the ranges in it."""

    text: str
    ranges: Sequence[ParsedRange]

    @property
    def parameters(self) -> list[SweepParameter]:
        """The swept parameters. Ranges of the same name vary together."""
        return list(
            {parsed_range.parameter.name: parsed_range.parameter for parsed_range in self.ranges}.values()
        )

    def link_ranges(self) -> RangedLine:
        """Return the line with its two ranges varying together, if two of its sides have the same range."""
        first, last = self.ranges[0], self.ranges[-1]
        between = {
            token.text.lower() for token in tokenize(self.text) if first.end <= token.start < last.start
        }
        if (
            first.option_name != last.option_name
            or first.parameter.values != last.parameter.values
            or not between & _SEPARATORS
        ):
            return self
        return self._replace(ranges=[first, last._replace(parameter=first.parameter)])

    @property
    def range_texts(self) -> list[str]:
        """The text of each range."""
        return [self.text[parsed_range.start : parsed_range.end] for parsed_range in self.ranges]

    def format_values(self, values: Sequence[int]) -> tuple[str, ...]:
        """Return the text that replaces each range. `values` has one value for each of `parameters`."""
        values_by_name = {item.name: value for item, value in zip(self.parameters, values, strict=True)}
        return tuple(item.template.format(values_by_name[item.parameter.name]) for item in self.ranges)

    @property
    def placeholder_text(self) -> str:
        """The line with a placeholder letter for each range that no option names."""
        return self.replace_ranges(
            f"({parsed_range.parameter.name})"
            if parsed_range.parameter.name in _PLACEHOLDER_NAMES
            else self.text[parsed_range.start : parsed_range.end]
            for parsed_range in self.ranges
        )

    def replace_ranges(self, replacements: Iterable[str]) -> str:
        """Return the line with one of `replacements` in place of each range."""
        pieces: list[str] = []
        position = 0
        for parsed_range, replacement in zip(self.ranges, replacements, strict=True):
            pieces += self.text[position : parsed_range.start], replacement
            position = parsed_range.end
        return "".join(pieces) + self.text[position:]


def find_ranges(line: NormalizedLine, options: Sequence[Option[object]]) -> RangedLine | None:
    """Return `line` with its ranges, or None if it has none.

    A range bound to one of `options` that accepts a span, such as damage, is a value and is not swept.
    """
    text = join_tokens(line.tokens)
    tokens = tokenize(text)
    bound_values = _bind_option_values(tokens, options, line)
    ranges: list[ParsedRange] = []
    for match in _RANGE.finditer(text):
        if match.lastgroup is None:
            continue
        option = _find_option(match, options, bound_values)
        if option and option.value_type.takes_span and match["low"] and text[match.start() - 1] != "(":
            continue
        if len(ranges) == MAX_RANGES:
            raise Refusal(f"A question can hold {MAX_RANGES} ranges at most.", match[0])
        used_names = [parsed_range.parameter.name for parsed_range in ranges]
        option_name = option.name if option else _find_preceding_name(match, tokens)
        name = next(name for name in (option_name, *_PLACEHOLDER_NAMES) if name and name not in used_names)
        ranges.append(_parse_range(match, name)._replace(option_name=option_name))
    return RangedLine(text, ranges) if ranges else None


def _bind_option_values(
    tokens: Tokens, options: Sequence[Option[object]], line: NormalizedLine
) -> Mapping[str, Tokens]:
    try:
        return OptionBinder(tokens, build_option_index(tuple(options)), line.vocabulary).values
    except Refusal:
        # Some commands accept an option more than once. A real error is raised again when the line is parsed.
        return {}


def _find_option(
    match: re.Match[str], options: Sequence[Option[object]], values: Mapping[str, Tokens]
) -> Option[object] | None:
    for option in options:
        value_tokens = values.get(option.name, ())
        if (
            value_tokens
            and value_tokens[0].start < match.end()
            and match.start() < value_tokens[-1].start + len(value_tokens[-1].text)
        ):
            return option
    return None


def _find_preceding_name(match: re.Match[str], tokens: Tokens) -> str:
    """Return the `dc` of `dc=5..30` at `match`, for an option that the command does not declare."""
    for index, token in enumerate(tokens):
        if token.start == match.start() and get_text_at(tokens, index - 1) == "=" and index > 1:
            return tokens[index - 2].text if tokens[index - 2].kind is TokenKind.WORD else ""
    return ""


def _parse_range(match: re.Match[str], name: str) -> ParsedRange:
    text, (start, end) = match.string, match.span()
    if match["smallest"]:
        low, high = sorted((int(match["smallest"]), int(match["largest"])))
        sizes = sorted({low, high, *(size for size in STANDARD_DIE_SIZES if low < size < high)})
        return ParsedRange(start, end, SweepParameter(name, sizes, "d{}"), "d{}")
    if match["fewest"]:
        low, high = sorted((int(match["fewest"]), int(match["most"])))
        return ParsedRange(start, end, SweepParameter(name, range(low, high + 1)), "{}" + match["die"])
    if text[end : end + 1].lower() == "d" and text[start - 1 : start].lower() == "d":
        raise Refusal(
            f"To vary dice, put the range in brackets, as in {format_inline_code('(1..6)d6')}.", match[0]
        )
    sign, follows_a_term = (
        match["sign"],
        start > 0 and (text[start - 1].isalnum() or text[start - 1] in ")}%"),
    )
    # In `d20-1..3` the minus is a subtraction, but in `d20-2..+3` it is the sign of the lower bound.
    if sign and follows_a_term and match["high"][0] not in "+-" and sign == "-":
        start, sign = start + 1, ""
    low, high = sorted(map(_parse_bound, (sign + match["low"], match["high"])))
    template = "{:+}" if sign == "+" or match["high"][0] == "+" or (sign and follows_a_term) else "{}"
    template += match["percent"]
    # `(1..6)d6` becomes `3d6`, without brackets, so that every parser treats it as plain dice.
    is_bracketed = start > 0 and text[start - 1] + text[end : end + 1] == "()" and low >= 0 and not sign
    adjacent_text = text[max(start - 2, 0) : max(start - 1, 0)] + text[end + 1 : end + 2]
    if (
        is_bracketed
        and not any(map(str.isdigit, adjacent_text))
        and not text[: start - 1].endswith(("abs", "ceil"))
    ):
        start, end = start - 1, end + 1
    return ParsedRange(start, end, SweepParameter(name, range(low, high + 1), template), template)


def _parse_bound(text: str) -> int:
    return int(text.lower().replace(",", "").replace("k", "000"))
