"""Plans the Embodied Agent Interface's 100 BEHAVIOR problems beside Fast Downward. Not the official score.

That needs iGibson. Here unified-planning's validator checks each plan against the PDDL that ships with EAI.
"""

import shutil
import site
import sys
import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import mean, median

from tqdm import tqdm

from benchmarks import programs, runs
from benchmarks.eai import evaluator
from benchmarks.outside import CHECKOUT, install
from benchmarks.pddl_problems import outside_verdict
from clamp_core.errors import SetupError

_OUTSIDE = ["unified-planning==1.3.0", "up-fast-downward==1.0.0"]
_PLANNERS = {"CLAMP, `--model none`": programs.clamp, "Fast Downward, `lama-first`": programs.lama_first}
_SECONDS = 60
# Ours, and Fast Downward's exit codes for a proof and for a file that it cannot read.
_PROOFS = ("no_plan", "10", "11")
_BAD_INPUT = ("invalid", "31")

Results = Mapping[str, Mapping[str, runs.Record]]
"""By planner, and then by problem."""


def attempt(planner: str, domain: Path, problem: Path) -> runs.Record:
    run = _PLANNERS[planner](domain, problem, _SECONDS)
    return {**run._asdict(), "valid": run.plan is not None and outside_verdict(domain, problem, run.plan)}


def totals(results: Results) -> Iterator[list[str]]:
    yield [
        "Planner",
        "Valid plans",
        "Rejected",
        "Proved to have none",
        "Steps",
        "Median time",
        "Worst",
        "Memory",
    ]
    shared = [
        name for name in next(iter(results.values())) if all(r[name]["valid"] for r in results.values())
    ]
    for planner, by_problem in results.items():
        records = by_problem.values()
        seconds = [record["seconds"] for record in records]
        yield [
            planner,
            f"{sum(record['valid'] for record in records)} of {len(records)}",
            str(sum(record["plan"] is not None and not record["valid"] for record in records)),
            str(sum(record["status"] in _PROOFS for record in records)),
            f"{mean(len(by_problem[name]['plan']) for name in shared):.1f}" if shared else "",
            f"{median(seconds):.2f} s",
            f"{max(seconds):.1f} s",
            f"{max(record['megabytes'] for record in records):.0f} MB",
        ]


def unsolved(results: Results) -> Iterator[list[str]]:
    yield ["Problem", *results]
    for name in next(iter(results.values())):
        records = [by_problem[name] for by_problem in results.values()]
        if not all(record["valid"] for record in records):
            yield [name, *map(_fate, records)]


def main() -> None:
    parser = runs.parser_for("benchmarks.behavior", __doc__)
    parser.add_argument("--sample", type=runs.positive, metavar="N", help="only N of the problems")
    arguments = parser.parse_args()
    if not shutil.which("time"):
        raise SetupError("GNU time is missing. Run: sudo apt-get install time")
    if not Path(sys.executable).with_name("clamp").exists():
        raise SetupError("The clamp command is missing. Run 'make install', and use .venv/bin/python.")
    journal = runs.Journal(arguments.out / "journals" / "behavior.jsonl")
    folder = install(evaluator.VENV, [evaluator.REQUIREMENT]) / "virtualhome_eval" / "resources" / "behavior"
    site.addsitedir(str(install(CHECKOUT / ".venv-pddl", _OUTSIDE)))
    _allow_shared_names()
    problems = runs.evenly(sorted(folder.glob("problem_pddl/*.pddl")), arguments.sample)
    results: dict[str, dict[str, runs.Record]] = {planner: {} for planner in _PLANNERS}
    for problem in tqdm(problems, "Problems"):
        for planner in _PLANNERS:
            work = partial(attempt, planner, folder / "behavior.pddl", problem)
            results[planner][problem.stem] = journal.once((planner, problem.name), work)
    tables = {
        "BEHAVIOR's PDDL problems; not the official score": totals(results),
        "Unsolved": unsolved(results),
    }
    runs.report(arguments.out / "behavior.md", tables)


def _fate(record: runs.Record) -> str:
    if record["plan"] is not None:
        return "solved" if record["valid"] else "rejected"
    return (
        "refuses the file" if record["status"] in _BAD_INPUT else f"no plan, with status {record['status']}"
    )


def _allow_shared_names() -> None:
    """The domain has an action and a predicate that are both called `open`."""
    from unified_planning.environment import get_environment  # type: ignore[import-untyped]

    get_environment().error_used_name = False
    warnings.filterwarnings("ignore", module="unified_planning")


if __name__ == "__main__":
    runs.run(main)
