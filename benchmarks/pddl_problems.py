"""Plans every problem under the given folders, and checks each plan with unified-planning's validator.

Each folder of problems holds its own `domain.pddl`.
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
from unified_planning.io import PDDLReader

from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_source
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner


def problems_under(root: Path) -> list[tuple[Path, Path]]:
    domains = sorted(root.rglob("domain.pddl"))
    return [
        (domain, path)
        for domain in domains
        for path in sorted(domain.parent.glob("*.pddl"))
        if path != domain
    ]


def outside_verdict(domain: Path, problem: Path, plan: Sequence[str]) -> bool:
    reader = PDDLReader()
    task = reader.parse_problem(str(domain), str(problem))
    steps = reader.parse_plan_string(task, "\n".join(plan))
    return SequentialPlanValidator().validate(task, steps).status == ValidationResultStatus.VALID


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--model", default=NO_MODEL)
    arguments = parser.parse_args()
    problems = [pair for folder in arguments.folders for pair in problems_under(folder)]
    for domain, pairs in groupby(problems, key=lambda pair: pair[0]):
        planner = build_planner(Models(planner=arguments.model), domain)
        counts: Counter[str] = Counter()
        seconds = []
        for _, problem in pairs:
            result = planner.plan(PlanRequest(problem=read_source(problem)))
            seconds.append(result.stats.seconds)
            plan = list(map(str, result.steps))
            rejected = result.status == "ok" and not outside_verdict(domain, problem, plan)
            counts["rejected by the validator" if rejected else result.status] += 1
        print(f"{domain.parent.name}: {dict(counts)}, slowest {max(seconds):.2f} s", flush=True)


if __name__ == "__main__":
    main()
