"""Finds the atoms and action arguments that could ever occur if nothing were deleted."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import (
    MAX_GROUND_ACTIONS,
    MAX_GROUND_ATOMS,
    MAX_GROUND_FACTS,
    MAX_PARTIAL_MATCHES,
    BoundedCount,
)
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
from clamp_planner.task.instantiate import Instantiator, Substitution, terms_of
from clamp_planner.task.rows import Join, Row, once_for_each, projection
from clamp_planner.task.sizes import ActionSize, as_formula

# Argument lists may be tried and then fail a static test; this bounds that work too.
_MAX_TRIED = 5 * MAX_GROUND_ACTIONS
_BATCH = 10_000

AXIOM_PREFIX = ":derived "


class _Test(NamedTuple):
    keep: Callable[[list[Row]], list[Row]]
    size: ActionSize | None = None
    """None for a single literal, which costs next to nothing."""


class Reachable:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._init = problem.init
        self._instantiator = Instantiator(domain, problem, self._possible)
        self._expansion = Expansion(domain, problem)
        self._expanded = 0
        self._tried = BoundedCount(_MAX_TRIED, "argument lists tried for ground actions")
        self._found = BoundedCount(MAX_GROUND_ACTIONS, "ground actions")
        self._written = BoundedCount(
            MAX_GROUND_ATOMS, "atoms in ground actions, with quantifiers written out"
        )
        self._tested = BoundedCount(MAX_GROUND_ATOMS, "atoms in preconditions, with quantifiers written out")
        self._matched = BoundedCount(MAX_PARTIAL_MATCHES, "partial matches of preconditions")
        self._facts = BoundedCount(MAX_GROUND_FACTS, "facts that may become true")
        self._unjoined: dict[str, list[Row]] = defaultdict(list)
        self.atoms: dict[str, set[Row]] = defaultdict(set)
        """By predicate."""
        self.arguments: dict[str, list[Row]] = defaultdict(list)
        """By action name."""
        for atom in sorted(problem.init):
            self.atoms[atom.predicate].add(atom.arguments)
            self._unjoined[atom.predicate].append(atom.arguments)
        self._explore([*domain.actions.values(), *axioms_as_actions(domain)])

    def _explore(self, actions: Sequence[Action]) -> None:
        listeners: dict[str, list[tuple[Join, int, Callable[[Iterable[Row]], None]]]] = defaultdict(list)
        for action in actions:
            checkpoint()
            parts = conjuncts(action.precondition)
            needs = [part for part in parts if isinstance(part, Atom) and part.predicate != EQUALS]
            candidates = {p.name: self._instantiator.objects(p) for p in action.parameters}
            join = Join(needs, candidates, partial(self._matched.spend, where=_named(action)))
            tests = [self._test(action, p) for p in parts if p not in needs and self._may_fail(p)]
            # Single literals go first, and leave fewer rows for the quantifiers.
            tests.sort(key=lambda test: test.size is not None)
            open_parts = [part for part in parts if not self._domain.is_static(part)]
            size = ActionSize(action, [*open_parts, *map(as_formula, action.effects)], self._expansion)
            fire = partial(self._fire, action, tests, size)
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

    def _test(self, action: Action, formula: Formula) -> _Test:
        """Keeps the rows for which the facts that never change allow the formula."""
        columns = [parameter.name for parameter in action.parameters]
        if isinstance(formula, Not) and isinstance(atom := formula.part, Atom):
            key = projection(atom.arguments, columns)
            if atom.predicate == EQUALS:
                return _Test(lambda rows: [row for row in rows if (pair := key(row))[0] != pair[1]])
            return _Test(lambda rows: [row for row in rows if key(row) not in self.atoms[atom.predicate]])
        if isinstance(formula, Atom):
            key = projection(formula.arguments, columns)
            return _Test(lambda rows: [row for row in rows if (pair := key(row))[0] == pair[1]])
        condition = once_for_each(terms_of(formula), columns, partial(self._instantiator.condition, formula))
        size = ActionSize(action, [formula], self._expansion)
        return _Test(lambda rows: [row for row in rows if condition(row) is not NEVER], size)

    def _fire(self, action: Action, tests: Sequence[_Test], size: ActionSize, found: Iterable[Row]) -> None:
        candidates, kept, where = iter(found), [], _named(action)
        while rows := list(islice(candidates, _BATCH)):
            checkpoint()
            self._tried.spend(len(rows), where)
            for test in tests:
                if test.size:
                    self._tested.spend(test.size.added_by(rows), where)
                rows = test.keep(rows)
            self._found.spend(len(rows), where)
            self._written.spend(size.added_by(rows), where)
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
        require_small(_named(action), self._expanded)
        if effect.adds:
            used = [name for name in columns if name in {*effect.atom.arguments, *terms_of(effect.condition)}]
            for row in dict.fromkeys(map(projection(used, columns), rows)):
                self._reach(effect.atom.predicate, self._added(effect, dict(zip(used, row, strict=True))))

    def _added(self, effect: Effect, values: Substitution) -> Iterator[Row]:
        checkpoint()
        for case in self._instantiator.cases(effect.parameters, values):
            if self._instantiator.condition(effect.condition, case) is not NEVER:
                yield effect.atom.bound(case).arguments

    def _reach(self, predicate: str, rows: Iterable[Row]) -> None:
        known = self.atoms[predicate]
        if new := [row for row in dict.fromkeys(rows) if row not in known]:
            self._facts.spend(len(new), f"'{predicate}'")
            known.update(new)
            self._unjoined[predicate] += new

    def _possible(self, atom: Atom, value: bool) -> Condition:
        return ALWAYS if atom.predicate in self._domain.changing or (atom in self._init) == value else NEVER


def _named(action: Action) -> str:
    return f"'{action.name.removeprefix(AXIOM_PREFIX)}'"


def axioms_as_actions(domain: Domain) -> Iterator[Action]:
    for axiom in domain.axioms:
        head = Atom(axiom.predicate, tuple(parameter.name for parameter in axiom.parameters))
        yield Action(AXIOM_PREFIX + axiom.predicate, axiom.parameters, axiom.body, (Effect(head, True),))
