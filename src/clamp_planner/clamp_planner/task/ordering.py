"""Makes a task reach parts of its goal in a given order."""

from collections.abc import Sequence
from dataclasses import replace

from clamp_planner.task.condition import Condition, all_of
from clamp_planner.task.task import Operator, Task


def in_order(task: Task, stages: Sequence[Condition]) -> Task:
    """An operator that helps a stage may be used only while the stages before it hold."""
    gates = [(_facts(stage), all_of(stages[:index])) for index, stage in enumerate(stages) if index]

    def gated(op: Operator) -> Operator:
        adds = op.adds.union(*(effect.adds for effect in op.conditional))
        earlier = [gate for facts, gate in gates if not facts.isdisjoint(adds)]
        return replace(op, precondition=all_of([op.precondition, *earlier])) if earlier else op

    return replace(task, operators=[gated(op) for op in task.operators]) if gates else task


def _facts(condition: Condition) -> frozenset[int]:
    return condition.true.union(*(_facts(option) for choice in condition.choices for option in choice))
