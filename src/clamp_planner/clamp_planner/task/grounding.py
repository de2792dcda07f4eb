"""Builds the ground task of a problem, over its known objects only."""

from collections import defaultdict
from collections.abc import Sequence

from clamp_core.interrupt import checkpoint
from clamp_planner.pddl.model import TRUE, Action, Atom, Axiom, Domain, Formula, Problem
from clamp_planner.pddl.strata import depends_on, strata
from clamp_planner.task.condition import ALWAYS, NEVER, NO_FACTS, Condition, State, any_of
from clamp_planner.task.instantiate import Instantiator
from clamp_planner.task.ordering import in_order
from clamp_planner.task.reachable import Reachable
from clamp_planner.task.task import ConditionalEffect, Derivation, Operator, Task


def ground(domain: Domain, problem: Problem, order: Sequence[Formula] = ()) -> Task:
    """`order` lists parts of the goal that must be reached one after another."""
    grounder = _Grounder(domain, problem)
    return in_order(grounder.task(), [grounder.condition(stage) for stage in order])


class _Grounder:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._problem = problem
        self._reachable = Reachable(domain, problem)
        deletable = {e.atom.predicate for a in domain.actions.values() for e in a.effects if not e.adds}
        # Atoms that are always true or never true get no number, and fold into the conditions.
        facts = [a for a in self._reachable.atoms if a not in problem.init or a.predicate in deletable]
        self._numbers = {atom: number for number, atom in enumerate(sorted(facts))}
        self._instantiator = Instantiator(domain, problem, self._literal)
        self._sets: dict[State, State] = {NO_FACTS: NO_FACTS}

    def task(self) -> Task:
        operators: list[Operator] = []
        for action in self._domain.actions.values():
            for arguments in sorted(self._reachable.arguments[action.name]):
                if operator := self._operator(len(operators), action, arguments):
                    operators.append(operator)
        return Task(
            facts=list(self._numbers),
            operators=operators,
            strata=[self._derivations(stratum) for stratum in strata(self._domain.axioms)],
            basic_init=frozenset(
                number for atom, number in self._numbers.items() if atom in self._problem.init
            ),
            goal=self.condition(self._problem.goal or TRUE),
        )

    def condition(self, formula: Formula) -> Condition:
        return self._instantiator.condition(formula, {})

    def _literal(self, atom: Atom, value: bool) -> Condition:
        if atom not in self._numbers:
            return ALWAYS if (atom in self._problem.init) == value else NEVER
        fact = self._shared([self._numbers[atom]])
        return Condition(true=fact) if value else Condition(false=fact)

    def _shared(self, facts: list[int]) -> State:
        """One object for equal sets, which are most of a large task's memory."""
        built = frozenset(facts)
        return self._sets.setdefault(built, built)

    def _operator(self, index: int, action: Action, arguments: tuple[str, ...]) -> Operator | None:
        checkpoint()
        values = {parameter.name: name for parameter, name in zip(action.parameters, arguments, strict=True)}
        precondition = self._instantiator.condition(action.precondition, values)
        costs = [
            self._problem.values.get(t.bound(values)) if isinstance(t, Atom) else t for t in action.costs
        ]
        if precondition is NEVER or None in costs:
            return None
        changes: dict[Condition, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for effect in action.effects:
            for case in self._instantiator.cases(effect.parameters, values):
                fact = self._numbers.get(effect.atom.bound(case))
                if fact is not None:
                    condition = self._instantiator.condition(effect.condition, case)
                    changes[condition][0 if effect.adds else 1].append(fact)
        changes.pop(NEVER, None)
        adds, deletes = map(self._shared, changes.pop(ALWAYS, ([], [])))
        conditional = tuple(
            ConditionalEffect(condition, self._shared(added), self._shared(deleted))
            for condition, (added, deleted) in changes.items()
        )
        cost = sum(filter(None, costs)) if self._problem.minimize_cost else 1
        return Operator(index, action.name, arguments, precondition, adds, deletes, conditional, cost)

    def _derivations(self, stratum: list[Axiom]) -> list[Derivation]:
        bodies: dict[Atom, list[Condition]] = defaultdict(list)
        for axiom in stratum:
            for case in self._instantiator.cases(axiom.parameters, {}):
                head = Atom(axiom.predicate, tuple(case[parameter.name] for parameter in axiom.parameters))
                if head in self._numbers:
                    bodies[head].append(self._instantiator.condition(axiom.body, case))
        reaches = depends_on(self._domain.axioms)
        return [
            Derivation(self._numbers[head], any_of(options), head.predicate in reaches[head.predicate])
            for head, options in bodies.items()
        ]
