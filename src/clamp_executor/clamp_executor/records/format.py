"""Version 1 of a run's record: `run.json`, `events.jsonl`, and a frame folder for each look."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat

from clamp_core.files import state_folder
from clamp_core.plan import Question

VERSION = 1
HEADER = "run.json"
EVENTS = "events.jsonl"


def default_folder() -> Path:
    return state_folder("runs")


def frame_folder(run: Path, look: int) -> Path:
    return run / "frames" / f"{look:04d}"


class Header(BaseModel):
    version: int
    started: str = ""
    instruction: str = ""
    goal: str = ""
    rules: str = ""
    replies: list[str] = []
    config: dict[str, Any] = {}


class _Event(BaseModel):
    time: FiniteFloat = 0.0
    """Seconds from the start of the run to the end of the event."""


class SeenEntity(BaseModel):
    name: str
    label: str
    color: str
    kind: str
    box: tuple[int, int, int, int]
    position: tuple[float | None, ...]
    extent: tuple[float | None, ...]
    visible: bool


class Look(_Event):
    event: Literal["look"] = "look"
    number: int
    entities: list[SeenEntity]
    relations: list[str]
    path: list[tuple[FiniteFloat, FiniteFloat, FiniteFloat]] = []
    """Where the tool has been since the look before, in metres."""
    path_pixels: list[tuple[int, int]] = []
    """The same in this look's picture, as far as it was before the camera."""


class Planned(_Event):
    event: Literal["plan"] = "plan"
    why: str
    """What was not as expected; empty for a first plan, or a check that the goal holds."""
    status: str
    message: str
    goal: tuple[str, ...]
    rules: tuple[str, ...]
    banned: tuple[str, ...]
    steps: list[str]
    understood: str = ""


class Approved(_Event):
    event: Literal["approval"] = "approval"


class Started(_Event):
    event: Literal["step"] = "step"
    step: str


class Moved(_Event):
    event: Literal["moved"] = "moved"


class Judged(_Event):
    event: Literal["outcome"] = "outcome"
    step: str
    failed: bool
    difference: str


class Ended(_Event):
    event: Literal["end"] = "end"
    status: str
    message: str
    goal: tuple[str, ...]
    assumed: tuple[str, ...]
    replans: int
    understood: str = ""
    question: Question | None = None


class Scored(_Event):
    """By the simulator, after the end."""

    event: Literal["score"] = "score"
    fault: str
    objection: str
    """Why a run that ended well was no success; empty if it was one, or did not claim to be."""


Event = Annotated[
    Look | Planned | Approved | Started | Moved | Judged | Ended | Scored, Field(discriminator="event")
]
