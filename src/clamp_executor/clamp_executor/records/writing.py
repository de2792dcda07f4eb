"""Writes a run's record as it goes, so that it can be read after a kill. It never deletes one."""

import json
import logging
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image
from pydantic import BaseModel

from clamp_core.arrays import Floats, inverted, transformed
from clamp_core.cell.settings import RecordSettings
from clamp_core.errors import InputError
from clamp_core.files import append_line, write_error, write_text
from clamp_core.frame import Frame
from clamp_core.pictures import write_picture
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.scene import Scene
from clamp_executor.records import format as stored
from clamp_executor.result import TaskResult

log = logging.getLogger(__name__)

_GIGABYTE = 1e9
_KEPT_FREE = 0.5 * _GIGABYTE
_NO_PATH = np.empty((0, 3))
_BEFORE_CAMERA = 0.05
"""Metres."""


class Records:
    """The folder that holds a record of each run."""

    def __init__(self, settings: RecordSettings, config: Mapping[str, Any]) -> None:
        """`config` is stored with each run."""
        self._settings = settings
        self._config = dict(config)

    def begin(self, request: PlanRequest, replies: Sequence[str] = ()) -> "Record":
        """Makes the folder of a new run. Raises `InputError` if it cannot, so that the run never starts."""
        now = datetime.now().astimezone()
        header = stored.Header(
            version=stored.VERSION,
            started=now.isoformat(timespec="seconds"),
            instruction=request.instruction,
            goal=request.goal,
            rules=request.rules.text if request.rules else "",
            replies=list(replies),
            config=self._config,
        )
        try:
            folder = self._new_folder(f"{now:%Y%m%d-%H%M%S}-", header)
        except InputError as error:
            raise InputError(
                f"The run cannot be recorded, so it does not start. {error} "
                "Or name another place as records.folder in the configuration."
            ) from error
        log.info("Recording in %s", folder)
        return Record(folder)

    def _new_folder(self, prefix: str, header: stored.Header) -> Path:
        root = self._settings.folder or stored.default_folder()
        try:
            root.mkdir(parents=True, exist_ok=True)
            self._announce_size(root)
            folder = Path(tempfile.mkdtemp(prefix=prefix, dir=root))
        except OSError as error:
            raise write_error(root, error) from error
        try:
            write_text(folder / stored.HEADER, _as_json(header, indent=1))
        except InputError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return folder

    def _announce_size(self, root: Path) -> None:
        size = 0
        for path in chain(root.glob("*/*"), root.glob("*/frames/*/*")):
            with suppress(OSError):
                size += path.stat().st_size
        if size > self._settings.warn_gigabytes * _GIGABYTE:
            log.warning(
                "The runs in %s take %.3g GB. Delete those that you do not need.", root, size / _GIGABYTE
            )


class Record:
    """With no folder, it keeps nothing. Failing to write never interrupts the arm, or hides an outcome."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._start = time.monotonic()
        self._looks = 0
        self._warned: set[str] = set()

    def look(self, scene: Scene, path: Floats = _NO_PATH) -> None:
        """`path` is where the tool has been since the last look, N x 3."""
        if self.folder is None:
            return
        self._looks += 1
        with self._or_warning():
            if shutil.disk_usage(self.folder).free < _KEPT_FREE:
                raise OSError("The disk is nearly full, so frames are left out.")
            save_look(scene, stored.frame_folder(self.folder, self._looks))
        self._write(
            stored.Look,
            number=self._looks,
            entities=scene.entities,
            relations=sorted(map(str, scene.facts)),
            path=path.round(3).tolist(),
            path_pixels=_in_picture(path, scene),
        )

    def plan(self, request: PlanRequest, plan: PlanResult, why: str) -> None:
        """`why` says what was not as expected, and is empty for a first plan."""
        self._write(
            stored.Planned,
            why=why,
            status=plan.status,
            message=plan.message,
            goal=plan.goal,
            rules=plan.rules,
            banned=tuple(map(str, request.banned)),
            steps=[str(step) for step in plan.steps],
            understood=plan.understood,
        )

    def approval(self) -> None:
        self._write(stored.Approved)

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        self._write(stored.Started, step=str(step))
        try:
            yield
        finally:
            self._write(stored.Moved)

    def outcome(self, step: Step, difference: str) -> None:
        self._write(stored.Judged, step=str(step), failed=step.failed, difference=difference)

    def end(self, task: TaskResult) -> None:
        self._write(
            stored.Ended,
            status=task.status,
            message=task.message,
            goal=task.goal,
            assumed=task.assumed,
            replans=task.replans,
            understood=task.understood,
            question=task.question,
        )

    def score(self, fault: str, objection: str) -> None:
        self._write(stored.Scored, fault=fault, objection=objection)

    def _write(self, kind: type[BaseModel], **values: object) -> None:
        if self.folder is None:
            return
        seconds = round(time.monotonic() - self._start, 3)
        with self._or_warning():
            event = kind.model_validate({"time": seconds, **values}, from_attributes=True)
            append_line(self.folder / stored.EVENTS, _as_json(event))

    @contextmanager
    def _or_warning(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError, ValueError) as error:
            # One full disk fails many files, and is worth one warning.
            cause = getattr(error.__cause__ or error, "strerror", None) or str(error)
            if cause not in self._warned:
                log.warning("The record in %s is incomplete. %s", self.folder, error)
            self._warned.add(cause)


def _in_picture(path: Floats, scene: Scene) -> list[list[int]]:
    """By the lens of the coarse depth view, since a scene that came over ROS has no other."""
    if scene.view is None or scene.image is None:
        return []
    optical = transformed(path, inverted(scene.view.camera_pose))
    coarse = scene.view.intrinsics.pixels(optical[optical[:, 2] > _BEFORE_CAMERA])
    scale = scene.image.shape[1] / scene.view.depth.shape[1]
    return list(np.round(scale * coarse).astype(int).tolist())


def _as_json(part: BaseModel, indent: int | None = None) -> str:
    """Pydantic's own writer refuses text with a stray byte, as a command line can have."""
    return json.dumps(part.model_dump(mode="json"), ensure_ascii=False, indent=indent)


def save_look(scene: Scene, folder: Path) -> None:
    """Saves the picture. If the depth is at hand too, the folder is one that `clamp perceive` reads."""
    folder.mkdir(parents=True)
    if scene.image is not None:
        write_picture(folder / "color.jpg", Image.fromarray(scene.image), quality=90)
    if scene.frame:
        millimetres = scene.frame.depth_in_millimetres()
        write_picture(folder / "depth.png", Image.fromarray(millimetres), compress_level=1)
        write_text(folder / "camera.yaml", yaml.safe_dump(_camera(scene.frame), default_flow_style=None))


def _camera(frame: Frame) -> dict[str, Any]:
    lens = frame.intrinsics
    height, width = frame.depth.shape
    matrix = [float(value) for value in (lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1)]
    pose = None if frame.camera_pose is None else frame.camera_pose.tolist()
    return {
        "image_width": width,
        "image_height": height,
        "camera_matrix": {"data": matrix},
        "pose_in_base": pose,
    }
