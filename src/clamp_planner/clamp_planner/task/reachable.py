"""Finds the atoms and action arguments that could ever occur if nothing were deleted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from clamp_core.errors import InputError
from clamp_core.interrupt import checkpoint
from clamp_planner.limits import MAX_GROUND_ACTIONS
from clamp_planner.pddl.expansion import Expansion, require_small
from clamp_planner.pddl.model import (
    EQUALS,
    TRUE,
    Action,
    Atom,
    Domain,
    Effect,
    Formula,
    Not,
    Problem,
    conjuncts,
    literals,
)
from clamp_planner.task.condition import ALWAYS, NEVER, Condition
from clamp_planner.task.instantiate import Instantiator, Values, terms_of
from clamp_planner.task.rows import Join, Row, once_for_each, projection

# Argument lists may be tried and then fail a static test; this bounds that work too.
_MAX_TRIED = 5 * MAX_GROUND_ACTIONS
_BATCH = 10_000

AXIOM_PREFIX = ":derived "


class Reachable:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._init = problem.init
        self._instantiator = Instantiator(domain, problem, self._possible)
        self._expansion = Expansion(domain, problem)
        self._tried = self._found = self._expanded = 0
        self._unjoined: dict[str, list[Row]] = defaultdict(list)
        self.atoms: dict[str, set[Row]] = defaultdict(set)
        """By predicate."""
        self.arguments: dict[str, list[Row]] = defaultdict(list)
        """By action name."""
        for atom in sorted(problem.init):
            self._reach(atom.predicate, [atom.arguments])
        self._explore([*domain.actions.values(), *axioms_as_actions(domain)])

    def _explore(self, actions: Sequence[Action]) -> None:
        listeners: dict[str, list[tuple[Join, int, Callable[[Iterable[Row]], None]]]] = defaultdict(list)
        for action in actions:
            checkpoint()
            parts = conjuncts(action.precondition)
            needs = [part for part in parts if isinstance(part, Atom) and part.predicate != EQUALS]
            join = Join(needs, {p.name: self._instantiator.objects(p) for p in action.parameters})
            tests = [self._test(action, p) for p in parts if p not in needs and self._may_fail(p)]
            fire = partial(self._fire, action, tests)
            for position, pattern in enumerate(needs):
                listeners[pattern.predicate].append((join, position, fire))
            fire(join.unconditional())
        while self._unjoined:
            atoms = self._unjoined.pop(predicate := next(iter(self._unjoined)))
            for join, position, listener in listeners[predicate]:
                checkpoint()
                listener(join.add(position, atoms))

    def _may_fail(self, formula: Formula) -> bool:
        return any(atom.predicate not in self._domain.changing for atom, _ in literals(formula))

    def _test(self, action: Action, formula: Formula) -> Callable[[list[Row]], list[Row]]:
        """Keeps the rows for which the facts that never change allow the formula."""
        columns = [parameter.name for parameter in action.parameters]
        if isinstance(formula, Not) and isinstance(atom := formula.part, Atom):
            key = projection(atom.arguments, columns)
            if atom.predicate == EQUALS:
                return lambda rows: [row for row in rows if (pair := key(row))[0] != pair[1]]
            return lambda rows: [row for row in rows if key(row) not in self.atoms[atom.predicate]]
        if isinstance(formula, Atom):
            key = projection(formula.arguments, columns)
            return lambda rows: [row for row in rows if (pair := key(row))[0] == pair[1]]
        condition = once_for_each(terms_of(formula), columns, partial(self._instantiator.condition, formula))
        return lambda rows: [row for row in rows if condition(row) is not NEVER]

    def _fire(
        self, action: Action, tests: Sequence[Callable[[list[Row]], list[Row]]], found: Iterable[Row]
    ) -> None:
        candidates, kept = iter(found), []
        while rows := list(islice(candidates, _BATCH)):
            checkpoint()
            self._tried += len(rows)
            for test in tests:
                rows = test(rows)
            self._found += len(rows)
            if self._found > MAX_GROUND_ACTIONS or self._tried > _MAX_TRIED:
                raise InputError(
                    f"The task is past the limit of {MAX_GROUND_ACTIONS} ground actions "
                    f"(at '{action.name}'). Use fewer objects or narrower types."
                )
            kept += rows
        if kept:
            self.arguments[action.name] += kept
            for effect in action.effects:
                self._apply(action, effect, kept)

    def _apply(self, action: Action, effect: Effect, rows: Sequence[Row]) -> None:
        columns = [parameter.name for parameter in action.parameters]
        if not effect.parameters and effect.condition == TRUE:
            if effect.adds:
                self._reach(effect.atom.predicate, map(projection(effect.atom.arguments, columns), rows))
            return
        self._expanded += len(rows) * self._expansion.cases(effect.parameters)
        require_small(f"'{action.name}'", self._expanded)
        if effect.adds:
            used = [name for name in columns if name in {*effect.atom.arguments, *terms_of(effect.condition)}]
            for row in dict.fromkeys(map(projection(used, columns), rows)):
                self._reach(effect.atom.predicate, self._added(effect, dict(zip(used, row, strict=True))))

    def _added(self, effect: Effect, values: Values) -> Iterator[Row]:
        checkpoint()
        for case in self._instantiator.cases(effect.parameters, values):
            if self._instantiator.condition(effect.condition, case) is not NEVER:
                yield effect.atom.bound(case).arguments

    def _reach(self, predicate: str, rows: Iterable[Row]) -> None:
        known = self.atoms[predicate]
        if new := [row for row in dict.fromkeys(rows) if row not in known]:
            known.update(new)
            self._unjoined[predicate] += new

    def _possible(self, atom: Atom, value: bool) -> Condition:
        return ALWAYS if atom.predicate in self._domain.changing or (atom in self._init) == value else NEVER


def axioms_as_actions(domain: Domain) -> Iterator[Action]:
    for axiom in domain.axioms:
        head = Atom(axiom.predicate, tuple(parameter.name for parameter in axiom.parameters))
        yield Action(AXIOM_PREFIX + axiom.predicate, axiom.parameters, axiom.body, (Effect(head, True),))
