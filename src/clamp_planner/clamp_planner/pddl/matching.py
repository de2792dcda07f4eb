"""Finds the values of variables that make some atoms facts, by backtracking."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence

from clamp_planner.pddl.model import Atom

Values = Mapping[str, str]
"""The object that each variable stands for."""
Ranges = Mapping[str, Container[str]]
"""The objects that each variable may stand for."""


class FactIndex:
    """Facts, which can be looked up by their predicate and by any one argument."""

    def __init__(self, facts: Iterable[Atom], on_try: Callable[[int], None]) -> None:
        """`on_try` is told how many facts are about to be tried, so that it can bound the work."""
        self._on_try = on_try
        self._by_predicate: dict[str, list[Atom]] = defaultdict(list)
        self._by_argument: dict[tuple[str, int, str], list[Atom]] = defaultdict(list)
        for fact in facts:
            self.add(fact)

    def add(self, fact: Atom) -> None:
        self._by_predicate[fact.predicate].append(fact)
        for place, name in enumerate(fact.arguments):
            self._by_argument[fact.predicate, place, name].append(fact)

    def matches(self, patterns: Sequence[Atom], values: Values, ranges: Ranges) -> Iterator[Values]:
        """Each way to extend `values` so that every pattern is a fact. The most selective goes first."""
        stack = [(patterns, values)]
        while stack:
            patterns, values = stack.pop()
            if not patterns:
                yield values
                continue
            candidates = [self._candidates(pattern, values) for pattern in patterns]
            place = min(range(len(patterns)), key=lambda place: len(candidates[place]))
            others = [*patterns[:place], *patterns[place + 1 :]]
            self._on_try(len(candidates[place]))
            for fact in candidates[place]:
                extended = unified(patterns[place], fact, values, ranges)
                if extended is not None:
                    stack.append((others, extended))

    def _candidates(self, pattern: Atom, values: Values) -> Sequence[Atom]:
        fewest: Sequence[Atom] = self._by_predicate.get(pattern.predicate, ())
        for place, term in enumerate(pattern.arguments):
            name = values.get(term, term)
            if not name.startswith("?"):
                facts = self._by_argument.get((pattern.predicate, place, name), ())
                if len(facts) < len(fewest):
                    fewest = facts
        return fewest


def unified(pattern: Atom, fact: Atom, values: Values, ranges: Ranges) -> Values | None:
    """`values`, extended so that the pattern is that fact of its predicate. None if it cannot be."""
    extended = dict(values)
    for term, name in zip(pattern.arguments, fact.arguments, strict=True):
        if term not in ranges:
            if term != name:
                return None
        elif extended.setdefault(term, name) != name or name not in ranges[term]:
            return None
    return extended
