"""One self-contained page about a run. It has no scripts, and all text in it is escaped."""

import base64
import io
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from clamp_core.errors import InputError
from clamp_core.pictures import read_picture
from clamp_executor.records import format as stored
from clamp_executor.records.reading import Run

_PICTURE_SIZE = (960, 720)
_SPENT_ON = {"look": "Looking", "plan": "Planning", "approval": "Waiting", "moved": "Moving"}


class _Picture(NamedTuple):
    jpeg: str
    width: int
    height: int
    """Of the frame, in whose pixels the boxes are."""


class _RelationChange(NamedTuple):
    """In the relations, from one look to the next."""

    gained: list[str]
    lost: list[str]


def report_of(run: Run) -> str:
    """Returns the page as HTML, with the pictures inside it."""
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    events = run.events
    changes = _changes(events)
    environment.filters["travel"] = _travel
    return environment.from_string(template).render(
        run=run,
        end=next((event for event in events if isinstance(event, stored.Ended)), None),
        understood=_understood(events),
        spent=_seconds_spent(events),
        score=next((event for event in events if isinstance(event, stored.Scored)), None),
        seconds=max([0.0, *(event.time for event in events)]),
        changes=changes,
        pictures={number: _picture(run, number) for number in changes},
        config=json.dumps(run.header.config, indent=1, ensure_ascii=False),
    )


def _travel(path: Sequence[Sequence[float]]) -> float:
    return sum(math.dist(start, end) for start, end in pairwise(path))


def _understood(events: list[stored.Event]) -> str:
    """As the end has it. A run that was killed has only its plans, of which the first read the words."""
    ends = [event for event in events if isinstance(event, stored.Ended)]
    plans = [event for event in events if isinstance(event, stored.Planned) and event.status == "ok"]
    return next((event.understood for event in ends or plans), "")


def _seconds_spent(events: list[stored.Event]) -> dict[str, float]:
    """By activity. Each event lasts from the end of the one before it."""
    spent: dict[str, float] = defaultdict(float)
    start = 0.0
    for event in events:
        if event.event in _SPENT_ON:
            spent[_SPENT_ON[event.event]] += event.time - start
        start = event.time
    return spent


def _changes(events: list[stored.Event]) -> dict[int, _RelationChange | None]:
    """By the number of the look. The first has nothing to differ from."""
    changes: dict[int, _RelationChange | None] = {}
    before: set[str] | None = None
    for event in events:
        if isinstance(event, stored.Look):
            now = set(event.relations)
            if before is None:
                changes[event.number] = None
            else:
                changes[event.number] = _RelationChange(sorted(now - before), sorted(before - now))
            before = now
    return changes


def _picture(run: Run, look: int) -> _Picture | None:
    try:
        image = read_picture(stored.frame_folder(run.folder, look) / "color.jpg").convert("RGB")
    except InputError:
        return None
    width, height = image.size
    image.thumbnail(_PICTURE_SIZE)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=75)
    return _Picture(base64.b64encode(jpeg.getvalue()).decode(), width, height)
