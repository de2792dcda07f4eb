"""The domains and problems in checkouts of other planning systems."""

import re
from collections.abc import Iterator
from pathlib import Path

from clamp_core.errors import InputError
from clamp_core.files import read_pddl
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.problem import read_problem

_BROKEN_ON_PURPOSE = "error"


def domains_in(checkout: Path) -> list[Path]:
    return [path for path in _defining("domain", checkout) if _BROKEN_ON_PURPOSE not in path.name]


def fault_in(domain: Path) -> str | None:
    try:
        read_domain(read_pddl(domain))
    except InputError as error:
        return str(error)
    return None


def problems_for(domain_file: Path, scratch: Path) -> Iterator[Path]:
    """Those in its folder that fit it and have a goal, and any script for PlanSys2's terminal."""
    domain = read_domain(read_pddl(domain_file))
    candidates = _defining("problem", domain_file.parent)
    for script in (domain_file.parent / "commands", domain_file.parent.parent / "launch" / "commands"):
        if script.exists():
            candidates.append(scratch / f"{script.parent.parent.name}.pddl")
            candidates[-1].write_text(_as_problem(script.read_text(), domain.name))
    for path in candidates:
        try:
            if read_problem(read_pddl(path), domain).goal:
                yield path
        except InputError:
            continue


def _defining(kind: str, folder: Path) -> list[Path]:
    title = re.compile(rf"\(\s*define\s*\(\s*{kind}", re.IGNORECASE)
    return [path for path in sorted(folder.rglob("*.pddl")) if title.search(path.read_text())]


def _as_problem(script: str, domain: str) -> str:
    # A script may go on to set further tasks.
    script = "".join(re.split(r"^(set goal .*)", script, flags=re.MULTILINE)[:2])

    def after(command: str) -> list[str]:
        return re.findall(rf"^set {command} (.*\S)", script, re.MULTILINE)

    objects = " ".join(line.replace(" ", " - ") for line in after("instance"))
    facts = " ".join(after("(?:predicate|function)"))
    goal = "".join(f"(:goal {line})" for line in after("goal"))
    return f"(define (problem script) (:domain {domain}) (:objects {objects}) (:init {facts}) {goal})"
