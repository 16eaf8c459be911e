"""The frame of a plot: its title, legend, axes, and the marks that highlight the answer."""

import math

import numpy as np

from oddsmith.queries.responses.chart import Mark, Plot
from oddsmith.render.drawing import theme
from oddsmith.render.drawing.axis import Axis, compute_extent
from oddsmith.render.drawing.canvas import Box, Canvas, measure_text_width, truncate_to_width
from oddsmith.render.drawing.series import (
    Pixels,
    StyledSeries,
    assign_styles,
    compute_bar_spacing,
    draw_series,
)

_LINE_HEIGHT = 34
_LEGEND_KEY_WIDTH = 52
_BOTTOM_PADDING = 84


def compute_plot_height(plot: Plot, panel_count: int) -> int:
    """Return the height of `plot` in pixels, in a chart of `panel_count` panels."""
    return (490, 390, 330)[min(panel_count, 3) - 1] + _LINE_HEIGHT * len(_build_legend_rows(plot))


def draw_plot(plot: Plot, height: int, canvas: Canvas, top: int) -> None:
    """Draw `plot` on `canvas`, in the `height` pixel rows from `top`."""
    canvas.draw_title(plot.title, top + 34)
    y = top + 76
    for row in _build_legend_rows(plot):
        _draw_legend_row(canvas, row, y)
        y += _LINE_HEIGHT
    # The y label is horizontal, above its axis, so that it is readable on a phone.
    canvas.draw_text(
        truncate_to_width(plot.y_label, theme.WIDTH - 2 * theme.MARGIN), theme.MARGIN, y, color=theme.MUTED
    )
    y_axis = Axis(*_compute_y_range(plot), top + height - _BOTTOM_PADDING, y + 30)
    y_ticks = y_axis.compute_ticks(6 if height > 400 else 4, plot.y_unit, is_integer=False)
    left = theme.MARGIN + max((measure_text_width(label) for _, label in y_ticks), default=0) + 12
    x_axis = Axis(*_compute_x_range(plot), left, theme.WIDTH - 2 * theme.MARGIN)
    box = Box(x_axis.start, y_axis.end, x_axis.end, y_axis.start)
    for value, label in y_ticks:
        level = float(y_axis.to_pixels(value))
        canvas.draw_line([box.left, box.right], [level, level], theme.GRID if value else theme.MUTED, 2)
        canvas.draw_text(label, left - 12, level, 1, theme.MUTED)
    for value, label in _compute_x_ticks(plot, x_axis):
        x = float(x_axis.to_pixels(value))
        canvas.draw_line([x, x], [box.bottom, box.bottom + 7], theme.MUTED, 2)
        canvas.draw_text(
            label, min(x, theme.WIDTH - 4 - measure_text_width(label) / 2), box.bottom + 24, 0.5, theme.MUTED
        )
    canvas.draw_text(
        truncate_to_width(plot.x_label, box.right - left),
        (left + box.right) / 2,
        box.bottom + 60,
        0.5,
        theme.MUTED,
    )
    draw_series(canvas, plot, x_axis, y_axis)
    occupied_boxes = [Box(0, y - 15, theme.MARGIN + measure_text_width(plot.y_label), y + 15)]
    for mark in plot.marks:
        _draw_mark(canvas, mark, x_axis, y_axis, occupied_boxes, _sample_line_points(plot, x_axis, y_axis))


def _build_legend_rows(plot: Plot) -> list[list[tuple[StyledSeries, str]]]:
    rows: list[list[tuple[StyledSeries, str]]] = []
    available_width = 0.0
    for styled_series in assign_styles(plot):
        if styled_series.series.label:
            label = truncate_to_width(
                styled_series.series.label, theme.WIDTH - 2 * theme.MARGIN - _LEGEND_KEY_WIDTH
            )
            entry_width = _LEGEND_KEY_WIDTH + measure_text_width(label)
            if entry_width > available_width:
                rows.append([])
                available_width = theme.WIDTH - 2 * theme.MARGIN
            rows[-1].append((styled_series, label))
            available_width -= entry_width + theme.MARGIN
    return rows


def _draw_legend_row(canvas: Canvas, row: list[tuple[StyledSeries, str]], y: float) -> None:
    x: float = theme.MARGIN
    for (series, color, dashes), label in row:
        if series.style == "bars":
            canvas.fill_rectangles(x + 10, y - 11, x + _LEGEND_KEY_WIDTH - 10, y + 11, color)
        elif series.style == "points":
            canvas.draw_dot(x + _LEGEND_KEY_WIDTH / 2, y, 8, color)
        else:
            canvas.draw_line([x, x + _LEGEND_KEY_WIDTH - 10], [y, y], color, 4.5, dashes)
        canvas.draw_text(label, x + _LEGEND_KEY_WIDTH, y)
        x += _LEGEND_KEY_WIDTH + measure_text_width(label) + theme.MARGIN


def _compute_x_range(plot: Plot) -> tuple[float, float]:
    marked = [mark.x for mark in plot.marks if mark.x is not None]
    low, high = compute_extent([marked, *(series.x for series in plot.series)])
    has_points = any(series.style == "points" for series in plot.series)
    padding = max(compute_bar_spacing(plot) * 0.6, (high - low) * 0.03 * has_points, 1.0 * (low == high))
    return low - padding, high + padding


def _compute_y_range(plot: Plot) -> tuple[float, float]:
    columns = [
        [0.0, *(mark.y for mark in plot.marks if mark.y is not None)],
        *(series.y for series in plot.series),
    ]
    columns += [end for series in plot.series for end in series.interval or ()]
    if plot.stacked:
        columns.append(
            np.sum([np.asarray(series.y) for series in plot.series if series.style == "bars"], axis=0)
        )
    low, high = compute_extent(columns)
    if high - low < 1e-200:
        return low, low + 1
    headroom = high + (high - low) * (0.15 if any(mark.y is not None for mark in plot.marks) else 0.05)
    return low, min(headroom, max(high, 1)) if plot.y_unit == "chance" else headroom


def _compute_x_ticks(plot: Plot, x_axis: Axis) -> list[tuple[float, str]]:
    available_width = x_axis.end - x_axis.start
    if plot.categories:
        category_width = available_width / len(plot.categories)
        stride = (
            1
            if len(plot.categories) <= 8
            else math.ceil((measure_text_width(max(plot.categories, key=len)) + 12) / category_width)
        )
        labeled_categories = list(enumerate(plot.categories))[::stride]
        return [
            (index, truncate_to_width(name, category_width * stride - 8))
            for index, name in labeled_categories
        ]
    is_integer = plot.x_unit == "number" and all(np.all(np.mod(series.x, 1) == 0) for series in plot.series)
    max_label_length = max(
        (len(label) for _, label in x_axis.compute_ticks(8, plot.x_unit, is_integer)), default=1
    )
    return x_axis.compute_ticks(
        max(int(available_width / (max_label_length * 16 + 24)), 2), plot.x_unit, is_integer
    )


def _sample_line_points(plot: Plot, x_axis: Axis, y_axis: Axis) -> Pixels:
    """Return points along the lines of `plot`, as a row of x and a row of y, for labels to avoid."""
    samples = [np.empty((2, 0))]
    for series in plot.series:
        if series.style in ("line", "steps") and len(series.x):
            x, y = x_axis.to_pixels(series.x), y_axis.to_pixels(series.y)
            sample_x = np.linspace(x[0], x[-1], 150)
            samples.append(np.array([sample_x, np.interp(sample_x, x, y)]))
    return np.concatenate(samples, axis=1)


def _draw_mark(
    canvas: Canvas, mark: Mark, x_axis: Axis, y_axis: Axis, occupied_boxes: list[Box], line_points: Pixels
) -> None:
    x = x_axis.end if mark.x is None else float(x_axis.to_pixels(mark.x))
    y = y_axis.end if mark.y is None else float(y_axis.to_pixels(mark.y))
    if mark.x is None:
        canvas.draw_line([x_axis.start, x_axis.end], [y, y], theme.MARK, 2.5, (7, 5))
    elif mark.y is None:
        canvas.draw_line([x, x], [y_axis.start, y_axis.end - 12], theme.MARK, 2.5, (7, 5))
    else:
        canvas.draw_dot(x, y, 9, theme.MARK)
        occupied_boxes.append(Box(x - 9, y - 9, x + 9, y + 9))
    if not mark.label:
        return
    label = truncate_to_width(mark.label, x_axis.end - x_axis.start, bold=True)
    width = measure_text_width(label, bold=True) + 10
    lefts = [min(max(left, x_axis.start), theme.WIDTH - width) for left in (x + 10, x - 10 - width)]
    lefts = lefts[::-1] if x + 10 + width > theme.WIDTH else lefts
    tops = [y + rows * 32 - 40 for rows in (0, 1.5, -1, 2.5, -2, 3.5)]
    candidates = [Box(left, top, left + width, top + 30) for top in tops for left in lefts]
    candidates = [box for box in candidates if y_axis.end - 16 <= box.top and box.bottom <= y_axis.start]
    line_x, line_y = line_points
    candidates.sort(
        key=lambda box: bool(
            ((box.left < line_x) & (line_x < box.right) & (box.top < line_y) & (line_y < box.bottom)).any()
        )
    )
    if mark.y is None:
        # Above the plot, where it hides no data.
        left = min(max(x - width / 2, occupied_boxes[0].right + 10), theme.WIDTH - width)
        candidates.insert(0, Box(left, y_axis.end - 43, left + width, y_axis.end - 13))
    box = next((box for box in candidates if not any(map(box.has_overlap, occupied_boxes))), candidates[0])
    occupied_boxes.append(box)
    canvas.fill_rectangles(*box, theme.BACKGROUND, 0.85)
    canvas.draw_text(label, box.left + 4, box.top + 15, color=theme.MARK, bold=True)
