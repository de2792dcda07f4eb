"""Public PDDL problems, beside other planners. Each folder of problems holds its own `domain.pddl`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

from benchmarks import programs
from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner

_OPTIMUM_SECONDS = 10
_SECONDS = 30


def problems_under(root: Path) -> list[tuple[Path, Path]]:
    """In natural order, which for competition problems is by size."""
    return [
        (domain, path)
        for domain in sorted(root.rglob("domain.pddl"))
        for path in sorted(
            domain.parent.glob("*.pddl"), key=lambda p: re.sub(r"\d+", lambda m: m[0].zfill(9), p.name)
        )
        if "domain" not in path.name
    ]


def outside_verdict(domain: Path, problem: Path, plan: Sequence[str]) -> bool:
    from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
    from unified_planning.io import PDDLReader

    reader = PDDLReader()
    task = reader.parse_problem(str(domain), str(problem))
    steps = reader.parse_plan_string(task, "\n".join(plan))
    return SequentialPlanValidator().validate(task, steps).status == ValidationResultStatus.VALID


def lengths(folders: Sequence[Path], model: str) -> Iterator[list[str]]:
    yield [
        "Problems",
        "Valid plans",
        "`no_plan`",
        "Optimum known",
        "Length / optimum",
        "With the model",
        "Ours",
        "`lama-first`",
        "pyperplan",
    ]
    for folder in folders:
        valid, proved, alone, with_model = 0, 0, list[float](), list[float]()
        runs: list[tuple[programs.Run, ...]] = []
        for domain, problem in (problems := problems_under(folder)):
            runs.append(
                tuple(
                    run(domain, problem, _SECONDS)
                    for run in (programs.clamp, programs.lama_first, programs.pyperplan)
                )
            )
            ours = runs[-1][0]
            proved += ours.status == "no_plan" and runs[-1][1].plan is None
            if ours.plan is None:
                continue
            valid += outside_verdict(domain, problem, ours.plan)
            if best := programs.optimal(domain, problem, _OPTIMUM_SECONDS).plan:
                alone.append(len(ours.plan) / len(best))
                if model != NO_MODEL:
                    result = build_planner(Models(planner=model), domain).plan(
                        PlanRequest(problem=read_pddl(problem))
                    )
                    with_model.append(
                        len(result.steps) / len(best) if result.status == "ok" else float("inf")
                    )
        ratios = (f"{mean(ratios):.3f}" if ratios else "" for ratios in (alone, with_model))
        times = (_times(column) for column in zip(*runs, strict=True))
        yield [f"{folder.name}, {len(problems)}", str(valid), str(proved), str(len(alone)), *ratios, *times]


def coverage(folders: Sequence[Path], per_domain: int) -> Iterator[list[str]]:
    """Problems are taken at even intervals, up to the largest. Plans are checked by CLAMP's own validator."""
    yield ["Domain", "Ours", "`lama-first`", "Our length / its"]
    for folder in folders:
        problems = problems_under(folder)
        sample = dict.fromkeys(problems[(n + 1) * len(problems) // per_domain - 1] for n in range(per_domain))
        ours, theirs = (
            [run(*pair, _SECONDS) for pair in sample] for run in (programs.clamp, programs.lama_first)
        )
        ratios = [len(a.plan) / len(b.plan) for a, b in zip(ours, theirs, strict=True) if a.plan and b.plan]
        yield [
            f"{folder.name}, {len(sample)}",
            _times(ours),
            _times(theirs),
            f"{mean(ratios):.2f}" if ratios else "",
        ]


def _times(runs: Sequence[programs.Run]) -> str:
    """How many were solved, and their median and longest time."""
    seconds = [run.seconds for run in runs if run.plan is not None]
    return f"{len(seconds)} in {median(seconds):.2f} s ({max(seconds):.1f})" if seconds else "0"
