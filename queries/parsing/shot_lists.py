"""The grammar of shot lists: `85 75`, `3x85`, `85% x3`, `90/75/60`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from oddsmith.engine.limits import check_limit
from oddsmith.queries.parsing.argument_types import ListOf, Probability, is_comma_in_number
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.parsing.probabilities import (
    AS_FRACTION_DESCRIPTION,
    MISS_PROBABILITY_MARKER,
    convert_fraction_to_percent,
    format_complement,
    is_bare_number,
    is_integer_up_to,
    is_marker,
    is_numeric,
    parse_list_terms,
)
from oddsmith.queries.parsing.terms import Term, TermKind, validate_counts
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, join_tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_count, format_inline_code
from oddsmith.queries.responses.spans import TextEdit

MAX_SHOTS = 10_000
# A bare number up to this is more likely a shot count than a percentage. From `_MIN_TYPICAL_HIT_PERCENT` up,
# it is more likely a percentage.
MAX_LIKELY_SHOT_COUNT = 10
_MIN_TYPICAL_HIT_PERCENT = 30
# Dozens of shots at a lower percentage are implausible.
_MIN_PLAUSIBLE_HIT_PERCENT = 5
# The vocabulary's canonical forms.
SHOTS_WORD, HIT_WORD, MISS_WORD = "shots", "hit", "miss"
# It follows the number in `of N`, which is a shot count in `2 of 3 65` but a percentage in `1 of 80 70`.
_AMBIGUOUS_COUNT_MARKER = "ambiguous-count"
_CONNECTIVES = (";", "/", "&", ":", "in", SHOTS_WORD)


class _Count(NamedTuple):
    copies: int
    # The position of the probability: after `3x`, before `x3`, and on either side of `3 shots`.
    probability_side: Literal["after", "before", "beside"]


class ShotGroup(NamedTuple):
    """The input `text` of a probability, and the number of `copies` of the shot that has it."""

    text: str
    copies: int = 1

    @property
    def swapped(self) -> ShotGroup:
        """The group with its count and its percentage exchanged."""
        return ShotGroup(str(self.copies), int(self.text))

    def format(self) -> str:
        """Return the group in canonical form, such as `3x85%`."""
        probability = f"{self.text}%" if is_bare_number(self.text) else self.text
        return probability if self.copies == 1 else f"{self.copies}x{probability}"


class ShotAlternative(NamedTuple):
    """The `groups` of another interpretation of a shot list, and a `description` of the difference."""

    groups: Sequence[ShotGroup]
    description: str


class ShotList(NamedTuple):
    """A parsed shot list. `probability_groups` has the hit probabilities of each of `groups`."""

    groups: Sequence[ShotGroup]
    probability_groups: Sequence[tuple[float, ...]]
    alternatives: Sequence[ShotAlternative]
    has_bare_number: bool

    @property
    def probabilities(self) -> list[float]:
        """The hit probability of each shot, in order."""
        return [probability for group in self.probability_groups for probability in group]

    def complement(self, marker_count: int) -> ShotList:
        """Return the list with each probability taken as that of a miss.

        Raise `Refusal` unless `marker_count`, the number of phrases that say so, is one for each group.
        """
        if marker_count != len(self.groups):
            raise Refusal("Which of those chances are to miss? Give each shot's chance to hit.")
        groups = [
            ShotGroup(format_complement(probabilities[0]), len(probabilities))
            for probabilities in self.probability_groups
        ]
        return ShotList(groups, _expand_groups(groups, "chance"), (), self.has_bare_number)


def format_shot_groups(groups: Sequence[ShotGroup], separator: str = " ") -> str:
    """Return `groups` in canonical form, joined by `separator`."""
    return separator.join(group.format() for group in groups)


def parse_shot_terms(tokens: Tokens) -> list[Term]:
    """Return the terms of the shot list `tokens`, without the commas between its items."""
    return parse_list_terms(tokens, _is_decimal_comma)


def parse_shot_list(arguments: Arguments, terms: Sequence[Term], name: str) -> ShotList:
    """Parse `terms`, which are unbound in `arguments`, as the shot list called `name` in a refusal."""
    validate_counts(terms)
    operands = [term for term in terms if not is_marker(term, MISS_PROBABILITY_MARKER)]
    groups, alternatives = _choose_interpretation(list(_iter_items(arguments, operands)))
    tokens = arguments.tokens
    if len(tokens) == 3 and is_comma_in_number(tokens, 1) and len(tokens[2].text) == 1:
        decimal_group = ShotGroup(join_tokens(tokens).replace(",", "."))
        alternatives.append(ShotAlternative([decimal_group], "With a decimal comma"))
    check_limit(sum(group.copies for group in groups), MAX_SHOTS, "shots")
    has_bare_number = any(is_bare_number(group.text) for group in groups)
    shot_list = ShotList(groups, _expand_groups(groups, name), alternatives, has_bare_number)
    marker_count = len(terms) - len(operands)
    return shot_list.complement(marker_count) if marker_count else shot_list


def _expand_groups(groups: Sequence[ShotGroup], name: str) -> list[tuple[float, ...]]:
    return [(Probability().parse(group.text, name),) * group.copies for group in groups]


def _is_decimal_comma(tokens: Tokens, index: int) -> bool:
    """Return whether the comma at `index` is that of `72,5%` or `0,85`, and not of a list like `72,50`."""
    if is_comma_in_number(tokens, index + 2) or is_comma_in_number(tokens, index - 2):
        return False
    integer_part, decimals = tokens[index - 1].text, tokens[index + 1].text
    if decimals[0] == "0" and decimals[1:2].isdigit():
        return True
    return integer_part.isdigit() and decimals.endswith("%") and (integer_part == "0" or decimals[1] in " %")


def _iter_items(arguments: Arguments, terms: Sequence[Term]) -> Iterator[str | _Count]:
    """Yield the counts of `terms`, and the text of each probability."""
    for index, term in enumerate(terms):
        following = terms[index + 1] if index + 1 < len(terms) else None
        if term.kind is TermKind.COUNT:
            yield _Count(int(term.value_text), "after" if term.is_prefix_count else "before")
        elif following and _is_shot_count(term, following):
            yield _Count(int(term.text), "beside")
        elif is_numeric(term) and not term.text.startswith("+"):
            is_chained = any(other.text == "/" for other in terms[max(index - 1, 0) : index + 2])
            yield from _split_at_improper_slash(term.text, is_chained=is_chained)
        elif term.text.lower() not in _CONNECTIVES and not is_marker(term, _AMBIGUOUS_COUNT_MARKER):
            raise _build_operand_error(arguments, term)


def _is_shot_count(term: Term, following: Term) -> bool:
    if is_marker(following, _AMBIGUOUS_COUNT_MARKER):
        return is_integer_up_to(term.text, 10**9) and not _MIN_TYPICAL_HIT_PERCENT <= int(term.text) < 100
    return following.value == SHOTS_WORD and is_integer_up_to(term.text, 10**9)


def _split_at_improper_slash(text: str, *, is_chained: bool) -> list[str]:
    """Return the two probabilities of `90/75`, or `text` alone if it is a proper fraction or a number."""
    if "/" not in text:
        return [text]
    parts = [part.strip() for part in text.split("/")]
    is_improper = all(is_integer_up_to(part.rstrip("%"), 100) for part in parts) and (
        int(parts[0].rstrip("%")) >= int(parts[-1].rstrip("%")) > MAX_LIKELY_SHOT_COUNT
    )
    return parts if is_chained or is_improper else [text]


def _build_operand_error(arguments: Arguments, term: Term) -> Refusal:
    if term.text.startswith("+"):
        message = (
            f"Is {format_inline_code(term.text)} a chance or damage? Drop the `+`, or write `dmg=2d6+3`."
        )
        return Refusal(message, term.text).add_edits(
            TextEdit(term.span, f" {term.text[1:]}", "As another shot")
        )
    refusal = arguments.build_term_error(term)
    if term.value == "vs":
        query = BoundQuery("rapid", tuple(arguments.bound_options)).replace_operands(arguments.text)
        refusal.add_edits(query.to_suggestion("One shot against several"))
    is_span = term.tokens[0].kind is TokenKind.SPAN
    if is_span or term.kind is TermKind.ROLL:
        refusal.add_edits(TextEdit(term.span, f"dmg={term.text}", "As the damage of a hit"))
    if is_span:
        refusal.add_edits(TextEdit(term.span, term.text.replace("-", " "), "As two shots"))
    return refusal


def _choose_interpretation(items: list[str | _Count]) -> tuple[list[ShotGroup], list[ShotAlternative]]:
    """Return the most plausible grouping of `items`, and the others."""
    groups = _group_items(items)
    alternatives: list[ShotAlternative] = []
    if len(groups) == len(items) and all(map(_is_unambiguous_percent, groups)):
        return groups, alternatives
    if counted := _convert_small_numbers_to_counts(items):
        if any(isinstance(item, str) and is_bare_number(item) for item in counted):
            alternatives.append(ShotAlternative(_group_items(counted), "With the small number as a count"))
        else:
            alternatives.append(ShotAlternative(groups, "With the small number as a chance"))
            groups = _group_items(counted)
    _refuse_unmarked_count(groups)
    if any(_is_count_swapped(group) and int(group.text) >= _MIN_PLAUSIBLE_HIT_PERCENT for group in groups):
        alternatives.append(ShotAlternative(groups, "With the first number as the count"))
    groups = [group.swapped if _is_count_swapped(group) else group for group in groups]
    for reinterpret in (_swap_count_and_percent, _split_at_comma, _split_at_slash):
        if alternative := _reinterpret_groups(groups, reinterpret):
            alternatives.append(alternative)
    fraction_groups = [
        ShotGroup(percent_text, group.copies)
        for group in groups
        if (percent_text := convert_fraction_to_percent(group.text))
    ]
    if fraction_groups and len(fraction_groups) == len(groups):
        alternatives.append(ShotAlternative(fraction_groups, AS_FRACTION_DESCRIPTION))
    return groups, alternatives


def _reinterpret_groups(
    groups: Sequence[ShotGroup], reinterpret: Callable[[ShotGroup], ShotAlternative | None]
) -> ShotAlternative | None:
    """Return `groups` with `reinterpret` applied to each that it matches, or None if it matches none."""
    results = [reinterpret(group) for group in groups]
    if (first := next(filter(None, results), None)) is None:
        return None
    parts = (result.groups if result else [group] for group, result in zip(groups, results, strict=True))
    return ShotAlternative([group for part in parts for group in part], first.description)


def _group_items(items: Sequence[str | _Count]) -> list[ShotGroup]:
    """Return the groups that result from attaching each count in `items` to its probability."""
    counts = {index: item for index, item in enumerate(items) if isinstance(item, _Count)}
    groups = {index: ShotGroup(item) for index, item in enumerate(items) if isinstance(item, str)}
    last_index = len(items) - 1
    # In `3 shots 85 75 65` the count only states the length of the list.
    if list(counts.values()) == [_Count(len(groups), "beside")] and (0 in counts or last_index in counts):
        return list(groups.values())
    counted_indexes: set[int] = set()
    for index, (copies, probability_side) in counts.items():
        step = (
            -1
            if probability_side == "before" or (probability_side == "beside" and last_index in counts)
            else 1
        )
        target_index = index + step if 0 <= index + step <= last_index else index - step
        if target_index not in groups or target_index in counted_indexes or not copies:
            raise Refusal(f"Give the chance of those {format_count(copies, 'shot')}, as in `3x85`.")
        counted_indexes.add(target_index)
        groups[target_index] = groups[target_index]._replace(copies=copies)
    return list(groups.values())


def _convert_small_numbers_to_counts(items: Sequence[str | _Count]) -> list[str | _Count]:
    """Return `items` with each small number as a count, as in `3 85%`, or an empty list if invalid."""
    counted = [
        _Count(int(item), "beside")
        if isinstance(item, str) and is_integer_up_to(item, MAX_LIKELY_SHOT_COUNT - 1)
        else item
        for item in items
    ]
    if counted == items or not any(isinstance(item, str) for item in counted):
        return []
    try:
        _group_items(counted)
    except Refusal:
        return []
    return counted


def _is_unambiguous_percent(group: ShotGroup) -> bool:
    """Return whether `group` is an integer percentage that is too large to be a count."""
    digits = group.text.removesuffix("%")
    return is_integer_up_to(digits, 100) and int(digits) > MAX_LIKELY_SHOT_COUNT


def _refuse_unmarked_count(groups: Sequence[ShotGroup]) -> None:
    """Raise `Refusal` if `groups` mix small bare numbers with explicit percentages."""
    bare = [group.text for group in groups if is_bare_number(group.text) and group.copies == 1]
    is_all_small = all(is_integer_up_to(text, MAX_LIKELY_SHOT_COUNT - 1) and int(text) for text in bare)
    if bare and is_all_small and any("%" in group.text for group in groups):
        raise Refusal(
            f"What is {format_inline_code(bare[0])}? A chance needs its `%` here, and a count its `x`.",
            bare[0],
        )


def _is_count_swapped(group: ShotGroup) -> bool:
    """Return whether `group` has its count and percentage swapped, as in `85x2`, which is two shots."""
    return (
        is_integer_up_to(group.text, MAX_LIKELY_SHOT_COUNT)
        and int(group.text) > 0
        and _MIN_TYPICAL_HIT_PERCENT <= group.copies < 100
    )


def _swap_count_and_percent(group: ShotGroup) -> ShotAlternative | None:
    if not is_integer_up_to(group.text, 100) or not 0 < int(group.text) < group.copies < 100:
        return None
    return ShotAlternative([group.swapped], f"As {format_count(int(group.text), 'shot')} at {group.copies}%")


def _split_at_comma(group: ShotGroup) -> ShotAlternative | None:
    integer_part, comma, decimals = group.text.partition(",")
    if not comma or integer_part == "0" or decimals[0] == "0":
        return None
    return ShotAlternative([ShotGroup(integer_part, group.copies), ShotGroup(decimals)], "As two shots")


def _split_at_slash(group: ShotGroup) -> ShotAlternative | None:
    parts = group.text.replace(" ", "").split("/")
    if len(parts) != 2 or not all(
        is_integer_up_to(part, 99) and int(part) >= _MIN_TYPICAL_HIT_PERCENT for part in parts
    ):
        return None
    return ShotAlternative([ShotGroup(parts[0], group.copies), ShotGroup(parts[1])], "As two shots")


class ProbabilityList(ListOf[float]):
    """An option's list of probabilities, in which `3x85` is three items."""

    def __init__(self) -> None:
        super().__init__(Probability(), MAX_SHOTS)

    def parse(self, text: str, name: str) -> tuple[float, ...]:
        """Parse `text` as a non-empty shot list, and return its probabilities."""
        arguments = Arguments(text.strip("\"'"), ())
        probabilities = parse_shot_list(arguments, parse_shot_terms(arguments.tokens), name).probabilities
        if not probabilities:
            raise self.build_error(text, name)
        return tuple(probabilities)


def is_result_word(term: Term) -> bool:
    """Return whether `term` is `hit` or `miss`."""
    return term.text.lower() in (HIT_WORD, MISS_WORD)


def parse_hits_and_misses(arguments: Arguments, name: str) -> dict[str, ShotList]:
    """Return the shots of `arguments` under the keys `hit` and `miss`. `name` is theirs in a refusal.

    Both `hit 42 45 miss 40` and `42 45 hit 40 miss` are accepted.
    """
    terms = [term for term in parse_shot_terms(arguments.tokens) if term.text not in ("=", ":", ";")]
    for term in terms:
        if term.kind is TermKind.WORD and not is_result_word(term) and term.value not in _CONNECTIVES:
            raise arguments.build_unexpected_word_error(term.text, (HIT_WORD, MISS_WORD), term.span)
    runs = [(is_result, list(run)) for is_result, run in groupby(terms, is_result_word)]
    results = [term.text.lower() for term in terms if is_result_word(term)]
    shot_lists = [parse_shot_list(arguments, run, name) for is_result, run in runs if not is_result]
    if len(results) != len(shot_lists) or any(all(map(is_result_word, pair)) for pair in pairwise(terms)):
        raise Refusal("Say of each chance whether it hit or missed, as in `hit=42,45 miss=40,38`.")
    groups_by_result: dict[str, list[ShotGroup]] = {HIT_WORD: [], MISS_WORD: []}
    for result, shot_list in zip(results, shot_lists, strict=True):
        groups_by_result[result] += shot_list.groups
    check_limit(sum(len(shot_list.probabilities) for shot_list in shot_lists), MAX_SHOTS, "shots")
    has_bare_number = any(shot_list.has_bare_number for shot_list in shot_lists)
    return {
        result: ShotList(groups, _expand_groups(groups, name), (), has_bare_number)
        for result, groups in groups_by_result.items()
    }
