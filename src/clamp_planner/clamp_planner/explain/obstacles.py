"""Follows a fact that cannot be reached back to the precondition that is missing."""

from collections import deque
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from clamp_planner.explain.lifted import self_defeat
from clamp_planner.explain.shortfall import LiftedLiteral, Shortfalls
from clamp_planner.explain.ways import Way, Ways, atom_in
from clamp_planner.limits import LimitError
from clamp_planner.pddl.arithmetic import numbers_in, rounded
from clamp_planner.pddl.model import EQUALS, Action, And, Atom, Comparison, Formula, Not, terms_in
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.bans import Bans
from clamp_planner.task.condition import NEVER, NO_FACTS, Condition, literal
from clamp_planner.task.grounding import Grounding

_LINKS_SHOWN_AT_EACH_END = 4


class _Cause(IntEnum):
    """What a trail ends in, the most telling first."""

    ONLY_WAY = 0
    """The fixed facts leave no other way to a literal on the trail."""
    UNUSED_ACTION = 1
    """An action needs a predicate that holds of nothing."""
    OTHER_OBJECTS = 2
    """An action needs a fixed fact that holds of other objects, so it may be meant for those."""
    CIRCLE = 3


class _Trail(NamedTuple):
    """A chain of needs, followed back from a literal that cannot be reached."""

    wanted: tuple[LiftedLiteral, ...]
    """Each is needed for the one before it."""
    links: tuple[str, ...]
    """The same chain in words."""


class Obstacles:
    """Says what is impossible in a ground task, and why.

    It judges by the delete relaxation and by mutexes, so whatever it calls impossible is, though what it
    calls possible may not be.
    """

    def __init__(self, grounding: Grounding, space: SearchSpace, bans: Bans) -> None:
        self._grounding = grounding
        self._domain = grounding.domain
        self._space = space
        self._bans = bans
        self._possible, self._operators = space.relaxation.possible()
        # A task without rules knows nothing of the facts that stand for its steps.
        self._events = NO_FACTS.union(*grounding.events.values())
        for op in self._operators:
            self._possible.update((fact, True) for fact in grounding.events.get(op.index, ()))
        self._shortfalls = Shortfalls(grounding, self.may_hold)
        self._ways = Ways(grounding.domain, self._shortfalls)
        self._first_values = {**grounding.problem.values, **numbers_in(grounding.problem.init)}
        self._given = {atom.predicate for atom in grounding.problem.init}

    def actions_that_may_apply(self) -> set[str]:
        return {op.action for op in self._operators if self.may_hold(op.precondition)}

    def predicates_that_may_hold(self) -> set[str]:
        grounding = self._grounding
        reached = (atom for n, atom in enumerate(grounding.task.facts) if self.may_hold(literal(n)))
        return {atom.predicate for atom in (*grounding.problem.init, *reached)}

    def may_hold(self, condition: Condition) -> bool:
        required = [(fact, value) for fact, value in condition.required if fact >= 0]
        return (
            self._possible.issuperset(required)
            and self._space.mutexes.compatible(part for part in required if part[0] not in self._events)
            and all(any(map(self.may_hold, choice)) for choice in condition.choices)
        )

    def is_possible(self, formula: Formula) -> bool:
        condition = self._grounding.condition(formula)
        return condition is not NEVER and self.may_hold(condition)

    def why_not(self, formula: Formula) -> str:
        """Why a formula that is not possible is not, as a clause for a message."""
        try:
            culprit = self._shortfalls.of(formula, {}).culprit
            if culprit is None:
                return f"the parts of {formula} never hold together"
            trail = _Trail(wanted=(culprit,), links=())
            return _chain_text(self._root_cause(trail))
        except LimitError:
            return "no action that can be done brings it about"

    def why_never(self, action: Action) -> str:
        """Why an action that never applies does not, as a clause for a message."""
        try:
            ways = self._ways.to_do(action)
            if not ways:
                return "no objects fit its parameters"
            nearest = ways[0]
            if nearest.culprit is None:
                return self._why_useless(nearest)
            if nearest.shortfall.fixed:
                return _chain_text([_needs(nearest), self._why_fixed(nearest)])
            trail = _Trail(wanted=(nearest.culprit,), links=(_needs(nearest),))
            return _chain_text(self._root_cause(trail))
        except LimitError:
            return "its precondition never holds"

    def _root_cause(self, start: _Trail) -> Sequence[str]:
        """Searches back breadth first, along the steps that the fixed facts allow."""
        found: dict[_Cause, tuple[str, ...]] = {}
        frontier = deque([start])
        seen = set(start.wanted)
        while frontier and _Cause.ONLY_WAY not in found:
            trail = frontier.popleft()
            try:
                ways = self._ways.to(trail.wanted[-1], trail.wanted)
            except LimitError:
                if found.keys() <= {_Cause.CIRCLE}:
                    raise
                break
            for cause, ending in self._endings(trail.wanted[-1], ways):
                found.setdefault(cause, (*trail.links, *ending))
            for way in ways:
                if way.culprit and way.culprit not in seen and not (way.circular or way.shortfall.fixed):
                    seen.add(way.culprit)
                    frontier.append(_Trail((*trail.wanted, way.culprit), (*trail.links, _needs(way))))
        if not found:
            return [*start.links, self._unchanged(start.wanted[-1], "action that can be done")]
        return found[min(found)]

    def _endings(self, wanted: LiftedLiteral, ways: Sequence[Way]) -> list[tuple[_Cause, list[str]]]:
        """The explanations that stop at this literal."""
        if not ways:
            return [(_Cause.ONLY_WAY, [self._why_no_way(wanted)])]
        is_cut_off = all(way.shortfall.fixed for way in ways)
        endings = []
        for way in ways:
            if way.culprit is None:
                endings.append((_Cause.ONLY_WAY, [self._why_useless(way)]))
            elif way.shortfall.fixed:
                if is_cut_off:
                    cause = _Cause.ONLY_WAY
                elif not isinstance(fact := atom_in(way.culprit), Atom) or fact.predicate in (
                    *self._given,
                    EQUALS,
                ):
                    cause = _Cause.OTHER_OBJECTS
                else:
                    cause = _Cause.UNUSED_ACTION
                endings.append((cause, [_needs(way), self._why_fixed(way)]))
            elif way.circular:
                circle = f"{_state(wanted)}, and {_needs(way)}, so each waits for the other"
                endings.append((_Cause.CIRCLE, [circle]))
        return endings

    def _why_no_way(self, wanted: LiftedLiteral) -> str:
        atom = atom_in(wanted)
        if isinstance(atom, Comparison):
            return self._unchanged(wanted, "action that can be done")
        if atom.predicate == self._domain.touches:
            return f"no step that can be done has {atom.arguments[0]} as an argument"
        if atom.predicate in self._domain.derived and wanted is not atom:
            return f"{atom} is true, and no action that can be done undoes what defines it"
        if self._ways.has_achiever(wanted):
            return self._unchanged(wanted, "action that can be done")
        return self._unchanged(wanted, "action")

    def _why_fixed(self, way: Way) -> str:
        """Names the fixed fact that is missing. Where no choice of arguments would do, none is blamed."""
        assert way.culprit, "a fixed fact is missing"
        pattern = way.pattern
        if pattern and pattern.predicate != EQUALS:
            variables = [term for term in dict.fromkeys(pattern.arguments) if term.startswith("?")]
            if variables and not any(_matches(pattern, fact) for fact in self._grounding.problem.init):
                return f"{pattern} is false for every {' and '.join(variables)}, and no action makes it true"
        return self._unchanged(way.culprit, "action")

    def _why_useless(self, way: Way) -> str:
        """Why a step that lacks no single literal is still of no use."""
        step = way.step
        if ban := self._bans.against(step.action, step.arguments):
            return f"{way.name} {ban}"
        if step.action in self._domain.actions and (why := self_defeat(self._domain.actions[step.action])):
            return f"'{step.action}' can never be done: {why}"
        if not self.is_possible(And(tuple(way.needs))):
            needs = self._fewest_conflicting(way.needs)
            return f"{way.name} needs {' and '.join(map(str, needs))}, which never hold together"
        if action := self._domain.actions.get(step.action):
            values = {p.name: name for p, name in zip(action.parameters, step.arguments, strict=True)}
            for update in (update for update in action.updates if not update.parameters):
                read = [*terms_in(update.amount), *([] if update.operator == "assign" else [update.target])]
                for term in (term.bound(values) for term in read):
                    if term not in self._first_values:
                        return f"the problem gives no value for {term}, which {way.name} needs"
        return f"{way.name} can never have that effect"

    def _unchanged(self, wanted: LiftedLiteral, subject: str) -> str:
        atom = atom_in(wanted)
        terms = dict.fromkeys(atom.terms) if isinstance(atom, Comparison) else {}
        readings = " and ".join(f"{term} is {rounded(self._first_values.get(term))}" for term in terms)
        state = f"{_state(wanted)}, where {readings}" if readings else _state(wanted)
        return f"{state}, and no {subject} makes it {'false' if isinstance(wanted, Not) else 'true'}"

    def _fewest_conflicting(self, needs: Sequence[Formula]) -> list[Formula]:
        """Of needs that never hold together, a part that still never does, with none to spare."""
        kept = list(needs)
        for need in needs:
            rest = [other for other in kept if other != need]
            if not self.is_possible(And(tuple(rest))):
                kept = rest
        return kept


def _matches(pattern: Atom, fact: Atom) -> bool:
    if pattern.predicate != fact.predicate:
        return False
    pairs = zip(pattern.arguments, fact.arguments, strict=True)
    return pattern.bound({term: name for term, name in pairs if term.startswith("?")}) == fact


def _needs(way: Way) -> str:
    return f"{way.name} needs {' and '.join(map(str, way.missing))}"


def _state(wanted: LiftedLiteral) -> str:
    return f"{atom_in(wanted)} is {'true' if isinstance(wanted, Not) else 'false'}"


def _chain_text(links: Sequence[str]) -> str:
    """Joins the links, leaving out the middle of a long chain."""
    shown = _LINKS_SHOWN_AT_EACH_END
    if len(links) > 2 * shown + 1:
        links = [*links[:shown], f"and so on for {len(links) - 2 * shown} more steps", *links[-shown:]]
    return "; ".join(links)
