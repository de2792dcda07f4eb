"""From a frame to a scene."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from PIL import Image

from clamp_core.arrays import Mask
from clamp_core.cell.workspace import Workspace
from clamp_core.frame import Frame
from clamp_core.protocols import Detector, FrameSource
from clamp_core.scene import TABLE, Entity, Relation, Scene
from perception_bridge.colors import typical_color
from perception_bridge.geometry.cut_off import cut_edge
from perception_bridge.geometry.fixture_entities import fixture_entity, states_of, support_among
from perception_bridge.geometry.lift import box_of, lift
from perception_bridge.geometry.obstacles import find_obstacles
from perception_bridge.geometry.relations import Support, supports
from perception_bridge.geometry.table import find_tabletop
from perception_bridge.overlay import draw_overlay
from perception_bridge.tracking import Sighting, Track, Tracker

log = logging.getLogger(__name__)


class CameraPerceiver:
    def __init__(self, source: FrameSource, detector: Detector, workspace: Workspace | None = None) -> None:
        self._source = source
        self._detector = detector
        self._workspace = workspace
        self._tracker = Tracker([name for name, _ in (workspace or Workspace()).fixtures])
        self._masks: dict[str, Mask] = {}
        self._scene = Scene((), ())
        self.frame: Frame | None = None
        """The one that the latest scene came from."""

    def perceive(self, phrases: Sequence[str] = ()) -> Scene:
        log.info("Looking at the table")
        self.frame = frame = self._source.read()
        tabletop = find_tabletop(frame, self._workspace)
        # Left to right, which is the order in which twins are numbered.
        detections = sorted(self._detector.find(frame), key=lambda detection: box_of(detection.mask))
        placed = [(d, shape) for d in detections if (shape := lift(d.mask, tabletop))]
        bases = supports([shape for _, shape in placed], tabletop.table_height)
        fixtures = tabletop.fixtures
        bases = [support_among(fixtures, shape, base) for (_, shape), base in zip(placed, bases, strict=True)]
        sightings = [
            Sighting(
                shape,
                typical_color(frame.color, d.mask),
                base.kind == "in",
                d.describe,
                base.ground * (base.ground != TABLE),
            )
            for (d, shape), base in zip(placed, bases, strict=True)
        ]
        tracks = self._tracker.update(sightings, [seen.name for seen in fixtures if seen.state != "open"])
        self._masks = {track.name: d.mask for track, (d, _) in zip(tracks, placed, strict=True)}
        rests = list(zip(tracks, bases, strict=True))
        entities = [_entity(track, self._masks[track.name], support, phrases) for track, support in rests]
        edges = [cut_edge(detection.mask & tabletop.raised, frame, tabletop) for detection, _ in placed]
        entities = [replace(e, cut_off=len(edge) > 0) for e, edge in zip(entities, edges, strict=True)]
        relations = [
            Relation(s.kind, t.name, s.ground if s.shape is None else tracks[s.shape].name) for t, s in rests
        ]
        states = tuple(states_of(fixtures, entities, relations))
        self._masks |= {seen.name: seen.mask for seen in fixtures}
        entities += [fixture_entity(seen, frame.color, phrases) for seen in fixtures]
        known = [entity.points for entity in entities]
        self._scene = Scene(
            tuple(entities),
            (*relations, *(Relation("on", seen.name, TABLE) for seen in fixtures)),
            tabletop.table_height,
            tabletop.camera_pose,
            frame.color,
            find_obstacles(frame, tabletop, [*self._masks.values()], edges, known, self._workspace),
            states,
            frame,
        )
        return self._scene

    def overlay(self) -> Image.Image:
        """A picture of the latest scene."""
        return draw_overlay(self._scene, self._masks)


def _entity(track: Track, mask: Mask, support: Support, phrases: Sequence[str]) -> Entity:
    shape = track.shape
    return Entity(
        name=track.name,
        label=track.description.label,
        color=track.color,
        kind=shape.kind,
        box=box_of(mask),
        position=(float(shape.center[0]), float(shape.center[1]), (support.height + shape.top) / 2),
        extent=(shape.length, shape.width, shape.top - support.height),
        yaw=shape.yaw,
        opening=shape.opening,
        phrases=tuple(phrase for phrase in phrases if phrase.split() and track.description.matches(phrase)),
        points=shape.points,
    )
