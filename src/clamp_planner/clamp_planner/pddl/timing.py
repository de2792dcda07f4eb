"""When each step of a plan starts, if they are done one after another."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from clamp_planner.pddl.model import Number

EPSILON = Fraction(1, 1000)
"""The gap between one step's end and the next one's start, as POPF leaves it. Times are this exact."""

_MOST_PLACES = 6


def as_printed(duration: Number) -> Number:
    """Exact, if a few decimals can be. Otherwise to a thousandth."""
    exact = Fraction(duration)
    return exact if round(exact, _MOST_PLACES) == exact else round(exact, 3)


def starts_of(durations: Sequence[Number]) -> list[Number]:
    gaps = (as_printed(duration) + EPSILON for duration in durations[:-1])
    return [0, *accumulate(gaps)] if durations else []


def makespan_of(durations: Sequence[Number]) -> Number:
    return starts_of(durations)[-1] + as_printed(durations[-1]) if durations else 0


def finely_rounded(time: Number) -> float:
    """For a plan that must keep to timed literals, where errors of a thousandth could add up."""
    return float(round(Fraction(time), _MOST_PLACES))
