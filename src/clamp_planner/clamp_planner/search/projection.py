"""Proves a task unsolvable by projecting it onto a pattern, which is the few facts that matter.

Forgetting every other fact only allows more, so if the projection has no plan, the task has none.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from clamp_core.interrupt import checkpoint
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.condition import ALWAYS, Condition, State, all_of, literal
from clamp_planner.task.monitors import BROKEN, Monitor, Monitors
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task

_MAX_OBJECTS = 8
_MAX_RULE_FACTS = 12
_MAX_STEPS = 20_000

Item = TypeVar("Item")


def unsolvable_in_projection(space: SearchSpace, goal: Condition) -> bool:
    """True proves that `goal`, a part of the task's goal, cannot be reached. False proves nothing."""
    patterns = _patterns(space, goal)
    return any(_exhausted(space, _projected(space.task, goal, pattern)) for pattern in patterns)


def _patterns(space: SearchSpace, goal: Condition) -> list[State]:
    task = space.task
    estimate = space.relaxation.estimate(task.init, goal)
    steps = estimate.plan if estimate else []
    watched = [_facts([monitor.trigger, monitor.response]) for monitor in task.rule_monitors]
    # First only the facts that a relaxed plan needs, which makes few states even for many objects.
    required = (op.precondition._replace(choices=()) for op in steps)
    needed = _facts([goal, *required]).union(*(op.adds for op in steps))
    most_facts = len(needed) + _MAX_RULE_FACTS
    patterns = [facts for facts in _with_rules(needed, watched) if len(facts) <= most_facts]
    # Then all the facts about the objects that are involved.
    objects = _objects(task, needed).union(*(op.arguments for op in steps))
    for names in _with_rules(objects, [_objects(task, facts) for facts in watched]):
        if len(names) <= _MAX_OBJECTS:
            about = (fact for fact, atom in enumerate(task.facts) if names.issuperset(atom.arguments))
            patterns.append(frozenset(about))
    return list(dict.fromkeys(patterns))


def _with_rules(core: frozenset[Item], rules: Sequence[frozenset[Item]]) -> list[frozenset[Item]]:
    """The core alone, with the rules that touch it, and with all of them."""
    return [core, core.union(*(rule for rule in rules if not rule.isdisjoint(core))), core.union(*rules)]


def _facts(conditions: Sequence[Condition]) -> State:
    return frozenset(fact for condition in conditions for fact, _ in condition.literals() if fact >= 0)


def _objects(task: Task, facts: State) -> frozenset[str]:
    return frozenset(name for fact in facts for name in task.facts[fact].arguments)


def _followable(task: Task, pattern: State) -> State:
    """Leaves out each fact that changes on a forgotten condition."""
    kept = pattern - task.derived - task.event_facts
    effects = [effect for op in task.operators for effect in op.conditional]
    reads = [{fact for fact, _ in effect.condition.literals()} for effect in effects]
    while True:
        uncertain = [effect for effect, read in zip(effects, reads, strict=True) if not read <= kept]
        lost = kept & {fact for effect in uncertain for fact in effect.adds | effect.deletes}
        if not lost:
            return kept
        kept -= lost


def _projected(task: Task, goal: Condition, pattern: State) -> Task:
    kept = _followable(task, pattern)
    events = task.events
    visible = kept | task.event_facts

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
        needs = weakened(op.precondition)
        adds = op.adds & kept
        deletes = op.deletes & kept
        # Most operators become alike, and one of each kind is enough.
        key = (needs, adds, deletes, conditional, events.get(op.index))
        if key not in operators:
            operators[key] = replace(
                op, precondition=needs, adds=adds, deletes=deletes, conditional=conditional
            )
    monitors = Monitors(list(filter(is_followed, task.rule_monitors)), events)
    goal = all_of([weakened(goal), monitors.accepting])
    return Task(task.facts, list(operators.values()), (), task.basic_init & kept, goal, monitors)


def _exhausted(space: SearchSpace, projection: Task) -> bool:
    """Whether a breadth-first search runs out of states before it meets the goal or its cap."""
    seen: set[State] = {projection.init, BROKEN}
    frontier = deque([projection.init])
    steps = 0
    while frontier:
        state = frontier.pop()
        if projection.goal.holds(state) or steps > _MAX_STEPS:
            return False
        for op in projection.applicable(state):
            steps += 1
            successor = projection.apply(op, state)
            if successor not in seen:
                seen.add(successor)
                if space.mutexes.compatible((fact, True) for fact in successor):
                    frontier.appendleft(successor)
    return True
