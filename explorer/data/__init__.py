"""Cascades and networks: a reader per format, generated networks and the demos.

The names are imported on first use, so that `explorer.data.options` costs only `param`.
"""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)  # the names of __init__.pyi
