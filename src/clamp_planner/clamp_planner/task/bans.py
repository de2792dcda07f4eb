"""Actions that a plan must not use."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from clamp_core.errors import suggest
from clamp_core.plan import Source
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.model import Atom, Domain, Problem
from clamp_planner.pddl.syntax import read_nodes

BanReason = Literal["is banned", "has no skill"]
"""Worded to follow the step in a message."""


@dataclass(frozen=True)
class Bans:
    """The actions that are left out of a task before the search."""

    named: Collection[str | Atom] = ()
    """What the request banned: whole actions by name, or single uses of them as atoms."""
    unskilled: Collection[str] = ()
    """The names of the actions that the robot has no skill for."""

    def against(self, action: str, arguments: tuple[str, ...]) -> BanReason | None:
        """Returns why the step may not be used, or None if it may."""
        if self.named and (action in self.named or Atom(action, arguments) in self.named):
            return "is banned"
        return "has no skill" if action in self.unskilled else None


def read_bans(texts: Sequence[str], domain: Domain, problem: Problem) -> set[str | Atom]:
    """Reads texts such as `pick` or `(pick apple)` into the value of `Bans.named`.

    A misspelt ban would ban nothing, so an unknown action or object raises `InputError`.
    """
    signatures = {name: action.parameters for name, action in domain.actions.items()}
    bans: set[str | Atom] = set()
    for node in read_nodes(Source("\n".join(texts), "banned actions")):
        if node.word and node.word not in signatures:
            raise node.error(f"unknown action '{node.word}'. {suggest(node.word, signatures)}")
        bans.add(node.word or Scope(domain, problem.objects).application(node, "action", signatures))
    return bans
