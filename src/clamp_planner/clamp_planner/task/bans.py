"""Takes actions that a caller has ruled out away from a task."""

from collections.abc import Sequence
from dataclasses import replace

from clamp_core.errors import suggest
from clamp_core.plan import Source
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.model import Atom, Domain, Problem
from clamp_planner.pddl.syntax import read_nodes
from clamp_planner.task.task import Task


def read_bans(texts: Sequence[str], domain: Domain, problem: Problem) -> set[str | Atom]:
    """A misspelt ban would ban nothing, so each is checked."""
    signatures = {name: action.parameters for name, action in domain.actions.items()}
    bans: set[str | Atom] = set()
    for node in read_nodes(Source("\n".join(texts), "banned actions")):
        if node.word and node.word not in signatures:
            raise node.error(f"unknown action '{node.word}'. {suggest(node.word, signatures)}")
        bans.add(node.word or Scope(domain, problem.objects).application(node, "action", signatures))
    return bans


def without(task: Task, bans: set[str | Atom]) -> Task:
    if not bans:
        return task
    allowed = [
        op for op in task.operators if op.action not in bans and Atom(op.action, op.arguments) not in bans
    ]
    return replace(task, operators=allowed)
