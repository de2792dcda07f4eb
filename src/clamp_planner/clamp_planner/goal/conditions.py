"""Conditions on the scene, as in "if the jar is empty, put the pen in it, otherwise put it on the tray".

A condition opens the instruction, since it is told from the scene before anything moves.
"""

import re
from typing import NamedTuple

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.noun_phrases import starts_noun_phrase
from clamp_planner.goal.grammar.parse import Parser
from clamp_planner.goal.grammar.vocabulary import Vocabulary

_CONDITIONAL = re.compile(
    r"if (?P<condition>[^,.;]+), (?:then )?(?P<then>[^.;]+?)"
    r"(?:[,.;]? (?:otherwise|else|if not),? (?P<otherwise>[^.;]+))?(?:[.;] ?(?P<rest>.*))?"
)
_NEGATION = re.compile(r"(?<=\bis) not\b|(?<=\bare) not\b|n't\b")
_EMPTY = re.compile(r"(?P<place>.+) is empty")
_THERE_IS = re.compile(r"there(?: is| are|'s) (?P<rest>.+)")
_PRONOUN_AFTER_VERB = re.compile(r"^(\w+) (?:it|them)\b")


class Conditional(NamedTuple):
    said: str
    statement: str
    """Words that the parser reads as a goal, which holds if the condition does."""
    negated: bool
    if_so: str
    """All the commands for that case, with those that follow the condition's sentence."""
    if_not: str
    has_otherwise: bool


def conditional_in(instruction: str, vocabulary: Vocabulary) -> Conditional | None:
    match = _CONDITIONAL.fullmatch(" ".join(instruction.lower().split()))
    if match is None:
        return None
    statement, negated = _statement(match["condition"])
    otherwise = _with_subject_of(match["then"], match["otherwise"] or "", vocabulary)
    if_so, if_not = (". ".join(filter(None, [first, match["rest"]])) for first in (match["then"], otherwise))
    return Conditional(match["condition"], statement, negated, if_so, if_not, bool(otherwise))


def _statement(condition: str) -> tuple[str, bool]:
    plain, negations = _NEGATION.subn("", condition)
    negated = negations > 0
    empty = _EMPTY.fullmatch(plain)
    there = _THERE_IS.fullmatch(plain)
    has_several = re.search(r"\b(and|or)\b", plain)
    if (has_several and (negated or empty or there)) or (empty and re.match(r"(an?|any|one) ", plain)):
        raise RefusalError(
            f"I cannot tell what 'if {condition}' covers. Give one condition, about one thing."
        )
    if empty:
        return f"something to {empty['place']}", not negated
    if there is None:
        return f"make sure {plain}", negated
    first, _, rest = there["rest"].partition(" ")
    if first in ("no", "nothing"):
        return f"{'a' if first == 'no' else 'something'} {rest}", not negated
    # "There are pens in the jar" is true of one.
    if first in ("any", "some"):
        return f"a {rest}", negated
    return there["rest"] if starts_noun_phrase(first) else f"a {there['rest']}", negated


def _with_subject_of(then: str, otherwise: str, vocabulary: Vocabulary) -> str:
    """In "put the pen in it, otherwise put it on the tray", the second "it" is the pen."""
    if not _PRONOUN_AFTER_VERB.match(otherwise):
        return otherwise
    subjects = " and ".join(subject.text for subject in Parser(vocabulary).parse(then)[0].subjects)
    return _PRONOUN_AFTER_VERB.sub(lambda match: f"{match[1]} {subjects}", otherwise)
