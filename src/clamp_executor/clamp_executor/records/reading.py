"""Reads a run's record: whole, cut short or damaged."""

import logging
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from clamp_core.errors import InputError
from clamp_core.files import read_text
from clamp_executor.records import format as stored

log = logging.getLogger(__name__)

_EVENT = TypeAdapter[stored.Event](stored.Event)


@dataclass(frozen=True)
class Run:
    folder: Path
    header: stored.Header
    events: list[stored.Event]
    unreadable: list[int]
    """The numbers of any lines that are damaged, as the last may be after a kill."""
    header_lost: bool = False
    """If so, `header` is blank."""


class _DamagedError(InputError):
    """Nothing of the record can be read."""


class _AnyHeader(BaseModel):
    """What the headers of all formats have in common."""

    version: int


def latest_run(root: Path) -> Path:
    """Returns the folder of the newest run in `root`. One that cannot be read at all is passed over."""
    headers = [path for path in root.glob(f"*/{stored.HEADER}") if path.is_file()]
    for path in sorted(headers, key=lambda path: path.stat().st_mtime, reverse=True):
        try:
            return read_run(path.parent).folder
        except _DamagedError:
            log.warning("Passing over %s, which is damaged and has no events.", path.parent)
    raise InputError(f"There are no runs in {root}. Name a run's folder, or try 'clamp demo' first.")


def read_run(folder: Path) -> Run:
    """Returns all that can be read. Raises `InputError` if that is nothing, or the format is newer."""
    path = folder / stored.HEADER
    header = _read_header(path) if path.is_file() else None
    events, unreadable = _read_events(folder / stored.EVENTS)
    if header:
        return Run(folder, header, events, unreadable)
    if events:
        return Run(folder, stored.Header(version=stored.VERSION), events, unreadable, header_lost=True)
    if path.is_file():
        raise _DamagedError(f"{path} is damaged, and the run has no events to show. Name another run.")
    raise InputError(f"{folder} is no run's folder: it has no {stored.HEADER}. Check the path.")


def _read_header(path: Path) -> stored.Header | None:
    text = read_text(path, errors="replace")
    try:
        version = _AnyHeader.model_validate_json(text).version
        if version != stored.VERSION:
            raise InputError(f"{path} has format {version}, and this reads {stored.VERSION}. Upgrade CLAMP.")
        return stored.Header.model_validate_json(text)
    except ValidationError:
        return None


def _read_events(path: Path) -> tuple[list[stored.Event], list[int]]:
    """Returns the events, and the numbers of the lines that are damaged."""
    events = []
    unreadable = []
    lines = read_text(path, errors="replace").split("\n") if path.is_file() else []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            events.append(_EVENT.validate_json(line))
        except ValidationError:
            unreadable.append(number)
    return events, unreadable
