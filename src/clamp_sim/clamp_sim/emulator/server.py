"""The emulator's sockets and its clock. It listens on loopback only."""

import socket
import socketserver
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from clamp_core.cell.address import Address
from clamp_core.cell.wrist_mount import WristMount
from clamp_core.errors import SetupError
from clamp_sim.build import Cell
from clamp_sim.emulator import protocol, report
from clamp_sim.emulator.controller import MOVING, NEWEST_FIRMWARE, Controller, ControllerFault, Firmware
from clamp_sim.emulator.feedback import Feedback
from clamp_sim.emulator.odometer import Odometer
from clamp_sim.emulator.pages import PageHandler
from clamp_sim.emulator.pictures import Pictures
from clamp_sim.teaching import taught_text
from clamp_sim.truth import true_relations
from clamp_sim.world import TICK
from clamp_sim.wrist_camera import housing_of, viewing_pose

_LOG_LENGTH = 10_000
_HEADER_BYTES = 6
_LEAST_PAUSE = 1e-4
_LONGEST_BACKLOG = 0.1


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
        self._pictures = Pictures(cell)
        self._odometer = Odometer(cell.world, self.controller)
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
        next_tick = time.monotonic()
        while not self._closed.is_set():
            with self.controller.lock:
                self.controller.tick()
                self._odometer.tick()
                self._send_feedback()
                is_busy = self._odometer.is_moving or self.controller.state == MOVING
            # An idle table gains nothing from going fast.
            next_tick += TICK / (self._speed if is_busy else 1)
            # The ticks that a picture has held up are made good, if they are few.
            next_tick = max(next_tick, time.monotonic() - _LONGEST_BACKLOG / self._speed)
            self._pictures.serve(seconds=max(_LEAST_PAUSE, next_tick - time.monotonic()))

    def close(self) -> None:
        self._closed.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def frame(self) -> bytes:
        return self._pictures.frame()

    def peek(self) -> bytes:
        """Empty if time runs fast, since the arm would be far from its picture by the time that arrived."""
        return self._pictures.peek() if self._speed <= 1 else b""

    def fixtures(self) -> bytes:
        return taught_text(self._cell.world.fittings.values(), self._cell.world.zones).encode()

    def wrist(self) -> bytes:
        """Empty unless the camera is on the wrist."""
        setup = self._cell.world.camera_setup
        if not setup.is_on_wrist:
            return b""
        return WristMount.of(housing_of(setup), viewing_pose(setup)).model_dump_json().encode()

    def status(self) -> dict[str, Any]:
        with self.controller.lock:
            relations = sorted(map(str, true_relations(self._cell.world)))
            return {
                "moving": self.controller.state == MOVING or self.controller.motion.is_moving,
                "motion_seconds": round(self._odometer.motion_seconds, 2),
                "tool_travel": round(self._odometer.tool_travel, 4),
                "relations": relations,
                "log": list(self.log),
            }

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
