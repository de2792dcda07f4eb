"""Looks at the table, with the arm in view, and keeps the belief up to date."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.protocols import Perceiver
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.failures import MAX_STOPS
from clamp_executor.looking.eyes import Eyes, has_gone
from clamp_executor.looking.news import shows_something_new
from clamp_executor.looking.sight_points import points_of, whole_table
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.watch import IntrusionError
from clamp_executor.permission import Permission
from clamp_executor.records.writing import Record


class Observer:
    """The looks of one task. The arm moves aside only as far as each needs, and only with permission.

    Args:
        phrases: What each look asks perception to match.
        record: Each look is written to it.
        permission: It is withdrawn when a look shows something new.
    """

    def __init__(
        self,
        perceiver: Perceiver,
        mover: Mover,
        hand: Hand,
        belief: Belief,
        phrases: Sequence[str],
        record: Record,
        permission: Permission | None = None,
    ) -> None:
        self.eyes = Eyes(perceiver, mover, phrases)
        self._mover = mover
        self._hand = hand
        self._belief = belief
        self._record = record
        self._permission = permission or Permission()
        self._last_look: Scene | None = None
        """What a look is compared with, to tell whether it shows something new."""
        self.in_view: set[str] = set()
        """The entities that the last look itself showed. The rest of its scene is remembered."""

    @property
    def hides_some_of_table(self) -> bool:
        return self._is_in_the_way(self._whole_table())

    def glance(self) -> Scene | None:
        """A task's first look, for which nothing moves. None if no table is in view.

        If the arm hides none of the table, this is a clear look, and the belief `is_current`. If not, the
        belief's scene is left as it is.
        """
        self._check_hand()
        may_be_clear = not self._hand.has_unfinished_grip
        is_at_viewing_pose = may_be_clear and self._mover.is_at_viewing_pose
        seen = self.eyes.see() if is_at_viewing_pose else self.eyes.try_to_see()
        if seen is None:
            self._belief.go_blind(self._mover.arm.limits.table_height)
            return None
        scene = self._belief.glimpse(seen, self.eyes.robot_solids())
        if is_at_viewing_pose or (may_be_clear and not self.hides_some_of_table):
            scene = self._belief.update(seen, self.eyes.robot_solids())
        self._note(scene, seen)
        return scene

    def look(self) -> Scene:
        """See the whole table."""
        self._look(self._whole_table, is_clear=True)
        return self._make_sure_of(self._belief.behind_arm)

    def look_at_all_things(self) -> Scene:
        """See every entity that is known."""
        names = [entity.name for entity in self._belief.scene.entities]
        self._look(partial(self._points_of, names), is_clear=True)
        return self._make_sure_of(names)

    def look_at(self, names: Collection[str], onward: str | None = None) -> Scene:
        """See those entities and every fixture. Of the rest, what the arm hides is taken to be as it was.

        `onward` is the entity that the arm goes to next, which decides the side that it moves to.
        """
        target = self._belief.scene.entity(onward or "")
        position = np.array([*target.position[:2], target.top]) if target else None
        self._look(partial(self._points_of, names), is_clear=False, onward=position)
        return self.look() if self._belief.doubted else self._make_sure_of(names)

    def look_from_here(self) -> Scene:
        """Nothing moves. If something has stopped the arm, it is first given some time to go away."""
        self._check_hand()
        belief = self._belief
        if belief.intruder is None:
            seen = self.eyes.try_to_see()
        else:
            self._permission.withdraw()
            seen, view = self.eyes.wait_until_gone(belief.intruder)
            belief.review_intruder(view)

        if seen and not belief.is_current:
            self._note(belief.glimpse(seen, self.eyes.robot_solids()), seen)
        elif seen and (self.eyes.are_fixed or self._mover.is_at_viewing_pose):
            self._take_in(seen, is_clear=False)
        else:
            # Close to its work, a camera on the wrist shows too little to go by.
            belief.stale = {entity.name for entity in belief.scene.entities}
        return belief.scene

    def get_ready_to_move(self) -> None:
        """Look, if the arm was stopped, and ask, if it may not move. Raises `NotApprovedError`."""
        if self._belief.intruder is not None:
            self.look_from_here()
        while not self._permission.may_move:
            self._permission.ask(self._permission.next_motion)
            self.look_from_here()

    def wait_for_clear_way(self) -> None:
        """After a stop with a lid in the fingers, from where no look would make sense of the fixture.

        Raises `IntrusionError` if what stopped the arm does not go away.
        """
        intruder = self._belief.intruder
        assert intruder is not None, "it is called after a stop"
        self._permission.withdraw()
        _, view = self.eyes.wait_until_gone(intruder)
        self._belief.review_intruder(view)
        if not has_gone(intruder, view):
            raise IntrusionError(intruder)
        if not self._permission.may_move:
            self._permission.ask(self._permission.next_motion)

    def move_watchfully(self, motion: Callable[[], None]) -> None:
        """Call `motion` once the arm may move, and again whenever something has stopped it."""
        for stops in range(1, MAX_STOPS + 1):
            self.get_ready_to_move()
            try:
                motion()
            except IntrusionError:
                if stops == MAX_STOPS:
                    raise
            else:
                return

    def _look(self, needed: Callable[[], Floats], is_clear: bool, onward: Floats | None = None) -> None:
        """`needed` gives the points to show. A look on the way aside may change them."""

        def move_aside() -> None:
            self._hand.finish_grip()
            self._hand.check_load()
            if self.eyes.are_fixed:
                self._mover.show(needed(), onward)
            else:
                self._mover.go_to_viewing_pose()

        self._check_hand()
        if self._hand.has_unfinished_grip or self._is_in_the_way(needed()):
            self.move_watchfully(move_aside)
            self._hand.check_load()
        self._take_in(self.eyes.see(), is_clear)

    def _make_sure_of(self, names: Collection[str]) -> Scene:
        """What lies at the very edge of the arm's shade at its viewing pose may show only from there."""
        if not (self._belief.behind_arm.isdisjoint(names) or self._mover.is_at_viewing_pose):
            self.move_watchfully(self._mover.go_to_viewing_pose)
            self._hand.check_load()
            self._take_in(self.eyes.see(), is_clear=True)
        return self._belief.scene

    def _check_hand(self) -> None:
        self._hand.require_known_contents()
        if not self._hand.has_unfinished_grip:
            self._hand.check_load()

    def _is_in_the_way(self, points: Floats) -> bool:
        return self._mover.hides(points) if self.eyes.are_fixed else not self._mover.is_at_viewing_pose

    def _take_in(self, seen: Scene, is_clear: bool) -> None:
        # No look shows more than one from there, however near the gripper is to a wrist camera's lens.
        is_clear = is_clear or self._mover.is_at_viewing_pose
        was_current = self._belief.is_current
        if was_current:
            # This has what the arm has moved since where it now lies.
            self._last_look = self._belief.scene
        scene = self._belief.update(seen, self.eyes.robot_solids(), is_clear)
        self._note(scene, seen, was_unhindered=was_current)

    def _note(self, scene: Scene, seen: Scene, was_unhindered: bool = True) -> None:
        """Record a look, and withdraw the permission if it shows something new."""
        self._record.look(scene, self._mover.arm.take_trail())
        self.in_view = {entity.name for entity in seen.entities}
        before = self._last_look if self._permission.is_needed else None
        if before and shows_something_new(before, scene, self._mover.arm.limits.tool_box, was_unhindered):
            self._permission.withdraw()
        # The belief fills in the depth behind the arm, at first from an earlier task.
        self._last_look = replace(scene, view=seen.view)

    def _whole_table(self) -> Floats:
        return whole_table(self._belief, self._mover.workspace)

    def _points_of(self, names: Collection[str]) -> Floats:
        return points_of(names, self._belief, self._mover.workspace)
