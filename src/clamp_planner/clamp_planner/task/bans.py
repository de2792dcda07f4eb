"""Actions that a plan must not use."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clamp_core.errors import suggest
from clamp_core.plan import Source
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.model import Atom, Domain, Problem
from clamp_planner.pddl.syntax import read_nodes


@dataclass(frozen=True)
class Bans:
    named: Collection[str | Atom] = ()
    """Whole actions, or single uses of them."""
    unskilled: Collection[str] = ()

    def against(self, action: str, arguments: tuple[str, ...]) -> str:
        """Why the step may not be used, or nothing."""
        if self.named and (action in self.named or Atom(action, arguments) in self.named):
            return "is banned"
        return "has no skill" if action in self.unskilled else ""


def read_bans(texts: Sequence[str], domain: Domain, problem: Problem) -> set[str | Atom]:
    """A misspelt ban would ban nothing, so each is checked."""
    signatures = {name: action.parameters for name, action in domain.actions.items()}
    bans: set[str | Atom] = set()
    for node in read_nodes(Source("\n".join(texts), "banned actions")):
        if node.word and node.word not in signatures:
            raise node.error(f"unknown action '{node.word}'. {suggest(node.word, signatures)}")
        bans.add(node.word or Scope(domain, problem.objects).application(node, "action", signatures))
    return bans
