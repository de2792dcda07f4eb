"""The emulator's sockets and its clock. It listens on loopback only."""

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
from typing import Any, NamedTuple

from clamp_core.cell.address import Address
from clamp_core.errors import SetupError
from clamp_sim.build import Cell
from clamp_sim.emulator import protocol, report
from clamp_sim.emulator.controller import MOVING, NEWEST_FIRMWARE, Controller, ControllerFault, Firmware
from clamp_sim.emulator.feedback import Feedback
from clamp_sim.emulator.pages import PageHandler, frame_archive
from clamp_sim.teaching import taught_text
from clamp_sim.truth import true_relations
from clamp_sim.world import TICK

_LOG_LENGTH = 10_000
_HEADER_BYTES = 6
_FINGERS_ARRIVED = 1e-3
_LEAST_PAUSE = 1e-4
_RENDER_TIMEOUT = 30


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
        self._listen(self.address.camera_port, partial(PageHandler, self))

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
                is_gripping = abs(controller.gripper_target - controller.finger_gap) > _FINGERS_ARRIVED
                is_busy = controller.state == MOVING or is_gripping
            if not self._frames.empty():
                self._frames.get().set_result(frame_archive(self._cell))
            # An idle table gains nothing from going fast.
            speed = self._speed if is_busy else 1
            time.sleep(max(_LEAST_PAUSE, start + TICK / speed - time.monotonic()))

    def close(self) -> None:
        self._closed.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def frame(self) -> bytes:
        """Waits for the thread of `run` to render one."""
        rendered = Future[bytes]()
        self._frames.put(rendered)
        return rendered.result(_RENDER_TIMEOUT)

    def fixtures(self) -> bytes:
        return taught_text(self._cell.world.fittings.values()).encode()

    def status(self) -> dict[str, Any]:
        with self.controller.lock:
            relations = sorted(map(str, true_relations(self._cell.world)))
            return {"moving": self.controller.state == MOVING, "relations": relations, "log": list(self.log)}

    def _listen(self, port: int, handler: Callable[..., Any]) -> None:
        try:
            server = _Server((self.address.host, port), handler)
        except OSError as error:
            self.close()
            raise SetupError(
                f"Cannot listen on port {port}: {error.strerror}. "
                "Give --port 5020, and then the address 127.0.0.1:5020."
            ) from error
        self._servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()

    def _serve_commands(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.settimeout(None)
        with self.controller.lock:
            self._clients[connection] = Feedback(self.controller)
        with suppress(OSError), connection.makefile("rb") as stream:
            while len(header := stream.read(_HEADER_BYTES)) == _HEADER_BYTES:
                body = stream.read(int.from_bytes(header[4:], "big"))
                if not body or self.controller.unplugged:
                    break
                self._answer(connection, header[:4], body[0], body[1:])
        with self.controller.lock:
            del self._clients[connection]

    def _answer(self, connection: socket.socket, header: bytes, register: int, payload: bytes) -> None:
        word = protocol.describe(register, payload)
        if word:
            self.log.append(WireEvent(time.monotonic(), word))
        if self.controller.silent:
            return
        with self.controller.lock:
            answer = protocol.reply(self.controller, header, register, payload)
            self._clients[connection].note(header, register, payload)
            if self._planned and word in ("move", "grip"):
                after, fault = self._planned
                self.inject(fault, after - 1)
        connection.sendall(answer)

    def _send_feedback(self) -> None:
        if self.controller.silent:
            return
        for connection, feedback in self._clients.items():
            frames = feedback.due()
            if frames:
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
