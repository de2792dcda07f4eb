"""One request in PDDL terms: what is true, what is wanted, and which rules are in force."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from clamp_core.plan import PlanRequest
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.questions import Asker
from clamp_planner.pddl.model import Domain, Formula, Problem, Rule, conjuncts

if TYPE_CHECKING:
    from clamp_planner.binding.from_scene import BoundScene
    from clamp_planner.binding.schema import Binding
    from clamp_planner.decode.prompt import Briefing
    from clamp_planner.models.protocol import Prompt


@dataclass(frozen=True)
class Situation:
    """What the stages of the planner hand to each other."""

    request: PlanRequest
    domain: Domain
    binding: Binding | None
    bound_scene: BoundScene | None
    """The request's scene, if it has one."""
    vocabulary: Vocabulary
    asker: Asker
    problem: Problem
    """What is to be solved. It has no goal while that is still to be read from the instruction."""
    asked: tuple[Formula, ...] = ()
    """The parts of the goal that the answer reports. The problem's goal may ask to close up as well."""
    stop_when: Formula | None = None
    """The plan is cut off once this holds."""
    is_open: bool = False
    """The instruction leaves a choice to common sense."""
    remark: str = ""
    """It goes before the goal, where that is put in words."""

    def with_goal(self, goal: Formula) -> Situation:
        return replace(self, problem=replace(self.problem, goal=goal), asked=tuple(conjuncts(goal)))

    def with_rules(self, rules: Iterable[Rule]) -> Situation:
        """A replan hands back the rules of the last answer, so some may be here already."""
        added = (rule for rule in (*self.problem.rules, *rules) if rule not in self.domain.rules)
        return replace(self, problem=replace(self.problem, rules=tuple(dict.fromkeys(added))))

    @property
    def prompt(self) -> Prompt:
        return self.briefing.prompt

    @property
    def briefing(self) -> Briefing:
        """What the model is told. The scene's image comes before the request's own."""
        from clamp_planner.decode.prompt import briefing_for

        request = self.request
        image = request.image
        if request.scene and request.scene.image is not None:
            image = request.scene.image
        briefing = briefing_for(self.domain, self.binding, self.problem, request.instruction, image)
        return briefing._replace(is_open=self.is_open)
