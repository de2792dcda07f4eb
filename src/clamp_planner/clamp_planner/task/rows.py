"""Tuples of object names, and the joins that find an action's arguments."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import TypeVar

from clamp_core.interrupt import checkpoint
from clamp_planner.pddl.model import Atom

Row = tuple[str, ...]
Index = dict[Row, list[Row]]
Result = TypeVar("Result")

_ROWS_BETWEEN_CHECKS = 0x4000


def projection(terms: Sequence[str], columns: Sequence[str]) -> Callable[[Row], Row]:
    """From a row over the columns to the terms' values. A term that is no column stands for itself."""
    places = [columns.index(term) if term in columns else None for term in terms]
    known = [place for place in places if place is not None]
    if len(known) < len(places):
        return lambda row: tuple([t if p is None else row[p] for t, p in zip(terms, places, strict=True)])
    if len(known) > 1:
        return itemgetter(*known)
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
    remembered, key = lru_cache(None)(built), projection(names, columns)
    return lambda row: remembered(key(row))


class Join:
    """The values of the variables that make every pattern a known atom. Each is found once."""

    def __init__(
        self,
        patterns: Sequence[Atom],
        candidates: Mapping[str, Collection[str]],
        count: Callable[[int], None],
    ) -> None:
        """`candidates` are the objects that each variable may take, in the order of the rows' columns.

        `count` is told of the partial matches as they are tried.
        """
        self._count = count
        self._patterns = patterns
        self._candidates = candidates
        self._columns = [[t for t in dict.fromkeys(p.arguments) if t in candidates] for p in patterns]
        self._tables: list[list[Row]] = [[] for _ in patterns]
        self._indexes: list[dict[Row, Index]] = [{} for _ in patterns]
        self._routes: dict[int, tuple[list[tuple[Callable[[Row], Row], Index]], list[str]]] = {}
        self._empty_tables = len(patterns)
        self._free = [name for name in candidates if not any(name in columns for columns in self._columns)]

    def unconditional(self) -> Iterable[Row]:
        return () if self._patterns else self._completed([()], [])

    def add(self, position: int, atoms: Iterable[Row]) -> Iterable[Row]:
        """Takes the arguments of new atoms of one pattern's predicate, and gives the new results."""
        terms, columns = self._patterns[position].arguments, self._columns[position]
        to_row, to_atom = projection(columns, terms), projection(terms, columns)
        rows = [row for atom in atoms if to_atom(row := to_row(atom)) == atom]
        for place, name in enumerate(columns):
            rows = [row for row in rows if row[place] in self._candidates[name]]
        self._empty_tables -= bool(rows) and not self._tables[position]
        self._tables[position] += rows
        for key, index in self._indexes[position].items():
            self._enter(rows, position, key, index)
        if self._empty_tables or not rows:
            return ()
        if position not in self._routes:
            self._routes[position] = self._route(position)
        hops, joined_columns = self._routes[position]
        joined: Iterable[Row] = rows
        for key_of, index in hops:
            joined = _extended(joined, key_of, index, self._count)
        return self._completed(joined, joined_columns)

    def _route(self, start: int) -> tuple[list[tuple[Callable[[Row], Row], Index]], list[str]]:
        """Next is always a pattern that shares a variable with those before, and adds the fewest."""
        columns = list(self._columns[start])
        waiting = [p for p, names in enumerate(self._columns) if p != start and names]
        hops = []
        while waiting:
            checkpoint()
            known = set(columns)
            position = min(
                waiting,
                key=lambda p: (
                    known.isdisjoint(self._columns[p]),
                    len(set(self._columns[p]) - known),
                    len(self._tables[p]),
                ),
            )
            waiting.remove(position)
            key = tuple(name for name in self._columns[position] if name in known)
            if key not in self._indexes[position]:
                self._indexes[position][key] = defaultdict(list)
                self._enter(self._tables[position], position, key, self._indexes[position][key])
            hops.append((projection(key, tuple(columns)), self._indexes[position][key]))
            columns += [name for name in self._columns[position] if name not in known]
        return hops, columns

    def _enter(self, rows: Iterable[Row], position: int, key: Row, index: Index) -> None:
        columns = self._columns[position]
        key_of, rest_of = projection(key, columns), projection([n for n in columns if n not in key], columns)
        for row in rows:
            index[key_of(row)].append(rest_of(row))

    def _completed(self, rows: Iterable[Row], columns: Sequence[str]) -> Iterable[Row]:
        if self._free:
            choices = [self._candidates[name] for name in self._free]
            rows = (row + rest for row in rows for rest in product(*choices))
        return map(projection(list(self._candidates), [*columns, *self._free]), rows)


def _extended(
    rows: Iterable[Row], key_of: Callable[[Row], Row], index: Index, count: Callable[[int], None]
) -> Iterator[Row]:
    for number, row in enumerate(rows, start=1):
        if not number % _ROWS_BETWEEN_CHECKS:
            checkpoint()
            count(_ROWS_BETWEEN_CHECKS)
        for rest in index.get(key_of(row), ()):
            yield row + rest
