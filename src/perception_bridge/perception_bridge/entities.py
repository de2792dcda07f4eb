"""Makes the scene's entities of tracked objects and of fixtures."""

from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Mask, Pixels
from clamp_core.cell.fixtures import Volume
from clamp_core.scene import Entity, Opening
from perception_bridge.colors import color_name, typical_color
from perception_bridge.geometry.fixtures import SeenFixture
from perception_bridge.geometry.jutting import handle_of
from perception_bridge.masks import box_of, touches_border
from perception_bridge.naming.furniture_words import names_fixture
from perception_bridge.naming.phrases import Match
from perception_bridge.tracks import Track

# The walls stand just outside the space that they enclose.
_WALL_SCALE = 1.03
_AT_CHEST = 0.02
_THINNEST = 0.001
"""Metres. Noise may put a flat thing below the table."""


def object_entity(track: Track, mask: Mask, bottom: float, matches: Sequence[Match]) -> Entity:
    """The camera does not see an underside, so `bottom` gives the height of what it rests on, in metres."""
    shape = track.shape
    x, y = shape.center
    top = max(shape.top, bottom + _THINNEST)
    return Entity(
        name=track.name,
        label=track.label,
        color=track.color,
        kind=shape.kind,
        box=box_of(mask),
        position=(float(x), float(y), (bottom + top) / 2),
        extent=(shape.length, shape.width, top - bottom),
        yaw=shape.yaw,
        opening=shape.opening,
        phrases=tuple(match.phrase for match in matches if match.is_sure),
        points=shape.points,
        handle=handle_of(shape),
        clipped=touches_border(mask),
        scores=tuple((match.phrase, match.score) for match in matches),
        holes=shape.holes,
    )


def fixture_entity(seen: SeenFixture, image: Pixels, phrases: Sequence[str]) -> Entity:
    """Returns the fixture's entity, with those of the phrases that it matches. Its box is the taught one."""
    body = seen.fixture.body
    inside = seen.fixture.inside
    rgb = typical_color(image, seen.mask)
    words = [word for word in seen.name.replace("-", "_").split("_") if not word.isdigit()]
    length, width, height = body.size
    points = seen.points
    if seen.state == "open":
        # The near wall is seen from outside only, and the gripper must miss all of it.
        rim = inside.outline(inside.top, _WALL_SCALE)
        if carcass := seen.fixture.carcass:
            # The tray has no wall where it goes on into the chest.
            rim = rim[carcass.depth_of(rim) < -_AT_CHEST]
        points = np.concatenate([points, rim])
    return Entity(
        name=seen.name,
        label=" ".join(words),
        color=color_name(rgb),
        kind="fixture",
        box=box_of(seen.mask),
        position=body.center,
        extent=(max(length, width), min(length, width), height),
        yaw=body.yaw + np.pi / 2 if width > length else body.yaw,
        opening=Opening(inside.center[:2], min(inside.size[:2]) / 2, inside.bottom, _corners_of(inside)),
        phrases=tuple(
            phrase for phrase in phrases if names_fixture(phrase, words, rgb, bool(seen.fixture.carcass))
        ),
        points=points,
        handle=seen.handle,
    )


def _corners_of(volume: Volume) -> tuple[tuple[float, float], ...]:
    """Anticlockwise. A round one has none."""
    corners = [] if volume.round else volume.outline(0, count=8)[1::2].tolist()
    return tuple((x, y) for x, y, _ in corners)
