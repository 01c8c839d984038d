"""A session with no browser: `drive` plays the event loop and acknowledges each frame."""

import time

import pytest

from explorer.app.session import Session
from explorer.data import load_demo


@pytest.fixture(scope="session")
def karate():
    return load_demo("karate")


@pytest.fixture
def session():
    session = Session()
    yield session
    session.close()


@pytest.fixture
def drive(session):
    def drive(until, acknowledge=True):
        deadline = time.monotonic() + 240  # a fresh checkout compiles here
        while not until():
            assert time.monotonic() < deadline, session.status
            if acknowledge:
                session.frames.beat.seen = session.frames.beat.sent
            session.frames.tick()
            time.sleep(0.002)

    return drive
