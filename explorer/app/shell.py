"""The page: header, sidebar and tabs around one session."""

from __future__ import annotations

from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from explorer.app import registry
from explorer.app.header import transport
from explorer.app.keeping.desk import Desk
from explorer.app.lessons.presenting import fold_sidebar
from explorer.app.session import Session
from explorer.app.starting import PAGE_TEMPLATE
from explorer.app.style import GAP, PAGE_SX, THEME_CONFIG, row, stack
from explorer.app.text import Text
from explorer.data import Dataset
from explorer.files import ASSETS
from explorer.inference import Posterior, Settings
from explorer.plots.theme import DARK, LIGHT, scaled


def open_session(
    dataset: Dataset | None = None,
    settings: Settings | None = None,
    posterior: Posterior | None = None,
) -> Session:
    """A running session, with its page in `session.page`. A link's values come before these."""
    session = Session(settings)
    session.desk = Desk(session, dataset, posterior)
    session.page = _page(session)
    if getattr(pn.state.curdoc, "session_context", None) is not None:
        pn.state.on_session_destroyed(lambda _: session.close())
        # Not sooner: Panel drops changes made between sending the page and hearing that it loaded.
        pn.state.onload(session.frames.start)
    else:
        session.frames.start()
    return session


def _page(session: Session) -> pmui.Page:
    dark = pn.config.theme == "dark"
    session.theme = DARK if dark else LIGHT
    actions = [registry.make(entry, session) for entry in registry.ACTIONS]
    page = pmui.Page(
        title="Cascade Explorer",
        logo=ASSETS / "logo.svg",
        favicon=ASSETS / "logo.svg",
        site_url="",
        template=PAGE_TEMPLATE,
        header=[row(transport(session), *actions, session.notice, session.frames.beat, gap=4)],
        sidebar=[_sidebar(session)],
        main=[_tabs(session)],
        sidebar_width=292,
        sidebar_resizable=False,
        busy_indicator=None,
        dark_theme=dark,
        theme_config=THEME_CONFIG,
        sx=PAGE_SX,
        min_height=640,
        sizing_mode="stretch_both",
    )
    # The Page follows a flag that all visitors share, and would be redrawn on anyone's click.
    with edit_readonly(page):
        page.busy = False

    def follow_theme(event: Any) -> None:
        session.theme = scaled(DARK if event.new else LIGHT, session.theme.scale)

    page.param.watch(follow_theme, "dark_theme")
    fold_sidebar(session, page)
    return page


def _sidebar(session: Session) -> pn.Column:
    sections = []
    for place, (title, entries) in enumerate(registry.SIDEBAR.items(), start=1):
        parts = [registry.make(entry, session) for entry in entries]
        styles = {"padding": "9px 16px 8px"}
        if place > 1:
            styles["border-top"] = "1px solid var(--mui-palette-divider)"
        sections.append(stack(Text(f"{place} · {title}", "heading"), *parts, gap=5, styles=styles))
    return stack(*sections, gap=0)


def _tabs(session: Session) -> pn.Column:
    titles = list(registry.TABS)
    sx = {"minHeight": 38, "& .MuiTab-root": {"minHeight": 38, "py": 0, "fontSize": "0.9rem"}}
    menu = pmui.TabMenu(
        items=titles, active=0, variant="scrollable", sizing_mode="stretch_width", margin=0, sx=sx
    )
    shrinks = {"min-height": "0"}
    pages = stack(sizing_mode="stretch_both", styles=shrinks)
    built: dict[str, pn.Column] = {}

    def bring_forward(*_: object) -> None:
        if session.tab not in built:
            session.building = session.tab
            try:
                screen = registry.make(registry.TABS[session.tab], session)
            finally:
                session.building = None
            styles = {**shrinks, "overflow": "hidden auto", "padding-top": "8px"}
            built[session.tab] = stack(screen, sizing_mode="stretch_both", styles=styles)
        with pn.io.hold():
            for title, screen in built.items():
                screen.visible = title == session.tab
            pages.objects = list(built.values())
            menu.active = titles.index(session.tab)
        session.frames.wake()

    menu.param.watch(lambda event: setattr(session, "tab", titles[event.new]), "active")
    session.param.watch(bring_forward, "tab")
    bring_forward()
    styles = {**shrinks, "padding": f"0 {GAP + 2}px {GAP + 2}px"}
    return stack(menu, pages, gap=0, sizing_mode="stretch_both", styles=styles)
