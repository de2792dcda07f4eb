"""Runs CLAMP and other planners as whole programs, timed and measured alike."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from shutil import copyfile
from typing import NamedTuple

_LONGEST_COMMAND = 600


class Run(NamedTuple):
    plan: list[str] | None
    seconds: float
    megabytes: float
    status: str = ""
    message: str = ""
    times: Sequence[dict[str, float]] = ()


def clamp(domain: Path, problem: Path, limit: float, *options: str) -> Run:
    command = [str(Path(sys.executable).with_name("clamp")), "plan", "--json", "--model", "none", *options]
    with tempfile.TemporaryDirectory() as folder:
        run = _measured(
            [*command, "--domain", domain.resolve(), "--problem", problem.resolve()], folder, limit
        )
        result = json.loads(Path(folder, "output").read_text() or '{"status": "timeout"}')
    plan = result["plan"] if result["status"] == "ok" else None
    told = {name: result[name] for name in ("status", "message", "times") if name in result}
    return run._replace(plan=plan, **told)


def clamp_in(checkout: Path, words: Sequence[str]) -> Run:
    """Any command, with that checkout's packages and this environment's libraries. It must succeed."""
    packages = os.pathsep.join(str(path) for path in (checkout.resolve() / "src").iterdir())
    command = ["env", f"PYTHONPATH={packages}", str(Path(sys.executable).with_name("clamp")), *words]
    with tempfile.TemporaryDirectory() as folder:
        run = _measured(command, folder, _LONGEST_COMMAND)
    if run.status != "0":
        raise SystemExit(f"clamp {' '.join(words)} ended with status {run.status} in {checkout}.")
    return run


def lama_first(domain: Path, problem: Path, limit: float) -> Run:
    return _fast_downward(["--alias", "lama-first", domain.resolve(), problem.resolve()], limit)


def optimal(domain: Path, problem: Path, limit: float) -> Run:
    """LM-cut refuses conditional effects and axioms at once; blind search takes over then."""
    for heuristic in ("lmcut", "blind"):
        run = _fast_downward(
            [domain.resolve(), problem.resolve(), "--search", f"astar({heuristic}())"], limit
        )
        if run.status != _UNSUPPORTED:
            break
    return run


def pyperplan(domain: Path, problem: Path, limit: float) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        # It writes its plan beside the problem.
        copy = copyfile(problem, Path(folder, "problem.pddl"))
        command = [sys.executable, "-m", "pyperplan", "-s", "gbf", "-H", "hff", domain.resolve(), copy]
        return _measured(command, folder, limit)._replace(plan=_steps(Path(folder, "problem.pddl.soln")))


def enhsp(domain: Path, problem: Path, limit: float) -> Run:
    """In its default configuration. It does not read durative actions. Its status is as `lpg`'s."""
    jar = _folder_of("up_enhsp") / "ENHSP" / "enhsp.jar"
    with tempfile.TemporaryDirectory() as folder:
        # It takes "Depot" and "depot" for different names.
        for path, name in ((domain, "d.pddl"), (problem, "p.pddl")):
            Path(folder, name).write_text(path.read_text().lower())
        run = _measured(["java", "-jar", jar, "-o", "d.pddl", "-f", "p.pddl", "-sp", "plan"], folder, limit)
        printed = Path(folder, "output").read_text()
        plan = _steps(Path(folder, "plan")) if "Problem Solved" in printed else None
    says_no = re.search(r"Problem unsolvable|Unsolvable Problem", printed)
    return run._replace(plan=plan, status="no_plan" if says_no else run.status)


def lpg(domain: Path, problem: Path, limit: float) -> Run:
    """Its first plan. The status is `no_plan` if it says that there is none."""
    with tempfile.TemporaryDirectory() as folder:
        # It cannot take long paths.
        for path, name in ((domain, "d.pddl"), (problem, "p.pddl")):
            copyfile(path, Path(folder, name))
        options = ["-o", "d.pddl", "-f", "p.pddl", "-n", "1", "-seed", "1", "-out", "plan"]
        run = _measured([_folder_of("up_lpg") / "lpg", *options], folder, limit)
        printed = Path(folder, "output").read_text(errors="replace")
        saved = "".join(path.read_text() for path in sorted(Path(folder).glob("plan*"))[:1])
    steps = re.findall(r"^ *[\d.]+: +(\(.*?\))", saved, re.MULTILINE)
    says_no = re.search(r"can not be reached|simplified to FALSE|proven unsolvable|is unsolvable", printed)
    return run._replace(plan=steps or None, status="no_plan" if says_no else run.status)


def _folder_of(name: str) -> Path:
    package = find_spec(name)
    if package is None or package.origin is None:
        raise SystemExit(f"{name} is missing. Run: pip install -e '.[benchmarks]'")
    return Path(package.origin).parent


_UNSUPPORTED = "34"


def _fast_downward(arguments: Sequence[str | Path], limit: float) -> Run:
    driver = _folder_of("up_fast_downward") / "downward" / "fast-downward.py"
    with tempfile.TemporaryDirectory() as folder:
        run = _measured([sys.executable, driver, *arguments], folder, limit)
        return run._replace(plan=_steps(Path(folder, "sas_plan")))


def _measured(command: Sequence[str | Path], folder: str, limit: float) -> Run:
    """Through GNU time, since a direct child's peak memory would start from this process's."""
    wrapped = ["time", "--format=%M", "--output=memory", "timeout", "--kill-after=1", str(limit), *command]
    with Path(folder, "output").open("w") as output:
        start = time.perf_counter()
        code = subprocess.run(wrapped, cwd=folder, stdout=output, stderr=subprocess.DEVNULL).returncode
    kilobytes = int(Path(folder, "memory").read_text().split()[-1])
    return Run(None, time.perf_counter() - start, kilobytes / 1024, str(code))


def _steps(path: Path) -> list[str] | None:
    return [line for line in path.read_text().splitlines() if line.startswith("(")] if path.exists() else None
