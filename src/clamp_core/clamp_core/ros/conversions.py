"""Scenes, solids, views and plans to and from `clamp_msgs`. What comes in from other nodes is checked."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import clamp_msgs.msg as msg
import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import Header

from clamp_core.arrays import Pixels
from clamp_core.convex import Convex
from clamp_core.depth_view import DepthView
from clamp_core.errors import InputError, suggest
from clamp_core.frame import Intrinsics
from clamp_core.image_messages import raw_color, raw_rows
from clamp_core.plan import Fact, Question, SkillCall, Source, Step, Turn
from clamp_core.ros.entities import cloud_message, entity_from, entity_message, is_name, points_from
from clamp_core.ros.geometry import image_message, pose_from, pose_message, values_of, xyz
from clamp_core.scene import FIXTURE_STATES, PAIR_STATES, TABLE, Relation, Scene, Zone

_FEWEST_PLANES = 4
_MOST_PLANES = 256
_UNIT_LENGTH_TOLERANCE = 0.01


def scene_message(scene: Scene, header: Any) -> Any:
    return msg.EntitySet(
        header=header,
        entities=[entity_message(entity, header) for entity in scene.entities],
        relations=list(map(_relation_message, (*scene.relations, *scene.states))),
        table_height=float(scene.table_height),
        camera_pose=pose_message(scene.camera_pose),
        obstacles=cloud_message(scene.obstacles, header),
        zones=[msg.Zone(name=zone.name, x=list(zone.x), y=list(zone.y)) for zone in scene.zones],
    )


def scene_from(message: Any, image: Any = None, view: Any = None) -> Scene:
    entities = tuple(map(entity_from, message.entities))
    given = [Relation(r.kind, r.subject, r.target) for r in message.relations]
    states = [relation for relation in given if relation.kind in (*FIXTURE_STATES, *PAIR_STATES)]
    relations = [relation for relation in given if relation not in states]
    names = [entity.name for entity in entities]
    subjects = [relation.subject for relation in relations]
    stated = [relation.subject for relation in states if relation.kind in FIXTURE_STATES]
    for listed, what in ((names, "entities"), (subjects, "relations"), (stated, "states")):
        if len(set(listed)) < len(listed):
            raise InputError(f"The scene has two {what} for '{max(listed, key=listed.count)}'. Keep one.")
    for relation in given:
        _check(relation, set(names))
    relations += [Relation("on", name, TABLE) for name in sorted(set(names) - set(subjects))]
    pixels = image_from(image)
    return Scene(
        entities,
        tuple(relations),
        message.table_height,
        pose_from(message.camera_pose, "the camera"),
        pixels,
        points_from(message.obstacles, "the obstacles"),
        tuple(states),
        view=view_from(view),
        zones=tuple(_zone_from(zone, names) for zone in message.zones),
    )


def image_from(image: Any) -> Pixels | None:
    return raw_color(image, "The request's image") if image is not None and len(image.data) else None


def solid_message(solid: Convex) -> Any:
    return msg.Solid(
        normals=[xyz(Vector3, normal) for normal in solid.normals],
        offsets=array("d", solid.offsets),
        center=xyz(Point, solid.center),
        radius=float(solid.radius),
    )


def solid_from(message: Any) -> Convex:
    count = len(message.normals)
    if not _FEWEST_PLANES <= count <= _MOST_PLANES or len(message.offsets) != count:
        raise InputError(
            f"A solid has {count} normals and {len(message.offsets)} offsets. "
            f"Give from {_FEWEST_PLANES} to {_MOST_PLANES} normals, and an offset for each."
        )
    normals = np.array([values_of(normal) for normal in message.normals])
    offsets = np.array(message.offsets)
    center = np.array(values_of(message.center))
    has_unit_normals = (np.abs(np.linalg.norm(normals, axis=1) - 1) < _UNIT_LENGTH_TOLERANCE).all()
    if not (has_unit_normals and np.isfinite([*offsets, *center]).all() and 0 < message.radius < math.inf):
        raise InputError("A solid needs finite numbers, normals of unit length and a radius above zero.")
    return Convex(normals, offsets, center, message.radius)


def view_message(view: DepthView, header: Any) -> Any:
    """`header` has the time of the image, and the frame that the view's pose leads to."""
    lens = view.intrinsics
    return msg.DepthView(
        header=header,
        depth=image_message(view.depth.astype("<f4"), "32FC1", Header(stamp=header.stamp)),
        fx=float(lens.fx),
        fy=float(lens.fy),
        cx=float(lens.cx),
        cy=float(lens.cy),
        camera_pose=pose_message(view.camera_pose),
    )


def view_from(message: Any) -> DepthView | None:
    """Returns None for a message with no image, as from a node that does not fill it in."""
    if message is None or not len(message.depth.data):
        return None
    image = message.depth
    if image.encoding.lower() != "32fc1":
        raise InputError(f"The depth view is {image.encoding}. Send 32FC1, in metres.")
    lens = Intrinsics(message.fx, message.fy, message.cx, message.cy)
    if not (np.isfinite([lens.fx, lens.fy, lens.cx, lens.cy]).all() and lens.fx > 0 and lens.fy > 0):
        raise InputError("The depth view needs finite fx, fy, cx and cy, with fx and fy above zero.")
    values = raw_rows(image, np.dtype(">f4" if image.is_bigendian else "<f4"), "The depth view")
    depth = np.where(np.isfinite(values) & (values > 0), values, np.nan).astype(np.float32)
    return DepthView(depth, lens, pose_from(message.camera_pose, "the depth view's camera"))


def step_message(step: Step) -> Any:
    message = msg.Step(
        action=step.action,
        arguments=list(step.arguments),
        expected=list(map(_relation_message, step.expected)),
        tracked=list(step.tracked),
        changes=list(map(fact_message, step.changes)),
        before=list(step.before or ()),
        from_planner=step.before is not None,
        failed=step.failed,
        is_timed=step.start is not None,
        start=step.start or 0.0,
        duration=step.duration or 0.0,
    )
    if step.skill:
        message.skill = step.skill.name
        message.skill_arguments = list(step.skill.arguments)
    return message


def step_from(message: Any) -> Step:
    return Step(
        action=message.action,
        arguments=tuple(message.arguments),
        skill=SkillCall(message.skill, tuple(message.skill_arguments)) if message.skill else None,
        expected=tuple(Relation(r.kind, r.subject, r.target) for r in message.expected),
        tracked=tuple(message.tracked),
        changes=tuple(map(fact_from, message.changes)),
        before=tuple(message.before) if message.from_planner else None,
        failed=message.failed,
        start=message.start if message.is_timed else None,
        duration=message.duration if message.is_timed else None,
    )


def fact_message(fact: Fact) -> Any:
    return msg.Fact(predicate=fact.predicate, arguments=list(fact.arguments), holds=fact.holds)


def fact_from(message: Any) -> Fact:
    return Fact(message.predicate, tuple(message.arguments), message.holds)


def turn_message(turn: Turn) -> Any:
    return msg.Turn(
        instruction=turn.instruction, goal=list(turn.goal), steps=list(map(step_message, turn.steps))
    )


def turn_from(message: Any) -> Turn:
    return Turn(message.instruction, tuple(message.goal), tuple(map(step_from, message.steps)))


def question_message(question: Question | None) -> Any:
    return msg.Question(text=question.text, options=list(question.options)) if question else msg.Question()


def question_from(message: Any) -> Question | None:
    return Question(message.text, tuple(message.options)) if message.text else None


def source_from(text: str, name: str) -> Source | None:
    return Source(text, name) if text.strip() else None


def _zone_from(message: Any, taken: Sequence[str]) -> Zone:
    (left, right), (near, far) = message.x.tolist(), message.y.tolist()
    if not is_name(message.name) or message.name in taken or not (left < right and near < far):
        raise InputError(
            f"The zone '{message.name}' needs a name of its own in lower case, and its lower x and y first."
        )
    return Zone(message.name, (left, right), (near, far))


def _relation_message(relation: Relation) -> Any:
    return msg.Relation(kind=relation.kind, subject=relation.subject, target=relation.target)


def _check(relation: Relation, names: set[str]) -> None:
    targets = {"on": names | {TABLE}} | dict.fromkeys(("in", *PAIR_STATES), names)
    targets |= {kind: {""} for kind in ("held", *FIXTURE_STATES)}
    if relation.kind not in targets:
        raise InputError(f"The relation '{relation}' has an unknown kind. {suggest(relation.kind, targets)}")
    if relation.subject not in names or relation.target not in targets[relation.kind] - {relation.subject}:
        raise InputError(
            f"The relation '{relation}' does not join two of the scene's entities. Check its names."
        )
