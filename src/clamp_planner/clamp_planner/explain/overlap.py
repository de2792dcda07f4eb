"""Whether a task that has no plan of one action at a time might have one in which actions overlap.

Each durative action is split into its start and its end, which other steps may come between, however long
they take. That allows more than PDDL does, so a proof of no plan carries over.
An action is not taken to overlap itself.
"""

from collections.abc import Sequence
from dataclasses import replace

from clamp_core.errors import DeadlineError
from clamp_core.plan import Step
from clamp_planner.limits import LimitError
from clamp_planner.pddl.logic import both
from clamp_planner.pddl.model import (
    DURATION,
    TRUE,
    Action,
    And,
    Atom,
    Comparison,
    Domain,
    Effect,
    Formula,
    Not,
    Or,
    Problem,
    Rule,
    Span,
    Update,
    arguments_in,
    comparisons,
    literals,
    terms_in,
)
from clamp_planner.pddl.one_step import with_duration
from clamp_planner.pddl.problem import with_values
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.tidy import tidied
from clamp_planner.search.witness import NoWitness, any_plan

_START = ":start:"
_HOLD = ":hold:"
_FLOW = ":flow"
_GUARDED = ":guarded:"
_RUNNING_COUNT = Atom(":running")
_UNKNOWN = "Whether overlapping actions or other durations would help is not known, and neither is supported."


class _UnsplittableError(Exception):
    """An action's end depends on what was chosen or true at its start."""


def doubt_about_overlap(ground: GroundProblem, history: Sequence[Step]) -> str | None:
    """A sentence that says why the task cannot be called impossible. None if it can."""
    domain = ground.grounding.domain
    if not domain.is_temporal:
        return None
    try:
        space = GroundProblem(*_split(domain, ground.grounding.problem), history, ground.bans).space
        plan = any_plan(space, patient=False)
        if isinstance(plan, NoWitness):
            # The amount of a continuous effect is lost in the split, which only the relaxation ignores.
            is_proved = plan.proof == "unreachable" if domain.flows else plan.proof is not None
            return None if is_proved else _UNKNOWN
        if domain.flows:
            return _UNKNOWN
        pair = _first_overlap([op.step for op in tidied(space.task, plan, space.task.init)])
    except (_UnsplittableError, LimitError, DeadlineError):
        return _UNKNOWN
    if pair is None:
        return _UNKNOWN
    return (
        f"It seems to need two actions at once, such as {pair[1]} during {pair[0]}. "
        "Required concurrency is not supported: write what must happen together as one action."
    )


def _split(domain: Domain, problem: Problem) -> tuple[Domain, Problem]:
    actions = {}
    rules = list(_rules_kept(domain.rules, domain))
    for action in domain.actions.values():
        if action.span is None:
            actions[action.name] = action
            continue
        start, middle, end = _parts_of(action, action.span)
        if _may_hinge_on_timing(middle.precondition, domain):
            parts = _tested_once(start, middle, end)
        else:
            parts, rule = _tested_throughout(start, middle, end)
            rules.append(rule)
        if action.span.flows:
            parts.append(_flowing(start, action.span))
        actions |= {part.name: part for part in parts}
    split = replace(domain, actions=actions, rules=tuple(rules))
    goal = And((problem.goal or TRUE, Comparison("=", _RUNNING_COUNT, 0)))
    relaxed = replace(problem, goal=goal, metric=None, rules=_rules_kept(problem.rules, domain))
    return split, with_values(relaxed, split, {_RUNNING_COUNT: 0})


def _rules_kept(rules: Sequence[Rule], domain: Domain) -> tuple[Rule, ...]:
    """A split action would touch its objects three times."""

    def counts_touches(rule: Rule) -> bool:
        is_of_touches = any(atom.predicate == domain.touches for atom, _ in literals(And(rule.formulas)))
        return is_of_touches and rule.operator != "always"

    return tuple(rule for rule in rules if not counts_touches(rule))


def _parts_of(action: Action, span: Span) -> tuple[Action, Action, Action]:
    """The start, a test of the invariant, and the end. That keeps the name, so that rules and bans apply."""
    variables = tuple(parameter.name for parameter in action.parameters)
    running = Atom(_START + action.name, variables)
    took = Atom(f":took:{action.name}", variables)
    middle = Action(_HOLD + action.name, action.parameters, span.invariant, ())
    is_read = [_reads_duration(part, span) for part in (span.start, middle, span.end)]
    is_fixed = any(limit.operator == "=" for limit in span.limits)
    outcomes: list[Effect | Update] = [*span.end.effects, *span.end.updates]
    if (any(is_read) and not is_fixed) or any(each.start_condition != TRUE for each in outcomes):
        raise _UnsplittableError
    # The state may have changed by the end, so the duration is noted at the start.
    is_noted = any(is_read[1:]) and any(terms_in(span.duration))
    later = replace(span, duration=took) if is_noted else span
    notes = [Update("assign", took, span.duration)] if is_noted else []

    start = replace(with_duration(span.start, span), name=running.predicate)
    has_duration = Comparison(">=", span.duration, 0) if is_fixed else TRUE
    start = _with(start, both(has_duration, Not(running)), Effect(running, True))
    end = _with(with_duration(span.end, later), running, Effect(running, False))
    return (
        replace(start, updates=(*start.updates, *notes, Update("increase", _RUNNING_COUNT, 1))),
        with_duration(middle, later),
        replace(end, updates=(*end.updates, Update("decrease", _RUNNING_COUNT, 1))),
    )


def _flowing(start: Action, span: Span) -> Action:
    """Moves the numbers the way that the continuous effects do, at any time after the start."""
    running = Atom(start.name, tuple(parameter.name for parameter in start.parameters))
    takes_no_time = any(limit == Comparison("=", DURATION, 0) for limit in span.limits)
    return Action(_FLOW + start.name, start.parameters, running, (), () if takes_no_time else span.flows)


def _may_hinge_on_timing(invariant: Formula, domain: Domain) -> bool:
    """Whether a start at the very same time may meet it, or an end at the very same time may break it.

    Two arms that lift one table are so. No order of their starts and ends keeps both invariants throughout.
    """
    if not all(map(domain.is_static, comparisons(invariant))):
        return True
    spans = [action.span for action in domain.actions.values() if action.span]
    met = {(effect.atom.predicate, effect.adds) for span in spans for effect in span.start.effects}
    broken = {(effect.atom.predicate, not effect.adds) for span in spans for effect in span.end.effects}
    return any(
        atom.predicate in domain.derived or (atom.predicate, value) in met | broken
        for atom, value in literals(invariant)
    )


def _tested_once(start: Action, middle: Action, end: Action) -> list[Action]:
    variables = tuple(parameter.name for parameter in middle.parameters)
    held = Atom(middle.name, variables)
    return [
        start,
        _with(middle, Atom(start.name, variables), Effect(held, True)),
        _with(end, held, Effect(held, False)),
    ]


def _tested_throughout(start: Action, middle: Action, end: Action) -> tuple[list[Action], Rule]:
    used = tuple(p for p in middle.parameters if p.name in arguments_in(middle.precondition))
    guarded = Atom(_GUARDED + end.name, tuple(parameter.name for parameter in used))
    rule = Rule("always", (Or((Not(guarded), middle.precondition)),), parameters=used)
    return [_with(start, TRUE, Effect(guarded, True)), _with(end, TRUE, Effect(guarded, False))], rule


def _with(action: Action, condition: Formula, effect: Effect) -> Action:
    return replace(
        action, precondition=both(action.precondition, condition), effects=(*action.effects, effect)
    )


def _reads_duration(part: Action, span: Span) -> bool:
    return with_duration(part, replace(span, duration=1)) != with_duration(part, replace(span, duration=2))


def _first_overlap(steps: Sequence[Step]) -> tuple[Step, Step] | None:
    """A step that is running, and one that begins meanwhile."""
    running = None
    for step in steps:
        whole = Step(step.action.removeprefix(_START).removeprefix(_HOLD), step.arguments)
        if running and whole != running:
            return running, whole
        running = whole if step != whole else None
    return None
