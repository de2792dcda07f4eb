"""Finds the plans in what other planners print, among their progress reports and statistics."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clamp_core.errors import InputError
from clamp_planner.pddl.syntax import Node

NUMBER = r"\d+(?:\.\d+)?(?:e[+-]?\d+)?"

# The patterns are for lines in lower case, with single spaces.
_STAMPED = re.compile(rf"(?:step )?{NUMBER} ?:")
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
# A step in any plain style. OPTIC's `(G)` marks a goal state.
_PLAIN_STEP = re.compile(rf"(?!\(g\)$)(?:{NUMBER} ?[:.)] ?)?\([^()]*\) ?(?:$|[\[(;])")
_DAMAGED_STEP = re.compile(r"\S*: ?\(")
_PRINTED_LIST = re.compile(r"(?:sequentialplan\()?\[([\w\-(), ]*)\]\)?")
_LISTED_CALL = re.compile(r"[\w-]+(?:\([^()]*\))?")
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
    headings = _headings(lines)
    # A plan that is merely titled "Plan:" may be written in any style.
    if list(headings) == [0] and lines[0].text == "plan:":
        return [list(lines[1:])]
    if len(lines) == 1 and (listed := _PRINTED_LIST.fullmatch(lines[0].text)):
        calls = [call if "(" in call else f"{call}()" for call in _LISTED_CALL.findall(listed[1])]
        return [[lines[0]._replace(text=" ".join(calls))]]
    if not headings:
        _refuse_joined_files(lines)
        return [list(lines)]
    starts = list(headings)
    # A plan may also come before a planner's comments.
    plans = [[line for line in lines[: starts[0]] if _PLAIN_STEP.match(line.text)]]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        plans.append(list(_steps(lines[start + 1 : end], headings[start].step)))
    if not any(plans):
        refuse_failure(lines)
        return [[]]
    return [plan for plan in plans if plan]


def _headings(lines: Sequence[Line]) -> dict[int, _Format]:
    """The index of each line that announces a plan, with the format of the planner that prints it."""
    headings = {}
    for index, line in enumerate(lines):
        for form in _FORMATS:
            if form.heading.search(line.text):
                headings[index] = form
    return headings


def _steps(lines: Sequence[Line], step: re.Pattern[str]) -> Iterator[Line]:
    """The lines that are steps. Other text may surround them, but between them it may be a damaged step."""
    started = False
    interruption: Line | None = None
    for line in lines:
        if line.text.startswith(";"):
            continue
        if step.match(line.text) or _PLAIN_STEP.match(line.text):
            if interruption:
                raise _not_a_step(interruption)
            started = True
            yield line._replace(is_step=True)
        elif started and not interruption:
            if _DAMAGED_STEP.match(line.text):
                raise _not_a_step(line)
            interruption = line


def _not_a_step(line: Line) -> InputError:
    return line.node.error("this line stands among the steps of a plan, but is not one. Mend or remove it.")


def refuse_failure(lines: Sequence[Line]) -> None:
    """Raises `InputError` if the text says that its planner found no plan."""
    for line in lines:
        if _FAILURE.search(line.text):
            raise line.node.error("the planner that wrote this found no plan. Give a file that holds one.")


def _refuse_joined_files(lines: Sequence[Line]) -> None:
    ended = False
    for line in lines:
        if ended and not line.text.startswith(";"):
            raise line.node.error(
                "a second plan starts here, after the cost that ends the first. Keep one plan in the file."
            )
        if _SAVED_PLAN_END.match(line.text):
            ended = True
