"""A HoloViews overlay that is built once and then has its Bokeh sources patched.

A chart declares its marks. A *picture* gives the columns of some of those marks; the functions
that make pictures touch no Bokeh model, so the app calls them off the event loop.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the backend without loading notebook resources
import numpy as np
from bokeh.core.properties import field as column_of
from bokeh.core.properties import value
from bokeh.core.property.descriptors import UnsetValueError
from bokeh.models import ColumnDataSource, CustomJS, CustomJSHover, LinearInterpolator

from explorer.plots.theme import FONT, LIGHT, Theme

Columns = dict[str, Any]
Picture = dict[str, Columns]

_LENGTHS = ("size", "line_width", "x_offset", "y_offset")
_COORDINATES = {
    hv.Segments: ("x0", "y0", "x1", "y1"),
    hv.Rectangles: ("left", "bottom", "right", "top"),
    hv.Labels: ("x", "y", "text"),
    hv.Image: ("image", "x", "y", "dw", "dh"),
}


@dataclass(frozen=True)
class Mark:
    """One layer of a chart.

    Attributes
    ----------
    element
        Points, Curve, Area (an outline that starts and ends at zero), Segments, Rectangles,
        Labels or Image. Its coordinates are named as Bokeh's glyph names them.
    style
        Properties of the Bokeh glyph: constants, or names from `columns`.
    columns
        The columns beside the coordinates.
    """

    element: type
    style: dict[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ()

    @property
    def coordinates(self) -> tuple[str, ...]:
        return _COORDINATES.get(self.element, ("x", "y"))

    def blank(self) -> Columns:
        return {name: [] for name in self.coordinates + self.columns}

    def build(self, data: Columns) -> hv.Element:
        if self.element is hv.Image:
            return hv.Image(data["image"][0] if len(data["image"]) else np.zeros((2, 2)))
        keys = 1 if self.element in (hv.Curve, hv.Area) else 2 if "x" in data else 4
        names = [*self.coordinates, *self.columns]
        return self.element({name: data[name] for name in names}, names[:keys], names[keys:])


TEXT = {"text_font": value(FONT), "text_font_size": "0.85em", "text_baseline": "middle"}


class Chart:
    """Subclasses give `marks`, and may extend `decorate` and `refresh`."""

    def __init__(self, theme: Theme = LIGHT) -> None:
        self.theme = theme
        self.picture: Picture = {name: mark.blank() for name, mark in self.marks().items()}
        self.renderers: dict[str, Any] = {}
        self._drawn: Any = None
        self._names: Sequence[str] = ()
        self._name_source: Any = None

    def marks(self) -> dict[str, Mark]:
        """The layers, from the back to the front, in the colours of `self.theme`."""
        raise NotImplementedError

    def decorate(self, figure: Any) -> None:
        """Set up a new Bokeh figure: tools, axes, legends. `self.renderers` are its marks."""

    def refresh(self, figure: Any) -> None:
        """Bring what is not a mark (ranges, labels) up to date with the picture and the theme."""

    def view(self, **options: Any) -> hv.Overlay:
        """The chart as HoloViews, with these options for its overlay."""
        layers = [
            mark.build(self.picture[name]).opts(
                hooks=[partial(self._adopt, name)], apply_ranges=False, backend="bokeh"
            )
            for name, mark in self.marks().items()
        ]
        plain = {"default_tools": [], "show_legend": False, "shared_axes": False, "toolbar": None}
        options = {**plain, "hooks": [self._finish], **options}
        return hv.Overlay(layers).opts(backend="bokeh", **options)

    @cached_property
    def figure(self) -> Any:
        """The live Bokeh figure, which fills its container and follows `show`."""
        figure = hv.render(self.view(responsive=True), backend="bokeh")
        # Transparent, because a repaint leaves a rim of the last theme's fill behind.
        figure.update(
            title=None, min_width=0, min_height=0, border_fill_alpha=0, background_fill_alpha=0
        )
        self._size_axes(figure)
        return figure

    def show(self, picture: Picture) -> None:
        """Replace these marks' columns; empty columns clear a mark. Equal data are not resent."""
        for name, columns in picture.items():
            columns = columns or {key: [] for key in self.picture[name]}
            old, self.picture[name] = self.picture[name], columns
            changed = {
                key: new
                for key, new in columns.items()
                if key not in old or not np.array_equal(new, old[key])
            }
            if changed and name in self.renderers:
                self.renderers[name].data_source.data.update(changed)
        if self._drawn is not None:
            self.refresh(self._drawn)

    def set_names(self, names: Sequence[str]) -> None:
        """Send the names that hovers look up; pictures then need only carry indices."""
        if names is not self._names and names != self._names:
            self._names = names
            if self._name_source is not None:
                self._name_source.data = {"name": list(names)}

    def name_lookup(self, code: str) -> Any:
        """A hover formatter whose JavaScript reads `names.data.name`; call it in `decorate`."""
        self._name_source = ColumnDataSource({"name": list(self._names)})
        return CustomJSHover(args={"names": self._name_source}, code=code)

    def pixels(self, default: tuple[float, float]) -> tuple[float, float]:
        """The figure's width and height, once a browser has reported them."""
        try:
            size = self._drawn.outer_width, self._drawn.outer_height
        except (AttributeError, UnsetValueError):
            return default
        return size if min(size) > 20 else default

    def on_resize(self, callback: Callable[[], object]) -> None:
        for name in ("outer_width", "outer_height"):
            self.figure.on_change(name, lambda attr, old, new: callback())

    def set_theme(self, theme: Theme) -> None:
        if theme is self.theme:
            return
        self.theme = theme
        if self._drawn is not None:
            for name, mark in self.marks().items():
                self.renderers[name].glyph.update(**_enlarged(mark.style, theme.scale))
            self._colour(self._drawn)
            self._size_axes(self._drawn)
            self.refresh(self._drawn)

    def _adopt(self, name: str, plot: Any, _element: hv.Element) -> None:
        # Styles are bound here because HoloViews turns an all-equal style column into a scalar,
        # after which patches do nothing.
        renderer = self.renderers[name] = plot.handles["glyph_renderer"]
        renderer.update(name=name, selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
        renderer.data_source.data = dict(self.picture[name])
        renderer.glyph.update(**_enlarged(self.marks()[name].style, self.theme.scale))

    def _finish(self, plot: Any, _element: hv.Element) -> None:
        figure = self._drawn = plot.state
        # WebGL, the HoloViews default, paints under one frame a second without a GPU.
        figure.update(output_backend="canvas", outline_line_color=None, min_border=6, tools=[])
        figure.toolbar.logo = None
        restyle(
            figure.axis,
            axis_label=None,
            axis_label_text_font=FONT,
            axis_label_text_font_style="normal",
            axis_label_text_font_size="12px",
            axis_label_standoff=3,
            major_label_text_font=FONT,
            major_label_text_font_size="11px",
            major_tick_in=0,
            major_tick_out=3,
            minor_tick_line_color=None,
        )
        self.decorate(figure)
        self._colour(figure)
        self.refresh(figure)

    def _size_axes(self, figure: Any) -> None:
        """A chart that has pinned its ticks' text in pixels sizes that itself."""
        font = f"{0.91 * self.theme.scale:.2f}em"
        for axis in figure.axis:
            own = (axis.tags or [{}])[0].get("major_label_text_font_size", "").endswith("px")
            ticks = {} if own else {"major_label_text_font_size": font}
            pin(axis, axis_label_standoff=2, axis_label_text_font_size=font, **ticks)

    def _colour(self, figure: Any) -> None:
        theme = self.theme
        figure.update(background_fill_color=theme.surface, border_fill_color=theme.surface)
        restyle(
            figure.axis,
            axis_line_color=theme.line,
            major_tick_line_color=theme.line,
            major_label_text_color=theme.muted,
            axis_label_text_color=theme.muted,
        )


def _enlarged(style: dict[str, Any], scale: float) -> dict[str, Any]:
    """A mark's style with its text and its lengths, constants and columns alike, times `scale`."""
    if scale == 1:
        return style
    if font := re.fullmatch(r"([\d.]+)(em|px)", str(style.get("text_font_size"))):
        style = style | {"text_font_size": f"{float(font[1]) * scale:.3g}{font[2]}"}
    times = LinearInterpolator(x=[-1e3, 1e3], y=[-1e3 * scale, 1e3 * scale])
    lengths = {key: getattr(style[key], "value", style[key]) for key in _LENGTHS if key in style}
    return style | {
        key: column_of(length, times) if isinstance(length, str) else length * scale
        for key, length in lengths.items()
        if isinstance(length, str | int | float)
    }


def pin(model: Any, **properties: Any) -> None:
    """Set properties, and put them back whenever the page's own theme overwrites them."""
    known = model.tags[0] if model.tags else {}
    for name in properties.keys() - known.keys():
        restore = (
            f"const kept = cb_obj.tags[0]; cb_obj.{name} = kept.get?.('{name}') ?? kept.{name}"
        )
        model.js_on_change(name, CustomJS(code=restore))
    model.update(tags=[known | properties], **properties)


def restyle(models: Iterable[Any], **properties: Any) -> None:
    for model in models:
        model.update(**properties)


def shorten(name: str, most: int) -> str:
    """A name cut to `most` characters, for places where the whole is a hover away."""
    return name if len(name) <= most else name[: most - 1] + "…"
