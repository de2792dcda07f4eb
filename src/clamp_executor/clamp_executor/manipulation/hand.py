"""Takes hold of things and handles, and lets go of them."""

import math
from collections import Counter, defaultdict, deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Fixture
from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose, mid_range_yaw
from clamp_core.scene import TABLE, Entity, Relation
from clamp_executor.belief import Belief, Load
from clamp_executor.failures import FailureError, MissedGrasp, NoGrasp, Slipped
from clamp_executor.manipulation.articulation import handle_poses, require_free_to_move
from clamp_executor.manipulation.feasibility import require_plausible
from clamp_executor.manipulation.grasps import Grasp, GraspProposer
from clamp_executor.manipulation.placement import Release, place_in_fixture, place_on_entity, place_on_table
from clamp_executor.motion.clearance import Surroundings
from clamp_executor.motion.gripper import MAX_GAP, TIP_BELOW_TOOL
from clamp_executor.motion.guard import Waypoint
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.paths import APPROACH
from clamp_executor.motion.routes import LoadExtent, route_over, surroundings

# Fingers nearer than the first, or farther apart than the second, hold nothing.
_EMPTY_GAP = 0.002
_WIDE_OPEN = MAX_GAP - 0.003
_RELEASE_OPENING = 0.016
_FINGERTIPS_OVER_TABLE = TIP_BELOW_TOOL + 0.002
_EASY_LIFT = 0.25
# Neighbours in a ranked list are nearly the same grasp, so a retry skips ahead.
_RETRY_STRIDE = 5
_SPOTS_REMEMBERED = 2


class HandleMove(NamedTuple):
    """A checked way for a fixture's handle, from where the fingers now stand around it."""

    name: str
    gap: float
    path: list[Waypoint]
    around: Surroundings


class Hand:
    """Picks, places and works handles, and tells the belief what it holds.

    It remembers what has failed, so that a retry differs.
    """

    def __init__(self, mover: Mover, belief: Belief, grasps: GraspProposer) -> None:
        self._mover = mover
        self._arm = mover.arm
        self._belief = belief
        self._grasps = grasps
        self._knows_what_it_holds = False
        self._unfinished_grip: float | None = None
        self._misses: Counter[str] = Counter()
        self._spots_tried: dict[tuple[str, str], deque[Floats]] = defaultdict(
            lambda: deque(maxlen=_SPOTS_REMEMBERED)
        )

    def pick(self, entity: Entity) -> None:
        """Come down on the entity and close the fingers on it."""
        require_plausible(entity)
        grasp = self._choose_grasp(entity)
        x, y, z = grasp.pose.position
        # A camera that puts the table a little too low does so with a flat thing on it, too.
        lowest = self._arm.limits.table_height + _FINGERTIPS_OVER_TABLE
        pose = ToolPose((x, y, max(z, lowest)), mid_range_yaw(grasp.pose.yaw))
        path = self._mover.path_down_to(pose)
        self._misses[entity.name] += 1
        self._mover.check(path)
        self._arm.grip(grasp.gap)
        self._mover.follow(path)
        # It counts as held from here on, in case the grip is cut short.
        load = Load(entity, pose, grasp.gap)
        self._belief.load = load
        self._belief.expect(Relation("held", entity.name))
        self._grip(0)
        if self._is_shut():
            raise FailureError(MissedGrasp(entity.name))
        self._belief.load = replace(load, release_gap=min(self._arm.finger_gap() + _RELEASE_OPENING, MAX_GAP))

    def place_at(self, base: Entity, inside: bool, fixture: Fixture | None = None) -> None:
        """Put the load in or on the base. To go into a fixture, it needs that fixture's measurements."""
        require_plausible(base)
        load = self._load
        # A second try at the same place means that the first spot was no good.
        tried = self._spots_tried[load.entity.name, base.name]
        if fixture:
            release = place_in_fixture(load, base, fixture.inside, self._belief.scene, tried)
        else:
            release = place_on_entity(load, base, self._belief.scene, inside, tried)
        tried.append(np.array(release.entity.position[:2]))
        self._release(release, Relation("in" if inside else "on", load.entity.name, base.name))

    def place_on_table(self, xy: Floats | None = None) -> None:
        """Put the load down at that x and y, or else where there is most room."""
        release = place_on_table(self._load, self._belief.scene, self._mover.workspace, xy)
        self._release(release, Relation("on", self._load.entity.name, TABLE))

    def reach_for_handle(self, entity: Entity, fixture: Fixture, opening: bool) -> HandleMove:
        """Check the whole of opening or shutting a fixture, and bring the open fingers around its handle."""
        require_plausible(entity)
        start, *way = handle_poses(entity, fixture, opening, self._misses[entity.name])
        require_free_to_move(entity.name, fixture, self._belief.scene, opening)
        self._mover.require_in_workspace(way[-1])
        approach = self._mover.path_down_to(start)
        move = self._handle_move(entity.name, fixture, start, way)
        self._misses[entity.name] += 1
        self._mover.check(approach)
        self._arm.checked(move.path, move.around, start)
        self._arm.grip(fixture.gap)
        self._mover.follow(approach)
        return move

    def move_handle(self, move: HandleMove) -> None:
        """Close the fingers on the handle, take it along its way, and let go."""
        handle = f"the handle of {move.name}"
        # If this is cut short, the arm must not leave with the handle in its fingers.
        self._knows_what_it_holds = False
        self._arm.grip(0)
        if self._is_shut():
            raise FailureError(MissedGrasp(handle))
        self._arm.follow(move.path, move.around)
        if self._is_shut():
            raise FailureError(Slipped(handle))
        self._arm.grip(move.gap)
        self._knows_what_it_holds = True
        del self._misses[move.name]

    def require_known_contents(self) -> None:
        """Raises `ExecutionError` if the fingers may hold something that this process did not pick up."""
        gap = self._arm.finger_gap()
        if not self._knows_what_it_holds and _EMPTY_GAP < gap < _WIDE_OPEN:
            raise ExecutionError(
                f"The fingers are {1000 * gap:.0f} mm apart, and may hold something. "
                "Put a hand under it, and run 'clamp reset --open-gripper'."
            )
        self._knows_what_it_holds = True

    def finish_grip(self) -> None:
        """An interrupted grip may have stopped half way, with the object neither held nor free."""
        if self._unfinished_grip is not None:
            self._grip(self._unfinished_grip)

    def check_load(self) -> None:
        """Notice if the load has slipped out, or if someone has opened the fingers."""
        gap = self._arm.finger_gap()
        load = self._belief.load
        if load and not _EMPTY_GAP < gap < load.release_gap - _EMPTY_GAP:
            self._belief.load = None
        # An empty hand is left wide open, so that after a restart any other gap means a load.
        if not self._belief.load and _EMPTY_GAP < gap < _WIDE_OPEN:
            self._arm.grip(MAX_GAP)

    def begin_task(self) -> None:
        """A spot that an earlier task used is not one that failed."""
        self._spots_tried.clear()

    def forget(self) -> None:
        """After a reset, when a person may have rearranged the table or emptied the hand."""
        load = self._belief.load
        still_holds = load is not None and self._arm.finger_gap() <= load.release_gap - _EMPTY_GAP
        self._belief.forget(keep_load=still_holds)
        self._unfinished_grip = None
        if not still_holds:
            self._knows_what_it_holds = False

    @property
    def _load(self) -> Load:
        assert self._belief.load, "a thing is picked before it is placed"
        return self._belief.load

    def _choose_grasp(self, entity: Entity) -> Grasp:
        grasps = self._grasps.propose(entity, self._belief.scene)
        if not grasps:
            raise FailureError(NoGrasp(entity.name))
        # Of a far mug, the near side of the rim leaves room to lift it.
        easy_reach = self._arm.envelope.farthest_at(_EASY_LIFT)
        grasps.sort(key=lambda grasp: math.hypot(*grasp.pose.position[:2]) > easy_reach)
        return grasps[self._misses[entity.name] * _RETRY_STRIDE % len(grasps)]

    def _handle_move(self, name: str, fixture: Fixture, start: ToolPose, way: list[ToolPose]) -> HandleMove:
        scene = self._belief.scene
        if fixture.kind != "lid":
            path = [Waypoint(pose, APPROACH) for pose in way]
            return HandleMove(name, fixture.gap, path, surroundings(scene, [name], LoadExtent()))
        # A lid is carried like any load.
        lid = LoadExtent(max(fixture.body.size[:2]) / 2, fixture.open[2] - self._arm.limits.table_height)
        around = surroundings(scene, (), lid)
        path = [*route_over(start, way[0], around, self._arm), Waypoint(way[0], APPROACH)]
        return HandleMove(name, fixture.gap, path, around)

    def _release(self, release: Release, relation: Relation) -> None:
        load = self._load
        self._mover.follow(self._mover.path_down_to(release.pose))
        if self._is_shut():
            raise FailureError(Slipped(load.entity.name))
        self._belief.load = None
        self._belief.expect(relation, release.entity)
        del self._misses[load.entity.name]
        self._grip(load.release_gap)

    def _grip(self, width: float) -> None:
        self._unfinished_grip = width
        self._arm.grip(width)
        self._unfinished_grip = None

    def _is_shut(self) -> bool:
        return self._arm.finger_gap() < _EMPTY_GAP
