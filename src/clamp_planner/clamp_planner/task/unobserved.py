"""Unobserved is not false: finds facts that a task relies on and that nothing gives."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from clamp_core.errors import RefusalError
from clamp_core.plan import Step
from clamp_planner.pddl.model import EQUALS, Action, Atom, Domain, Formula, literals
from clamp_planner.pddl.strata import depends_on


def require_sources_for_plan(
    domain: Domain, goal: Formula, steps: Sequence[Step], sourced: Collection[str]
) -> None:
    _require(domain, (atom for atom, _ in literals(goal)), "The goal", sourced)
    for step in steps:
        action = domain.actions[step.action]
        values = {p.name: name for p, name in zip(action.parameters, step.arguments, strict=True)}
        _require(domain, (atom.bound(values) for atom in _conditions(action)), f"The step {step}", sourced)


def require_sources_for_proof(domain: Domain, goal: Formula, sourced: Collection[str]) -> None:
    """That no plan exists is known only if nothing that could help is unobserved."""
    wanted = list(dict.fromkeys(atom.predicate for atom, _ in literals(goal)))
    for predicate in wanted:
        for action in domain.actions.values():
            if any(effect.atom.predicate == predicate for effect in action.effects):
                _require(domain, _conditions(action), f"The action '{action.name}'", sourced)
                wanted += {atom.predicate for atom in _conditions(action)}.difference(wanted)
        wanted += depends_on(domain.axioms).get(predicate, set()).difference(wanted)


def _conditions(action: Action) -> Iterator[Atom]:
    for formula in (action.precondition, *(effect.condition for effect in action.effects)):
        yield from (atom for atom, _ in literals(formula))


def _require(domain: Domain, atoms: Iterable[Atom], user: str, sourced: Collection[str]) -> None:
    reaches = depends_on(domain.axioms)
    for atom in atoms:
        for predicate in (atom.predicate, *sorted(reaches.get(atom.predicate, ()))):
            if predicate != EQUALS and predicate not in sourced:
                raise RefusalError(
                    f"{user} depends on {atom}, and nothing says whether that holds. "
                    f"Mark '{predicate}' as perceived, supplied or tracked in the binding file."
                )
