"""The guide that needs no training: it counts completions, and so favours short plans."""

import math
from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.interrupt import checkpoint
from clamp_planner.search.admission import Admission
from clamp_planner.search.graph import StateGraph
from clamp_planner.task.condition import State
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task


class CountGuide:
    """Each of the task's N ground actions, and stopping, weighs 1 / (N + 1). Serves one task."""

    def __init__(self, task: Task) -> None:
        self._log_weight = -math.log(len(task.operators) + 1)
        self._completions: list[dict[State, float]] = []

    def log_ratios(self, position: Admission, operators: Sequence[Operator]) -> Floats:
        if position.graph:
            weights = self._within(position.graph, position.steps_left - 1)
            successors = (position.task.apply(op, position.state) for op in operators)
            return np.array([weights.get(successor, -math.inf) for successor in successors])
        # One repaired witness stands for all completions; an action without one ranks with the worst.
        lengths = [None if (plan := position.repaired(op)) is None else len(plan) for op in operators]
        longest = max((length for length in lengths if length is not None), default=0)
        return np.array([((longest if n is None else n) + 1) * self._log_weight for n in lengths])

    def _within(self, graph: StateGraph, steps: int) -> dict[State, float]:
        """The log of the total weight of each state's completions of at most `steps` steps."""
        stopping = {state: self._log_weight for state, distance in graph.distance.items() if distance == 0}
        tables = self._completions
        if not tables:
            tables.append(stopping)
        # Once a table repeats, so do all later ones; a generous horizon then costs nothing more.
        while len(tables) <= steps and (len(tables) < 2 or tables[-1] != tables[-2]):
            checkpoint()
            table = dict(stopping)
            for state, edges in graph.edges.items():
                if onward := [tables[-1][successor] for _, successor in edges if successor in tables[-1]]:
                    table[state] = self._log_weight + float(np.logaddexp.reduce(onward))
            tables.append(table)
        return tables[min(steps, len(tables) - 1)]
