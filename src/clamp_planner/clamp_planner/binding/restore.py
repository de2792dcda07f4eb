"""What a plan changes only on the way, such as a lid, is put back as it was."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from clamp_core.plan import Step
from clamp_planner.pddl.history import Facts, atom_of
from clamp_planner.pddl.model import TRUE, Atom, Domain, Formula, Or, Problem, literals, rule_instances
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.pddl.strata import depends_on

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding


def facts_to_restore(
    domain: Domain, problem: Problem, history: Sequence[Step], binding: Binding
) -> tuple[Formula, ...]:
    """The binding's `restore` facts that held when the task began, unless the goal has its own say.

    What was ajar cannot be put back so. It is left alone, or else closed.
    """
    first = frozenset(map(atom_of, history[0].before or ())) if history else problem.init
    asked = _atoms_asked_for_the_end(domain, problem, first)

    def to_restore(predicates: Collection[str]) -> list[Atom]:
        facts = (fact for fact in first if fact.predicate in predicates)
        present = (fact for fact in facts if fact.arguments[0] in problem.objects)
        return sorted(fact for fact in present if not _is_asked_about(fact, asked, domain))

    closings = [name for name in binding.perceived_as("closed") if name in binding.restore]
    left_or_closed = [
        Or((ajar, Atom(closed, ajar.arguments)))
        for ajar in to_restore(binding.perceived_as("ajar"))
        for closed in closings
    ]
    return (*to_restore(binding.restore), *left_or_closed)


def _atoms_asked_for_the_end(domain: Domain, problem: Problem, first: Facts) -> list[Atom]:
    """Those of which the goal or a rule has its own say."""
    endings = [
        problem.goal or TRUE,
        *(rule.formulas[0] for rule in problem.rules if rule.operator == "at end"),
    ]
    # What held at first and may hold only once cannot be brought back: "don't close it", of a closed thing.
    semantics = Semantics(domain, problem)
    for rule in rule_instances(domain, problem):
        if rule.operator == "at-most-once" and semantics.holds(
            rule.formulas[0], semantics.with_derived(first), {}
        ):
            endings.append(rule.formulas[0])
    return [atom for formula in endings for atom, _ in literals(formula)]


def _is_asked_about(fact: Atom, asked: Sequence[Atom], domain: Domain) -> bool:
    related = _changed_with(domain, fact.predicate)
    definitions = depends_on(domain.axioms)
    for atom in asked:
        is_derived_from_it = not related.isdisjoint(definitions.get(atom.predicate, ()))
        has_variable = any(term.startswith("?") for term in atom.arguments)
        may_be_it = atom.predicate in related and (atom.arguments == fact.arguments or has_variable)
        if is_derived_from_it or may_be_it:
            return True
    return False


def _changed_with(domain: Domain, predicate: str) -> set[str]:
    """The predicates that some action changes together with it, as `open` is with `closed`."""
    return {
        other.atom.predicate
        for action in domain.actions.values()
        for effect in action.effects
        for other in action.effects
        if effect.atom.predicate == predicate and other.atom.arguments == effect.atom.arguments
    } | {predicate}
