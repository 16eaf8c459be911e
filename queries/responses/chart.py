"""Charts as data. These types specify the content, and `render` determines the appearance."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from oddsmith.engine.probability.arrays import Bools, Floats, Ints

Numbers = Sequence[float] | Floats | Ints
Tone = Literal["good", "bad"]


class Series(NamedTuple):
    """One data series of a plot."""

    x: Numbers
    y: Numbers
    # Labelled series get a legend.
    label: str = ""
    style: Literal["bars", "line", "steps", "points"] = "line"
    # A mask of the bars or points that answer the query. The others are drawn paler.
    marked: Sequence[bool] | Bools | None = None
    # Low and high ends of an interval around each y.
    interval: tuple[Numbers, Numbers] | None = None
    # A baseline to compare with, drawn in grey.
    is_baseline: bool = False
    # Selects the colour scale for good or bad outcomes. Series are ordered best first.
    tone: Tone | None = None


class Mark(NamedTuple):
    """A labelled point, or if one coordinate is None, a labelled line across the plot."""

    label: str
    x: float | None = None
    y: float | None = None


class Plot(NamedTuple):
    """A panel of data series on x and y axes."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    marks: Sequence[Mark] = ()
    # A "chance" axis holds numbers from 0 to 1 and shows them as percentages.
    x_unit: Literal["number", "chance"] = "number"
    y_unit: Literal["number", "chance"] = "chance"
    # Names for x = 0, 1, 2...
    categories: Sequence[str] = ()
    # Whether bar series are stacked rather than grouped side by side.
    stacked: bool = False


class HeatMap(NamedTuple):
    """A panel that displays the matrix `cells` as colours."""

    title: str
    x_label: str
    y_label: str
    columns: Sequence[str]
    rows: Sequence[str]
    cells: Floats
    # The (row, column) of the cell that answers the query.
    marked: tuple[int, int] | None = None
    unit: Literal["number", "chance"] = "chance"


class BarPanel(NamedTuple):
    """A panel with a probability bar for each of `names`, in one or more labelled series."""

    title: str
    names: Sequence[str]
    probabilities: Mapping[str, Sequence[float]]
    # The indices of the rows that answer the query. The others are drawn paler.
    marked: Sequence[int] | None = None
    # The number of samples behind the probabilities, or 0 if they are exact.
    sample_count: int = 0


class Chart(NamedTuple):
    """Up to three panels, stacked vertically, with their alt text."""

    alt_text: str
    panels: Sequence[Plot | HeatMap | BarPanel]
