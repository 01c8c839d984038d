"""Make sure that every message which Panel queues for a browser is sent.

Panel starts a task for each, which does nothing unless the document is marked as having messages.
An earlier task that ends in between clears the mark. The message, which may be a download, then
waits for the next change to the page.
"""

from typing import Any

from panel.io import document

_dispatch = document._dispatch_msgs


async def _dispatch_all(doc: Any) -> None:
    if document._WRITE_MSGS.get(doc):
        document._WRITE_BLOCK[doc] = True
    await _dispatch(doc)


def send_everything() -> None:
    document._dispatch_msgs = _dispatch_all
