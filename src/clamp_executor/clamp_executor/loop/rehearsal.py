"""Finds out, with nothing moving, whether steps can be done, so that what cannot is not begun."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from clamp_core.arrays import Vector3
from clamp_core.errors import ExecutionError
from clamp_core.plan import Step
from clamp_core.scene import TABLE, Relation
from clamp_executor.belief import Belief
from clamp_executor.failures import Fall, PlacingError, is_of_size_or_shape
from clamp_executor.loop.deviation import Hopeless, NoWayYet, failure_of
from clamp_executor.loop.imagination import Imagination
from clamp_executor.loop.remedies import orders_for, under_drawers
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.mover import Mover
from clamp_executor.primitives import Primitives
from clamp_executor.skills import Skill, skill_call
from clamp_executor.skills.outlook import bound_for, held_after, placing_step
from clamp_executor.skills.tabletop import TABLETOP_SKILLS


class Verdict(NamedTuple):
    hindrance: Hopeless | NoWayYet | None = None
    """The first step that fails."""
    falls: Sequence[Fall] = ()
    """If none fails: the things that cannot be set down, and must be let fall."""
    path: tuple[Vector3, ...] = ()
    """If none fails: the tool's way."""


@dataclass
class Rehearsal:
    belief: Belief
    mover: Mover
    hand: Hand
    skills: Mapping[str, Skill]

    def of_plan(self, steps: Sequence[Step]) -> Verdict:
        """Each step must have a grasp, a place and a path on the table as the steps before it leave that."""
        # A fault in the binding comes before any finding.
        for step in steps:
            skill_call(step, self.skills)
        imagination = Imagination(self.belief, self.mover, self.hand, self.skills)
        if hopeless := self._hopeless(steps, imagination):
            return Verdict(hopeless)
        if buried := under_drawers(steps, self.belief.scene, dict(self.mover.workspace.fixtures)):
            return Verdict(buried)
        for index in range(len(steps)):
            before = imagination.branch()
            try:
                imagination.do_first(steps[index:])
            except ExecutionError as error:
                return Verdict(self._explained(error, before, steps[index:]))
        return Verdict(falls=imagination.falls, path=imagination.path())

    def of_next_step(self, steps: Sequence[Step], primitives: Primitives) -> NoWayYet | None:
        """Plans a pick that comes next, from the latest look. The pick then uses what is found."""
        skill, arguments = skill_call(steps[0], self.skills)
        is_seen = all(map(primitives.is_obj_visible, arguments)) and self.belief.stale.isdisjoint(arguments)
        if skill is not TABLETOP_SKILLS["pick"] or self.belief.load or not is_seen:
            return None
        primitives.bound_for = bound_for(steps, None, self.skills)
        try:
            primitives.rehearse_pick(*arguments)
        except ExecutionError as error:
            return NoWayYet(steps[0], failure_of(error, steps[0]))
        return None

    def _hopeless(self, steps: Sequence[Step], imagination: Imagination) -> Hopeless | None:
        """The checks of sizes and shapes are quick, and say more than a search that finds nothing."""
        for step in steps:
            try:
                imagination.check(step)
            except ExecutionError as error:
                return Hopeless(step, failure_of(error, step))
        return None

    def _explained(self, error: ExecutionError, before: Imagination, steps: Sequence[Step]) -> NoWayYet:
        step = steps[0]
        failure = failure_of(error, step)
        hindrance = NoWayYet(step, failure)
        thing = before.scene.held or held_after(step)
        if thing and isinstance(error, PlacingError):
            # Another place may do.
            hindrance = replace(hindrance, step=placing_step(thing, steps))
        if orders := orders_for(failure, before, steps, self.mover.robot):
            return replace(hindrance, handle_first=tuple(orders))

        # On the open table, it can be grasped in ways that were not possible where it was.
        is_at_placing = bool(before.scene.held) or isinstance(error, PlacingError)
        was_on_table = Relation("on", thing or "", TABLE) in self.belief.scene.relations
        if thing and is_at_placing and not (was_on_table or is_of_size_or_shape(failure)):
            return replace(hindrance, regrasp=thing)
        return hindrance
