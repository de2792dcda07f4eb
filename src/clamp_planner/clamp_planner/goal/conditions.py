"""Conditions on the scene, as in "if the jar is empty, put the pen in it, otherwise put it on the tray"."""

import re
from typing import NamedTuple

_CONDITIONAL = re.compile(
    r"(?:^|(?<=[.;] )|,? and |, )if (?P<condition>[^,.;]+), (?:then )?(?P<then>[^.;]+?)"
    r"(?:[,.;]? (?:otherwise|else|if not),? (?P<otherwise>[^.;]+))?(?:[.;]|$)"
)
_NEGATION = re.compile(r"(?<=\bis) not\b|(?<=\bare) not\b|n't\b")
_EMPTY = re.compile(r"(?P<place>.+) (?:is|are) empty")
_THERE_IS = re.compile(r"there(?: is| are|'s) (?P<rest>.+)")


class Conditional(NamedTuple):
    said: str
    statement: str
    """Words that the parser reads as a goal, which holds if the condition does."""
    negated: bool
    then: str
    otherwise: str


def split_conditions(instruction: str) -> list[str | Conditional]:
    """Its parts in the order spoken. A condition reaches to the end of its sentence."""
    text = " ".join(instruction.lower().split())
    parts: list[str | Conditional] = []
    end = 0
    for match in _CONDITIONAL.finditer(text):
        statement, negated = _statement(match["condition"])
        parts.append(text[end : match.start()])
        parts.append(
            Conditional(match["condition"], statement, negated, match["then"], match["otherwise"] or "")
        )
        end = match.end()
    if not parts:
        return [instruction]
    return [part for part in (*parts, text[end:]) if isinstance(part, Conditional) or part.strip()]


def _statement(condition: str) -> tuple[str, bool]:
    plain, negations = _NEGATION.subn("", condition)
    negated = negations > 0
    if empty := _EMPTY.fullmatch(plain):
        return f"something to {empty['place']}", not negated
    if there := _THERE_IS.fullmatch(plain):
        rest, absences = re.subn(r"^no(thing)?\b", lambda no: "something" if no[1] else "a", there["rest"])
        return re.sub(r"^any(?= )", "a", rest), negated != (absences > 0)
    return f"make sure {plain}", negated
