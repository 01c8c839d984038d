"""Results out: tables, graph files, draws, the report, and the code that repeats a fit.

The names are imported on first use, and each writer imports its library when it is called.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explorer.export.code import python_lines as python_lines
    from explorer.export.draws import write_draws as write_draws
    from explorer.export.report import write_report as write_report
    from explorer.export.results import write_edges as write_edges
    from explorer.export.results import write_nodes as write_nodes
    from explorer.export.tables import write_cascades as write_cascades
    from explorer.export.tables import write_table as write_table
    from explorer.export.targets import check_target as check_target

_EXPORTS = {
    "code": ["python_lines"],
    "draws": ["write_draws"],
    "report": ["write_report"],
    "results": ["write_edges", "write_nodes"],
    "tables": ["write_cascades", "write_table"],
    "targets": ["check_target"],
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
