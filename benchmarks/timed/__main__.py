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
from benchmarks.timed import judge, refuting, repositories

_SECONDS = 30
_VERDICTS = {True: "accepted", False: "rejected", None: "not judged"}


def outcome_of(domain: Path, problem: Path, val: Path | None) -> tuple[str, programs.Run]:
    """What became of one task, as a column's title. `val` judges the plans that unified-planning cannot."""
    run = programs.clamp(domain, problem, _SECONDS)
    if run.plan is not None:
        verdict = judge.accepts(domain, problem, run)
        if verdict is None and val:
            verdict = judge.val_accepts(val, domain, problem, run)
            return ("accepted by VAL" if verdict else _VERDICTS[verdict]), run
        return _VERDICTS[verdict], run
    if run.status == "no_plan":
        peer = refuting.confirmed_by(domain, problem, _SECONDS)
        return (f"no, confirmed by {peer}" if peer else "no, not confirmed"), run
    if "need two actions at once" in run.message:
        return "needs concurrency", run
    if "processes are not supported" in run.message:
        return "has processes", run
    return "not read" if run.status == "invalid" else "no answer", run


def _counted(tasks: Sequence[tuple[object, Path, Path]], val: Path | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, domain, problem in tasks:
        outcome, run = outcome_of(domain, problem, val)
        counts[outcome] += 1
        if not outcome.startswith(("accepted", "no, confirmed")):
            print(f"{name}: {outcome}. {run.message}", file=sys.stderr)
    return counts


def _listed(counts: Counter[str]) -> str:
    return "; ".join(f"{outcome}: {count}" for outcome, count in counts.most_common())


def repository_rows(checkouts: Sequence[Path], val: Path | None) -> Iterator[list[str]]:
    yield ["Repository", "Domains", "Read", "Tasks", "Outcomes"]
    for checkout in checkouts:
        faults = {domain: repositories.fault_in(domain) for domain in repositories.domains_in(checkout)}
        print(*filter(None, faults.values()), sep="\n", file=sys.stderr)
        read = [domain for domain, fault in faults.items() if fault is None]
        counts: Counter[str] = Counter()
        for domain in read:
            with tempfile.TemporaryDirectory() as scratch:
                problems = repositories.problems_for(domain, Path(scratch))
                counts += _counted([(f"{domain} {path.name}", domain, path) for path in problems], val)
        yield [checkout.name, str(len(faults)), str(len(read)), str(counts.total()), _listed(counts)]


def unified_planning_rows(val: Path | None) -> Iterator[list[str]]:
    yield ["Tasks", "Outcomes"]
    with tempfile.TemporaryDirectory() as folder:
        counts = _counted(list(judge.problems(Path(folder))), val)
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
    if seconds:
        return f"{len(seconds)} in {median(seconds):.1f} s"
    return "0" if runs else ""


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
    parser.add_argument("--val", type=Path, metavar="PROGRAM", help="VAL's Validate, as a second judge")
    parser.add_argument("--per-domain", type=int, default=5, metavar="N")
    arguments = parser.parse_args()
    if arguments.repositories:
        print_table(repository_rows(arguments.repositories, arguments.val))
    if arguments.unified_planning:
        print_table(unified_planning_rows(arguments.val))
    if arguments.ipc:
        print_table(competition_rows(arguments.ipc, arguments.per_domain))


if __name__ == "__main__":
    main()
