"""The Panel app: a session for each browser tab, a frame loop, and a view a file."""

from explorer.app.notebook import embed
from explorer.app.server import serve

__all__ = ["embed", "serve"]
