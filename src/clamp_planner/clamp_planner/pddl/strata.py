"""The order in which derived predicates are computed."""

from collections.abc import Mapping, Sequence

from clamp_planner.pddl.model import Axiom, literals


def depends_on(axioms: Sequence[Axiom]) -> dict[str, set[str]]:
    """For each derived predicate, every predicate that its definition reaches."""
    reached: dict[str, set[str]] = {axiom.predicate: set() for axiom in axioms}
    for axiom in axioms:
        reached[axiom.predicate] |= {atom.predicate for atom, _ in literals(axiom.body)}
    for middle in reached:
        for predicates in reached.values():
            if middle in predicates:
                predicates |= reached[middle]
    return reached


def negates_itself(axiom: Axiom, reached: Mapping[str, set[str]]) -> bool:
    negated = (atom.predicate for atom, positive in literals(axiom.body) if not positive)
    return any(axiom.predicate in reached.get(name, ()) for name in negated)


def strata(axioms: Sequence[Axiom]) -> list[list[Axiom]]:
    """Groups of axioms; a group negates only predicates of the groups before it."""
    # Mutually recursive predicates reach the same set, and one that only uses them reaches more.
    size = {name: len(reached | {name}) for name, reached in depends_on(axioms).items()}
    return [[a for a in axioms if size[a.predicate] == level] for level in sorted(set(size.values()))]
