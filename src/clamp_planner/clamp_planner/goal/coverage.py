"""Asks a model whether a noun phrase covers a thing whose name does not match it."""

from collections.abc import Sequence

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.things import Referent

# Probabilities. A thing is covered from _SURE up, and in doubt from _DOUBTFUL up to that.
_CERTAIN = 0.93
_SURE = 0.8
_LIKELY = 0.5
_DOUBTFUL = 0.35
_POSSIBLE = 0.15


def covered_and_doubtful(
    judge: Judge,
    mention: Mention,
    modifiers: Sequence[str],
    noun: str,
    named: Sequence[Referent],
    others: Sequence[Referent],
) -> tuple[list[Referent], list[Referent]]:
    """The things that the phrase covers, and those in doubt.

    `named` have matched it without the model, which is asked about each of the `others`.
    """
    covered = list(named)
    doubtful = []
    for thing in others:
        probability = _probability(judge, thing, modifiers, noun, mention)
        # A namer may call one block a cube, but whoever wrote a problem file chose its names.
        if named and noun not in english.CATEGORIES and thing.entity is None:
            if probability >= _SURE:
                doubtful.append(thing)
        elif probability >= _SURE:
            covered.append(thing)
        elif probability >= _DOUBTFUL:
            doubtful.append(thing)
    return covered, doubtful


def _probability(
    judge: Judge, thing: Referent, modifiers: Sequence[str], head: str, mention: Mention
) -> float:
    """The probability that the phrase covers a thing whose name does not match it."""
    unmatched = [word for word in modifiers if not thing.is_described_by(word)]
    own = [word for word in thing.modifiers if word not in modifiers and word not in english.COLORS]
    # A toy car may be a toy, though a toy box is none.
    if head in english.CATEGORIES and head in thing.modifiers and not thing.stores:
        return _DOUBTFUL
    # A cookie jar is no cookie.
    if any(same_noun(head, word) for word in thing.modifiers) or head in english.ONLY_COLORS:
        return 0
    # A word that cannot be checked may be what tells two things apart.
    if unmatched and (own or not mention.determined or english.COLORS & set(unmatched)):
        return 0
    if same_noun(head, thing.head) and not unmatched:
        return 0
    if head in english.WASTE and not thing.stores:
        return _DOUBTFUL
    probability = _probability_of_kind(judge, thing, own, " ".join([*unmatched, head]))
    # The model is slow to count the less typical members of a category.
    if head in english.CATEGORIES and not thing.stores and _POSSIBLE <= probability < _DOUBTFUL:
        return _DOUBTFUL
    if probability < _SURE:
        return probability
    # Each word must be true of every such thing: all lemons are citrus, but only some are fresh.
    if any(judge.is_a(thing.head, word) < _CERTAIN for word in unmatched):
        return _DOUBTFUL
    # The model calls an orange a tangerine, but less readily than it calls a block a cube.
    is_synonym = head not in english.CATEGORIES and not same_noun(head, thing.head)
    if is_synonym and probability < _CERTAIN and judge.same_thing(singular(thing.head), head) < _LIKELY:
        return _DOUBTFUL
    return probability


def _probability_of_kind(judge: Judge, thing: Referent, own: Sequence[str], asked: str) -> float:
    """The probability that the thing, with its `own` modifiers, is a kind of what was asked for."""
    whole = judge.is_a(" ".join([*own, singular(thing.head)]), asked)
    if not own or whole < _DOUBTFUL or thing.head in english.PACKAGING:
        return whole
    # The first word must not be all that fits: a pine cone is no tree, since a cone is none.
    by_head = judge.is_a(singular(thing.head), asked)
    by_modifiers = min(judge.is_a(word, asked) for word in own)
    if by_modifiers >= _SURE:
        return _DOUBTFUL
    return min(whole, by_head)


def also_described(judge: Judge, modifiers: Sequence[str], others: Sequence[Referent]) -> list[Referent]:
    """A banana is among "the yellow things", though its name does not say so."""
    by_color = english.COLORS.issuperset(modifiers)
    unknown = [thing for thing in others if not by_color or english.COLORS.isdisjoint(thing.modifiers)]
    asked = " ".join([*modifiers, "thing"])
    return [thing for thing in unknown if judge.is_a(thing.head, asked) >= _LIKELY]
