"""The emulator's sockets and its clock. It listens on loopback only."""

import io
import json
import queue
import socket
import socketserver
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple, get_args

import numpy as np

from clamp_core.cell.address import Address
from clamp_core.errors import SetupError
from clamp_sim.build import Cell
from clamp_sim.emulator import protocol, report
from clamp_sim.emulator.controller import MOVING, NEWEST_FIRMWARE, Controller, ControllerFault, Firmware
from clamp_sim.emulator.feedback import Feedback
from clamp_sim.teaching import taught_text
from clamp_sim.truth import true_relations
from clamp_sim.world import TICK

_LOG_LENGTH = 10_000


class WireEvent(NamedTuple):
    time: float
    """On the monotonic clock, which processes share."""
    what: str


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


class Emulator:
    """Call `run` on the thread that built the cell, which owns its OpenGL context."""

    def __init__(
        self, cell: Cell, port: int, speed: float = 1.0, firmware: Firmware = NEWEST_FIRMWARE
    ) -> None:
        self.address = Address("127.0.0.1", port)
        self.controller = Controller(cell.world, firmware)
        self.log: deque[WireEvent] = deque(maxlen=_LOG_LENGTH)
        """Faults, and each request that makes something move, stop or resume."""
        self._cell = cell
        self._speed = speed
        self._planned: tuple[int, ControllerFault] | None = None
        self._frames: queue.SimpleQueue[Future[bytes]] = queue.SimpleQueue()
        self._clients: dict[socket.socket, Feedback] = {}
        self._closed = threading.Event()
        self._servers: list[_Server] = []
        self._listen(port, lambda connection, *_: self._serve_commands(connection))
        self._listen(self.address.report_port, lambda connection, *_: self._serve_reports(connection))
        self._listen(self.address.camera_port, partial(_Page, self))

    def inject(self, fault: ControllerFault, after: int = 0) -> None:
        """At once, or just as the `after`-th move or grip from now begins."""
        with self.controller.lock:
            self._planned = (after, fault) if after else None
            if not after:
                self.controller.inject(fault)
                self.log.append(WireEvent(time.monotonic(), f"fault {fault}"))

    def run(self) -> None:
        """Until `close`."""
        controller = self.controller
        while not self._closed.is_set():
            start = time.monotonic()
            with controller.lock:
                controller.tick()
                self._send_feedback()
                busy = (
                    controller.state == MOVING
                    or abs(controller.gripper_target - controller.finger_gap) > 1e-3
                )
            if not self._frames.empty():
                self._frames.get().set_result(self._render())
            # An idle table gains nothing from going fast.
            time.sleep(max(1e-4, start + TICK / (self._speed if busy else 1) - time.monotonic()))

    def close(self) -> None:
        self._closed.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def frame(self) -> bytes:
        self._frames.put(rendered := Future[bytes]())
        return rendered.result(30)

    def fixtures(self) -> bytes:
        return taught_text(self._cell.world.fittings.values()).encode()

    def status(self) -> dict[str, Any]:
        with self.controller.lock:
            relations = sorted(map(str, true_relations(self._cell.world)))
            return {"moving": self.controller.state == MOVING, "relations": relations, "log": list(self.log)}

    def _render(self) -> bytes:
        frame, archive = self._cell.camera.read(), io.BytesIO()
        detections, masks = self._cell.fast_detector.find(frame), np.zeros(frame.depth.shape, np.uint8)
        for number, detection in enumerate(detections, start=1):
            masks[detection.mask] = number
        labels = np.array([detection.describe().label for detection in detections], dtype=str)
        intrinsics = list(vars(frame.intrinsics).values())
        pose = self._cell.camera.pose
        np.savez(
            archive,
            color=frame.color,
            depth=frame.depth,
            intrinsics=intrinsics,
            pose=pose,
            masks=masks,
            labels=labels,
        )
        return archive.getvalue()

    def _listen(self, port: int, handler: Callable[..., Any]) -> None:
        try:
            self._servers.append(server := _Server((self.address.host, port), handler))
        except OSError as error:
            self.close()
            raise SetupError(
                f"Cannot listen on port {port}: {error.strerror}. "
                "Give --port 5020, and then the address 127.0.0.1:5020."
            ) from error
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()

    def _serve_commands(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.settimeout(None)
        with self.controller.lock:
            self._clients[connection] = Feedback(self.controller)
        with suppress(OSError), connection.makefile("rb") as stream:
            while len(header := stream.read(6)) == 6:
                body = stream.read(int.from_bytes(header[4:], "big"))
                if not body or self.controller.unplugged:
                    break
                self._answer(connection, header[:4], body[0], body[1:])
        with self.controller.lock:
            del self._clients[connection]

    def _answer(self, connection: socket.socket, header: bytes, register: int, payload: bytes) -> None:
        if word := protocol.describe(register, payload):
            self.log.append(WireEvent(time.monotonic(), word))
        if self.controller.silent:
            return
        with self.controller.lock:
            answer = protocol.reply(self.controller, header, register, payload)
            self._clients[connection].note(header, register, payload)
            if self._planned and word in ("move", "grip"):
                self.inject(self._planned[1], self._planned[0] - 1)
        connection.sendall(answer)

    def _send_feedback(self) -> None:
        for connection, feedback in self._clients.items():
            if not self.controller.silent and (frames := feedback.due()):
                with suppress(OSError):
                    connection.send(frames, socket.MSG_DONTWAIT)

    def _serve_reports(self, connection: socket.socket) -> None:
        """At the controller's own rate, however fast simulated time runs."""
        with suppress(OSError):
            while not (self._closed.is_set() or self.controller.unplugged):
                with self.controller.lock:
                    packet = b"" if self.controller.silent else report.report(self.controller)
                connection.sendall(packet)
                time.sleep(report.PERIOD)


class _Page(BaseHTTPRequestHandler):
    """GET /frame, /fixtures and /status; POST /fault/NAME/AFTER."""

    def __init__(self, emulator: Emulator, *arguments: Any) -> None:
        self._emulator = emulator
        super().__init__(*arguments)

    def do_GET(self) -> None:
        emulator = self._emulator
        pages = {"/frame": emulator.frame, "/fixtures": emulator.fixtures}
        self._send(pages[self.path]() if self.path in pages else json.dumps(emulator.status()).encode())

    def do_POST(self) -> None:
        *_, name, after = ["", *self.path.split("/")]
        faults: dict[str, ControllerFault] = {fault: fault for fault in get_args(ControllerFault)}
        if name not in faults or not after.isdecimal():
            self.send_error(404)
            return
        self._emulator.inject(faults[name], int(after))
        self._send(b"{}")

    def log_message(self, *_: Any) -> None:
        pass

    def _send(self, body: bytes) -> None:
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
