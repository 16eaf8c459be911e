"""Horizontal bar charts of named probabilities, which keep long names readable."""

from oddsmith.queries.responses.chart import BarPanel
from oddsmith.queries.responses.formatting import format_percent, format_sampled_probability
from oddsmith.render.drawing import theme
from oddsmith.render.drawing.canvas import Canvas, measure_text_width, truncate_to_width

_TOP_PADDING, _BOTTOM_PADDING, _LEGEND_LINE_HEIGHT = 70, 56, 34
_BAR_HEIGHT, _GROUP_GAP = 34, 16
_MAX_LABEL_WIDTH, _VALUE_LABEL_WIDTH = 330, 105


def compute_bars_height(bars: BarPanel) -> int:
    """Return the height of the panel `bars` in pixels."""
    series_count = len(bars.probabilities)
    return (
        _TOP_PADDING
        + _LEGEND_LINE_HEIGHT * series_count * (series_count > 1)
        + len(bars.names) * (_BAR_HEIGHT * series_count + _GROUP_GAP)
        + _BOTTOM_PADDING
    )


def draw_bars(bars: BarPanel, canvas: Canvas, top: int) -> None:
    """Draw the panel `bars` on `canvas`, starting at the pixel row `top`."""
    canvas.draw_title(bars.title, top + 34)
    y = top + _TOP_PADDING
    colored_series = list(zip(bars.probabilities.items(), theme.COLORS, strict=False))
    for (label, _), color in colored_series if len(colored_series) > 1 else ():
        canvas.fill_rectangles(theme.MARGIN, y, theme.MARGIN + 32, y + 22, color)
        canvas.draw_text(truncate_to_width(label, theme.WIDTH - 100), theme.MARGIN + 42, y + 11)
        y += _LEGEND_LINE_HEIGHT
    names = [truncate_to_width(name, _MAX_LABEL_WIDTH) for name in bars.names]
    left = theme.MARGIN + max(map(measure_text_width, names)) + 14
    available_width = theme.WIDTH - theme.MARGIN - _VALUE_LABEL_WIDTH - left
    max_probability = max(max(probabilities) for probabilities in bars.probabilities.values()) or 1.0
    start = y
    for row, name in enumerate(names):
        y += _GROUP_GAP
        canvas.draw_text(name, left - 14, y + _BAR_HEIGHT * len(colored_series) / 2, 1)
        is_marked = bars.marked is None or row in bars.marked
        for (_, probabilities), color in colored_series:
            end = left + available_width * probabilities[row] / max_probability
            canvas.fill_rectangles(
                left, y + 2, end, y + _BAR_HEIGHT - 2, color, 1 if is_marked else theme.UNMARKED_ALPHA
            )
            sample_count = bars.sample_count
            value_label = (
                format_sampled_probability(probabilities[row], sample_count)
                if sample_count
                else format_percent(probabilities[row])
            )
            canvas.draw_text(
                value_label, end + 8, y + _BAR_HEIGHT / 2, bold=is_marked and bars.marked is not None
            )
            y += _BAR_HEIGHT
    canvas.draw_line([left, left], [start + _GROUP_GAP / 2, y + _GROUP_GAP / 2], theme.MUTED, 2)
    canvas.draw_text("Chance", left + available_width / 2, y + 30, 0.5, theme.MUTED)
