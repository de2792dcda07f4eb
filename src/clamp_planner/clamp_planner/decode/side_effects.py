"""What a plan leaves behind that nobody asked for."""

from collections.abc import Sequence
from dataclasses import replace

from clamp_planner.pddl.model import TRUE, And, Atom, literals
from clamp_planner.search.best_first import bounded_search
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.mask import Budget
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import NO_FACTS, State, all_of, literal
from clamp_planner.task.operators import Plan, cost_of

_SEARCHES = 2
# In the units of `SearchSpace.nodes_for`.
_SEARCH_WORK = 100_000
# The steps that lead up to a side effect, such as going to the place, are planned again with it.
_LEAD_IN = 2


class SideEffects:
    """Finds where a plan leaves things that the task names mixed up with each other.

    A laptop that is set aside in the bowl that is to be filled keeps every rule. It is still better off
    somewhere that the task has no use for.
    """

    def __init__(self, ground: GroundProblem) -> None:
        self._task = ground.space.task
        domain = ground.grounding.domain
        problem = ground.grounding.problem
        goal = problem.goal or TRUE
        rules = (formula for rule in (*domain.rules, *problem.rules) for formula in rule.formulas)
        self._named = {name for atom, _ in literals(And((goal, *rules))) for name in atom.arguments}
        self._wanted = {atom for atom, positive in literals(goal) if positive}
        self._patterns = [atom for atom in self._wanted if any(map(_is_variable, atom.arguments))]

    def of(self, plan: Plan, start: State) -> list[int]:
        """The new facts at the plan's end that relate named things, and that the goal has no use for."""
        task = self._task
        added = NO_FACTS.union(*(operator.may_add for operator in plan)) - task.init
        unwanted = [fact for fact in sorted(added) if self._is_unwanted(task.facts[fact])]
        if not unwanted:
            return []
        end = task.states_along(plan, start)[-1]
        return [fact for fact in unwanted if fact in end]

    def lessened(self, witness: Plan, budget: Budget) -> Plan:
        """A tidy plan in budget with fewer side effects, if a short search finds one. Else the witness."""
        task = self._task
        left = self.of(witness, task.init)
        plan = witness
        avoided: list[int] = []
        # A thing that is kept out of one place may land in another that is no better.
        for _ in range(_SEARCHES if left else 0):
            avoided += self.of(plan, task.init)
            other = self._avoiding(avoided, witness, budget)
            if other is None:
                break
            if len(self.of(other, task.init)) < len(left):
                return other
            plan = other
        return witness

    def _avoiding(self, facts: Sequence[int], witness: Plan, budget: Budget) -> Plan | None:
        """Replans the witness from shortly before it adds one of the facts, so that none holds at the end."""
        task = self._task
        culprit = max(index for index, op in enumerate(witness) if not op.may_add.isdisjoint(facts[:1]))
        kept = witness[: max(culprit - _LEAD_IN, 0)]
        goal = all_of([task.goal, *(literal(fact, False) for fact in facts)])
        space = SearchSpace(replace(task, goal=goal))
        outcome = bounded_search(
            space,
            task.states_along(kept, task.init)[-1],
            cap=1 + space.nodes_for(_SEARCH_WORK),
            max_length=budget.steps - len(kept),
            max_cost=budget.cost - cost_of(kept),
        )
        return None if outcome.plan is None else tidied(task, kept + outcome.plan, task.init)

    def _is_unwanted(self, fact: Atom) -> bool:
        if fact in self._wanted or len(self._named.intersection(fact.arguments)) < 2:
            return False
        return not any(_matches(pattern, fact) for pattern in self._patterns)


def _matches(pattern: Atom, fact: Atom) -> bool:
    pairs = zip(pattern.arguments, fact.arguments, strict=False)
    return pattern.predicate == fact.predicate and all(
        _is_variable(term) or term == name for term, name in pairs
    )


def _is_variable(term: str) -> bool:
    return term.startswith("?")
