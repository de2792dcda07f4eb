"""Verdicts and costs as tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import NamedTuple

from benchmarks.eai.evaluator import Verdict
from benchmarks.runs import Record


class Outcome(NamedTuple):
    identifier: str
    held_out: bool
    answer: Record
    verdicts: Sequence[Verdict]
    """One for each hash seed."""


def scores(rows: Mapping[str, Sequence[Outcome]]) -> Iterator[list[str]]:
    yield [
        *("Row", "Tasks", "Development", "Held out", "All", "With a skipped step"),
        *("`no_plan`", "Guarantee lost", "Seconds a task", "Peak memory"),
    ]
    for title, outcomes in rows.items():
        halves = ([o for o in outcomes if o.held_out == held_out] for held_out in (False, True))
        statuses = [outcome.answer["status"] for outcome in outcomes]
        lost = sum(status not in ("ok", "no_plan") for status in statuses)
        yield [
            title,
            str(len(_counted(outcomes))),
            *map(_rates, (*halves, outcomes)),
            str(sum(outcome.verdicts[0].skipped_a_step for outcome in outcomes)),
            *((str(statuses.count("no_plan")), f"{lost} of {len(outcomes)}") if any(statuses) else ("", "")),
            f"{mean(outcome.answer['seconds'] for outcome in outcomes):.2f}",
            f"{max(outcome.answer['megabytes'] for outcome in outcomes):.0f} MB",
        ]


def failures(outcomes: Sequence[Outcome]) -> Iterator[list[str]]:
    by_cause = defaultdict(list)
    for outcome in _counted(outcomes):
        if failed := [verdict for verdict in outcome.verdicts if not verdict.success]:
            cause = failed[0].cause
            if len(failed) < len(outcome.verdicts):
                cause += ", under some hash seeds"
            status = outcome.answer["status"]
            by_cause[cause if status in ("ok", "") else f"`{status}`"].append(outcome)
    yield ["Cause", "Development", "Held out", "Tasks"]
    for cause, found in sorted(by_cause.items(), key=lambda pair: -len(pair[1])):
        held_out = sum(outcome.held_out for outcome in found)
        yield [cause, str(len(found) - held_out), str(held_out), " ".join(o.identifier for o in found)]


def _counted(outcomes: Sequence[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.verdicts[0].counted]


def _rates(outcomes: Sequence[Outcome]) -> str:
    if not (verdicts := [verdict for outcome in _counted(outcomes) for verdict in outcome.verdicts]):
        return ""
    return f"{100 * mean(v.success for v in verdicts):.1f} / {100 * mean(v.executable for v in verdicts):.1f}"
