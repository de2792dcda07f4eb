"""Puts a ground task under safety rules.

The monitors alone decide what breaks a rule. The preconditions added here only repeat that in a form
which heuristics and proofs can read.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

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


class _Hazard(NamedTuple):
    """One way to set off a rule that forbids its trigger."""

    monitor_number: int
    way: Condition


def monitors_after(grounding: Grounding, history: Sequence[Step]) -> list[Monitor]:
    """Returns a monitor for each rule, which has already watched the history and the present state."""
    domain = grounding.domain
    rules = rule_instances(domain, grounding.problem)
    if not rules:
        return []
    semantics = Semantics(domain, grounding.problem)
    trace = [moment.readings for moment in semantics.moments(history)]
    definitions = Definitions(grounding.task.strata)
    monitors = []
    for rule in rules:
        checkpoint()
        trigger, response = _trigger_and_response(rule)
        monitor = Monitor(
            rule,
            trigger=definitions.inlined(grounding.condition(trigger)),
            response=definitions.inlined(grounding.condition(response)),
            of_steps=any(atom.predicate in domain.events for atom, _ in literals(And(rule.formulas))),
            memory=Monitor.first_memory(rule),
        )
        memory = monitor.memory
        watched = trace[-1:] if rule.from_now else trace
        for readings in watched:
            triggered = any(semantics.holds(trigger, facts, {}) for facts in readings)
            answered = all(semantics.holds(response, facts, {}) for facts in readings)
            if memory is not None:
                memory = monitor.after(memory, triggered, answered)
        monitors.append(replace(monitor, memory=memory))
    return _without_repeated_invariants(monitors)


def _without_repeated_invariants(monitors: Sequence[Monitor]) -> list[Monitor]:
    """Written out for every object, an invariant often comes up in several orders."""
    triggers: set[Condition] = set()
    kept = []
    for monitor in monitors:
        if monitor.rule.operator == "always" and monitor.memory == 0:
            if monitor.trigger in triggers:
                continue
            triggers.add(monitor.trigger)
        kept.append(monitor)
    return kept


def under_rules(task: Task, grounding: Grounding, each: Sequence[Monitor]) -> Task:
    """Returns the task in which a plan must also satisfy each of these monitors."""
    if not each:
        return task
    monitors = Monitors(each, grounding.events)
    hazards = _hazards(task, monitors)

    def guarded(op: Operator) -> Operator:
        checkpoint()
        risked = [hazard for change in _changes(op, monitors) for hazard in hazards.get(change, ())]
        guards = []
        for number, way in dict.fromkeys(risked):
            avoided = way.rewritten(partial(_regressed, task, monitors, op)).negated()
            is_invariant = each[number].rule.operator == "always"
            allowed = NEVER if is_invariant else literal(monitors.flag(number), False)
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


def _hazards(task: Task, monitors: Monitors) -> dict[GroundLiteral, list[_Hazard]]:
    """Returns the hazards that each literal is a part of."""
    hazards = [
        _Hazard(number, way)
        for number, monitor in enumerate(monitors.each)
        if not monitor.owing
        for way in monitor.trigger.alternatives
    ]
    if not hazards:
        return {}
    by_literal: dict[GroundLiteral, list[_Hazard]] = defaultdict(list)
    for hazard in _affordable(hazards, task, monitors):
        for part in hazard.way.literals():
            by_literal[part].append(hazard)
    return by_literal


def _affordable(hazards: Sequence[_Hazard], task: Task, monitors: Monitors) -> list[_Hazard]:
    """Every operator that may bring a hazard about gets a copy, so past a budget the largest are left out."""
    achievers = Counter(change for op in task.operators for change in _changes(op, monitors))
    costs = []
    for _, way in hazards:
        checkpoint()
        copies = sum(achievers[part] for part in way.literals())
        costs.append(copies * len(list(way.occurrences())))
    budget = _MAX_REGRESSED_ATOMS + _MORE_FOR_EACH_OPERATOR * len(task.operators)
    kept = []
    for place in sorted(range(len(hazards)), key=costs.__getitem__):
        budget -= costs[place]
        if budget < 0:
            break
        kept.append(place)
    return [hazards[place] for place in sorted(kept)]


def _trigger_and_response(rule: Rule) -> tuple[Formula, Formula]:
    """The trigger is forbidden or calls for the response. A rule that lacks either has false in its place."""
    first = rule.formulas[0]
    if rule.operator == "always":
        return Not(first), _FALSE
    if rule.operator == "at-most-once":
        return first, _FALSE
    if len(rule.formulas) == 2:
        return first, rule.formulas[1]
    return _FALSE, first


def _regressed(task: Task, monitors: Monitors, op: Operator, fact: int, value: bool) -> Condition:
    """Regression: a condition on the state before the operator, under which the literal holds after it."""
    if fact in monitors.event_facts:
        return ALWAYS if (fact in monitors.events.get(op.index, NO_FACTS)) == value else NEVER
    if fact in task.derived:
        return NEVER
    if fact in op.precondition.true:
        held = ALWAYS
    elif fact in op.precondition.false:
        held = NEVER
    else:
        held = literal(fact)
    added = ALWAYS if fact in op.adds else any_of(e.condition for e in op.conditional if fact in e.adds)
    gone = ALWAYS if fact in op.deletes else any_of(e.condition for e in op.conditional if fact in e.deletes)
    true = any_of([added, all_of([held, gone.negated()])])
    return true if value else true.negated()
