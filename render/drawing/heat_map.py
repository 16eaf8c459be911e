"""Heat maps: higher values are darker, and cells are labeled with their values if those fit."""

import math

import numpy as np
from matplotlib import colormaps

from oddsmith.queries.responses.chart import HeatMap
from oddsmith.queries.responses.formatting import format_number, format_percent, format_whole_percent
from oddsmith.render.drawing import theme
from oddsmith.render.drawing.canvas import Box, Canvas, measure_text_width, truncate_to_width

_TOP_PADDING, _BOTTOM_PADDING = 140, 76
_ROW_HEIGHT, _MAX_GRID_HEIGHT = 56, 720
_MAX_LABEL_WIDTH = 230
_LINE_HEIGHT = 27
_DARK_SHADE_THRESHOLD = 0.62


def compute_heat_map_height(heat_map: HeatMap) -> int:
    """Return the height of the panel `heat_map` in pixels."""
    return _TOP_PADDING + min(_ROW_HEIGHT * len(heat_map.rows), _MAX_GRID_HEIGHT) + _BOTTOM_PADDING


def draw_heat_map(heat_map: HeatMap, canvas: Canvas, top: int) -> None:
    """Draw `heat_map` on `canvas`, starting at the pixel row `top`."""
    rows, columns = heat_map.cells.shape
    bottom = top + compute_heat_map_height(heat_map) - _BOTTOM_PADDING
    cell_height = (bottom - top - _TOP_PADDING) / rows
    labeled_rows = range(0, rows, math.ceil(_LINE_HEIGHT / cell_height))
    labels = [truncate_to_width(heat_map.rows[row], _MAX_LABEL_WIDTH) for row in labeled_rows]
    grid = Box(
        theme.MARGIN + round(max(map(measure_text_width, labels))) + 12,
        top + _TOP_PADDING,
        theme.WIDTH - theme.MARGIN,
        bottom,
    )
    cell_width = (grid.right - grid.left) / columns

    # The square root keeps small values visible beside one large value.
    lowest = min(float(heat_map.cells.min()), 0.0)
    highest = float(heat_map.cells.max()) if heat_map.cells.max() > lowest else lowest + 1
    shades = np.sqrt((heat_map.cells - lowest) / (highest - lowest))
    canvas.draw_grid(colormaps[theme.HEAT_COLORMAP](shades, bytes=True), grid)
    canvas.draw_title(heat_map.title, top + 34)
    canvas.draw_text(heat_map.x_label, (grid.left + grid.right) / 2, top + 82, 0.5, theme.MUTED)
    canvas.draw_text(
        truncate_to_width(heat_map.y_label, _MAX_LABEL_WIDTH), theme.MARGIN, top + 82, color=theme.MUTED
    )
    for row, label in zip(labeled_rows, labels, strict=True):
        canvas.draw_text(label, grid.left - 12, grid.top + (row + 0.5) * cell_height, 1)
    stride = math.ceil((measure_text_width(max(heat_map.columns, key=len)) + 14) / cell_width)
    for column in range(0, columns, stride):
        canvas.draw_text(
            heat_map.columns[column], grid.left + (column + 0.5) * cell_width, grid.top - 20, 0.5, theme.MUTED
        )
    has_cell_labels = cell_width >= 40 and cell_height >= _LINE_HEIGHT
    if has_cell_labels:
        _draw_cell_labels(canvas, heat_map, grid, shades > _DARK_SHADE_THRESHOLD)
    if heat_map.marked:
        x, y = grid.left + heat_map.marked[1] * cell_width, grid.top + heat_map.marked[0] * cell_height
        canvas.draw_border(
            Box(x, y, x + cell_width, y + cell_height), theme.COLORS[1], 5 if has_cell_labels else 3
        )
    end_labels = (
        ("Chance: 0%", format_percent(highest))
        if heat_map.unit == "chance"
        else (format_number(lowest), format_number(highest, 1))
    )
    _draw_scale(canvas, end_labels, bottom + 38)


def _draw_cell_labels(
    canvas: Canvas, heat_map: HeatMap, grid: Box, is_dark: np.typing.NDArray[np.bool_]
) -> None:
    rows, columns = heat_map.cells.shape
    cell_width, cell_height = (grid.right - grid.left) / columns, (grid.bottom - grid.top) / rows
    for (row, column), value in np.ndenumerate(heat_map.cells):
        text = (
            _format_cell_probability(value, cell_width)
            if heat_map.unit == "chance"
            else format_number(value, int(cell_width >= 66))
        )
        x, y = grid.left + (column + 0.5) * cell_width, grid.top + (row + 0.5) * cell_height
        size = min(theme.TEXT_SIZE, (cell_width - 3) / measure_text_width(text, 1))
        canvas.draw_text(
            text, x, y, 0.5, theme.BACKGROUND if is_dark[row, column] else theme.FOREGROUND, size
        )


def _format_cell_probability(probability: float, cell_width: float) -> str:
    if cell_width >= 92:
        return format_percent(probability)
    return f"{format_whole_percent(probability)}%" if cell_width >= 66 else format_whole_percent(probability)


def _draw_scale(canvas: Canvas, end_labels: tuple[str, str], y: float) -> None:
    bar = Box(theme.WIDTH - 420, y - 10, theme.WIDTH - 130, y + 10)
    canvas.draw_grid(colormaps[theme.HEAT_COLORMAP](np.sqrt(np.linspace(0, 1, 128))[None], bytes=True), bar)
    canvas.draw_text(end_labels[0], bar.left - 12, y, 1, theme.MUTED)
    canvas.draw_text(end_labels[1], bar.right + 12, y, 0, theme.MUTED)
