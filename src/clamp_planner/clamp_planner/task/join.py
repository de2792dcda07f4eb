"""An incremental hash join, which finds an action's arguments as new atoms become reachable."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import BoundedCount
from clamp_planner.pddl.model import Atom
from clamp_planner.task.rows import Row, projection

_ROWS_BETWEEN_CHECKS = 0x4000

_Index = dict[Row, list[Row]]
"""From the values of some of a table's columns to the values of the others."""


class _Lookup(NamedTuple):
    """Joins a partial match with one more table."""

    key_of: Callable[[Row], Row]
    table_index: _Index


class _JoinOrder(NamedTuple):
    lookups: list[_Lookup]
    columns: list[str]
    """The variables of a match after the last lookup."""


class Join:
    """Finds the values of the variables that make every pattern a known atom. Each is found once."""

    def __init__(
        self,
        patterns: Sequence[Atom],
        candidates: Mapping[str, Collection[str]],
        partial_matches: BoundedCount,
        where: str,
    ) -> None:
        """`candidates` are the objects that each variable may take, in the order of the rows' columns.

        The work is charged to `partial_matches`, whose error names `where`.
        """
        self._patterns = patterns
        self._candidates = candidates
        self._partial_matches = partial_matches
        self._where = where
        self._columns = [_variables(pattern, candidates) for pattern in patterns]
        self._tables: list[list[Row]] = [[] for _ in patterns]
        self._indexes: list[dict[Row, _Index]] = [{} for _ in patterns]
        self._orders: dict[int, _JoinOrder] = {}
        self._empty_tables = len(patterns)
        bound = {name for columns in self._columns for name in columns}
        self._free = [name for name in candidates if name not in bound]

    def unconditional(self) -> Iterable[Row]:
        """Returns the results that need no atom, which only a join without patterns has."""
        return () if self._patterns else self._completed([()], [])

    def add(self, position: int, atoms: Iterable[Row]) -> Iterable[Row]:
        """Takes the arguments of new atoms of one pattern's predicate, and gives the new results."""
        rows = self._matching(position, atoms)
        if not rows:
            return ()
        if not self._tables[position]:
            self._empty_tables -= 1
        self._tables[position] += rows
        for key, index in self._indexes[position].items():
            self._enter(rows, position, key, index)
        if self._empty_tables:
            return ()
        if position not in self._orders:
            self._orders[position] = self._join_order(position)
        order = self._orders[position]
        joined: Iterable[Row] = rows
        for lookup in order.lookups:
            joined = self._extended(joined, lookup)
        return self._completed(joined, order.columns)

    def _matching(self, position: int, atoms: Iterable[Row]) -> list[Row]:
        """Returns the values of the pattern's variables for each atom that fits it."""
        terms = self._patterns[position].arguments
        columns = self._columns[position]
        to_row = projection(columns, terms)
        to_atom = projection(terms, columns)
        # An atom survives the round trip only if it fits the pattern's constants and repeated variables.
        rows = [to_row(atom) for atom in atoms if to_atom(to_row(atom)) == atom]
        for place, name in enumerate(columns):
            rows = [row for row in rows if row[place] in self._candidates[name]]
        return rows

    def _join_order(self, start: int) -> _JoinOrder:
        """Greedy: next is always a pattern that shares a variable with those before, and adds the fewest."""
        columns = list(self._columns[start])
        known = set(columns)

        def expense(position: int) -> tuple[bool, int, int]:
            variables = self._columns[position]
            return known.isdisjoint(variables), len(set(variables) - known), len(self._tables[position])

        waiting = [position for position, names in enumerate(self._columns) if position != start and names]
        lookups = []
        while waiting:
            checkpoint()
            position = min(waiting, key=expense)
            waiting.remove(position)
            key = tuple(name for name in self._columns[position] if name in known)
            lookups.append(_Lookup(projection(key, tuple(columns)), self._index(position, key)))
            columns += [name for name in self._columns[position] if name not in known]
            known.update(columns)
        return _JoinOrder(lookups, columns)

    def _index(self, position: int, key: Row) -> _Index:
        indexes = self._indexes[position]
        if key not in indexes:
            indexes[key] = defaultdict(list)
            self._enter(self._tables[position], position, key, indexes[key])
        return indexes[key]

    def _enter(self, rows: Iterable[Row], position: int, key: Row, index: _Index) -> None:
        columns = self._columns[position]
        key_of = projection(key, columns)
        rest_of = projection([name for name in columns if name not in key], columns)
        for row in rows:
            index[key_of(row)].append(rest_of(row))

    def _extended(self, rows: Iterable[Row], lookup: _Lookup) -> Iterator[Row]:
        key_of, index = lookup
        for number, row in enumerate(rows, start=1):
            if not number % _ROWS_BETWEEN_CHECKS:
                checkpoint()
                self._partial_matches.spend(_ROWS_BETWEEN_CHECKS, self._where)
            for rest in index.get(key_of(row), ()):
                yield row + rest

    def _completed(self, rows: Iterable[Row], columns: Sequence[str]) -> Iterable[Row]:
        """Fills in the variables that no pattern binds, and puts the columns in order."""
        if self._free:
            choices = [self._candidates[name] for name in self._free]
            rows = (row + rest for row in rows for rest in product(*choices))
        return map(projection(list(self._candidates), [*columns, *self._free]), rows)


def _variables(pattern: Atom, variables: Collection[str]) -> list[str]:
    return [term for term in dict.fromkeys(pattern.arguments) if term in variables]
