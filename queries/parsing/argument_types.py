"""The types of option values: which tokens each type accepts, and how it parses them."""

import re
from collections.abc import Mapping, Sequence

from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_kind_at,
    is_joined,
    split_words,
    unquote,
)
from oddsmith.queries.responses.errors import Refusal, build_unknown_word_error
from oddsmith.queries.responses.formatting import format_inline_code, format_number, join_with_conjunction
from oddsmith.queries.responses.spans import Span

_DIGITS = re.compile(r"[+-]?[0-9]{1,30}")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_DOTTED_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(\.[0-9]{3})+")
_DECIMAL = re.compile(r"[+-]?([0-9]{1,30}([.,][0-9]{1,320})?|[.,][0-9]{1,320})")


def parse_number(text: str) -> float | None:
    """Return the value of `text`, or None if it is not a number.

    `1,000` is 1000, `0,6` is 0.6, `1/4` is 0.25 and `2k` is 2000.
    """
    if _DIGITS.fullmatch(text):
        return float(text)
    numerator_text, slash, denominator_text = text.partition("/")
    if slash:
        numerator, denominator = (
            _parse_decimal(numerator_text.strip()),
            _parse_integer_text(denominator_text.strip()),
        )
        return numerator / denominator if numerator is not None and denominator else None
    return _parse_decimal(text)


def _parse_integer_text(text: str) -> float | None:
    """Parse `text` where an integer is expected, so that `1.000` is 1000."""
    is_dotted = "." in text and _DOTTED_THOUSANDS.fullmatch(text)
    return float(text.replace(".", "")) if is_dotted else parse_number(text)


def _parse_decimal(text: str) -> float | None:
    if text.endswith(("k", "K")) and _DECIMAL.fullmatch(text[:-1]):
        return round(float(text[:-1].replace(",", ".")) * 1000, 9)
    if _THOUSANDS.fullmatch(text):
        return float(text.replace(",", ""))
    return float(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else None


class ArgumentType[T]:
    """The base class of the types of option values."""

    # The type's name in help and refusals: "a whole number from 1 to 20".
    description: str
    choices: Sequence[str] = ()
    # The token kinds that can start a value without a preceding `name=`.
    token_kinds: tuple[TokenKind, ...] = (TokenKind.NUMBER, TokenKind.RANGE)
    # `3..5` is one value of this type, and not a range to sweep.
    takes_span = False

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` can start a value that has no preceding `name=`."""
        return token.kind in self.token_kinds

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index after the value that begins at `tokens[start]`.

        `stop` is the index of the next option keyword or `vs`.
        """
        end = start + 1
        while (
            end < stop and not tokens[end].gap and (is_joined(tokens, end) or is_comma_in_number(tokens, end))
        ):
            end += 2 if tokens[end].kind is TokenKind.COMMA else 1
        return end

    def parse(self, text: str, name: str) -> T:
        """Return the value of `text`, or raise a `Refusal` that refers to the argument as `name`."""
        raise NotImplementedError

    def build_error(self, text: str, name: str) -> Refusal:
        """Return the refusal of `text` as the value of the argument `name`."""
        message = f"{format_inline_code(name)} takes {self.description}, not {format_inline_code(text)}."
        return build_unknown_word_error(message, text, Span.from_text(text), self.choices)


def is_comma_in_number(tokens: Tokens, index: int) -> bool:
    """Return whether `tokens[index]` is a comma with a digit directly on each side."""
    return (
        0 < index < len(tokens) - 1
        and tokens[index].text == ","
        and not (tokens[index].gap or tokens[index + 1].gap)
        and (tokens[index - 1].text[-1] + tokens[index + 1].text[0]).isdigit()
    )


class Integer(ArgumentType[int]):
    """An integer in [`minimum`, `maximum`]."""

    def __init__(self, minimum: int, maximum: int) -> None:
        self.minimum, self.maximum = minimum, maximum
        self.description = f"a whole number from {minimum:,} to {maximum:,}"

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is a number. It may be signed only if `minimum` is negative."""
        return super().can_start_with(token) and (self.minimum < 0 or not token.is_signed)

    def parse(self, text: str, name: str) -> int:
        """Parse `text` as an integer within the bounds."""
        value = _parse_integer_text(text)
        if value is None or not self.minimum <= value <= self.maximum or value % 1:
            raise self.build_error(text, name)
        return int(value)


class DieSize(Integer):
    """The number of faces of a die: `6` or `d6`."""

    token_kinds = (TokenKind.NUMBER, TokenKind.RANGE, TokenKind.DICE)

    def __init__(self, minimum: int, maximum: int) -> None:
        super().__init__(minimum, maximum)
        self.description = f"a die from d{minimum} to d{maximum}"

    def parse(self, text: str, name: str) -> int:
        """Parse `text`, without its `d` or `1d` prefix, as an integer within the bounds."""
        try:
            return super().parse(re.sub(r"^1?[dD]", "", text), name)
        except Refusal:
            raise self.build_error(text, name) from None


class RealNumber(ArgumentType[float]):
    """A real number in [`minimum`, `maximum`]."""

    def __init__(self, minimum: float, maximum: float) -> None:
        self.minimum, self.maximum = minimum, maximum
        self.description = f"a number from {format_number(minimum)} to {format_number(maximum)}"

    def parse(self, text: str, name: str) -> float:
        """Parse `text` as a number within the bounds."""
        value = parse_number(text)
        if value is None or not self.minimum <= value <= self.maximum:
            raise self.build_error(text, name)
        return value


class Probability(ArgumentType[float]):
    """A probability in [0, 1], written as `85`, `85%`, `0.5%` or `1/6`. A bare number is a percentage."""

    description = "a chance from 0 to 100%, such as 85 or 1/6"
    token_kinds = (TokenKind.NUMBER, TokenKind.RANGE, TokenKind.PROBABILITY)

    def parse(self, text: str, name: str) -> float:
        """Parse `text` as a percentage or a fraction, and return the probability."""
        value = parse_number(text.removesuffix("%").strip())
        if value is not None and ("/" not in text or text.endswith("%")):
            value /= 100
        if value is None or not 0 <= value <= 1:
            raise self.build_error(text, name)
        return value


class Choice(ArgumentType[str]):
    """One word from `choices`, or a synonym of one."""

    def __init__(self, *choices: str, synonyms: Mapping[str, str] | None = None) -> None:
        self.choices = choices
        self.synonyms = synonyms or {}
        self.description = join_with_conjunction(choices, "or")

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is a choice or a synonym, and not a `NAME` token."""
        return token.kind is not TokenKind.NAME and token.text.lower() in (*self.choices, *self.synonyms)

    def parse(self, text: str, name: str) -> str:
        """Return the choice that `text` names."""
        word = self.synonyms.get(text.lower(), text.lower())
        if word not in self.choices:
            raise self.build_error(text, name)
        return word


class Flag(ArgumentType[bool]):
    """A boolean. The option's name alone means true."""

    description = "yes or no"
    choices = ("yes", "no")

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is `yes` or `no`."""
        return token.text.lower() in self.choices

    def parse(self, text: str, name: str) -> bool:
        """Parse `text` as a boolean."""
        if text.lower() in ("yes", "y", "true", "on", "1"):
            return True
        if text.lower() in ("no", "n", "false", "off", "0"):
            return False
        raise self.build_error(text, name)


class Text(ArgumentType[str]):
    """Text that the command parses itself, such as dice or a name."""

    token_kinds: tuple[TokenKind, ...] = (
        *(TokenKind.NUMBER, TokenKind.RANGE, TokenKind.SPAN),
        *(TokenKind.DICE, TokenKind.WORD, TokenKind.NAME),
    )

    def __init__(self, description: str) -> None:
        self.description = description

    def parse(self, text: str, name: str) -> str:
        """Return `text` without enclosing quotes."""
        return unquote(text)


class DiceText(Text):
    """Dice or a number. The value continues across the spaces in `2d6 + 3`."""

    token_kinds = (TokenKind.NUMBER, TokenKind.RANGE, TokenKind.SPAN, TokenKind.DICE)

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index after the arithmetic expression that begins at `tokens[start]`."""
        end = super().find_value_end(tokens, start, stop)
        while end < stop and tokens[end].kind is not TokenKind.COMMA:
            if tokens[end - 1].text[-1] not in "+-*/" and tokens[end].text not in ("+", "-", "*", "/"):
                break
            end = super().find_value_end(tokens, end, stop)
        # `once=2d6 +3` is one value, but in `once=2d6 +5 1d8` the `+5` starts an attack.
        signed_end = end
        while signed_end < stop and tokens[signed_end].is_signed:
            signed_end = super().find_value_end(tokens, signed_end, stop)
        is_last_value = all(token.kind is TokenKind.COMMA for token in tokens[signed_end:stop])
        return signed_end if is_last_value else end


class ListOf[T](ArgumentType[tuple[T, ...]]):
    """A list of 1 to `max_length` values of `item_type`."""

    def __init__(self, item_type: ArgumentType[T], max_length: int) -> None:
        self.item_type, self.max_length = item_type, max_length
        self.description = f"a list of up to {max_length:,}, each {item_type.description}"
        self.takes_span = item_type.takes_span

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` can start an item."""
        return self.item_type.can_start_with(token)

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the index after the list at `start`. It ends at the first space that follows no comma."""
        end = next_index = start
        while next_index < stop and (next_index == start or next_index > end):
            end = next_index = self.item_type.find_value_end(tokens, next_index, stop)
            while get_kind_at(tokens, next_index) is TokenKind.COMMA:
                next_index += 1
        return end

    def parse(self, text: str, name: str) -> tuple[T, ...]:
        """Split `text` at spaces and commas, and return the parsed items."""
        items = split_words(unquote(text))
        if not 0 < len(items) <= self.max_length:
            raise self.build_error(text, name)
        return tuple(self.item_type.parse(item, name) for item in items)
