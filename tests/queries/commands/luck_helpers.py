"""Requests and assertions that the tests of `shot`, `rapid`, `scum`, `drop`, `streak` and `fair` share."""

import io

import pytest
import xlsxwriter

from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.pipeline import parse_query
from oddsmith.queries.responses.answer import File


def approximate(expected, rel=1e-10):
    return pytest.approx(expected, rel=rel, abs=1e-13)


def get_answer(line, content=None):
    content = content.encode() if isinstance(content, str) else content
    return ask(line, Context(attachment=None if content is None else File("log", content)))


def get_values(line, content=None):
    return get_answer(line, content).values


def get_refusal_message(line, content=None):
    with pytest.raises(Refusal) as exc_info:
        get_answer(line, content)
    return exc_info.value.message


def assert_equivalent(line, canonical_line):
    """Assert that `line`, the line that its query prints and `canonical_line` have the same values."""
    expected = get_values(canonical_line)
    assert get_values(line) == expected
    assert get_values(parse_query(line).format()) == expected
    # Any word activates the vocabulary, which must leave a canonical line unchanged.
    assert get_values(f"{canonical_line} chart") == expected


def assert_alternative(line, expected_line):
    """Assert that the answer to `line` offers only `expected_line`, in any word order, with its figure."""
    (suggestion,) = get_answer(line).suggestions
    assert sorted(suggestion.line.split()) == sorted(expected_line.split())
    assert suggestion.figure


def assert_refused(line, expected_suggestions):
    """Assert that `line` is refused, with exactly the lines `expected_suggestions`."""
    with pytest.raises(Refusal) as exc_info:
        get_answer(line)
    assert [suggestion.line for suggestion in exc_info.value.suggestions] == expected_suggestions


def assert_sweep_matches_points(template):
    """Assert that `template` with the range `2..4` in its field gives the values of each point alone."""
    points = [
        {"value": value, **get_values(template.replace("({})", "{}").format(value))} for value in (2, 3, 4)
    ]
    assert get_values(template.format("2..4"))["sweep"] == points


def build_xlsx(*sheets, corner=(0, 0), names=None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for rows, name in zip(sheets, names or [None] * len(sheets), strict=True):
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, corner[0]):
                sheet.write_row(number, corner[1], row)
    return file.getvalue()
