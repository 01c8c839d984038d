"""A tab may close while messages are on their way. The libraries log that as an error."""

import logging
from traceback import walk_tb

from bokeh.server.connection import ServerConnection
from tornado.websocket import WebSocketClosedError

_LOGGERS = (
    "asyncio",
    "bokeh.server.protocol_handler",
    "bokeh.server.views.ws",
    "panel.io.document",
    "tornado.application",
)


def keep_out_of_log() -> None:
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_is_about_something_else)


def _is_about_something_else(record: logging.LogRecord) -> bool:
    _, error, trace = record.exc_info or (None, None, None)
    # A closed connection fails an assertion when it is asked for its session.
    asked = ServerConnection.session.fget.__code__ in [frame.f_code for frame, _ in walk_tb(trace)]
    unsent = record.msg == "Failed sending message as connection was closed"
    return not (asked or unsent or isinstance(error, WebSocketClosedError))
