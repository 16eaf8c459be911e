"""The predicates of a rule's `if`, and their evaluation outside a simulated fight.

A guard is in conjunctive normal form: every clause must hold, and a clause holds if any of its predicates
does. Evaluation follows Kleene's three-valued logic, in which None means that the `RuleContext` does not
determine the result. Each caller decides what an undetermined guard means for it.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple, assert_never

# An action has exactly one tag of each pair.
_OPPOSITE_TAGS = {"melee": "ranged", "ranged": "melee", "weapon": "spell", "spell": "weapon"}


class PredicateKind(StrEnum):
    """What a predicate asks. The value is its spelling in YAML, without the argument."""

    TAG = "tag"
    SPELL_LEVEL_AT_MOST = "spell level <="
    ADVANTAGE = "advantage"
    DISADVANTAGE = "disadvantage"
    CRITICAL = "critical"
    DAMAGE_AT_LEAST = "damage >="
    DAMAGE_TYPE = "damage"
    ABILITY = "ability"
    AGAINST = "against"
    CONCENTRATION = "concentration"
    DEATH_SAVE = "death save"
    FAILED_BY_AT_LEAST = "failed by >="
    BLOODIED = "bloodied"
    HURT = "hurt"
    HIT_POINTS_AT_MOST = "hp <="
    SIZE_AT_MOST = "size <="
    CREATURE_TYPE = "type"
    HAS_MY = "has my"
    HAS = "has"
    IS_SOURCE = "is source"
    ALLY_NEAR = "ally near"
    ROUND_AT_MOST = "round <="
    OWN_TURN = "own turn"
    CHARGING = "charging"
    ENGAGED = "engaged"
    USED = "used"


class Predicate(NamedTuple):
    """One predicate, such as `not target hp <= 20`. `word` or `number` is the argument of its `kind`."""

    kind: PredicateKind
    word: str = ""
    number: int = 0
    of_target: bool = False
    negated: bool = False

    @property
    def save_label(self) -> str:
        """The label of the saving throws that it selects, such as "ability dex" or "concentration"."""
        return f"{self.kind} {self.word}" if self.word else self.kind


type Clause = tuple[Predicate, ...]
type Guard = tuple[Clause, ...]


class PartialSet(NamedTuple):
    """A set of names whose membership is known only in part."""

    present: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    # Every name outside `present` and `unknown` is absent.
    is_complete: bool = False
    unknown: frozenset[str] = frozenset()

    @classmethod
    def from_complete(cls, names: Iterable[str]) -> PartialSet:
        """Return the set that holds exactly `names`."""
        return cls(frozenset(names), is_complete=True)

    def contains(self, name: str) -> bool | None:
        """Return whether `name` is a member, or None if that is unknown."""
        if name in self.present:
            return True
        return False if name in self.absent or (self.is_complete and name not in self.unknown) else None


class CreatureFacts(NamedTuple):
    """What is known of one creature. None marks an unknown value."""

    creature_type: str | None = None
    # An index into SIZES.
    size: int | None = None
    hit_points: int | None = None
    max_hit_points: int | None = None
    # The names of its conditions and effects, and of those that the other creature gave it.
    effects: PartialSet = PartialSet()
    effects_from_other: PartialSet = PartialSet()
    has_ally_near: bool | None = None
    is_own_turn: bool | None = None
    is_charging: bool | None = None
    # The tags and names of the actions that it has taken on this turn.
    used_tags: PartialSet = PartialSet()


class RuleContext(NamedTuple):
    """What is known where a rule is evaluated. None marks an unknown value."""

    # The rule's holder, and the other creature.
    actor: CreatureFacts = CreatureFacts()
    target: CreatureFacts = CreatureFacts()
    # The tags of the current action, the level at which it is cast, and its damage.
    tags: PartialSet = PartialSet()
    spell_level: int | None = None
    damage_types: PartialSet = PartialSet()
    damage_total: int | None = None
    has_advantage: bool | None = None
    has_disadvantage: bool | None = None
    is_critical: bool | None = None
    # Values of `Predicate.save_label` that describe the current saving throw.
    save_labels: PartialSet = PartialSet()
    failed_by: int | None = None
    round_number: int | None = None
    # The other creature gave the effect that holds the rule; it is the foe that the holder is fighting.
    is_target_source: bool | None = None
    is_target_engaged: bool | None = None

    def swap_creatures(self) -> RuleContext:
        """Return the context in which the target's rules are evaluated."""
        return self._replace(actor=self.target, target=self.actor)


def iter_predicates(guard: Guard) -> Iterator[Predicate]:
    """Yield every predicate of every clause of `guard`."""
    for clause in guard:
        yield from clause


def build_tag_guard(tags: Iterable[str]) -> Guard:
    """Return the guard that requires each of `tags`."""
    return tuple((Predicate(PredicateKind.TAG, tag),) for tag in sorted(tags))


def requires_critical(guard: Guard) -> bool:
    """Return whether `guard` holds only on a critical hit."""
    return (Predicate(PredicateKind.CRITICAL),) in guard


def set_tag(tags: PartialSet, tag: str, *, is_present: bool = True) -> PartialSet:
    """Return `tags` with `tag` present or absent, and with its opposite, if it has one, the reverse."""
    opposites = {_OPPOSITE_TAGS[tag]} if tag in _OPPOSITE_TAGS else set()
    added, removed = ({tag}, opposites) if is_present else (opposites, {tag})
    return tags._replace(present=(tags.present - removed) | added, absent=(tags.absent - added) | removed)


def infer_applicable_context(guards: Sequence[Guard], context: RuleContext) -> tuple[Guard, RuleContext]:
    """Assume as little as is needed for some part of a rule to apply, as naming the rule asserts.

    `guards` are those of the rule's parts. If none holds in `context`, the first undetermined one is assumed.
    Return that guard, or the empty guard if none is assumed, and `context` with the tags that it implies.
    """
    results = [evaluate_guard(guard, context) for guard in guards]
    if True in results or None not in results:
        return (), context
    guard = guards[results.index(None)]
    for clause in guard:
        candidates = [
            predicate for predicate in clause if evaluate_predicate(predicate, context) is not False
        ]
        if len(candidates) == 1 and candidates[0].kind is PredicateKind.TAG:
            tags = set_tag(context.tags, candidates[0].word, is_present=not candidates[0].negated)
            context = context._replace(tags=tags)
    return guard, context


def evaluate_guard(guard: Guard, context: RuleContext) -> bool | None:
    """Return whether every clause of `guard` holds in `context`, or None if that is undetermined."""
    results = {evaluate_clause(clause, context) for clause in guard}
    return False if False in results else None if None in results else True


def evaluate_clause(clause: Clause, context: RuleContext) -> bool | None:
    """Return whether any predicate of `clause` holds in `context`, or None if that is undetermined."""
    results = {evaluate_predicate(predicate, context) for predicate in clause}
    return True if True in results else None if None in results else False


def evaluate_predicate(predicate: Predicate, context: RuleContext) -> bool | None:
    """Return whether `predicate` holds in `context`, or None if `context` does not determine it."""
    result = _evaluate_unnegated(predicate, context)
    return None if result is None else result != predicate.negated


def _evaluate_unnegated(predicate: Predicate, context: RuleContext) -> bool | None:
    kind, word, number, of_target, _ = predicate
    creature = context.target if of_target else context.actor
    hit_points, max_hit_points = creature.hit_points, creature.max_hit_points
    match kind:
        case PredicateKind.TAG:
            return context.tags.contains(word)
        case PredicateKind.SPELL_LEVEL_AT_MOST:
            return _is_at_most(context.spell_level, number)
        case PredicateKind.ADVANTAGE:
            return context.has_advantage
        case PredicateKind.DISADVANTAGE:
            return context.has_disadvantage
        case PredicateKind.CRITICAL:
            return context.is_critical
        case PredicateKind.DAMAGE_AT_LEAST:
            return _is_at_most(number, context.damage_total)
        case PredicateKind.DAMAGE_TYPE:
            return context.damage_types.contains(word)
        case (
            PredicateKind.ABILITY
            | PredicateKind.AGAINST
            | PredicateKind.CONCENTRATION
            | PredicateKind.DEATH_SAVE
        ):
            return context.save_labels.contains(predicate.save_label)
        case PredicateKind.FAILED_BY_AT_LEAST:
            return _is_at_most(number, context.failed_by)
        case PredicateKind.BLOODIED:
            return None if hit_points is None else _is_at_most(2 * hit_points, max_hit_points)
        case PredicateKind.HURT:
            return None if hit_points is None else _is_at_most(hit_points + 1, max_hit_points)
        case PredicateKind.HIT_POINTS_AT_MOST:
            return _is_at_most(hit_points, number)
        case PredicateKind.SIZE_AT_MOST:
            return _is_at_most(creature.size, number)
        case PredicateKind.CREATURE_TYPE:
            return None if creature.creature_type is None else creature.creature_type == word
        case PredicateKind.HAS_MY:
            return creature.effects_from_other.contains(word)
        case PredicateKind.HAS:
            return creature.effects.contains(word)
        case PredicateKind.IS_SOURCE:
            return context.is_target_source
        case PredicateKind.ALLY_NEAR:
            return creature.has_ally_near
        case PredicateKind.ROUND_AT_MOST:
            return _is_at_most(context.round_number, number)
        case PredicateKind.OWN_TURN:
            return creature.is_own_turn
        case PredicateKind.CHARGING:
            return creature.is_charging
        case PredicateKind.ENGAGED:
            return context.is_target_engaged
        case PredicateKind.USED:
            return creature.used_tags.contains(word)
        case _:
            assert_never(kind)


def _is_at_most(left: int | None, right: int | None) -> bool | None:
    return None if left is None or right is None else left <= right
