"""Small parts that the Prior lab and Compare both use."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
from bokeh.events import Tap

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import stack
from explorer.plots.chart import Picture
from explorer.plots.heatmap import HeatmapChart, Window, heatmap_picture


def switch(label: str, options: Mapping[str, Any]) -> pmui.RadioButtonGroup:
    """Buttons side by side, of which one is pressed."""
    sx = {
        "& .MuiToggleButton-root": {
            "py": "3px",
            "px": "11px",
            "whiteSpace": "nowrap",
            "fontSize": "0.84rem",
        }
    }
    return pmui.RadioButtonGroup(
        label=label,
        options=dict(options),
        size="small",
        margin=0,
        sx=sx,
        stylesheets=[".MuiFormLabel-root { display: none; }"],
    )


def filling(*objects: Any) -> pn.Column:
    """A box that fills its place, shrinks with it, and can be hidden, which a grid cannot."""
    return stack(*objects, sizing_mode="stretch_both", styles={"min-height": "0"})


def button(label: str, help_text: str, action: Callable[[], object], **params: Any) -> pmui.Button:
    params = {"variant": "text", "size": "small", "margin": 0, **params}
    made = pmui.Button(label=label, description=f"{label}: {help_text}", **params)
    made.on_click(lambda _: action())
    return made


def select_on_tap(session: Session, chart: HeatmapChart) -> None:
    """Let a click on a heatmap in the session's order select its pair."""

    def select(tap: Any) -> None:
        order = session.scene().order
        if 0 <= tap.x < len(order) and 0 <= tap.y < len(order):
            source, target = int(order[int(tap.y)]), int(order[int(tap.x)])
            session.select(source if source == target else (source, target))

    chart.figure.on_event(Tap, select)


def scene_heatmap(scene: Scene, values: np.ndarray, scale: Any, window: Window) -> Picture:
    """A `heatmap_picture` with the scene's order, groups and selection."""
    groups = scene.groups if scene.order_by == "group" else None
    selection: dict[str, Any] = {"node": scene.node, "edge": scene.edge}
    return heatmap_picture(values, scale, scene.order, window=window, groups=groups, **selection)


def pair_name(scene: Scene, source: int, target: int) -> str:
    return f"{scene.names[source]} → {scene.names[target]}"
