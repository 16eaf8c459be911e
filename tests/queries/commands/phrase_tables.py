"""Helpers for a command's tables of input lines."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.pipeline import parse_query


def parse_rows(table):
    """Return the cells of each row of `table`, which are separated by ` | `."""
    return [row.split(" | ") for row in table.strip().splitlines()]


def assert_equivalent(line, canonical_line):
    """Assert that `line`, and the line that its bound query prints, have the values of `canonical_line`."""
    expected = ask(canonical_line).values
    for actual in (ask(line).values, ask(parse_query(line).format()).values):
        assert actual.keys() == expected.keys()
        for key, value in expected.items():
            assert actual[key] == (pytest.approx(value, rel=1e-12) if _is_numeric(value) else value), key


def _is_numeric(value):
    items = (
        list(value.values()) if hasattr(value, "values") else value if isinstance(value, list) else [value]
    )
    return all(isinstance(item, int | float) for item in items)


def list_suggested_lines(line):
    """Return the lines that the answer to `line`, or its refusal, suggests."""
    try:
        suggestions = ask(line).suggestions
    except Refusal as refusal:
        suggestions = refusal.suggestions
    return [suggestion.line for suggestion in suggestions]
