"""Unobserved is not false: finds facts that a task relies on and that nothing gives."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from clamp_core.errors import RefusalError
from clamp_core.plan import Step
from clamp_planner.pddl.model import TRUE, Action, Atom, Domain, Formula, Problem, literals
from clamp_planner.pddl.strata import depends_on


def require_sources_for_plan(
    domain: Domain, problem: Problem, steps: Sequence[Step], sourced: Collection[str]
) -> None:
    """Raises `RefusalError` if the goal, a rule or a step depends on a predicate that is not `sourced`."""
    _require(domain, _atoms(problem.goal or TRUE), "The goal", sourced)
    for rule in (*domain.rules, *problem.rules):
        _require(domain, _atoms(*rule.formulas), f"The rule {rule}", sourced)
    for step in steps:
        action = domain.actions[step.action]
        values = {p.name: name for p, name in zip(action.parameters, step.arguments, strict=True)}
        _require(domain, (atom.bound(values) for atom in _conditions(action)), f"The step {step}", sourced)


def require_sources_for_proof(domain: Domain, problem: Problem, sourced: Collection[str]) -> None:
    """That no plan exists is known only if nothing that could help is unobserved."""
    formulas = [problem.goal or TRUE, *(f for rule in (*domain.rules, *problem.rules) for f in rule.formulas)]
    wanted = list(dict.fromkeys(atom.predicate for atom in _atoms(*formulas)))
    # The list grows as it is walked: whatever could help to achieve a wanted predicate is wanted too.
    for predicate in wanted:
        for action in domain.actions.values():
            if predicate in (domain.event_of(action.name), *(e.atom.predicate for e in action.effects)):
                _require(domain, _conditions(action), f"The action '{action.name}'", sourced)
                wanted += {atom.predicate for atom in _conditions(action)}.difference(wanted)
        wanted += depends_on(domain.axioms).get(predicate, set()).difference(wanted)


def _conditions(action: Action) -> Iterator[Atom]:
    return _atoms(action.precondition, *(effect.condition for effect in action.effects))


def _atoms(*formulas: Formula) -> Iterator[Atom]:
    return (atom for formula in formulas for atom, _ in literals(formula))


def _require(domain: Domain, atoms: Iterable[Atom], user: str, sourced: Collection[str]) -> None:
    reaches = depends_on(domain.axioms)
    for atom in atoms:
        for predicate in (atom.predicate, *sorted(reaches.get(atom.predicate, ()))):
            if predicate in domain.predicates and predicate not in sourced:
                raise RefusalError(
                    f"{user} depends on {atom}, and nothing says whether that holds. "
                    f"Mark '{predicate}' as perceived, supplied or tracked in the binding file."
                )
