"""The look of the page: the Material theme, and the cards and rows that screens are made of."""

from inspect import isfunction
from typing import Any

import panel as pn
import panel_material_ui as pmui

from explorer.app.text import Text
from explorer.plots.chart import Chart
from explorer.plots.theme import DARK, FONT, LIGHT, Theme

GAP = 10
# A Column's unused scroll button would count as one more child, with a gap before it.
_NO_SCROLL_BUTTON = [".scroll-button { display: none !important; }"]
# For a widget whose place makes its purpose plain; screen readers still get its label.
HIDDEN_LABEL = [
    ".MuiFormLabel-root { position: absolute !important; opacity: 0; pointer-events: none; }"
]


def _material(theme: Theme) -> dict[str, Any]:
    small = {"fontSize": "0.85rem"}
    plain = {"textTransform": "none", "fontWeight": 700}
    return {
        "palette": {
            "primary": {"main": theme.accent, "contrastText": theme.surface},
            "success": {"main": theme.good},
            "warning": {"main": theme.warm},
            "error": {"main": theme.bad},
            "background": {"default": theme.page, "paper": theme.surface},
            "text": {"primary": theme.ink, "secondary": theme.muted},
            "divider": theme.line,
        },
        "shape": {"borderRadius": 8},
        "typography": {"fontFamily": FONT, "fontSize": 12.5, "body1": small, "button": plain},
        "components": {
            "MuiPaper": {"styleOverrides": {"root": {"backgroundImage": "none"}}},
            "MuiButton": {
                "styleOverrides": {
                    "root": {"boxShadow": "none !important", "fontSize": "0.84rem !important"},
                    "icon": {
                        "& .material-icons, & .material-icons-outlined": {
                            "fontSize": "1.2rem !important"
                        }
                    },
                }
            },
            "MuiTooltip": {
                "defaultProps": {"disableInteractive": True},  # or it blocks the next button
                "styleOverrides": {
                    "tooltip": {"fontSize": "0.8rem", "fontWeight": 400, "width": "max-content"}
                },
            },
        },
    }


THEME_CONFIG = {"light": _material(LIGHT), "dark": _material(DARK)}

_BORDER = "1px solid var(--mui-palette-divider)"
PAGE_SX = {
    # Exactly this entry stops the Page from forcing white controls on its header.
    ".MuiAppBar-root": {"bgcolor": "primary.contrastText", "color": "primary.main"},
    "& .header": {"boxShadow": "none", "borderBottom": _BORDER},
    "& .header > .MuiLinearProgress-root": {"display": "none"},  # idle, and has no name
    "& .MuiToolbar-root": {"minHeight": "52px"},
    "& .header .MuiToolbar-root": {"minHeight": "56px"},
    "& .header .title": {"color": "text.primary", "fontSize": "1.15rem", "whiteSpace": "nowrap"},
    "& .header .logo": {"height": "34px !important", "marginRight": "-8px"},
    "& .main": {"bgcolor": "background.default"},
}


def row(*objects: Any, gap: int = GAP, **params: Any) -> pn.Row:
    """Objects side by side and centred, across the whole width."""
    styles = {"gap": f"{gap}px", "min-width": "0"}
    for item in objects:
        if item.sizing_mode not in ("stretch_both", "stretch_height"):
            item.align = "center"
    params = {"sizing_mode": "stretch_width", "margin": 0, **params}
    return pn.Row(*objects, **{**params, "styles": styles | params.get("styles", {})})


def stack(*objects: Any, gap: int = GAP, **params: Any) -> pn.Column:
    """Objects above one another, across the whole width."""
    styles = {"gap": f"{gap}px", "min-width": "0"}
    params = {"sizing_mode": "stretch_width", "margin": 0, **params}
    params.setdefault("stylesheets", _NO_SCROLL_BUTTON)
    return pn.Column(*objects, **{**params, "styles": styles | params.get("styles", {})})


def grid(*cards: pn.Column, areas: list[str], columns: str = "", rows: str = "") -> pn.Column:
    """Fill a tab with cards. `areas` draws the grid: "a" is the first card, "b" the second...

    `grid(x, y, z, areas=["a b", "a c"], columns="3fr 2fr")` gives x the left three fifths.
    """
    for letter, item in zip("abcdefghijkl", cards, strict=False):
        item.styles = {**item.styles, "grid-area": letter}
    styles = {
        "display": "grid",
        "gap": f"{GAP}px",
        "grid-template-areas": " ".join(f'"{line}"' for line in areas),
        "grid-template-columns": columns or f"repeat({len(areas[0].split())}, 1fr)",
        "grid-template-rows": rows or f"repeat({len(areas)}, 1fr)",
        "min-height": "0",
    }
    return pn.Column(
        *cards, sizing_mode="stretch_both", margin=0, styles=styles, stylesheets=_NO_SCROLL_BUTTON
    )


def card(title: str | Any, *body: Any, tools: tuple[Any, ...] = (), **params: Any) -> pn.Column:
    """A card that fills its place: a title (text or a widget), tools beside it, and a body."""
    styles = {
        "background": "var(--mui-palette-background-paper)",
        "border": _BORDER,
        "border-radius": "12px",
        "padding": "6px 12px 8px",
        "min-height": "0",
    }
    heading = Text(title, "title line") if isinstance(title, str) else title
    top = row(heading, *tools, gap=4, height=32)
    return stack(top, *body, gap=2, styles=styles, **{"sizing_mode": "stretch_both", **params})


def plot(chart: Chart, **params: Any) -> pn.pane.Bokeh:
    """A live chart that fills its place; give `height` for one of fixed height."""
    mode = "stretch_width" if "height" in params else "stretch_both"
    styles = {"min-height": "0", "min-width": "0"}
    chart.figure.update(sizing_mode=mode, height=params.get("height"), styles=styles, margin=0)
    return pn.pane.Bokeh(chart.figure, sizing_mode=mode, margin=0, styles=styles, **params)


def tool(icon: str, description: str, action: Any) -> pmui.IconButton:
    """A small icon button; `description` is its tooltip and its accessible name."""
    button = pmui.IconButton(icon=icon, description=description, size="small", margin=0)
    button.on_click(lambda _: action())
    return button


def picker(label: str, options: Any, *, title: bool = False, **params: Any) -> pmui.Select:
    """A select without a frame, for a card's top row; with `title`, it is the card's title."""
    text = {"fontSize": "0.95rem", "fontWeight": 700} if title else {"fontSize": "0.8rem"}
    sx = {**text, "marginTop": "0 !important", "&::before": {"borderBottom": "none !important"}}
    params = {"variant": "standard", "size": "small", "margin": 0, "sx": sx, **params}
    params["stylesheets"] = HIDDEN_LABEL
    return pmui.Select(label=label, options=options, **params)


def folded(title: str, *objects: Any) -> pn.Column:
    """Rare settings, behind a button. They reach the browser only when it is first pressed.

    A function among the objects makes its view at that moment.
    """
    button = pmui.Button(
        label=title, end_icon="expand_more", variant="text", size="small", margin=(0, 0, 0, -4)
    )
    body = stack(visible=False)

    def toggle(_event: object) -> None:
        shown = body.objects or [part() if isfunction(part) else part for part in objects]
        body.param.update(objects=shown, visible=not body.visible)
        button.end_icon = "expand_less" if body.visible else "expand_more"

    button.on_click(toggle)
    return stack(button, body, gap=6)
