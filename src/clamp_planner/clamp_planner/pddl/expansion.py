"""How large formulas become when their quantifiers are written out, found without doing so."""

import math
from collections import Counter
from collections.abc import Sequence

from clamp_core.errors import InputError
from clamp_planner.limits import MAX_EXPANSION, MAX_OBJECTS, MAX_RULES
from clamp_planner.pddl.model import And, Atom, Domain, Formula, Not, Or, Parameter, Problem


class Expansion:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._problem = problem
        self._population = Counter(problem.objects.values())

    def cases(self, parameters: Sequence[Parameter]) -> int:
        return math.prod(
            sum(count for kind, count in self._population.items() if self._domain.accepts(parameter, kind))
            for parameter in parameters
        )

    def atoms(self, formula: Formula) -> int:
        if isinstance(formula, Atom):
            return 1
        if isinstance(formula, Not):
            return self.atoms(formula.part)
        if isinstance(formula, And | Or):
            return sum(map(self.atoms, formula.parts)) or 1
        return self.cases(formula.parameters) * self.atoms(formula.body)

    def require_within_limits(self) -> None:
        """For the work of checking one step, which planning and validating have in common."""
        domain, problem = self._domain, self._problem
        if len(problem.objects) > MAX_OBJECTS:
            raise InputError(f"The task is past the limit of {MAX_OBJECTS} objects. Use fewer.")
        rules = (*domain.rules, *problem.rules)
        if sum(self.cases(rule.parameters) for rule in rules) > MAX_RULES:
            raise InputError(
                f"Written out for every object, the rules are past the limit of {MAX_RULES}. "
                "Use narrower types."
            )
        require_small("the goal", self.atoms(problem.goal or And()))
        require_small("the rules", sum(self.cases(r.parameters) * self.atoms(And(r.formulas)) for r in rules))
        for axiom in domain.axioms:
            require_small(f"'{axiom.predicate}'", self.cases(axiom.parameters) * self.atoms(axiom.body))
        for name, action in domain.actions.items():
            effects = sum(self.cases(e.parameters) * self.atoms(e.condition) for e in action.effects)
            require_small(f"'{name}'", self.atoms(action.precondition) + effects)


def require_small(what: str, atoms: int) -> None:
    if atoms > MAX_EXPANSION:
        raise InputError(
            f"Written out for every object, the quantifiers of {what} are past the limit of "
            f"{MAX_EXPANSION} atoms. Use fewer objects or narrower types."
        )
