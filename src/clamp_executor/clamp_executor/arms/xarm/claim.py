"""One process of this user drives an arm at a time. An arm looks free between its moves."""

import fcntl
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from clamp_core.cell.address import Address
from clamp_core.errors import RefusalError
from clamp_core.files import state_folder, write_error


def claim(address: Address, namespace: str = "") -> BinaryIO:
    """Locks the arm until the returned file is closed or the process ends. A node gives its namespace.

    Raises `RefusalError` if another process has the arm.
    """
    path = _path(address)
    try:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(path.open("ab"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            file.truncate(0)
            file.write(namespace.encode())
            file.flush()
            on_failure.pop_all()
    except BlockingIOError as error:
        raise RefusalError(f"Another CLAMP process has the arm at {address}. End it first.") from error
    except OSError as error:
        raise write_error(path, error) from error
    return file


def node_that_holds(address: Address) -> str | None:
    """The namespace of the executor node that has the arm, if one does."""
    try:
        claim(address).close()
    except RefusalError:
        return _path(address).read_text() or None
    return None


def _path(address: Address) -> Path:
    return state_folder("claims") / address.file_name
