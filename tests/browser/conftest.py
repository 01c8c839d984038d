"""One server and one browser for the whole test session.

`visit(path)` opens a new tab and returns its `App`; `app` is one on the opening demo, run to its
end. A test fails if a page logs an error, asks for anything from outside, or makes the server
log an error.
"""

import os

import pytest

from tests.browser.driver import App, find_browser, launch, running_server


@pytest.fixture(scope="session")
def browser():
    if find_browser() is None:
        reason = "no Chromium or Chrome on PATH"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with launch() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with running_server() as server:
        yield server


@pytest.fixture
def visit(browser, server):
    opened = []
    logged = len(server.log())

    def visit(path="", **context):
        opened.append(App(browser, server.url, **context))
        return opened[-1].open(path)

    yield visit
    for app in opened:
        app.close()
    assert [problem for app in opened for problem in app.problems] == []
    # HoloViews and param turn errors in hooks and callbacks into warnings.
    log = server.log()[logged:]
    assert not any(sign in log for sign in ("Traceback", "WARNING:param", "ERROR")), log


@pytest.fixture
def app(visit):
    return visit().finish()
