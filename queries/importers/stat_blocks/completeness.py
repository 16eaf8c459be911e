"""Classification of what the parser omitted from a passage, by the vocabulary of its unparsed sentences.

All text is the output of `SentenceNormalizer.normalize`: lower case, `@` for the monster, and `<dice[type]>`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.queries.importers.stat_blocks.clauses import Keys
from oddsmith.queries.importers.stat_blocks.drafts import iter_outcomes

_DAMAGE = re.compile(r"<([^>\[]+)\[")
_SAVE = re.compile(r"\bdc [0-9]+ \w+ sav|saving throw:? \(?dc\b")
_SAVE_TERM = re.compile(r"\b(?:sav(?:e|ing)|dc|hal(?:f|ves)|negates)\b")
_ROLL = re.compile(rf"{_SAVE.pattern}|attack(?: roll)?: ?[-+]|[0-9] to hit")
_ATTACK = re.compile(r"^(?:[^.]{1,40}\. )?(?:melee|ranged)[\w ]* attack(?: roll)?:")
_HIT_DAMAGE = re.compile(r"hit: <([^>\[]+)")
_FREQUENCY = (
    r"(?:\brecharge|\b(?:once|twice|\w+ times) (?:an?|per|each|every|between) |[0-9] ?/ ?(?:day|rest))"
)
_THIS_ACTION = r"\bthis (?:action|attack|ability|feature|trait|weapon)\b"
# A limit that says it is on the action itself.
_EXPLICIT_LIMIT = re.compile(
    rf"^\(?recharge|^usable\b|{_THIS_ACTION}.*{_FREQUENCY}|{_FREQUENCY}.*{_THIS_ACTION}"
    r"|\bcan't (?:use|do|take|make) (?:this|it|so|that|its)\b.*\b(?:again|until|unless)\b"
    r"|(?:@|\bit) can (?:only (?:use|do|take|make)|(?:use|do|take|make) (?:this|it|so)\b.*\bonly(?! against))"
    rf"|{_THIS_ACTION} (?:can (?:only be|be \w+ only)|doesn't function)|\bto use this\b"
    r"|\bbefore (?:it|@) can (?:use|do)\b"
    r"|^@ (?:then )?(?:takes <|loses [0-9<]|is destroyed|dies(?! only| if))"
)
# A limit or a cost that, after an attack's damage, is more likely to be on a rider.
_IMPLICIT_LIMIT = re.compile(
    rf"{_FREQUENCY}|@ (?:must |can |then )?(?:expends?|spends?|sacrifices?)\b(?! [0-9]+ ft)"
    r"|\b(?:us(?:e|ed|ing)|do|rest|wait)\b.*\bagain\b|\bcosts @|^only\b|^afterwards?\b|^@ is then\b"
)
_HARM = re.compile(r"<|(?:\bor|failure: [^.]*|failed save, [^.]*) (?:dies?|drops? to 0)\b")
_IMMUNITY = re.compile(r"\bimmune to\b.*\b(?:hours?|days?)\b")
_AREA = re.compile(
    r"\b(?:cone|line(?! of sight)|radius|sphere|cylinder|emanation|(?:foot|ft) cube)\b"
    r"|\b(?:each|every|all) (?:[\w-]+ ){0,4}(?:creatures?|enem(?:y|ies)) (?:with)?in\b"
)
_TARGET = re.compile(r"\b(?:targets?|creatures?|humanoids?)\b")
_NONCOMBAT_TOPIC = re.compile(
    r"\b(?:communicat\w+|speaks?|languages?|telepath\w+|breathes?|sustenance|food|checks?|imitate|mimics?"
    r"|(?:require|need)s? (?:to )?(?:air|sleep|eat)|radiates [\w ]+ aura|sheds (?:bright|dim) light|knows"
    r"|detects?|senses|sees|aware of|predicts?|climbs?|jumps?|burrows?|difficult terrain|narrow as"
    r"|indistinguishable|tracked|carrying capacity)\b"
)
_COMBAT_TERM = re.compile(
    r"<|\b(?:damage|attacks?|sav(?:es?|ing)|dc|ac|armor class|hit points?|initiative|surprised?"
    r"|spells?|casts?|kills?|summons?|grappl\w+|prone|disadvantage"
    r"|(?:re)?actions?|resistan\w+|immun\w+|target|gains|invisible|dies|die"
    r"|blinded|charmed|frightened|incapacitated|paralyzed|petrified|poisoned|restrained|stunned|unconscious)\b"
)


def has_usage_limit(sentences: Sequence[str]) -> bool:
    """Return whether any of `sentences` limits the use of its action, or gives it a cost."""
    return any(_EXPLICIT_LIMIT.search(sentence) or _IMPLICIT_LIMIT.search(sentence) for sentence in sentences)


def is_unsafe_action(action: Keys, sentences: Sequence[str], unparsed: Sequence[str]) -> bool:
    """Return whether `action` lacks a limit, cost, save, area or target that its text gives.

    `sentences` is the whole text, and `unparsed` the part of it that matched no phrase. An attack whose
    rider is unparsed is only weaker than printed, so nothing but a limit or a cost disqualifies it.
    """
    roll_index = next((index for index, sentence in enumerate(sentences) if _ROLL.search(sentence)), 0)
    preamble = sentences[: roll_index + 1]
    unparsed_preamble = [sentence for sentence in preamble if sentence in unparsed]
    if action.keys() & {"hit", "copies", "rides_on"}:
        return has_usage_limit(unparsed_preamble) or any(map(_EXPLICIT_LIMIT.search, unparsed))
    if has_usage_limit(unparsed):
        return True
    parsed_keys = {key for outcome in iter_outcomes(action) for key in outcome}
    unparsed_text = ". ".join(unparsed)
    if "save" not in parsed_keys:
        is_area_lost = "area" not in parsed_keys and bool(_AREA.search(unparsed_text))
        return "trigger" not in parsed_keys and (is_area_lost or bool(_SAVE_TERM.search(unparsed_text)))
    if "once_per_target" not in parsed_keys and _IMMUNITY.search(unparsed_text):
        return True
    if "area" in parsed_keys:
        return False
    return any(map(_TARGET.search, unparsed_preamble)) or (
        parsed_keys.isdisjoint(("targets", "trigger")) and any(map(_AREA.search, preamble))
    )


def is_attack(text: str) -> bool:
    """Return whether `text` opens with an attack roll, after an optional title."""
    return bool(_ATTACK.match(text))


def is_damaging(text: str) -> bool:
    """Return whether `text` deals damage or kills."""
    return bool(_DAMAGE.search(text) or (_ROLL.search(text) and _HARM.search(text)))


def has_lost_damage(actions: Sequence[Keys], unparsed: Sequence[str]) -> bool:
    """Return whether `actions` lack all their damage, or that of a hit or a save, which is in `unparsed`."""
    parsed = str(actions)
    if any(match[1] not in parsed for sentence in unparsed if (match := _HIT_DAMAGE.match(sentence))):
        return True
    return any(
        "'damage'" not in parsed or _SAVE.search(sentence) or "fail" in sentence
        for sentence in unparsed
        if any(dice not in parsed for dice in _DAMAGE.findall(sentence))
    )


def has_combat_roll(text: str) -> bool:
    """Return whether `text` gives an attack bonus or a saving throw's DC."""
    return bool(_ROLL.search(text))


def is_noncombat(text: str) -> bool:
    """Return whether `text` is about senses, speech, skills or travel, and uses no combat term."""
    return bool(_NONCOMBAT_TOPIC.search(text)) and not _COMBAT_TERM.search(text)


_USES = r"([1-9][0-9]?) ?(?:/|per|times per) ?"
_RECHARGES_AFTER = r"recharges? (?:after|on|with) (?:an? )?"
_SHORT_REST = r"(?:short (?:or long )?|short/long )?rest"
_LIMIT_KEYS: dict[str, dict[str, str]] = {
    r"recharges?:? (?:on (?:a )?)?([1-6])(?: ?(?:[-—]|or|to) ?6)?": {"recharge": r"\1"},
    rf"{_USES}(?:day|long rest|week|month|year)(?: each)?": {"uses": r"\1"},
    rf"{_USES}(?:{_SHORT_REST}|hour)": {"uses": r"\1", "rest": "short"},
    rf"{_RECHARGES_AFTER}{_SHORT_REST}": {"uses": "1", "rest": "short"},
    rf"{_RECHARGES_AFTER}long rest": {"uses": "1"},
    r"(?:costs )?([1-5]) actions?": {"cost": r"\1 legendary"},
    r"1/turn": {"once": "turn"},
    r"1/round": {"recharge": "1"},
    r"(?:only )?(?:while|when) bloodied|bloodied only": {"if": "bloodied"},
    r"or [0-9]/day in lair|.* form(?: only)?|requires (?:magic rope|soul bag)": {},
    r"at will|cantrip|[vsm]|gaze|(?:wielded )?(?:one|two)-handed|versatile|melee|ranged|thrown": {},
    r"\+[1-3]|magic(?:al)?|silvered|poison|disease": {},
    r"\w+ while shapeshifted": {},
    r"bonus action": {"when": "bonus"},
    r"concentration": {"concentration": "yes"},
}


class TitleLimits(NamedTuple):
    """The action `keys` that a title sets, and its `unparsed` limits, each in parentheses."""

    keys: Keys
    unparsed: list[str]


def parse_limits(title: str) -> TitleLimits:
    """Parse the comma-separated limits in the parentheses of `title`."""
    limits = TitleLimits({}, [])
    for limit in filter(None, re.split(r"[,;] |\) ?\(", title.lower().partition("(")[2].rstrip(")"))):
        for pattern, keys in _LIMIT_KEYS.items():
            if match := re.fullmatch(pattern, limit):
                limits.keys.update({key: match.expand(value) for key, value in keys.items()})
                break
        else:
            limits.unparsed.append(f"({limit})")
    return limits
