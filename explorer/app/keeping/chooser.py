"""The button through which every file reaches the server."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from explorer.app.keeping.parts import STYLES
from explorer.data import Upload, limits
from explorer.errors import InputError
from explorer.files import app_asset


class FileButton(JSComponent):
    """A button to press or drop a file on. It hands the file over, and keeps no copy of it.

    The size is checked here on the server, before the first byte is sent and after each piece.
    """

    label = param.String()
    description = param.String()
    icon = param.String(default="upload_file")
    variant = param.String(default="contained", doc="contained, outlined or text.")
    accept = param.String(doc="The suffixes that the browser offers first.")
    refusal = param.String(doc="Why the last file was not taken.")

    _esm = app_asset("chooser.js")
    _stylesheets = STYLES

    def __init__(
        self,
        received: Callable[[Upload], None],
        refused: Callable[[str], None] | None = None,
        **params: Any,
    ) -> None:
        super().__init__(**{"margin": 0, **params})
        self._received = received
        self._refused = refused or (lambda why: setattr(self, "refusal", why))
        self._name, self._size, self._content = "", 0, bytearray()

    def _handle_msg(self, message: Any) -> None:
        try:
            complete = self._take(message)
        except InputError as error:
            self._finish()
            self._refused(str(error))
        else:
            if complete:
                self._received(self._finish())
            else:
                self._send_msg({"from": len(self._content)})

    def _take(self, message: dict[str, Any]) -> bool:
        if "name" in message:
            self._name, self._size = str(message["name"])[:200], int(message["size"])
            self._content, self.refusal = bytearray(), ""
            limits.FILE_BYTES.check(self._size, self._name)
        elif message["from"] == len(self._content):
            piece = message["piece"]
            if not piece or len(self._content) + len(piece) > self._size:
                raise InputError(f"{self._name} could not be read. Choose it again.")
            self._content += piece
        return len(self._content) == self._size

    def _finish(self) -> Upload:
        upload = Upload(self._name, bytes(self._content))
        self._size, self._content = -1, bytearray()
        self._send_msg({})
        return upload
