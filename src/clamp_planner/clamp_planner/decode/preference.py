"""A plan that puts each thing in its most sensible place, for decoding to start from.

The shortest plan would never open a fridge for the milk while a bin stands open.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from clamp_planner.decode.sense import Gist, Sense
from clamp_planner.search.best_first import greedy_search
from clamp_planner.search.shorten import shortened
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import Condition, all_of
from clamp_planner.task.operators import Plan
from clamp_planner.task.task import Task

# In the units of `SearchSpace.nodes_for`.
_SEARCH_WORK = 200_000
_FEWEST_NODES = 50


class Preferences:
    """The model's likings among the alternatives of each `or` in the goal. Making them runs no model."""

    def __init__(self, task: Task, sense: Sense) -> None:
        self._task = task
        self._sense = sense
        unmet = (choice for choice in task.goal.choices if not any(part.holds(task.init) for part in choice))
        self._choices = [gists for gists in map(self._gists, unmet) if len(set(gists.values())) > 1]
        for gists in self._choices:
            sense.expect(list(gists.values()))

    @property
    def exist(self) -> bool:
        """Whether the goal has alternatives that sense can tell apart."""
        return bool(self._choices)

    def plan(self) -> Plan | None:
        """A tidy plan that meets each `or` by the model's favourite, if one is quickly found."""
        task = self._task
        space = SearchSpace(replace(task, goal=all_of([task.goal, *map(self._favourite, self._choices)])))
        plan = greedy_search(
            space, task.init, space.task.goal, _FEWEST_NODES + space.nodes_for(_SEARCH_WORK)
        ).plan
        return None if plan is None else tidied(task, shortened(space, plan), task.init)

    def _favourite(self, gists: Mapping[Condition, Gist]) -> Condition:
        scores = self._sense.compare(list(gists.values()))
        return max(gists, key=lambda alternative: scores[gists[alternative]])

    def _gists(self, alternatives: Sequence[Condition]) -> dict[Condition, Gist]:
        """An alternative is judged by a step that makes it true."""
        achievers = self._task.achievers
        gists = {}
        for alternative in alternatives:
            steps = (op.step for fact in sorted(alternative.true) for op in achievers.get((fact, True), ()))
            placing = next((step for step in steps if len(step.arguments) > 1), None)
            if placing and self._sense.can_judge(placing):
                gists[alternative] = self._sense.gist(placing)
        return gists
