"""Reads a plan as we or other planners write it, and puts its steps in order."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from clamp_core.errors import InputError
from clamp_core.plan import Source, Step
from clamp_planner.limits import MAX_PLAN_STEPS
from clamp_planner.pddl.arithmetic import decimal
from clamp_planner.pddl.model import Number, text_of
from clamp_planner.pddl.planner_logs import NUMBER, Line, plans_in, refuse_failure
from clamp_planner.pddl.syntax import Node, read_nodes, require_readable_size

_COLOR = re.compile(r"\x1b\[[\d;]*m")
# `3: `, `0.000: `, `3. `, `3) ` or `step 3: ` before a step; `[1.000]`, `[D:1; C:1]` or `(1)` after it.
_LEAD = re.compile(rf"(?:step ?)?(?P<number>{NUMBER}) ?(?:(?P<mark>[:.)]) ?| |(?=\())")
_TAIL = re.compile(rf"\[[^\[\]()]*\](?= ?(?:;|$))|\({NUMBER}\)(?= ?(?:;|$))")
_DURATION = re.compile(rf"\[ ?(?:d: ?)?({NUMBER}) ?[;\]]")
_CALL = re.compile(r"([\w-]+)\(([^()]*)\)")
# FF adds this step to a plan for a goal with alternatives.
_REACH_GOAL = Step("reach-goal", ())


@dataclass(frozen=True)
class Schedule:
    steps: list[Step]
    """In the order of their times."""
    times: list[Number]
    """One for each step, or none. Steps with equal times are done at once."""
    durations: list[Number | None]
    """One for each step."""
    note: str = ""
    """What a reader must know to match the steps with the file."""


class _Label(NamedTuple):
    number: Number
    is_time: bool
    """False for the number of an item in a list."""


class _PlanLine(NamedTuple):
    node: Node
    step: Step
    label: _Label | None
    duration: Number | None


def read_plan(source: Source) -> list[Step]:
    """The steps of a plan file or a planner's log, in the order in which they are done."""
    return read_schedule(source).steps


def schedule_of(steps: Sequence[Step]) -> Schedule:
    """The schedule of steps that carry times. Raises `InputError` unless all do, in rising order."""
    times = [_exact(step.start, f"The start of step {number}") for number, step in enumerate(steps, start=1)]
    if any(later < earlier for earlier, later in pairwise(times)):
        raise InputError("The steps are not in the order of their starts. Sort them.")
    durations: list[Number | None] = [
        None if step.duration is None else _exact(step.duration, f"The duration of step {number}")
        for number, step in enumerate(steps, start=1)
    ]
    return Schedule(list(steps), times, durations)


def _exact(time: float | None, what: str) -> Number:
    """The decimal that the float stands for."""
    if time is None:
        raise InputError(f"{what} is missing. Give times to all steps, or to none.")
    number = decimal(f"{time:.9f}")
    if number is None or number < 0:
        raise InputError(f"{what} is {time:g}. Give a number of 0 or more.")
    return number


def read_schedule(source: Source, actions: Collection[str] = ()) -> Schedule:
    """Reads a plan with its times. Of several plans in a log it takes the last, which is the planner's best.

    `actions` are the domain's own, which are never taken for a step that a planner made up.
    Raises `InputError`, with the file and the line, if a step is unreadable or the order is not clear.
    """
    lines = list(_lines(source))
    plans = plans_in(lines)
    try:
        entries = _entries(source.name, plans[-1])
    except InputError:
        # No plan was found under a heading, so this may be the log of a planner that failed.
        if plans == [lines]:
            refuse_failure(lines)
        raise
    if entries and entries[-1].step == _REACH_GOAL and _REACH_GOAL.action not in actions:
        entries.pop()
    ordered = _in_order(entries)
    notes = []
    if len(plans) > 1:
        notes.append(f"The file holds {len(plans)} plans; this is the last, from line {plans[-1][0].number}.")
    if ordered != entries:
        notes.append("The steps are counted in the order of their times, which is not the file's.")
    times = [entry.label.number for entry in ordered if entry.label] if _is_timed(entries) else []
    return Schedule(
        [entry.step for entry in ordered], times, [entry.duration for entry in ordered], " ".join(notes)
    )


def _lines(source: Source) -> Iterator[Line]:
    """The lines that are not blank, in lower case and with single spaces."""
    require_readable_size(source)
    text = _COLOR.sub("", source.text.replace("\ufeff", "")).lower()
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        if words := line.split():
            yield Line(source.name, number, " ".join(words))


def _entries(name: str, lines: Sequence[Line]) -> list[_PlanLine]:
    _require_short(name, len([line for line in lines if not line.text.startswith(";")]))
    # Every line keeps its number, for the errors.
    line_count = lines[-1].number if lines else 0
    texts = [""] * line_count
    labels: dict[int, _Label] = {}
    durations: dict[int, Number | None] = {}
    for line in lines:
        text = line.text
        if lead := _LEAD.match(text):
            labels[line.number] = _Label(decimal(lead["number"]) or 0, is_time=lead["mark"] not in (".", ")"))
            text = text[lead.end() :]
        if stated := _DURATION.search(text.partition(";")[0] if "[d:" not in text else text):
            durations[line.number] = decimal(stated[1])
        texts[line.number - 1] = _as_pddl(text, is_step=bool(lead) or line.is_step)
    nodes = read_nodes(Source("\n".join(texts), name))
    _require_short(name, len(nodes))
    return [_PlanLine(node, _step(node), labels.get(node.line), durations.get(node.line)) for node in nodes]


def _require_short(name: str, steps: int) -> None:
    if steps > MAX_PLAN_STEPS:
        raise InputError(f"{name} is past the limit of {MAX_PLAN_STEPS} steps. Check the plan in parts.")


def _as_pddl(text: str, is_step: bool) -> str:
    """A line that has a cost, or is known to be a step, needs no parentheses."""
    bare = _TAIL.sub("", text).partition(";")[0].strip()
    has_cost = bare != text.partition(";")[0].strip()
    if _CALL.match(bare):
        return _CALL.sub(r"(\1 \2)", bare).replace(",", " ")
    if (is_step or has_cost) and bare and "(" not in bare:
        return f"({bare})"
    return bare


def _step(node: Node) -> Step:
    if node.word:
        raise node.error(
            f"expected a step in parentheses, but found '{node.word}'. "
            "Keep only the steps, each written as in (pick apple)."
        )
    words = [item.name("a name") for item in node.items]
    if not words:
        raise node.error("a step needs an action, as in (pick apple).")
    return Step(words[0], tuple(words[1:]))


def _is_timed(entries: Sequence[_PlanLine]) -> bool:
    return all(entry.label and entry.label.is_time for entry in entries)


def _in_order(entries: Sequence[_PlanLine]) -> list[_PlanLine]:
    labelled = [(entry.label, entry) for entry in entries if entry.label]
    if _is_timed(entries):
        _refuse_repeats(labelled)
        return [entry for _, entry in sorted(labelled, key=lambda pair: pair[0].number)]
    for (earlier, _), (label, entry) in pairwise(labelled):
        is_shared_time = label.is_time and label.number == earlier.number
        if label.number < earlier.number or is_shared_time:
            raise entry.node.error(
                f"the number {text_of(label.number)} follows {text_of(earlier.number)}, "
                "so the order is not clear. "
                "Keep one plan in the file, and number its steps in order or give every step a time."
            )
    return list(entries)


def _refuse_repeats(labelled: Sequence[tuple[_Label, _PlanLine]]) -> None:
    """Sorting two plans by time would shuffle them into one."""
    seen: dict[tuple[Number, Step], Node] = {}
    for label, entry in labelled:
        first = seen.setdefault((label.number, entry.step), entry.node)
        if first is not entry.node:
            raise entry.node.error(
                f"{entry.step} at time {text_of(label.number)} is also on line {first.line}. "
                "Keep one plan in the file, with each step once."
            )
