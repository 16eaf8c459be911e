"""The data series of a plot: bars, lines, steps and points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.queries.responses.chart import Plot, Series
from oddsmith.render.drawing import theme
from oddsmith.render.drawing.axis import Axis
from oddsmith.render.drawing.canvas import Canvas

Pixels = NDArray[np.float64]
_MIN_SPACED_BAR_WIDTH = 4


class StyledSeries(NamedTuple):
    """A series with its color and dash pattern."""

    series: Series
    color: str
    dashes: Sequence[float]


def assign_styles(plot: Plot) -> list[StyledSeries]:
    """Return each series of `plot` with its color and dash pattern."""
    result = []
    color_index = dash_index = 0
    for series in plot.series:
        if series.is_baseline:
            result.append(StyledSeries(series, theme.REFERENCE, ()))
            continue
        if series.tone:
            result.append(StyledSeries(series, _compute_tone_color(series, plot), ()))
            continue
        result.append(
            StyledSeries(
                series,
                theme.COLORS[color_index % len(theme.COLORS)],
                theme.DASHES[dash_index % len(theme.DASHES)],
            )
        )
        color_index += 1
        dash_index += series.style in ("line", "steps")
    return result


def _compute_tone_color(series: Series, plot: Plot) -> str:
    """Return the color of a good or bad `series`. The best and the worst are the darkest."""
    assert series.tone
    is_target = [other is series for other in plot.series if other.tone == series.tone]
    if series.tone == "bad":
        is_target.reverse()
    lightness = is_target.index(True) / (len(is_target) - 1) if len(is_target) > 1 else 0.5
    dark, light = (np.array(list(bytes.fromhex(color[1:]))) for color in theme.TONES[series.tone])
    return "#" + bytes(np.rint(dark + (light - dark) * lightness).astype(int).tolist()).hex()


def compute_bar_spacing(plot: Plot) -> float:
    """Return the minimum distance between two bars of `plot`, or 0 if it has no bars."""
    differences_by_series = [np.diff(np.sort(series.x)) for series in plot.series if series.style == "bars"]
    gaps = [
        float(differences[differences > 0].min())
        for differences in differences_by_series
        if differences.any()
    ]
    return min(gaps, default=(0.05 if plot.x_unit == "chance" else 1.0) * bool(differences_by_series))


def draw_series(canvas: Canvas, plot: Plot, x_axis: Axis, y_axis: Axis) -> None:
    """Draw every series of `plot` on `canvas`, against `x_axis` and `y_axis`."""
    all_series = assign_styles(plot)
    bars = [styled_series for styled_series in all_series if styled_series.series.style == "bars"]
    spacing = float(x_axis.to_pixels(compute_bar_spacing(plot)) - x_axis.to_pixels(0))
    width = (spacing * 0.84 if spacing > _MIN_SPACED_BAR_WIDTH else spacing) / (
        1 if plot.stacked else max(len(bars), 1)
    )
    baseline: Pixels | float = 0.0
    for index, (series, color, _) in enumerate(bars):
        centers = x_axis.to_pixels(series.x) + (0 if plot.stacked else (index - (len(bars) - 1) / 2) * width)
        tops = baseline + np.asarray(series.y, np.float64)
        _draw_bars(
            canvas,
            series,
            centers,
            y_axis.to_pixels(tops),
            y_axis.to_pixels(baseline + 0 * tops),
            max(width, 1.5),
            color,
        )
        _draw_error_bars(canvas, series, centers, y_axis, theme.FOREGROUND)
        baseline = tops if plot.stacked else baseline
    others = [styled_series for styled_series in all_series if styled_series.series.style != "bars"]
    for series, color, dashes in sorted(
        others, key=lambda styled_series: not styled_series.series.is_baseline
    ):
        x, y = x_axis.to_pixels(series.x), y_axis.to_pixels(series.y)
        if series.style == "points" or len(x) == 1:
            _draw_error_bars(canvas, series, x, y_axis, color)
            _draw_points(canvas, series, x, y, color)
        else:
            _draw_curve(canvas, StyledSeries(series, color, dashes), x, y, y_axis)


def _draw_bars(
    canvas: Canvas, series: Series, centers: Pixels, tops: Pixels, baselines: Pixels, width: float, color: str
) -> None:
    marked = np.ones(len(centers), bool) if series.marked is None else np.asarray(series.marked, bool)
    for is_selected, alpha in ((~marked, theme.UNMARKED_ALPHA), (marked, 1.0)):
        x, top, baseline = centers[is_selected], tops[is_selected], baselines[is_selected]
        if len(x) > 2 * theme.WIDTH:
            # Of the bars that share a pixel column, only the tallest can be seen.
            starts = np.flatnonzero(np.diff(x.round(), prepend=-1))
            x, top, baseline = x[starts], np.minimum.reduceat(top, starts), baseline[starts]
        if len(x):
            canvas.fill_rectangles(x - width / 2, top, x + width / 2, baseline, color, alpha)


def _draw_error_bars(canvas: Canvas, series: Series, x: Pixels, y_axis: Axis, color: str) -> None:
    if series.interval is not None:
        low, high = map(y_axis.to_pixels, series.interval)
        canvas.draw_line(x.repeat(3), np.column_stack((low, high, low * np.nan)).ravel(), color, 3)


def _draw_points(canvas: Canvas, series: Series, x: Pixels, y: Pixels, color: str) -> None:
    marked = np.zeros(len(x), bool) if series.marked is None else series.marked
    for left, top, is_selected in zip(x.tolist(), y.tolist(), marked, strict=True):
        canvas.draw_dot(left, top, 11 if is_selected else 8, theme.MARK if is_selected else color)


def _draw_curve(canvas: Canvas, curve: StyledSeries, x: Pixels, y: Pixels, y_axis: Axis) -> None:
    series = curve.series
    if series.interval is not None:
        low, high = map(y_axis.to_pixels, series.interval)
        canvas.fill_polygon(np.append(x, x[::-1]), np.append(low, high[::-1]), curve.color, 0.2)
    if series.style == "steps":
        x, y = x.repeat(2)[1:], y.repeat(2)[:-1]
    canvas.draw_line(x, y, curve.color, 2.5 if series.is_baseline else 4.5, curve.dashes)
