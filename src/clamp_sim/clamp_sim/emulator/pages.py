"""The emulator's HTTP side: GET /frame, /fixtures and /status, and POST /fault/NAME/AFTER."""

import io
import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any, Protocol, get_args

import numpy as np

from clamp_sim.build import Cell
from clamp_sim.emulator.controller import ControllerFault

_FAULTS: dict[str, ControllerFault] = {fault: fault for fault in get_args(ControllerFault)}


class PageSource(Protocol):
    def frame(self) -> bytes: ...

    def fixtures(self) -> bytes: ...

    def status(self) -> dict[str, Any]: ...

    def inject(self, fault: ControllerFault, after: int = 0) -> None: ...


def frame_archive(cell: Cell) -> bytes:
    """A fresh frame, with the fast detector's masks and labels, as a NumPy archive."""
    frame = cell.camera.read()
    masks, labels = cell.fast_detector.numbered_masks()
    archive = io.BytesIO()
    np.savez(
        archive,
        color=frame.color,
        depth=frame.depth,
        intrinsics=list(vars(frame.intrinsics).values()),
        pose=cell.camera.pose,
        masks=masks,
        labels=np.array(labels, dtype=str),
    )
    return archive.getvalue()


class PageHandler(BaseHTTPRequestHandler):
    def __init__(self, source: PageSource, *arguments: Any) -> None:
        self._source = source
        super().__init__(*arguments)

    def do_GET(self) -> None:
        if self.path == "/frame":
            self._send(self._source.frame())
        elif self.path == "/fixtures":
            self._send(self._source.fixtures())
        else:
            self._send(json.dumps(self._source.status()).encode())

    def do_POST(self) -> None:
        before, _, after = self.path.rpartition("/")
        name = before.rpartition("/")[2]
        if name not in _FAULTS or not after.isdecimal():
            self.send_error(404)
            return
        self._source.inject(_FAULTS[name], int(after))
        self._send(b"{}")

    def log_message(self, *_: Any) -> None:
        pass

    def _send(self, body: bytes) -> None:
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
