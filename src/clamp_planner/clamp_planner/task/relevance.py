"""Relevance analysis: the operators that can help to reach the goal, and the facts that they depend on."""

from collections.abc import Iterator
from dataclasses import replace

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import Condition, GroundLiteral, State
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task


def relevant_part(task: Task) -> Task:
    """A task that has a plan if this one has. Each of its plans is one here too, by the operators' indices.

    States that differ only in facts that nothing reads become one. With rules or numbers, all is kept.
    """
    if task.monitors or task.numbers:
        return task
    wanted, helpful = _wanted_and_helpful(task)
    read = frozenset(fact for fact, _ in wanted)
    operators: dict[object, Operator] = {}
    for op in sorted(helpful, key=lambda op: (op.cost, op.index)):
        checkpoint()
        part = _restricted(op, read)
        # Of operators that have become alike, the cheapest is enough.
        operators.setdefault((part.precondition, part.adds, part.deletes, part.conditional), part)
    return replace(
        task,
        operators=sorted(operators.values(), key=lambda op: op.index),
        strata=[[derivation for derivation in stratum if derivation.fact in read] for stratum in task.strata],
        basic_init=task.basic_init & read,
    )


def _wanted_and_helpful(task: Task) -> tuple[set[GroundLiteral], set[Operator]]:
    """The literals that the goal may call for, working backwards, and the operators that may give one."""
    bodies = {derivation.fact: derivation.body for stratum in task.strata for derivation in stratum}
    wanted: set[GroundLiteral] = set()
    helpful: set[Operator] = set()
    pending = list(task.goal.literals())
    while pending:
        checkpoint()
        fact, value = pending.pop()
        if (fact, value) in wanted:
            continue
        wanted.add((fact, value))
        if fact in bodies:
            pending += [(used, sign == value) for used, sign in bodies[fact].literals()]
        for op in task.achievers.get((fact, value), ()):
            if op not in helpful:
                helpful.add(op)
                pending += op.precondition.literals()
                pending += [part for effect in op.conditional for part in _either_way(effect.condition)]
    return wanted, helpful


def _either_way(condition: Condition) -> Iterator[GroundLiteral]:
    """A conditional effect may have to be brought about, or avoided."""
    for fact in condition.occurrences():
        yield from ((fact, True), (fact, False))


def _restricted(op: Operator, read: State) -> Operator:
    effects = (
        effect._replace(adds=effect.adds & read, deletes=effect.deletes & read) for effect in op.conditional
    )
    conditional = tuple(effect for effect in effects if effect.adds or effect.deletes)
    return replace(op, adds=op.adds & read, deletes=op.deletes & read, conditional=conditional)
