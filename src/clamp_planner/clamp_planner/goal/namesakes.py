"""Finds the things that have a phrase's noun in their names, and yet may be something else.

A garden hose is a hose and a honey jar may be called "the honey", but steel wool is no wool.
"""

from collections.abc import Sequence

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.synonyms import kind_in
from clamp_planner.goal.things import Referent

# Log-odds. The name is evidence too, so the model must lean against it.
_LEAST_FOR_COMPOUND = -0.25
_LEAST_FOR_PACKAGE = -1.0


def mere_namesakes(judge: Judge, words: Sequence[str], things: Sequence[Referent]) -> list[Referent]:
    """Of the things that the words have matched, those that the person should be asked about."""
    said = " ".join(kind_in(words))
    compounds = [thing for thing in things if _is_compound(thing, words)]
    packages = [thing for thing in things if _is_package(thing, words)]
    # Nobody says "the fruit" as a short name for a passion fruit, which is one all the same.
    opinion = judge.really_are if singular(words[-1]) in english.CATEGORIES else judge.keep_meaning
    as_compounds = opinion(said, [thing.kind for thing in compounds])
    as_packages = judge.would_do(said, [thing.kind for thing in packages])
    return [
        *(thing for thing, odds in zip(compounds, as_compounds, strict=True) if odds < _LEAST_FOR_COMPOUND),
        *(thing for thing, odds in zip(packages, as_packages, strict=True) if odds < _LEAST_FOR_PACKAGE),
    ]


def _is_compound(thing: Referent, words: Sequence[str]) -> bool:
    """Whether its name ends in the noun, after a word that was not said and could change its meaning."""
    noun = words[-1]
    # A can is a can whatever it holds, and the domain vouches for its types. So these load no model.
    is_named_for_its_form = thing.stores or thing.is_surface or thing.head in english.PACKAGING
    is_vouched_for = thing.is_fixture or any(same_noun(noun, word) for word in thing.type_words)
    if is_named_for_its_form or is_vouched_for or not same_noun(noun, thing.head):
        return False
    return any(len(word) > 1 and word not in words for word in thing.kind.split()[:-1])


def _is_package(thing: Referent, words: Sequence[str]) -> bool:
    return thing.is_package_of(words[-1]) and thing.head not in words
