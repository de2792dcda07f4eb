"""A place in a plan that someone else writes token by token, as PDDL lines."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from clamp_planner.models.trie import Trie
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.operators import Operator

Spelling = Callable[[Operator, bool], list[int]]
"""The tokens of a step's line, given whether that is the plan's first."""


@dataclass(eq=False)
class Cursor:
    """Every token that it allows leads on to a whole, valid plan. Rows that agree so far share one."""

    mask: ActionMask
    _spelling: Spelling
    _end_token: int
    _operators: list[Operator]
    """Those that the present line could be, at its start."""
    _node: Trie
    _next: dict[int, Cursor] = field(default_factory=dict, init=False)

    @staticmethod
    def at_line_start(mask: ActionMask, spelling: Spelling, end_token: int) -> Cursor:
        applicable = mask.task.applicable(mask.state) if mask.witness else []
        operators = [op for op in applicable if not mask.ruled_out(op)]
        node = Trie.of([spelling(op, not mask.prefix) for op in operators])
        return Cursor(mask, spelling, end_token, operators, node)

    @property
    def is_complete(self) -> bool:
        return not self.mask.witness

    @cached_property
    def allowed(self) -> list[int]:
        if self.is_complete:
            return [self._end_token]
        return [token for token, child in self._children.items() if self._first_admitted(child)]

    def after(self, tokens: Iterable[int]) -> Cursor | None:
        """None if one of them is not allowed. Whatever follows the plan's last line is ignored."""
        cursor = self
        for token in tokens:
            if cursor.is_complete:
                break
            if token not in cursor._next:
                if token not in cursor.allowed:
                    return None
                cursor._next[token] = cursor._advanced(token)
            cursor = cursor._next[token]
        return cursor

    @cached_property
    def _children(self) -> dict[int, Trie]:
        return self._node.children(self._end_token)

    def _first_admitted(self, node: Trie) -> Operator | None:
        """Those that need no search are tried first."""
        mask = self.mask
        operators = [self._operators[line] for line in node.lines]
        if mask.witness[0] in operators:
            return mask.witness[0]
        return next(filter(mask.admits, sorted(operators, key=lambda op: op not in mask.witness)), None)

    def _advanced(self, token: int) -> Cursor:
        node = self._children[token]
        if node.children(self._end_token):
            return replace(self, _node=node)
        operator = self._first_admitted(node)
        assert operator, "the token was allowed"
        return Cursor.at_line_start(self.mask.after(operator), self._spelling, self._end_token)
