"""Builds the ground task of a problem, over its known objects only."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import MAX_CONDITIONAL_EFFECTS, MAX_GROUND_ATOMS, BoundedCount
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.model import (
    TRUE,
    Action,
    And,
    Atom,
    Axiom,
    Comparison,
    Domain,
    Effect,
    Formula,
    Not,
    Or,
    Problem,
    comparisons,
    conjuncts,
    literals,
    rule_instances,
    terms_in,
)
from clamp_planner.pddl.one_step import with_duration
from clamp_planner.pddl.strata import depends_on, strata
from clamp_planner.pddl.undeclared import require_declared
from clamp_planner.task.condition import (
    ALWAYS,
    NEVER,
    NO_FACTS,
    Condition,
    State,
    all_of,
    any_of,
    literal,
    union,
)
from clamp_planner.task.derived import Derivation
from clamp_planner.task.instantiate import Instantiator, Substitution, terms_of, terms_of_effect
from clamp_planner.task.numeric_grounding import NumericGrounding
from clamp_planner.task.operators import ConditionalEffect, Operator
from clamp_planner.task.reachable import Reachable
from clamp_planner.task.rows import Row, once_for_each
from clamp_planner.task.task import Task

Part = TypeVar("Part")
Built = TypeVar("Built")


class _Changes(NamedTuple):
    adds: State
    deletes: State
    conditional: tuple[ConditionalEffect, ...]


class Grounding:
    """A problem's ground task, and the way from its formulas to that task's conditions.

    `task` has the problem's goal, and none of the rules. A task past a limit raises `LimitError`.
    """

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self.domain = domain
        self.problem = problem
        self._reachable = reachable_within_limits(domain, problem)
        self._numbers = {atom: number for number, atom in enumerate(self._fluents())}
        self._numeric = NumericGrounding(domain, problem, self._number_of)
        self._literals: dict[tuple[Atom, bool], Condition] = {}
        self._instantiator = Instantiator(domain, problem, self._literal, self._numeric.condition)
        self._numeric.find_variables(self._reachable.arguments, self._instantiator)
        self._atoms = BoundedCount(MAX_GROUND_ATOMS, "atoms in ground actions, with quantifiers written out")
        self._conditional = BoundedCount(MAX_CONDITIONAL_EFFECTS, "conditional effects in ground actions")
        operators: list[Operator] = []
        for action in domain.actions.values():
            operators += self._operators(action, len(operators))
        self.events = self._number_events(operators)
        """By operator index, the facts about its step that the rules speak of."""
        derivations = [self._derivations(stratum) for stratum in strata(domain.axioms)]
        goal = self._goal_with_all_comparisons()
        numbers = self._numeric.close()
        first = frozenset(self._numbers[atom] for atom in problem.init if atom in self._numbers)
        self.task = Task(
            facts=list(self._numbers),
            operators=operators,
            strata=derivations,
            basic_init=first | numbers.first() if numbers else first,
            goal=goal,
            numbers=numbers,
        )

    def condition(self, formula: Formula) -> Condition:
        """Returns the ground form of a formula that has no free variables."""
        return self._instantiator.condition(formula, {})

    def new_instantiator(self) -> Instantiator:
        """Returns an instantiator over the same facts, whose work is not charged to the task's limits."""
        return Instantiator(self.domain, self.problem, self._literal, self._numeric.condition)

    def moments(self, plan: Sequence[Operator]) -> list[State]:
        """Returns what rules are judged on after each step: the state, with the facts about that step."""
        states = self.task.states_along(plan, self.task.init)[1:]
        return [state | self.events.get(op.index, NO_FACTS) for op, state in zip(plan, states, strict=True)]

    def _goal_with_all_comparisons(self) -> Condition:
        """Parts of the goal and of the rules are ground again later, when no new fact can be added."""
        formulas = [self.problem.goal or TRUE]
        if self.domain.fluents:
            formulas += [f for rule in rule_instances(self.domain, self.problem) for f in rule.formulas]
            for formula in formulas:
                self._ground_comparisons(formula, {})
        return self.condition(formulas[0])

    def _ground_comparisons(self, formula: Formula, values: Substitution) -> None:
        """Also those that a part before them makes needless."""
        if isinstance(formula, Comparison):
            self._instantiator.condition(formula, values)
        elif isinstance(formula, Not):
            self._ground_comparisons(formula.part, values)
        elif isinstance(formula, And | Or):
            for part in formula.parts:
                self._ground_comparisons(part, values)
        elif not isinstance(formula, Atom) and any(comparisons(formula)):
            for case in self._instantiator.cases(formula.parameters, values):
                self._ground_comparisons(formula.body, case)

    def _number_of(self, atom: Atom) -> int:
        return self._numbers.setdefault(atom, len(self._numbers))

    def _fluents(self) -> list[Atom]:
        """The atoms that can change. The others get no number, and fold into the conditions."""
        deletable = {effect.atom.predicate for effect in self.domain.effects if not effect.adds}
        init = self.problem.init
        atoms = (Atom(name, row) for name, rows in self._reachable.atoms.items() for row in rows)
        return sorted(atom for atom in atoms if atom.predicate in deletable or atom not in init)

    def _literal(self, atom: Atom, value: bool) -> Condition:
        if atom not in self._numbers:
            return ALWAYS if (atom in self.problem.init) == value else NEVER
        if (atom, value) not in self._literals:
            self._literals[atom, value] = literal(self._numbers[atom], value)
        return self._literals[atom, value]

    def _operators(self, action: Action, index: int) -> Iterator[Operator]:
        # What never changes has been tested already.
        open_parts = [part for part in conjuncts(action.precondition) if not self.domain.is_static(part)]
        needs = _by_variables(action, open_parts, terms_of, self._conjunction)
        effects = _by_variables(action, action.effects, terms_of_effect, self._changes)
        numeric_part = once_for_each(
            _terms_of_numbers(action),
            [parameter.name for parameter in action.parameters],
            partial(self._numeric.part_of, action, instantiator=self._instantiator),
        )
        has_rules = self.domain.rules or self.problem.rules
        watched_start = with_duration(action.span.start, action.span) if action.span and has_rules else None
        where = f"'{action.name}'"
        for row in sorted(self._reachable.arguments[action.name]):
            checkpoint()
            guard, updates, cost = numeric_part(row)
            precondition = all_of([*(need(row) for need in needs), guard])
            if precondition is NEVER:
                continue
            changes = [effect(row) for effect in effects]
            adds = union([change.adds for change in changes])
            deletes = union([change.deletes for change in changes])
            conditional = tuple([effect for change in changes for effect in change.conditional])
            # A quantifier is written out once, but each operator holds a copy.
            needed = len(precondition.true) + len(precondition.false) + len(precondition.choices)
            self._atoms.spend(needed + len(adds) + len(deletes) + len(updates), where)
            if conditional:
                self._conditional.spend(len(conditional), where)
            start = self._start_operator(watched_start, row) if watched_start else None
            yield Operator(
                index, action.name, row, precondition, adds, deletes, conditional, cost, updates, start
            )
            index += 1

    def _conjunction(self, parts: Sequence[Formula], values: Substitution) -> Condition:
        return all_of([self._instantiator.condition(part, values) for part in parts])

    def _changes(self, effects: Sequence[Effect], values: Substitution) -> _Changes:
        by_condition: dict[Condition, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for effect in effects:
            for case in self._instantiator.cases(effect.parameters, values):
                fact = self._numbers.get(effect.atom.bound(case))
                if fact is None:
                    continue
                plain = effect.condition is TRUE
                condition = ALWAYS if plain else self._instantiator.condition(effect.condition, case)
                adds, deletes = by_condition[condition]
                if effect.adds:
                    adds.append(fact)
                else:
                    deletes.append(fact)
                self._conditional.require_room(len(by_condition) - 1, "a 'when' under 'forall'")
        by_condition.pop(NEVER, None)
        always_adds, always_deletes = by_condition.pop(ALWAYS, ([], []))
        conditional = [
            ConditionalEffect(condition, frozenset(adds), frozenset(deletes))
            for condition, (adds, deletes) in by_condition.items()
        ]
        return _Changes(frozenset(always_adds), frozenset(always_deletes), tuple(conditional))

    def _start_operator(self, start: Action, row: Row) -> Operator:
        values = dict(zip((parameter.name for parameter in start.parameters), row, strict=True))
        updates = self._numeric.part_of(start, values, self._instantiator).updates
        return Operator(-1, start.name, row, ALWAYS, *self._changes(start.effects, values), 0, updates)

    def _number_events(self, operators: Sequence[Operator]) -> dict[int, State]:
        """Gives a fact number to each atom about a step that some rule speaks of."""
        named = {
            atom
            for rule in rule_instances(self.domain, self.problem)
            for atom, _ in literals(And(rule.formulas))
            if atom.predicate in self.domain.events
        }
        if not named:
            return {}
        quantified = {atom.predicate for atom in named if any(term[0] == "?" for term in atom.arguments)}
        events: dict[int, State] = {}
        for op in operators:
            checkpoint()
            atoms = sorted(self.domain.events_of(op.action, op.arguments))
            spoken_of = [atom for atom in atoms if atom in named or atom.predicate in quantified]
            if spoken_of:
                numbers = list(map(self._number_of, spoken_of))
                events[op.index] = frozenset(numbers)
        return events

    def _derivations(self, stratum: list[Axiom]) -> list[Derivation]:
        bodies: dict[Atom, list[Condition]] = defaultdict(list)
        for axiom in stratum:
            names = [parameter.name for parameter in axiom.parameters]
            fits = [self._instantiator.objects(parameter) for parameter in axiom.parameters]
            for row in sorted(self._reachable.atoms[axiom.predicate]):
                checkpoint()
                if all(name in objects for name, objects in zip(row, fits, strict=True)):
                    body = self._instantiator.condition(axiom.body, dict(zip(names, row, strict=True)))
                    bodies[Atom(axiom.predicate, row)].append(body)
        reaches = depends_on(self.domain.axioms)
        return [
            Derivation(self._numbers[head], any_of(options), head.predicate in reaches[head.predicate])
            for head, options in bodies.items()
        ]


def reachable_within_limits(domain: Domain, problem: Problem) -> Reachable:
    """Raises `LimitError` if the task is too large."""
    require_declared(domain, problem.objects)
    Expansion(domain, problem).require_within_limits()
    return Reachable(domain, problem)


def _terms_of_numbers(action: Action) -> set[str]:
    """The variables on which its updates and its duration depend."""
    functions = list(terms_in(action.span.duration)) if action.span else []
    functions += [term for update in action.updates for term in (update.target, *terms_in(update.amount))]
    in_conditions = (name for update in action.updates for name in terms_of(update.condition))
    return {*in_conditions, *(name for function in functions for name in function.arguments)}


def _by_variables(
    action: Action,
    parts: Iterable[Part],
    terms: Callable[[Part], set[str]],
    build: Callable[[Sequence[Part], Substitution], Built],
) -> list[Callable[[Row], Built]]:
    """Parts that use only some of the parameters are built once for all the operators that share them."""
    columns = [parameter.name for parameter in action.parameters]
    groups: dict[frozenset[str], list[Part]] = defaultdict(list)
    for part in parts:
        groups[frozenset(terms(part).intersection(columns))].append(part)
    return [once_for_each(used, columns, partial(build, group)) for used, group in groups.items()]
