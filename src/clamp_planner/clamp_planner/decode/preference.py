"""For an open request, a plan that puts each thing in its most sensible place, however long that takes.

The shortest plan would never open a fridge for the milk while a bin stands open.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from clamp_planner.decode.sense import Gist, Sense
from clamp_planner.search.shorten import shortened
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import tidied
from clamp_planner.search.witness import NoWitness, any_plan
from clamp_planner.task.condition import Condition, all_of
from clamp_planner.task.operators import Plan
from clamp_planner.task.task import Task


class Preferences:
    """The model's likings among the alternatives of each `or` in the goal. Making them runs no model."""

    def __init__(self, task: Task, sense: Sense) -> None:
        self._task = task
        self._sense = sense
        unmet = (choice for choice in task.goal.choices if not any(part.holds(task.init) for part in choice))
        self._choices = [gists for gists in map(self._gists, unmet) if len(set(gists.values())) > 1]
        for gists in self._choices:
            sense.expect(list(gists.values()))

    def plan(self) -> Plan | None:
        """A tidy plan that meets each `or` by its favourite, if there are any and a plan is quickly found."""
        if not self._choices:
            return None
        task = self._task
        space = SearchSpace(replace(task, goal=all_of([task.goal, *map(self._favourite, self._choices)])))
        plan = any_plan(space, patient=False)
        return None if isinstance(plan, NoWitness) else tidied(task, shortened(space, plan), task.init)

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
