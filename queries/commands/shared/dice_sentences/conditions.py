"""Construction of the condition that a sentence puts on a roll, likeliest interpretation first."""

import math
from collections.abc import Iterator
from dataclasses import replace

from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    FaceTest,
    Let,
    Named,
    Node,
    Number,
    Pool,
    Select,
    Sum,
    Unary,
    is_condition,
    walk_tree,
)
from oddsmith.engine.dice.views import is_dice_valued
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.commands.shared.dice_sentences.ambiguities import (
    OR_MORE_DESCRIPTION,
    Interpretation,
    match_plain_dice,
)
from oddsmith.queries.commands.shared.dice_sentences.assembly import (
    apply_modifier_to_pools,
    build_pool,
    compute_extreme_total,
)
from oddsmith.queries.commands.shared.dice_sentences.parts import EXTREMES, ROLL_WORDS, AmbiguousInputError
from oddsmith.queries.commands.shared.dice_sentences.targets import SentenceTargets, Target
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.parser import unwrap_pool
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span, TextEdit

# The marker of a line that refers to a total.
SUMMED_MARKER = "summed"
_AT_LEAST_ONE = Target((FaceTest(">=", 1),), "count")
# Games that use these mostly roll under their target.
_ROLL_UNDER_POOLS = (build_pool(100), build_pool(6, 3))


def list_interpretations(roll: Node, targets: SentenceTargets, scope: DiceScope) -> list[Interpretation]:
    """Return each plausible interpretation of `targets` for `roll`. The first one's description is unused."""
    if targets.markers & {"nat", "crit"} and not _is_natural(roll, scope):
        raise Refusal(
            f"A natural roll is a d20 with nothing added, "
            f"and {format_inline_code(format_expression(roll))} is not."
        )
    face, count = _split_face_and_count(roll, targets)
    for extreme in targets.markers.intersection(EXTREMES):
        if face:
            raise AmbiguousInputError
        face = Target((FaceTest("=", compute_extreme_total(roll, highest=extreme == EXTREMES[0])),))
    if "every" in targets.markers:
        if count or not face or not (dice := match_plain_dice(roll)):
            raise AmbiguousInputError
        count = Target((FaceTest("=", dice[0]),), "count")
    counts_faces = count and count.phrasing == "bare" and face and face.subject == "face"
    if counts_faces and roll == build_pool(scope.size) and not (targets.try_count or targets.copies):
        # `two nat 20s` with no roll count means consecutive rolls.
        targets = replace(targets, markers=targets.markers | {"running"})
    if targets.try_count or targets.copies or "running" in targets.markers:
        interpretations = _list_repeated_interpretations(roll, face, count, targets)
    elif face is None:
        if count or targets.markers & {"successes", "counting"}:
            _require_successes(roll)
        interpretations = list(_iter_count_conditions(roll, count)) if count else [Interpretation(roll, "")]
    elif count or (face.subject and _is_pool(roll)):
        needs_any_match = not count and (
            "counting" not in targets.markers and targets.markers & {"nat", "crit", "not"}
        )
        interpretations = list(
            _iter_face_conditions(roll, face, _AT_LEAST_ONE if needs_any_match else count, scope)
        )
    else:
        if "successes" in targets.markers and _is_per_die_target(roll, replace(face, phrasing="bare")):
            # In `5d10 successes >= 3`, the number is not a total.
            _require_successes(roll)
        interpretations = list(_iter_total_conditions(roll, face, scope))
    return _negate_first(interpretations) if "not" in targets.markers else interpretations


def list_hand_interpretations(hand: Node, targets: SentenceTargets, scope: DiceScope) -> list[Interpretation]:
    """Return the interpretations of `targets` for `hand`. A number before the hand's name is its size."""
    if targets.markers & {"nat", "crit", "every", "successes", "and", "or", *ROLL_WORDS, *EXTREMES}:
        raise _build_compound_hand_error()
    match targets.items:
        case [Target(subject="count") as size] if not is_condition(hand):
            interpretations = list(_iter_count_conditions(hand, size))
        case [Target(subject="")] if not is_condition(hand):
            return list_interpretations(hand, targets, scope)
        case []:
            interpretations = [Interpretation(hand, "")]
        case _:
            raise _build_compound_hand_error()
    if targets.try_count or targets.copies or "running" in targets.markers:
        interpretations = list(_iter_repeated_conditions(interpretations[0].node, None, None, targets))
    return _negate_first(interpretations) if "not" in targets.markers else interpretations


def _build_compound_hand_error() -> Refusal:
    return Refusal("To ask several things of one roll, name it: `p=2d6: p match >= 2 and p >= 8`.")


def _negate_first(interpretations: list[Interpretation]) -> list[Interpretation]:
    if not is_condition(interpretations[0].node):
        raise AmbiguousInputError
    return [Interpretation(Unary("not", interpretations[0].node), "")]


def _is_natural(roll: Node, scope: DiceScope) -> bool:
    if isinstance(roll, Let):
        # Halfling Luck names the d20s of a roll with advantage, and yields one face.
        return all(_is_natural(pool, scope) for _, pool in roll.rolls) and not any(
            isinstance(part, Sum) for part in walk_tree(roll)
        )
    return isinstance(roll, Pool) and roll.groups[0].die == Die(1, scope.size) and not roll.scoring


def _is_pool(roll: Node) -> bool:
    """Return whether `roll` is only several kept dice, with no scoring or flat bonus."""
    if isinstance(roll, Sum):
        return all(isinstance(term, Pool) and not term.scoring for term in roll.terms)
    if not isinstance(roll, Pool) or roll.scoring:
        return False
    keeps_one = any(
        select in roll.selects for select in (Select("keep", "high", 1), Select("keep", "low", 1))
    )
    return not keeps_one and (len(roll.groups) > 1 or roll.groups[0].count != Number(1))


def _split_face_and_count(roll: Node, targets: SentenceTargets) -> tuple[Target | None, Target | None]:
    """Return the target for each die or roll, and the target for the number of matches.

    If neither of two targets is marked, the count is normally the first.
    """
    match targets.items:
        case []:
            return None, None
        case [only]:
            return (None, only) if only.subject == "count" else (only, None)
        case [first, second] if first.subject != second.subject or not first.subject:
            if first.subject == "face" or second.subject == "count":
                return first, second
            is_too_many = first.tests[0].face > (
                targets.try_count or (match_plain_dice(roll) or (math.inf,))[0]
            )
            if not (first.subject or second.subject) and (
                is_too_many or first.phrasing == "or more" != second.phrasing
            ):
                return first, second
            return second, first
    raise AmbiguousInputError


def _iter_count_conditions(counted: Node, count: Target) -> Iterator[Interpretation]:
    if count.phrasing == "bare":
        yield Interpretation(count.replace_relation(">=").build_condition(counted), "")
    yield Interpretation(count.build_condition(counted), "For exactly that many")


def _require_successes(roll: Node) -> None:
    if any(isinstance(part, Pool) and part.scoring for part in walk_tree(roll)):
        return
    dice, die = (
        format_expression(roll),
        next((part for part in walk_tree(roll) if isinstance(part, Die)), Die(1, 6)),
    )
    faces = dict.fromkeys((die.high * 7 // 10 + 1, die.high // 2 + 1, die.high))
    span = Span.from_text(dice)
    edits = (TextEdit(span, f"{dice}cs>={face}", f"If {face} or more is a success") for face in faces)
    raise Refusal("Say which faces are a success, as in `10d10 hitting on 8+`.").add_edits(*edits)


def _iter_face_conditions(
    roll: Node, face: Target, count: Target | None, scope: DiceScope
) -> Iterator[Interpretation]:
    if not isinstance(roll, Pool) and not _is_pool(roll):
        raise AmbiguousInputError
    if count and not _is_pool(roll) and max(test.face for test in count.tests) > 1:
        raise Refusal("Say in how many rolls, as in `2 nat 20s in 10 rolls` or `2 nat 20s in a row`.")
    if (dice := match_plain_dice(roll)) and max(test.face for test in face.tests) > dice[1].high:
        raise AmbiguousInputError
    counted = apply_modifier_to_pools(roll, face.format_modifier(), scope)
    return _iter_count_conditions(counted, count) if count else iter([Interpretation(counted, "")])


def _is_per_die_target(roll: Node, target: Target) -> bool:
    """Return whether `target` is too low to apply to the total of `roll`: `12d6 3+`, `a 6 on 4d6`."""
    count, die = match_plain_dice(roll) or (0, Die(0, 0))
    highest = max(test.face for test in target.tests)
    is_ambiguous = bool(target.phrasing) or len(target.tests) > 1
    return is_ambiguous and count > 2 and 1 == die.low <= highest <= min(die.high, 2 * count)


def _iter_total_conditions(roll: Node, target: Target, scope: DiceScope) -> Iterator[Interpretation]:
    if _is_per_die_target(roll, target):
        count, _ = match_plain_dice(roll) or (0, None)
        yield from _iter_face_conditions(
            roll, target, _AT_LEAST_ONE if target.phrasing == "bare" else None, scope
        )
        if max(test.face for test in target.tests) > count:
            yield Interpretation(target.build_condition(roll), "On the total")
        return
    yield from _iter_comparisons(roll, target)


def _iter_comparisons(roll: Node, target: Target) -> Iterator[Interpretation]:
    literal = Interpretation(target.build_condition(roll), "For exactly that")
    or_more = Interpretation(target.replace_relation(">=").build_condition(roll), OR_MORE_DESCRIPTION)
    if target.phrasing == "bare":
        yield from (or_more, literal) if isinstance(roll, Sum) else (literal, or_more)
        return
    yield literal
    if target.phrasing == "beat":
        yield or_more._replace(description="If a tie is enough")
    elif target.phrasing == "under" or (target.phrasing == "meeting" and roll in _ROLL_UNDER_POOLS):
        yield Interpretation(target.replace_relation("<=").build_condition(roll), "For that or less")


def _is_above_maximum(roll: Node, target: Target) -> bool:
    """Return whether every number in `target` is one to reach, and is above the maximum of `roll`."""
    try:
        maximum = compute_extreme_total(roll, highest=True)
    except AmbiguousInputError:
        return False
    return all(test.face > maximum and "<" not in test.relation for test in target.tests)


def _list_repeated_interpretations(
    roll: Node, face: Target | None, count: Target | None, targets: SentenceTargets
) -> list[Interpretation]:
    """Return the interpretations of several tries of `roll`: `face` applies to each, or to their sum."""
    interpretations = list(_iter_repeated_conditions(roll, face, count, targets))
    try_count, is_summed = targets.try_count or targets.copies, SUMMED_MARKER in targets.markers
    is_per_try = count or targets.markers & {"running", "counting", "not", "nat", "crit"}
    if not face or face.subject or not try_count or is_per_try:
        return interpretations
    if Die(1, 20) in walk_tree(roll) and not is_summed:
        return interpretations
    total = Interpretation(
        face.build_condition(Pool((Dice(Number(try_count), roll),))), "Adding up the rolls"
    )
    if _is_above_maximum(roll, face):
        return [total]
    if is_summed and targets.try_count and face.phrasing != "bare":
        return [total, interpretations[0]._replace(description="For each roll by itself")]
    return [*interpretations, total] if is_summed else interpretations


def _iter_repeated_conditions(
    roll: Node, face: Target | None, count: Target | None, targets: SentenceTargets
) -> Iterator[Interpretation]:
    """Yield conditions on the number of repetitions of `roll` that satisfy `face`."""
    tries, copies = targets.try_count, targets.copies
    if count and not tries and "running" not in targets.markers:
        tries, copies = copies, None
    # With `not`, the line is unambiguous only if it means that no try succeeds.
    has_no_condition = face is None and not is_condition(roll)
    if has_no_condition or (count and copies) or ("not" in targets.markers and (count or copies)):
        raise AmbiguousInputError
    if face and _is_per_die_target(roll, face):
        raise AmbiguousInputError
    dice_count, die = match_plain_dice(roll) or (0, Die(0, 0))
    if face and face.subject == "face" and dice_count > 1 and face.tests[0].face <= die.high:
        raise Refusal(
            "I can't tell whether that number is a face or a total. "
            "Write one roll's condition in braces, as in `3d{2d6cs6 >= 1} >= 1` for a six in any of 3 rolls."
        )
    if copies and (tries or copies == 1):
        count = Target((FaceTest("=", copies),), "count", "bare")
        if "or more times" in targets.markers:
            count = count.replace_relation(">=")
    if "running" in targets.markers:
        if tries:
            raise Refusal("For a run of results among more rolls, use `streak`.")
        copies, count = count.tests[0].face if count else copies, None
    if not (roll_count := tries or copies):
        raise AmbiguousInputError
    successes = Pool((Dice(Number(roll_count), next(_iter_comparisons(roll, face)).node if face else roll),))
    if count:
        yield from _iter_count_conditions(successes, count)
    elif tries:
        yield Interpretation(
            successes if "counting" in targets.markers else _AT_LEAST_ONE.build_condition(successes), ""
        )
    else:
        yield Interpretation(Binary("=", successes, Number(roll_count)), "")
        if "running" not in targets.markers:
            yield Interpretation(_AT_LEAST_ONE.build_condition(successes), "For at least one of them")


# The notation of each hand, by its marker word. `length` is that of the longest possible run.
_HAND_TEMPLATES = {
    "alike": "{pool} match",
    "pairs": "{pool} sets",
    "consecutive": "{pool} run",
    "different": "{pool} unique count",
    "all-alike": "{pool} unique count = 1",
    "all-different": "{pool} match = 1",
    "high-low": "p={pool}: p kh1 - p kl1",
    "yahtzee": "{pool} match >= 5",
    "full-house": "p={pool}: p sets3 >= 1 and p sets >= 2",
    "whole-straight": "{pool} run >= {length}",
}
_YAHTZEE_HANDS = ("yahtzee", "full-house", "whole-straight", "consecutive", "pairs")
# The vocabulary rewrites `highest pair` and `best 2 pairs` to a keep of fewer dice than this.
_MIN_HAND_SIZE = 3


def find_hand(targets: SentenceTargets) -> str | None:
    """Return the hand that `targets` names, or None. Raise `AmbiguousInputError` if it names several."""
    hands = targets.markers & _HAND_TEMPLATES.keys()
    if len(hands) > 1:
        raise AmbiguousInputError
    return next(iter(hands), None)


def get_default_dice_count(hand: str, targets: SentenceTargets) -> int:
    """Return the number of d6 for `hand` if a line names no dice: 2 for doubles, 5 for a Yahtzee hand."""
    if hand in _YAHTZEE_HANDS:
        return 5
    if hand == "alike" and [test.face for target in targets.items for test in target.tests] == [2]:
        return 2
    raise Refusal("Say on which dice, as in `three of a kind on 5d6`.")


def build_hand_expression(roll: Node, hand: str, targets: SentenceTargets, scope: DiceScope) -> Node:
    """Return the number or the condition that `hand` denotes for `roll`."""
    dice = unwrap_pool(roll)
    is_one_die = isinstance(dice, Pool) and [item.count for item in dice.groups] == [Number(1)]
    if is_one_die or not is_dice_valued(dice):
        raise Refusal(
            f"That looks at several dice with nothing added, "
            f"and {format_inline_code(format_expression(roll))} is not."
        )
    if isinstance(dice, Pool) and any(
        item.action == "keep" and item.amount < _MIN_HAND_SIZE for item in dice.selects
    ):
        raise Refusal(
            "I can't work out the highest or lowest set yet. `5d10 match` is the largest one's size."
        )
    if hand in _YAHTZEE_HANDS and targets.try_count:
        raise Refusal("I can't work out the best dice to keep between rolls. Ask about one roll.")
    plain_match = match_plain_dice(dice)
    if hand == "whole-straight" and plain_match is None:
        raise Refusal("Say how long a straight, as in `a straight of 4`.")
    length = min(plain_match[0], plain_match[1].high - plain_match[1].low + 1) if plain_match else 0
    pool = format_expression(roll) if isinstance(roll, Pool | Named) else f"({format_expression(roll)})"
    return scope.parse(_HAND_TEMPLATES[hand].format(pool=pool, length=length)).node
