import logging
from unittest.mock import Mock

import pytest
from bokeh.server.connection import ServerConnection
from tornado.websocket import WebSocketClosedError

from explorer.app import closing


def test_a_closed_tab_is_not_logged_but_any_other_failure_is(caplog):
    connection = ServerConnection(Mock(), Mock(), Mock(), Mock())
    connection.detach_session()
    with pytest.raises(AssertionError) as late:
        _ = connection.session
    other = AssertionError("of another kind")
    closing.keep_out_of_log()
    for error in (WebSocketClosedError(), late.value, other):
        logging.getLogger("tornado.application").error("Uncaught exception", exc_info=error)
    assert [record.exc_info[1] for record in caplog.records] == [other]
