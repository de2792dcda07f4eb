"""One process of this user drives an arm at a time. An arm looks free between its moves."""

import fcntl
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import BinaryIO

from clamp_core.cell.address import Address
from clamp_core.errors import RefusalError
from clamp_core.files import state_folder, write_error


def claim(address: Address, namespace: str = "") -> BinaryIO:
    """Held until it is closed, or the process ends. A node gives its namespace."""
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


def node_that_holds(address: Address) -> str:
    """Its namespace, if an executor node has the arm."""
    with suppress(RefusalError), closing(claim(address)):
        return ""
    return _path(address).read_text()


def _path(address: Address) -> Path:
    return state_folder("claims") / address.file_name
