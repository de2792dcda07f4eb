"""Shows which things a question is about, since a person cannot know them by their names."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError
from clamp_core.files import state_folder

if TYPE_CHECKING:
    from clamp_core.arrays import Pixels
    from clamp_core.plan import Question
    from clamp_core.scene import Scene
    from clamp_executor.result import TaskResult
    from perception_bridge.overlay import Box

log = logging.getLogger(__name__)

_NAME = "question.png"


def with_scene_picture(outcome: Outcome, question: Question | None, scene: Scene | None) -> Outcome:
    """The picture replaces that of the last such question."""
    if not (question and scene and scene.image is not None):
        return outcome
    boxes = {entity.name: entity.box for entity in scene.entities}
    try:
        return _with_picture(outcome, question, scene.image, boxes, state_folder("questions") / _NAME)
    except InputError as error:
        log.warning("The question has no picture. %s", error)
        return outcome


def with_task_picture(outcome: Outcome, result: TaskResult) -> Outcome:
    """The picture is of the task's last look, and is kept in its record."""
    if not (result.question and result.record):
        return outcome

    import numpy as np

    from clamp_core.pictures import read_picture
    from clamp_executor.records.format import Look, frame_folder
    from clamp_executor.records.reading import read_run

    try:
        looks = [event for event in read_run(result.record).events if isinstance(event, Look)]
        if not looks:
            return outcome
        image = np.array(read_picture(frame_folder(result.record, looks[-1].number) / "color.jpg"))
        boxes = {entity.name: entity.box for entity in looks[-1].entities}
        return _with_picture(outcome, result.question, image, boxes, result.record / _NAME)
    except InputError as error:
        log.warning("The question has no picture. %s", error)
        return outcome


def _with_picture(
    outcome: Outcome, question: Question, image: Pixels, boxes: Mapping[str, Box], path: Path
) -> Outcome:
    from clamp_core.pictures import write_picture
    from perception_bridge.overlay import draw_boxes

    words = {word.strip(",.?'") for text in (question.text, *question.options) for word in text.split()}
    named = {name: box for name, box in boxes.items() if name in words}
    if not named:
        return outcome
    write_picture(path, draw_boxes(image, named))
    lines = [*outcome.lines, f"The things in question are marked in {path}"]
    return replace(outcome, details={**outcome.details, "picture": str(path)}, lines=lines)
