"""Which look the loop takes when. Each is reported as it begins."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from clamp_core.plan import Step
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.loop.deviation import Setback, Stopped
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.mover import Mover
from clamp_executor.observer import Observer
from clamp_executor.skills import Skill, skill_call


@dataclass
class Looks:
    observer: Observer
    belief: Belief
    mover: Mover
    hand: Hand
    skills: Mapping[str, Skill]
    report: Callable[[], None]

    def glance(self) -> Scene | None:
        self.report()
        return self.observer.glance()

    def from_here(self) -> Scene:
        self.report()
        return self.observer.look_from_here()

    def at_whole_table(self) -> Scene:
        self.report()
        return self.observer.look()

    def before_step(self, step: Step) -> None:
        """A user's skill may ask about any thing, so none may be only remembered."""
        skill, _ = skill_call(step, self.skills)
        if self.belief.stale and not skill.needs_only_its_arguments:
            self.report()
            self.observer.look_at_all_things()

    def after_step(self, step: Step, failed: Setback | None, following: Step | None) -> Scene:
        """This look is part of the step, and so is not reported."""
        if isinstance(failed, Stopped):
            return self.observer.look_from_here()
        if failed:
            scene = self.observer.look()
        elif following:
            return self._between(step, following)
        else:
            if self.belief.load:
                self.observer.move_watchfully(self.mover.lift_clear)
            scene = self.observer.look_at_all_things()
        self.hand.open_if_empty()
        return scene

    def _between(self, done: Step, following: Step) -> Scene:
        """It must show what one step has done, and what the next works on."""
        skill, given = skill_call(following, self.skills)
        scene = self.belief.scene
        onward = next((name for name in given if name != scene.held), None)
        if not skill.needs_only_its_arguments:
            return self.observer.look_at([entity.name for entity in scene.entities], onward)
        # The fingers tell of a grasp, and a load's place need show only in part.
        needed = set() if self.belief.load else {*done.arguments, *given}
        return self.observer.look_at(needed, onward)
