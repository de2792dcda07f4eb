"""How large formulas become when their quantifiers are written out, found without doing so."""

import math
from collections import Counter
from collections.abc import Sequence

from clamp_planner.limits import (
    MAX_EXPANSION,
    MAX_OBJECTS,
    MAX_REPLAYED_ATOMS,
    MAX_RULE_EXPANSION,
    MAX_RULES,
    LimitError,
)
from clamp_planner.pddl.clauses import clauses_of
from clamp_planner.pddl.model import (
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
    Parameter,
    Problem,
    Rule,
    Update,
)

_FIX = "Use fewer objects, fewer variables or narrower types."
_SHOWN_LENGTH = 200


class Expansion:
    """Measures the formulas of one task. Each `require_` method raises `LimitError` past a limit."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._problem = problem
        self._rules = (*domain.rules, *problem.rules)
        self._population = Counter(problem.objects.values())
        self._counts: dict[tuple[str, ...], int] = {}

    def cases(self, parameters: Sequence[Parameter]) -> int:
        """The number of ways to fill the parameters with objects."""
        return math.prod(map(self._count, parameters))

    def atoms(self, formula: Formula) -> int:
        """The number of atoms once written out. It is at least one, since an empty part is visited too."""
        if isinstance(formula, Atom | Comparison):
            return 1
        if isinstance(formula, Not):
            return self.atoms(formula.part)
        if isinstance(formula, And | Or):
            return max(1, sum(map(self.atoms, formula.parts)))
        return max(1, self.cases(formula.parameters) * self.atoms(formula.body))

    def unguarded_atoms(self, formula: Formula) -> int:
        """As `atoms`, less the parts that follow a static fact, which may settle the matter before them."""
        if isinstance(formula, Atom | Comparison):
            return 1
        if isinstance(formula, Not):
            return self.unguarded_atoms(formula.part)
        if isinstance(formula, And | Or):
            total = 0
            for part in formula.parts:
                total += self.unguarded_atoms(part)
                if self._domain.is_static(part) and self.atoms(part) == 1:
                    break
            return max(1, total)
        return max(1, self.cases(formula.parameters) * self.unguarded_atoms(formula.body))

    def require_within_limits(self) -> None:
        """Bounds the work of checking one step, which planning and validating have in common."""
        domain = self._domain
        problem = self._problem
        if len(problem.objects) > MAX_OBJECTS:
            raise LimitError(f"The task is past the limit of {MAX_OBJECTS} objects. Use fewer.")
        self._require_few_rules()
        require_small("the goal", self.unguarded_atoms(problem.goal or And()))
        if domain.axioms:
            largest = max(domain.axioms, key=self._axiom_size)
            total = sum(map(self._axiom_size, domain.axioms))
            require_small(f"'{largest.predicate}' and any other derived predicates", total)
        for name, action in domain.actions.items():
            require_small(f"'{name}'", self._step_size(action))

    def require_replayable(self, actions: Sequence[str], earlier_states: int) -> None:
        """Bounds the work of checking a plan of these actions, after a history of `earlier_states`."""
        sizes = {name: self._step_size(action) for name, action in self._domain.actions.items()}
        in_rules = sum(map(self._rule_size, self._rules))
        in_each_state = in_rules + sum(map(self._axiom_size, self._domain.axioms))
        in_steps = sum(sizes.get(name, 0) for name in actions)
        total = in_rules * earlier_states + in_each_state * (len(actions) + 1) + in_steps
        if total > MAX_REPLAYED_ATOMS:
            raise LimitError(
                f"Checking {len(actions)} steps with their quantifiers, rules and derived predicates "
                f"is past the limit of {MAX_REPLAYED_ATOMS} atoms. {_FIX}"
            )

    def _require_few_rules(self) -> None:
        instances = [self.cases(rule.parameters) for rule in self._rules]
        self._require_rules_within(instances, MAX_RULES, "")
        self._require_rules_within(list(map(self._rule_size, self._rules)), MAX_RULE_EXPANSION, " atoms")

    def _require_rules_within(self, sizes: Sequence[int], limit: int, unit: str) -> None:
        if sum(sizes) > limit:
            largest = str(self._rules[sizes.index(max(sizes))])
            shown = largest if len(largest) <= _SHOWN_LENGTH else f"{largest[:_SHOWN_LENGTH]} ..."
            raise LimitError(
                f"Written out for every object, the rules are past the limit of {limit}{unit}. "
                f"The largest is {shown}. {_FIX}"
            )

    def _rule_size(self, rule: Rule) -> int:
        return self.cases(rule.parameters) * self.atoms(And(rule.formulas))

    def _axiom_size(self, axiom: Axiom) -> int:
        """The work of matching its needs depends on the state, so that is counted as it is done."""
        return sum(
            self.cases(clause.unmatched) * self.atoms(And(clause.tests)) for clause in clauses_of(axiom)
        )

    def _step_size(self, action: Action) -> int:
        outcomes: list[Effect | Update] = [*action.effects, *action.updates]
        effects = sum(self.cases(effect.parameters) * self.atoms(effect.condition) for effect in outcomes)
        return self.atoms(action.precondition) + effects

    def _count(self, parameter: Parameter) -> int:
        if parameter.types not in self._counts:
            fitting = (n for kind, n in self._population.items() if self._domain.accepts(parameter, kind))
            self._counts[parameter.types] = sum(fitting)
        return self._counts[parameter.types]


def require_small(what: str, atoms: int) -> None:
    """Raises `LimitError`, naming `what`, if it has too many atoms once written out."""
    if atoms > MAX_EXPANSION:
        raise LimitError(
            f"Written out for every object, the quantifiers of {what} are past the limit of "
            f"{MAX_EXPANSION} atoms. {_FIX}"
        )
