"""Places the detections in space, and sets aside those that the robot hides in part."""

from collections.abc import Sequence
from typing import NamedTuple

from clamp_core.arrays import Floats
from clamp_core.frame import Frame
from clamp_core.protocols import Detection
from clamp_core.scene import Hole
from perception_bridge.colors import typical_color
from perception_bridge.geometry.holes import with_holes
from perception_bridge.geometry.lift import Shape, lift
from perception_bridge.geometry.support import Support, find_supports
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import touches_border
from perception_bridge.tracking import Tracker
from perception_bridge.tracks import Track, lies_on_surface


class Thing(NamedTuple):
    """A detection that depth has placed."""

    detection: Detection
    shape: Shape
    color: Floats
    completed: bool = False
    """The image's border clips it, so its shape is the one that was seen from elsewhere."""


class Things(NamedTuple):
    clear: list[Thing]
    """Those that the robot neither covers nor touches."""
    supports: list[Support]
    """One for each of those. A shape whose index is beyond them is a half-hidden thing."""
    half_hidden: list[Track]
    """Those of the other things that were seen before."""


def find_things(
    detections: Sequence[Detection],
    frame: Frame,
    tabletop: Tabletop,
    tracker: Tracker,
    taught: Sequence[Hole] = (),
) -> Things:
    """Leaves out the detections that have too little depth to be placed. `taught` are the racks' holes."""
    clear: list[Thing] = []
    hidden_shapes = []
    hidden_tracks = []
    for detection in detections:
        shape = lift(detection.mask, tabletop)
        if shape is None:
            continue
        shape = with_holes(shape, detection.mask, tabletop, frame.intrinsics, tracker.holes, taught)
        color = typical_color(frame.color, detection.mask & ~tabletop.robot.mask)
        if not tabletop.robot.hides(detection.mask, frame.depth):
            clear.append(_completed(Thing(detection, shape, color), clear, tabletop, tracker))
        elif track := tracker.recognize(shape, color):
            hidden_tracks.append(track)
            hidden_shapes.append(track.whole)
        else:
            hidden_shapes.append(shape)

    # A detector may outline one half-hidden thing in several pieces, not all of which border the robot.
    for track in hidden_tracks:
        clear = [thing for thing in clear if not lies_on_surface(thing.shape, track.whole)]

    # A half-hidden thing still bears what is in it or on it.
    shapes = [thing.shape for thing in clear] + hidden_shapes
    supports = find_supports(shapes, tabletop.table_height, tabletop.fixtures, tabletop.boards)
    return Things(clear, supports[: len(clear)], hidden_tracks)


def _completed(thing: Thing, others: Sequence[Thing], tabletop: Tabletop, tracker: Tracker) -> Thing:
    if not touches_border(thing.detection.mask):
        return thing
    whole = tracker.complete(thing.shape, thing.color, tabletop.camera_pose)
    if whole is None or any(other.shape is whole for other in others):
        return thing
    return thing._replace(shape=whole, completed=True)
