"""A ground task, and the easier ones that keep only some of its goals and rules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from clamp_core.plan import Step
from clamp_planner.pddl.model import TRUE, And, Domain, Formula, Problem, conjuncts
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.bans import Bans
from clamp_planner.task.grounding import Grounding
from clamp_planner.task.monitors import Monitor
from clamp_planner.task.rules import monitors_after, under_rules


class GroundProblem:
    """A problem, ground and ready for the search.

    `history` is the steps already taken, which the rules remember. `bans` are the actions to leave out.
    A problem past the limits of size raises `LimitError`.
    """

    def __init__(
        self, domain: Domain, problem: Problem, history: Sequence[Step] = (), bans: Bans | None = None
    ) -> None:
        self.grounding = Grounding(domain, problem)
        self.bans = bans or Bans()
        self.goals = conjuncts(problem.goal or TRUE)
        """The parts of the goal, all of which must hold."""
        self.monitors = monitors_after(self.grounding, history)
        task = self.grounding.task
        allowed = [op for op in task.operators if not self.bans.against(op.action, op.arguments)]
        self.without_rules = SearchSpace(replace(task, operators=allowed))
        """With every goal and no rule."""

    @cached_property
    def space(self) -> SearchSpace:
        """The task with every goal and every rule."""
        return self.restricted_to(self.goals, self.monitors)

    def restricted_to(self, goals: Sequence[Formula], monitors: Sequence[Monitor]) -> SearchSpace:
        """Returns the task with only some of `self.goals` and `self.monitors`."""
        if len(goals) == len(self.goals) and not monitors:
            return self.without_rules
        task = replace(self.without_rules.task, goal=self.grounding.condition(And(tuple(goals))))
        return SearchSpace(under_rules(task, self.grounding, monitors))
