"""The life of a node's process."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, NoReturn

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions

from clamp_core.program import let_idle_threads_sleep, noted_signals
from clamp_core.progress import show_progress
from clamp_core.ros.lifecycle import ManagedNode

_BAD_SETUP = 2
_GRACE = 3.0


class _ToRosLog(logging.Handler):
    def __init__(self, logger: Any) -> None:
        super().__init__()
        self._logger = logger

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy ties a severity to each calling line, so the two cannot share one.
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


def run_node(make: Callable[[], ManagedNode]) -> NoReturn:
    """Runs the node that `make` builds until SIGINT or SIGTERM, and then ends the process."""
    let_idle_threads_sleep()
    # rclpy's own handler would end the context before a task could stop the arm.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: _exit(0))
    try:
        node = make()
    except ParameterException as error:
        print(f"{error}. Correct the parameter.", file=sys.stderr)
        _exit(_BAD_SETUP)
    show_progress(_ToRosLog(node.get_logger()))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    if node.setting("autostart"):
        if node.trigger_configure() != TransitionCallbackReturn.SUCCESS:
            _exit(_BAD_SETUP)
        node.trigger_activate()
    with noted_signals(signal.SIGINT, signal.SIGTERM) as signals:
        while not signals:
            executor.spin_once(timeout_sec=0.2)
        _shut_down(node, executor)
        _exit(0)


def _shut_down(node: ManagedNode, executor: Any) -> None:
    """Cancels the node's requests, and gives them a little time to end and to answer."""
    node.on_shutdown(None)
    end = time.monotonic() + _GRACE
    while node.jobs.running and time.monotonic() < end:
        executor.spin_once(timeout_sec=0.05)
    # Sends the answers of the requests that have just ended.
    for _ in range(5):
        executor.spin_once(timeout_sec=0.02)
    if not node.jobs.running:
        node.tear_down()
        node.destroy_node()
    rclpy.shutdown()


def _exit(status: int) -> NoReturn:
    """Without finalising the interpreter, which aborts if a worker is still inside a model."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
