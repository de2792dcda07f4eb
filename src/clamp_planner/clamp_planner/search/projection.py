"""Proves a task impossible by looking only at the few objects that matter.

Forgetting every other fact only allows more, so if no plan exists in this small view, none exists at all.
"""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import replace

from clamp_core.interrupt import checkpoint
from clamp_planner.search.space import Space
from clamp_planner.task.condition import ALWAYS, Condition, State, all_of, literal
from clamp_planner.task.monitors import BROKEN, Monitor, Monitors
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task

_MAX_OBJECTS = 8
_MAX_STEPS = 30_000


def impossible_in_view(space: Space, goal: Condition) -> bool:
    """`goal` is a part of the task's goal."""
    task = space.task
    estimate = space.relaxation.estimate(task.init, goal)
    objects = _objects(task, [goal]).union(*(op.arguments for op in (estimate.plan if estimate else ())))
    monitors = task.monitors.each if task.monitors else ()
    named = [_objects(task, [monitor.trigger, monitor.response]) for monitor in monitors]
    near = objects.union(*(names for names in named if not names.isdisjoint(objects)))
    views = dict.fromkeys(map(frozenset, (objects, near, objects.union(*named))))
    return any(_exhausted(space, _view(task, goal, view)) for view in views if len(view) <= _MAX_OBJECTS)


def _objects(task: Task, conditions: Sequence[Condition]) -> set[str]:
    facts = {fact for condition in conditions for fact, _ in condition.literals() if fact >= 0}
    return {name for fact in facts for name in task.facts[fact].arguments}


def _view(task: Task, goal: Condition, objects: Collection[str]) -> Task:
    kept = frozenset(n for n, atom in enumerate(task.facts) if all(a in objects for a in atom.arguments))
    kept -= task.derived
    # A fact that changes on a forgotten condition cannot be followed.
    effects = [(e, {f for f, _ in e.condition.literals()}) for op in task.operators for e in op.conditional]
    while lost := kept & {f for e, reads in effects if not reads <= kept for f in e.adds | e.deletes}:
        kept -= lost
    events = task.monitors.events if task.monitors else {}
    visible = kept | (task.monitors.event_facts if task.monitors else frozenset())

    def is_followed(monitor: Monitor) -> bool:
        return all(fact in visible for fact, _ in monitor.trigger.literals() | monitor.response.literals())

    def weakened(condition: Condition) -> Condition:
        if not condition.choices:
            return Condition(condition.true & kept, condition.false & kept)
        return condition.rewritten(lambda fact, value: literal(fact, value) if fact in kept else ALWAYS)

    operators: dict[object, Operator] = {}
    for op in task.operators:
        checkpoint()
        conditional = tuple(
            e._replace(adds=e.adds & kept, deletes=e.deletes & kept)
            for e in op.conditional
            if not kept.isdisjoint(e.adds | e.deletes)
        )
        needs, adds, deletes = weakened(op.precondition), op.adds & kept, op.deletes & kept
        if (key := (needs, adds, deletes, conditional, events.get(op.index))) not in operators:
            operators[key] = replace(
                op, precondition=needs, adds=adds, deletes=deletes, conditional=conditional
            )
    monitors = Monitors(list(filter(is_followed, task.monitors.each if task.monitors else ())), events)
    goal = all_of([weakened(goal), monitors.accepting])
    return Task(task.facts, list(operators.values()), (), task.basic_init & kept, goal, monitors)


def _exhausted(space: Space, view: Task) -> bool:
    seen: set[State] = {view.init, BROKEN}
    frontier, steps = deque([view.init]), 0
    while frontier:
        if view.goal.holds(state := frontier.pop()) or steps > _MAX_STEPS:
            return False
        for op in view.applicable(state):
            steps += 1
            if (successor := view.apply(op, state)) not in seen:
                seen.add(successor)
                if space.mutexes.compatible((fact, True) for fact in successor):
                    frontier.appendleft(successor)
    return True
