"""The order in which derived predicates are computed, and what they depend on."""

from collections.abc import Iterator, Mapping, Sequence

from clamp_planner.pddl.model import And, Atom, Axiom, Comparison, Formula, Not, Or, literals

_ANY = "?"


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


def atoms_read(formula: Formula, axioms: Sequence[Axiom]) -> Iterator[Atom]:
    """The facts and functions that it tests, also through derived ones. `?` stands for any object."""
    own = _facts_and_functions(formula)
    yield from own
    names = {atom.predicate for atom in own}
    unread = list(axioms)
    while used := [axiom for axiom in unread if axiom.predicate in names]:
        unread = [axiom for axiom in unread if axiom.predicate not in names]
        for axiom in used:
            for atom in _facts_and_functions(axiom.body):
                names.add(atom.predicate)
                yield Atom(atom.predicate, (_ANY,) * len(atom.arguments))


def _facts_and_functions(formula: Formula) -> list[Atom]:
    if isinstance(formula, Atom):
        return [formula]
    if isinstance(formula, Comparison):
        return list(formula.terms)
    if isinstance(formula, Not):
        return _facts_and_functions(formula.part)
    if isinstance(formula, And | Or):
        return [atom for part in formula.parts for atom in _facts_and_functions(part)]
    quantified = {parameter.name: _ANY for parameter in formula.parameters}
    return [atom.bound(quantified) for atom in _facts_and_functions(formula.body)]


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
