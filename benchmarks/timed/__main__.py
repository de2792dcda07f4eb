"""Temporal and numeric PDDL that others wrote, beside ENHSP and LPG. Prints Markdown tables."""

import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks import programs
from benchmarks.markdown import print_table
from benchmarks.timed import judge, repositories

_SECONDS = 30
_VERDICTS = {True: "Accepted", False: "Rejected", None: "Not judged"}


def outcome_of(domain: Path, problem: Path) -> tuple[str, programs.Run]:
    """What became of one task, as a column's title."""
    run = programs.clamp(domain, problem, _SECONDS)
    if run.plan is not None:
        return _VERDICTS[judge.accepts(domain, problem, run)], run
    if run.status == "no_plan":
        is_confirmed = programs.lpg(domain, problem, _SECONDS).status == "no_plan"
        return "No, confirmed" if is_confirmed else "No, not confirmed", run
    if "two actions at once" in run.message:
        return "Needs concurrency", run
    return "Not read" if run.status == "invalid" else "No answer", run


def _counted(tasks: Sequence[tuple[object, Path, Path]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, domain, problem in tasks:
        outcome, run = outcome_of(domain, problem)
        counts[outcome] += 1
        if outcome not in ("Accepted", "No, confirmed"):
            print(f"{name}: {outcome}. {run.message}", file=sys.stderr)
    return counts


def _listed(counts: Counter[str]) -> str:
    return "; ".join(f"{outcome.lower()}: {count}" for outcome, count in counts.most_common())


def repository_rows(checkouts: Sequence[Path]) -> Iterator[list[str]]:
    yield ["Repository", "Domains", "Read", "Tasks", "Outcomes"]
    for checkout in checkouts:
        faults = {domain: repositories.fault_in(domain) for domain in repositories.domains_in(checkout)}
        print(*filter(None, faults.values()), sep="\n", file=sys.stderr)
        read = [domain for domain, fault in faults.items() if fault is None]
        counts: Counter[str] = Counter()
        for domain in read:
            with tempfile.TemporaryDirectory() as scratch:
                problems = repositories.problems_for(domain, Path(scratch))
                counts += _counted([(f"{domain} {path.name}", domain, path) for path in problems])
        yield [checkout.name, str(len(faults)), str(len(read)), str(counts.total()), _listed(counts)]


def unified_planning_rows() -> Iterator[list[str]]:
    yield ["Tasks", "Outcomes"]
    with tempfile.TemporaryDirectory() as folder:
        counts = _counted(list(judge.problems(Path(folder))))
    yield [str(counts.total()), _listed(counts)]


def competition_rows(folders: Sequence[Path], per_domain: int) -> Iterator[list[str]]:
    """Problems are taken at even intervals, up to the largest."""
    yield ["Domain", "Ours", "Accepted by unified-planning", "ENHSP", "LPG", "Either of them"]
    for folder in folders:
        domain = folder / "domain.pddl"
        count = len(list(folder.glob("instances/*.pddl")))
        numbers = [(place + 1) * count // per_domain for place in range(per_domain)]
        problems = [folder / f"instances/instance-{number}.pddl" for number in numbers]
        ours, lpg = (
            [run(domain, path, _SECONDS) for path in problems] for run in (programs.clamp, programs.lpg)
        )
        is_numeric = ":durative-action" not in domain.read_text()
        enhsp = [programs.enhsp(domain, path, _SECONDS) for path in problems if is_numeric]
        verdicts = [
            judge.accepts(domain, path, run) for path, run in zip(problems, ours, strict=True) if run.plan
        ]
        either = {place for runs in (lpg, enhsp) for place, run in enumerate(runs) if run.plan}
        accepted = f"{verdicts.count(True)} of {len(verdicts) - verdicts.count(None)} judged"
        yield [folder.name, _solved(ours), accepted, _solved(enhsp), _solved(lpg), str(len(either))]


def _solved(runs: Sequence[programs.Run]) -> str:
    """How many, and their median time."""
    seconds = [run.seconds for run in runs if run.plan]
    return f"{len(seconds)} in {median(seconds):.1f} s" if seconds else "0" * bool(runs)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--repositories", nargs="+", type=Path, default=[], metavar="CHECKOUT")
    parser.add_argument("--unified-planning", action="store_true", help="its own test problems")
    parser.add_argument(
        "--ipc",
        nargs="+",
        type=Path,
        default=[],
        metavar="FOLDER",
        help="each with domain.pddl and instances/",
    )
    parser.add_argument("--per-domain", type=int, default=5, metavar="N")
    arguments = parser.parse_args()
    if arguments.repositories:
        print_table(repository_rows(arguments.repositories))
    if arguments.unified_planning:
        print_table(unified_planning_rows())
    if arguments.ipc:
        print_table(competition_rows(arguments.ipc, arguments.per_domain))


if __name__ == "__main__":
    main()
