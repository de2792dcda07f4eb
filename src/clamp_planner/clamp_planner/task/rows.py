"""Tuples of object names, and functions that pick columns from them."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TypeVar

Row = tuple[str, ...]
Result = TypeVar("Result")


def projection(terms: Sequence[str], columns: Sequence[str]) -> Callable[[Row], Row]:
    """Returns a function from a row over the columns to the terms' values.

    A term that is no column is a constant, and stands for itself.
    """
    places = [columns.index(term) if term in columns else None for term in terms]
    known = [place for place in places if place is not None]
    if len(known) < len(places):
        sources = list(zip(terms, places, strict=True))
        return lambda row: tuple([term if place is None else row[place] for term, place in sources])
    # These run once for each ground action, and `itemgetter` is much faster than a lambda.
    if len(known) > 1:
        return itemgetter(*known)
    # With a single index it would give a name, whereas a slice gives a row.
    return itemgetter(slice(known[0], known[0] + 1) if known else slice(0))


def once_for_each(
    used: Collection[str], columns: Sequence[str], build: Callable[[dict[str, str]], Result]
) -> Callable[[Row], Result]:
    """`build` as a function of rows, computed once for all the rows that agree on the used columns."""
    names = [name for name in columns if name in used]

    def built(row: Row) -> Result:
        return build(dict(zip(names, row, strict=True)))

    if len(names) == len(columns):
        return built
    remembered = lru_cache(None)(built)
    key = projection(names, columns)
    return lambda row: remembered(key(row))
