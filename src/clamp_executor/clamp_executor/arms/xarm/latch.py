"""Why an arm is halted. It is kept on disk, since a lost connection leaves no mark on the controller."""

import logging

from clamp_core.cell.address import Address
from clamp_core.errors import InputError
from clamp_core.files import read_text, state_folder, write_error, write_text

log = logging.getLogger(__name__)

_UNKNOWN_CAUSE = "it had a fault, whose cause could not be saved"


class Latch:
    def __init__(self, address: Address) -> None:
        self._note = state_folder("faults") / address.file_name
        self._unsaved: str | None = None

    def cause(self) -> str | None:
        """None unless the latch is set."""
        if self._unsaved or not self._note.exists():
            return self._unsaved
        return read_text(self._note, errors="replace") or _UNKNOWN_CAUSE

    def set(self, cause: str) -> None:
        """The first cause stays. This never raises, since its error would hide the fault."""
        try:
            if self._unsaved or self._note.exists():
                return
            # An empty note sets the latch too, and a full disk usually has room for one.
            self._note.touch()
            write_text(self._note, cause)
        except (InputError, OSError) as error:
            self._unsaved = cause
            log.warning("The cause of the halt is not saved for later runs. %s", error)

    def clear(self) -> None:
        try:
            self._note.unlink(missing_ok=True)
        except OSError as error:
            raise write_error(self._note, error) from error
        self._unsaved = None
