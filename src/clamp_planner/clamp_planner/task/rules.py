"""Puts a ground task under safety rules.

The monitors alone decide what breaks a rule. The preconditions added here only repeat that in a form
which heuristics and proofs can read.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.pddl.model import And, Formula, Not, Or, Rule, literals, rule_instances
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.task.condition import (
    ALWAYS,
    NEVER,
    NO_FACTS,
    Condition,
    GroundLiteral,
    all_of,
    any_of,
    literal,
)
from clamp_planner.task.definitions import Definitions
from clamp_planner.task.grounding import Grounding
from clamp_planner.task.monitors import Monitor, Monitors
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task

_FALSE = Or()
_MAX_REGRESSED_ATOMS = 500_000
_MORE_FOR_EACH_OPERATOR = 8


def monitors_after(grounding: Grounding, history: Sequence[Step]) -> list[Monitor]:
    """One for each rule, having watched the history and the present state."""
    domain, problem = grounding.domain, grounding.problem
    if not (rules := rule_instances(domain, problem)):
        return []
    world = Semantics(domain, problem)
    trace = [moment.readings for moment in world.moments(history)]
    definitions = Definitions(grounding.task.strata)
    monitors = []
    for rule in rules:
        checkpoint()
        trigger, response = _roles(rule)
        of_steps = any(atom.predicate in domain.events for atom, _ in literals(And(rule.formulas)))
        conditions = [
            definitions.spelled_out(grounding.condition(formula)) for formula in (trigger, response)
        ]
        monitor = Monitor(rule, conditions[0], conditions[1], of_steps, Monitor.first_memory(rule))
        memory = monitor.memory
        for readings in trace[-1:] if rule.from_now else trace:
            triggered = any(world.holds(trigger, facts, {}) for facts in readings)
            answered = all(world.holds(response, facts, {}) for facts in readings)
            memory = None if memory is None else monitor.after(memory, triggered, answered)
        monitors.append(replace(monitor, memory=memory))
    # Written out for every object, an invariant often comes up in several orders.
    distinct = {
        m.trigger if m.rule.operator == "always" and m.memory == 0 else id(m): m for m in reversed(monitors)
    }
    kept = set(map(id, distinct.values()))
    return [monitor for monitor in monitors if id(monitor) in kept]


def under_rules(task: Task, grounding: Grounding, each: Sequence[Monitor]) -> Task:
    if not each:
        return task
    monitors = Monitors(each, grounding.events)
    hazards = _hazards(task, monitors)

    def guarded(op: Operator) -> Operator:
        checkpoint()
        changes = _changes(op, monitors)
        guards = []
        for number, way in dict.fromkeys(hazard for change in changes for hazard in hazards.get(change, ())):
            avoided = way.rewritten(partial(_surely_after, task, monitors, op)).negated()
            allowed = (
                NEVER if each[number].rule.operator == "always" else literal(monitors.flag(number), False)
            )
            guards.append(any_of([avoided, allowed]))
        return replace(op, precondition=all_of([op.precondition, *guards])) if guards else op

    at_end = (m.response for m in each if m.rule.operator == "at end" and not m.of_steps)
    return replace(
        task,
        operators=[op for op in map(guarded, task.operators) if op.precondition is not NEVER],
        goal=all_of([task.goal, monitors.accepting, *at_end]),
        monitors=monitors,
    )


def _changes(op: Operator, monitors: Monitors) -> list[GroundLiteral]:
    made_true = op.may_add | monitors.events.get(op.index, NO_FACTS)
    return [*((fact, True) for fact in made_true), *((fact, False) for fact in op.may_delete)]


def _hazards(task: Task, monitors: Monitors) -> dict[GroundLiteral, list[tuple[int, Condition]]]:
    """For each literal, the ways to set off a rule that hold it, each with its monitor's number.

    Every operator that brings the literal about gets a copy, so past a budget the largest are left out.
    """
    ways = [
        (number, way)
        for number, monitor in enumerate(monitors.each)
        if not monitor.owing
        for way in monitor.trigger.alternatives
    ]
    if not ways:
        return {}
    achievers = Counter(change for op in task.operators for change in _changes(op, monitors))
    costs = []
    for _, way in ways:
        checkpoint()
        copies = sum(achievers[part] for part in way.literals())
        costs.append(copies * len(list(way.occurrences())))
    affordable = set()
    spent = 0
    for place in sorted(range(len(ways)), key=costs.__getitem__):
        spent += costs[place]
        if spent > _MAX_REGRESSED_ATOMS + _MORE_FOR_EACH_OPERATOR * len(task.operators):
            break
        affordable.add(place)
    hazards: dict[GroundLiteral, list[tuple[int, Condition]]] = defaultdict(list)
    for place in sorted(affordable):
        number, way = ways[place]
        for part in way.literals():
            hazards[part].append((number, way))
    return hazards


def _roles(rule: Rule) -> tuple[Formula, Formula]:
    """The trigger, which is forbidden or calls for a response, and that response."""
    first, last = rule.formulas[0], rule.formulas[-1]
    if rule.operator in ("always", "at-most-once"):
        return Not(first) if rule.operator == "always" else first, _FALSE
    return first if len(rule.formulas) == 2 else _FALSE, last


def _surely_after(task: Task, monitors: Monitors, op: Operator, fact: int, value: bool) -> Condition:
    """A condition on the state before the operator, under which the literal holds after it."""
    if fact in monitors.event_facts:
        return ALWAYS if (fact in monitors.events.get(op.index, NO_FACTS)) == value else NEVER
    if fact in task.derived:
        return NEVER
    needs = op.precondition
    held = ALWAYS if fact in needs.true else NEVER if fact in needs.false else literal(fact)
    added = ALWAYS if fact in op.adds else any_of(e.condition for e in op.conditional if fact in e.adds)
    gone = ALWAYS if fact in op.deletes else any_of(e.condition for e in op.conditional if fact in e.deletes)
    true = any_of([added, all_of([held, gone.negated()])])
    return true if value else true.negated()
