"""A question with its chart, beside plain pyplot drawing the same data at the same size."""

import io
import random
import statistics

import matplotlib
import numpy as np
from matplotlib import pyplot
from PIL import Image

from benchmarks.questions import QUESTIONS
from benchmarks.timing import milliseconds, print_table, seconds
from oddsmith.queries import ask
from oddsmith.queries.responses.chart import Bars, HeatMap
from oddsmith.render.picture import draw

REPEATS = 9
DPI = 100


def plain_heat_map(axes, panel):
    axes.figure.colorbar(axes.imshow(panel.cells, aspect="auto"))
    axes.set_yticks(range(len(panel.rows)), panel.rows)
    axes.set_xticks(range(len(panel.columns)), panel.columns)
    for (row, column), chance in np.ndenumerate(panel.cells):
        axes.text(column, row, f"{chance:.1%}", ha="center")


def plain_plot(axes, panel):
    for series in panel.series:
        plot = {"bars": axes.bar, "steps": axes.step, "points": axes.scatter}.get(series.style, axes.plot)
        plot(series.x, series.y, label=series.label)
    if any(series.label for series in panel.series):
        axes.legend()
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)


def plain_pyplot(chart, size):
    figure, grid = pyplot.subplots(len(chart.panels), squeeze=False, figsize=np.divide(size, DPI), dpi=DPI)
    for (axes,), panel in zip(grid, chart.panels, strict=True):
        axes.set_title(panel.title)
        if isinstance(panel, Bars):
            for chances in panel.chances.values():
                axes.barh(panel.names, chances)
        else:
            (plain_heat_map if isinstance(panel, HeatMap) else plain_plot)(axes, panel)
    figure.tight_layout()
    figure.savefig(io.BytesIO(), format="png")
    pyplot.close(figure)


def rows(source):
    for name, (usual, _) in QUESTIONS.items():
        if ask(usual(source)).chart is None:
            continue
        whole, drawn, theirs = [], [], []
        for line in (usual(source) for _ in range(REPEATS)):
            whole.append(seconds(lambda line=line: draw(ask(line).chart)))
            chart = ask(line).chart
            drawn.append(seconds(draw, chart))
            theirs.append(seconds(plain_pyplot, chart, Image.open(io.BytesIO(draw(chart))).size))
        whole, drawn, theirs = map(statistics.median, (whole, drawn, theirs))
        times = map(milliseconds, (whole, drawn, theirs))
        yield [f"`{name}`", *times, f"{theirs / whole:.1f}", f"{theirs / drawn:.1f}"]


def run():
    matplotlib.use("Agg")
    times = ["Question and chart", "Chart alone", "pyplot, chart alone"]
    print_table(["Command", *times, "Ratio", "Ratio, chart alone"], rows(random.Random()))
