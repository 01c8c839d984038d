"""Results out: tables, graph files, draws, the report, and the code that repeats a fit.

The names are imported on first use, and each writer imports its library when it is called.
"""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)  # the names of __init__.pyi
