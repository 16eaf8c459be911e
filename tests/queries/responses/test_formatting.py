import math

import pytest

from oddsmith.queries import ask
from oddsmith.queries.responses.formatting import format_fixed, format_number


@pytest.mark.parametrize(
    ("value", "text"), [(13.825, "13.83"), (6.625, "6.63"), (2.675, "2.68"), (-7.175, "-7.18")]
)
def test_a_half_goes_away_from_zero_on_either_side_of_its_float(value, text):
    nearby = (math.nextafter(value, -math.inf), value, math.nextafter(value, math.inf))
    assert (
        {format_number(neighbour) for neighbour in nearby}
        == {format_fixed(neighbour, 2) for neighbour in nearby}
        == {text}
    )


@pytest.mark.parametrize(
    ("value", "text"), [(0.0, "0"), (-0.001, "0"), (1234.5, "1,234.5"), (13.8249999, "13.82")]
)
def test_other_numbers_go_to_the_nearest(value, text):
    assert format_number(value) == text


@pytest.mark.parametrize("decimals", range(13))
def test_many_decimals_add_no_digits(decimals):
    assert format_number(85.0, decimals) == "85"
    assert format_number(0.57 * 100, decimals) == "57"


def test_advantage_averages_what_players_know():
    assert "13.83" in ask("odds adv").headline


def test_the_likeliest_result_is_not_called_certain_when_others_can_come():
    assert "most likely 11 (>99.9%)" in ask("odds 150d20kh11cs>=11").notes[0]
