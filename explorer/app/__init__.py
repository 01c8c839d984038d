"""The Panel app: a session for each browser tab, a frame loop, and a view a file."""

from explorer.app.server import build, serve

__all__ = ["build", "serve"]
