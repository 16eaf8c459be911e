"""Formatting of numbers and lists, shared by every reply."""

import math
from collections.abc import Iterable, Sequence

from oddsmith.engine.probability.clamping import MAYBE_IMPOSSIBLE

MIN_DISPLAYED_PROBABILITY = 1e-300
_RARE_THRESHOLD = 0.001
_ROUNDING_EPSILON = 1e-8


def format_percent(probability: float) -> str:
    """Return `probability` as a percentage for a table. Only 0 gives 0%, and only 1 gives 100%."""
    if probability <= 0:
        return "0%"
    if probability >= 1:
        return "100%"
    # Remove floating-point error, then round half to even, so that equal probabilities match and complements
    # sum to 100%.
    tenths = round(round(float(probability) * 1e10) / 1e7)
    if tenths == 0:
        return "<0.1%"
    return ">99.9%" if tenths == 1000 else f"{tenths // 10}.{tenths % 10}%"


def format_sampled_probability(probability: float, sample_count: int, *, is_whole: bool = False) -> str:
    """Format `probability` no finer than `sample_count` samples allow, and in whole percent if `is_whole`.

    An event that no sample showed may have a probability of 3 / `sample_count`, so that bounds both ends.
    """
    steps = 100 if is_whole or sample_count < 1_000 else 1_000
    bound = min(-(-3 * steps // sample_count), steps // 2)
    if probability < bound / steps:
        return f"<{100 * bound / steps:g}%"
    if probability > (steps - bound) / steps:
        return f">{100 * (steps - bound) / steps:g}%"
    return f"{probability:.0%}" if steps == 100 else format_percent(probability)


def format_whole_percent(probability: float) -> str:
    """Return `probability` as an integer percentage without the sign, for dense grids."""
    if 0 < probability < 1 and not 0.005 < probability < 0.995:
        return "<1" if probability < 0.5 else ">99"
    return f"{probability * 100:.0f}"


def format_probability(probability: float) -> str:
    """Return `probability` as a percentage, or as "1 in 6,400" if it is rare.

    `probability` must have a small relative error.
    """
    if not 0 < probability < _RARE_THRESHOLD:
        return format_percent(probability)
    if probability == MAYBE_IMPOSSIBLE:
        return "maybe never"
    if probability < MIN_DISPLAYED_PROBABILITY:
        return "<1e-300"
    reciprocal = 1 / probability
    return (
        f"1 in {reciprocal:,.0f}"
        if reciprocal < 1e9
        else f"1 in {reciprocal:.1e}".replace("e+0", "e").replace("e+", "e")
    )


def describe_frequency(probability: float) -> str:
    """Return `probability` as the end of a sentence: "70.5% of the time" or "1 time in 6,400"."""
    if probability == MAYBE_IMPOSSIBLE:
        return "too rarely to find, and may be impossible"
    if 0 < probability < MIN_DISPLAYED_PROBABILITY:
        return "with a chance of <1e-300"
    if 0 < probability < _RARE_THRESHOLD:
        return format_probability(probability).replace(" in ", " time in ")
    return f"{format_percent(probability)} of the time"


def format_fixed(value: float, decimals: int) -> str:
    """Return `value` with exactly `decimals` decimals, rounding half away from zero despite float error."""
    epsilon = math.copysign(_ROUNDING_EPSILON / 10**decimals, value)
    return f"{value + epsilon:,.{decimals}f}"


def format_number(value: float, decimals: int = 2) -> str:
    """Return `value` with at most `decimals` decimals and no trailing zeros: 33, 32.5, 12.24."""
    if isinstance(value, int):
        return f"{value:,}"
    text = format_fixed(value, decimals)
    text = text.rstrip("0").rstrip(".") if decimals else text
    return "0" if text == "-0" else text


def choose_round_step(minimum: float, *, is_integer: bool) -> float:
    """Return the smallest of 1, 2, 5, 10, 20... that is at least `minimum`.

    Unless `is_integer`, the sequence also includes 0.5, 0.2, 0.1 and so on.
    """
    power = 10.0 ** math.floor(math.log10(max(minimum, 1) if is_integer else minimum))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= minimum * (1 - 1e-9))


def format_range(low: int, high: int) -> str:
    """Return the range from `low` to `high` as text: "3", "3-5" or "-2 to 5"."""
    if low == high:
        return str(low)
    return f"{low} to {high}" if low < 0 else f"{low}-{high}"


def format_count(count: float, singular: str, plural: str = "") -> str:
    """Return `count` with the noun `singular` or `plural`, which defaults to `singular` plus "s"."""
    return f"{format_number(count)} {singular if count == 1 else plural or singular + 's'}"


def format_ordinal(rank: int) -> str:
    """Return `rank` as an ordinal, such as "2nd"."""
    suffix = "th" if 10 < rank % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank}{suffix}"


def join_with_conjunction(items: Iterable[str], conjunction: str = "and") -> str:
    """Join `items` with commas, and with `conjunction` before the last."""
    *leading_items, last_item = items
    return f"{', '.join(leading_items)} {conjunction} {last_item}" if leading_items else last_item


def join_with_limit(max_count: int, items: Sequence[str]) -> str:
    """Join the first `max_count` of `items`, followed by the number of omitted items."""
    return join_with_conjunction(
        [*items[:max_count], f"{len(items) - max_count:,} more"] if len(items) > max_count else items
    )


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` truncated with an ellipsis to at most `max_length` characters."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_inline_code(text: str, max_length: int = 80) -> str:
    """Return `text` as inline code on one line, truncated to `max_length` characters."""
    content = " ".join(truncate_text(text, max_length).replace("`", "'").split())
    return f"`{content or ' '}`"


def join_footer(*parts: str) -> str:
    """Join the non-empty `parts` into a footer, which states the interpretation and the assumptions."""
    return " · ".join(filter(None, parts))


def describe_required_roll(face: int, max_face: int = 20) -> list[str]:
    """Return a note that the die must show at least `face`, or no note unless 1 < `face` <= `max_face`."""
    return [f"You need {face} or more on the die."] if 1 < face <= max_face else []
