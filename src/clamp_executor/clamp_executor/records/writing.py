"""Writes a run's record as it goes, so that it can be read after a kill. It never deletes one."""

import json
import logging
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image

from clamp_core.cell import RecordSettings
from clamp_core.errors import InputError
from clamp_core.frame import Frame
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.scene import Scene
from clamp_executor.outcome import TaskResult
from clamp_executor.records import format as stored

log = logging.getLogger(__name__)

_GIGABYTE = 1e9
_KEPT_FREE = 0.5 * _GIGABYTE


class Records:
    def __init__(self, settings: RecordSettings, config: Mapping[str, Any]) -> None:
        """`config` is stored with each run."""
        self._settings = settings
        self._config = dict(config)

    def begin(self, request: PlanRequest) -> "Record":
        now = datetime.now().astimezone()
        header = stored.Header(
            version=stored.VERSION,
            started=now.isoformat(timespec="seconds"),
            instruction=request.instruction.encode(errors="replace").decode(),
            goal=request.goal.encode(errors="replace").decode(),
            rules=request.rules.text if request.rules else "",
            config=self._config,
        )
        try:
            root = self._settings.folder or stored.default_folder()
            root.mkdir(parents=True, exist_ok=True)
            self._announce_size(root)
            folder = Path(tempfile.mkdtemp(prefix=f"{now:%Y%m%d-%H%M%S}-", dir=root))
            (folder / stored.HEADER).write_text(header.model_dump_json(indent=1), encoding="utf-8")
        except OSError as error:
            raise InputError(
                f"Cannot record the run: {error}. Make room, or set records.folder in the configuration."
            ) from error
        log.info("Recording in %s", folder)
        return Record(folder)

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
    """With no folder, it keeps nothing. Failing to write never interrupts the arm."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._start = time.monotonic()
        self._looks = 0
        self._warned: set[str] = set()

    def look(self, scene: Scene) -> None:
        if self.folder is None:
            return
        self._looks += 1
        with self._or_warning():
            if shutil.disk_usage(self.folder).free < _KEPT_FREE:
                raise OSError("the disk is nearly full, so frames are left out")
            _save_frame(scene, stored.frame_folder(self.folder, self._looks))
        entities = [stored.SeenEntity.model_validate(e, from_attributes=True) for e in scene.entities]
        self._write(
            stored.Look(number=self._looks, entities=entities, relations=sorted(map(str, scene.facts)))
        )

    def plan(self, request: PlanRequest, plan: PlanResult, why: str) -> None:
        told = {key: getattr(plan, key) for key in ("status", "message", "goal", "rules")}
        self._write(stored.Planned(why=why, banned=request.banned, steps=list(map(str, plan.steps)), **told))

    def approval(self) -> None:
        self._write(stored.Approved())

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        self._write(stored.Started(step=str(step)))
        try:
            yield
        finally:
            self._write(stored.Moved())

    def outcome(self, step: Step, difference: str) -> None:
        self._write(stored.Judged(step=str(step), failed=step.failed, difference=difference))

    def end(self, task: TaskResult) -> None:
        self._write(stored.Ended.model_validate(task, from_attributes=True))

    def score(self, fault: str, objection: str) -> None:
        self._write(stored.Scored(fault=fault, objection=objection))

    def _write(self, event: stored.Event) -> None:
        if self.folder is None:
            return
        event.time = round(time.monotonic() - self._start, 3)
        with self._or_warning(), (self.folder / stored.EVENTS).open("ab") as file:
            line = json.dumps(event.model_dump(mode="json"), ensure_ascii=False)
            file.write(f"{line}\n".encode(errors="replace"))

    @contextmanager
    def _or_warning(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            if (cause := getattr(error, "strerror", None) or str(error)) not in self._warned:
                log.warning("The record in %s is incomplete: %s.", self.folder, cause)
            self._warned.add(cause)


def _save_frame(scene: Scene, folder: Path) -> None:
    """As a folder that `clamp perceive` reads, if the depth is at hand."""
    folder.mkdir(parents=True)
    if scene.image is not None:
        Image.fromarray(scene.image).save(folder / "color.jpg", quality=90)
    if scene.frame:
        millimetres = np.clip(np.nan_to_num(1000 * scene.frame.depth), 0, 65535).round().astype(np.uint16)
        Image.fromarray(millimetres).save(folder / "depth.png", compress_level=1)
        (folder / "camera.yaml").write_text(yaml.safe_dump(_camera(scene.frame), default_flow_style=None))


def _camera(frame: Frame) -> dict[str, Any]:
    lens, (height, width) = frame.intrinsics, frame.depth.shape
    matrix = [float(value) for value in (lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1)]
    pose = None if frame.camera_pose is None else frame.camera_pose.tolist()
    return {
        "image_width": width,
        "image_height": height,
        "camera_matrix": {"data": matrix},
        "pose_in_base": pose,
    }
