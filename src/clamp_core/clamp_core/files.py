"""Reading users' text files and writing our own, with errors that name the file."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from clamp_core.errors import InputError
from clamp_core.plan import Source

MAX_TEXT_BYTES = 8_000_000
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def read_text(path: Path, errors: str = "strict") -> str:
    """Reads UTF-8, with or without a byte order mark. Raises `InputError` if it cannot."""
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
    """Reads a text file, and keeps its name for errors about its content."""
    return Source(read_text(path), str(path))


def read_pddl(path: Path) -> Source:
    """Like `read_source`, but comments may be in any encoding. A stray byte is refused only in a name."""
    return Source(read_text(path, errors="replace"), str(path))


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which then takes the place of `path`. After a failure, `path` is as it was."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must not be replaced.
            yield path
            return
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        # In a folder of its own the draft keeps its name, whose suffix tells libraries the format.
        with TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
            draft = Path(folder, path.name)
            yield draft
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise write_error(path, error) from error


def write_bytes(path: Path, data: bytes) -> None:
    """Writes the file whole, or raises `InputError` and leaves it as it was."""
    with whole_file(path) as draft:
        draft.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    """Writes the file whole as UTF-8, or raises `InputError` and leaves it as it was."""
    write_bytes(path, text.encode(errors="replace"))


def append_line(path: Path, line: str) -> None:
    """Adds the line whole, or raises `InputError`. Half a line would spoil the next one too."""
    try:
        path.touch()
        size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.write(f"{line}\n".encode(errors="replace"))
        except OSError:
            os.truncate(path, size)
            raise
    except OSError as error:
        raise write_error(path, error) from error


def write_error(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror or error}. {fix_for(error)}")


def fix_for(error: OSError) -> str:
    return "Make room on the disk." if error.errno in _NO_ROOM else "Check the path and its permissions."


def state_path(name: str) -> Path:
    """Returns the place of a folder for what must outlive a process."""
    state_home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state_home, "clamp", name)


def state_folder(name: str) -> Path:
    """Returns that folder, which is made if need be, for this user alone."""
    folder = state_path(name)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise write_error(folder, error) from error
    return folder
