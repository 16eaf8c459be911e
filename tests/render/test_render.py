import io

import numpy as np
import pytest
from PIL import Image

from oddsmith.queries import Answer, ask
from oddsmith.queries.responses.answer import Suggestion, Table
from oddsmith.queries.responses.chart import BarPanel, Chart, HeatMap, Mark, Plot, Series
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_percent, format_probability
from oddsmith.render.drawing import theme
from oddsmith.render.message import render_answer, render_refusal, render_wide_tables
from oddsmith.render.picture import format_alt_text, render_png
from oddsmith.render.tables import format_table, measure_display_width


@pytest.mark.parametrize(
    ("probability", "in_table", "in_sentence"),
    [
        (0, "0%", "0%"),
        (1, "100%", "100%"),
        (0.705, "70.5%", "70.5%"),
        (1 / 6400, "<0.1%", "1 in 6,400"),
        (1.53e-78, "<0.1%", "1 in 6.5e77"),
        (5e-324, "<0.1%", "<1e-300"),
        (1 - 1e-16, ">99.9%", ">99.9%"),
    ],
)
def test_chances_in_words(probability, in_table, in_sentence):
    assert (format_percent(probability), format_probability(probability)) == (in_table, in_sentence)


def test_users_text_stays_text():
    content = render_answer(ask('init "@everyone *a* <@12> ||b|| [c](https://d.e) :f:"=1 2')).content
    assert content.startswith("**@\u200beveryone \\*a\\* \\<@\u200b12> \\|\\|b\\|\\| \\[c\\](https\\://")
    assert render_answer(Answer("x", "y", listing="a```b")).content.count("```") == 2


def test_wide_scripts_line_up_on_a_phone():
    lines = format_table(ask('init "桃太郎と鬼ヶ島の長い名前"=1 🐉=2 Zoë=3').tables[0], 34).splitlines()
    assert len({measure_display_width(line) for line in lines}) == 1
    assert measure_display_width(lines[0]) <= 34


def test_spare_columns_go_before_labels_are_cut():
    table = Table(["Dice", "A", "B"], [["4000d4+1000", "1" * 12, "2" * 12]], optional_columns=[1])
    assert format_table(table, 34).split() == ["Dice", "B", "4000d4+1000", "2" * 12]


def test_overflow_becomes_a_file():
    message = render_answer(Answer("Many.", "read", notes=[f"line {index}" for index in range(900)]))
    assert message.content.startswith("**Many.**") and len(message.content) <= 2000
    assert b"line 0\n" in message.files[0].content and b"line 899" in message.files[0].content
    assert render_wide_tables(ask("init 60x1")).files[0].content.count(b"1.7%") == 3600


def render_pixels(*panels):
    return np.asarray(Image.open(io.BytesIO(render_png(Chart("", panels)))))


def compute_colour_fraction(image, colour):
    return (image == list(bytes.fromhex(colour[1:]))).all(axis=2).mean()


def build_bar_plot(*heights):
    return Plot("t", "x", "y", [Series(range(len(heights)), heights, style="bars")])


def test_bars_are_as_tall_as_their_chances():
    full, half = (
        compute_colour_fraction(render_pixels(build_bar_plot(1, second)), theme.COLORS[0])
        for second in (1, 0.5)
    )
    assert half / full == pytest.approx(0.75, abs=0.01)
    full, half = (
        compute_colour_fraction(render_pixels(BarPanel("t", "ab", {"": [1, second]})), theme.COLORS[0])
        for second in (1, 0.5)
    )
    assert half / full == pytest.approx(0.75, abs=0.01)


def test_nothing_of_one_picture_is_left_in_the_next():
    before = render_pixels(build_bar_plot(0.2, 0.8))
    render_png(ask("init Secret=1 2").chart)
    assert (render_pixels(build_bar_plot(0.2, 0.8)) == before).all()


@pytest.mark.parametrize(
    "panel",
    [
        Plot("$\\frac{ $x^", "🐉", "桃", [Series([1], [1.0], "$a_$")], [Mark("$", 1, 1)]),
        Plot("", "", "", [Series([0, 10**15], [0, 0], style="steps")], [Mark("rule", y=0.5)]),
        Plot(
            "n" * 900,
            "",
            "",
            [Series([1, 2], [1e-290, 2e-290], "n" * 900, "points", interval=([0, 0], [1, 1]))],
        ),
        HeatMap("t", "x", "y", ["1"], ["$" * 99], np.zeros((1, 1)), (0, 0)),
    ],
)
def test_awkward_charts_are_drawn(panel):
    image = render_pixels(panel)
    assert image.shape[1] == theme.WIDTH
    assert 0.3 < compute_colour_fraction(image, theme.BACKGROUND) < 1


def test_alt_text_fits():
    assert len(format_alt_text(Chart("🎲" * 2000, [])).encode("utf-16-le")) <= 2048


def test_a_refusal_lists_its_suggested_lines_whole():
    long = "odds " + "d6*2+" * 30 + "1"
    refusal = Refusal("Which?").add_suggestions(Suggestion(long, "Each *doubled*"), Suggestion("odds d6"))
    assert render_refusal(refusal, "?").content.splitlines() == [
        "Which?",
        f"-# Try `?{long}`: Each \\*doubled\\*",
        "-# Try `?odds d6`",
    ]
    assert str(refusal).endswith("\nTry `odds d6`")
