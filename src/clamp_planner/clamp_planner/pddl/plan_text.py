"""Reads a plan: one `(action argument ...)` a step."""

import re

from clamp_core.plan import Source, Step
from clamp_planner.pddl.syntax import read_nodes

# Other planners write `0.000: (pick a) [1.000]` or `step 3: (pick a)`.
_DECORATION = re.compile(r"step|[\d.]*:?|\[[\d.]*\]?|[\d.]*\]")


def read_plan(source: Source) -> list[Step]:
    steps = []
    for node in read_nodes(source):
        if node.word and _DECORATION.fullmatch(node.word):
            continue
        words = [item.name("a name") for item in node.form("a step")]
        if not words:
            raise node.error("a step needs an action, as in (pick apple).")
        steps.append(Step(words[0], tuple(words[1:])))
    return steps
