"""Shapes and text on matplotlib's Agg renderer, in pixels from the top left.

Figures and Axes are not used, because their layout takes most of pyplot's time. Each image has its own
canvas, so no state leaks from one reply to the next.
"""

import io
import warnings
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from oddsmith.render.drawing import theme

_POINTS_PER_INCH = 72
# DejaVu Sans comes with matplotlib. The others add scripts and emoji, if the host has them.
_FONT_FAMILIES = (
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Noto Emoji",
    "Microsoft YaHei",
    "Segoe UI Emoji",
    "Arial Unicode MS",
)
_RECTANGLE_CODES = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY]


class Box(NamedTuple):
    """An axis-aligned rectangle in pixels."""

    left: float
    top: float
    right: float
    bottom: float

    def has_overlap(self, other: Box) -> bool:
        """Return whether this box intersects `other`."""
        overlaps_horizontally = self.left < other.right and other.left < self.right
        return overlaps_horizontally and self.top < other.bottom and other.top < self.bottom


@cache
def _load_font(bold: bool) -> FontProperties:
    installed = {font.name for font in fontManager.ttflist}
    families = [family for family in _FONT_FAMILIES if family in installed]
    return FontProperties(family=families, weight="bold" if bold else "normal")


@lru_cache(maxsize=2048)
def _build_text_path(text: str, bold: bool) -> tuple[Path, float]:
    """Return `text` as a path at font size 1, and its width. It is never parsed as mathtext."""
    with warnings.catch_warnings():
        # A character that no font has is drawn as a box.
        warnings.simplefilter("ignore", UserWarning)
        vertices, codes = text_to_path.get_text_path(_load_font(bold), " ".join(text.split()), ismath=False)
    points = np.reshape(vertices, (-1, 2)) / text_to_path.FONT_SCALE
    return Path(points, codes), float(points[:, 0].max(initial=0))


def measure_text_width(text: str, size: float = theme.TEXT_SIZE, *, bold: bool = False) -> float:
    """Return the width of `text` in pixels at the font `size`."""
    return _build_text_path(text, bold)[1] * size


def truncate_to_width(text: str, width: float, size: float = theme.TEXT_SIZE, *, bold: bool = False) -> str:
    """Return `text`, truncated with an ellipsis if it is wider than `width` pixels."""
    text = text[:120]
    while len(text) > 2 and (current_width := measure_text_width(text, size, bold=bold)) > width:
        text = text[: max(min(int(len(text) * width / current_width), len(text) - 2), 1)] + "…"
    return text


class Canvas:
    """A raster image of the theme's width and of `height` pixels."""

    def __init__(self, height: int) -> None:
        self._height = height
        self._renderer = RendererAgg(theme.WIDTH, height, _POINTS_PER_INCH)  # type: ignore[no-untyped-call]
        self._pixels: NDArray[np.uint8] = np.asarray(self._renderer.buffer_rgba())  # type: ignore[no-untyped-call]
        self._pixels.view(np.uint32)[:] = (
            np.array(to_rgba(theme.BACKGROUND)).dot(255).astype(np.uint8).view(np.uint32)
        )
        self._flip_transform = Affine2D().scale(1, -1).translate(0, height).frozen()

    def _draw_path(
        self,
        path: Path,
        graphics_context: GraphicsContextBase,
        fill: str | None,
        alpha: float = 1,
        transform: Affine2D | None = None,
    ) -> None:
        face = to_rgba(fill, alpha) if fill else None
        self._renderer.draw_path(graphics_context, path, transform or self._flip_transform, face)  # type: ignore[no-untyped-call]

    @staticmethod
    def _create_graphics_context(color: str = theme.FOREGROUND, width: float = 0) -> GraphicsContextBase:
        graphics_context = GraphicsContextBase()
        graphics_context.set_linewidth(width)
        if width:
            graphics_context.set_foreground(color)
        return graphics_context

    def draw_line(
        self, x: ArrayLike, y: ArrayLike, color: str, width: float, dashes: Sequence[float] = ()
    ) -> None:
        """Draw a polyline through the points `x`, `y`. A NaN coordinate breaks the line."""
        graphics_context = self._create_graphics_context(color, width)
        graphics_context.set_dashes(0, list(dashes) or None)
        self._draw_path(Path(np.column_stack((x, y))), graphics_context, None)

    def fill_rectangles(
        self,
        left: ArrayLike,
        top: ArrayLike,
        right: ArrayLike,
        bottom: ArrayLike,
        color: str,
        alpha: float = 1,
    ) -> None:
        """Fill the rectangles given by the broadcast edge coordinates, as a single path."""
        corners = np.stack(
            np.broadcast_arrays(left, top, right, top, right, bottom, left, bottom, left, top), -1
        )
        path = Path(corners.reshape(-1, 2), np.tile(_RECTANGLE_CODES, corners.size // 10))
        self._draw_path(path, self._create_graphics_context(), color, alpha)

    def draw_border(self, box: Box, color: str, width: float) -> None:
        """Draw the outline of `box`."""
        left, top, right, bottom = box
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        self._draw_path(Path(corners, _RECTANGLE_CODES), self._create_graphics_context(color, width), None)

    def fill_polygon(self, x: ArrayLike, y: ArrayLike, color: str, alpha: float) -> None:
        """Fill the polygon with the vertices `x`, `y`."""
        self._draw_path(Path(np.column_stack((x, y))), self._create_graphics_context(), color, alpha)

    def draw_dot(self, x: float, y: float, radius: float, color: str) -> None:
        """Draw a filled circle of `radius` centered at (`x`, `y`)."""
        transform = Affine2D.from_values(radius, 0, 0, radius, x, self._height - y)
        self._draw_path(
            Path.unit_circle(),
            self._create_graphics_context(theme.BACKGROUND, 1.5),
            color,
            transform=transform,
        )

    def draw_text(
        self,
        text: str,
        x: float,
        y: float,
        anchor: float = 0,
        color: str = theme.FOREGROUND,
        size: float = theme.TEXT_SIZE,
        *,
        bold: bool = False,
    ) -> None:
        """Draw `text` vertically centered on `y`, with the fraction `anchor` of its width left of `x`."""
        path, width = _build_text_path(text, bold)
        if width:
            transform = Affine2D.from_values(
                size, 0, 0, size, x - anchor * width * size, self._height - y - 0.36 * size
            )
            graphics_context = self._create_graphics_context()
            graphics_context.set_snap(False)
            self._draw_path(path, graphics_context, color, transform=transform)

    def draw_title(self, text: str, y: float) -> None:
        """Draw `text` as a bold title at `y`, scaled down and then truncated to fit."""
        available_width = theme.WIDTH - 2 * theme.MARGIN
        size = max(
            min(theme.TITLE_SIZE, available_width / max(measure_text_width(text, 1, bold=True), 1)),
            theme.TEXT_SIZE,
        )
        self.draw_text(
            truncate_to_width(text, available_width + 1, size, bold=True),
            theme.MARGIN,
            y,
            size=size,
            bold=True,
        )

    def draw_grid(self, colors: NDArray[np.uint8], box: Box) -> None:
        """Scale the RGBA grid `colors` to fill `box`."""
        left, top, right, bottom = map(round, box)
        rows = ((np.arange(bottom - top) + 0.5) * len(colors) / (bottom - top)).astype(int)
        columns = ((np.arange(right - left) + 0.5) * colors.shape[1] / (right - left)).astype(int)
        packed = np.ascontiguousarray(colors).view(np.uint32)
        self._pixels.view(np.uint32)[top:bottom, left:right] = packed.take(columns, axis=1).take(rows, axis=0)

    def encode_png(self) -> bytes:
        """Return the canvas as PNG data."""
        file = io.BytesIO()
        Image.fromarray(self._pixels).convert("RGB").save(file, "PNG", compress_level=1)
        return file.getvalue()
