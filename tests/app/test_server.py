import socket

import pytest

from explorer.app import serve
from explorer.app.server import network_hosts
from explorer.errors import InputError


def test_a_taken_port_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        serve(port=taken.getsockname()[1], show=False)


def test_only_an_open_address_has_links_for_other_computers():
    assert network_hosts("127.0.0.1") == []
    hosts = network_hosts("0.0.0.0")
    assert hosts and not any(host.startswith(("0.", "127.")) for host in hosts)
