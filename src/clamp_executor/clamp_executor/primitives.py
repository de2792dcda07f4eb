"""The Code-as-Policies primitives that skills are written over. No model text is ever run as code."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, rotate_z
from clamp_core.errors import ExecutionError
from clamp_core.knobs import ridge_of
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import HOLLOW_KINDS, TABLE, Scene
from clamp_core.spatial import IN_ZONE, SPATIAL_RELATIONS
from clamp_executor.belief import Belief
from clamp_executor.failures import FailureError, HalfDone
from clamp_executor.looking.contents_check import ContentsCheck
from clamp_executor.manipulation.articulation import contents_of
from clamp_executor.manipulation.destination import Beside, Destination
from clamp_executor.manipulation.hand import Hand
from clamp_executor.manipulation.own_moves import base_under, has_turned, plan_to_pose
from clamp_executor.motion.guard import Move
from clamp_executor.motion.mover import Mover
from clamp_executor.observer import Observer
from clamp_executor.queries import Queries


class Bound(NamedTuple):
    """Where a plan puts a thing."""

    thing: str
    relation: str
    """`in`, `on`, `IN_ZONE` or one of `SPATIAL_RELATIONS`."""
    anchors: tuple[str, ...]
    is_shared: bool = False
    """It puts more there afterwards."""


class Primitives(Queries):
    """What a skill may do: a facade over the hand, the observer and the mover.

    Things go by their entities' names, and positions are in metres in the robot's base frame.
    A motion blocks until it is done, and raises `ExecutionError` if it cannot be.
    """

    def __init__(self, belief: Belief, mover: Mover, hand: Hand, observer: Observer) -> None:
        super().__init__(belief, mover)
        self._hand = hand
        self._observer = observer
        self._contents_check = ContentsCheck(observer.eyes, mover, belief)
        self.bound_for: Bound | None = None
        """Where the plan puts the thing that is picked next. Its grasp is chosen to suit."""

    def look(self) -> Scene:
        """Move the arm out of the camera's way, and perceive."""
        return self._observer.look()

    def pick(self, name: str) -> None:
        """Grasp a thing, from above or from a side. The next motion lifts it."""
        self._get_ready(name)
        self._pick(name, self._planned_destination(name))

    def rehearse_pick(self, name: str) -> None:
        """Raises `ExecutionError` if `pick` would find no way now. Nothing moves."""
        self._hand.rehearse_pick(self.entity(name), self._planned_destination(name))

    def put_first_on_second(self, first: str, second: str | Floats, inside: bool | None = None) -> None:
        """Pick `first`, unless it is held, and put it at an entity, an x and y, or anywhere on the `table`.

        It goes inside a container and on top of anything else, unless `inside` says which.
        """
        if not isinstance(second, str):
            self._get_ready(first)
            self._move_to(first, Destination(xy=np.asarray(second)[:2]))
            return
        if inside is None:
            self._get_ready(first, second)
            inside = second != TABLE and self.entity(second).kind in HOLLOW_KINDS
        self._put(first, "in" if inside else "on", (second,))

    def put_beside(self, name: str, relation: str, *others: str) -> None:
        """Pick it, unless it is held, and put it on the table: `next-to` or `left-of` another, and so on."""
        if relation not in SPATIAL_RELATIONS or len(others) != SPATIAL_RELATIONS[relation].anchors:
            known = ", ".join(SPATIAL_RELATIONS)
            raise ValueError(f"give one of {known}, and one other thing, or two for between")
        self._put(name, relation, others)

    def put_in_zone(self, name: str, zone: str) -> None:
        """Pick it, unless it is held, and put it on the table in that zone."""
        self._put(name, IN_ZONE, (zone,))

    def place_at(self, name: str, xy: Sequence[float], yaw: float | None = None) -> None:
        """Pick it, unless it is held, and set it on what is at that x and y, lengthwise along `yaw`."""
        self._get_ready(name)
        place = np.array(xy[:2], float)
        base = base_under(place, self.scene, without=name)
        inside = base is not None and base.kind in HOLLOW_KINDS
        self._move_to(name, Destination(base, inside, place, yaw=yaw))

    def push(self, name: str, xy: Sequence[float]) -> None:
        """Slide a thing over the table with shut fingers, in a line, until its middle is at that x and y."""
        self._require_empty_hand()
        self._get_ready(name)
        self._hand.push(self.entity(name), np.array(xy[:2], float))

    def turn(self, name: str, angle: float) -> None:
        """Turn a knob about its upright axis, in radians anticlockwise, and see that it has turned."""
        self._require_empty_hand()
        self._get_ready(name)
        before = ridge_of(self.entity(name)) or self.entity(name)
        self._hand.turn(before, angle)
        self._observer.look_at([name])
        if not has_turned(before, ridge_of(self.entity(name)) or self.entity(name), angle):
            reason = f"{name} did not turn with the fingers. It may have been at its stop already. Check it"
            raise FailureError(HalfDone(reason))

    def grip(self, name: str) -> None:
        """Close the fingers on the thing that is between them. It is then the load."""
        self._require_empty_hand()
        self._observer.get_ready_to_move()
        self._hand.grip(self.entity(name))

    def release(self) -> None:
        """Let go of the load, within 2 cm of where it lands. With none, open the fingers wide."""
        self._observer.get_ready_to_move()
        self._hand.release()

    def set_open(self, name: str, opening: bool) -> None:
        """Open or shut a fixture by its handle. Before it shuts things in, it sees that they are there."""
        if load := self._belief.load:
            raise ExecutionError(f"the gripper holds {load.entity.name}, so it cannot take a handle")
        self._get_ready(name)
        shuts_things_in = not opening and bool(contents_of(name, self.scene))
        if shuts_things_in:
            self._contents_check.on_the_way(name)
        work = self._hand.reach_for_handle(self.entity(name), self.fixture(name), opening)
        # This is the last moment to see inside, though the hand may hide part of it.
        if shuts_things_in:
            self._contents_check.from_here(name)
        self._hand.move_handle(work, self._observer.wait_for_clear_way)

    def goto_pos(self, position: Sequence[float], straight: bool = False) -> None:
        """Take the fingertips there with any load: around what is in the way, or in a `straight` line.

        With a load or in a line, the gripper keeps its direction. Otherwise it ends up pointing down.
        If it, the load or the arm would touch anything, nothing moves.
        """
        self._get_ready()
        self._mover.follow(self._plan_to(position, straight))

    def goto_pose(self, pose: ToolPose | Floats, around: str = "") -> None:
        """Take the tool to a full pose, 4x4, with any load. It ends with the fingers `around` that thing.

        A load may end against that thing. If anything else would be touched, nothing moves.
        """
        self._get_ready(around)
        matrix = pose.matrix if isinstance(pose, ToolPose) else np.asarray(pose, float)
        self._mover.follow(plan_to_pose(self._mover, matrix, self.entity(around) if around else None))

    def can_goto_pos(self, position: Sequence[float], straight: bool = False) -> bool:
        """Whether `goto_pos` would find a way from here. Nothing moves."""
        try:
            self._plan_to(position, straight)
        except ExecutionError:
            return False
        return True

    def get_ee_pos(self) -> Floats:
        """Where the fingertips are."""
        return self._mover.arm.tool_pose()[:3, 3]

    def get_ee_pose(self) -> Floats:
        """The tool's 4x4 pose. Its z points along the fingers, and they close along its y."""
        return self._mover.arm.tool_pose()

    def _pick(self, name: str, destination: Destination | None) -> None:
        self._require_empty_hand()
        if not self.is_obj_visible(name):
            raise ExecutionError(f"{name} cannot be seen, so it cannot be grasped")
        self._hand.pick(self.entity(name), destination)

    def _require_empty_hand(self) -> None:
        if load := self._belief.load:
            raise ExecutionError(f"the gripper already holds {load.entity.name}")

    def _get_ready(self, *names: str) -> None:
        """Look again if any of those things is only remembered, and see that the arm may move."""
        self._observer.get_ready_to_move()
        stale = [name for name in names if name in self._belief.stale and name != self.scene.held]
        if stale:
            self._observer.look_at(names, onward=stale[0])
            self._observer.get_ready_to_move()

    def _plan_to(self, position: Sequence[float], straight: bool) -> Move:
        target = self._mover.arm.tool_pose()
        target[:3, 3] = position
        self._mover.require_in_workspace(target[:3, 3])
        load = self._belief.load
        if load and target[2, 3] < self.scene.table_height + load.hang:
            raise ExecutionError(f"at that height {load.entity.name} would be pressed into the table")
        if straight:
            return self._mover.plan_line_to(target[:3, 3])
        return self._mover.plan_to(target if load else _pointing_down(target))

    def _put(self, name: str, relation: str, anchors: tuple[str, ...]) -> None:
        self._get_ready(name, *anchors)
        planned = self.bound_for
        is_planned = planned is not None and planned[:3] == (name, relation, anchors)
        bound = planned if planned and is_planned else Bound(name, relation, anchors)
        self._move_to(name, self._destination_of(bound))

    def _move_to(self, name: str, destination: Destination) -> None:
        if self.scene.held != name:
            self._pick(name, destination)
        self._hand.place(destination)

    def _planned_destination(self, name: str) -> Destination | None:
        bound = self.bound_for
        if bound is None or bound.thing != name:
            return None
        known = {TABLE, *self.get_obj_names(), *self.get_zone_names()}
        return self._destination_of(bound) if known.issuperset(bound.anchors) else None

    def _destination_of(self, bound: Bound) -> Destination:
        if bound.relation == IN_ZONE:
            return Destination(area=self.get_zone(bound.anchors[0]), is_shared=bound.is_shared)
        if bound.relation in SPATIAL_RELATIONS:
            anchors = tuple(map(self.entity, bound.anchors))
            return Destination(area=Beside(bound.relation, anchors, self.scene.camera_pose))
        if bound.anchors == (TABLE,):
            return Destination()
        base = self.entity(bound.anchors[0])
        if bound.relation == "in" and base.kind == "fixture":
            # Only its measurements tell where things go in it.
            self.fixture(base.name)
        return Destination(base, inside=bound.relation == "in", is_shared=bound.is_shared)


def _pointing_down(pose: Floats) -> Floats:
    """The 4x4 pose at the same place, with the fingers closing along the same compass line."""
    down = ToolPose((0, 0, 0)).matrix
    turn = math.atan2(pose[1, 1], pose[0, 1]) - math.atan2(down[1, 1], down[0, 1])
    down[:3, :3] = rotate_z(down[:3, :3].T, turn).T
    down[:3, 3] = pose[:3, 3]
    return down
