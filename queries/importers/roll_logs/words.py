"""Classification of a log's headings and cells by the word lists in `config/bundled/log_words.yaml`."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import cast

from oddsmith.config.entries import load_bundled_section

_WORD = re.compile(r"[^\W_]+")
# As in the heading `result (1 = miss)`.
_MEANING_OF_ONE = re.compile(r"\b1 ?= ?([a-z]+)")


@cache
def get_log_words(name: str) -> frozenset[str]:
    """Return the bundled word list called `name`."""
    return frozenset(cast("list[str]", load_bundled_section("log_words")[name].data))


@cache
def _get_roles(match_kind: str) -> dict[str, str]:
    roles = cast("dict[str, dict[str, list[str]]]", load_bundled_section("log_words")["roles"].data)
    return {words: role for role, lists in roles.items() for words in lists.get(match_kind, ())}


def split_log_words(text: str) -> list[str]:
    """Return the words of lower-case `text`, without punctuation. `%` and `#` become words."""
    return _WORD.findall(text.replace("%", " percent ").replace("#", " number "))


def get_exact_role(heading: str) -> str:
    """Return the role that the whole of `heading` names, or "" if it names none."""
    words = split_log_words(heading)
    # The 1 of `roll 1` is not a stop word: it distinguishes that column from `roll 2`.
    if len(words) == 2 and words[1].isdigit():
        return ""
    content_words = [word for word in words if word not in get_log_words("filler")]
    return _get_roles("is").get(" ".join(words)) or _get_roles("is").get(" ".join(content_words), "")


@lru_cache(maxsize=1024)
def infer_role(heading: str) -> str:
    """Return the role of the column with `heading`, or "" if its words are unknown."""
    words = set(split_log_words(heading))
    return get_exact_role(heading) or next(
        (role for word, role in _get_roles("has").items() if word in words), ""
    )


def contains_log_word(text: str, list_name: str) -> bool:
    """Return whether `text` contains any entry of the word list `list_name`, as whole words."""
    padded_text = f" {' '.join(split_log_words(text))} "
    return any(f" {entry} " in padded_text for entry in get_log_words(list_name))


@cache
def compile_advantage_pattern() -> re.Pattern[str]:
    """Return a case-insensitive pattern that finds the words for advantage in free text."""
    words = [word for word, role in _get_roles("has").items() if role == "advantage"]
    return re.compile(rf"\b(?:{'|'.join(words)})\b", re.IGNORECASE)


def is_miss_heading(heading: str) -> bool:
    """Return whether `heading` refers to misses, as `failed` and `miss chance` do."""
    if match := _MEANING_OF_ONE.search(heading):
        return match[1] in get_log_words("missing")
    mentions_miss = contains_log_word(heading, "missing") and not contains_log_word(heading, "hitting")
    return infer_role(heading) == "misses" or mentions_miss != contains_log_word(heading, "negating")


def is_summary_row(cells: Sequence[str]) -> bool:
    """Return whether `cells` are a spreadsheet's summary row, or the separator under a table's header."""
    nonempty_cells = [text for text in cells if text]
    is_separator = bool(nonempty_cells) and all(
        "---" in text and not text.strip(":-") for text in nonempty_cells
    )
    return is_separator or any(text.rstrip(":") in get_log_words("summary") for text in nonempty_cells)
