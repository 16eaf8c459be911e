"""Finding the passages that are options of an earlier one, such as a dragon's breaths or a sphinx's roars."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from oddsmith.queries.importers.stat_blocks.block import TRAITS, Passage
from oddsmith.queries.importers.stat_blocks.clauses import Keys
from oddsmith.queries.importers.stat_blocks.passages import get_passage_name

_INTRODUCTION = re.compile(
    r"(?:of the following|(?:detailed|described|listed) below|options below)(?![^.:]*spell)[^.:]*[.:]?$|:$"
)
_RANDOM = re.compile(r"\brandom|\brolls? (?:an? |1)d[0-9]", re.IGNORECASE)
_ATTACK = re.compile(r"(?:Melee|Ranged)[\w ]{0,20} Attack", re.IGNORECASE)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


class OptionGroup(NamedTuple):
    """A `parent` passage, whose limits are shared by the `options` that follow it."""

    parent: Passage
    options: Sequence[Passage]

    @property
    def is_random(self) -> bool:
        """Whether the dice choose the option, which a definition cannot express."""
        return bool(_RANDOM.search(self.parent.text))

    @property
    def is_sequence(self) -> bool:
        """Whether the options are numbered "First", "Second" and so on, and so are taken in order."""
        first_words = tuple(option.title.lower().partition(" ")[0] for option in self.options)
        return first_words == _ORDINALS[: len(first_words)]

    def build_sequence_keys(self, option: Passage) -> Keys:
        """Build the action keys that allow `option` only once, after the option before it."""
        index = self.options.index(option)
        markers = [f"past its {get_passage_name(passage).lower()}" for passage in self.options]
        predicates = [f"has {markers[index - 1]}"] if index else []
        return {
            "if": ", ".join([*predicates, f"not has {markers[index]}"]),
            "self_effect": {"name": markers[index]},
            "eager": "yes",
        }


def find_option_groups(passages: Sequence[Passage]) -> Iterator[OptionGroup]:
    """Yield each of `passages` that introduces options, with those options."""
    for index, parent in enumerate(passages):
        is_spell_list = "spell" in parent.text.lower()
        if not parent.title or parent.heading == TRAITS or is_spell_list:
            continue
        if _INTRODUCTION.search(parent.text) and (options := _list_options(parent, passages[index + 1 :])):
            yield OptionGroup(parent, options)


def _list_options(parent: Passage, following: Sequence[Passage]) -> list[Passage]:
    """List the run of `following` that shares a word with the name of `parent`, or else that has no limit."""
    siblings = list(takewhile(lambda passage: passage.heading == parent.heading, following))
    words = {word.removesuffix("s") for word in get_passage_name(parent).lower().split()}
    related_passages = takewhile(
        lambda passage: not words.isdisjoint(passage.title.lower().split()), siblings
    )
    unlimited = takewhile(
        lambda passage: (
            "(" not in passage.title and passage.title != "Multiattack" and not _ATTACK.match(passage.text)
        ),
        siblings,
    )
    return list(related_passages) or list(unlimited)
