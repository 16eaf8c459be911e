"""Rendering of a chart as a PNG image."""

from collections.abc import Callable
from functools import partial

from oddsmith.queries.responses.chart import BarPanel, Chart, HeatMap
from oddsmith.queries.responses.formatting import truncate_text
lazy from oddsmith.render.drawing.bars import compute_bars_height, draw_bars
lazy from oddsmith.render.drawing.canvas import Canvas
lazy from oddsmith.render.drawing.heat_map import compute_heat_map_height, draw_heat_map
lazy from oddsmith.render.drawing.plot import compute_plot_height, draw_plot

_MAX_ALT_TEXT_LENGTH = 1024


def format_alt_text(chart: Chart) -> str:
    """Return the alt text of `chart`, shortened to Discord's limit."""
    # Halve the limit if a character may count as two UTF-16 code units.
    return truncate_text(
        chart.alt_text.replace("`", ""),
        _MAX_ALT_TEXT_LENGTH if max(chart.alt_text, default="") < "\U00010000" else _MAX_ALT_TEXT_LENGTH // 2,
    )


def render_png(chart: Chart) -> bytes:
    """Return `chart` as a PNG image, with its panels stacked vertically."""
    parts: list[tuple[int, Callable[[Canvas, int], None]]] = []
    for panel in chart.panels:
        if isinstance(panel, HeatMap):
            parts.append((compute_heat_map_height(panel), partial(draw_heat_map, panel)))
        elif isinstance(panel, BarPanel):
            parts.append((compute_bars_height(panel), partial(draw_bars, panel)))
        else:
            height = compute_plot_height(panel, len(chart.panels))
            parts.append((height, partial(draw_plot, panel, height)))
    canvas = Canvas(sum(height for height, _ in parts))
    top = 0
    for height, draw_panel in parts:
        draw_panel(canvas, top)
        top += height
    return canvas.encode_png()
