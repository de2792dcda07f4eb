"""Compiles timed initial literals away, for plans of one action at a time.

A number, the clock, says when the next step starts. The literals of each time become a step that waits for
them. An action may run past that time only if it has nothing to do with them, and then counts as before them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clamp_core.plan import Step
from clamp_planner.pddl.logic import both, either, negation, same
from clamp_planner.pddl.model import (
    TRUE,
    Action,
    And,
    Atom,
    Comparison,
    Domain,
    Effect,
    Formula,
    Not,
    Number,
    Operation,
    Problem,
    Rule,
    Span,
    Update,
    terms_in,
)
from clamp_planner.pddl.problem import with_values
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.pddl.strata import atoms_read
from clamp_planner.pddl.timed_literals import at_any_time, literal_actions
from clamp_planner.pddl.timing import EPSILON, finely_rounded

_CLOCK = Atom(":clock")
_LAST_START = Atom(":last-start")
"""The latest time at which a step may start before the next literals."""


class ClockedTask:
    """`domain` and `problem` have no timed literals, and `scheduled` turns their plans into timed ones."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._untimed = at_any_time(domain, problem)
        self._literals = problem.timed_literals
        self._axioms = domain.axioms
        due = literal_actions(problem)
        self._times = list(due)
        self.waits = {action.name: time for time, action in due.items()}
        """The time that each waiting step waits for, by its name."""
        rules = (*domain.rules, *problem.rules)
        in_rules = And(tuple(formula for rule in rules for formula in rule.formulas))
        self._watched = self._predicates_in(in_rules)
        if not self._watched.isdisjoint(domain.events) and not all(map(_ignores_idle_moments, rules)):
            # Each literal makes a moment in which no step is done, which such a rule may tell apart.
            self._watched |= {literal.subject.predicate for literal in self._literals}
        self._all_past = _is_past(self._times[-1])
        actions = [*map(self._on_the_clock, domain.actions.values()), *self._waiting(due)]
        self.domain = replace(domain, actions={action.name: action for action in actions})
        # As PDDL 2.2 has it, the goal and the rules must hold once every literal has come.
        # To ask for the others too would lure the search into waiting for them.
        judged = self._watched | self._predicates_in(problem.goal or TRUE)
        decisive = [literal.time for literal in self._literals if literal.subject.predicate in judged]
        goal = And((problem.goal or TRUE, _is_past(max(decisive)) if decisive else TRUE))
        first: dict[Atom, Number] = {_CLOCK: 0, _LAST_START: self._times[0] - EPSILON}
        self.problem = with_values(replace(problem, goal=goal, timed_literals=()), self.domain, first)

    def scheduled(self, steps: Sequence[Step]) -> list[Step]:
        """The steps of a valid plan that do not wait, each with its start and its duration."""
        domain, problem = self._untimed
        world = Semantics(domain, problem)
        state = world.with_derived(problem.init)
        clock: Number = 0
        timed = []
        for step in steps:
            if step.action in self.waits:
                clock = max(clock, self.waits[step.action] + EPSILON)
            else:
                duration = world.duration(step, state) or 0
                timed.append(replace(step, start=finely_rounded(clock), duration=finely_rounded(duration)))
                clock += duration + EPSILON
            state = world.after(step, state)
        return timed

    def _predicates_in(self, formula: Formula) -> set[str]:
        return {atom.predicate for atom in atoms_read(formula, self._axioms)}

    def _waiting(self, due: dict[Number, Action]) -> Iterator[Action]:
        for place, (time, action) in enumerate(due.items()):
            is_next = both(*map(_is_past, self._times[:place][-1:]), Not(_is_past(time)))
            resumes = time + EPSILON
            updates = [Update("assign", _CLOCK, resumes, condition=Comparison("<", _CLOCK, resumes))]
            updates += [
                Update("assign", _LAST_START, later - EPSILON) for later in self._times[place + 1 :][:1]
            ]
            effects = (*action.effects, Effect(_is_past(time), adds=True))
            yield Action(action.name, (), is_next, effects, (*action.updates, *updates))

    def _on_the_clock(self, action: Action) -> Action:
        duration = action.span.duration if action.span else 0
        needs = [either(self._all_past, Comparison("<=", _CLOCK, _LAST_START))]
        if action.span:
            ends = Operation("+", _CLOCK, duration)
            used = list(self._used_after_start(action.span))
            for time in self._times:
                is_over_by_then = Comparison("<=", ends, time - EPSILON)
                needs.append(
                    either(negation(self._disturbs(time, action, used)), _is_past(time), is_over_by_then)
                )
        # After the last literal the clock stands still, so that states can repeat.
        tick = Update("increase", _CLOCK, Operation("+", duration, EPSILON), condition=Not(self._all_past))
        return replace(
            action, precondition=both(action.precondition, *needs), updates=(*action.updates, tick)
        )

    def _used_after_start(self, span: Span) -> Iterator[Atom]:
        """The facts and functions that the running action reads or changes."""
        end = span.end
        yield from (effect.atom for effect in end.effects)
        formulas = [span.invariant, end.precondition, *(effect.condition for effect in end.effects)]
        for update in (*span.flows, *end.updates):
            yield update.target
            yield from terms_in(update.amount)
            formulas.append(update.condition)
        yield from atoms_read(And(tuple(formulas)), self._axioms)

    def _disturbs(self, time: Number, action: Action, used: Sequence[Atom]) -> Formula:
        """That the literals of that time change something that the running action uses, or a rule tests."""
        changed = [literal.subject for literal in self._literals if literal.time == time]
        if any(subject.predicate in self._watched for subject in changed):
            return TRUE
        own = {parameter.name for parameter in action.parameters}
        return either(
            *(
                _may_be(atom, subject, own)
                for subject in changed
                for atom in used
                if atom.predicate == subject.predicate
            )
        )


def _ignores_idle_moments(rule: Rule) -> bool:
    """Whether it cannot be broken by a moment that repeats the last state with no step."""
    return rule.operator in ("always", "sometime", "at-most-once", "sometime-before")


def _is_past(time: Number) -> Atom:
    return Atom(f":past {time}")


def _may_be(atom: Atom, fact: Atom, parameters: set[str]) -> Formula:
    """That the action's parameters make the atom that fact. Any other variable may be any object."""
    pairs = zip(atom.arguments, fact.arguments, strict=False)
    known = [(term, name) for term, name in pairs if term in parameters or not term.startswith("?")]
    return same([term for term, _ in known], [name for _, name in known])
