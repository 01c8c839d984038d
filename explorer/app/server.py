"""The server."""

from __future__ import annotations

import errno
import gc
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from threading import Thread
from typing import TYPE_CHECKING, Any

from explorer.errors import InputError

if TYPE_CHECKING:
    from explorer.data import Dataset
    from explorer.inference import Posterior, Settings

_EVERYWHERE = ("0.0.0.0", "")
_LOOPBACK = ("127.0.0.1", "localhost")
_USUAL_PORT = 5006
_CHECK_MS = 3_000
_UNCONNECTED_MS = 20_000
_WARM_AFTER_PAGE_SECONDS, _WARM_UNVISITED_SECONDS = 1.5, 4.0
_YOUNG_OBJECTS = 5_000  # at the default of 700, every message would set off a collection


def serve(
    dataset: Dataset | None = None,
    settings: Settings | None = None,
    port: int | None = None,
    address: str = "127.0.0.1",
    show: bool = True,
    posterior: Posterior | None = None,
    on_ready: Callable[[str], object] | None = None,
) -> None:
    """Serve the app until interrupted, and print its link.

    Parameters
    ----------
    port
        By default 5006 or, if that is taken, any free one. 0 takes any free one.
    address
        Where to listen. `0.0.0.0` opens the app to everyone who can reach this computer.
    show
        Whether to open a browser.
    posterior
        A result on that data set, to show in place of fitting it.
    on_ready
        Called with the link, in place of printing it.
    """
    port = _claim(address, port)
    # The libraries' objects never die. Collecting among them slows the start and stalls frames.
    gc.disable()
    try:
        from panel.io.server import get_server

        from explorer.app import closing, outbox, shares, shell, starting
    finally:
        gc.freeze()
        gc.enable()
    gc.set_threshold(_YOUNG_OBJECTS)
    _spare_bokeh()
    closing.keep_out_of_log()
    outbox.send_everything()
    others = network_hosts(address)
    door = shares.Door(shared=bool(others))
    # Warming competes for the interpreter, so it waits until the first browser has what it needs.
    warm_up = cache(Thread(target=_warm_up, daemon=True).start)

    def visit() -> Any:
        page = door.admit(lambda: shell.open_session(dataset, settings, posterior).page)
        server.io_loop.call_later(_WARM_AFTER_PAGE_SECONDS, warm_up)
        return page

    server = get_server(
        {"/": visit},
        extra_patterns=[(f"/{starting.ROUTE}", starting.StartingPage)],
        port=port,
        address=address,
        websocket_origin=[f"{host}:{port}" for host in (*_LOOPBACK, *others)],
        title="Cascade Explorer",
        verbose=False,
        check_unused_sessions_milliseconds=_CHECK_MS,
        unused_session_lifetime_milliseconds=_UNCONNECTED_MS,
    )
    shares.keep_sessions_private(server)
    server.start()
    own = f"http://{'127.0.0.1' if address in _EVERYWHERE else address}:{port}/"
    if on_ready is None:
        print(f"Cascade Explorer is at {own}  (Ctrl+C stops it)", flush=True)
    else:
        on_ready(own)
    if address in _EVERYWHERE:
        links = " or ".join(f"http://{host}:{port}/" for host in others)
        print(f"Anyone on this network can open it at {links}", flush=True)
    if show:
        Thread(target=webbrowser.open, args=[own + starting.ROUTE], daemon=True).start()
    server.io_loop.call_later(_WARM_UNVISITED_SECONDS, warm_up)
    try:
        with door.limits():
            server.io_loop.start()
    except KeyboardInterrupt:
        server.stop()


def _spare_bokeh() -> None:
    """Stop Bokeh seeking misspelt names, and reading its environment, at every change."""
    from bokeh.settings import settings

    settings.perform_error_diagnostics.set_value(False)
    settings.simple_ids.set_value(settings.simple_ids())


def _warm_up() -> None:
    """Load the default method's kernels, or compile them, before a tab asks for them."""
    from explorer.data import load_demo
    from explorer.inference import Run

    posterior = Run(load_demo("karate").cascades).finish()
    posterior.layer("probability")
    posterior.edge(0, 1)


def network_hosts(address: str) -> list[str]:
    """The names under which other computers reach a server that listens on `address`."""
    if address not in _EVERYWHERE:
        return [] if address in _LOOPBACK else [address.lower()]
    import psutil

    cards = [entry for card in psutil.net_if_addrs().values() for entry in card]
    numbers = [entry.address for entry in cards if entry.family == socket.AF_INET]
    return [*(n for n in numbers if not n.startswith("127.")), socket.gethostname().lower()]


def _claim(address: str, port: int | None) -> int:
    """The port to listen on. The websocket's allowed origins need its number in advance."""
    if port is None:
        with suppress(InputError):
            return _claim(address, _USUAL_PORT)
        return _claim(address, 0)
    try:
        with socket.create_server((address, port)) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "another program is using it. Choose another with --port" if taken else error
        raise InputError(f"Cannot listen on {address}, port {port}: {cause}.") from None
