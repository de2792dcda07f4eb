"""Reads a run's record, whole or cut short."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from clamp_core.errors import InputError
from clamp_core.files import read_text
from clamp_executor.records import format as stored

_EVENT = TypeAdapter[stored.Event](stored.Event)


@dataclass(frozen=True)
class Run:
    folder: Path
    header: stored.Header
    events: list[stored.Event]
    unreadable: list[int]
    """The numbers of any lines that are damaged, as the last may be after a kill."""


def latest_run(root: Path) -> Path:
    headers = sorted(root.glob(f"*/{stored.HEADER}"), key=lambda path: path.stat().st_mtime)
    if not headers:
        raise InputError(f"There are no runs in {root}. Name a run's folder, or try 'clamp demo' first.")
    return headers[-1].parent


def read_run(folder: Path) -> Run:
    path = folder / stored.HEADER
    if not path.is_file():
        raise InputError(f"{folder} is no run's folder: it has no {stored.HEADER}. Check the path.")
    try:
        header = stored.Header.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {error.errors()[0]['msg']}. Restore it from a copy.") from error
    if header.version != stored.VERSION:
        raise InputError(
            f"{path} has format {header.version}, and this reads {stored.VERSION}. Upgrade CLAMP."
        )
    run, journal = Run(folder, header, [], []), folder / stored.EVENTS
    lines = read_text(journal, errors="replace").split("\n") if journal.exists() else []
    for number, line in enumerate(lines, start=1):
        try:
            run.events.extend([_EVENT.validate_json(line)] if line.strip() else [])
        except ValidationError:
            run.unreadable.append(number)
    return run
