"""The targets of a dice sentence: a total to reach, faces to count, and the required number of matches."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, cast

from oddsmith.engine.dice.nodes import Binary, FaceTest, Let, Node, Number, Operator, Relation, Variable
from oddsmith.engine.dice.trees import build_chained_comparison
from oddsmith.engine.probability.operators import RELATIONS
from oddsmith.queries.commands.shared.dice_sentences.parts import (
    COUNTED_HANDS,
    AmbiguousInputError,
    PartKind,
    SentencePart,
)
from oddsmith.queries.parsing.notation.modifiers import MODIFIER
from oddsmith.queries.responses.errors import Refusal

_NUMERIC_KINDS = (PartKind.NUMBER, PartKind.OR_MORE, PartKind.OR_LESS, PartKind.FACE, PartKind.SPAN)
_IMPLIED_RELATIONS = {PartKind.OR_MORE: [">="], PartKind.OR_LESS: ["<="]}
_MAX_FACES_IN_SPAN = 100


@dataclass(frozen=True)
class Target:
    """The comparisons that a total, a face or a count must satisfy."""

    tests: tuple[FaceTest, ...]
    # What the tests apply to, if the line says: each die, or the number of matching dice.
    subject: Literal["", "face", "count"] = ""
    # The phrasing, if it leaves the comparison ambiguous: a bare number, or the word that qualifies it.
    phrasing: Literal["", "bare", "or more", "meeting", "beat", "under"] = ""
    operator: Operator = "or"

    def replace_relation(self, relation: Relation) -> Target:
        """Return a copy whose tests all use `relation`, with the phrasing cleared."""
        return replace(self, tests=tuple(FaceTest(relation, face) for _, face in self.tests), phrasing="")

    def build_condition(self, roll: Node) -> Node:
        """Return the condition that one result of `roll` satisfies the tests."""
        (relation, face), *other_tests = self.tests
        if not other_tests:
            return Binary(relation, roll, Number(face))
        if self.operator == "and":
            lower_relation = cast("Relation", relation.replace(">", "<"))
            return build_chained_comparison(
                Number(face), lower_relation, roll, other_tests[0].relation, Number(other_tests[0].face)
            )
        comparisons = (Binary(relation, Variable("r"), Number(face)) for relation, face in self.tests)
        return Let((("r", roll),), reduce(lambda left, right: Binary("or", left, right), comparisons))

    def format_modifier(self) -> str:
        """Return the `cs` modifier that counts the faces that satisfy the tests."""
        if self.operator == "or":
            return "".join(f"cs{relation}{face}" for relation, face in self.tests)
        (lower_relation, low), (upper_relation, high) = self.tests
        faces = range(low + (lower_relation == ">"), high + (upper_relation == "<="))
        if not 0 < len(faces) <= _MAX_FACES_IN_SPAN:
            raise AmbiguousInputError
        return "".join(f"cs={face}" for face in faces)


@dataclass
class SentenceTargets:
    """Everything in a dice sentence other than the roll: its targets, markers and counts."""

    items: list[Target] = field(default_factory=list)
    markers: set[str] = field(default_factory=set)
    # The 3 of `x3`, the 5 of `in 5 tries`, and the 4 of `4 dice` where no dice are named.
    copies: int | None = None
    try_count: int | None = None
    dice_count: int | None = None


def parse_targets(parts: Sequence[SentencePart], dc: int | None) -> SentenceTargets:
    """Parse those of `parts` that are not the roll. `dc` is the value of the `dc` option."""
    targets = SentenceTargets()
    has_roll = any(part.kind is PartKind.ROLL for part in parts)
    # The relation and the markers since the last number.
    preceding_markers: list[str] = []
    parts = [part for part in parts if part.kind is not PartKind.STOP_WORD]
    for index, part in enumerate(parts):
        following = parts[index + 1].text if index + 1 < len(parts) else ""
        is_bare = part.kind is PartKind.NUMBER and not _filter_relations(preceding_markers)
        if part.kind is PartKind.COPIES:
            if targets.copies or set(_filter_relations(preceding_markers)) - {">="}:
                raise AmbiguousInputError
            targets.copies = part.numbers[0]
            if _filter_relations(preceding_markers):
                targets.markers.add("or more times")
                preceding_markers = []
        elif is_bare and following == "tries" and not targets.try_count:
            targets.try_count = part.numbers[0]
        elif is_bare and following == "dice" and not has_roll and not targets.dice_count:
            targets.dice_count = part.numbers[0]
        elif is_bare and not preceding_markers and _is_plural_word(parts[index + 1 : index + 2]):
            # In `for 6 stats`, the number counts something other than the roll's result.
            raise AmbiguousInputError
        elif part.kind in _NUMERIC_KINDS or (
            part.kind is PartKind.BONUS and _filter_relations(preceding_markers)
        ):
            _append_target(
                targets.items, _parse_target(part, preceding_markers, following), preceding_markers
            )
            preceding_markers = []
        elif part.kind in (PartKind.RELATION, PartKind.KEYWORD):
            # Unless `not` precedes every target, it may negate only some of them.
            if part.text == "not" and (
                "not" in targets.markers or targets.items or MODIFIER.match(following)
            ):
                raise AmbiguousInputError
            follows_number = index > 0 and parts[index - 1].kind is PartKind.NUMBER
            if part.text == "tries" and not follows_number and not targets.copies:
                raise Refusal(
                    "I can't work out how many rolls or dice a result takes yet. "
                    "Give the number, as in `a 6 on d6 in 5 rolls` or `6d6 >= 20`."
                )
            preceding_markers.append(part.text)
            targets.markers.add(part.text)
    if dc is not None:
        subject: Literal["", "face"] = "face" if "counting" in preceding_markers else ""
        relation: Relation = (
            "<="
            if set(_filter_relations(preceding_markers)) & {"<", "<="} or "under" in preceding_markers
            else ">="
        )
        targets.items.append(
            Target((FaceTest(relation, dc),), subject, "" if relation == "<=" else "meeting")
        )
    elif _filter_relations(preceding_markers) or {"nat", "under", "or"} & set(preceding_markers):
        raise AmbiguousInputError
    if "crit" in preceding_markers:
        targets.items.append(Target((FaceTest("=", 20),), "face"))
    return targets


def _is_plural_word(parts: Sequence[SentencePart]) -> bool:
    """Return whether `parts` holds a label word that ends in `s`."""
    return any(part.kind is PartKind.WORD and part.text.lower().endswith("s") for part in parts)


def _filter_relations(preceding_markers: Sequence[str]) -> list[Relation]:
    return [cast("Relation", marker) for marker in dict.fromkeys(preceding_markers) if marker in RELATIONS]


def _parse_target(part: SentencePart, preceding_markers: Sequence[str], following: str) -> Target:
    relations = _filter_relations([*preceding_markers, *_IMPLIED_RELATIONS.get(part.kind, ())])
    if len(relations) > 1 or "!=" in relations:
        raise AmbiguousInputError
    target = Target(())
    if following in ("successes", "dice", *COUNTED_HANDS) or (
        following in ("nat", "crit") and part.kind is PartKind.NUMBER
    ):
        target = replace(target, subject="count")
    elif part.text.endswith("s") or {"nat", "crit", "counting"} & set(preceding_markers):
        target = replace(target, subject="face")
    if part.kind is PartKind.SPAN:
        low, high = part.numbers
        if low >= high or relations not in ([], ["="]):
            raise AmbiguousInputError
        return replace(target, tests=(FaceTest(">=", low), FaceTest("<=", high)), operator="and")
    if part.kind is PartKind.BONUS and not isinstance(part.node, Number):
        raise AmbiguousInputError
    value = part.node.value if isinstance(part.node, Number) and not part.numbers else part.numbers[0]
    if relations:
        phrasing: Literal["", "or more"] = "or more" if part.kind is PartKind.OR_MORE else ""
        return replace(target, tests=(FaceTest(relations[0], value),), phrasing=phrasing)
    if "under" in preceding_markers:
        return replace(target, tests=(FaceTest("<", value),), phrasing="under")
    if "beat" in preceding_markers:
        return replace(target, tests=(FaceTest(">", value),), phrasing="beat")
    if "meeting" in preceding_markers or "crit" in preceding_markers:
        return replace(target, tests=(FaceTest(">=", value),), phrasing="meeting")
    return replace(target, tests=(FaceTest("=", value),), phrasing="" if target.subject == "face" else "bare")


def _append_target(targets: list[Target], target: Target, preceding_markers: Sequence[str]) -> None:
    """Add `target` to `targets`, merging `7 or 11` or `at least 5 and at most 9` into one."""
    previous = targets[-1] if targets and targets[-1].operator == target.operator == "or" else None
    if previous is None or "count" in (previous.subject, target.subject):
        targets.append(target)
        return
    if "or" in preceding_markers and previous.phrasing == "meeting" and previous.subject == "face":
        # `hitting on 5 or 6` lists the faces.
        previous = previous.replace_relation("=")
    tests, subject = previous.tests + target.tests, previous.subject or target.subject
    are_faces = previous.subject == target.subject == "face"
    if "or" in preceding_markers or (
        "and" in preceding_markers and are_faces and "nat" not in preceding_markers
    ):
        targets[-1] = Target(tests, subject)
    elif "and" in preceding_markers and sorted(test.relation[0] for test in tests) == ["<", ">"]:
        targets[-1] = Target(tuple(sorted(tests, reverse=True)), subject, operator="and")
    elif "and" in preceding_markers:
        raise AmbiguousInputError
    else:
        targets.append(target)
