"""From a frame to a scene."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from clamp_core.arrays import Floats, Mask, Pixels
from clamp_core.cell.workspace import Workspace
from clamp_core.convex import Convex
from clamp_core.depth_view import DepthView
from clamp_core.frame import Frame
from clamp_core.protocols import Detection, Detector, FrameSource
from clamp_core.scene import TABLE, Scene
from perception_bridge.carcasses import with_carcasses
from perception_bridge.detect.tabletop_detector import TabletopDetector
from perception_bridge.entities import fixture_entity, object_entity
from perception_bridge.furniture import Furniture
from perception_bridge.geometry.cut_off import cut_edge
from perception_bridge.geometry.obstacles import find_obstacles
from perception_bridge.geometry.occlusion import is_partly_hidden
from perception_bridge.geometry.relations import find_relations, find_states
from perception_bridge.geometry.table import Tabletop
from perception_bridge.geometry.table_checks import check_something_found
from perception_bridge.masks import box_of, touches_border
from perception_bridge.naming.look_alikes import shared_by_look_alikes
from perception_bridge.naming.phrases import Match, match_phrases
from perception_bridge.overlay import draw_overlay
from perception_bridge.racks import as_taught_rack, with_racks
from perception_bridge.sight import Sight
from perception_bridge.stoves import with_stoves
from perception_bridge.taught.recognizer import Recognizer
from perception_bridge.things import Thing, Things, find_things
from perception_bridge.tracking import Tracker
from perception_bridge.tracks import Sighting, Track

log = logging.getLogger(__name__)

_HIDDEN_FLOOR = "The bin's floor is hidden, so it is taken to be at the lowest point that is seen in it."


class CameraPerceiver:
    """Perceives one camera's frames. An object keeps its name from one scene to the next."""

    def __init__(
        self,
        source: FrameSource,
        detector: Detector,
        workspace: Workspace | None = None,
        recognizer: Recognizer | None = None,
    ) -> None:
        self._recognizer = recognizer or Recognizer({})
        self._source = source
        self._detector = detector
        self._workspace = workspace
        self._furniture = Furniture(workspace)
        self._cell = workspace or Workspace()
        taught = [
            *dict(self._cell.fixtures),
            *dict(self._cell.racks),
            *(zone.name for zone in self._cell.zones),
        ]
        self._tracker = Tracker(reserved_names=taught)
        self._masks: dict[str, Mask] = {}
        self._scene = Scene((), ())
        self.tracks: dict[str, Track] = {}
        """Of the latest scene's entities, by name. A fixture has none."""
        self.frame: Frame | None = None
        """The frame that the latest scene came from."""

    def perceive(self, phrases: Sequence[str] = (), robot: Sequence[Convex] = ()) -> Scene:
        """Reads a frame and returns its scene, in which each entity lists the `phrases` that it matches.

        Positions are in metres: in the robot's base frame if the camera's pose is known, else in the table's.
        Depth within the `robot`'s solids is left out. What shows of a thing that they hide is an obstacle.
        Raises `CameraError` if no frame comes, and `RefusalError` if it shows no table where one should be.
        """
        log.info("Looking at the table")
        frame = self._source.read()
        self.frame = frame

        # Where things are.
        tabletop = self._furniture.tabletop_of(frame, robot)
        if tabletop.floor_is_hidden:
            frame = replace(frame, warnings=(*frame.warnings, _HIDDEN_FLOOR))
        fixtures = tabletop.fixtures
        detections = self._detect(frame, tabletop)
        if not detections and not fixtures and not robot:
            check_something_found(frame, tabletop.raised)
        # What was taught is in the robot's base frame.
        cell = self._cell if frame.camera_pose is not None else Workspace()
        taught_holes = [hole for _, rack in cell.racks for hole in rack.all_holes]
        things = find_things(detections, frame, tabletop, self._tracker, taught_holes)
        object_masks = [thing.detection.mask for thing in things.clear]
        supports = things.supports
        cut_edges = [_cut_edge_of(thing, frame, tabletop) for thing in things.clear]

        # What they are.
        tracks = self._track(things, tabletop, Sight(tabletop.view, robot))
        matches = self._matches(tracks, phrases)
        objects = [
            object_entity(track, mask, support.height, own)
            for track, mask, support, own in zip(tracks, object_masks, supports, matches, strict=True)
        ]
        objects = [
            replace(entity, cut_off=len(edge) > 0, partly_hidden=_is_behind_something(mask, frame, tabletop))
            for entity, mask, edge in zip(objects, object_masks, cut_edges, strict=True)
        ]
        objects = [as_taught_rack(entity, cell, phrases) for entity in objects]
        objects = with_stoves(objects, phrases)
        entities = objects + [
            replace(fixture_entity(seen, frame.color, phrases), fixture=self._furniture.found.get(seen.name))
            for seen in fixtures
        ]
        masks = object_masks + [seen.mask for seen in fixtures]

        # How they stand to each other, and what else the arm could hit.
        relations = find_relations(objects, supports, fixtures)
        states = find_states(objects, relations, fixtures)
        entity_points = [entity.points for entity in entities]
        obstacles = find_obstacles(frame, tabletop, masks, cut_edges, entity_points, self._workspace)

        self._masks = {entity.name: mask for entity, mask in zip(entities, masks, strict=True)}
        self.tracks = {entity.name: track for entity, track in zip(objects, tracks, strict=True)}
        self._scene = Scene(
            entities=tuple(entities),
            relations=relations,
            table_height=tabletop.table_height,
            camera_pose=tabletop.camera_pose,
            image=frame.color,
            obstacles=obstacles,
            states=states,
            frame=frame,
            view=tabletop.view,
            zones=cell.zones,
        )
        return self._scene

    def peek(self) -> DepthView | None:
        """Returns the source's newest depth without waiting, or None if it has none that is new."""
        return self._source.peek()

    def overlay(self) -> Image.Image:
        """Returns the latest frame's picture, with each entity outlined and named."""
        return draw_overlay(self._scene, self._masks)

    def numbered_masks(self) -> Pixels:
        """Returns an image in which the value n marks the latest scene's nth entity, counted from 1."""
        assert self.frame, "there has been a look"
        numbers = np.zeros(self.frame.depth.shape, np.uint8 if len(self._masks) < 256 else np.uint16)
        for number, mask in enumerate(self._masks.values(), start=1):
            numbers[mask] = number
        return numbers

    def _detect(self, frame: Frame, tabletop: Tabletop) -> list[Detection]:
        """Returns the detections from left to right, which is the order in which twins are numbered."""
        if isinstance(self._detector, TabletopDetector):
            detections = self._detector.find_on(frame, tabletop)
        else:
            detections = self._detector.find(frame)
        detections = with_carcasses(detections, frame, tabletop)
        return sorted(detections, key=lambda detection: box_of(detection.mask))

    def _matches(self, tracks: Sequence[Track], phrases: Sequence[str]) -> list[list[Match]]:
        by_looks = match_phrases([track.description for track in tracks], phrases)
        by_looks = shared_by_look_alikes(by_looks, tracks)
        return [
            self._recognizer.corrected(with_racks(own, track, phrases), track.recognition, phrases)
            for track, own in zip(tracks, by_looks, strict=True)
        ]

    def _track(self, things: Things, tabletop: Tabletop, sight: Sight) -> list[Track]:
        sightings = [
            Sighting(
                shape=thing.shape,
                color=thing.color,
                in_container=support.kind == "in",
                describe=thing.detection.describe,
                fixture=None if support.ground == TABLE else support.ground,
                clipped=touches_border(thing.detection.mask),
                recognizer=self._recognizer,
            )
            for thing, support in zip(things.clear, things.supports, strict=True)
        ]
        shut_fixtures = [seen.name for seen in tabletop.fixtures if seen.state != "open"]
        return self._tracker.update(sightings, shut_fixtures, sight, things.half_hidden)


def _is_behind_something(mask: Mask, frame: Frame, tabletop: Tabletop) -> bool:
    return is_partly_hidden(mask, ~tabletop.bare, frame.depth, tabletop.points[..., 2])


def _cut_edge_of(thing: Thing, frame: Frame, tabletop: Tabletop) -> Floats:
    """A thing that was seen in full has a known top."""
    if thing.completed:
        return np.empty((0, 3))
    return cut_edge(thing.detection.mask & tabletop.raised, frame, tabletop)
