"""Parsing of inline shots for `fair`: tallies such as `85=20/25` or `90% hit 6 of 10`, or single shots."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oddsmith.engine.fairness.calibration import MAX_SHOTS
from oddsmith.queries.command import Request
from oddsmith.queries.commands.shared.shot_options import build_operand_query
from oddsmith.queries.importers.roll_logs.sheets import Sheet
from oddsmith.queries.importers.roll_logs.shot_columns import parse_result
from oddsmith.queries.importers.roll_logs.shot_log import ShotLog
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.probabilities import (
    BARE_NUMBER_NOTE,
    MISS_PROBABILITY_MARKER,
    NUMERIC_KINDS,
    format_complement,
    is_bare_number,
    is_marker,
    is_numeric,
    parse_list_terms,
    parse_probability,
)
from oddsmith.queries.parsing.shot_lists import (
    HIT_WORD,
    MISS_WORD,
    SHOTS_WORD,
    ShotGroup,
    parse_hits_and_misses,
)
from oddsmith.queries.parsing.terms import Term, TermKind
from oddsmith.queries.parsing.tokenizer import Tokens, get_kind_at, get_text_at
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

# The normalizer's canonical words, and the tally field that each result word counts.
OF_WORD, COIN_WORD = "of", "coin"
_FIELDS_BY_RESULT_WORD = {HIT_WORD: "hits", "hits": "hits", MISS_WORD: "misses", "misses": "misses"}
_KEYWORDS = (*_FIELDS_BY_RESULT_WORD, OF_WORD, SHOTS_WORD, COIN_WORD)
_SEPARATORS = (",", ";", ":", "=")
_COUNT = Integer(0, MAX_SHOTS)

# The source text of some of the fields `chance`, `hits`, `misses` and `shots`.
_Tally = dict[str, str]


class _Ratio(NamedTuple):
    numerator: str
    denominator: str
    term_count: int


def has_leading_tally(tokens: Tokens) -> bool:
    """Return whether `tokens` start with a tally, `85=20/25` or `85 20/25`, rather than a log row."""
    ratio_index = 2 if get_text_at(tokens, 1) in ("=", ":") else 1
    return (
        get_kind_at(tokens, 0) in NUMERIC_KINDS
        and any("/" in get_text_at(tokens, ratio_index + offset) for offset in (0, 2))
        and (get_kind_at(tokens, ratio_index) in NUMERIC_KINDS)
    )


def parse_single_shots(tokens: Tokens) -> Sheet | None:
    """Convert `tokens` such as `85 hit 65 miss` or `hit 85 miss 65` to a sheet.

    Return None if probabilities and results do not alternate.
    """
    cells = [token.text.lower() for token in tokens if token.text not in _SEPARATORS]
    first, second = cells[::2], cells[1::2]
    if not cells or len(first) != len(second) or {"hits", "misses"}.intersection(cells):
        return None
    for probabilities, results in ((first, second), (second, first)):
        if all(cell[0] in "0123456789." for cell in probabilities) and None not in map(parse_result, results):
            return Sheet("", enumerate(map(list, zip(probabilities, results, strict=True)), 1))
    return None


def parse_tallies(request: Request) -> ShotLog:
    """Parse the tallies in `request` into a log with one row for each."""
    terms = _list_tally_terms(request)
    has_coin = any(term.text.lower() == COIN_WORD for term in terms)
    terms = [term for term in terms if term.text.lower() != COIN_WORD]
    if not has_coin and _is_single_shot_list(terms):
        tallies = [
            {"chance": ShotGroup(group.text).format(), "hits": str(int(result == HIT_WORD)), SHOTS_WORD: "1"}
            for result, shot_list in parse_hits_and_misses(request, "chance").items()
            for group in shot_list.groups
            for _ in range(group.copies)
        ]
    else:
        tallies = _group_tallies(terms, has_coin)
    if has_coin:
        tallies = [{"chance": "50%"} | tally for tally in tallies]
    # A long list has many duplicates, so each distinct tally is decoded once.
    keys = [tuple(tally.items()) for tally in tallies]
    decoded_tallies = {key: _decode_tally(dict(key), request) for key in dict.fromkeys(keys)}
    probabilities, shots, hit_counts = zip(*map(decoded_tallies.__getitem__, keys), strict=True)
    rows = list(zip(tallies, hit_counts, shots, strict=True))
    request.query_builder = lambda: build_operand_query(
        request, " ".join(f"{tally['chance']}={hits}/{total}" for tally, hits, total in rows)
    )
    rule = BARE_NUMBER_NOTE if any(is_bare_number(tally["chance"]) for tally in tallies) else ""
    return ShotLog(np.array(probabilities), np.array(shots), np.array(hit_counts), rule)


def _list_tally_terms(request: Request) -> list[Term]:
    """Return the numbers and keywords of `request`, and each `=` that marks a number as a probability.

    The probability of a miss is replaced by its complement. Raise `Refusal` at any other term.
    """
    source_terms = parse_list_terms(request.tokens, _is_thousands_separator)
    terms: list[Term] = []
    for index, term in enumerate(source_terms):
        follows_number = index > 0 and is_numeric(source_terms[index - 1])
        if follows_number and is_marker(term, MISS_PROBABILITY_MARKER):
            miss_probability = parse_probability(terms[-1].text, "chance")
            terms[-1] = terms[-1]._replace(
                kind=TermKind.PROBABILITY,
                value=1 - miss_probability,
                text=format_complement(miss_probability),
            )
        elif is_numeric(term) or term.text.lower() in _KEYWORDS or (follows_number and term.text == "="):
            terms.append(term)
        elif term.text not in _SEPARATORS:
            raise request.build_term_error(term)
    has_miss_probability = any(is_marker(term, MISS_PROBABILITY_MARKER) for term in source_terms)
    if has_miss_probability and not any(term.text.lower() in _FIELDS_BY_RESULT_WORD for term in terms):
        raise Refusal("Say whether the count is of hits or of misses, as in `30% to miss, missed 12 of 20`.")
    return terms


def _is_thousands_separator(tokens: Tokens, index: int) -> bool:
    """Return whether the comma at `index` is that of `1,020/1,200`, and not of `85=8/9,100=5/5`."""
    digits = tokens[index + 1].text.partition("/")[0]
    return digits.isdigit() and len(digits) == 3 and get_text_at(tokens, index + 2) not in ("=", ":")


def _is_single_shot_list(terms: Sequence[Term]) -> bool:
    """Return whether `terms` are like `missed 85 90 hit 40`: probabilities by result, with no counts."""
    words = {term.text.lower() for term in terms if not is_numeric(term)}
    if not words or not words <= {HIT_WORD, MISS_WORD} or any("/" in term.text for term in terms):
        return False
    has_one_kind = len({term.kind for term in terms if is_numeric(term)}) == 1
    return has_one_kind and any(all(map(is_numeric, pair)) for pair in pairwise(terms))


def _group_tallies(terms: Sequence[Term], has_coin: bool) -> list[_Tally]:
    """Group `terms` into tallies, whose fields come in any order. A repeated field starts a new tally."""
    tallies: list[_Tally] = [{}]
    index = 0
    while index < len(terms):
        fields, term_count = _parse_fields_at(terms, index, tallies[-1], has_coin)
        combined = tallies[-1] | fields
        repeats_field = len(combined) < len(tallies[-1]) + len(fields)
        if repeats_field or (len(fields) > 1 and len(combined) - ("chance" in combined) > 2):
            tallies.append(fields)
        else:
            tallies[-1] = combined
        index += term_count
    return tallies


def _get_word_at(terms: Sequence[Term], index: int) -> str:
    return terms[index].text.lower() if index < len(terms) else ""


def _is_number_at(terms: Sequence[Term], index: int) -> bool:
    return index < len(terms) and terms[index].kind in (TermKind.NUMBER, TermKind.BONUS)


def _parse_fields_at(terms: Sequence[Term], index: int, tally: _Tally, has_coin: bool) -> tuple[_Tally, int]:
    """Return the tally fields that start at `index`, and the number of terms that they span."""
    word, next_word = _get_word_at(terms, index), _get_word_at(terms, index + 1)
    if next_word == "=":
        return {"chance": word}, 2
    if field := _FIELDS_BY_RESULT_WORD.get(word):
        if ratio := _parse_ratio_at(terms, index + 1):
            return {field: ratio.numerator, SHOTS_WORD: ratio.denominator}, ratio.term_count + 1
        if _is_number_at(terms, index + 1):
            return {field: next_word}, 2
    has_probability = has_coin or "chance" in tally
    ratio = _parse_ratio_at(terms, index)
    if ratio and not _is_probability_fraction(terms, index, tally, has_probability):
        end = index + ratio.term_count
        field = _FIELDS_BY_RESULT_WORD.get(_get_word_at(terms, end))
        if field and not _parse_ratio_at(terms, end + 1):
            return {field: ratio.numerator, SHOTS_WORD: ratio.denominator}, ratio.term_count + 1
        return {"hits": ratio.numerator, SHOTS_WORD: ratio.denominator}, ratio.term_count
    if _is_number_at(terms, index):
        if next_word == SHOTS_WORD:
            return {SHOTS_WORD: word}, 2
        is_counted = next_word in ("hits", "misses") or (has_probability and len(tally) < 3)
        if next_word in _FIELDS_BY_RESULT_WORD and is_counted and not _parse_ratio_at(terms, index + 2):
            return {_FIELDS_BY_RESULT_WORD[next_word]: word}, 2
    if word == OF_WORD and _is_number_at(terms, index + 1):
        return {SHOTS_WORD: next_word}, 2
    if word == SHOTS_WORD:
        return {}, 1
    if is_numeric(terms[index]):
        return {"chance": word}, 1
    raise Refusal(
        f"How many does {format_inline_code(word)} stand for? Write chance=hits/shots, as in `85=20/25`.",
        word,
    )


def _parse_ratio_at(terms: Sequence[Term], index: int) -> _Ratio | None:
    """Return the `6/10` or `6 of 10` at `index` of `terms`, or None."""
    text = _get_word_at(terms, index)
    if "/" in text and "%" not in text:
        count, _, total = text.partition("/")
        return _Ratio(count.strip(), total.strip(), 1)
    if (
        _is_number_at(terms, index)
        and _get_word_at(terms, index + 1) == OF_WORD
        and _is_number_at(terms, index + 2)
    ):
        return _Ratio(text, _get_word_at(terms, index + 2), 3)
    return None


def _is_probability_fraction(terms: Sequence[Term], index: int, tally: _Tally, has_probability: bool) -> bool:
    """Return whether the fraction at `index` is a probability, as the first of `1/6 3/30` is."""
    if "/" not in terms[index].text:
        return False
    if not has_probability and len(tally) >= 2:
        return True
    if has_probability and len(tally) < 3:
        return False
    next_word, second_word = _get_word_at(terms, index + 1), _get_word_at(terms, index + 2)
    has_count_word = not {next_word, second_word}.isdisjoint([*_FIELDS_BY_RESULT_WORD, SHOTS_WORD])
    probability_follows = (second_word if next_word in _FIELDS_BY_RESULT_WORD else next_word).endswith("%")
    return (has_count_word or bool(_parse_ratio_at(terms, index + 1))) and not probability_follows


def _decode_tally(tally: _Tally, request: Request) -> tuple[float, int, int]:
    """Return the probability, shot count and hit count of `tally`, or raise `Refusal`."""
    counts = {field: _COUNT.parse(text, field) for field, text in tally.items() if field != "chance"}
    if "chance" not in tally:
        raise Refusal("Give the chance that those shots showed, as in `85=20/25`.")
    if len(counts) < 2:
        raise _build_incomplete_tally_error(tally, counts, request)
    shots = counts.get(SHOTS_WORD, sum(counts.values()))
    hits = counts.get("hits", shots - counts.get("misses", 0))
    if not 0 <= hits <= shots or hits + counts.get("misses", shots - hits) != shots:
        raise Refusal(
            f"The counts at {format_inline_code(tally['chance'])} don't add up: "
            f"there are more hits or misses than shots, "
            "or too few. It is chance=hits/shots."
        )
    if not 0 < shots <= MAX_SHOTS:
        raise Integer(1, MAX_SHOTS).build_error(str(shots), SHOTS_WORD)
    return parse_probability(tally["chance"], "chance"), shots, hits


def _build_incomplete_tally_error(tally: _Tally, counts: dict[str, int], request: Request) -> Refusal:
    probability_text = tally["chance"]
    if not counts:
        return Refusal(
            f"{format_inline_code(probability_text)} has no result. "
            f"Write chance=hits/shots, such as `85=20/25`.",
            probability_text,
        )
    refusal = Refusal(
        f"Out of how many shots at {format_inline_code(probability_text)}? "
        f"Write chance=hits/shots, such as `85=20/25`."
    )
    if SHOTS_WORD not in counts:
        ((field, count),) = counts.items()
        query = build_operand_query(request, f"{probability_text}={count if field == 'hits' else 0}/{count}")
        refusal.add_edits(query.to_suggestion("If those were all the shots"))
    return refusal
