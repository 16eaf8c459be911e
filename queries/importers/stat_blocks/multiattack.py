"""Parsing of Multiattack sentences into the routines that a monster may use."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from oddsmith.queries.importers.stat_blocks.clauses import Keys, UnsupportedPhraseError
from oddsmith.queries.importers.stat_blocks.sentences import NUMBERS

_COUNT = rf"(?P<count>{'|'.join(NUMBERS)}|[1-9][0-9]?)"
_ANY_COUNT = rf"(?:{'|'.join(NUMBERS)}|[0-9]+)"
_KIND = r"(?:(?P<kind>melee|ranged) |other )?(?:weapon )?"
_SUBJECT = r"(?:(?:@|it) )?(?:then )?(?:can )?(?:also )?"
_STEPS = [
    re.compile(pattern)
    for pattern in (
        rf"{_COUNT} {_KIND}attacks?(?P<different>, each one with a different weapon)?",
        rf"{_COUNT} {_KIND}(?:attacks?,? )?(?:(?:either )?with|using|to) (?P<names>.+?)(?: in any "
        r"combination)?",
        rf"{_COUNT} (?P<names>.+?) attacks?",
        r"uses? (?:either )?(?P<names>.+?)(?: (?P<count>once|twice))?(?: if available| if it can)?",
        r"casts one (?P<names>spell)",
    )
]
_TOTAL = re.compile(rf"(?:either )?{_ANY_COUNT} (?:melee |ranged )?attacks ?(?:[:—]|- ) ?")
_OR = re.compile(rf"(?:,? |—)or (?=(?:it |@ )?(?:makes|uses|can use) |{_ANY_COUNT} )")
_AND = re.compile(rf"(?:,? and(?:, if it can,)?|,) (?={_SUBJECT}(?:makes?|uses?|casts|{_ANY_COUNT}) )")
_ALSO = re.compile(r"if (?:it has a \w+ drawn|@ is grappling a creature), ")
_ALTERNATIVE_PREFIX = re.compile(r"(?:alternatively,|or|in \w+ form,) ")
# This phrase repeats the routines of other forms, which are already alternatives.
_LIKE_OTHER_FORMS = re.compile(r"it can attack like an? \w+(?: or an? \w+)?(?: or |$)")
_ONLY_ONE = re.compile(
    rf"{_COUNT} attacks, only one of which can be (?:an? |with )(?P<names>.+?)(?: attack)?"
)
_REPLACEABLE = re.compile(r"(?P<steps>.+), (?P<share>each|one) of which it can replace with (?P<names>.+)")
_REPLACEMENTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:it|@) can replace (?:{_COUNT}|(?P<all>any)|the (?P<old>.+?))(?: of "
        r"(?:those|these|its|the))? attacks? "
        r"with (?:(?:a|one) use of |an? )?(?P<names>.+?)(?: attack)?(?: if available)?",
        r"it can use (?P<names>.+) in place of (?P<all>any) (?:melee )?attack",
        rf"(?:while flying, )?it can use (?P<names>.+) (?:in place|instead) of (?:{_COUNT} )?"
        r"(?:other|(?P<old>.+?))(?: attacks?)?",
        rf"it can make one (?P<names>.+) attack in place of its {_COUNT} (?P<old>.+) attacks",
        r"when its (?P<names>.+) is available, it can use the \w+ in place of (?P<old>.+)",
    )
]
_AFTER_ACTION = re.compile(r"(?P<steps>.+) if (?:it|@) (?:has )?use[sd] (?P<name>.+) this turn")
_COUNT_WORDS = {**NUMBERS, "once": 1, "twice": 2}


class RoutineStep(NamedTuple):
    """One step of a Multiattack routine, which is taken `repeat_count` times."""

    repeat_count: int
    # The actions from which one is chosen on each repetition.
    names: Sequence[str]


class ActionNameIndex:
    """An index of a monster's actions and spells by the words that refer to them in its stat block."""

    def __init__(
        self, actions: Mapping[str, Keys], spells: Mapping[str, Keys], titles: Mapping[str, list[str]]
    ) -> None:
        """Index `actions` and `spells`. `titles` maps each passage's name to the spells that it casts."""
        self._actions = actions
        self._names_by_stem: dict[str, list[str]] = {
            _get_name_stem(title): spell_names for title, spell_names in titles.items()
        }
        self._names_by_stem |= {_get_name_stem(name): [name] for name in spells}
        for name in actions:
            # An action with alternative damage is two actions, the second with a suffix in parentheses.
            self._names_by_stem[_get_name_stem(name)] = [
                candidate for candidate in actions if _get_name_stem(candidate) == _get_name_stem(name)
            ]
        if spells:
            self._names_by_stem["cantrip"] = [name for name, keys in spells.items() if "cantrip" in keys]
            self._names_by_stem["spell"] = list(spells)

    def find_actions(self, reference: str) -> list[str]:
        """Return the names of the actions in `reference`, such as "claw, bite, or its tail"."""
        reference = re.sub(
            r"\([ab]\) |spellcasting to cast | \(level [0-9] version\)| attack(?= or)", "", reference
        )
        if _get_name_stem(reference) in self._names_by_stem:
            return self._names_by_stem[_get_name_stem(reference)]
        return [
            name
            for word in re.split(r",? (?:or|and) |, ", reference)
            for name in self._resolve_stem(_get_name_stem(word))
        ]

    def list_attacks(self, kind: str | None) -> list[str]:
        """Return the names of the attacks of `kind`, "melee" or "ranged", or of all attacks if it is None."""
        key = {"melee": "reach", "ranged": "range"}.get(kind or "", "hit")
        return [
            name
            for name, keys in self._actions.items()
            if "hit" in keys and key in keys and "when" not in keys
        ]

    def _resolve_stem(self, stem: str) -> list[str]:
        # "Its stinger" resolves to Tail Stinger if no other name contains that word.
        candidates = (
            [stem]
            if stem in self._names_by_stem
            else [name for name in self._names_by_stem if stem in name.split()]
        )
        if len(candidates) != 1:
            raise UnsupportedPhraseError(stem)
        return self._names_by_stem[candidates[0]]


class MultiattackParser:
    """An incremental parser of a Multiattack's sentences into alternative routines."""

    def __init__(self, action_index: ActionNameIndex) -> None:
        self._action_index = action_index
        self._routines: list[list[RoutineStep]] = [[]]
        # By the name of a bonus action, the steps that taking it adds to the routine.
        self.bonus_steps: dict[str, str] = {}

    def parse_sentence(self, sentence: str) -> None:
        """Update the routines from the normalized `sentence`, or raise `UnsupportedPhraseError`."""
        for pattern in _REPLACEMENTS:
            if match := pattern.fullmatch(sentence):
                replaced = [
                    self._apply_replacement(routine_before, match.groupdict())
                    for routine_before in self._routines
                ]
                if not any(replaced):
                    raise UnsupportedPhraseError("nothing to replace")
                self._routines = [
                    routine
                    for routine_before, replacements in zip(self._routines, replaced, strict=True)
                    for routine in replacements or [routine_before]
                ]
                return
        if prefix_match := _ALTERNATIVE_PREFIX.match(sentence):
            if remainder := _LIKE_OTHER_FORMS.sub("", sentence[prefix_match.end() :]):
                self._routines += self._parse_alternatives(remainder)
            return
        if replaceable := _REPLACEABLE.fullmatch(sentence):
            quantifier = "any" if replaceable["share"] == "each" else "one"
            self.parse_sentence(replaceable["steps"])
            self.parse_sentence(f"it can replace {quantifier} attack with {replaceable['names']}")
            return
        if (conditional := _AFTER_ACTION.fullmatch(sentence)) and self._routines == [[]]:
            self._parse_bonus_steps(conditional["steps"], conditional["name"])
            return
        alternatives = self._parse_alternatives(_ALSO.sub("", sentence))
        if len(alternatives) * len(self._routines) > len(_COUNT_WORDS):
            raise UnsupportedPhraseError("too many alternatives")
        self._routines = [[*before, *after] for before in self._routines for after in alternatives]

    def keep_first_alternative(self, sentence: str) -> None:
        """Use the words before "or" in an unparsed first `sentence`, if they parse by themselves."""
        if self._routines == [[]]:
            with suppress(UnsupportedPhraseError):
                self._routines = self._parse_alternatives(_OR.split(sentence)[0])

    def _parse_bonus_steps(self, text: str, action_name: str) -> None:
        """Parse `text`, "two Slam attacks, or three Slam attacks", whose second part needs `action_name`."""
        match self._parse_alternatives(text):
            case [[base_step], [extended_step]] if (
                base_step.names == extended_step.names and base_step.repeat_count < extended_step.repeat_count
            ):
                self._routines = [[base_step]]
                self.bonus_steps[action_name] = _format_step(
                    RoutineStep(extended_step.repeat_count - base_step.repeat_count, base_step.names)
                )
            case _:
                raise UnsupportedPhraseError(text)

    def format_routines(self) -> list[str]:
        """Return each distinct routine in the syntax of a definition's `multiattack` key."""
        routine_texts = (
            ", ".join(_format_step(step) for step in steps if step.repeat_count and step.names)
            for steps in self._routines
        )
        return list(dict.fromkeys(filter(None, routine_texts)))

    def _parse_alternatives(self, text: str) -> list[list[RoutineStep]]:
        return [
            [step for step_text in _AND.split(alternative) for step in self._parse_steps(step_text)]
            for alternative in _OR.split(_TOTAL.sub("", text))
        ]

    def _parse_steps(self, text: str) -> list[RoutineStep]:
        text = re.sub(rf"^{_SUBJECT}(?:makes? )?", "", text)
        if only_one := _ONLY_ONE.fullmatch(text):
            limited_names = self._action_index.find_actions(only_one["names"])
            other_names = [
                name for name in self._action_index.list_attacks(None) if name not in limited_names
            ]
            return [
                RoutineStep(_parse_count(only_one["count"]) - 1, other_names),
                RoutineStep(1, [*other_names, *limited_names]),
            ]
        match = next(filter(None, (pattern.fullmatch(text) for pattern in _STEPS)), None)
        if match is None:
            raise UnsupportedPhraseError(text)
        groups = match.groupdict()
        repeat_count = _parse_count(groups.get("count"))
        if groups.get("names"):
            return [RoutineStep(repeat_count, self._action_index.find_actions(groups["names"]))]
        attacks = self._action_index.list_attacks(groups["kind"])
        if not attacks:
            raise UnsupportedPhraseError(text)
        if groups["different"]:
            return [RoutineStep(1, attacks[first::repeat_count]) for first in range(repeat_count)]
        return [RoutineStep(repeat_count, attacks)]

    def _apply_replacement(
        self, steps: list[RoutineStep], groups: Mapping[str, str | None]
    ) -> list[list[RoutineStep]]:
        new_names = self._action_index.find_actions(groups["names"] or "")
        if groups.get("all"):
            return [
                [
                    RoutineStep(repeat_count, list(dict.fromkeys([*names, *new_names])))
                    for repeat_count, names in steps
                ]
            ]
        old_names = (
            self._action_index.find_actions(groups.get("old") or "")
            if groups.get("old")
            else self._action_index.list_attacks(None)
        )
        count = _parse_count(groups.get("count"))
        step_indices = [
            index
            for index, step in enumerate(steps)
            if step.repeat_count >= count and set(step.names) & set(old_names)
        ]
        if not step_indices:
            return []
        before, (repeat_count, names), after = (
            steps[: step_indices[-1]],
            steps[step_indices[-1]],
            steps[step_indices[-1] + 1 :],
        )
        remaining_step = RoutineStep(repeat_count - count, names)
        if count == 1:
            return [[*before, remaining_step, RoutineStep(1, [*names, *new_names]), *after]]
        return [steps, [*before, remaining_step, RoutineStep(1, new_names), *after]]


def _parse_count(word: str | None) -> int:
    return _COUNT_WORDS.get(word or "one") or int(word or 1)


def _format_step(step: RoutineStep) -> str:
    choice = " or ".join(step.names)
    return f"{step.repeat_count} {choice}" if step.repeat_count > 1 else choice


def _get_name_stem(name: str) -> str:
    """Return the stem of `name`, which is the same for "Claws", "its claw" and "Claw (bloodied)"."""
    return re.sub(r"^(?:its|the) | \(.*", "", name.lower()).removesuffix("s")
