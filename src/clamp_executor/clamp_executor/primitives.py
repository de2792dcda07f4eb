"""The Code-as-Policies primitives that skills are written over. No model text is ever run as code."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.workspace import Workspace
from clamp_core.errors import ExecutionError, RefusalError
from clamp_core.protocols import Perceiver
from clamp_core.robot.poses import ToolPose, mid_range_yaw
from clamp_core.scene import HOLLOW_KINDS, TABLE, Relation, Scene
from clamp_executor.belief import Belief
from clamp_executor.manipulation.articulation import (
    contents_of,
    handle_poses,
    require_contents_stay,
    require_free_to_move,
)
from clamp_executor.manipulation.feasibility import require_in_workspace, require_plausible
from clamp_executor.manipulation.grasps import GraspProposer
from clamp_executor.manipulation.placement import (
    Load,
    Release,
    place_in_fixture,
    place_on_entity,
    place_on_table,
)
from clamp_executor.motion.gripper import MAX_GAP
from clamp_executor.motion.guard import GuardedArm, Surroundings, Waypoint
from clamp_executor.motion.paths import APPROACH
from clamp_executor.motion.routes import LoadExtent, route_over, surroundings
from clamp_executor.motion.self_filter import is_part_of_robot, without_robot
from clamp_executor.queries import Queries

_EMPTY_GAP = 0.002
_WIDE_OPEN = MAX_GAP - 0.003
_RELEASE_OPENING = 0.016
_PARKED_DISTANCE, _PARKED_TURN = 0.01, math.radians(3)
_EASY_LIFT = 0.25
# Neighbours in a ranked list are nearly the same grasp, so a retry skips ahead.
_RETRY_STRIDE = 5


class Primitives(Queries):
    """Motions raise `ExecutionError` when they cannot be done."""

    def __init__(
        self, arm: GuardedArm, perceiver: Perceiver, grasps: GraspProposer, workspace: Workspace
    ) -> None:
        super().__init__(workspace, Belief(), arm)
        self._perceiver = perceiver
        self._grasps = grasps
        self.phrases: Sequence[str] = ()
        """What each look asks perception to match."""
        self.on_look: Callable[[Scene], None] = lambda _: None
        self.ever_seen: set[str] = set()
        self._load: Load | None = None
        self._unfinished_grip: float | None = None
        self._misses: Counter[str] = Counter()
        self._spots_tried: dict[tuple[str, str], deque[Floats]] = defaultdict(lambda: deque(maxlen=2))
        self._knows_hand = self._has_looked = False

    @property
    def queries(self) -> Queries:
        """For what runs before a plan is approved, and so must not move."""
        return Queries(self._workspace, self._belief, self._arm)

    @property
    def lost(self) -> set[str]:
        """The entities that were once known, and no longer are."""
        return self.ever_seen.difference(self.get_obj_names())

    @property
    def is_parked(self) -> bool:
        """Whether the arm is at the viewing pose, so that a look does not move it."""
        now, parked = self._arm.pose(), self._arm.viewing_pose
        turn = math.remainder(now.yaw - parked.yaw, math.tau)
        return math.dist(now.position, parked.position) < _PARKED_DISTANCE and abs(turn) < _PARKED_TURN

    def glance(self) -> Scene | None:
        """The table as it is known after perceiving with the arm where it is; None if no table is in view."""
        self._require_known_hand()
        try:
            seen = self._perceiver.perceive(self.phrases)
        except RefusalError:
            return None
        tool, load = self._arm.pose(), self._reach()
        own = {e.name for e in seen.entities if is_part_of_robot(e, tool, load, self._arm.envelope)}
        own |= self.scene.with_contents([self._load.entity.name] if self._load else [])
        things = without_robot(seen.without(own), tool, load)
        hiding = np.concatenate([seen.obstacles, *(e.points for e in seen.entities if e.name in own)])
        scene = Belief(self.scene).update(things, gripping=self._load is not None, robot=hiding)
        self.on_look(scene)
        return scene

    def look(self, known: Scene | None = None) -> Scene:
        """Moves the arm out of the camera's way, over what is `known` or was last seen, and perceives."""
        self._require_known_hand()
        # An interrupted grip may have stopped half way, with the object neither held nor free.
        if self._unfinished_grip is not None:
            self._grip(self._unfinished_grip)
        around = self._surroundings(known)
        if not self.is_parked:
            self._arm.follow(route_over(self._arm.pose(), self._arm.viewing_pose, around, self._arm), around)
        gap = self._arm.finger_gap()
        # The load has slipped out, or someone has opened the fingers.
        if self._load and not _EMPTY_GAP < gap < self._load.release_gap - _EMPTY_GAP:
            self._load = None
        # An empty hand is left wide open, so that after a restart any other gap means a load.
        if not self._load and _EMPTY_GAP < gap < _WIDE_OPEN:
            self._arm.grip(MAX_GAP)
        seen = without_robot(self._perceiver.perceive(self.phrases), self._arm.pose(), self._reach())
        self._belief.update(seen, gripping=self._load is not None)
        self._has_looked = True
        self.ever_seen.update(self.get_obj_names())
        self.on_look(self.scene)
        return self.scene

    def begin_task(self) -> None:
        """The table may have changed, and a spot that an earlier task used is not one that failed."""
        self._has_looked = False
        self._spots_tried.clear()

    def forget(self) -> None:
        """After a reset, when a person may have rearranged the table or emptied the hand."""
        self._has_looked, self._unfinished_grip = False, None
        if not self._load or self._arm.finger_gap() > self._load.release_gap - _EMPTY_GAP:
            self._belief, self._load, self._knows_hand = Belief(), None, False

    def pick(self, name: str) -> None:
        if self._load:
            raise ExecutionError(f"the gripper already holds {self._load.entity.name}")
        if not self.is_obj_visible(name):
            raise ExecutionError(f"{name} cannot be seen, so it cannot be grasped")
        entity = self.entity(name)
        require_plausible(entity)
        grasps = self._grasps.propose(entity, self.scene)
        if not grasps:
            raise ExecutionError(f"there is no room for the fingers around {name}")
        # Of a far mug, the near side of the rim leaves room to lift it.
        easy_reach = self._arm.envelope.farthest_at(_EASY_LIFT)
        grasps.sort(key=lambda grasp: math.hypot(*grasp.pose.position[:2]) > easy_reach)
        grasp = grasps[self._misses[name] * _RETRY_STRIDE % len(grasps)]
        pose = ToolPose(grasp.pose.position, mid_range_yaw(grasp.pose.yaw))
        path = self._path_down_to(pose)
        self._misses[name] += 1
        self._arm.checked(path, self._surroundings())
        self._arm.grip(grasp.gap)
        self._follow(path)
        self._load = Load(entity, pose, grasp.gap)
        self._belief.expect(Relation("held", name))
        self._grip(0)
        if (gap := self._arm.finger_gap()) < _EMPTY_GAP:
            raise ExecutionError(f"the fingers closed without {name} between them")
        self._load = Load(entity, pose, min(gap + _RELEASE_OPENING, MAX_GAP))

    def put_first_on_second(self, first: str, second: str | Floats, inside: bool | None = None) -> None:
        """Picks `first`, unless it is held, and puts it at an entity, an x and y, or anywhere on the `table`.

        It goes inside a container and on top of anything else, unless `inside` says which.
        """
        if self.scene.held != first:
            self.pick(first)
        assert self._load, "what is held has a load"
        if isinstance(second, str) and second != TABLE:
            require_plausible(base := self.entity(second))
            inside = base.kind in HOLLOW_KINDS if inside is None else inside
            # A second try at the same place means that the first spot was no good.
            tried = self._spots_tried[first, second]
            if inside and base.kind == "fixture":
                placement = place_in_fixture(self._load, base, self.fixture(second).inside, self.scene, tried)
            else:
                placement = place_on_entity(self._load, base, self.scene, inside, tried)
            tried.append(np.array(placement.entity.position[:2]))
            relation = Relation("in" if inside else "on", first, second)
        else:
            xy = None if isinstance(second, str) else np.asarray(second)[:2]
            placement = place_on_table(self._load, self.scene, self._workspace, xy)
            relation = Relation("on", first, TABLE)
        self._release(self._load, placement, relation)

    def set_open(self, name: str, opening: bool) -> None:
        """Opens or shuts a fixture by its handle."""
        if self._load:
            raise ExecutionError(f"the gripper holds {self._load.entity.name}, so it cannot take a handle")
        hides_things = not opening and bool(contents_of(name, self.scene))
        if hides_things:
            require_contents_stay(name, self.scene, self.look())
        require_plausible(entity := self.entity(name))
        fixture = self.fixture(name)
        start, *way = handle_poses(entity, fixture, opening, self._misses[name])
        require_free_to_move(name, fixture, self.scene, opening)
        require_in_workspace(way[-1], self._workspace)
        approach = self._path_down_to(start)
        if fixture.kind == "lid":
            lid = LoadExtent(max(fixture.body.size[:2]) / 2, fixture.open[2] - self._arm.limits.table_height)
            around = surroundings(self.scene, (), lid)
            path = [
                *route_over(start, way[0], around, self._arm),
                Waypoint(way[0], APPROACH),
            ]
        else:
            around, path = (
                surroundings(self.scene, [name], LoadExtent()),
                [Waypoint(p, APPROACH) for p in way],
            )
        self._misses[name] += 1
        self._arm.checked(approach, self._surroundings())
        self._arm.checked(path, around, start)
        self._arm.grip(fixture.gap)
        self._follow(approach)
        # This is the last moment to see inside, though the hand may hide part of it.
        if hides_things:
            with suppress(RefusalError):
                require_contents_stay(name, self.scene, self._perceiver.perceive(self.phrases))
        # If this is cut short, the arm must not leave with the handle in its fingers.
        self._knows_hand = False
        self._arm.grip(0)
        if self._arm.finger_gap() < _EMPTY_GAP:
            raise ExecutionError(f"the fingers closed without the handle of {name} between them")
        self._arm.follow(path, around)
        if self._arm.finger_gap() < _EMPTY_GAP:
            raise ExecutionError(f"the handle of {name} slipped out of the fingers")
        self._arm.grip(fixture.gap)
        self._knows_hand = True
        del self._misses[name]

    def goto_pos(self, position: Sequence[float], straight: bool = False) -> None:
        """Takes the fingertips there with any load: over everything and down, or in a `straight` line."""
        target = ToolPose(vector3(np.array(position, dtype=float)), self._arm.pose().yaw)
        require_in_workspace(target, self._workspace)
        if self._load and target.position[2] < self.scene.table_height + self._load.hang:
            raise ExecutionError(f"at that height {self._load.entity.name} would be pressed into the table")
        self._follow([Waypoint(target, APPROACH)] if straight else self._path_down_to(target))

    def get_ee_pos(self) -> Floats:
        return np.array(self._arm.pose().position)

    def stop(self) -> None:
        self._arm.stop()

    def _require_known_hand(self) -> None:
        if not self._knows_hand and _EMPTY_GAP < (gap := self._arm.finger_gap()) < _WIDE_OPEN:
            raise ExecutionError(
                f"The fingers are {1000 * gap:.0f} mm apart, and may hold something. "
                "Put a hand under it, and run 'clamp reset --open-gripper'."
            )
        self._knows_hand = True

    def _grip(self, width: float) -> None:
        self._unfinished_grip = width
        self._arm.grip(width)
        self._unfinished_grip = None

    def _release(self, load: Load, placement: Release, relation: Relation) -> None:
        self._follow(self._path_down_to(placement.pose))
        if self._arm.finger_gap() < _EMPTY_GAP:
            raise ExecutionError(f"{load.entity.name} slipped out of the fingers")
        self._load = None
        self._belief.expect(relation, placement.entity)
        del self._misses[load.entity.name]
        self._grip(load.release_gap)

    def _path_down_to(self, target: ToolPose) -> list[Waypoint]:
        require_in_workspace(target, self._workspace)
        return [*self._path_over(target), Waypoint(target, APPROACH)]

    def _path_over(self, target: ToolPose) -> list[Waypoint]:
        return route_over(self._arm.pose(), target, self._surroundings(), self._arm)

    def _follow(self, path: Sequence[Waypoint]) -> None:
        self._arm.follow(path, self._surroundings())

    def _surroundings(self, scene: Scene | None = None) -> Surroundings:
        carried = [self._load.entity.name] if self._load else []
        around = surroundings(scene or self.scene, carried, self._reach())
        return around if self._has_looked else around._replace(table_height=None)

    def _reach(self) -> LoadExtent:
        if (load := self._load) is None:
            return LoadExtent()
        offset = math.dist(load.pose.position[:2], load.entity.position[:2])
        return LoadExtent(offset + load.entity.extent[0] / 2, load.hang)
