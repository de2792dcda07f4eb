"""A task with the analyses that searches share, each made when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

from clamp_planner.search.landmarks import Landmarks
from clamp_planner.search.mutexes import Mutexes
from clamp_planner.search.relaxation import Relaxation
from clamp_planner.task.operators import Plan, cost_of
from clamp_planner.task.task import Task

_NODE_OVERHEAD = 100


@dataclass(frozen=True)
class SearchSpace:
    """The state space that the searches explore. Making one costs nothing until an analysis is used."""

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
        """A lower bound on the length of any plan."""
        return self.landmarks.lower_bound(self.task.init)

    def nodes_for(self, work: int, overhead: int = _NODE_OVERHEAD) -> int:
        """Returns the cap in nodes that so much work pays for. Both arguments are in units of `Task.size`."""
        return work // (self.task.size + overhead)

    def is_proved_best(self, plan: Plan) -> bool:
        """Whether the plan meets the lower bounds on both length and cost."""
        return len(plan) == self.fewest_steps and cost_of(plan) <= self.task.cheapest * len(plan)
