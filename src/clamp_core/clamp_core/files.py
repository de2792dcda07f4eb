"""Reading users' text files, with errors that name the file."""

import os
from pathlib import Path

from clamp_core.errors import InputError
from clamp_core.plan import Source

MAX_TEXT_BYTES = 8_000_000


def read_text(path: Path, errors: str = "strict") -> str:
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            text = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 1_000_000} MB for a text file.")
    return text


def read_source(path: Path) -> Source:
    return Source(read_text(path), str(path))


def read_pddl(path: Path) -> Source:
    """Comments may be in any encoding: the reader refuses a stray byte only in a name."""
    return Source(read_text(path, errors="replace"), str(path))


def state_folder(name: str) -> Path:
    """For what must outlive a process, readable by this user alone."""
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state", "clamp", name)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
