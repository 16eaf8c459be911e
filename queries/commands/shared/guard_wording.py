"""Text that explains why a named rule does not apply: the clause of its guard that fails."""

from collections.abc import Iterable
from typing import NamedTuple, assert_never

from oddsmith.engine.rules.actions import SIZES
from oddsmith.engine.rules.predicates import Guard, Predicate, PredicateKind, RuleContext, evaluate_clause

_ABILITY_NAMES = {
    "str": "Strength",
    "dex": "Dexterity",
    "con": "Constitution",
    "int": "Intelligence",
    "wis": "Wisdom",
    "cha": "Charisma",
}
# Each completes "the attack is".
_TAG_COMPLEMENTS = {
    **{tag: tag for tag in ("melee", "ranged", "magical", "thrown")},
    **{tag: f"made with {name}" for tag, name in _ABILITY_NAMES.items()},
    **{tag: f"made with a {tag} weapon" for tag in ("finesse", "heavy", "light")},
    **{tag: f"a {tag}" for tag in ("spell", "cantrip", "dart")},
    "weapon": "made with a weapon",
    "two-handed": "made with two hands",
    "ignores cover": "able to ignore cover",
    "evocation": "an evocation",
    "eldritch blast": "Eldritch Blast",
}


class Subjects(NamedTuple):
    """The nouns for a rule's holder, the other creature and the current action."""

    actor: str
    target: str
    action: str


ATTACKER_SUBJECTS = Subjects("the attacker", "the target", "the attack")
DEFENDER_SUBJECTS = Subjects("the target", "the attacker", "the attack")
SAVER_SUBJECTS = Subjects("the target", "the source", "the effect")


def describe_failure(guard: Guard, context: RuleContext, subjects: Subjects) -> str:
    """Return the requirement of the first clause of `guard` that is false in `context`, or "" if none is."""
    for clause in guard:
        if evaluate_clause(clause, context) is False:
            return " or ".join(_describe_predicate(predicate, subjects) for predicate in clause)
    return ""


def format_inapplicable_note(rule_name: str, action_name: str, requirements: Iterable[str]) -> str:
    """Return the note that `rule_name` does not apply to `action_name`, with its first unmet requirement."""
    requirement = next(filter(None, requirements), "")
    reason = f" It applies only if {requirement}." if requirement else ""
    return f"{rule_name} does not apply to {action_name}.{reason}"


def _describe_predicate(predicate: Predicate, subjects: Subjects) -> str:
    subject, complement = _split_statement(predicate, subjects)
    return f"{subject} is {'not ' if predicate.negated else ''}{complement}"


def _split_statement(predicate: Predicate, subjects: Subjects) -> tuple[str, str]:
    """Return the subject and the complement of the sentence "SUBJECT is COMPLEMENT" for `predicate`."""
    kind, word, number, of_target, _ = predicate
    creature = subjects.target if of_target else subjects.actor
    match kind:
        case PredicateKind.TAG:
            return subjects.action, _TAG_COMPLEMENTS.get(word, f"tagged {word}")
        case PredicateKind.SPELL_LEVEL_AT_MOST:
            return subjects.action, f"of level {number} or lower"
        case PredicateKind.ADVANTAGE | PredicateKind.DISADVANTAGE:
            return "the roll", f"made with {kind}"
        case PredicateKind.CRITICAL:
            return "the hit", "critical"
        case PredicateKind.DAMAGE_AT_LEAST:
            return "the damage", f"at least {number}"
        case PredicateKind.DAMAGE_TYPE:
            return "the damage", word
        case PredicateKind.ABILITY:
            return "the save", _ABILITY_NAMES[word]
        case PredicateKind.AGAINST:
            return "the save", f"against being {word}"
        case PredicateKind.CONCENTRATION:
            return "the save", "for concentration"
        case PredicateKind.DEATH_SAVE:
            return "the save", "a death save"
        case PredicateKind.FAILED_BY_AT_LEAST:
            return "the save", f"failed by {number} or more"
        case PredicateKind.BLOODIED | PredicateKind.HURT | PredicateKind.CHARGING | PredicateKind.ENGAGED:
            return creature, kind
        case PredicateKind.HIT_POINTS_AT_MOST:
            return creature, f"at {number} HP or fewer"
        case PredicateKind.SIZE_AT_MOST:
            return creature, f"{SIZES[number].title()} or smaller"
        case PredicateKind.CREATURE_TYPE:
            return creature, f"of the {word} type"
        case PredicateKind.HAS | PredicateKind.HAS_MY:
            is_participle = word.endswith("ed") or word in ("prone", "invisible", "unconscious")
            return creature, word if is_participle else f"under {word}"
        case PredicateKind.IS_SOURCE:
            return subjects.target, "its source"
        case PredicateKind.ALLY_NEAR:
            return creature, "beside an ally"
        case PredicateKind.ROUND_AT_MOST:
            return "the round", f"{number} or earlier"
        case PredicateKind.OWN_TURN:
            return creature, "taking its turn"
        case PredicateKind.USED:
            return word, "used on this turn"
        case _:
            assert_never(kind)
