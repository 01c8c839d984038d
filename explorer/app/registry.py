"""What the page is made of. A new tab, header action or sidebar section is one line here.

Each entry names a function `(session) -> viewable` as "module:function" under `explorer.app`.
"""

from importlib import import_module
from typing import Any

from explorer.app.session import Session

# A tab is imported and built when it is first opened.
TABS = {
    "Explore": "explore.screen:explore",
    "Prior lab": "lab.screen:prior_lab",
    "Compare": "compare.screen:compare_tab",
    "Diagnostics": "diagnostics.screen:diagnostics",
    "Communities": "communities.screen:communities",
    "Spread": "spread.screen:spread",
    "Tables": "keeping.tables:tables",
    "Lessons": "lessons.screen:lessons",
}

# At the right of the header, in this order.
ACTIONS: list[str] = ["keeping.desk:actions", "lessons.presenting:presenter"]

# Beside the edge inspector's title; `session.inspected` is the pair that it shows.
INSPECTOR_TOOLS: list[str] = ["sidebar.knowledge:edge_marks"]

# The sidebar's numbered sections, and the parts of each from the top.
SIDEBAR = {
    "Data": ["sidebar.data:data_section"],
    "Prior": ["sidebar.prior:prior_section", "sidebar.knowledge:knowledge_section"],
    "Method": ["sidebar.method:method_section"],
}


def make(entry: str, session: Session) -> Any:
    module, function = entry.split(":")
    return getattr(import_module(f"explorer.app.{module}"), function)(session)
