"""Three-valued evaluation of guards, and what naming a rule asserts."""

import pytest

from oddsmith.engine.rules.predicates import (
    PartialSet,
    Predicate,
    PredicateKind,
    RuleContext,
    build_tag_guard,
    evaluate_guard,
    evaluate_predicate,
    infer_applicable_context,
)

TRUE, FALSE, UNKNOWN = (Predicate(PredicateKind.TAG, tag) for tag in ("melee", "ranged", "heavy"))
CONTEXT = RuleContext(tags=PartialSet(frozenset({"melee"}), frozenset({"ranged"})))


@pytest.mark.parametrize("kind", PredicateKind)
@pytest.mark.parametrize("negated", [False, True])
def test_an_empty_context_determines_no_predicate(kind, negated):
    assert evaluate_predicate(Predicate(kind, "word", 1, negated=negated), RuleContext()) is None


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ((), True),
        (((TRUE, UNKNOWN),), True),
        (((FALSE, UNKNOWN),), None),
        (((TRUE,), (UNKNOWN,)), None),
        (((UNKNOWN,), (FALSE,)), False),
    ],
)
def test_guards_follow_kleene_logic(guard, expected):
    assert evaluate_guard(guard, CONTEXT) is expected


def test_an_assumed_guard_fixes_its_tags_and_their_opposites():
    ranged, melee = build_tag_guard({"ranged"}), build_tag_guard({"melee"})
    guard, context = infer_applicable_context([ranged, melee], RuleContext())
    assert guard == ranged
    assert (evaluate_guard(ranged, context), evaluate_guard(melee, context)) == (True, False)


def test_nothing_is_assumed_if_some_part_already_applies():
    assert infer_applicable_context([((UNKNOWN,),), ((TRUE,),)], CONTEXT) == ((), CONTEXT)
