"""Infer the hidden network behind cascades, with its uncertainty.

>>> import explorer
>>> explorer.fit("demo:karate").edges().head()
"""

from lazy_loader import attach_stub

# Imported on first use, so that `import explorer` and `--help` load neither Numba nor a UI.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)  # the names of __init__.pyi
