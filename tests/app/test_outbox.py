import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from bokeh.document import Document
from panel.io import document

from explorer.app import outbox


class Connection:
    """Stands for its own protocol and socket too. Writes end when `written` does."""

    def __init__(self):
        self.protocol = self._socket = self
        self.sent, self.written = [], asyncio.get_running_loop().create_future()

    def create(self, _kind, events):
        return SimpleNamespace(header_json="", metadata_json="", content_json=events, _buffers=[])

    def send(self, text_data):
        self.sent += text_data
        return self.written


def test_a_message_that_is_queued_just_as_the_last_write_ends_is_sent():
    async def race():
        doc, connection = Document(), Connection()
        document.schedule_write_events(doc, [connection], ["progress"])
        await asyncio.sleep(0)
        connection.written.set_result(None)
        document.schedule_write_events(doc, [connection], ["download"])
        await asyncio.sleep(0.05)
        return connection.sent

    outbox.send_everything()
    with ThreadPoolExecutor() as apart:  # Playwright may have a loop running on this thread
        assert apart.submit(asyncio.run, race()).result() == ["progress", "download"]
