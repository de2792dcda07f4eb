"""What a plan changes only on the way, such as a lid, is put back as it was."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from clamp_core.plan import Step
from clamp_planner.pddl.history import atom_of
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
    world = Semantics(domain, problem)
    endings = [rule.formulas[0] for rule in problem.rules if rule.operator == "at end"]
    # What held at first and may hold only once cannot be brought back: "don't close it", of a closed thing.
    once = (rule.formulas[0] for rule in rule_instances(domain, problem) if rule.operator == "at-most-once")
    endings += [formula for formula in once if world.holds(formula, world.with_derived(first), {})]
    asked = [atom for formula in (problem.goal or TRUE, *endings) for atom, _ in literals(formula)]
    reaches = depends_on(domain.axioms)

    def is_asked_about(fact: Atom) -> bool:
        related = _changed_with(domain, fact.predicate)
        return any(
            not related.isdisjoint(reaches.get(atom.predicate, ()))
            or (atom.predicate in related and (atom.arguments == fact.arguments or "?" in str(atom)))
            for atom in asked
        )

    def to_restore(predicates: Collection[str]) -> list[Atom]:
        facts = (fact for fact in first if fact.predicate in predicates)
        return sorted(f for f in facts if f.arguments[0] in problem.objects and not is_asked_about(f))

    closings = [name for name in binding.perceived_as("closed") if name in binding.restore]
    left_or_closed = [
        Or((ajar, Atom(closed, ajar.arguments)))
        for ajar in to_restore(binding.perceived_as("ajar"))
        for closed in closings
    ]
    return (*to_restore(binding.restore), *left_or_closed)


def _changed_with(domain: Domain, predicate: str) -> set[str]:
    """As `open` is with `closed`."""
    return {
        other.atom.predicate
        for action in domain.actions.values()
        for effect in action.effects
        for other in action.effects
        if effect.atom.predicate == predicate and other.atom.arguments == effect.atom.arguments
    } | {predicate}
