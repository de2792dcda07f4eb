"""Plans a pick together with the place that it must reach. Nothing here moves."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.scene import Entity, Scene
from clamp_core.spatial import NEXT_TO, gap_between
from clamp_executor.belief import Load
from clamp_executor.failures import Failure, FailureError, NoGrasp, NoPath, OutOfReach, PlacingError
from clamp_executor.manipulation.destination import Destination
from clamp_executor.manipulation.feasibility import has_flat_top
from clamp_executor.manipulation.grasps import Grasp, GraspProposer
from clamp_executor.manipulation.grasps.fit import completed
from clamp_executor.manipulation.grasps.high import HighGrasps
from clamp_executor.manipulation.grasps.order import GraspOrder
from clamp_executor.manipulation.placement import releases
from clamp_executor.manipulation.site import SHORT_FALL, Release, release_opening
from clamp_executor.motion.cargo import Cargo, HandState
from clamp_executor.motion.guard import Move, checked
from clamp_executor.motion.lanes import Lane, way_out, ways_in
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.routes import route

_SAME_PLACE = 0.005
_SAME_POSTURE = 0.01
_OVERLAPPING = 0.01
# Limits that keep a hopeless pick from taking long. The first two are for each group of grasps.
_GRASPS_TRIED = 12
_PLACINGS_TRIED = 3
_FALLS_COMPARED = 2
_RELEASES_A_TURN = 2
_LANES_TRIED = 2
_RELEASES_TRIED = 12
_POSES_TRIED = 220
_FRUITLESS_SEARCHES = 3


@dataclass(frozen=True, eq=False)
class Placing:
    move: Move
    release: Release
    where: Destination


@dataclass(frozen=True, eq=False)
class Pick:
    """A move that ends with the open fingers around a thing."""

    move: Move
    load: Load
    cargo: Cargo
    width: float
    """Of the thing, between the fingers."""
    placing: Placing | None = None
    """How the thing could then be put where it is to go."""


class _Hold(NamedTuple):
    """A grasp in one posture of the arm, with the lanes to it and from it."""

    into: Lane
    load: Load
    cargo: Cargo
    hand: HandState
    lift: Lane


def plan_pick(
    mover: Mover,
    entity: Entity,
    grasps: GraspProposer,
    misses: int = 0,
    destination: Destination | None = None,
    tried: Sequence[Floats] = (),
) -> Pick:
    """With a grasp by which the thing can also be lifted, and put at any `destination`.

    Each of the earlier `misses` changes the grasp, and the spots `tried` are kept away from.
    Raises `ExecutionError` with the likeliest cause.
    """
    return mover.as_safely_as_possible(
        lambda: _Search(mover).pick(entity, grasps, misses, destination, tried)
    )


def plan_placing(
    mover: Mover, load: Load, where: Destination, tried: Sequence[Floats], rehearsed: Placing | None
) -> Placing:
    """For the load that is held now. What was `rehearsed` before the pick is the last resort."""

    def plan() -> Placing:
        search = _Search(mover)
        hand = mover.hand
        try:
            return search.place(load, hand, mover.way_out(hand), where, tried)
        except FailureError:
            if rehearsed and (placing := search.place_as_rehearsed(rehearsed, hand, where)):
                return placing
            raise

    return mover.as_safely_as_possible(plan)


class _Search:
    """One search, in the scene as it is now believed, with a bound on its work."""

    def __init__(self, mover: Mover) -> None:
        self._mover = mover
        self._around = mover.around
        self._joints = mover.arm.joints()
        self._order = GraspOrder(mover.robot, self._joints)
        self._poses_tried = 0
        self._fruitless_searches = 0

    def pick(
        self,
        entity: Entity,
        grasps: GraspProposer,
        misses: int,
        destination: Destination | None,
        tried: Sequence[Floats],
    ) -> Pick:
        """The first by which the thing is set down, or else, of a few, the one by which it falls least."""
        # Held by its top, a thing reaches further down between others. A round one would slip out.
        may_be_held_high = entity.kind == "object" and not misses and has_flat_top(entity)
        falling: list[Pick] = []
        errors: list[FailureError] = []
        for proposer in (grasps, HighGrasps(grasps)) if may_be_held_high else (grasps,):
            try:
                for pick in islice(
                    self._picks(entity, proposer, misses, destination, tried), _FALLS_COMPARED
                ):
                    if _fall_of(pick) <= SHORT_FALL:
                        return pick
                    falling.append(pick)
            except FailureError as error:
                errors.append(error)
                if not (falling or isinstance(error, PlacingError)):
                    break
        if not falling:
            raise errors[0]
        return min(falling, key=_fall_of)

    def _picks(
        self,
        entity: Entity,
        grasps: GraspProposer,
        misses: int,
        destination: Destination | None,
        tried: Sequence[Floats],
    ) -> Iterator[Pick]:
        """One for each grasp that works, the best first. It ends by raising the likeliest failure."""
        failures: list[Failure] = []
        placing_failures: list[Failure] = []
        for group in grasps.propose(entity, self._around):
            if self._poses_tried > _POSES_TRIED * self._around.effort:
                break
            earlier = len(placing_failures)
            for grasp in islice(self._order.ranked(group, misses), _GRASPS_TRIED):
                for hold in self._holds(entity, grasp, failures):
                    # The place comes before the way to the thing, since it rules out more.
                    try:
                        placing = None
                        if destination:
                            placing = self.place(hold.load, hold.hand, hold.lift, destination, tried)
                    except FailureError as error:
                        placing_failures.append(error.failure)
                        break
                    try:
                        hand = HandState(grasp.gap)
                        move = self._route(self._mover.way_out(hand), hold.into, hand)
                    except FailureError as error:
                        failures.insert(0, error.failure)
                    else:
                        yield Pick(move, hold.load, hold.cargo, grasp.width, placing)
                        break
                if len(placing_failures) - earlier == _PLACINGS_TRIED:
                    break
        no_grasp = _no_grasp(entity, self._around.scene)
        if placing_failures:
            raise PlacingError(_likeliest(placing_failures, no_grasp))
        raise FailureError(_likeliest(failures, no_grasp))

    def place(
        self, load: Load, hand: HandState, out: Lane, where: Destination, tried: Sequence[Floats] = ()
    ) -> Placing:
        """A move with the load, which leaves by the lane `out`, to where it can be let go."""
        failures: list[Failure] = []
        tries: Counter[float] = Counter()
        for release in releases(load, where, self._around, self._mover.workspace, tried):
            # If the arm cannot reach one spot so turned, it seldom reaches the next.
            tries[release.turn] += 1
            if tries[release.turn] > _RELEASES_A_TURN:
                continue
            if len(failures) >= _RELEASES_TRIED:
                break
            for into in self._lanes_to(release.pose, out.postures[0], hand, load.entity.name, failures):
                try:
                    return Placing(self._route(out, into, hand, sets_down=True), release, where)
                except FailureError as error:
                    failures.insert(0, error.failure)
        contents = self._around.scene.with_contents([where.base.name]) if where.base else set()
        others = contents - {load.entity.name, where.base and where.base.name}
        raise FailureError(_likeliest(failures, where.no_room_for(load.entity, len(others))))

    def place_as_rehearsed(self, rehearsed: Placing, hand: HandState, where: Destination) -> Placing | None:
        """The move that was found before the pick, if it is for that place and still passes the guard.

        A way that only just fitted may not be found again in the next look's noise.
        """
        before = rehearsed.where.base
        if str(where) != str(rehearsed.where) or where.xy is not None:
            return None
        if before and where.base and math.dist(before.position, where.base.position) > _SAME_PLACE:
            return None
        path = rehearsed.move.trajectory.positions
        if np.abs(path[0] - self._joints).max() > _SAME_POSTURE:
            return None
        try:
            path = np.concatenate([self._joints[None], path[1:]])
            move = checked(path, hand, self._around, touching=rehearsed.move.touching, sets_down=True)
        except FailureError:
            return None
        return replace(rehearsed, move=move)

    def _holds(self, entity: Entity, grasp: Grasp, failures: list[Failure]) -> Iterator[_Hold]:
        """The ways in which the arm can make that grasp, either way round, and lift the thing."""
        body = self._around.body_of(entity)
        bottom = self._around.underside_of(entity)
        robot = self._around.robot
        release_gap = min(grasp.width + release_opening(entity, robot), robot.hand.max_gap)
        for pose in self._order.both_ways_round(grasp):
            for into in self._lanes_to(pose, self._joints, HandState(grasp.gap), entity.name, failures):
                cargo = Cargo.of_entity(entity, body, bottom, self._around.scene, pose)
                hand = HandState(grasp.width, cargo)
                try:
                    lift = way_out(into.postures[0], hand, self._around, [entity.name])
                except FailureError as error:
                    failures.append(error.failure)
                else:
                    yield _Hold(into, Load(completed(entity, body), pose, release_gap), cargo, hand, lift)

    def _lanes_to(
        self, pose: Floats, near: Floats, hand: HandState, touching: str, failures: list[Failure]
    ) -> Iterator[Lane]:
        """The first few. If there are none, the reason is added to `failures`."""
        self._poses_tried += 1
        try:
            self._mover.require_in_workspace(pose[:3, 3])
            yield from islice(ways_in(pose, near, hand, self._around, [touching]), _LANES_TRIED)
        except FailureError as error:
            failures.append(error.failure)

    def _route(self, out: Lane, into: Lane, hand: HandState, sets_down: bool = False) -> Move:
        effort = 1 if self._fruitless_searches < _FRUITLESS_SEARCHES else 0
        try:
            return route(out, into, hand, self._around, sets_down, effort=effort)
        except FailureError as error:
            if isinstance(error.failure, NoPath):
                self._fruitless_searches += 1
            raise


def _fall_of(pick: Pick) -> float:
    return pick.placing.release.fall if pick.placing else 0.0


def _no_grasp(entity: Entity, scene: Scene) -> NoGrasp:
    """It names the nearest thing that stands beside it, if one is near."""
    beside = [other for other in scene.entities if other is not entity and other.top > entity.position[2]]
    gaps = {other.name: gap_between(entity, other) for other in beside}
    near = [(gap, name) for name, gap in gaps.items() if -_OVERLAPPING < gap < NEXT_TO]
    if not near:
        return NoGrasp(entity.name)
    gap, name = min(near)
    return NoGrasp(entity.name, name, max(gap, 0.0))


def _likeliest(failures: Sequence[Failure], otherwise: Failure) -> Failure:
    """Some way of holding the gripper is always out of reach, so any other cause says more."""
    telling = (failure for failure in failures if not isinstance(failure, OutOfReach))
    return next(telling, failures[0] if failures else otherwise)
