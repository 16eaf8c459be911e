"""Parsing of one trait or action: the usage limits in its title, its sentences and its spell list."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from oddsmith.config.entries import load_bundled_section
from oddsmith.queries.importers.stat_blocks.block import ABILITY_NAMES, TRAITS, Passage
from oddsmith.queries.importers.stat_blocks.clauses import (
    Keys,
    UnsupportedPhraseError,
    load_phrase_document,
    parse_clauses,
)
from oddsmith.queries.importers.stat_blocks.completeness import has_combat_roll, is_damaging, parse_limits
from oddsmith.queries.importers.stat_blocks.drafts import ActionDraft
from oddsmith.queries.importers.stat_blocks.sentences import SentenceNormalizer, split_sentences

SPELL_LIST_LABEL = re.compile(
    r"(?:(?P<at_will>cantrips(?: \(at will\))?|at[ -]will)|(?P<uses>[0-9]{1,2}) ?/ ?day(?: each)?"
    r"|(?P<level>[1-9])(?:st|nd|rd|th)[ -]level \((?P<slots>[0-9]) slots?\)):",
    re.IGNORECASE,
)
_ABILITY = rf"(?:{'|'.join(ABILITY_NAMES)})"
_CASTING_STAT_PATTERNS = {
    "dc": re.compile(r"save dc ([0-9]{1,2})"),
    "hit": re.compile(r"(\+[0-9]{1,2}) to hit"),
    "level": re.compile(r"([0-9]{1,2})\w\w[ -]+level spellcaster"),
    "ability": re.compile(rf"(?:using|uses|ability is) ({_ABILITY})"),
}
# Every supported phrase about how a sentence's spells are cast.
_CASTING_DETAILS = re.compile(
    r"(?:,? ?(?:and )?(?:"
    r"@ is an? [0-9]{1,2}\w\w[ -]+level spellcaster"
    rf"|(?:its|@'s) (?:innate )?spell-? ?casting ability is {_ABILITY}"
    rf"|(?:using|that uses) (?:{_ABILITY} as (?:the |its )?spell-? ?casting ability"
    r"|the same spellcasting ability as spellcasting)"
    r"|\((?:spell save dc [0-9]+)?(?:[,;] )?(?:\+[0-9]+ to hit with spell attacks)?\)"
    r"|(?:requiring|it requires|it needs) (?:no|only) [a-z ]*components(?: to cast its spells)?"
    r"|(?:(?:@|it) )?(?:casts one of|can (?:innately )?cast|has|knows) (?:the )?following (?:\w+ "
    r")?spells(?: prepared)?"
    r"|on itself|on that creature|in response to the spell's trigger|the duration is [0-9]+ hours"
    r"))*:?"
)
_SPELL = r"[a-z][a-z'/ -]{1,40}?"
_CAST = re.compile(
    r"@ (?:uses spellcasting to cast|(?:touches another creature with its \w+ and )?casts|can innately cast) "
    rf"(?:the )?(?!a |one |the following|following)(?P<names>{_SPELL}(?: \(level [1-9] version\))?(?:(?:, "
    rf"{_SPELL})*,? or {_SPELL})?)"
    r"(?: spell)?(?P<twice> twice)?(?=$|, (?:requiring|using|and it)| on | in response| \(spell)"
)
_ITEM = re.compile(rf"(?:or |and )?({_SPELL})(?: \(([^()]*)\))?")
# This note restricts a dragon's Shapechange so that it has no effect in combat.
_COSMETIC_SHAPECHANGE_NOTE = "beast or humanoid form only, no temporary hit points"
_ITEM_LEVEL = re.compile(r"\blevel ([1-9])\b|([1-9])\w\w[ -]level")
_ITEM_DICE = re.compile(r"\b[0-9]{1,2}d[0-9]{1,3}(?: ?[-+] ?[0-9]{1,3}\b)?")
_ITEM_REPEATS = re.compile(r"\b([1-9][0-9]?) (?:rays|beams|darts|missiles|bolts)\b")
_ITEM_CONDITION = re.compile(
    r"^\((?:only )?(?:when|while|if|at night|underground|underwater)\b|\b(?:once|recharges?|costs?)\b"
)
# A bundled spell's amount with one kind of dice, such as `$(slot+1)d8 thunder`. The group is its type.
_SINGLE_AMOUNT = re.compile(r"(?:\$\([^ ]*\)|\$\w+?|[0-9]+)d[0-9]+(?:\+\S+)?((?: [a-z]+)?)")
# The key that holds a spell's note if that could not be applied. Such a spell is left out.
UNPARSED_NOTE = "unparsed note"


class ParsedCasting(NamedTuple):
    """The spells and spellcasting statistics in one sentence or spell list."""

    # Each spell by name, with the keys that say how often and at what level it is cast.
    spells: dict[str, Keys]
    # Any key of `_CASTING_STAT_PATTERNS`, and `slots`.
    stats: Keys
    # The unparsed end of the sentence or spell list.
    remainder: str


def parse_casting_sentence(sentence: str) -> ParsedCasting | None:
    """Parse a `sentence` that casts a spell or gives spellcasting statistics. Return None for any other."""
    cast = _CAST.match(sentence)
    details = _CASTING_DETAILS.match(sentence, cast.end() if cast else 0)
    assert details is not None
    if not cast and not details[0]:
        return None
    spells = dict(_iter_spells(cast["names"].replace(" or ", ", "))) if cast else {}
    if cast and cast["twice"]:
        spells = {name: {**keys, "times": "2"} for name, keys in spells.items()}
    stats = {
        key: match[1]
        for key, pattern in _CASTING_STAT_PATTERNS.items()
        if (match := pattern.search(details[0]))
    }
    return ParsedCasting(spells, stats, sentence[details.end() :].strip(" ,"))


def parse_spell_list(text: str) -> ParsedCasting:
    """Parse `text`, such as "at will: light 1/day each: fly, sleep", or a list by level and slots."""
    text, separator, remainder = text.partition(" @ casts these ")
    spells: dict[str, Keys] = {}
    slots: dict[int, str] = {}
    labels = list(SPELL_LIST_LABEL.finditer(text))
    for label, (_, end) in zip(
        labels, pairwise([*(label_match.start() for label_match in labels), len(text)]), strict=True
    ):
        if label["slots"]:
            slots[int(label["level"])] = label["slots"]
        limit = (
            {"uses": label["uses"]} if label["uses"] else {"paid": "slots" if label["slots"] else "at will"}
        )
        if label[0].startswith("cantrips"):
            limit["cantrip"] = "yes"
        spells |= {name: limit | keys for name, keys in _iter_spells(text[label.end() : end])}
    stats = {"slots": [slots.get(level, "0") for level in range(1, max(slots) + 1)]} if slots else {}
    return ParsedCasting(spells, stats, f"{separator}{remainder}".strip())


def _get_srd_name(name: str) -> str:
    """Return `name` without a wizard's name that the SRD omits, as in "Melf's acid arrow"."""
    short_name = name.partition("'s ")[2]
    return (
        short_name
        if short_name
        and name not in load_bundled_section("spells")
        and short_name in load_bundled_section("spells")
        else name
    )


def _iter_spells(text: str) -> Iterator[tuple[str, Keys]]:
    for item in filter(None, map(str.strip, re.split(r",(?![^()]*\))", text.strip(" .")))):
        match = _ITEM.fullmatch(item)
        if match is None:
            raise UnsupportedPhraseError(item)
        if _COSMETIC_SHAPECHANGE_NOTE in (match[2] or ""):
            continue
        name = _get_srd_name(match[1])
        yield name, _parse_spell_note(name, match[2] or "")


def get_spell_keys(name: str) -> Keys:
    """Return the definition of the bundled spell `name`, or no keys if there is none."""
    entry = load_bundled_section("spells").get(name)
    return entry.data if entry and isinstance(entry.data, dict) else {}


def _parse_spell_note(name: str, note: str) -> Keys:
    """Parse the `note` in parentheses after the spell `name`: its level, dice, rays or uses."""
    spell, limits = get_spell_keys(name), parse_limits(f"({note})")
    keys = {key: value for key, value in limits.keys.items() if key != "concentration"}
    if level := _ITEM_LEVEL.search(note):
        keys["slot"] = level[1] or level[2]
    if not spell or spell.keys() & {"harmless", "unmodelled"}:
        return keys
    if any(map(_ITEM_CONDITION.search, limits.unparsed)):
        return {UNPARSED_NOTE: note}
    if repeats := _ITEM_REPEATS.search(note):
        keys["times"] = repeats[1]
    if dice := _ITEM_DICE.findall(note):
        amount_key = "heal" if "heal" in spell else "damage"
        amount = _SINGLE_AMOUNT.fullmatch(str(spell.get(amount_key)))
        if len(dice) > 1 or not amount or (spell.get("times", "$tier") != "$tier" and not repeats):
            return {UNPARSED_NOTE: note}
        keys[amount_key] = dice[0].replace(" ", "") + amount[1]
    return keys


_MAX_NAME_LENGTH = 28
_MAX_SENTENCE_LENGTH = 1_000
# In a passage with a harmless name, only a sentence with one of these terms needs to be parsed.
_COMBAT_TERMS = re.compile(r"<[^>]*\[|saving throw|\battacks?\b|resistance to all damage, except")
# Nobody can perceive such a casting, so Counterspell cannot stop it.
_NO_COMPONENTS = re.compile(r"\b(?:requir|need)\w*\s+no\s+(?:spell\s+)?components", re.IGNORECASE)
# Sentences after an unparsed one with any of these terms may depend on it, so they are not parsed either.
_CONDITIONAL_TERMS = re.compile(
    r"\b(?:if|when|whenever|while|until|unless|instead|following|save|saving|attack|trigger|recharge|day)\b"
)
_INDEPENDENT_SENTENCE = re.compile(r"success: |failure or success: |@ can't take this action again")
# An attack's damage is kept even if the clause after it cannot be parsed.
_AFTER_DAMAGE = re.compile(r",? (?:and|or|plus)\b|, <")
_OUTCOME = re.compile(r"(?:.* )?hit:|failure:|response:")


class ParsedPassage:
    """The parsed content of one passage, and the sentences that could not be parsed."""

    def __init__(self, passage: Passage, normalizer: SentenceNormalizer) -> None:
        self.heading = passage.heading
        self.name = get_passage_name(passage)
        self.draft = ActionDraft()
        self.limits, self.unparsed_limits = parse_limits(passage.title)
        self.spells: dict[str, Keys] = {}
        self.casting_stats: Keys = {}
        self.unparsed_sentences: list[str] = []
        # The passage was parsed, but a fight does not model it, as with hiding.
        self.is_unmodelled = False
        self.has_unparsed_spells = False
        self._normalizer = normalizer
        self._is_stopped = False
        list_label = SPELL_LIST_LABEL.search(passage.text)
        self._parse_sentences(
            split_sentences(passage.text[: list_label.start()] if list_label else passage.text)
        )
        if list_label:
            self._parse_spell_list(passage.text[list_label.start() :])
        if _NO_COMPONENTS.search(passage.text):
            for name, keys in self.spells.items():
                if not get_spell_keys(name).keys() & {"harmless", "unmodelled"}:
                    keys["tags"] = "no components"

    def _parse_sentences(self, sentences: Sequence[str]) -> None:
        text = self._normalizer.normalize(" ".join(sentences))
        is_offensive = self.heading != TRAITS and (has_combat_roll(text) or is_damaging(text))
        is_harmless = not is_offensive and bool(_compile_harmless_names().fullmatch(self.name.lower()))
        for sentence in sentences:
            normalized_text = self._normalizer.normalize(sentence[:_MAX_SENTENCE_LENGTH])
            if self.draft.is_after_combat or (is_harmless and not _COMBAT_TERMS.search(normalized_text)):
                continue
            self._is_stopped = self._is_stopped or len(sentence) > _MAX_SENTENCE_LENGTH
            if (
                self._is_stopped and not _INDEPENDENT_SENTENCE.match(normalized_text)
            ) or not self._parse_sentence(normalized_text):
                self.unparsed_sentences.append(sentence)

    def _parse_sentence(self, sentence: str) -> bool:
        """Add `sentence` to the draft, and return whether all of it was parsed."""
        default_values = {
            "title": self.name,
            "tag": re.sub(r"\W", "", self.name.lower()),
            "uses": self.limits.get("uses", ""),
        }
        checkpoint, is_complete = deepcopy(self.draft), True
        self.draft.start_sentence()
        try:
            casting = parse_casting_sentence(sentence)
            for clause in parse_clauses(casting.remainder if casting else sentence, default_values):
                self.draft.add_clause(clause)
                is_complete = is_complete and clause.step != "in part"
                self.is_unmodelled = self.is_unmodelled or clause.step == "unmodelled"
                if (
                    clause.step == "damage"
                    and _AFTER_DAMAGE.match(clause.remainder)
                    and _OUTCOME.match(sentence)
                ):
                    checkpoint = deepcopy(self.draft)
        except UnsupportedPhraseError:
            self.draft = checkpoint
            self._is_stopped = self._is_stopped or bool(_CONDITIONAL_TERMS.search(sentence))
            self.draft.drop_unbounded_effects()
            return False
        if casting:
            self._add_casting(casting)
        return is_complete

    def _parse_spell_list(self, text: str) -> None:
        try:
            casting = parse_spell_list(self._normalizer.normalize(text))
        except UnsupportedPhraseError:
            self.unparsed_sentences.append(text)
            self.has_unparsed_spells = True
            return
        self._add_casting(casting)
        if casting.remainder:
            self.unparsed_sentences.append(text[text.rfind(" The ") + 1 :])

    def _add_casting(self, casting: ParsedCasting) -> None:
        self.spells |= {name: keys for name, keys in casting.spells.items() if UNPARSED_NOTE not in keys}
        for name, keys in casting.spells.items():
            if UNPARSED_NOTE in keys:
                self.unparsed_sentences.append(f"{name} ({keys[UNPARSED_NOTE]})")
                self.has_unparsed_spells = self.has_unparsed_spells or "damage" in get_spell_keys(name)
        self.casting_stats |= casting.stats


def get_passage_name(passage: Passage) -> str:
    """Return the title of `passage` without its limits, or any separator that would split a name list."""
    name = (
        re.sub(r"[^\w' /:-]| or(?= )", "", passage.title.partition("(")[0]).strip() or passage.heading.title()
    )
    return (name.title() if name.isupper() else name)[:_MAX_NAME_LENGTH].strip()


@cache
def _compile_harmless_names() -> re.Pattern[str]:
    return re.compile("|".join(load_phrase_document()["harmless"]))
