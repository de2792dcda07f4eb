"""Plans the two moves that open or shut a fixture: to its handle, and with it. Nothing here moves."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from clamp_core.arrays import Floats, Mask, transformed
from clamp_core.cell.fixtures import Fixture
from clamp_core.scene import Entity
from clamp_executor.failures import FailureError
from clamp_executor.manipulation.articulation import contents_of, handle_ways, moving_part
from clamp_executor.motion.cargo import Cargo, HandState
from clamp_executor.motion.guard import Move, checked
from clamp_executor.motion.lanes import Lane, way_out, ways_in
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.routes import route
from clamp_executor.motion.watch import Expected

_LANES_TRIED = 3
# The fingers are taken to be this share of their opening apart when they hold the handle.
_HOLDING = 0.4
_PART_MARGIN = 0.04
_LID_THICKNESS = 0.012
# The guess at a lid's underside is a generous one, and may end this far into the table.
_INTO_TABLE = 0.002


@dataclass(frozen=True, eq=False)
class HandleWork:
    approach: Move
    pull: Move
    expected: Expected
    """The depth that the pull itself sets in motion."""
    afterwards: Entity
    """The fixture, with its moving part both where it was and where it will be."""
    gap: float

    @property
    def handle_width(self) -> float:
        return self.pull.hand.gap


def plan_handle_work(
    mover: Mover, entity: Entity, fixture: Fixture, opening: bool, attempt: int
) -> HandleWork:
    """Raises `ExecutionError` if the arm cannot reach the handle, or cannot follow it all the way."""
    around = mover.around
    touching = {entity.name, *contents_of(entity.name, around.scene)}
    hand = HandState(fixture.gap)
    out = mover.way_out(hand)
    end = fixture.handle_at(1 if opening else 0)
    mover.require_in_workspace(np.array(end.position))
    afterwards = replace(entity, points=np.concatenate([entity.points, moving_part(fixture, end)]))
    failures = []
    for way in handle_ways(entity, fixture, opening, attempt, mover.robot):
        try:
            mover.require_in_workspace(way[0, :3, 3])
            for into in islice(ways_in(way[0], out.postures[0], hand, around, touching), _LANES_TRIED):
                try:
                    pull = _pull(mover, entity, fixture, way, into)
                    approach = route(out, into, hand, around)
                except FailureError as error:
                    failures.append(error)
                else:
                    return HandleWork(approach, pull, partial(_moves_with, fixture), afterwards, fixture.gap)
        except FailureError as error:
            failures.append(error)
    raise failures[0]


def rest_of_carry(carry: Move, joints: Floats) -> Move:
    """What is left of a lid's way, for an arm that has stopped on it in that posture."""
    postures = carry.trajectory.positions
    nearest = int(np.linalg.norm(postures - joints, axis=1).argmin())
    path = np.concatenate([joints[None], postures[nearest + 1 :]])
    return checked(path, carry.hand, carry.around, touching=carry.touching, sets_down=True)


def _pull(mover: Mover, entity: Entity, fixture: Fixture, way: Floats, into: Lane) -> Move:
    start = into.postures[0]
    hand = HandState(_HOLDING * fixture.gap)
    if fixture.kind != "lid":
        return mover.plan_through(start, way[1:], hand, into.touching)

    # A lid is carried like any load.
    assert entity.handle, "it was seen, or there would be no way"
    lid = moving_part(fixture, entity.handle.pose)
    cargo = Cargo.of_points(
        (), lid, lid[:, 2].min() - _LID_THICKNESS, fixture.body.yaw, way[0], stays_upright=True
    )
    hand = replace(hand, cargo=cargo)
    around = mover.around
    lift = way_out(start, hand, around, into.touching)
    # Its place was taught by touch, but a camera that is a little off may see the table higher.
    end = way[-1].copy()
    lowest = transformed(cargo.hull.corners, end)[:, 2].min()
    end[2, 3] += max(0.0, around.table_height - _INTO_TABLE - lowest)
    lowering = next(ways_in(end, start, hand, around, into.touching))
    return route(lift, lowering, hand, around, sets_down=True)


def _moves_with(fixture: Fixture, points: Floats) -> Mask:
    highest = max(fixture.handle_at(fraction).position[2] for fraction in (0, 0.8, 1))
    is_low = points[:, 2] < max(fixture.body.top, highest) + _PART_MARGIN
    is_over = fixture.sweeps(points, _PART_MARGIN) | (fixture.body.depth_of(points) > -_PART_MARGIN)
    return np.asarray(is_low & is_over)
