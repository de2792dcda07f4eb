"""First looks at real frames, cold and warm, and at nine times their pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import programs
from benchmarks.outside import CHECKOUT
from benchmarks.waits.floor import FLOOR, floor_seconds
from benchmarks.waits.rows import Row, seconds_of
from clamp_core.config import Models
from clamp_core.frame import Frame, Intrinsics
from clamp_core.scene import Scene
from clamp_executor.records.writing import save_look
from perception_bridge.build import build_detector, build_perceiver
from perception_bridge.sources.folder import FolderSource

_ENLARGEMENT = 3
_PHRASES = ["bowl", "red mug"]


def look_rows(frames: Sequence[Path], folder: Path) -> Iterator[Row]:
    build_detector(Models()).load()
    _first_look(frames[0])
    large = [folder / f"large-{number}" for number in range(len(frames))]
    for small, copy in zip(frames, large, strict=True):
        frame = _enlarged(FolderSource(small).read())
        save_look(Scene((), (), image=frame.color, frame=frame), copy)

    for work, paths in (("A first look", frames), ("A first look, 9 times the pixels", large)):
        warm, cold, floors = [], [], []
        for path in paths:
            seconds, things = _first_look(path)
            warm.append(seconds)
            cold.append(programs.clamp_in(CHECKOUT, ["perceive", str(path.resolve())]).seconds)
            floors.append(floor_seconds(things))
        yield Row(f"{work}, {len(paths)}", "`clamp perceive`, cold", cold, FLOOR, floors)
        yield Row(f"{work}, {len(paths)}", "Python", warm, FLOOR, floors)


def _first_look(path: Path) -> tuple[float, int]:
    """Returns its seconds, and the number of things that it finds."""
    perceiver = build_perceiver(FolderSource(path), Models())
    seconds = seconds_of(partial(perceiver.perceive, _PHRASES))
    return seconds, len(perceiver.tracks)


def _enlarged(frame: Frame) -> Frame:
    color, depth = (
        image.repeat(_ENLARGEMENT, 0).repeat(_ENLARGEMENT, 1) for image in (frame.color, frame.depth)
    )
    lens = frame.intrinsics
    shift = (_ENLARGEMENT - 1) / 2
    fx, fy, cx, cy = (_ENLARGEMENT * value for value in (lens.fx, lens.fy, lens.cx, lens.cy))
    return replace(frame, color=color, depth=depth, intrinsics=Intrinsics(fx, fy, cx + shift, cy + shift))
