"""Runs work in a new process, so that no row inherits another's memory or caches."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from tqdm import tqdm

from clamp_core.errors import ClampError, SetupError

Result = TypeVar("Result")


def apart(work: Callable[[], Result]) -> Result:
    """The standard pools can hang: one if its worker is killed, the other on a second Ctrl-C."""
    context = multiprocessing.get_context("spawn")
    receiving, sending = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(work, sending), daemon=True)
    child.start()
    sending.close()
    try:
        answer = receiving.recv()
    except EOFError as error:
        raise SetupError(
            "The planner's process died, perhaps for memory. The same command resumes."
        ) from error
    finally:
        child.kill()
        child.join()
    if isinstance(answer, Exception):
        raise answer
    return cast(Result, answer)


def _serve(work: Callable[[], object], sending: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Its default lock is a semaphore, which a killed process would leak.
    tqdm.set_lock(threading.RLock())
    try:
        sending.send(work())
    except (ClampError, OSError) as error:
        sending.send(error)
