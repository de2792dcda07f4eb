"""Reads a plan: one `(action argument ...)` a step, as we or other planners write it."""

import re
from dataclasses import replace

from clamp_core.plan import Source, Step
from clamp_planner.pddl.syntax import read_nodes

_NUMBER = r"\d+(?:\.\d+)?"
# `3: `, `0.000: `, `3. `, `3) ` or `step 3: ` before a step; `[1.000]`, `[D:1; C:1]` or `(1)` after it.
_LEAD = re.compile(rf"^(?:step ?)?{_NUMBER} ?(?:[:.)] ?| |(?=\())", re.IGNORECASE)
_TAIL = re.compile(rf"\[[^\[\]()]*\](?= ?(?:;|$))|\({_NUMBER}\)(?= ?(?:;|$))")


def read_plan(source: Source) -> list[Step]:
    text = "\n".join(map(_plain, re.split(r"\r\n?|\n", source.text.removeprefix("\ufeff"))))
    steps = []
    for node in read_nodes(replace(source, text=text)):
        words = [item.name("a name") for item in node.form("a step")]
        if not words:
            raise node.error("a step needs an action, as in (pick apple).")
        steps.append(Step(words[0], tuple(words[1:])))
    return steps


def _plain(line: str) -> str:
    """A line that is numbered or has a cost is one step, with or without parentheses."""
    line = " ".join(line.split())
    bare = _TAIL.sub("", _LEAD.sub("", line)).partition(";")[0].strip()
    decorated = bare != line.partition(";")[0].strip()
    return f"({bare})" if decorated and bare and "(" not in bare else bare
