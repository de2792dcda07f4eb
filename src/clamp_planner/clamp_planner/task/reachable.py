"""Relaxed reachability: the atoms and action arguments that could ever occur if nothing were deleted.

This is the semi-naive evaluation of a Datalog program, in which each action is a rule.
"""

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
from clamp_planner.pddl.arithmetic import is_met
from clamp_planner.pddl.clauses import clauses_of
from clamp_planner.pddl.expansion import Expansion, require_small
from clamp_planner.pddl.model import (
    EQUALS,
    TRUE,
    Action,
    And,
    Atom,
    Comparison,
    Domain,
    Effect,
    Formula,
    Not,
    Problem,
    comparisons,
    conjuncts,
    literals,
)
from clamp_planner.pddl.one_step import with_duration
from clamp_planner.task.condition import ALWAYS, NEVER, Condition
from clamp_planner.task.instantiate import Instantiator, Substitution, terms_of, terms_of_effect
from clamp_planner.task.join import Join
from clamp_planner.task.rows import Row, once_for_each, projection
from clamp_planner.task.sizes import ActionSize, as_formula

# Argument lists may be tried and then fail a static test; this bounds that work too.
_MAX_TRIED = 5 * MAX_GROUND_ACTIONS
_BATCH = 10_000

AXIOM_PREFIX = ":derived "


class _Test(NamedTuple):
    keep: Callable[[list[Row]], list[Row]]
    size: ActionSize | None = None
    """None for a single literal, which costs next to nothing."""


class _Schema(NamedTuple):
    """An action, prepared for finding its arguments."""

    action: Action
    needs: list[Atom]
    join: Join
    """Matches the needs."""
    tests: list[_Test]
    """For the other parts of the precondition."""
    size: ActionSize


class Reachable:
    """The result is in `atoms` and `arguments`. Raises `LimitError` if the task is too large."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._init = problem.init
        self._constants = problem.values
        self._instantiator = Instantiator(domain, problem, self._possible, self._possible_comparison)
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
        self._explore([*domain.actions.values(), *_clauses_as_actions(domain)])

    def _explore(self, actions: Sequence[Action]) -> None:
        needed_by: dict[str, list[tuple[_Schema, int]]] = defaultdict(list)
        for action in actions:
            checkpoint()
            schema = self._schema(action)
            for position, pattern in enumerate(schema.needs):
                needed_by[pattern.predicate].append((schema, position))
            self._fire(schema, schema.join.unconditional())
        while self._unjoined:
            predicate = next(iter(self._unjoined))
            atoms = self._unjoined.pop(predicate)
            for schema, position in needed_by[predicate]:
                checkpoint()
                self._fire(schema, schema.join.add(position, atoms))

    def _schema(self, action: Action) -> _Schema:
        parts = conjuncts(action.precondition)
        needs = [part for part in parts if isinstance(part, Atom) and part.predicate != EQUALS]
        candidates = {p.name: self._instantiator.objects(p) for p in action.parameters}
        join = Join(needs, candidates, self._matched, _named(action))
        tests = [self._test(action, part) for part in parts if part not in needs and self._may_fail(part)]
        # Single literals go first, and leave fewer rows for the quantifiers.
        tests.sort(key=lambda test: test.size is not None)
        open_parts = [part for part in parts if not self._domain.is_static(part)]
        size = ActionSize(action, [*open_parts, *map(as_formula, action.effects)], self._expansion)
        return _Schema(action, needs, join, tests, size)

    def _may_fail(self, formula: Formula) -> bool:
        if any(map(self._domain.is_static, comparisons(formula))):
            return True
        if any(atom.predicate not in self._domain.changing for atom, _ in literals(formula)):
            return True
        # It may have neither, as `(or)` has not.
        return self._domain.is_static(formula)

    def _test(self, action: Action, formula: Formula) -> _Test:
        """Keeps the rows for which the facts that never change allow the formula."""
        columns = [parameter.name for parameter in action.parameters]
        if isinstance(formula, Not) and isinstance(formula.part, Atom):
            atom = formula.part
            key = projection(atom.arguments, columns)
            if atom.predicate == EQUALS:
                # One expression, since a call for each row would slow the grounding of most domains.
                return _Test(lambda rows: [row for row in rows if (pair := key(row))[0] != pair[1]])
            return _Test(lambda rows: [row for row in rows if key(row) not in self.atoms[atom.predicate]])
        if isinstance(formula, Atom):
            # The join has matched every other atom, so this is an equality.
            key = projection(formula.arguments, columns)
            return _Test(lambda rows: [row for row in rows if (pair := key(row))[0] == pair[1]])
        condition = once_for_each(terms_of(formula), columns, partial(self._instantiator.condition, formula))
        size = ActionSize(action, [formula], self._expansion)
        return _Test(lambda rows: [row for row in rows if condition(row) is not NEVER], size)

    def _fire(self, schema: _Schema, found: Iterable[Row]) -> None:
        """Records the argument lists that pass the tests, and the atoms that they add."""
        action = schema.action
        where = _named(action)
        candidates = iter(found)
        kept = []
        while rows := list(islice(candidates, _BATCH)):
            checkpoint()
            self._tried.spend(len(rows), where)
            for test in schema.tests:
                if test.size:
                    self._tested.spend(test.size.added_by(rows), where)
                rows = test.keep(rows)
            if not action.name.startswith(AXIOM_PREFIX):
                self._found.spend(len(rows), where)
            self._written.spend(schema.size.added_by(rows), where)
            kept += rows
        if kept:
            self.arguments[action.name] += kept
            # Rules also see what holds only while a durative action runs.
            passing = with_duration(action.span.start, action.span).effects if action.span else ()
            for effect in dict.fromkeys([*action.effects, *passing]):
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
            terms = terms_of_effect(effect)
            used = [name for name in columns if name in terms]
            for row in dict.fromkeys(map(projection(used, columns), rows)):
                self._reach(effect.atom.predicate, self._added(effect, dict(zip(used, row, strict=True))))

    def _added(self, effect: Effect, values: Substitution) -> Iterator[Row]:
        checkpoint()
        for case in self._instantiator.cases(effect.parameters, values):
            if self._instantiator.condition(effect.condition, case) is not NEVER:
                yield effect.atom.bound(case).arguments

    def _reach(self, predicate: str, rows: Iterable[Row]) -> None:
        known = self.atoms[predicate]
        new = [row for row in dict.fromkeys(rows) if row not in known]
        if new:
            self._facts.spend(len(new), f"'{predicate}'")
            known.update(new)
            self._unjoined[predicate] += new

    def _possible(self, atom: Atom, value: bool) -> Condition:
        return ALWAYS if atom.predicate in self._domain.changing or (atom in self._init) == value else NEVER

    def _possible_comparison(self, comparison: Comparison, value: bool) -> Condition:
        may_change = not self._domain.is_static(comparison)
        return ALWAYS if may_change or is_met(comparison, self._constants.get) == value else NEVER


def _named(action: Action) -> str:
    return f"'{action.name.removeprefix(AXIOM_PREFIX)}'"


def _clauses_as_actions(domain: Domain) -> Iterator[Action]:
    """A join sees only the atoms of a conjunction, so each way to derive a fact is an action of its own."""
    for axiom in domain.axioms:
        for head, parameters, needs, tests in clauses_of(axiom):
            yield Action(
                AXIOM_PREFIX + head.predicate, parameters, And((*needs, *tests)), (Effect(head, True),)
            )


def axioms_as_actions(domain: Domain) -> Iterator[Action]:
    """Yields each axiom as an action that adds its head. The action's name starts with `AXIOM_PREFIX`."""
    for axiom in domain.axioms:
        head = Atom(axiom.predicate, tuple(parameter.name for parameter in axiom.parameters))
        yield Action(AXIOM_PREFIX + axiom.predicate, axiom.parameters, axiom.body, (Effect(head, True),))
