"""Grounds the numbers of a problem: its variables, comparisons, updates and costs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from clamp_planner.limits import MAX_GROUND_FACTS, BoundedCount
from clamp_planner.pddl.arithmetic import is_met, numbers_in, value_of
from clamp_planner.pddl.model import (
    TOTAL_TIME,
    TRUE,
    Action,
    Atom,
    Comparison,
    Domain,
    Expression,
    Number,
    Operation,
    Problem,
    Update,
    bound,
    comparisons,
    terms_in,
)
from clamp_planner.pddl.timing import EPSILON
from clamp_planner.task.condition import ALWAYS, NEVER, Condition, all_of, any_of, literal
from clamp_planner.task.instantiate import Instantiator, Substitution
from clamp_planner.task.linear import as_linear, folded
from clamp_planner.task.numbers import Numbers
from clamp_planner.task.operators import GroundUpdate
from clamp_planner.task.rows import Row

_DEAREST = 10**100


class NumericPart(NamedTuple):
    """Of one ground action."""

    guard: Condition
    """Where its updates are defined, and do not contradict each other."""
    updates: tuple[GroundUpdate, ...]
    cost: float


class NumericGrounding:
    """A function that nothing reads, such as a total cost, is left out of the states. So they can repeat."""

    def __init__(self, domain: Domain, problem: Problem, new_fact: Callable[[Atom], int]) -> None:
        self._domain = domain
        self._new_fact = new_fact
        self._first = {**problem.values, **numbers_in(problem.init)}
        self._followed = _functions_to_follow(domain, problem)
        self._variables: dict[Atom, Number | None] = {}
        self._facts: dict[Comparison, int] = {}
        self._is_closed = False
        self._count = BoundedCount(MAX_GROUND_FACTS, "ground comparisons")
        self._weights = self._metric_weights(problem)

    def find_variables(self, arguments: Mapping[str, Sequence[Row]], instantiator: Instantiator) -> None:
        """They are what the reachable actions, whose `arguments` are given, may change."""
        for action in self._domain.actions.values():
            names = [parameter.name for parameter in action.parameters]
            for update in action.updates:
                rows = arguments[action.name] if update.target.predicate in self._followed else ()
                for row in rows:
                    for case in instantiator.cases(update.parameters, dict(zip(names, row, strict=True))):
                        target = update.target.bound(case)
                        self._variables[target] = self._first.get(target)

    def close(self) -> Numbers | None:
        """No comparison gets a fact after this. None if the task has no variables."""
        self._is_closed = True
        by_fact = {fact: comparison for comparison, fact in self._facts.items()}
        return Numbers(self._variables, by_fact) if self._variables else None

    def condition(self, comparison: Comparison, value: bool) -> Condition:
        """That the ground comparison has that truth value."""
        left, right = self._folded(comparison.left), self._folded(comparison.right)
        if left is None or right is None:
            return ALWAYS if comparison.if_undefined == value else NEVER
        simple = Comparison(comparison.operator, left, right, comparison.if_undefined)
        if not simple.terms:
            return ALWAYS if is_met(simple, self._first.get) == value else NEVER
        if simple not in self._facts:
            if self._is_closed:
                # Only an explanation asks now, of a step that the task lacks. It may claim too little.
                return ALWAYS
            self._count.spend(1, str(simple))
            self._facts[simple] = self._new_fact(Atom(f"{simple} {len(self._facts)}"))
        return literal(self._facts[simple], value)

    def part_of(self, action: Action, values: Substitution, instantiator: Instantiator) -> NumericPart:
        guards = []
        updates: list[tuple[int, GroundUpdate]] = []
        cost = self._time_cost(action, values)
        for update in action.updates:
            for case in instantiator.cases(update.parameters, values):
                fires = ALWAYS if update.condition is TRUE else instantiator.condition(update.condition, case)
                if fires is NEVER:
                    continue
                target = update.target.bound(case)
                amount = self._folded(bound(update.amount, case))
                if amount is None:
                    guards.append(fires.negated())
                    continue
                ground = GroundUpdate(update.operator, target, amount, fires)
                earlier = [other for stage, other in updates if stage < update.stage]
                guards.append(self._guard(ground, earlier))
                cost += self._cost_of(update, ground)
                if target in self._variables:
                    updates.append((update.stage, ground))
        # Within one stage of an action, the order of updates means nothing.
        updates.sort(key=lambda entry: entry[0])
        guards += self._agreements(updates)
        return NumericPart(
            all_of(guards), tuple(update for _, update in updates), float(min(max(cost, 0), _DEAREST))
        )

    def _folded(self, expression: Expression) -> Expression | None:
        return folded(expression, self._variables, self._first.get)

    def _guard(self, update: GroundUpdate, earlier: Sequence[GroundUpdate]) -> Condition:
        """That the update gives a value, or does not fire."""
        needs = [self._has_value(update.amount)]
        if update.operator == "scale-down":
            needs.append(self.condition(Comparison("=", update.amount, 0, if_undefined=True), False))
        if update.operator != "assign":
            assigned = (
                e.condition for e in earlier if (e.variable, e.operator) == (update.variable, "assign")
            )
            needs.append(any_of([self._has_value(update.variable), *assigned]))
        needed = all_of(needs)
        return needed if needed is ALWAYS else any_of([update.condition.negated(), needed])

    def _has_value(self, expression: Expression) -> Condition:
        """A function that has a value never loses it."""
        if all(term in self._first for term in terms_in(expression)) and not _divides_by_variable(expression):
            return ALWAYS
        return self.condition(Comparison("=", expression, expression), True)

    def _agreements(self, updates: Sequence[tuple[int, GroundUpdate]]) -> Iterator[Condition]:
        if len({update.variable for _, update in updates}) == len(updates):
            return
        for (first_stage, first), (second_stage, second) in combinations(updates, 2):
            kinds = {first.operator, second.operator}
            if (first_stage, first.variable) != (second_stage, second.variable):
                continue
            if not kinds <= {"increase", "decrease"}:
                equal = Comparison("=", first.amount, second.amount)
                agree = self.condition(equal, True) if kinds == {"assign"} else NEVER
                yield any_of([first.condition.negated(), second.condition.negated(), agree])

    def _metric_weights(self, problem: Problem) -> Mapping[Atom, Number]:
        """What a unit of each function costs. A metric that is no weighted sum is not pursued."""
        if problem.metric:
            terms = terms_in(problem.metric.measure)
            changing = {
                term for term in terms if term == TOTAL_TIME or term.predicate in self._domain.fluents
            }
            measure = folded(problem.metric.measure, changing, self._first.get)
            linear = None if measure is None else as_linear(measure)
            if linear and linear.weights:
                return linear.scaled(1 if problem.metric.direction == "minimize" else -1).weights
        return {TOTAL_TIME: 1}

    def _time_cost(self, action: Action, values: Substitution) -> Number:
        """What varies with the state is taken as it is at first, since a cost must be fixed."""
        if TOTAL_TIME not in self._weights:
            return 0
        if action.span is None:
            return self._weights[TOTAL_TIME] * (EPSILON if self._domain.is_temporal else 1)
        duration = value_of(bound(action.span.duration, values), self._first.get)
        return self._weights[TOTAL_TIME] * max(duration or 0, EPSILON)

    def _cost_of(self, update: Update, ground: GroundUpdate) -> Number:
        weight = self._weights.get(ground.variable)
        if not (weight and update.is_additive):
            return 0
        amount = value_of(ground.amount, self._first.get) or 0
        return weight * amount if update.operator == "increase" else -weight * amount


def _functions_to_follow(domain: Domain, problem: Problem) -> set[str]:
    """Those whose values may decide whether a plan is valid."""
    if not domain.fluents:
        return set()
    formulas = [*domain.formulas, problem.goal or TRUE, *(f for rule in problem.rules for f in rule.formulas)]
    read = {term for formula in formulas for comparison in comparisons(formula) for term in comparison.terms}
    read |= {term for update in domain.updates for term in terms_in(update.amount)}
    read |= {update.target for update in domain.updates if not update.is_additive}
    return {term.predicate for term in read}


def _divides_by_variable(expression: Expression) -> bool:
    if not isinstance(expression, Operation):
        return False
    is_here = expression.operator == "/" and isinstance(expression.right, Atom | Operation)
    return is_here or _divides_by_variable(expression.left) or _divides_by_variable(expression.right)
