"""Splitting of a passage into sentences, and their normalization to the form that the phrases match."""

import re
from collections.abc import Iterable

from oddsmith.engine.rules.damage import DAMAGE_TYPES
from oddsmith.queries.importers.stat_blocks.block import ABILITY_NAMES, StatBlock

_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBERS = {"a": 1, "an": 1} | {word: number for number, word in enumerate(_NUMBER_WORDS, 1)}
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_DICE = r"[0-9]{1,3} ?d[0-9]{1,3}(?: ?[-+] ?[0-9]{1,3}(?:d[0-9]{1,3})?){0,3}"
_DAMAGE_TYPE_SUFFIX = rf"(?: (?P<type>{'|'.join(DAMAGE_TYPES)}))?"
_ROLL = re.compile(
    rf"\b[0-9]{{1,4}} ?\( ?(?P<dice>{_DICE}) ?\){_DAMAGE_TYPE_SUFFIX}(?: damage)?"
    rf"|\b(?P<bare>{_DICE}|[0-9]{{1,4}}(?! damage "
    rf"or)){_DAMAGE_TYPE_SUFFIX.replace('type', 'bare_type')} damage"
)
_VERB = r"(?:makes|has|can|casts|regains|exhales|uses|is an? [0-9])"
_SUBJECT = re.compile(rf"The ((?:[\w'-]+ ){{1,2}}?){_VERB}")
_NON_SUBJECT_NOUNS = {"target", "creature", "of", "the", "web", "wall", "it", "spell", *DAMAGE_TYPES}
_SUBSTITUTIONS = (
    (re.compile(r"\b(?:feet\b|ft\b\.?)"), "ft"),
    (re.compile(r"\b(?:he|she)\b|\bhim\b|\bher\b(?=[ ]*$|[,.]| must)"), "it"),
    (re.compile(r"\b(?:his|her)\b"), "its"),
    *((re.compile(rf"\b{name[:3]}(?= sav)"), name) for name in ABILITY_NAMES),
    (re.compile(r"\bhit (?=<)"), "hit: "),
    (re.compile(r"\bcannot\b"), "can't"),
    (re.compile(r"\bdoes(?: not|nt)\b"), "doesn't"),
    (re.compile(r"\bparalysed\b"), "paralyzed"),
    (re.compile(r"--"), "—"),
    (re.compile(r"(?<=[0-9])- (?=foot)"), "-"),
    (re.compile(r"[ .]+$"), ""),
)


def split_sentences(text: str) -> list[str]:
    """Return the non-empty sentences of `text`."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip(". ")]


class SentenceNormalizer:
    """A normalizer for the sentences of one stat block."""

    def __init__(self, block: StatBlock) -> None:
        name = re.sub(r" ?\(.*", "", block.name.lower())
        words = re.findall(r"[\w'-]+", name)
        subjects = {
            match[1].strip().lower() for item in block.passages if (match := _SUBJECT.match(item.text))
        }
        nouns = {name, *words, " ".join(words[-2:]), *subjects} - _NON_SUBJECT_NOUNS
        # A proper name has no article, as in "Grukk makes two attacks".
        text = " ".join(f". {item.text}" for item in block.passages)
        proper_names = [
            item
            for item in (name, *words)
            if re.search(rf"\. {re.escape(item)} {_VERB}", text.lower()) and item not in _NON_SUBJECT_NOUNS
        ]
        self._proper_name_pattern = re.compile(rf"\b(?:{_build_alternation(map(str.title, proper_names))})\b")
        self._self_reference_pattern = re.compile(rf"\bthe (?:{_build_alternation(nouns)})\b(?! condition)")

    def normalize(self, sentence: str) -> str:
        """Return `sentence` in lower case, with `@` for the monster and `<dice[type]>` for each roll."""
        text = self._proper_name_pattern.sub(_replace_proper_name, sentence).lower()
        text = _ROLL.sub(_format_roll, self._self_reference_pattern.sub("@", text))
        for pattern, replacement in _SUBSTITUTIONS:
            text = pattern.sub(replacement, text)
        return text


def _build_alternation(nouns: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(filter(None, nouns), key=lambda noun: (-len(noun), noun)))) or "@"


def _replace_proper_name(match: re.Match[str]) -> str:
    """Return `@` for the name in `match`, unless it is part of a longer title, such as an action's."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_in_title = re.search(r"\b(?:an?|one|two|three|uses) $", before) or re.match(
        r" (?:[A-Z]|damage)", after
    )
    return match[0] if is_in_title else "@"


def _format_roll(match: re.Match[str]) -> str:
    dice, damage_type = (match["dice"] or match["bare"]).replace(" ", ""), match["type"] or match["bare_type"]
    return f"<{dice}[{damage_type}]>" if damage_type else f"<{dice}>"
