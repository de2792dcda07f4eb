"""How often an instruction is read rightly, refused, or read wrongly.

A folder holds problems, `domain.pddl` unless they are for the bundled domain, and one of two files.
Each has a JSON object a line, with `problem`, `instruction` and `goal`, where null means refuse.

- In `instructions.jsonl`, `goal` lists the formulas that must be read, and `rules` any that must be among
  the rules.
- In `cases.jsonl`, `goal` is one formula, and the plan is judged by what it does. `never` may give a formula
  that must hold at no step.
"""

import json
import statistics
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_source, read_text
from clamp_core.plan import PlanRequest, PlanResult, Source
from clamp_planner.build import PlannerFactory
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.pddl.model import Domain, Formula, Problem
from clamp_planner.pddl.problem import read_goal, read_problem
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.planner import ConstrainedPlanner
from clamp_planner.validate import validate

OWN_SET = Path(__file__).parent / "instructions"

Verdict = Literal["right", "answered", "declined", "refused", "wrong"]
"""`answered` is right after a reply, and `declined` is a refusal that was called for."""

# A plan may change these on its way without having been asked to.
_SIDE_EFFECTS = {"open", "closed", "ajar", "covered", "blocks", "hand-empty"}


def readings(
    folder: Path, factory: PlannerFactory, answers: int = 0
) -> Iterator[tuple[str, Verdict, PlanResult]]:
    """A scripted user, who knows the goal, gives up to that many `answers` for a case."""
    domain_file = folder / "domain.pddl"
    planner = factory.from_file(domain_file if domain_file.exists() else BUNDLED_DOMAIN)
    by_plan = (folder / "cases.jsonl").exists()
    lines = read_text(folder / ("cases.jsonl" if by_plan else "instructions.jsonl")).splitlines()
    for case in map(json.loads, filter(str.strip, lines)):
        request = PlanRequest(case["instruction"], problem=read_source(folder / case["problem"]))
        yield case["instruction"], *_conversation(planner, case, request, by_plan, answers)


def _conversation(
    planner: ConstrainedPlanner, case: Mapping[str, Any], request: PlanRequest, by_plan: bool, answers: int
) -> tuple[Verdict, PlanResult]:
    """The user takes an option only if it leads to what they want."""
    result = planner.plan(request)
    if result.question and case["goal"] and answers:
        for option in result.question.options:
            replied = replace(request, replies=(*request.replies, option))
            verdict, answered = _conversation(planner, case, replied, by_plan, answers - 1)
            if verdict in ("right", "answered"):
                return "answered", answered
    if result.status == "refused" or (by_plan and result.status != "ok"):
        return "refused" if case["goal"] else "declined", result
    if not case["goal"]:
        return "wrong", result
    if not by_plan:
        return "right" if _reads_as_labelled(case, result) else "wrong", result
    assert request.problem, "every case has one"
    problem = read_problem(request.problem, planner.domain)
    return "right" if _does_as_labelled(case, result, planner.domain, problem) else "wrong", result


def _reads_as_labelled(case: Mapping[str, Any], result: PlanResult) -> bool:
    return set(result.goal) == set(case["goal"]) and set(result.rules) >= set(case.get("rules", ()))


def _does_as_labelled(case: Mapping[str, Any], result: PlanResult, domain: Domain, problem: Problem) -> bool:
    """Whether the plan reaches the labelled goal, avoids `never`, and changes nothing that it need not."""

    def formula(key: str) -> Formula:
        return read_goal(Source(case[key], key), domain, problem.objects)

    world, goal = Semantics(domain, problem), formula("goal")
    states = validate(domain, problem, result.steps).states
    first, last = states[0], states[-1]
    if not world.holds(goal, last, {}):
        return False
    if case.get("never") and any(world.holds(formula("never"), state, {}) for state in states):
        return False
    changes = {fact for fact in first ^ last if fact.arguments and fact.predicate not in _SIDE_EFFECTS}
    changed = {fact.arguments[0] for fact in changes}
    in_the_way = {f.arguments[0] for f in first if f.predicate == "on" and f.arguments[-1] in changed}
    # What is in the hand at first must be put down somewhere.
    in_the_way |= {fact.arguments[0] for fact in first if fact.predicate == "holding"}
    for thing in changed - in_the_way:
        undone = last ^ {fact for fact in changes if fact.arguments[0] == thing}
        if world.holds(goal, undone, {}):
            return False
    return True


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[OWN_SET])
    parser.add_argument("--reader", default=Models.reader)
    parser.add_argument(
        "--show", nargs="*", choices=["refused", "wrong"], default=["refused", "wrong"], help="cases to print"
    )
    parser.add_argument(
        "--answers", type=int, default=0, metavar="N", help="that a scripted user gives a case"
    )
    arguments = parser.parse_args()
    factory = PlannerFactory(Models(reader=arguments.reader, planner=NO_MODEL))
    for folder in arguments.folders:
        counts: Counter[str] = Counter()
        seconds = []
        began = time.process_time()
        for instruction, verdict, result in readings(folder, factory, arguments.answers):
            seconds.append(time.process_time() - began)
            began = time.process_time()
            counts[verdict] += 1
            counts["asked"] += verdict == "refused" and result.question is not None
            if verdict in arguments.show:
                print(f"{verdict}: {instruction} -> {' '.join(result.goal) or result.message}", flush=True)
        print(
            f"{folder}: {counts['right']} right, {counts['answered']} more after a reply, "
            f"{counts['wrong']} wrong, {counts['refused']} not done ({counts['asked']} with a question), "
            f"{counts['declined']} refused rightly. "
            f"CPU s a case: mean {statistics.mean(seconds):.1f}, median {statistics.median(seconds):.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
