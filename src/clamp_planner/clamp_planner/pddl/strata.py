"""The order in which derived predicates are computed."""

from collections.abc import Mapping, Sequence

from clamp_planner.pddl.model import Axiom, literals


def depends_on(axioms: Sequence[Axiom]) -> dict[str, set[str]]:
    """For each derived predicate, every predicate that its definition reaches."""
    reached: dict[str, set[str]] = {axiom.predicate: set() for axiom in axioms}
    for axiom in axioms:
        reached[axiom.predicate] |= {atom.predicate for atom, _ in literals(axiom.body)}
    # Warshall's transitive closure.
    for middle in reached:
        for predicates in reached.values():
            if middle in predicates:
                predicates |= reached[middle]
    return reached


def negates_itself(axiom: Axiom, reached: Mapping[str, set[str]]) -> bool:
    """Whether the axiom negates a predicate that depends on it. `reached` is from `depends_on`."""
    negated = (atom.predicate for atom, positive in literals(axiom.body) if not positive)
    return any(axiom.predicate in reached.get(name, ()) for name in negated)


def strata(axioms: Sequence[Axiom]) -> list[list[Axiom]]:
    """Groups of axioms; a group negates only predicates of the groups before it."""
    # Mutually recursive predicates reach the same set, and one that only uses them reaches more.
    size = {name: len(reached | {name}) for name, reached in depends_on(axioms).items()}
    groups: dict[int, list[Axiom]] = {}
    for axiom in axioms:
        groups.setdefault(size[axiom.predicate], []).append(axiom)
    return [groups[level] for level in sorted(groups)]
