"""Entities and point clouds to and from messages. What comes in from other nodes is checked."""

import math
import re
from array import array
from typing import Any, get_args

import clamp_msgs.msg as msg
import numpy as np
from geometry_msgs.msg import Point, Vector3
from sensor_msgs.msg import PointCloud2, PointField, RegionOfInterest

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.fixtures import Fixture
from clamp_core.errors import InputError, suggest
from clamp_core.plan import Source
from clamp_core.robot.poses import ToolPose
from clamp_core.ros.geometry import pose_from, pose_message, values_of, xyz
from clamp_core.scene import (
    TABLE,
    Entity,
    Handle,
    Hole,
    Kind,
    Opening,
)
from clamp_core.schemas import read_yaml
from clamp_core.transforms import matrix

_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_POINT_FIELDS = [
    PointField(name=axis, offset=4 * i, datatype=PointField.FLOAT32, count=1) for i, axis in enumerate("xyz")
]


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and text != TABLE


def cloud_message(points: Floats, header: Any) -> Any:
    cloud = PointCloud2(header=header, height=1, width=len(points), fields=_POINT_FIELDS, is_dense=True)
    cloud.point_step = 12
    cloud.row_step = 12 * len(points)
    cloud.data = array("B", points.astype("<f4").tobytes())
    return cloud


def entity_message(entity: Entity, header: Any) -> Any:
    x0, y0, x1, y1 = entity.box
    message = msg.Entity(
        name=entity.name,
        label=entity.label,
        color=entity.color,
        kind=entity.kind,
        pose=pose_message(
            matrix(entity.position, (0, 0, math.sin(entity.yaw / 2), math.cos(entity.yaw / 2)))
        ),
        extent=xyz(Vector3, entity.extent),
        box=RegionOfInterest(x_offset=x0, y_offset=y0, width=x1 - x0, height=y1 - y0),
        phrases=list(entity.phrases),
        visible=entity.visible,
        cut_off=entity.cut_off,
        clipped=entity.clipped,
        partly_hidden=entity.partly_hidden,
        scored_phrases=[phrase for phrase, _ in entity.scores],
        scores=[float(score) for _, score in entity.scores],
        holes=[_hole_message(hole, entity.top) for hole in entity.holes],
        fixture=entity.fixture.model_dump_json(exclude_none=True) if entity.fixture else "",
        points=cloud_message(entity.points, header),
    )
    if entity.handle:
        message.has_handle = True
        message.handle = xyz(Point, entity.handle.pose.position)
        message.handle_yaw = float(entity.handle.pose.yaw)
        message.handle_fraction = float(entity.handle.fraction)
    if entity.opening:
        message.opening = xyz(Point, (*entity.opening.center, entity.opening.floor))
        message.opening_radius = float(entity.opening.radius)
        message.opening_outline = [xyz(Point, (x, y, entity.top)) for x, y in entity.opening.outline]
    return message


def entity_from(message: Any) -> Entity:
    name = message.name
    kind = message.kind or "object"
    box = message.box
    if not is_name(name):
        raise InputError(
            f"'{name}' cannot name an entity. Use lower-case letters, digits, _ and -, and not '{TABLE}'."
        )
    if kind not in get_args(Kind):
        raise InputError(f"The entity '{name}' has an unknown kind '{kind}'. {suggest(kind, get_args(Kind))}")
    if len(message.scores) != len(message.scored_phrases):
        raise InputError(f"The entity '{name}' must have one of scores for each of scored_phrases.")
    pose = pose_from(message.pose, f"'{name}'")
    return Entity(
        name=name,
        label=message.label.lower() or re.findall("[a-z]+", name)[-1],
        color=message.color.lower(),
        kind=kind,  # type: ignore[arg-type]
        box=(box.x_offset, box.y_offset, box.x_offset + box.width, box.y_offset + box.height),
        position=vector3(pose[:3, 3]),
        extent=values_of(message.extent),
        yaw=math.atan2(pose[1, 0], pose[0, 0]),
        opening=_opening_from(message) if message.opening_radius else None,
        phrases=tuple(message.phrases),
        visible=message.visible,
        points=points_from(message.points, name),
        cut_off=message.cut_off,
        handle=_handle_from(message) if message.has_handle else None,
        clipped=message.clipped,
        partly_hidden=message.partly_hidden,
        scores=tuple(zip(message.scored_phrases, message.scores, strict=True)),
        holes=tuple(map(_hole_from, message.holes)),
        fixture=read_yaml(Source(message.fixture, f"the fixture of '{name}'"), Fixture)
        if message.fixture
        else None,
    )


def _hole_message(hole: Hole, top: float) -> Any:
    return msg.Hole(
        center=xyz(Point, (*hole.center, hole.floor)),
        radius=float(hole.radius),
        outline=[xyz(Point, (x, y, top)) for x, y in hole.outline],
        filled=hole.filled,
    )


def _hole_from(message: Any) -> Hole:
    x, y, floor = values_of(message.center)
    outline = tuple((corner.x, corner.y) for corner in message.outline)
    return Hole((x, y), message.radius, floor, outline, message.filled)


def _opening_from(message: Any) -> Opening:
    center = message.opening
    outline = tuple((corner.x, corner.y) for corner in message.opening_outline)
    return Opening((center.x, center.y), message.opening_radius, center.z, outline)


def _handle_from(message: Any) -> Handle:
    if not 0 <= message.handle_fraction <= 1:
        raise InputError(f"The handle_fraction of '{message.name}' must be from 0 to 1.")
    return Handle(ToolPose(values_of(message.handle), message.handle_yaw), message.handle_fraction)


def points_from(cloud: Any, name: str) -> Floats:
    packed = list(cloud.fields) == _POINT_FIELDS and cloud.point_step == 12 and not cloud.is_bigendian
    if len(cloud.data) and (not packed or len(cloud.data) % 12):
        raise InputError(f"The points of '{name}' must be packed float32 x, y, z.")
    return np.frombuffer(cloud.data, "<f4").reshape(-1, 3).astype(float)
