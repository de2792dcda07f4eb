"""The little that the executor reads of goals and rules, which the planner gives it as PDDL."""

import re
from collections.abc import Iterator, Set

NOTHING = "(and)"
_FOR_THE_WHOLE_TASK = re.compile(r"\((?:sometime|at end) \(")


def can_wait(rule: str) -> bool:
    """Whether it asks for something with no deadline, whatever else is done."""
    return bool(_FOR_THE_WHOLE_TASK.search(rule))


def words_of(formula: str) -> set[str]:
    return set(re.findall(r"[^\s()]+", formula))


def without_ways_that_need(lost: Set[str], goal: str) -> str:
    """Drops alternatives of each `or` while another is left, which can only ask for more."""
    parts = []
    for part in parts_of(goal):
        ways = parts_of(part[1:-1]) if part.startswith("(or ") else ()
        left = [way for way in ways if not lost & words_of(way)]
        parts.append(f"(or {' '.join(left)})" if left else part)
    return " ".join(parts)


def parts_of(text: str) -> Iterator[str]:
    """The outermost formulas."""
    depth = start = 0
    for bracket in re.finditer(r"[()]", text):
        start = start if depth else bracket.start()
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            yield text[start : bracket.end()]
