"""One self-contained page about a run. It has no scripts, and all text in it is escaped."""

import base64
import io
import json
from collections import defaultdict
from importlib.resources import files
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


def report_of(run: Run) -> str:
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    events, before = run.events, None
    spent: dict[str, float] = defaultdict(float)
    changes: dict[int, tuple[list[str], list[str]] | None] = {}
    times = [0.0, *(event.time for event in events)]
    for event, start in zip(events, times, strict=False):
        if event.event in _SPENT_ON:
            spent[_SPENT_ON[event.event]] += event.time - start
        if isinstance(event, stored.Look):
            now = set(event.relations)
            changes[event.number] = (
                (sorted(now - before), sorted(before - now)) if before is not None else None
            )
            before = now
    return environment.from_string(template).render(
        run=run,
        end=next((event for event in events if isinstance(event, stored.Ended)), None),
        spent=spent,
        score=next((event for event in events if isinstance(event, stored.Scored)), None),
        seconds=max(times),
        changes=changes,
        pictures={number: _picture(run, number) for number in changes},
        config=json.dumps(run.header.config, indent=1, ensure_ascii=False),
    )


def _picture(run: Run, look: int) -> _Picture | None:
    try:
        image = read_picture(stored.frame_folder(run.folder, look) / "color.jpg").convert("RGB")
    except InputError:
        return None
    width, height = image.size
    image.thumbnail(_PICTURE_SIZE)
    image.save(jpeg := io.BytesIO(), "JPEG", quality=75)
    return _Picture(base64.b64encode(jpeg.getvalue()).decode(), width, height)
