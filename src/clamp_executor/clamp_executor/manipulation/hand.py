"""Takes hold of things and handles, and lets go of them."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import replace

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Fixture
from clamp_core.errors import ExecutionError
from clamp_core.scene import TABLE, Entity, Relation
from clamp_executor.belief import Belief, Load
from clamp_executor.displacement import moved
from clamp_executor.failures import MAX_STOPS, FailureError, Fall, HalfDone, MissedGrasp, Slipped, in_cm
from clamp_executor.manipulation.articulation import require_free_to_move, require_handle_seen
from clamp_executor.manipulation.destination import Destination
from clamp_executor.manipulation.feasibility import require_plausible
from clamp_executor.manipulation.grasps import GraspProposer
from clamp_executor.manipulation.handles import HandleWork, plan_handle_work, rest_of_carry
from clamp_executor.manipulation.own_moves import (
    landing_of,
    plan_push,
    plan_turn,
    require_room_to_open,
    width_between_fingers,
)
from clamp_executor.manipulation.site import SHORT_FALL, release_opening
from clamp_executor.manipulation.transfer import Pick, Placing, plan_pick, plan_placing
from clamp_executor.motion.cargo import Cargo, HandState
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.watch import IntrusionError

# Fingers that are this near to shut, or to wide open, hold nothing.
_EMPTY_GAP = 0.002
_NEARLY_OPEN = 0.003
_SPOTS_REMEMBERED = 2
_SLENDER = 2.0


class Hand:
    """Picks, places and works handles, and tells the belief what it holds.

    It remembers what has failed, so that a retry differs.
    """

    def __init__(self, mover: Mover, belief: Belief, grasps: GraspProposer) -> None:
        self._mover = mover
        self._arm = mover.arm
        self._belief = belief
        self._grasps = grasps
        self._empty_gap = float(mover.robot.hand.gaps[0]) + _EMPTY_GAP
        self._max_gap = mover.robot.hand.max_gap
        self._knows_what_it_holds = False
        self._unfinished_grip: float | None = None
        self._rehearsed: tuple[Pick, str] | None = None
        self._placing: Placing | None = None
        self._misses: Counter[str] = Counter()
        self._spots_tried: dict[Relation, deque[Floats]] = defaultdict(
            lambda: deque(maxlen=_SPOTS_REMEMBERED)
        )
        self.before_fall: Callable[[Fall], None] = lambda _: None
        """Is called before the arm takes a load to where it will fall far. It may raise."""

    def imagined(self, mover: Mover, belief: Belief) -> "Hand":
        """A copy for that mover and belief. What it does and learns leaves this one as it is."""
        other = copy(self)
        other._mover = mover
        other._arm = mover.arm
        other._belief = belief
        other._misses = self._misses.copy()
        other._spots_tried = deepcopy(self._spots_tried)
        return other

    def rehearse_pick(self, entity: Entity, destination: Destination | None) -> Pick:
        """Plan a pick, with a grasp that suits the destination. Nothing moves."""
        require_plausible(entity)
        if self._rehearsed:
            pick, bound_for = self._rehearsed
            is_same_scene = pick.move.around.scene is self._mover.around.scene
            if is_same_scene and (pick.load.entity.name, bound_for) == (entity.name, str(destination)):
                return pick
        tried = self._spots_tried[destination.relation_of(entity.name)] if destination else ()
        pick = plan_pick(self._mover, entity, self._grasps, self._misses[entity.name], destination, tried)
        self._rehearsed = pick, str(destination)
        return pick

    def pick(self, entity: Entity, destination: Destination | None = None) -> None:
        """Bring the fingers around the entity, and close them on it."""
        pick = self.rehearse_pick(entity, destination)
        self._rehearsed = None
        self._arm.grip(pick.move.hand.gap)
        self._mover.follow(pick.move)
        self._placing = pick.placing
        self._take_hold(pick.load, pick.cargo, pick.width)

    def grip(self, entity: Entity) -> None:
        """Close the fingers on the entity, from where they are."""
        around = self._mover.around
        tool = self._arm.tool_pose()
        gap = self._arm.finger_gap()
        width = width_between_fingers(entity, around, tool, gap)
        cargo = Cargo.of_entity(
            entity, around.body_of(entity), around.underside_of(entity), around.scene, tool
        )
        self._placing = None
        self._take_hold(Load(entity, tool, gap), cargo, width)

    def release(self) -> None:
        """Open the fingers where they are."""
        load = self._belief.load
        around = self._mover.around
        tool = self._arm.tool_pose()
        gap = load.release_gap if load else self._max_gap
        require_room_to_open(around, tool, (self._arm.finger_gap(), gap), self._mover.hand.carried)
        if load is None:
            self._grip(gap)
            return
        resting, relation, fall = landing_of(load, around, tool)
        if fall > SHORT_FALL:
            if relation.kind != "in":
                raise ExecutionError(f"{resting.name} would fall {in_cm(fall)}. Lower it first.")
            self.before_fall(Fall(resting.name, relation.target, fall))
        self._let_go(load, relation, resting)

    def push(self, entity: Entity, target: Floats) -> None:
        require_plausible(entity)
        push = plan_push(self._mover, entity, target)
        self._grip(0)
        self._mover.follow(push.approach)
        self._mover.follow(push.stroke, push.moves)
        self._belief.expect(Relation("on", entity.name, TABLE), push.afterwards)

    def turn(self, entity: Entity, angle: float) -> None:
        """Take hold of it from above, turn it where it stands, and let go."""
        pick = self.rehearse_pick(entity, None)
        self._rehearsed = None
        twist = plan_turn(self._mover, pick, angle)
        self._arm.grip(pick.move.hand.gap)
        self._mover.follow(pick.move)
        # If this is cut short, the arm must not leave with a knob in its fingers.
        self._knows_what_it_holds = False
        self._arm.close_on(max(pick.width, self._empty_gap))
        if self._is_shut():
            self._let_go_of_handle(pick.move.hand.gap)
            raise FailureError(MissedGrasp(entity.name))
        try:
            self._mover.follow(twist)
        except ExecutionError as error:
            self._let_go_of_handle(pick.move.hand.gap)
            raise FailureError(
                HalfDone(f"{error}, so {entity.name} may be partly turned. Check it")
            ) from error
        self._let_go_of_handle(pick.move.hand.gap)
        whole = self._belief.scene.entity(entity.name) or entity
        self._belief.expect_shape(moved(whole, np.array([*whole.position[:2], whole.bottom]), angle))

    def place(self, where: Destination) -> None:
        load = self._belief.load
        assert load, "a thing is picked before it is placed"
        if where.base:
            require_plausible(where.base)
        relation = where.relation_of(load.entity.name)
        # A second try at the same place means that the first spot was no good.
        tried = self._spots_tried[relation]
        placing = plan_placing(self._mover, load, where, tried, self._placing)
        if placing.release.fall > SHORT_FALL:
            # A slender thing may topple if it is put down to be grasped anew.
            length, _, height = load.entity.extent
            is_avoidable = load.is_held_askew and height < _SLENDER * length
            self.before_fall(Fall(load.entity.name, relation.target, placing.release.fall, is_avoidable))
        self._mover.follow(placing.move)
        if self._is_shut():
            raise FailureError(Slipped(load.entity.name))
        tried.append(np.array(placing.release.entity.position[:2]))
        self._let_go(replace(load, release_gap=placing.release.gap), relation, placing.release.entity)

    def reach_for_handle(self, entity: Entity, fixture: Fixture, opening: bool) -> HandleWork:
        """Check the whole of opening or shutting a fixture, and bring the open fingers around its handle."""
        require_plausible(entity)
        require_handle_seen(entity)
        require_free_to_move(entity.name, fixture, self._belief.scene, opening)
        work = plan_handle_work(self._mover, entity, fixture, opening, self._misses[entity.name])
        self._arm.grip(fixture.gap)
        self._mover.follow(work.approach)
        self._misses[entity.name] += 1
        return work

    def move_handle(self, work: HandleWork, wait_for_clear_way: Callable[[], None]) -> None:
        """Close the fingers on the handle, take it along its way, and let go.

        If something stops the arm while it carries a lid, it goes on once `wait_for_clear_way` returns.
        """
        name = work.afterwards.name
        handle = f"the handle of {name}"
        # If this is cut short, the arm must not leave with the handle in its fingers.
        self._knows_what_it_holds = False
        self._arm.close_on(work.handle_width)
        if self._is_shut():
            raise FailureError(MissedGrasp(handle))
        self._belief.expect_shape(work.afterwards)
        self._pull(work, wait_for_clear_way)
        if self._is_shut():
            raise FailureError(Slipped(handle))
        self._let_go_of_handle(work.gap)
        del self._misses[name]

    def require_known_contents(self) -> None:
        """Raises `ExecutionError` if the fingers may hold something that this process did not pick up."""
        gap = self._arm.finger_gap()
        if not self._knows_what_it_holds and self._is_half_open(gap):
            raise ExecutionError(
                f"The fingers are {1000 * gap:.0f} mm apart, and may hold something. "
                "Put a hand under it, and run 'clamp reset --open-gripper'."
            )
        self._knows_what_it_holds = True

    @property
    def has_unfinished_grip(self) -> bool:
        """An interrupted grip may have stopped half way, with the object neither held nor free."""
        return self._unfinished_grip is not None

    def finish_grip(self) -> None:
        if self._unfinished_grip is not None:
            self._grip(self._unfinished_grip)

    def check_load(self) -> None:
        """Notice if the load has slipped out, or if someone has opened the fingers."""
        load = self._belief.load
        if load and not self._empty_gap < self._arm.finger_gap() < load.release_gap - _EMPTY_GAP:
            self._belief.load = None

    def open_if_empty(self) -> None:
        """An empty hand is left wide open, so that after a restart any other gap means a load."""
        if self._belief.load or not self._is_half_open(self._arm.finger_gap()):
            return
        if self._mover.around.checker(HandState(self._max_gap)).is_free(self._arm.joints()):
            self._arm.grip(self._max_gap)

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

    def _take_hold(self, load: Load, cargo: Cargo, width: float) -> None:
        name = load.entity.name
        self._misses[name] += 1
        # It counts as held from here on, in case the grip is cut short.
        self._belief.load = replace(load, release_gap=self._arm.finger_gap())
        self._mover.cargo = cargo
        self._belief.expect(Relation("held", name))
        self._unfinished_grip = 0
        self._arm.close_on(max(width, self._empty_gap))
        self._unfinished_grip = None
        if self._is_shut():
            raise FailureError(MissedGrasp(name))
        release_gap = min(
            self._arm.finger_gap() + release_opening(load.entity, self._mover.robot), self._max_gap
        )
        self._belief.load = replace(load, release_gap=release_gap)

    def _let_go(self, load: Load, relation: Relation, resting: Entity) -> None:
        self._mover.touching = self._mover.hand.carried
        self._belief.load = None
        self._belief.expect(relation, resting)
        del self._misses[load.entity.name]
        self._grip(load.release_gap)

    def _pull(self, work: HandleWork, wait_for_clear_way: Callable[[], None]) -> None:
        pull = work.pull
        for stops in range(1, MAX_STOPS + 1):
            try:
                self._mover.follow(pull, work.expected)
                return
            except IntrusionError:
                # A drawer or a door stays where it is let go. A lid would fall.
                if not pull.hand.cargo:
                    self._let_go_of_handle(work.gap)
                    raise
                if stops == MAX_STOPS:
                    raise
            except ExecutionError:
                # It may have come to its stop sooner than was thought.
                if not pull.hand.cargo:
                    self._let_go_of_handle(work.gap)
                raise
            wait_for_clear_way()
            pull = rest_of_carry(pull, self._arm.joints())

    def _let_go_of_handle(self, gap: float) -> None:
        self._arm.grip(gap)
        self._knows_what_it_holds = True

    def _grip(self, width: float) -> None:
        self._unfinished_grip = width
        self._arm.grip(width)
        self._unfinished_grip = None

    def _is_shut(self) -> bool:
        return self._arm.finger_gap() < self._empty_gap

    def _is_half_open(self, gap: float) -> bool:
        return self._empty_gap < gap < self._max_gap - _NEARLY_OPEN
