"""The app in a notebook cell: the same server, on a thread of the kernel, in a frame."""

import asyncio
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from typing import Any

from explorer.app.server import serve


@dataclass(frozen=True)
class Embedded:
    url: str

    def _repr_html_(self) -> str:
        return (
            f'<a href="{self.url}" target="_blank">Open Cascade Explorer in its own tab</a>'
            f'<iframe src="{self.url}" title="Cascade Explorer" width="100%" height="780" '
            'style="border: 0"></iframe>'
        )


def embed(*arguments: Any, **options: Any) -> Embedded:
    """Serve on 127.0.0.1 until the kernel ends. It takes the arguments of `serve`."""
    link: Future[str] = Future()

    def run() -> None:
        asyncio.set_event_loop(asyncio.new_event_loop())
        try:
            serve(*arguments, show=False, on_ready=link.set_result, **options)  # type: ignore[misc]
        except Exception as error:
            link.set_exception(error)

    Thread(target=run, daemon=True).start()
    return Embedded(link.result())
