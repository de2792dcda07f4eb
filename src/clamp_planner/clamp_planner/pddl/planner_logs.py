"""Finds the plans in what other planners print, among their progress reports and statistics."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clamp_planner.pddl.syntax import Node

NUMBER = r"\d+(?:\.\d+)?(?:e[+-]?\d+)?"

# The patterns are for lines in lower case, with single spaces.
_STAMPED = re.compile(rf"(?:step )?{NUMBER} ?:|\(")
_COSTED = re.compile(rf"[^\s:\[\]();][^:\[\]();]* \({NUMBER}\)$")
_CALL = re.compile(rf"{NUMBER}:|[\w-]+(?:\(|$)")


class _Format(NamedTuple):
    heading: re.Pattern[str]
    """The line that comes before each plan."""
    step: re.Pattern[str]
    """How a step's line starts."""


_FORMATS = (
    # POPF and OPTIC
    _Format(re.compile(r"; plan found with metric|;;;; solution found"), _STAMPED),
    # FF and Metric-FF
    _Format(re.compile(r"^ff: (?:found legal plan|goal can be simplified to true)"), _STAMPED),
    # LPG
    _Format(re.compile(r"^plan computed:|^; version lpg"), _STAMPED),
    # ENHSP
    _Format(re.compile(r"^problem solved$|^found plan:$"), _STAMPED),
    # Temporal Fast Downward, which also prints Fast Downward's heading
    _Format(re.compile(r"^found new plan:$|^rescheduled plan:$"), _STAMPED),
    # Fast Downward
    _Format(re.compile(r"^(?:\[t=[^\]]*\] )?solution found!$"), _COSTED),
    # PlanSys2's terminal
    _Format(re.compile(r'^plan:$|^the plan read from ".*" is$'), _STAMPED),
    # unified-planning
    _Format(re.compile(r"^[^;]*\b(?:sequential|timetriggered)plan:$"), _CALL),
)
_FAILURE = re.compile(
    r"unsolvable|no plan will solve it|without finding a solution|^plan not found|^no solution|^plan: none"
)
_SAVED_PLAN_END = re.compile(r"; cost = \S+ \((?:unit|general) cost\)")


class Line(NamedTuple):
    source: str
    number: int
    text: str
    is_step: bool = False
    """Whether its place in a log shows it to be one."""

    @property
    def node(self) -> Node:
        return Node(self.source, self.number)


def plans_in(lines: Sequence[Line]) -> list[list[Line]]:
    """The lines of each plan in a log, in the order printed. A text that is no log is one plan."""
    headings = {
        index: form for index, line in enumerate(lines) for form in _FORMATS if form.heading.search(line.text)
    }
    # A plan that is merely titled "Plan:" may be written in any style.
    if list(headings) == [0] and lines[0].text == "plan:":
        return [list(lines[1:])]
    if not headings:
        _refuse_failure(lines)
        _refuse_joined_files(lines)
        return [list(lines)]
    starts = list(headings)
    before = lines[: starts[0]]
    plans = [[line for line in before if _is_early_step(line)]]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        plans.append(list(_steps(lines[start + 1 : end], headings[start].step)))
    if not any(plans):
        _refuse_failure(lines)
    return [plan for plan in plans if plan] or [[]]


def _is_early_step(line: Line) -> bool:
    """One above the first heading, as in a plan that ends with a planner's comments."""
    return bool(re.match(rf"{NUMBER} ?: ?\(", line.text))


def _steps(lines: Sequence[Line], step: re.Pattern[str]) -> Iterator[Line]:
    """Other text may come before and after them. Between them, it may be a damaged step."""
    started = False
    interruption: Line | None = None
    for line in lines:
        if line.text.startswith(";"):
            continue
        if step.match(line.text):
            if interruption:
                raise interruption.node.error(
                    "this line stands among the steps of a plan, but is not one. Mend or remove it."
                )
            started = True
            yield line._replace(is_step=True)
        elif started:
            interruption = interruption or line


def _refuse_failure(lines: Sequence[Line]) -> None:
    for line in lines:
        if not line.text.startswith("(") and _FAILURE.search(line.text.partition(";")[0]):
            raise line.node.error("the planner that wrote this found no plan. Give a file that holds one.")


def _refuse_joined_files(lines: Sequence[Line]) -> None:
    ended = False
    for line in lines:
        if ended and not line.text.startswith(";"):
            raise line.node.error(
                "a second plan starts here, after the cost that ends the first. Keep one plan in the file."
            )
        ended = ended or bool(_SAVED_PLAN_END.match(line.text))
