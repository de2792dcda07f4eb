"""A trie over the tokens of the lines that could come next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from clamp_core.interrupt import checkpoint

LINE_END = ")\n"
"""What every line of a plan in PDDL but the first comes after."""


@dataclass(frozen=True)
class Trie:
    """One node: the lines that agree on their first `depth` tokens. Children are built on demand."""

    spellings: Sequence[Sequence[int]]
    lines: Sequence[int]
    """Indices into `spellings`."""
    depth: int = 0

    @staticmethod
    def of(spellings: Sequence[Sequence[int]]) -> Trie:
        """Returns the root for lines that have these tokens."""
        return Trie(spellings, range(len(spellings)))

    def children(self, end_token: int) -> dict[int, Trie]:
        """Empty once every line is spelled out. A line that ends before the others continues by ending."""
        if all(len(self.spellings[line]) <= self.depth for line in self.lines):
            return {}
        groups: dict[int, list[int]] = defaultdict(list)
        for line in self.lines:
            spelling = self.spellings[line]
            token = spelling[self.depth] if self.depth < len(spelling) else end_token
            groups[token].append(line)
        return {token: Trie(self.spellings, lines, self.depth + 1) for token, lines in groups.items()}


class Encoder(Protocol):
    def encode(self, text: str) -> list[int]: ...


def spelled(model: Encoder, context: str, line: str) -> list[int]:
    """Returns the line's tokens where it follows the context, since alone it may be split differently."""
    checkpoint()
    before = model.encode(context)
    tokens = model.encode(context + line)
    return tokens[len(before) :] if tokens[: len(before)] == before else model.encode(line)


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """Returns the length of the longest prefix that the two have in common."""
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))
