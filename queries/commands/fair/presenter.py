"""Formatting that is shared by the verdicts on shots and on dice."""

from oddsmith.engine.fairness.significance import PValue
from oddsmith.queries.responses.formatting import describe_frequency, format_number, format_percent

MAX_WIDE_TABLE_ROWS = 101
DECISION_RULE = (
    "honest dice are accused at most 1 time in 20; a bias of the size named is caught 4 times in 5"
)


def format_p_value(p_value: PValue) -> str:
    """Format `p_value` as a frequency, with its margin of error if it was simulated."""
    if not p_value.draws:
        return describe_frequency(p_value.value)
    return (
        f"{format_percent(p_value.value)} of the time "
        f"(±{format_number(max(p_value.margin * 100, 0.1), 1)}, simulated)"
    )
