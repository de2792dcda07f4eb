"""Where to let go of a load. It stays upright, however it is held, and may be turned about the vertical."""

import math
from collections.abc import Iterator, Sequence

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.workspace import Workspace
from clamp_core.scene import Entity, Opening, Zone
from clamp_executor.belief import Load
from clamp_executor.manipulation.destination import Destination
from clamp_executor.manipulation.fitting import is_round
from clamp_executor.manipulation.site import Release, Site
from clamp_executor.manipulation.spots import (
    ROOM,
    Spot,
    spots_beside,
    spots_in_fixture,
    spots_in_holes,
    spots_in_zone,
    spots_on,
    spots_on_table,
    spots_under_roof,
    spots_within,
)
from clamp_executor.motion.surroundings import Surroundings

_PILE_UNDER_RIM = 0.02
_NEARLY_ALL = 0.75
_THINNEST_FLOOR = 0.005
# A container takes a pile, up to this far over its rim.
_MAX_HEAP = 0.035
_TABLE_ROOM = 0.035
_AREA_ROOM = 0.012
_ROOM_IN_RACK = 0.002
_CLEARLY = 0.01
_UNDER_ROOF = 0.01
_CORNERS = 0.002
_SHIFT = 0.008


def releases(
    load: Load, where: Destination, around: Surroundings, workspace: Workspace, tried: Sequence[Floats] = ()
) -> Iterator[Release]:
    """Those with room for the load and the gripper, the best first, and those near the spots `tried` last."""
    base = where.base
    if base is None:
        return _on_table(load, where, around, workspace, tried)
    fixture = dict(workspace.fixtures).get(base.name)
    if fixture and where.inside:
        return _in_fixture(load, base, fixture, around, tried)

    # What the base itself stands on or in is under it, not in the way.
    scene = around.scene
    camera = scene.camera_pose[:3, 3]
    ground = [base.name, *(relation.target for relation in scene.relations if relation.subject == base.name)]
    opening = base.opening if base.kind in ("container", "surface") else None
    floor = opening.floor if opening else base.top
    if base.holes and where.inside and where.xy is None:
        site = Site(load, around, ground, floor, _ROOM_IN_RACK, highest_pile=None)
        site.go_inside(base, _unseen_depth(base, base.holes[0], camera), ground_margin=-ROOM)
        return site.ranked(spots_in_holes(base, load.entity, camera[:2]), tried)

    site = Site(load, around, ground, floor, ROOM, base.top + _MAX_HEAP if where.inside else None)
    if opening and base.kind == "container":
        # A corner that is pressed on a sloping wall tips the container. Taken from a side, a thing may shift.
        site.ground_margin = _CORNERS + (_SHIFT if load.is_held_askew else 0)
    if opening and where.inside:
        site.go_inside(base, _unseen_depth(base, opening, camera), site.ground_margin)
    if where.xy is not None:
        return site.ranked([_given_spot(where.xy, where.yaw, load.entity)], tried)
    if opening is None or is_round(opening):
        return site.ranked(spots_on(base, load.entity), tried)
    site.is_flat = True
    if where.inside:
        # A heap would slide off a shallow tray.
        site.highest_pile = base.top - _PILE_UNDER_RIM
    return site.ranked(spots_within(base, opening, load.entity, camera[:2], where.is_shared), tried)


def _on_table(
    load: Load, where: Destination, around: Surroundings, workspace: Workspace, tried: Sequence[Floats]
) -> Iterator[Release]:
    scene = around.scene
    thing = load.entity
    area = where.area
    room = _AREA_ROOM if area else _TABLE_ROOM if where.xy is None else ROOM
    site = Site(load, around, [], scene.table_height, room, highest_pile=None)
    site.is_flat = area is not None
    if where.xy is not None:
        return site.ranked([_given_spot(where.xy, where.yaw, thing)], tried)
    if area is None:
        return site.ranked(spots_on_table(workspace, site.clutter, thing, scene), tried)
    if isinstance(area, Zone):
        return site.ranked(spots_in_zone(area, thing, scene, where.is_shared), tried)
    options = site.ranked(spots_beside(area, thing, workspace, scene), tried)
    return (release for release in options if area.margin_of(release.entity) > _CLEARLY)


def _given_spot(xy: Floats, yaw: float | None, thing: Entity) -> Spot:
    return Spot(xy, 0, [] if yaw is None else [yaw - thing.yaw])


def _unseen_depth(base: Entity, opening: Opening, camera: Floats) -> float:
    """How far the floor may be below the lowest point seen. Over the rim, the camera sees only so deep."""
    slope = (camera[2] - base.top) / max(math.dist(camera[:2], opening.center), opening.radius)
    if base.top - opening.floor < _NEARLY_ALL * 2 * opening.radius * slope:
        return 0.0
    return max(0.0, opening.floor - base.bottom - _THINNEST_FLOOR)


def _in_fixture(
    load: Load, base: Entity, fixture: Fixture, around: Surroundings, tried: Sequence[Floats]
) -> Iterator[Release]:
    """Low enough for it to close."""
    inside = fixture.inside
    highest_pile = inside.top - load.entity.extent[2]
    if fixture.has_roof:
        site = Site(load, around, [base.name], inside.bottom, ROOM, highest_pile, inside.top - _UNDER_ROOF)
        return site.ranked(spots_under_roof(inside, load.entity, fixture.outward), tried)
    site = Site(load, around, [base.name], inside.bottom, ROOM, highest_pile)
    site.is_flat = True
    camera = around.scene.camera_pose[:2, 3]
    must_be_turned = load.entity.extent[0] + 2 * ROOM > min(inside.size[:2])
    if must_be_turned and base.opening and not is_round(base.opening):
        return site.ranked(spots_within(base, base.opening, load.entity, camera, pack=True), tried)
    return site.ranked(spots_in_fixture(inside, load.entity, camera), tried)
