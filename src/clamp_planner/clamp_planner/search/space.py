"""A task with the analyses that searches share, each made when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

from clamp_planner.search.landmarks import Landmarks
from clamp_planner.search.mutexes import Mutexes
from clamp_planner.search.relaxation import Relaxation
from clamp_planner.task.operators import Plan, cost_of
from clamp_planner.task.task import Task


@dataclass(frozen=True)
class Space:
    task: Task

    @cached_property
    def relaxation(self) -> Relaxation:
        return Relaxation(self.task)

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks(self.task)

    @cached_property
    def mutexes(self) -> Mutexes:
        return Mutexes(self.task)

    @cached_property
    def fewest_steps(self) -> int:
        """No plan has fewer."""
        return self.landmarks.lower_bound(self.task.init)

    def is_proved_best(self, plan: Plan) -> bool:
        return len(plan) == self.fewest_steps and cost_of(plan) <= self.task.cheapest * len(plan)
