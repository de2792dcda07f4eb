"""One process of this user drives an arm at a time. An arm looks free between its moves."""

import fcntl
from contextlib import closing, suppress
from pathlib import Path
from typing import TextIO

from clamp_core.address import Address
from clamp_core.errors import RefusalError
from clamp_core.files import state_folder


def claim(address: Address, namespace: str = "") -> TextIO:
    """Held until it is closed, or the process ends. A node gives its namespace."""
    file = _path(address).open("a+")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        file.close()
        raise RefusalError(f"Another CLAMP process has the arm at {address}. End it first.") from error
    file.truncate(0)
    file.write(namespace)
    file.flush()
    return file


def node_that_holds(address: Address) -> str:
    """Its namespace, if an executor node has the arm."""
    with suppress(RefusalError), closing(claim(address)):
        return ""
    return _path(address).read_text()


def _path(address: Address) -> Path:
    return state_folder("claims") / address.file_name
