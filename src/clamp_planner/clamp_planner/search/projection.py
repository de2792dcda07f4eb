"""Proves a task impossible by looking only at the few facts that matter.

Forgetting every other fact only allows more, so if no plan exists in this small view, none exists at all.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from clamp_core.interrupt import checkpoint
from clamp_planner.search.space import Space
from clamp_planner.task.condition import ALWAYS, Condition, State, all_of, literal
from clamp_planner.task.monitors import BROKEN, Monitor, Monitors
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task

_MAX_OBJECTS = 8
_MAX_RULE_FACTS = 12
_MAX_STEPS = 20_000

Item = TypeVar("Item")


def impossible_in_view(space: Space, goal: Condition) -> bool:
    """`goal` is a part of the task's goal."""
    task = space.task
    estimate = space.relaxation.estimate(task.init, goal)
    steps = estimate.plan if estimate else []
    monitors = task.monitors.each if task.monitors else ()
    watched = [_facts([monitor.trigger, monitor.response]) for monitor in monitors]
    # First only the facts that a relaxed plan needs, which makes few states even for many objects.
    required = (op.precondition._replace(choices=()) for op in steps)
    needed = _facts([goal, *required]).union(*(op.adds for op in steps))
    views = [facts for facts in _with_rules(needed, watched) if len(facts) <= len(needed) + _MAX_RULE_FACTS]
    objects = _objects(task, needed).union(*(op.arguments for op in steps))
    for names in _with_rules(objects, [_objects(task, facts) for facts in watched]):
        if len(names) <= _MAX_OBJECTS:
            views.append(
                frozenset(n for n, atom in enumerate(task.facts) if names.issuperset(atom.arguments))
            )
    return any(_exhausted(space, _view(task, goal, facts)) for facts in dict.fromkeys(views))


def _with_rules(core: frozenset[Item], rules: Sequence[frozenset[Item]]) -> list[frozenset[Item]]:
    """The core alone, with the rules that touch it, and with all of them."""
    return [core, core.union(*(rule for rule in rules if not rule.isdisjoint(core))), core.union(*rules)]


def _facts(conditions: Sequence[Condition]) -> State:
    return frozenset(fact for condition in conditions for fact, _ in condition.literals() if fact >= 0)


def _objects(task: Task, facts: State) -> frozenset[str]:
    return frozenset(name for fact in facts for name in task.facts[fact].arguments)


def _view(task: Task, goal: Condition, facts: State) -> Task:
    kept = facts - task.derived - (task.monitors.event_facts if task.monitors else frozenset())
    # A fact that changes on a forgotten condition cannot be followed.
    effects = [(e, {f for f, _ in e.condition.literals()}) for op in task.operators for e in op.conditional]
    while lost := kept & {f for e, reads in effects if not reads <= kept for f in e.adds | e.deletes}:
        kept -= lost
    events = task.monitors.events if task.monitors else {}
    visible = kept | (task.monitors.event_facts if task.monitors else frozenset())

    def is_followed(monitor: Monitor) -> bool:
        return _facts([monitor.trigger, monitor.response]) <= visible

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
