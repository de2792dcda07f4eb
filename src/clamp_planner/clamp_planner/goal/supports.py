"""What lies in or on what."""

from collections.abc import Iterable, Mapping, Sequence

from clamp_planner.goal.grammar.vocabulary import Sense, Vocabulary
from clamp_planner.pddl.model import Atom

Supports = dict[str, list[str]]
"""For each thing, the names of what it lies directly in or on."""


def resting_senses(vocabulary: Vocabulary) -> list[Sense]:
    return [*vocabulary.relations("in"), *vocabulary.relations("on")]


def placing_senses(vocabulary: Vocabulary) -> list[Sense]:
    return [*resting_senses(vocabulary), *vocabulary.relations("at")]


def supports_in(facts: Iterable[Atom], senses: Sequence[Sense]) -> Supports:
    """The supports that the facts state by any of these relations."""
    supports: Supports = {}
    for atom in sorted(facts):
        for sense in senses:
            if atom.predicate == sense.predicate:
                thing, support = atom.arguments[::-1] if sense.reversed else atom.arguments
                supports.setdefault(thing, []).append(support)
    return supports


def with_supports(names: Iterable[str], supports: Mapping[str, Sequence[str]]) -> list[str]:
    """The things, and then whatever they lie in or on, however deep."""
    found = list(names)
    # The list grows as it is walked, so supports of supports are found too.
    for name in found:
        found += [support for support in supports.get(name, ()) if support not in found]
    return found
