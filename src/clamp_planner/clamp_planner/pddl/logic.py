"""Builds formulas, leaving out the parts that are plainly true or false."""

from collections.abc import Sequence

from clamp_planner.pddl.model import (
    EQUALS,
    FALSE,
    TRUE,
    And,
    Atom,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    conjuncts,
)


def both(*formulas: Formula) -> Formula:
    parts = tuple(dict.fromkeys(part for formula in formulas for part in conjuncts(formula)))
    if FALSE in parts:
        return FALSE
    if len(parts) < 2:
        return parts[0] if parts else TRUE
    return And(parts)


def either(*formulas: Formula) -> Formula:
    parts = tuple(dict.fromkeys(formula for formula in formulas if formula != FALSE))
    if TRUE in parts:
        return TRUE
    return parts[0] if len(parts) == 1 else Or(parts)


def negation(formula: Formula) -> Formula:
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    return formula.part if isinstance(formula, Not) else Not(formula)


def some(parameters: Sequence[Parameter], body: Formula) -> Formula:
    return Exists(tuple(parameters), body) if parameters and body != FALSE else body


def same(firsts: Sequence[str], seconds: Sequence[str]) -> Formula:
    """That two lists of variables and objects name the same objects."""
    differing = [pair for pair in zip(firsts, seconds, strict=True) if pair[0] != pair[1]]
    if any(not first.startswith("?") and not second.startswith("?") for first, second in differing):
        return FALSE
    return both(*(Atom(EQUALS, pair) for pair in differing))
