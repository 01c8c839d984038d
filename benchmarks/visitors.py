"""Visitors that speak the page's protocol but paint nothing, so that many fit on a small machine.

The server does for each all that it does for a browser tab.
"""

import asyncio
import json
import re
import time
from typing import Any

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

_PAINT_SECONDS = 0.05  # about what a browser takes to acknowledge a frame
_READY = {"type": "event", "name": "document_ready", "values": {"type": "map"}}


class Visitor:
    """`pictures` holds the time of each frame that brought a new heatmap."""

    def __init__(self) -> None:
        self.pictures: list[float] = []
        self._socket: Any = None

    async def arrive(self, url: str) -> None:
        """Fetch the page and its document. The demo does not start until `watch`."""
        page = await AsyncHTTPClient().fetch(url, request_timeout=120)
        (token,) = re.findall(r'"token":\s*"([^"]+)"', page.body.decode())
        address = url.replace("http", "ws", 1) + "ws"
        self._socket = await websocket_connect(address, subprotocols=["bokeh", token])
        await self._hear("ACK")
        self._send("PULL-DOC-REQ", {})
        await self._hear("PULL-DOC-REPLY")

    async def watch(self) -> None:
        """Acknowledge frames until cancelled."""
        self._patch(kind="MessageSent", msg_type="bokeh_event", msg_data=_READY)
        try:
            while (message := await self._socket.read_message()) is not None:
                if isinstance(message, str) and message.startswith('{"events"'):
                    await self._paint(message)
        finally:
            self._socket.close()

    async def _hear(self, kind: str) -> None:
        while (message := await self._socket.read_message()) is not None:
            if f'"{kind}"' in str(message):
                return
        raise ConnectionError(f"The server hung up before its {kind}.")

    async def _paint(self, message: str) -> None:
        if '"image"' in message:
            self.pictures.append(time.monotonic())
        for event in json.loads(message)["events"]:
            if event.get("attr") == "sent":
                await asyncio.sleep(_PAINT_SECONDS)
                self._patch(**event | {"attr": "seen"})

    def _patch(self, **event: Any) -> None:
        self._send("PATCH-DOC", {"events": [event]})

    def _send(self, kind: str, content: dict[str, Any]) -> None:
        for part in ({"msgid": str(time.monotonic_ns()), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))
