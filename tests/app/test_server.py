import asyncio
import socket
from contextlib import closing

import pytest
from tornado.websocket import WebSocketClosedError

from explorer.app import serve
from explorer.app.server import network_hosts, report_unless_tab_closed
from explorer.errors import InputError


def test_a_taken_port_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        serve(port=taken.getsockname()[1], show=False)


def test_only_an_open_address_has_links_for_other_computers():
    assert network_hosts("127.0.0.1") == []
    hosts = network_hosts("0.0.0.0")
    assert hosts and not any(host.startswith(("0.", "127.")) for host in hosts)


def test_a_closed_tab_is_not_reported_but_any_other_failure_is(caplog):
    with closing(asyncio.new_event_loop()) as loop:
        loop.set_exception_handler(report_unless_tab_closed)
        for error in (WebSocketClosedError(), KeyError("lost")):
            loop.call_exception_handler({"message": "never retrieved", "exception": error})
    assert [record.exc_info[0] for record in caplog.records] == [KeyError]
